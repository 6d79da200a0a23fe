//! Rules about runner pools.

mod arc_bug;
mod arc_too_old;
mod arc_version_skew;
mod claims;
mod container_mode_mismatch;
mod controller_account_mismatch;
mod docker_host_mismatch;
mod docker_image_skew;
mod duplicate_pool;
mod empty_pool;
mod fit;
mod hidden_values;
mod inline_credentials;
mod invalid_pod;
mod label_variable;
mod listener_never_returns;
mod long_service_account;
mod mismatches;
mod missing_runner_command;
mod mistyped_arc_field;
mod mixed_deletion;
pub(crate) mod no_runner_for_job;
mod over_capacity;
mod pool_before_controller;
mod pool_without_controller;
mod proxied_api_server;
mod read_only_home;
mod release_name_differs;
mod removed_arc_setting;
mod repository_runner_group;
mod retained_volumes;
mod runner_container;
mod runner_counts;
mod runners;
mod scale_set_name_differs;
mod schedule_conflict;
mod unbounded_pool;
mod unknown_arc_field;
mod unknown_arc_version;
mod unschedulable_listener;
mod unschedulable_pod;
mod unsuitable_storage_class;
mod unused_listener_metrics;
mod unwatched_pool;
mod wrapper_chart;

pub(crate) use fit::{Amounts, peak, show};
pub(crate) use mismatches::{Mismatched, mismatches};

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &arc_bug::RULE,
    &arc_too_old::RULE,
    &arc_version_skew::RULE,
    &container_mode_mismatch::RULE,
    &controller_account_mismatch::RULE,
    &docker_host_mismatch::RULE,
    &docker_image_skew::RULE,
    &duplicate_pool::RULE,
    &empty_pool::RULE,
    &hidden_values::RULE,
    &inline_credentials::RULE,
    &invalid_pod::RULE,
    &label_variable::RULE,
    &listener_never_returns::RULE,
    &long_service_account::RULE,
    &missing_runner_command::RULE,
    &mistyped_arc_field::RULE,
    &mixed_deletion::RULE,
    &no_runner_for_job::RULE,
    &over_capacity::RULE,
    &pool_before_controller::RULE,
    &pool_without_controller::RULE,
    &proxied_api_server::RULE,
    &read_only_home::RULE,
    &release_name_differs::RULE,
    &removed_arc_setting::RULE,
    &repository_runner_group::RULE,
    &retained_volumes::RULE,
    &runner_container::RULE,
    &runner_counts::RULE,
    &scale_set_name_differs::RULE,
    &schedule_conflict::RULE,
    &unbounded_pool::RULE,
    &unknown_arc_field::RULE,
    &unknown_arc_version::RULE,
    &unschedulable_listener::RULE,
    &unschedulable_pod::RULE,
    &unsuitable_storage_class::RULE,
    &unused_listener_metrics::RULE,
    &unwatched_pool::RULE,
    &wrapper_chart::RULE,
];
