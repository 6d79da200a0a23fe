use argosmith_model::is_misspelling;
use argosmith_plan::Plan;
use argosmith_plan::handover::RemarkKind;

use super::remarks;
use crate::Report;

rule! {
    /// A value that the chart never reads is one letter away from one that it does.
    ///
    /// Helm takes any key, so the default stays in force. `check --render` finds this. If the key is
    /// meant as it is, list it in the `extra_keys` of `helm!`.
    ///
    /// # Example
    /// ```rust,staged
    /// values = values!({ "replicaCont": 3 })
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// values = values!({ "replicaCount": 3 })
    /// ```
    name = "misspelt-value",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for (remark, kind, path) in remarks(plan) {
        if let RemarkKind::Unread(Some(meant)) = kind
            && is_misspelt(&path, meant)
        {
            let message =
                format!("the chart does not know the value `{path}`, so it has no effect");
            let help = format!("did you mean `{meant}`?");
            report.add(&remark.owner, remark.origin, message, help);
        }
    }
}

/// Whether the last key of `path` is a slip for `meant`.
pub(super) fn is_misspelt(path: &str, meant: &str) -> bool {
    let plain = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    let (key, meant) = (path.rsplit('.').next().unwrap_or(path), plain(meant));
    plain(key) == meant || is_misspelling(&plain(key), &meant)
}
