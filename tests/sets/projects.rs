//! What projects refuse of final objects, in the cases that the rules' docs leave out.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet, standard};

use crate::objects::{ROLE, SETTINGS, expect, folder, web};

fn in_project(project: Project, app: App) -> Case {
    fleet![
        project!(name = "team", clusters = [ci()], ..project),
        app!(project = "team", ..app)
    ]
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
