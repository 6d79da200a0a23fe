//! Rules about runner pools.

mod arc_bug;
mod arc_too_old;
mod arc_version_skew;
pub(crate) mod capacity;
mod claims;
mod conflicting_claim;
mod container_mode_mismatch;
mod controller_account_mismatch;
mod docker_host_mismatch;
mod docker_image_skew;
mod docker_never_ready;
mod duplicate_pool;
mod empty_pool;
mod exposed_credentials;
mod fit;
mod hidden_values;
mod impossible_node_label;
mod inline_credentials;
mod interruptible_pool;
mod invalid_node_pool;
mod invalid_pod;
mod isolated_runner;
mod label_variable;
pub(crate) mod listener_never_returns;
mod long_service_account;
mod mismatches;
mod missing_run_script;
mod missing_runner_command;
mod mistyped_arc_field;
mod mixed_deletion;
pub(crate) mod no_runner_for_job;
mod over_capacity;
mod pods;
mod pool_before_controller;
mod pool_without_controller;
mod proxied_api_server;
mod read_only_home;
mod release_name_differs;
mod removed_arc_setting;
mod repository_runner_group;
mod retained_volumes;
mod runner_as_root;
mod runner_container;
mod runner_counts;
mod runner_too_old;
pub(crate) mod runners;
mod scale_set_name_differs;
mod schedule_conflict;
mod shared_runner_state;
mod unbounded_pool;
mod underivable_quota;
mod unknown_arc_field;
mod unknown_arc_version;
mod unproven_user;
mod unreachable_device;
mod unschedulable_listener;
mod unschedulable_pod;
mod unsuitable_storage_class;
mod unsupported_on_windows;
mod unusable_path;
mod unused_listener_metrics;
mod unwatched_pool;
mod unwritable_cache;
mod wrapper_chart;

pub(crate) use fit::{is_set_by_autoscaler, is_tolerated_for_it, show};
pub(crate) use mismatches::{Mismatched, mismatches};
pub(crate) use pods::{HOOK_CONTAINER, has_several, pods};

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &arc_bug::RULE,
    &arc_too_old::RULE,
    &arc_version_skew::RULE,
    &conflicting_claim::RULE,
    &container_mode_mismatch::RULE,
    &controller_account_mismatch::RULE,
    &docker_host_mismatch::RULE,
    &docker_image_skew::RULE,
    &docker_never_ready::RULE,
    &duplicate_pool::RULE,
    &empty_pool::RULE,
    &exposed_credentials::RULE,
    &hidden_values::RULE,
    &impossible_node_label::RULE,
    &inline_credentials::RULE,
    &interruptible_pool::RULE,
    &invalid_node_pool::RULE,
    &invalid_pod::RULE,
    &isolated_runner::RULE,
    &label_variable::RULE,
    &listener_never_returns::RULE,
    &long_service_account::RULE,
    &missing_run_script::RULE,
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
    &runner_as_root::RULE,
    &runner_container::RULE,
    &runner_counts::RULE,
    &runner_too_old::RULE,
    &scale_set_name_differs::RULE,
    &schedule_conflict::RULE,
    &shared_runner_state::RULE,
    &unbounded_pool::RULE,
    &underivable_quota::RULE,
    &unknown_arc_field::RULE,
    &unknown_arc_version::RULE,
    &unproven_user::RULE,
    &unreachable_device::RULE,
    &unschedulable_listener::RULE,
    &unschedulable_pod::RULE,
    &unsuitable_storage_class::RULE,
    &unsupported_on_windows::RULE,
    &unusable_path::RULE,
    &unused_listener_metrics::RULE,
    &unwatched_pool::RULE,
    &unwritable_cache::RULE,
    &wrapper_chart::RULE,
];
