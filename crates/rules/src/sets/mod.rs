//! Rules about ApplicationSets, discovery, and the final Applications and projects.

mod application_name;
mod application_namespace;
mod cascading_root;
mod control_character;
mod deny_pattern_allows_all;
mod empty_discovery;
mod floating_revision;
mod generator_matches_nothing;
mod invalid_argocd_field;
mod invalid_destination;
mod invalid_discovery_entry;
mod invalid_generator;
mod invalid_manifest;
mod invalid_project;
mod invalid_ref;
mod invalid_source;
mod invalid_sync_option;
mod invalid_sync_window;
mod invalid_template;
mod missing_source_file;
mod no_manifests;
mod parameter_outside_set;
mod pattern_crosses_folders;
mod project_denies_destination;
mod project_denies_kind;
mod project_denies_source;
mod projects;
mod rolling_sync_ignored;
mod set_deletes_resources;
mod set_without_argocd;
mod shadowed_parameter;
mod shared_object;
mod template_field;
mod unknown_destination;
mod unknown_project;
mod unrendered_parameter;
mod unused_namespace_metadata;
mod upper_case_extension;
mod wave_inside_set;
mod waves_without_health;

use std::collections::HashSet;

use argosmith_argocd::Application;
use argosmith_argocd::object::WAVE;
use argosmith_model::{Origin, Owner, Value};
use argosmith_plan::Plan;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &application_name::RULE,
    &application_namespace::RULE,
    &cascading_root::RULE,
    &control_character::RULE,
    &deny_pattern_allows_all::RULE,
    &empty_discovery::RULE,
    &floating_revision::RULE,
    &generator_matches_nothing::RULE,
    &invalid_argocd_field::RULE,
    &invalid_destination::RULE,
    &invalid_discovery_entry::RULE,
    &invalid_generator::RULE,
    &invalid_manifest::RULE,
    &invalid_project::RULE,
    &invalid_ref::RULE,
    &invalid_source::RULE,
    &invalid_sync_option::RULE,
    &invalid_sync_window::RULE,
    &invalid_template::RULE,
    &missing_source_file::RULE,
    &no_manifests::RULE,
    &parameter_outside_set::RULE,
    &pattern_crosses_folders::RULE,
    &project_denies_destination::RULE,
    &project_denies_kind::RULE,
    &project_denies_source::RULE,
    &rolling_sync_ignored::RULE,
    &set_deletes_resources::RULE,
    &set_without_argocd::RULE,
    &shadowed_parameter::RULE,
    &shared_object::RULE,
    &template_field::RULE,
    &unknown_destination::RULE,
    &unknown_project::RULE,
    &unrendered_parameter::RULE,
    &unused_namespace_metadata::RULE,
    &upper_case_extension::RULE,
    &wave_inside_set::RULE,
    &waves_without_health::RULE,
];

/// Every Application, and the template of each set whose Applications cannot be known.
fn applications(plan: &Plan) -> impl Iterator<Item = &Application> {
    plan.deployment
        .applications
        .iter()
        .chain(plan.deployment.templates())
}

/// The text of a string that no template has still to fill in.
fn known(value: &Value) -> Option<&str> {
    value
        .as_str()
        .filter(|text| !text.contains("{{") && !text.contains(argosmith_model::PARAMETER_MARK))
}

fn wave_of(object: &Value) -> &Value {
    &object["metadata"]["annotations"][WAVE]
}

/// The declarations that lowering has found to lack something. What is then missing from their
/// objects is the same fault.
struct Incomplete(HashSet<Origin>);

impl Incomplete {
    const RULES: [&str; 4] = [
        "missing-field",
        "chart-location",
        "app-without-source",
        "cluster-without-argocd",
    ];

    fn new(plan: &Plan) -> Incomplete {
        let problems = plan
            .problems
            .iter()
            .filter(|problem| Incomplete::RULES.contains(&problem.rule.as_str()));
        let mut calls: HashSet<_> = problems.map(|problem| problem.owner.call).collect();
        // Whatever runs on a cluster takes a repository and a version from it.
        let is_whole = |cluster: &argosmith_plan::apps::PlannedCluster| {
            !calls.contains(&cluster.owner.call) && !cluster.instance.repo.is_null()
        };
        let broken: HashSet<_> = plan
            .clusters
            .values()
            .filter(|cluster| !is_whole(cluster))
            .map(|cluster| &cluster.name)
            .collect();
        let on_broken = |one: &&Application| {
            broken.contains(&one.cluster) || broken.contains(&one.instance.name)
        };
        calls.extend(
            plan.deployment
                .applications
                .iter()
                .filter(on_broken)
                .map(|one| one.owner.call),
        );
        // A pool takes its chart's version from its controller.
        let pools = plan.arc.pools.iter().map(|pool| &pool.placed);
        let uncontrolled = pools.filter(|pool| !pool.cluster.cluster.arc.is_set());
        calls.extend(uncontrolled.map(|pool| pool.owner.call));
        Incomplete(calls)
    }

    fn has(&self, owner: &Owner) -> bool {
        self.0.contains(&owner.call)
    }
}
