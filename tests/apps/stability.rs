//! Renaming an Application, or moving it between sets, deletes what it runs. So nothing that exists
//! may depend on what is added beside it.

use std::collections::BTreeMap;

use argosmith::prelude::*;
use argosmith_argocd::Via;
use argosmith_model::Value;
use argosmith_tests::{Case, Checked, ci, fleet, standard};

use crate::{chart, spoke};

fn production() -> Environment {
    environment!(name = "production", project = project!(name = "production"))
}

fn in_production(name: &str) -> Cluster {
    let server = format!("https://{name}.acme.dev");
    cluster!(
        environment = production(),
        server = server,
        auth = Auth::Gcp,
        arc = arc!(version = "0.14.2"),
        ..spoke(name)
    )
}

fn existing() -> Case {
    fleet![
        production(),
        in_production("m"),
        app!(
            name = "database",
            clusters = [ci(), production()],
            values = values!({ "a": 1 }),
            ..chart()
        ),
        app!(
            name = "web",
            clusters = [production()],
            after = [app!(name = "database")],
            ..chart()
        ),
        runner_pool!(name = "linux", ..standard()),
        runner_pool!(
            name = "deploy",
            clusters = [in_production("m")],
            ..standard()
        ),
    ]
}

/// Each Application, whole, with the way that it reaches its Argo CD.
fn applications(checked: &Checked) -> BTreeMap<(String, String), (Via, Value)> {
    let applications = checked.plan.deployment.applications.iter();
    applications
        .map(|one| {
            (
                (one.instance.name.to_string(), one.name().text().into()),
                (one.via.clone(), one.object.clone()),
            )
        })
        .collect()
}

#[test]
fn an_addition_renames_and_moves_nothing() {
    let pool = |name| runner_pool!(name = name, ..standard());
    // Each with the existing files that have to list the newcomer. Names sort before and after the others.
    let additions: [(Case, &[&str]); 9] = [
        (existing().declare(spoke("a")), &[]),
        (
            existing().declare(in_production("a")),
            &["ci/argocd/projects/production.yaml"],
        ),
        (
            existing().declare(in_production("z")),
            &["ci/argocd/projects/production.yaml"],
        ),
        (existing().declare(cluster!(name = "a", ..ci())), &[]),
        (
            existing().declare(pool("a")),
            &["ci/argocd/applicationsets/github-runners.yaml"],
        ),
        (
            existing().declare(runner_pool!(
                project = "default",
                history_limit = 1,
                ..pool("z")
            )),
            &["ci/argocd/applicationsets/github-runners.yaml"],
        ),
        (
            existing().declare(runner_pool!(set = "more", ..pool("a"))),
            &[],
        ),
        (
            existing().declare(app!(name = "a", clusters = [selector!()], ..chart())),
            &[],
        ),
        (
            existing().declare(app!(
                name = "z",
                clusters = [production()],
                after = [app!(name = "web")],
                ..chart()
            )),
            &[],
        ),
    ];
    let before = existing().clean();
    let old_tree = before.tree();
    for (case, may_change) in additions {
        let after = case.clean();
        let (new_tree, now) = (after.tree(), applications(&after));
        assert_ne!(new_tree, old_tree);
        for (key, application) in applications(&before) {
            assert_eq!(now.get(&key), Some(&application), "{key:?}");
        }
        for (path, text) in &old_tree {
            // The label list and Terraform cover the whole fleet, and deploy no Application.
            let is_deployed = path.contains("/argocd/")
                || path.contains("/values/")
                || path.ends_with("bootstrap.yaml");
            let new = new_tree
                .get(path)
                .unwrap_or_else(|| panic!("{path} is gone"));
            assert!(
                new == text || !is_deployed || may_change.contains(&path.as_str()),
                "{path} changed"
            );
        }
    }
}
