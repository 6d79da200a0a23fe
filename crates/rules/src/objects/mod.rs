//! Rules about the objects of one cluster together, and the order in which they are synced.

mod autoscaler_conflict;
mod autoscaler_without_request;
mod gaps;
mod inventory;
mod job_runs_again;
mod literal_credential;
mod missing_object;
mod needs;
mod no_node_pool;
mod offers;
mod order;
mod over_quota;
mod pod_security;
mod pod_standards;
mod pods;
mod run_time;
mod selects_nothing;
mod syncs_too_early;
mod unordered_apps;
mod unreachable_service;
mod unseen;
mod wrong_pool_reference;
mod wrong_reference;

pub use inventory::Inventory;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &autoscaler_conflict::RULE,
    &autoscaler_without_request::RULE,
    &job_runs_again::RULE,
    &literal_credential::RULE,
    &missing_object::RULE,
    &no_node_pool::RULE,
    &over_quota::RULE,
    &pod_security::RULE,
    &selects_nothing::RULE,
    &syncs_too_early::RULE,
    &unordered_apps::RULE,
    &unreachable_service::RULE,
    &wrong_pool_reference::RULE,
    &wrong_reference::RULE,
];
