//! Rules about Argo CD's settings and health checks.

mod argocd_cm_in_app;
mod built_in_health_check_replaced;
mod config_map_too_large;
mod duplicate_setting;
mod health_case;
mod health_check_form;
mod health_depends_on_order;
mod health_result;
mod healthy_too_soon;
mod invalid_setting;
mod kind_excluded;
mod known_keys;
mod lua_closed_library;
mod lua_error;
mod lua_limit;
mod lua_syntax;
mod lua_untestable;
mod rbac_expectation;
mod rbac_no_effect;
mod rbac_syntax;
mod rbac_undefined_role;
mod rbac_wrong_project;
mod removed_setting;
mod scripts;
mod sso_secret_in_config;
mod sso_without_url;
mod stock_setting_removed;
mod unknown_notification;
mod unknown_setting;
mod wildcard_health_checks_overlap;

pub(crate) use scripts::Scripts;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &argocd_cm_in_app::RULE,
    &built_in_health_check_replaced::RULE,
    &config_map_too_large::RULE,
    &duplicate_setting::RULE,
    &health_case::RULE,
    &health_check_form::RULE,
    &health_depends_on_order::RULE,
    &health_result::RULE,
    &healthy_too_soon::RULE,
    &invalid_setting::RULE,
    &kind_excluded::RULE,
    &lua_closed_library::RULE,
    &lua_error::RULE,
    &lua_limit::RULE,
    &lua_syntax::RULE,
    &lua_untestable::RULE,
    &rbac_expectation::RULE,
    &rbac_no_effect::RULE,
    &rbac_syntax::RULE,
    &rbac_undefined_role::RULE,
    &rbac_wrong_project::RULE,
    &removed_setting::RULE,
    &sso_secret_in_config::RULE,
    &sso_without_url::RULE,
    &stock_setting_removed::RULE,
    &unknown_notification::RULE,
    &unknown_setting::RULE,
    &wildcard_health_checks_overlap::RULE,
];
