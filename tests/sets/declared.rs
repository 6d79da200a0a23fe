//! `application_set!`: what is written, and what is predicted of it.

use argosmith::prelude::*;
use argosmith_argocd::Via;
use argosmith_model::Value;
use argosmith_tests::{Checked, ci, fleet};

use crate::cases::yaml;
use crate::fleets::{self, awkward};

fn platform() -> argosmith_tests::Case {
    fleets::platform("https://clusters.acme.com")
}

fn generated<'a>(checked: &'a Checked, set: &str) -> Vec<(&'a str, &'a str, &'a str)> {
    let of_set = checked
        .plan
        .deployment
        .applications
        .iter()
        .filter(|one| one.via == Via::Set(set.into()));
    of_set
        .map(|one| {
            (
                one.name().text(),
                one.cluster.as_str(),
                one.object["spec"]["project"].text(),
            )
        })
        .collect()
}

fn values<'a>(checked: &'a Checked, application: &str) -> &'a Value {
    &checked.application(application)["spec"]["source"]["helm"]["valuesObject"]
}

#[test]
fn each_application_gets_its_cluster_and_that_clusters_project() {
    let checked = platform().clean();
    assert_eq!(
        generated(&checked, "literal"),
        [("list-one", "ci", "ci"), ("list-two", "ci", "ci")]
    );
    assert_eq!(
        generated(&checked, "addons"),
        [("eu-dns", "eu", "eu"), ("eu-logs", "eu", "eu")]
    );
    assert_eq!(
        generated(&checked, "sites"),
        [
            ("eu-shop-home", "eu", "eu"),
            ("eu-shop-cart", "eu", "eu"),
            ("eu-shop-pay", "eu", "eu")
        ]
    );
    assert_eq!(
        generated(&checked, "sized"),
        [
            ("sized-eu", "eu", "eu"),
            ("sized-test", "test", "test"),
            ("sized-in-cluster", "ci", "ci")
        ]
    );
}

#[test]
fn literal_braces_stay_literal_wherever_they_are() {
    let checked = platform().clean();
    assert_eq!(
        *values(&checked, "list-one"),
        yaml("{alert: '{{ $labels.pod }}', json: '{one}', note: '{{ as is }}'}")
    );
    assert_eq!(values(&checked, "eu-shop-home")["title"], "{{ title }}");
    assert_eq!(
        *values(&checked, "sized-eu"),
        yaml("{size: large, where: '{{on}} eu'}")
    );
}

#[test]
fn any_text_reaches_the_application_intact() {
    let checked = platform().clean();
    let values = values(&checked, "strings");
    for key in ["literal", "element", "inner"] {
        assert_eq!(values[key], Value::list(awkward()), "{key}");
    }
    assert_eq!(
        values["beside"],
        Value::list(awkward().iter().map(|text| format!("{text}a{text}")))
    );
}

#[test]
fn paths_start_at_the_workspace_and_are_written_from_the_root() {
    let checked = platform().clean();
    let set = checked.yaml("ci/argocd/applicationsets/addons.yaml");
    assert_eq!(
        set["spec"]["generators"][0]["matrix"]["generators"][1]["git"]["directories"],
        yaml("[{path: platform/addons/*}, {path: platform/addons/old, exclude: true}]"),
    );
    let application = checked.application("eu-dns");
    assert_eq!(application["spec"]["source"]["path"], "platform/addons/dns");
    assert_eq!(application["spec"]["destination"]["namespace"], "dns");
    assert_eq!(application["metadata"]["labels"]["zone"], "a");
}

#[test]
fn keeping_resources_writes_the_sets_field_and_no_finalizer() {
    let checked = platform().clean();
    let set = checked.yaml("ci/argocd/applicationsets/literal.yaml");
    assert_eq!(
        set["spec"]["syncPolicy"]["preserveResourcesOnDeletion"],
        true
    );
    assert!(checked.application("list-one")["metadata"]["finalizers"].is_null());
    assert!(checked.application("list-two")["spec"]["syncPolicy"]["automated"].is_null());
    assert_eq!(
        checked.application("eu-dns")["metadata"]["finalizers"]
            .items()
            .len(),
        1
    );
}

fn site() -> App {
    app!(
        name = param("id"),
        namespace = "sites",
        source = helm!(
            repo = "https://charts.example.com",
            chart = "site",
            version = "1.0.0"
        ),
    )
}

fn set_of(ids: impl IntoIterator<Item = String>, template: App) -> ApplicationSet {
    let elements: Vec<_> = ids.into_iter().map(|id| values!({ "id": id })).collect();
    application_set!(
        name = "sites",
        managed_by = ci(),
        generators = [list_generator!(elements = elements)],
        template = template
    )
}

#[test]
fn a_fault_in_one_element_is_shown_at_that_element() {
    let fine = values!({ "id": "fine" });
    let (faulty, line) = (values!({ "id": "Not_Fine" }), line!());
    let elements = [fine, faulty];
    let set = application_set!(
        generators = [list_generator!(elements = elements)],
        ..set_of([], site())
    );
    let checked = fleet![set].check();
    let at = checked
        .only("application-name")
        .source
        .as_ref()
        .unwrap()
        .line;
    assert_eq!(at, line);
}

#[test]
fn a_fault_in_the_template_is_one_finding_however_many_elements_there_are() {
    let template = app!(namespace = param("di"), ..site());
    let checked = fleet![set_of((0..50).map(|n| format!("site-{n}")), template)].check();
    let finding = checked.only("invalid-template");
    assert!(
        finding.message.starts_with("there is no parameter `di`")
            && !finding.message.contains("also:"),
        "{}",
        finding.message
    );
    assert_eq!(finding.help, "did you mean `id`?");
}

#[test]
fn generated_names_must_be_unique_and_short_enough() {
    let twice = app!(
        name = format!("{}-x", param_expr("trunc 1 .id")),
        source = helm!(release_name = param("id")),
        ..site()
    );
    fleet![set_of(["ab".into(), "ac".into()], twice)]
        .check()
        .only("duplicate-application");
    let checked = fleet![set_of(["a".repeat(54)], site())].check();
    assert!(
        checked
            .only("application-name")
            .message
            .contains("has 54 characters")
    );
    fleet![set_of(["a".repeat(53)], site())].clean();
}

#[test]
fn a_generator_that_only_argo_cd_can_ask_still_has_its_template_checked() {
    let previews = |template: App| {
        let generator =
            values!({ "pullRequest": { "github": { "owner": "acme", "repo": "site" } } });
        application_set!(generators = [generator], ..set_of([], template))
    };
    let checked = fleet![previews(site())].clean();
    assert!(generated(&checked, "sites").is_empty());
    fleet![previews(app!(project = "absent", ..site()))]
        .check()
        .only("unknown-project");
    fleet![previews(app!(
        name = param_expr("slugfy .branch"),
        ..site()
    ))]
    .check()
    .only("invalid-template");
}

#[test]
fn a_patch_alone_can_give_any_set() {
    let spec = |prune: Values| {
        values!({ "spec": {
            "goTemplate": null,
            "goTemplateOptions": null,
            "generators": [{ "list": { "elements": [{ "id": "old" }] } }],
            "template": { "metadata": { "name": "{{id}}" }, "spec": {
                "project": "default",
                "source": { "repoURL": "https://charts.example.com", "chart": "site", "targetRevision": "1.0.0" },
                "destination": { "name": "in-cluster" },
                "syncPolicy": { "automated": { "prune": prune } },
            } },
        } })
    };
    let set = |prune| {
        application_set!(
            name = "legacy",
            managed_by = ci(),
            patch = patch!(set = spec(prune))
        )
    };
    assert_eq!(
        generated(&fleet![set(values!(true))].clean(), "legacy"),
        [("old", "ci", "default")]
    );
    let checked = fleet![set(values!("{{id}}"))].check();
    assert!(
        checked
            .only("invalid-argocd-field")
            .help
            .contains("templatePatch")
    );
}

#[test]
fn what_a_set_lacks_is_said_once() {
    let checked = fleet![application_set!(name = "empty", managed_by = ci())].check();
    assert!(checked.only("missing-field").message.contains("generators"));
    fleet![set_of(["a".into()], app!(name = unset, ..site()))]
        .check()
        .only("missing-field");
    fleet![set_of(["a".into()], app!(source = unset, ..site()))]
        .check()
        .only("invalid-source");
}

#[test]
fn a_list_of_thousands_is_expanded() {
    let checked = fleet![set_of((0..3000).map(|n| format!("site-{n}")), site())].clean();
    assert_eq!(generated(&checked, "sites").len(), 3000);
}

#[test]
fn a_null_that_argo_cd_would_drop_from_the_values_is_refused() {
    let source = helm!(
        repo = "https://charts.example.com",
        chart = "web",
        version = "1.0.0"
    );
    let values = values!({ "probe": { "httpGet": null } });
    let set = application_set!(
        name = "teams",
        managed_by = ci(),
        generators = [list_generator!(elements = [values!({ "team": "web" })])],
        template = app!(
            name = param("team"),
            namespace = "web",
            source = source,
            values = values
        ),
    );
    let checked = fleet![set].check();
    assert!(
        checked
            .only("template-field")
            .help
            .contains(r#"[("probe.httpGet", "null")]"#)
    );
}
