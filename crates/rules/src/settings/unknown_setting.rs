use argosmith_model::nearest;
use argosmith_plan::Plan;

use super::known_keys::{self, FROM_3_5, params};
use super::removed_setting::REMOVED;
use crate::Report;

rule! {
    /// A key of argocd-cm or argocd-cmd-params-cm that the cluster's Argo CD does not read.
    ///
    /// Argo CD ignores it without a word. A key of a later version, or one for another tool, can be
    /// allowed.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("exec.enable", "true")]),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("exec.enabled", "true")]),
    ///     ),
    /// )
    /// ```
    name = "unknown-setting",
    level = Warning,
    plain = true,
    check = check,
}

const TOO_NEW: &str = "it needs Argo CD 3.5: upgrade, or remove it";

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        let owner = &settings.instance.owner;
        let has_3_5 = settings.instance.is_at_least(3, 5);
        for (key, value) in settings.argocd_cm.entries() {
            let is_too_new = !has_3_5 && FROM_3_5.contains(&key.as_str());
            if (is_too_new || known_keys::shape(key).is_none())
                && REMOVED.iter().all(|(removed, ..)| key != removed)
            {
                let help = match known_keys::nearest(key) {
                    _ if is_too_new => TOO_NEW.to_owned(),
                    _ if params(has_3_5).any(|param| key == param) => {
                        report.advice("move it to `params`", "move it to argocd-cmd-params-cm")
                    }
                    _ if key.starts_with("policy.") || key == "scopes" => {
                        report.advice("set it with `rbac`", "move it to argocd-rbac-cm")
                    }
                    Some(near) => format!("did you mean `{near}`?"),
                    None => "remove it".to_owned(),
                };
                report.add(
                    owner,
                    settings.key_origin(key, value),
                    format!("Argo CD would ignore `{key}` in argocd-cm"),
                    help,
                );
            }
        }
        for (key, value) in settings
            .params
            .entries()
            .iter()
            .filter(|(key, _)| params(has_3_5).all(|param| key != param))
        {
            let help = match nearest(key, params(has_3_5)) {
                _ if params(true).any(|param| key == param) => TOO_NEW.to_owned(),
                _ if known_keys::shape(key).is_some() => {
                    report.advice("move it to `keys`", "move it to argocd-cm")
                }
                Some(near) => format!("did you mean `{near}`?"),
                None => "remove it".to_owned(),
            };
            report.add(
                owner,
                settings.key_origin(key, value),
                format!("Argo CD would ignore `{key}` in argocd-cmd-params-cm"),
                help,
            );
        }
    }
}
