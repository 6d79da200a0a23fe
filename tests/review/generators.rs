//! What a plan says of users' own sets.

use argosmith_cli::tree::compare::compare;

use crate::sources::{AUTOMATED, folder, object, spec, version};
use crate::support::*;

fn set(generator: &str, policy: &str) -> String {
    format!(
        "{{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {{name: teams}},
          spec: {{goTemplate: true, generators: [{generator}], syncPolicy: {{{policy}}},
            template: {{metadata: {{name: '{{{{ .path.basename }}}}'}}, spec: {}}}}}}}",
        spec(
            &folder("{{ .path.path }}"),
            "{{ .path.basename }}",
            AUTOMATED
        )
    )
}

#[test]
fn deleting_a_folder_deletes_what_a_git_generator_made_of_it() {
    let generator = format!(
        "{{git: {{repoURL: '{REPO}', revision: main, directories: [{{path: 'teams/*'}}]}}}}"
    );
    let service = object("Service", "web", "");
    let files = [
        ("teams/red/a.yaml", &*service),
        ("teams/blue/a.yaml", &service),
    ];
    let plan_under = |policy| {
        let set = set(&generator, policy);
        lines(&compare(
            &version(&[&set], &files),
            &version(&[&set], &files[..1]),
        ))
    };
    assert_eq!(plan_under(""), ["app-removed: blue on ci: removed"]);
    assert_eq!(
        plan_under("preserveResourcesOnDeletion: true"),
        ["left-running: blue on ci: removed from Git"]
    );
    assert_eq!(
        plan_under("applicationsSync: create-update"),
        ["left-running: blue on ci: removed from Git"]
    );

    // Deleting the set itself takes its Applications along, whatever it says about syncing them.
    let cautious = set(&generator, "applicationsSync: create-update");
    assert_eq!(
        compare(&version(&[&cautious], &files), &version(&[], &files))
            .denied()
            .count(),
        2
    );
}

#[test]
fn a_set_that_asks_github_is_not_guessed_at() {
    let previews = |repo: &str| {
        version(
            &[&set(
                &format!("{{pullRequest: {{github: {{owner: acme, repo: {repo}}}}}}}"),
                "",
            )],
            &[],
        )
    };
    assert_eq!(lines(&compare(&previews("web"), &previews("web"))), [""; 0]);
    change(
        &compare(&previews("web"), &previews("api")),
        "set-may-delete",
    );
    assert_eq!(
        lines(&compare(&previews("web"), &version(&[], &[]))),
        ["set-removed: set teams on ci: removed"]
    );
}
