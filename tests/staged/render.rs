//! `check --render` and `plan --render` with a Helm that prints what the test says, and objects
//! without any Helm.
#![cfg(unix)]

use argosmith_model::Value;

use crate::tools::Bare;

const WEB: &str = r#"#[declare]
fn web() -> App {
    app!(
        name = "web",
        clusters = [crate::clusters::ci()],
        namespace = "web",
        source = helm!(path = "chart"),
        values = "web.yaml",
    )
}"#;

const MISTYPED: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\nimmutable: perhaps";

fn with_chart(name: &str) -> Bare {
    let bare = Bare::new(name);
    (bare.0.only_apps(WEB))
        .write(
            "chart/Chart.yaml",
            "apiVersion: v2\nname: web\nversion: 1.0.0\n",
        )
        .write(
            "chart/values.yaml",
            "size: 1\nimmutable: false\ndbPassword: ''\n",
        )
        .write(
            "config/web.yaml",
            "size: 2\nimmutable: perhaps\ndbPassword: hunter2\n",
        );
    bare
}

/// Workspaces share the cache, so each Helm has a version of its own.
fn helm(bare: &Bare, version: u32, template: &str) {
    let log = bare.0.path("calls");
    let script = format!(
        "if [ $1 = version ]; then echo {log:?} {version}; exit; fi\necho \"$@\" >> {log:?}\n{template}"
    );
    bare.mock("helm", &script);
}

fn findings(bare: &Bare, flags: &[&str], code: i32) -> Value {
    let ran = bare
        .run(&[&["check", "--format=json"], flags].concat())
        .exits(code);
    Value::from_json(ran.stdout.as_bytes()).unwrap()
}

#[test]
fn a_rendered_fault_is_led_back_to_its_value_and_rendered_once() {
    let bare = with_chart("render_fault");
    helm(&bare, 1, &format!("echo '{MISTYPED}'"));
    let calls = || bare.0.read("calls").lines().count();
    bare.run(&["check"]).exits(0).says("0 errors, 0 warnings");
    assert!(!bare.0.path("calls").exists());

    let report = findings(&bare, &["--render"], 1);
    let [finding] = report["findings"].items() else {
        panic!("{report}")
    };
    assert_eq!(finding["rule"], "invalid-object");
    assert!(
        finding["message"].text().starts_with("ConfigMap web/web"),
        "{finding}"
    );
    assert_eq!(finding["data_place"]["file"], "config/web.yaml");
    assert_eq!(finding["data_place"]["line"], 2);
    for flag in [
        "--name-template=web",
        "--namespace=web",
        "--kube-version=1.34.1",
        "--api-versions=policy/v1/PodDisruptionBudget",
    ] {
        assert!(bare.0.read("calls").contains(flag), "{flag}");
    }

    bare.run(&["check", "--render", "--format=github"])
        .exits(1)
        .says("::error file=config/web.yaml,line=2");
    assert_eq!(calls(), 1);
    helm(&bare, 2, &format!("echo '{MISTYPED}'"));
    bare.run(&["check", "--render"])
        .exits(1)
        .says("1 error, 0 warnings");
    assert_eq!(calls(), 2);
    assert!(!bare.0.path("manifests").exists());
}

#[test]
fn a_failure_hides_secrets_and_can_be_allowed() {
    let bare = with_chart("render_failure");
    helm(
        &bare,
        1,
        "echo \"Error: at '/dbPassword': 'hunter2' is too short\" >&2; exit 1",
    );
    let ran = bare
        .run(&["check", "--render"])
        .exits(1)
        .says("config/web.yaml:3")
        .says("is too short");
    assert!(!(ran.stdout + &ran.stderr).contains("hunter2"));

    let allow = "allow = [(\"render-failed\", \"a test\")], namespace";
    bare.0.edit("config/src/apps.rs", "namespace", allow);
    for command in [&["check"][..], &["check", "--render"]] {
        bare.run(command).exits(0).says("0 errors, 0 warnings");
    }
    helm(
        &bare,
        1,
        "echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}'",
    );
    bare.run(&["check", "--render"])
        .exits(0)
        .says("unused-allow");
}

#[test]
fn what_went_unchecked_is_named() {
    let bare = with_chart("render_unchecked");
    bare.run(&["check", "--render"])
        .exits(2)
        .says("not checked: web: `helm` is not installed");

    let published =
        r#"repo = "https://charts.acme.example", chart = "never-there", version = "1.0.0""#;
    bare.0
        .edit("config/src/apps.rs", r#"path = "chart""#, published);
    helm(
        &bare,
        1,
        "echo 'Error: dial tcp: no route to host' >&2; exit 1",
    );
    let report = findings(&bare, &["--render"], 2);
    assert_eq!(report["unchecked"][0]["applications"][0], "web");
    assert_eq!(report["unchecked"][0]["failed"], true);
    let cause = report["unchecked"][0]["cause"].text();
    assert!(cause.contains("acme.example/never-there 1.0.0"), "{cause}");
    assert!(report["findings"].items().is_empty());

    helm(
        &bare,
        1,
        "echo 'Error: chart \"never-there\" version \"1.0.0\" not found in https://charts.acme.example repository' >&2; exit 1",
    );
    assert_eq!(
        findings(&bare, &["--render"], 1)["findings"][0]["rule"],
        "chart-not-found"
    );

    bare.0.edit(
        "config/src/apps.rs",
        published,
        r#"repo = "https://github.com/acme/web", revision = "v1.0.0", path = "chart""#,
    );
    bare.run(&["check", "--render"])
        .exits(0)
        .says("note: not checked: web: it is in another repository");
}

#[test]
fn plain_and_committed_objects_are_validated_without_helm() {
    let bare = with_chart("render_plain");
    let object = r#"objects = [values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "a" }, "datta": {} })], render = true, namespace"#;
    bare.0.edit("config/src/apps.rs", "namespace", object);
    helm(
        &bare,
        1,
        "echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}'",
    );
    bare.0.write("config/web.yaml", "{}");
    bare.run(&["generate"]).exits(1).says("`datta`");
    assert!(!bare.0.path("manifests").exists());
    bare.run(&["check"])
        .exits(0)
        .says("not checked: web: the rendered manifests are out of date");

    bare.0.edit("config/src/apps.rs", "datta", "data");
    helm(&bare, 1, &format!("echo '{MISTYPED}'"));
    bare.run(&["generate"]).exits(1).says("ConfigMap web/web");

    // It is committed while it is allowed, and is then read from its file.
    helm(
        &bare,
        1,
        "echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, datta: {}}'",
    );
    let allow = r#"allow = [("unknown-field", "a test")], "#;
    bare.0
        .edit("config/src/apps.rs", "objects", &format!("{allow}objects"));
    bare.run(&["generate"]).exits(0);
    bare.mock("helm", "exit 9")
        .0
        .edit("config/src/apps.rs", allow, "");
    bare.run(&["check"])
        .says("ConfigMap web/web")
        .says("unknown-field");
}

const MANY: &str = r#"#[declare]
fn apps() -> Vec<App> {
    let app = |number: u32| app!(
        name = format!("app-{number}"),
        clusters = [crate::clusters::ci()],
        namespace = format!("app-{number}"),
        source = helm!(path = "chart"),
        values = values!({ "size": if number == 7 { 1 } else { 2 } }),
    );
    (1..=200).map(app).collect()
}"#;

/// Prints a claim, unless the values have the size 0. It fails on the size 9.
const CLAIM: &str = r#"values=$(for word in "$@"; do [ -f "$word" ] && cat "$word"; done)
echo "$values" | grep -q 'size: 9' && { echo 'Error: too large' >&2; exit 1; }
echo "$values" | grep -q 'size: 0' || echo '{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}'"#;

#[test]
fn a_plan_renders_both_versions_of_the_one_app_that_changes() {
    let bare = with_chart("render_plan");
    let git = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|folder| folder.join("git"))
        .find(|git| git.exists());
    bare.mock("git", &format!("exec {:?} \"$@\"", git.unwrap()));
    helm(&bare, 1, CLAIM);
    bare.0.module("apps", MANY).git(&["init"]);
    bare.0.write(".gitignore", "/bin\n/calls\n");
    bare.run(&["generate"]).exits(0);
    bare.0.git(&["add", "--all"]);
    bare.0.git(&["commit", "--message=Start"]);

    bare.0.edit("config/src/apps.rs", "{ 1 }", "{ 0 }");
    bare.run(&["plan", "--deny-destructive"])
        .exits(0)
        .says("(not rendered)");
    assert!(!bare.0.path("calls").exists());
    bare.run(&["plan", "--render", "--deny-destructive"])
        .exits(1)
        .says("app-7 on ci: PersistentVolumeClaim app-7/data is deleted");
    assert_eq!(bare.0.read("calls").lines().count(), 2);

    bare.0.edit("config/src/apps.rs", "{ 0 }", "{ 9 }");
    bare.run(&["plan", "--render", "--format=markdown"])
        .exits(2)
        .says("cannot render app-7 on ci as it is now: too large")
        .says("These cannot be rendered");
}
