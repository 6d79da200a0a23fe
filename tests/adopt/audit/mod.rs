//! `audit`, on small repositories of plain YAML.

#[cfg(unix)]
mod action;
mod pools;
mod roots;
mod settings;

use std::fs;
use std::process::Command;

use argosmith_tests::{Ran, cli};
use serde_json::Value;
use tempfile::TempDir;

const URL: &str = "https://git.example.com/acme/gitops";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n";

/// Its `path` is on line 10.
fn application(name: &str, path: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\n  \
         finalizers: [resources-finalizer.argocd.argoproj.io]\nspec:\n  project: default\n  source:\n    \
         repoURL: {URL}\n    path: {path}\n  destination: {{name: in-cluster, namespace: argocd}}\n  \
         syncPolicy: {{automated: {{prune: true}}}}\n"
    )
}

/// An Application of a published chart, whose values are in `values/NAME.yaml`.
fn release(name: &str, chart: &str, version: &str, namespace: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  \
         project: default\n  sources:\n    - repoURL: charts.example.com/acme\n      chart: {chart}\n      \
         targetRevision: {version}\n      helm: {{valueFiles: [$own/values/{name}.yaml]}}\n    \
         - {{repoURL: '{URL}', ref: own}}\n  destination: {{name: in-cluster, namespace: {namespace}}}\n  \
         syncPolicy: {{syncOptions: [ServerSideApply=true]}}\n"
    )
}

struct Repo(TempDir);

impl Repo {
    /// A root that syncs the Application `web`.
    fn new() -> Repo {
        let repo = Repo(tempfile::tempdir().unwrap());
        repo.write("root.yaml", &application("root", "apps"))
            .write("apps/web.yaml", &application("web", "web"))
            .write("web/settings.yaml", SETTINGS);
        repo
    }

    fn write(&self, path: &str, text: &str) -> &Repo {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn commit(&self) {
        let commit = "-c user.name=test -c user.email=test@example.com commit --message=base";
        for line in ["init --initial-branch=main", "add --all", commit] {
            let mut git = Command::new("git");
            let output = git.current_dir(&self.0).args(line.split(' ')).output();
            Ran::from(output.unwrap()).exits(0);
        }
    }

    fn audit(&self, flags: &[&str]) -> Ran {
        let output = cli().arg("audit").arg(self.0.path()).args(flags).output();
        output.unwrap().into()
    }

    /// With the programs in `tools` in the place of the real ones.
    #[cfg(unix)]
    fn with_tools(&self, tools: &Repo, flags: &[&str]) -> Ran {
        let path = format!(
            "{}:{}",
            tools.0.path().display(),
            std::env::var("PATH").unwrap()
        );
        let mut audit = cli();
        audit.current_dir(&self.0).env("PATH", path).arg("audit");
        audit.args(flags).output().unwrap().into()
    }

    fn json(&self, flags: &[&str]) -> Value {
        let ran = self.audit(&[flags, &["--format", "json"]].concat());
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
    }

    /// Each finding as `rule file:line`.
    fn found(&self, flags: &[&str]) -> Vec<String> {
        let line = |it: &Value| {
            let place = &it["place"];
            format!("{} {}:{}", it["rule"], place["file"], place["line"]).replace('"', "")
        };
        let report = self.json(flags);
        let findings = report["findings"].as_array().unwrap();
        for text in findings.iter().flat_map(|it| [&it["message"], &it["help"]]) {
            let words = ["!(", "!`", "fleet", "xtask", "`allow =", "unset"];
            let text = text.as_str().unwrap();
            assert!(
                !words.iter().any(|it| text.contains(it)),
                "a config's word in: {text}"
            );
        }
        Vec::from_iter(findings.iter().map(line))
    }

    /// Each finding as `rule: the line that it is at`.
    fn quoted(&self) -> Vec<String> {
        let quote = |found: String| {
            let (rule, place) = found.split_once(' ').unwrap();
            let (file, line) = place.rsplit_once(':').unwrap();
            let text = fs::read_to_string(self.0.path().join(file)).unwrap();
            let line = text.lines().nth(line.parse::<usize>().unwrap() - 1);
            format!("{rule}: {}", line.unwrap().trim())
        };
        self.found(&["--repo", URL])
            .into_iter()
            .map(quote)
            .collect()
    }

    fn unchecked(&self) -> String {
        self.json(&["--repo", URL])["unchecked"].to_string()
    }
}

#[test]
fn a_finding_has_its_file_and_line_in_every_format() {
    let repo = Repo::new();
    let ran = repo.audit(&[]).exits(0);
    assert_eq!(
        ran.stdout,
        "2 Applications and 0 sets: 0 errors, 0 warnings\n"
    );
    repo.write("apps/my db.yaml", &application("db", "nowhere"));
    assert_eq!(repo.found(&[]), ["missing-source-file apps/my db.yaml:10"]);
    (repo.audit(&[]).exits(1).says("--> apps/my db.yaml:10"))
        .says("argosmith explain missing-source-file");
    (repo.audit(&["--format", "github"]).exits(1))
        .says("::error file=apps/my db.yaml,line=10,title=missing-source-file::");
    let sarif: Value = serde_json::from_str(&repo.audit(&["--format", "sarif"]).stdout).unwrap();
    let run = &sarif["runs"][0];
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "apps/my%20db.yaml");
    assert_eq!(place["region"]["startLine"], 10);
    assert_eq!(
        run["tool"]["driver"]["rules"][0]["id"],
        "missing-source-file"
    );
}

#[test]
fn only_a_comment_with_the_rule_and_a_reason_silences() {
    let (repo, text) = (Repo::new(), application("db", "nowhere"));
    let url = ["--repo", URL];
    for (comment, left) in [
        ("# argosmith: allow missing-source-file: CI adds it", 0),
        ("# argosmith: allow missing-source-file:", 1),
        ("# argosmith: allow no-manifests: CI adds it", 1),
    ] {
        let beside = text.replace("nowhere", &format!("nowhere {comment}"));
        let above = text.replace("    path", &format!("    {comment}\n    # more\n    path"));
        for text in [beside, above.replace('\n', "\r\n")] {
            let report = repo.write("apps/db.yaml", &text).json(&url);
            assert_eq!(report["findings"].as_array().unwrap().len(), left, "{text}");
            assert_eq!(report["silenced"], 1 - left);
        }
    }
}

#[test]
fn what_the_repository_does_not_hold_is_no_finding_and_is_named() {
    let repo = Repo::new();
    let elsewhere = application("far", "web")
        .replace("project: default", "project: made-elsewhere")
        .replace("in-cluster", "registered-elsewhere")
        .replace("    path", "    plugin: {name: tanka}\n    path");
    let pinned = application("old", "gone").replace("    path", "    targetRevision: v1\n    path");
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: web}\nspec:\n  containers:\n    \
               - {name: web, image: 'web:1', envFrom: [{configMapRef: {name: web-made-by-hand}}]}\n";
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: each}\nspec:\n  \
               generators: [{clusters: {selector: {matchLabels: {tier: edge}}}}]\n  template:\n    \
               metadata: {name: '{{name}}'}\n    spec:\n      project: default\n      \
               source: {repoURL: 'https://charts.example.com', chart: a, targetRevision: 1.0.0}\n      \
               destination: {server: '{{server}}'}\n";
    repo.write("apps/far.yaml", &elsewhere)
        .write("apps/old.yaml", &pinned)
        .write("apps/set.yaml", set)
        .write("web/pod.yaml", pod)
        .write("terraform/app.yaml", &application("${name}", "x"))
        .write("starter/app.yaml", &application("<CLUSTER>-web", "x"))
        // It is for another cluster, for all that the files say.
        .write("other/web.yaml", &application("web", "web"));
    assert_eq!(repo.found(&[]), [""; 0]);
    let unchecked = repo.json(&[])["unchecked"].to_string();
    for name in ["far", "old", "the set each", "terraform/app.yaml"] {
        assert!(unchecked.contains(&format!("{name:?}")), "{unchecked}");
    }
}

#[test]
fn faults_between_the_children_of_one_root_are_found() {
    let repo = Repo::new();
    repo.write("apps/copy.yaml", &application("copy", "web"))
        .write("apps/twin.yaml", &application("web", "web"))
        .write("apps/self.yaml", &application("root", "apps"));
    let found = repo.found(&[]);
    assert_eq!(
        found,
        [
            "duplicate-application apps/twin.yaml:4",
            "shared-object web/settings.yaml:3"
        ]
    );
}

#[test]
fn a_kustomization_is_followed_and_its_patch_is_no_application() {
    let repo = Repo::new();
    let patch = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n  source: {path: nowhere}\n";
    let kustomization = "resources: [web.yaml]\npatches: [{path: patch.yaml}]\n";
    repo.write("apps/patch.yaml", patch)
        .write("apps/kustomization.yaml", kustomization);
    assert_eq!(
        repo.found(&["--repo", URL]),
        ["missing-source-file apps/patch.yaml:5"]
    );
    assert_eq!(repo.json(&["--repo", URL])["applications"], 2);
}

#[test]
fn a_source_that_only_lends_its_values_needs_no_manifests() {
    let repo = Repo::new();
    let sources = format!(
        "  sources:\n    - {{repoURL: 'https://charts.example.com', chart: db, targetRevision: 1.0.0, \
         helm: {{valueFiles: [$own/db/values.yaml]}}}}\n    - ref: own\n      repoURL: {URL}\n      path"
    );
    let source = format!("  source:\n    repoURL: {URL}\n    path");
    repo.write(
        "apps/db.yaml",
        &application("db", "db").replace(&source, &sources),
    )
    .write("db/values.yaml", "image:\n  tag: 1.10\n");
    assert_eq!(repo.found(&[]), ["tag-read-as-number db/values.yaml:2"]);
    let apart = sources.replace(
        "own\n      repoURL",
        &format!("own\n      repoURL: {URL}\n    - repoURL"),
    );
    repo.write(
        "apps/db.yaml",
        &application("db", "db").replace(&source, &apart),
    );
    assert_eq!(repo.found(&[]), ["tag-read-as-number db/values.yaml:2"]);
}

#[test]
fn against_a_base_only_new_findings_are_reported_and_the_plan_is_added() {
    let repo = Repo::new();
    repo.write("apps/db.yaml", &application("db", "nowhere"))
        .write("lone.yaml", &application("lone", "lone"))
        .write("lone/settings.yaml", &SETTINGS.replace("settings", "lone"))
        .commit();
    let base = ["--base", "main", "--repo", URL];
    repo.write(
        "apps/db.yaml",
        &format!("# moved\n{}", application("db", "nowhere")),
    );
    repo.audit(&base)
        .exits(0)
        .says("no changes")
        .says("1 in the base too");
    repo.write("apps/web.yaml", "")
        .write("lone.yaml", "")
        .write("apps/new.yaml", &application("new", "nowhere"));
    assert_eq!(repo.found(&base), ["missing-source-file apps/new.yaml:10"]);
    let totals = &repo.json(&base)["plan"]["totals"];
    assert_eq!([&totals["additions"], &totals["destructions"]], [1, 2]);
    assert!(!repo.audit(&base).stdout.contains("#[declare]"));
    repo.audit(&["--base", "mian"])
        .exits(2)
        .says("no commit `mian`");
}

#[cfg(unix)]
#[test]
fn with_render_the_applications_of_a_chart_are_audited_and_planned() {
    use std::os::unix::fs::PermissionsExt;

    let (repo, tools) = (Repo::new(), Repo(tempfile::tempdir().unwrap()));
    let helm = tools.0.path().join("helm");
    let made = application("web", "web") + "---\n" + &application("db", "nowhere");
    let script =
        format!("#!/bin/sh\n[ $1 = version ] && echo v3.19.0 && exit\ncat <<'END'\n{made}END\n");
    tools.write("helm", &script);
    fs::set_permissions(helm, fs::Permissions::from_mode(0o755)).unwrap();
    let chart = "apiVersion: v2\nname: apps\nversion: 1.0.0\n";
    repo.write("apps/Chart.yaml", chart)
        .write("apps/web.yaml", "")
        .commit();
    repo.write(
        "web/settings.yaml",
        &SETTINGS.replace("settings", "renamed"),
    );
    (repo.audit(&["--base", "main"]).exits(0)).says("this plan lacks them");

    let rendered = |flags: &[&str]| repo.with_tools(&tools, &[&["--render"], flags].concat());
    rendered(&[])
        .exits(1)
        .says("no folder nowhere")
        .says("--> root.yaml:");
    // With its template at hand, a finding is at that.
    let template = made.replace("name: db", "name: {{ .Values.name }}");
    repo.write("apps/templates/all.yaml", &template);
    (rendered(&[]).exits(1)).says("--> apps/templates/all.yaml:23");
    fs::remove_dir_all(repo.0.path().join("apps/templates")).unwrap();
    (rendered(&["--base", "main"]).exits(0)).says("- ConfigMap argocd/settings");

    // A person installs the chart. Beside other values or roots, its own may be only an example.
    repo.write("root.yaml", "")
        .write("apps/templates/all.yaml", &template);
    (rendered(&["--repo", URL]).exits(1)).says("2 Applications and 0 sets: 1 error");
    repo.write("apps/values-prod.yaml", "");
    (rendered(&["--repo", URL]).exits(0)).says("not checked: apps/Chart.yaml");
    fs::remove_file(repo.0.path().join("apps/values-prod.yaml")).unwrap();
    repo.write("lone.yaml", &application("lone", "web"));
    (rendered(&["--repo", URL]).exits(0)).says("not checked: apps/Chart.yaml");
    (rendered(&["--repo", URL, "--root", "apps"]).exits(1))
        .says("2 Applications and 0 sets: 1 error");
}

#[test]
fn a_folder_with_nothing_to_audit_is_not_called_clean() {
    let empty = Repo(tempfile::tempdir().unwrap());
    empty.audit(&[]).exits(2).says("holds no Application");
}

#[test]
fn a_service_is_faulted_only_where_its_own_pods_show_that() {
    let objects = |selector: &str, port: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: shop, labels: {{app: shop}}}}\nspec:\n  \
             containers: [{{name: web, image: 'web:1', ports: [{{name: http, containerPort: 80}}]}}]\n---\n\
             apiVersion: v1\nkind: Service\nmetadata: {{name: front}}\nspec:\n  \
             selector: {{{selector}}}\n  ports: [{{port: 80, targetPort: {port}}}]\n"
        )
    };
    let repo = Repo::new();
    repo.write(
        "apps/web.yaml",
        &application("web", "web").replace("namespace: argocd", "namespace: web"),
    );
    for (selector, port, found) in [
        (
            "app: shpo",
            "http",
            &["selects-nothing: selector: {app: shpo}"][..],
        ),
        (
            "app: shop",
            "htpp",
            &["selects-nothing: ports: [{port: 80, targetPort: htpp}]"],
        ),
        // An operator may make such pods, and a pod may listen on a port that it does not list.
        ("cluster: db", "http", &[]),
        ("app: shop", "8080", &[]),
    ] {
        assert_eq!(
            repo.write("web/shop.yaml", &objects(selector, port))
                .quoted(),
            found
        );
    }
}

#[cfg(unix)]
#[test]
fn a_patch_that_cannot_be_fetched_is_no_finding_and_no_success() {
    use std::os::unix::fs::PermissionsExt;

    let (repo, tools) = (Repo::new(), Repo(tempfile::tempdir().unwrap()));
    let url = "https://git.example.com/patch.yaml";
    let script = format!(
        "#!/bin/sh\n[ $1 = version ] && echo v5.7.1 && exit\n\
         echo 'Error: failed to get the patch file: Get \"{url}\": no such host' >&2\nexit 1\n"
    );
    tools.write("kustomize", &script);
    let program = tools.0.path().join("kustomize");
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    let kustomization = format!("resources: [settings.yaml]\npatches: [{{path: '{url}'}}]\n");
    repo.write("web/kustomization.yaml", &kustomization);
    let ran = repo.with_tools(&tools, &["--render"]).exits(2);
    ran.says("not checked: web").says("0 errors");
}

#[test]
fn a_part_of_an_object_that_is_made_elsewhere_is_not_refused() {
    let part = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  \
                template: {spec: {containers: [{name: web, args: [--debug]}]}}\n";
    let repo = Repo::new();
    assert_eq!(repo.write("web/part.yaml", part).found(&[]), [""; 0]);
    assert!(repo.unchecked().contains("a part of an object"));
    repo.write(
        "web/part.yaml",
        &part.replace("args: [--debug]", "image: 'web:1'"),
    );
    assert_eq!(repo.found(&[]), ["invalid-object web/part.yaml:4"]);
}

#[test]
fn what_argosmith_generates_draws_no_finding() {
    let mut audit = cli();
    audit.current_dir(argosmith_tests::repository());
    audit
        .args("audit --format=json --branch=main --repo=https://github.com/acme/gitops".split(' '));
    for fleet in [".", "examples/platform", "examples/runners"] {
        audit.arg(format!("--root={fleet}/manifests"));
    }
    let report: Value = serde_json::from_slice(&audit.output().unwrap().stdout).unwrap();
    assert_eq!(report["findings"], serde_json::json!([]));
    assert!(report["applications"].as_u64() > Some(30), "{report}");
}

#[test]
fn a_file_that_is_not_yaml_is_a_finding_unless_it_is_a_template() {
    let (root, tab) = (application("lone", "web"), "a:\n\tb: 1\n");
    let settings = SETTINGS.replace("settings", "argocd-cm");
    for (file, start, rule) in [
        ("values/db.yaml", "", "unreadable-file"),
        ("lone.yaml", &root, "unreadable-file"),
        ("setup/cm.yaml", &settings, "unreadable-file"),
        ("apps/lone.yaml", &root, "invalid-manifest"),
    ] {
        let repo = Repo::new();
        repo.write("apps/db.yaml", &release("db", "db", "1.0.0", "db"))
            .write("values/db.yaml", "")
            .write(file, &format!("{start}{tab}"));
        assert_eq!(repo.quoted(), [format!("{rule}: b: 1")], "{file}");
    }
    for start in [root, settings] {
        let repo = Repo::new();
        repo.write("setup/made.yaml", &format!("{start}{{{{- end }}}}\n{tab}"));
        assert_eq!(repo.quoted(), [""; 0]);
        assert!(repo.unchecked().contains("setup/made.yaml"));
    }
}
