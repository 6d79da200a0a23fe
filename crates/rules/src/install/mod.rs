//! Rules about installing Argo CD and ARC.

mod client_side_apply;
mod manifest_outside_kustomization;
mod root_project_not_ready;
mod terraform_variable_clash;
mod unknown_argocd_version;
mod unused_install_setting;

use crate::Rule;

pub(crate) static RULES: &[&Rule] = &[
    &client_side_apply::RULE,
    &manifest_outside_kustomization::RULE,
    &root_project_not_ready::RULE,
    &terraform_variable_clash::RULE,
    &unknown_argocd_version::RULE,
    &unused_install_setting::RULE,
];
