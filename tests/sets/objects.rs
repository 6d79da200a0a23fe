//! The rules on final objects, in the cases that their docs leave out.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet, standard};

pub const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
pub const ROLE: &str =
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: view\n";

pub fn web() -> App {
    app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source = helm!(
            repo = "https://charts.example.com",
            chart = "web",
            version = "1.0.0"
        )
    )
}

pub fn folder(name: &str) -> App {
    app!(
        name = name,
        namespace = name,
        source = directory!(path = "base"),
        ..web()
    )
}

fn patched(spec: Values) -> App {
    app!(
        patch = patch!(application = values!({ "spec": spec })),
        ..web()
    )
}

/// Each case must give one finding, of its rule and with its words.
#[track_caller]
pub fn expect(rule: &str, cases: impl IntoIterator<Item = (Case, &'static str)>) {
    for (case, words) in cases {
        let checked = case.check();
        assert!(
            checked.only(rule).text().contains(words),
            "no {words:?} in {}",
            checked.report()
        );
    }
}

#[test]
fn a_patch_cannot_break_a_source() {
    let source = |source: Values| fleet![patched(values!({ "source": source }))];
    expect(
        "invalid-source",
        [
            (
                source(values!({ "targetRevision": null })),
                "has no version",
            ),
            (
                source(values!({ "chart": null, "targetRevision": "v1" })),
                "neither a `path` nor a `chart`",
            ),
            (
                source(values!({ "kustomize": { "namePrefix": "a" } })),
                "both `helm` and `kustomize`",
            ),
            (
                source(values!({ "chart": null, "path": "../a", "targetRevision": "v1" })),
                "leaves the repository",
            ),
        ],
    );
    let pool = runner_pool!(
        name = "a",
        patch = patch!(application = values!({ "spec": { "source": { "repoURL": "x" } } })),
        ..standard()
    );
    expect(
        "invalid-source",
        [(fleet![pool], "ignored beside `sources`")],
    );
    expect(
        "invalid-destination",
        [(
            fleet![patched(values!({ "destination": { "server": null } }))],
            "neither",
        )],
    );
}

#[test]
fn refs_are_unique_well_named_and_not_on_charts() {
    let named = |name: &str| git_ref!(name = name);
    let on_chart = values!({ "source": null, "sources": [
        { "repoURL": "https://a.example.com", "chart": "a", "targetRevision": "1.0.0", "ref": "a" },
        { "repoURL": "https://a.example.com", "chart": "b", "targetRevision": "1.0.0", "helm": { "valueFiles": ["$a/v.yaml"] } },
    ] });
    expect(
        "invalid-ref",
        [
            (
                fleet![app!(sources = [named("a"), named("a")], ..web())],
                "two sources",
            ),
            (
                fleet![app!(sources = [named("a.b")], ..web())],
                "not a name",
            ),
            (fleet![patched(on_chart)], "is a chart"),
        ],
    );
}

#[test]
fn value_files_are_looked_up_where_argo_cd_looks() {
    let local = |file: &str| {
        fleet![app!(
            source = helm!(path = "chart", value_files = [file]),
            name = "web",
            clusters = [ci()],
            namespace = "web"
        )]
    };
    let remote = |file: &str| {
        fleet![app!(
            source = helm!(value_files = [file]),
            sources = [git_ref!(name = "git")],
            ..web()
        )]
    };
    let files = |case: Case| {
        case.file("chart/Chart.yaml", "")
            .file("chart/big.yaml", "")
            .file("values/eu.yaml", "")
    };
    for file in [
        "big.yaml",
        "../values/eu.yaml",
        "/values/*.yaml",
        "$ARGOCD_APP_NAME.yaml",
    ] {
        files(local(file)).clean();
    }
    files(remote("$git/values/eu.yaml")).clean();
    files(remote("inside-the-chart.yaml")).clean();
    expect(
        "missing-source-file",
        [
            (
                files(local("values/eu.yaml")),
                "starts at the chart's folder",
            ),
            (files(local("bgi.yaml")), "did you mean `big.yaml`?"),
            (files(local("../../eu.yaml")), "outside its repository"),
            (
                files(remote("$git/eu.yaml")),
                "starts at the repository's root",
            ),
            (files(remote("$git/values/*.yml")), "no value file"),
            (
                local("big.yaml").file("chart/big.yaml", ""),
                "has no Chart.yaml",
            ),
        ],
    );
}

#[test]
fn the_root_must_read_its_subfolders() {
    let flat = values!({ "spec": { "source": { "directory": null } } });
    expect(
        "no-manifests",
        [(
            fleet![cluster!(argocd = argocd!(root_patch = flat), ..ci())],
            "subfolders",
        )],
    );
}

#[test]
fn sync_options_must_be_read_and_agree() {
    let options =
        |list: &[&str]| fleet![patched(values!({ "syncPolicy": { "syncOptions": list } }))];
    options(&[
        "Prune=confirm",
        "Validate=true",
        "Replace=false",
        "ServerSideApply=true",
    ])
    .clean();
    expect(
        "invalid-sync-option",
        [
            (options(&["Force=true"]), "annotation"),
            (
                options(&["CreateNamespaces=true"]),
                "did you mean `CreateNamespace`?",
            ),
            (options(&["Prune=false", "Prune=confirm"]), "contradicts"),
            (
                options(&["Replace=true", "ServerSideApply=true"]),
                "contradicts",
            ),
        ],
    );
}

#[test]
fn label_tracking_limits_a_name_to_63() {
    let tracking = patch!(
        values =
            values!({ "configs": { "cm": { "application.resourceTrackingMethod": "label" } } })
    );
    let hub = || cluster!(argocd = argocd!(patch = &tracking), arc = unset, ..ci());
    let named = |length: usize| app!(app_name = "a".repeat(length), ..web());
    fleet![named(64)].clean();
    fleet![hub(), named(63)].clean();
    expect(
        "application-name",
        [(fleet![hub(), named(64)], "tracking label")],
    );
}

#[test]
fn one_folder_can_serve_two_namespaces_unless_it_has_a_cluster_object() {
    let both = || fleet![folder("a"), folder("b")].file("base/a.yaml", SETTINGS);
    both().clean();
    let twin = app!(name = "twin", source = helm!(release_name = "web"), ..web());
    expect(
        "shared-object",
        [
            (both().file("base/b.yaml", ROLE), "ClusterRole `view`"),
            (fleet![web(), twin], "Helm release `web`"),
        ],
    );
}

#[test]
fn other_repositories_and_images_must_be_pinned() {
    let other = |revision: Option<&str>| {
        fleet![app!(
            source = directory!(
                repo = "https://github.com/acme/web",
                path = "k8s",
                revision = revision
            ),
            ..web()
        )]
    };
    let pod = |image: &str| {
        let pod = format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{containers: [{{name: a, image: '{image}'}}]}}"
        );
        fleet![folder("web")].file("base/a.yaml", &pod)
    };
    other(Some("v2")).clean();
    pod("registry:5000/web:1").clean();
    expect(
        "floating-revision",
        [
            (other(None), "newest commit"),
            (other(Some("main")), "newest commit"),
            (pod("registry:5000/web"), "newest"),
        ],
    );
}

#[test]
fn an_invisible_character_is_refused_only_where_it_would_be_lost() {
    let root = |install: Install, text: &str| {
        let patch = values!({ "metadata": { "annotations": { "team": text } } });
        fleet![cluster!(
            argocd = argocd!(install = install, root_patch = patch),
            ..ci()
        )]
    };
    let noted = |text: &str| fleet![app!(app_annotations = [("note", text)], ..web())];
    root(Install::Helm, "\u{feff}").clean();
    noted("\u{2028}\u{feff}").clean();
    expect(
        "control-character",
        [
            (
                root(Install::Terraform, "\u{feff}"),
                "U+FEFF, which Terraform",
            ),
            (noted("\u{85}"), "U+0085, which the API server"),
            (
                fleet![runner_pool!(
                    name = "linux",
                    patch = patch!(
                        pod = values!({ "metadata": { "annotations": { "a\u{2028}": "b" } } })
                    ),
                    ..standard()
                )],
                "U+2028, on which Helm",
            ),
        ],
    );
}

#[test]
fn a_folder_whose_name_is_a_pattern_would_hide_the_values() {
    let argocd = argocd!(
        repo = "https://github.com/acme/gitops",
        revision = "main",
        folder = "infra/[fleet]"
    );
    let linux = runner_pool!(name = "linux", ..argosmith_tests::standard());
    let checked = fleet![cluster!(argocd = argocd, ..ci()), linux].check();
    assert!(
        checked
            .rules()
            .iter()
            .all(|rule| *rule == "missing-source-file")
    );
    assert!(checked.findings[0].message.contains("for a pattern"));
}
