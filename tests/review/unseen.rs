//! Sets whose Applications only Argo CD can work out.

use argosmith::prelude::*;
use argosmith_cli::commands::graph::{Format, Options, draw};
use argosmith_cli::commands::plan::{human, json, markdown};
use argosmith_cli::tree::compare::{Comparison, compare};
use argosmith_tests::{ci, fleet};

use crate::support::*;

const SERVICE: &str = "{apiVersion: v1, kind: Service, metadata: {name: web}}";

fn set(generators: Values, template: App) -> ApplicationSet {
    application_set!(
        name = "previews",
        managed_by = ci(),
        template = app!(clusters = unset, ..template),
        patch = patch!(set = values!({ "spec": { "generators": generators } })),
    )
}

fn pull_requests(repo: &str) -> Values {
    values!({ "pullRequest": { "github": { "owner": "acme", "repo": repo } } })
}

fn preview() -> App {
    app!(name = param("branch_slug"), ..chart("web"))
}

fn previews(repo: &str, template: App) -> ApplicationSet {
    set(values!([(pull_requests(repo))]), template)
}

/// A set for each folder of `teams/`. With `hashed`, it calls a function that only Argo CD has.
fn teams(hashed: bool) -> ApplicationSet {
    let folders = values!([{ "git": { "repoURL": REPO, "revision": "main", "directories": [{ "path": "teams/*" }] } }]);
    let name = param("path.basename");
    let mut set = set(
        folders,
        app!(
            name = name,
            source = directory!(path = param("path.path")),
            namespace = "teams"
        ),
    );
    if hashed {
        set = application_set!(
            template_patch =
                r#"{"metadata": {"annotations": {"id": "{{ sha256sum .path.path }}"}}}"#,
            ..set
        );
    }
    set
}

#[test]
fn a_good_fleet_gets_no_warning_and_every_format_says_what_it_cannot_see() {
    let case = || fleet![previews("web", preview())];
    case().clean();
    fleet![teams(true)]
        .file("teams/red/a.yaml", SERVICE)
        .clean();

    let plan = plan(case(), case());
    let cause = "only Argo CD can ask the `pullRequest` generator";
    let words = |text: &str| Vec::from_iter(plain(text).split_whitespace()).join(" ");
    let note = format!("note: cannot see the Applications of set previews on ci: {cause}");
    assert_eq!(
        words(&human(&plan, "HEAD")),
        format!("{note} Against HEAD: no changes.")
    );
    assert!(markdown(&plan, "HEAD").contains(&format!(
        "> The plan cannot see the Applications of these sets:\n> - `` set previews on ci: {cause} ``\n"
    )));
    let parsed: serde_json::Value = serde_json::from_str(&json(&plan, "HEAD", None)).unwrap();
    assert_eq!(
        parsed["unseen_sets"],
        serde_json::json!([{ "name": "previews", "cluster": "ci", "cause": cause }])
    );

    let fleet = snapshot(tree(case().declare(edge("edge"))));
    let drawn =
        |options: Options| words(&draw(&fleet, &options).unwrap_or_else(|error| error.to_string()));
    let (cluster, app) = (Some("edge".into()), Some("feature-x".into()));
    assert!(drawn(Options::default()).ends_with(&note));
    assert!(
        drawn(Options {
            cluster,
            ..Options::default()
        })
        .ends_with(&note)
    );
    assert!(
        drawn(Options {
            app,
            ..Options::default()
        })
        .ends_with(&note)
    );
    assert!(
        drawn(Options {
            format: Format::Mermaid,
            ..Options::default()
        })
        .contains("Cannot see the Applications of set previews")
    );
}

#[track_caller]
fn verdict(plan: &Comparison) -> &str {
    assert_eq!(plan.changes.len(), 1, "{:#?}", lines(plan));
    let details = &plan.changes[0].details;
    assert!(
        details
            .last()
            .unwrap()
            .starts_with("cannot see its Applications: "),
        "{details:?}"
    );
    plan.changes[0].verdict.name
}

#[test]
fn no_change_to_such_a_set_is_a_plain_update() {
    let before = || fleet![previews("web", preview())];
    let both = values!([(pull_requests("web")), (pull_requests("api"))]);
    for (after, wanted) in [
        (previews("api", preview()), "set-may-delete"),
        (
            previews("web", app!(name = param("head_short_sha"), ..preview())),
            "set-may-delete",
        ),
        (
            previews("web", app!(namespace = "other", ..preview())),
            "set-may-delete",
        ),
        (
            previews("web", app!(source = helm!(version = "2.0.0"), ..preview())),
            "set-unpredictable",
        ),
        (set(both, preview()), "set-unpredictable"),
    ] {
        assert_eq!(verdict(&plan(before(), fleet![after])), wanted);
    }
    assert_eq!(verdict(&plan(fleet![], before())), "set-unpredictable");
    assert_eq!(verdict(&plan(before(), fleet![])), "set-removed");
    let keeping = previews("web", app!(deletion = Deletion::Keep, ..preview()));
    assert_eq!(verdict(&plan(fleet![keeping], fleet![])), "left-running");
}

#[test]
fn nor_is_a_change_to_the_files_that_it_reads() {
    let version = |files: &[(&str, &str)]| with_files(fleet![teams(true)], files);
    let (red, blue) = (
        ("teams/red/a.yaml", SERVICE),
        ("teams/blue/a.yaml", SERVICE),
    );
    let from_red = |files| lines(&compare(&version(&[red]), &version(files)));
    assert_eq!(
        lines(&compare(&version(&[red, blue]), &version(&[red]))),
        [
            "set-may-delete: set previews on ci: folder teams/blue is removed, teams/blue/a.yaml is removed"
        ]
    );
    let (both, changed, unrelated) = ([red, blue], [(red.0, "{}")], [red, ("README.md", "Hello")]);
    assert_eq!(
        from_red(&both),
        [
            "set-unpredictable: set previews on ci: folder teams/blue is added, teams/blue/a.yaml is added"
        ]
    );
    assert_eq!(
        from_red(&changed),
        ["set-unpredictable: set previews on ci: teams/red/a.yaml changes"]
    );
    assert_eq!(from_red(&unrelated), [""; 0]);
}

#[test]
fn nor_to_the_clusters_that_it_selects() {
    let selector = values!({ "clusters": { "selector": { "matchLabels": { "previews": "on" } } } });
    let matrix = values!([{ "matrix": { "generators": [(pull_requests("web")), (selector)] } }]);
    let labelled = |value: &str| {
        fleet![
            cluster!(labels = [("previews", value)], ..edge("edge")),
            application_set!(
                destination = param("name"),
                ..set(matrix.clone(), app!(project = "default", ..preview()))
            )
        ]
    };
    assert_eq!(
        lines(&plan(labelled("on"), labelled("off"))),
        ["set-may-delete: set previews on ci: cluster edge is removed"]
    );
}

#[test]
fn what_a_set_no_longer_shows_has_not_been_deleted() {
    let child = format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: Application,
          metadata: {{name: child, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]}},
          spec: {{project: ci, destination: {{name: in-cluster}}, source: {{repoURL: '{REPO}', path: child}}}}}}"
    );
    let files = [("teams/red/a.yaml", &*child), ("child/a.yaml", SERVICE)];
    let [seen, unseen] = [false, true].map(|hashed| with_files(fleet![teams(hashed)], &files));
    for plan in [compare(&seen, &unseen), compare(&unseen, &seen)] {
        // A `templatePatch` can rename, so this much is open.
        assert_eq!(verdict(&plan), "set-may-delete");
    }
}

#[test]
fn a_project_that_narrows_as_such_a_set_goes_strands_its_apps() {
    let shop =
        |namespace: &str| project!(name = "shop", clusters = [ci()], namespaces = [namespace]);
    let template = app!(
        project = "shop",
        namespace = format!("pr-{}", param("number")),
        ..preview()
    );
    let plan = plan(
        fleet![shop("pr-*"), previews("web", template)],
        fleet![shop("shop")],
    );
    assert_eq!(
        change(&plan, "project-narrowed").details,
        ["set previews on ci: namespace pr-* is no longer permitted"]
    );
}
