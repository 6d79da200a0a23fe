//! Rules about ApplicationSets, discovery, and the final Applications and projects.

mod application_name;
mod application_namespace;
mod branch_in_name;
mod cascading_root;
mod control_character;
mod credentials_out_of_scope;
mod deny_pattern_allows_all;
mod empty_discovery;
mod floating_revision;
mod generator_matches_nothing;
mod generators;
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
mod left_out_of_rollout;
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
pub(crate) mod upper_case_extension;
mod wave_inside_set;
mod waves_without_health;

use argosmith_argocd::{Application, Deployment, ProblemKind};
use argosmith_model::Value;

use crate::{Report, Rule};

pub(crate) static RULES: &[&Rule] = &[
    &application_name::RULE,
    &application_namespace::RULE,
    &branch_in_name::RULE,
    &cascading_root::RULE,
    &control_character::RULE,
    &credentials_out_of_scope::RULE,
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
    &left_out_of_rollout::RULE,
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
fn applications(deployment: &Deployment) -> impl Iterator<Item = &Application> {
    deployment.applications.iter().chain(deployment.templates())
}

/// The text of a string that no template has still to fill in.
fn known(value: &Value) -> Option<&str> {
    value
        .as_str()
        .filter(|text| !text.contains("{{") && !text.contains(argosmith_model::PARAMETER_MARK))
}

/// Reports the problems of one kind, each of which stops a whole set.
fn word(deployment: &Deployment, kind: ProblemKind, report: &mut Report<'_>) {
    for (set, problem) in deployment.set_problems(kind) {
        let message = format!(
            "{}, so Argo CD would create and update none of the set's Applications",
            problem.message
        );
        report.add(&set.template.owner, problem.origin, message, &problem.help);
    }
}
