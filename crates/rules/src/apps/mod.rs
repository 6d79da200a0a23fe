//! Rules about clusters, projects, apps, and what pools and apps share.

pub(crate) mod app_without_source;
mod cannot_render;
pub(crate) mod chart_location;
mod cluster_access;
mod cluster_placeholder;
mod cluster_without_argocd;
mod clusters_match_nothing;
mod duplicate_application;
mod duplicate_cluster;
mod duplicate_plugin;
mod exec_auth_credential;
mod ignore_matches_nothing;
mod ignores_nothing;
mod invalid_jq_path;
mod order_cycle;
mod own_cluster_disabled;
mod project_conflict;
mod project_without_clusters;
mod secret_in_objects;
mod shared_argocd_secret;
mod unenforceable_order;
mod unknown_plugin;
mod unused_override;
mod values_without_chart;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &app_without_source::RULE,
    &cannot_render::RULE,
    &chart_location::RULE,
    &cluster_access::RULE,
    &cluster_placeholder::RULE,
    &cluster_without_argocd::RULE,
    &clusters_match_nothing::RULE,
    &duplicate_application::RULE,
    &duplicate_cluster::RULE,
    &duplicate_plugin::RULE,
    &exec_auth_credential::RULE,
    &ignore_matches_nothing::RULE,
    &ignores_nothing::RULE,
    &invalid_jq_path::RULE,
    &order_cycle::RULE,
    &own_cluster_disabled::RULE,
    &project_conflict::RULE,
    &project_without_clusters::RULE,
    &secret_in_objects::RULE,
    &shared_argocd_secret::RULE,
    &unenforceable_order::RULE,
    &unknown_plugin::RULE,
    &unused_override::RULE,
    &values_without_chart::RULE,
];
