//! Plans from fleets.

use argosmith::prelude::*;
use argosmith_cli::tree::compare::{Change, Comparison, compare};
use argosmith_cli::tree::{Snapshot, Tree};
use argosmith_tests::{Case, standard};

pub const REPO: &str = "https://github.com/acme/gitops";

/// A pool on `ci`.
pub fn pool(name: &str) -> RunnerPool {
    runner_pool!(name = name, ..standard())
}

/// A cluster that `ci` manages.
pub fn edge(name: &str) -> Cluster {
    cluster!(
        name = name,
        managed_by = argosmith_tests::ci(),
        arc = arc!(version = "0.14.2")
    )
}

/// The manifests of a fleet in which a person provides the GitHub Secret.
#[track_caller]
pub fn tree(case: Case) -> Tree {
    case.declare(secret!(
        provider = Provider::Person,
        ..argosmith_tests::github()
    ))
    .check()
    .tree()
}

/// `tree` with `from` replaced in one file.
#[track_caller]
pub fn edited(mut tree: Tree, path: &str, from: &str, to: &str) -> Tree {
    let text = tree.get_mut(path).unwrap();
    assert!(text.contains(from), "no {from:?} in {text}");
    *text = text.replace(from, to);
    tree
}

/// An app on `ci` whose objects only Helm knows.
pub fn chart(name: &str) -> App {
    app!(
        name = name,
        clusters = [argosmith_tests::ci()],
        namespace = name,
        source = helm!(
            repo = "https://charts.example.com",
            chart = name,
            version = "1.0.0"
        ),
    )
}

/// An object for an app's `objects`.
pub fn manifest(api_version: &str, kind: &str) -> Values {
    let with = |name: &str, spec: Values| values!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": name }, "spec": spec });
    // The least that the API server takes.
    match kind {
        "Service" => with("main", values!({ "clusterIP": "None" })),
        "PersistentVolumeClaim" => with(
            "main",
            values!({ "accessModes": ["ReadWriteOnce"], "resources": { "requests": { "storage": "1Gi" } } }),
        ),
        "CustomResourceDefinition" => with(
            "queues.example.com",
            values!({
                "group": "example.com",
                "scope": "Namespaced",
                "names": { "kind": "Queue", "plural": "queues" },
                "versions": [{ "name": "v1", "storage": true, "schema": { "openAPIV3Schema": { "type": "object" } } }],
            }),
        ),
        _ => values!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": "main" } }),
    }
}

/// A fleet in a repository that also holds `files`.
pub fn with_files(mut case: Case, files: &[(&str, &str)]) -> Snapshot {
    let mut others = Tree::new();
    for (path, text) in files {
        case = case.file(path, text);
        others.insert(path.to_string(), text.to_string());
    }
    argosmith_tests::snapshot_of(tree(case), others)
}

pub fn snapshot(tree: Tree) -> Snapshot {
    argosmith_tests::snapshot_of(tree, Tree::new())
}

#[track_caller]
pub fn plan(before: Case, after: Case) -> Comparison {
    plan_trees(tree(before), tree(after))
}

pub fn plan_trees(before: Tree, after: Tree) -> Comparison {
    compare(&snapshot(before), &snapshot(after))
}

/// Each change as `verdict: line`.
pub fn lines(plan: &Comparison) -> Vec<String> {
    plan.changes
        .iter()
        .map(|change| format!("{}: {}", change.verdict.name, change.line()))
        .collect()
}

/// The one change with this verdict.
#[track_caller]
pub fn change<'a>(plan: &'a Comparison, verdict: &str) -> &'a Change {
    let found: Vec<_> = plan
        .changes
        .iter()
        .filter(|change| change.verdict.name == verdict)
        .collect();
    assert_eq!(
        found.len(),
        1,
        "one {verdict} is wanted in {:#?}",
        lines(plan)
    );
    found[0]
}

/// Text as a pipe gets it, without colours.
pub fn plain(text: &str) -> String {
    let mut parts = text.split('\x1b');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| plain + part.split_once('m').unwrap().1)
}
