//! `discovery!`: a folder of entries.

use argosmith::prelude::*;
use argosmith_tests::{Case, Checked, ci, fleet};

use crate::cases::yaml;

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
const CACHE: &str =
    "repo: https://charts.example.com\nchart: cache\nversion: 1.0.0\nvalues:\n  size: 2\n";

fn apps() -> Discovery {
    discovery!(path = "apps", template = app!(clusters = [ci()]))
}

fn with_files(discovery: Discovery) -> Case {
    fleet![discovery]
        .file("apps/cache.yaml", CACHE)
        .file("apps/motd/deep/settings.yaml", SETTINGS)
        .file(
            "apps/shop/kustomization.yaml",
            "resources: [../motd/deep, https://example.com/a.yaml]",
        )
        .file("apps/site/Chart.yaml", "name: site")
        .file("apps/README.md", "Not an entry.")
        .file("apps/.hidden/a.yaml", "not: an entry")
}

fn names(checked: &Checked) -> Vec<&str> {
    checked
        .plan
        .apps
        .apps
        .iter()
        .map(|app| app.placed.name.as_str())
        .collect()
}

#[test]
fn each_entry_is_an_app_with_the_source_that_suits_it() {
    let checked = with_files(apps()).clean();
    assert_eq!(names(&checked), ["cache", "motd", "shop", "site"]);
    let spec = |name| &checked.application(name)["spec"];
    assert_eq!(spec("cache")["sources"][0]["chart"], "cache");
    assert_eq!(checked.yaml("ci/values/ci/cache.yaml"), yaml("size: 2"));
    assert_eq!(spec("motd")["source"]["directory"]["recurse"], true);
    assert_eq!(spec("motd")["destination"]["namespace"], "motd");
    assert!(spec("shop")["source"]["directory"].is_null());
    assert_eq!(spec("site")["source"]["helm"]["releaseName"], "site");
}

#[test]
fn globs_match_a_name_with_or_without_its_ending() {
    let chosen = discovery!(
        include = ["s*", "cache"],
        exclude = ["{site,gone}/"],
        ..apps()
    );
    assert_eq!(names(&with_files(chosen).clean()), ["cache", "shop"]);
    with_files(discovery!(include = ["team-*"], ..apps()))
        .check()
        .only("empty-discovery");
    with_files(discovery!(exclude = ["apps/site"], ..apps()))
        .check()
        .only("invalid-value");
}

#[test]
fn an_entry_ranks_above_the_template_and_that_above_environments() {
    let defaults = app!(
        app_labels = [("from", "environment"), ("tier", "test")],
        values = values!({ "size": 0, "debug": true })
    );
    let test = environment!(name = "test", apps = defaults);
    let template = app!(
        clusters = [&test],
        namespace = "shared",
        app_labels = [("from", "template")],
        values = values!({ "size": 1, "region": "eu" }),
        sync = sync!(automated = false),
    );
    let checked = fleet![
        cluster!(environment = &test, ..ci()),
        test,
        discovery!(template = template, ..apps())
    ]
    .file(
        "apps/a.yaml",
        &format!("name: cache\nnamespace: own\n{CACHE}"),
    )
    .file("apps/motd/settings.yaml", SETTINGS)
    .file("apps/off.yml", &format!("enabled: false\n{CACHE}"))
    .clean();
    assert_eq!(names(&checked), ["cache", "motd"]);
    let cache = checked.application("cache");
    assert_eq!(
        cache["metadata"]["labels"],
        yaml("{from: template, tier: test}")
    );
    assert_eq!(cache["spec"]["destination"]["namespace"], "own");
    assert!(cache["spec"]["syncPolicy"]["automated"].is_null());
    assert_eq!(
        checked.yaml("ci/values/ci/cache.yaml"),
        yaml("{size: 2, region: eu, debug: true}")
    );
    assert_eq!(
        checked.application("motd")["spec"]["destination"]["namespace"],
        "shared"
    );
}

#[test]
fn adding_an_entry_only_adds_files() {
    let before = with_files(apps()).clean().tree();
    let after = with_files(apps())
        .file("apps/another.yaml", CACHE)
        .clean()
        .tree();
    assert!(before.iter().all(|(path, text)| after[path] == *text));
    assert_eq!(after.len(), before.len() + 2);
}

#[test]
fn a_faulty_entry_is_reported_at_its_line() {
    let cases = [
        (
            "apps/a.yaml",
            CACHE.replace("1.0.0", "1.10"),
            "invalid-discovery-entry",
            3,
            "put it in quotes",
        ),
        (
            "apps/a.yaml",
            CACHE.replace("chart:", "chrat:"),
            "invalid-discovery-entry",
            2,
            "did you mean `chart`?",
        ),
        (
            "apps/a.yaml",
            CACHE.replace("version: 1.0.0\n", ""),
            "invalid-discovery-entry",
            0,
            "has no `version`",
        ),
        (
            "apps/a.yaml",
            format!("{CACHE}---\n{CACHE}"),
            "invalid-discovery-entry",
            7,
            "a file of its own",
        ),
        (
            "apps/a.yaml",
            String::new(),
            "invalid-discovery-entry",
            0,
            "is empty",
        ),
        (
            "apps/a.yaml",
            SETTINGS.into(),
            "invalid-discovery-entry",
            0,
            "move it into a subfolder",
        ),
        (
            "apps/a.yaml",
            CACHE.replace("  size", "\tsize"),
            "unreadable-file",
            5,
            "cannot be read as YAML",
        ),
        (
            "apps/a.yaml",
            format!("namespace: My_Cache\n{CACHE}"),
            "invalid-value",
            1,
            "my-cache",
        ),
        (
            "apps/a.yaml",
            CACHE.replace("1.0.0", "1.x"),
            "floating-revision",
            3,
            "range",
        ),
        (
            "apps/My_App/a.yaml",
            SETTINGS.into(),
            "invalid-value",
            0,
            "my-app",
        ),
        (
            "apps/a/a.yaml",
            format!("{SETTINGS}---\nkind: Secret\n"),
            "invalid-manifest",
            6,
            "apiVersion",
        ),
        (
            "apps/a/a.yaml",
            format!("{SETTINGS} data: [\n"),
            "invalid-manifest",
            5,
            "cannot be read as YAML",
        ),
        (
            "apps/a/kustomization.yaml",
            "resources:\n  - gone.yaml".into(),
            "missing-source-file",
            2,
            "apps/a/gone.yaml",
        ),
        (
            "apps/a/notes.txt",
            "x".into(),
            "no-manifests",
            0,
            "deploy nothing",
        ),
    ];
    for (path, text, rule, line, words) in cases {
        let checked = fleet![apps()].file(path, &text).check();
        let finding = checked.only(rule);
        assert_eq!(
            finding.data.as_ref().unwrap().line,
            line,
            "{}",
            checked.report()
        );
        assert!(finding.text().contains(words), "{}", checked.report());
    }
}

#[test]
fn a_file_and_a_folder_of_one_name_clash() {
    let checked = fleet![apps()]
        .file("apps/cache.yaml", CACHE)
        .file("apps/cache/a.yaml", SETTINGS)
        .check();
    assert_eq!(checked.findings.len(), 1, "{}", checked.report());
    assert!(
        checked.report().contains("apps/cache.yaml"),
        "{}",
        checked.report()
    );
}

#[test]
fn the_discoverys_allow_holds_for_its_apps() {
    let allowing = discovery!(
        allow = [("floating-revision", "follows patch releases")],
        ..apps()
    );
    fleet![allowing]
        .file("apps/a.yaml", &CACHE.replace("1.0.0", "1.0.x"))
        .clean();
}

#[test]
fn an_entry_may_end_in_upper_case_and_a_manifest_that_does_is_reported() {
    let checked = fleet![apps()].file("apps/cache.YML", CACHE).clean();
    assert_eq!(names(&checked), ["cache"]);
    for name in ["more.YAML", "more.Yml", "deep/more.JSON"] {
        let checked = with_files(apps())
            .file(&format!("apps/motd/{name}"), SETTINGS)
            .check();
        let message = &checked.only("upper-case-extension").message;
        assert!(
            message.ends_with(&format!("leaves out apps/motd/{name}")),
            "{message}"
        );
    }
    let source = directory!(path = "web", exclude = ["*.YAML"]);
    fleet![app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source = source
    )]
    .file("web/settings.yaml", SETTINGS)
    .file("web/notes.YAML", SETTINGS)
    .file("web/unread/more.YML", SETTINGS)
    .file("web/README.MD", "")
    .clean();
}
