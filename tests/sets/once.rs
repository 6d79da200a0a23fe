//! One fault is one finding, where several rules could see it.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet, standard};

fn web() -> App {
    let source = helm!(
        repo = "https://charts.example.com",
        chart = "web",
        version = "1.0.0"
    );
    app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source = source
    )
}

fn linux() -> RunnerPool {
    runner_pool!(name = "linux", ..standard())
}

fn teams(template: App) -> ApplicationSet {
    let generator =
        list_generator!(elements = [values!({ "team": "a" }), values!({ "team": "b" })]);
    let template = app!(clusters = unset, ..template);
    application_set!(
        name = "teams",
        managed_by = ci(),
        generators = [generator],
        template = template
    )
}

fn team() -> App {
    app!(name = param("team"), namespace = param("team"), ..web())
}

fn patched(application: Values) -> App {
    app!(patch = patch!(application = application), ..web())
}

fn holding(object: Values) -> App {
    app!(source = unset, objects = [object], ..web())
}

#[test]
fn each_fault_is_told_once() {
    let wave = |wave: &str| {
        patch!(
            application = values!({ "metadata": { "annotations": { "argocd.argoproj.io/sync-wave": wave } } })
        )
    };
    let found = || discovery!(path = "apps", template = app!(clusters = [ci()]));
    let folder = || app!(source = directory!(path = "base"), ..web());
    let shop = || project!(name = "shop", clusters = [ci()]);
    let in_shop = || app!(project = "shop", ..web());
    let cases: Vec<(&str, Case)> = vec![
        (
            "pool-without-controller",
            fleet![cluster!(arc = unset, ..ci()), linux()],
        ),
        (
            "invalid-manifest",
            fleet![holding(
                values!({ "kind": "Service", "metadata": { "name": "a" } })
            )],
        ),
        (
            "invalid-manifest",
            fleet![holding(values!({ "apiVersion": "v1", "kind": "Service" }))],
        ),
        (
            "argocd-cm-in-app",
            fleet![app!(
                namespace = "argocd",
                ..holding(
                    values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "argocd-cm" } })
                )
            )],
        ),
        ("duplicate-application", fleet![web(), web()]),
        ("duplicate-application", fleet![teams(web())]),
        (
            "duplicate-application",
            fleet![app!(name = "linux", ..web()), linux()],
        ),
        ("duplicate-pool", fleet![linux(), linux()]),
        ("duplicate-declaration", fleet![shop(), shop()]),
        ("duplicate-declaration", fleet![ci(), ci(), linux()]),
        (
            "parameter-outside-set",
            fleet![app!(name = param("team"), ..web())],
        ),
        (
            "parameter-outside-set",
            fleet![app!(namespace = param("team"), ..web())],
        ),
        (
            "parameter-outside-set",
            fleet![app!(source = directory!(path = param("team")), ..web())],
        ),
        (
            "invalid-template",
            fleet![teams(app!(namespace = param("nope"), ..team()))],
        ),
        ("template-field", fleet![teams(app!(wave = 2, ..team()))]),
        (
            "template-field",
            fleet![teams(app!(app_namespace = "x", ..team()))],
        ),
        (
            "wave-inside-set",
            fleet![
                runner_pool!(patch = wave("-5"), ..linux()),
                runner_pool!(name = "arm", ..standard())
            ],
        ),
        (
            "chart-location",
            fleet![app!(
                name = "web",
                clusters = [ci()],
                namespace = "web",
                source = helm!(chart = "web")
            )],
        ),
        ("app-without-source", fleet![app!(source = unset, ..web())]),
        ("missing-source-file", fleet![folder()]),
        ("no-manifests", fleet![folder()].file("base/README.md", "")),
        (
            "invalid-manifest",
            fleet![folder()].file("base/a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: ["),
        ),
        (
            "unreadable-file",
            fleet![found()].file("apps/a.yaml", "a: ["),
        ),
        (
            "invalid-discovery-entry",
            fleet![found()].file("apps/a.yaml", "chrat: a"),
        ),
        (
            "invalid-argocd-field",
            fleet![patched(values!({ "spec": { "destination": null } }))],
        ),
        (
            "invalid-argocd-field",
            fleet![patched(values!({ "spec": { "project": null } }))],
        ),
        (
            "invalid-argocd-field",
            fleet![patched(
                values!({ "spec": { "source": { "repoURL": null } } })
            )],
        ),
        (
            "invalid-argocd-field",
            fleet![patched(
                values!({ "spec": { "source": { "targetRevision": 1 } } })
            )],
        ),
        (
            "invalid-argocd-field",
            fleet![patched(
                values!({ "spec": { "destination": { "server": 1 } } })
            )],
        ),
        (
            "application-name",
            fleet![patched(values!({ "metadata": { "labels": { "a": 1 } } }))],
        ),
        (
            "control-character",
            fleet![patched(values!({ "metadata": { "name": "a\u{85}" } }))],
        ),
        (
            "invalid-value",
            fleet![app!(name = "Web".to_owned(), ..web())],
        ),
        (
            "invalid-value",
            fleet![app!(app_namespace = "Web".to_owned(), ..web())],
        ),
        (
            "invalid-source",
            fleet![patched(
                values!({ "spec": { "source": { "targetRevision": "" } } })
            )],
        ),
        (
            "invalid-destination",
            fleet![patched(
                values!({ "spec": { "destination": { "name": "edge" } } })
            )],
        ),
        (
            "unknown-destination",
            fleet![application_set!(destination = "edge", ..teams(team()))],
        ),
        (
            "invalid-project",
            fleet![project!(namespaces = ["!*"], ..shop()), in_shop()],
        ),
        (
            "invalid-project",
            fleet![project!(namespaces = ["[web"], ..shop()), in_shop()],
        ),
        (
            "project-without-clusters",
            fleet![project!(clusters = unset, ..shop()), in_shop()],
        ),
        (
            "cluster-without-argocd",
            fleet![
                cluster!(name = "edge"),
                app!(clusters = [cluster!(name = "edge")], ..web())
            ],
        ),
        (
            "root-project-not-ready",
            fleet![cluster!(argocd = argocd!(root_project = "ci"), ..ci())],
        ),
    ];
    let mut wrong = String::new();
    for (at, (rule, case)) in cases.into_iter().enumerate() {
        let checked = case.check();
        if checked.rules() != [rule] {
            wrong += &format!(
                "case {at}, {rule}: {:?}\n{}\n",
                checked.rules(),
                checked.report()
            );
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
