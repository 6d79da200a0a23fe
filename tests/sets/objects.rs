//! The rules on final objects, in the cases that their docs leave out.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet, standard};

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
const ROLE: &str =
    "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: view\n";

fn web() -> App {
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

fn folder(name: &str) -> App {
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

fn in_project(project: Project, app: App) -> Case {
    fleet![
        project!(name = "team", clusters = [ci()], ..project),
        app!(project = "team", ..app)
    ]
}

/// Each case must give one finding, of its rule and with its words.
#[track_caller]
fn expect(rule: &str, cases: impl IntoIterator<Item = (Case, &'static str)>) {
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
fn a_project_is_checked_against_every_known_object() {
    let elsewhere = format!("{SETTINGS}  namespace: kube-system\n");
    let edge = cluster!(name = "edge", managed_by = ci());
    expect(
        "project-denies-destination",
        [
            (
                in_project(project!(namespaces = ["web"]), folder("web"))
                    .file("base/a.yaml", &elsewhere),
                "`kube-system`",
            ),
            (
                in_project(project!(), app!(clusters = [&edge], ..web())).declare(edge.clone()),
                "the cluster `edge`",
            ),
        ],
    );
    expect(
        "project-denies-kind",
        [
            (
                in_project(project!(cluster_kinds = ["Namespace"]), folder("web"))
                    .file("base/a.yaml", ROLE),
                "ClusterRole",
            ),
            (
                in_project(
                    project!(denied_namespaced_kinds = ["ConfigMap"]),
                    folder("web"),
                )
                .file("base/a.yaml", SETTINGS),
                "ConfigMap",
            ),
            (
                fleet![cluster!(
                    project = project!(denied_cluster_kinds = ["apiextensions.k8s.io/*"]),
                    ..ci()
                )],
                "CustomResourceDefinition",
            ),
        ],
    );
    let custom = "apiVersion: cert-manager.io/v1\nkind: ClusterIssuer\nmetadata:\n  name: a\n";
    in_project(project!(namespaced_kinds = []), folder("web"))
        .file("base/a.yaml", custom)
        .clean();
}

#[test]
fn pools_are_checked_against_their_project() {
    let narrow = cluster!(
        project = project!(namespaces = ["arc-systems", "argocd"]),
        ..ci()
    );
    let pools: Vec<_> = ["a", "b"]
        .map(|name| runner_pool!(name = name, ..standard()))
        .into();
    expect(
        "project-denies-destination",
        [(fleet![narrow, pools], "`arc-runners`")],
    );
}

#[test]
fn a_project_must_be_one_that_the_api_would_accept() {
    let spec = |spec: Values| {
        in_project(
            project!(patch = patch!(project = values!({ "spec": spec }))),
            app!(enabled = false, ..web()),
        )
    };
    let window = |key: &str, value: &str| {
        let mut window = serde_json::json!({ "kind": "deny", "schedule": "0 22 * * *", "duration": "8h", "applications": ["*"] });
        window[key] = value.into();
        spec(values!({ "syncWindows": [window] }))
    };
    expect(
        "invalid-project",
        [
            (
                spec(values!({ "sourceRepos": ["!*"] })),
                "denies everything",
            ),
            (spec(values!({ "sourceRepos": ["*", "*"] })), "listed twice"),
            (
                spec(values!({ "sourceRepos": ["https://github.com/{a,b}"] })),
                "braces",
            ),
            (
                spec(values!({ "destinations": [{ "name": "*", "namespace": "[a-z0-9]*" }] })),
                "not a glob",
            ),
            (
                spec(values!({ "roles": [{ "name": "a b" }] })),
                "role's name",
            ),
            (
                spec(values!({ "roles": [{ "name": "a", "groups": ["x,y"] }] })),
                "double quotes",
            ),
            (
                spec(
                    values!({ "roles": [{ "name": "a", "policies": ["p, proj:team:a, applications, get, */*, allow"] }] }),
                ),
                "the object",
            ),
        ],
    );
    expect(
        "invalid-sync-window",
        [
            (window("kind", "Deny"), "kind of window"),
            (window("schedule", "0 0 22 * * *"), "cron"),
            (window("duration", "1d"), "duration"),
            (window("timeZone", "Europe/Berlni"), "zone"),
        ],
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
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{containers: [{{image: '{image}'}}]}}"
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
fn an_application_must_be_where_argo_cd_and_its_project_look() {
    let case = |argocd: ArgoCd, accepted: &str| {
        let project = project!(source_namespaces = [accepted]);
        fleet![
            cluster!(argocd = argocd, project = project, ..ci()),
            app!(app_namespace = "team-a", ..web())
        ]
    };
    let watching =
        |list: &str| argocd!(settings = settings!(params = [("application.namespaces", list)]));
    let by_values = |values: Values| argocd!(values = values);
    for argocd in [
        watching("team-a"),
        watching("shop, team-*"),
        watching("/^team-.$/"),
        argocd!(install = Install::Kustomize, ..watching("*")),
        argocd!(install = Install::External),
        by_values(values!({ "configs": { "params": { "application.namespaces": "team-a" } } })),
        by_values(values!({ "controller": { "extraArgs": ["--application-namespaces=team-a"] } })),
    ] {
        case(argocd, "team-*").clean();
    }
    fleet![app!(app_namespace = "argocd", ..web())].clean();

    let in_default = app!(app_namespace = "team-a", project = "default", ..web());
    let set = application_set!(
        name = "teams",
        managed_by = ci(),
        generators = [list_generator!(elements = [values!({ "team": "a" })])],
        template = app!(name = param("team"), clusters = unset, ..web()),
        patch = patch!(set = values!({ "metadata": { "namespace": "team-a" } })),
    );
    expect(
        "application-namespace",
        [
            (case(argocd!(), "*"), "would ignore this Application"),
            (
                case(watching("team-b,team"), "*"),
                "would ignore this Application",
            ),
            (
                case(
                    argocd!(install = Install::External, ..watching("shop")),
                    "*",
                ),
                "would ignore",
            ),
            (case(watching("*"), "shop"), "the project `ci` accepts no"),
            (
                case(argocd!(), "shop"),
                "; and add it to the project's `source_namespaces`",
            ),
            (
                fleet![cluster!(argocd = watching("*"), ..ci()), in_default],
                "the project `default` accepts no",
            ),
            (
                case(watching("*"), "*").declare(set),
                "would ignore this set",
            ),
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
