//! Rules about charts and kustomizations, and the values that they are given.

mod chart_needs_api;
mod chart_not_found;
mod kustomize_helm_disabled;
mod misspelt_value;
mod mistyped_value;
mod render_failed;
mod tag_read_as_number;
mod unknown_value;
mod values_not_nested;

use argosmith_argocd::Application;
use argosmith_plan::handover::{RemarkKind, Remarked};
use argosmith_plan::{Noted, Plan};

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &chart_needs_api::RULE,
    &chart_not_found::RULE,
    &kustomize_helm_disabled::RULE,
    &misspelt_value::RULE,
    &mistyped_value::RULE,
    &render_failed::RULE,
    &tag_read_as_number::RULE,
    &unknown_value::RULE,
    &values_not_nested::RULE,
];

/// Each thing that rendering has shown, with its kind and the path of its value.
fn remarks(plan: &Plan) -> impl Iterator<Item = (&Noted<Remarked>, &RemarkKind, String)> {
    let all = plan.remarks.iter().flatten();
    all.map(|it| (it, &it.what.remark.kind, it.what.remark.path.join(".")))
}

fn application<'a>(plan: &'a Plan, remark: &Noted<Remarked>) -> &'a Application {
    &plan.deployment.applications[remark.what.application]
}
