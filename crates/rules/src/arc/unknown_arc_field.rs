use argosmith_plan::arc::Release;
use argosmith_plan::arc::fields::{self, Fault};

use crate::{Report, Survey};

rule! {
    /// A patch sets a key that neither ARC's chart nor a pod has.
    ///
    /// The charts have no schema, and the API server drops what it does not know, so the sync succeeds
    /// and the setting does nothing. Allow this for a field that is newer than this tool.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(pod = values!({ "spec": { "hostNetwrok": true } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(pod = values!({ "spec": { "hostNetwork": true } })), ..standard())
    /// ```
    name = "unknown-arc-field",
    level = Error,
    allowable = true,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in survey.mismatches.iter().filter(|one| !one.may_be_new()) {
        let help = match &one.fault {
            Fault::Unknown(Some(similar)) => format!("did you mean `{similar}`?"),
            // The table lacks the values that only older charts had, which plain YAML may still use.
            Fault::Unknown(None) if report.is_plain && one.version < Release::OLDEST => continue,
            Fault::Unknown(None) => misplaced(&one.path)
                .unwrap_or_else(|| "remove it, or put it under the key that it belongs to".into()),
            _ => continue,
        };
        let message = format!(
            "nothing reads `{}`, so the sync would succeed and this would have no effect",
            one.path
        );
        report.add(one.owner, one.origin, message, help);
    }
}

/// Where a key belongs that is spelt right but is at the wrong level.
fn misplaced(path: &str) -> Option<String> {
    let key = path.rsplit('.').next()?;
    let homes = [
        ("PoolValues", "at the top of a pool's `values`"),
        ("PodSpec", "under the pod's `spec`"),
        ("Container", "in one of the pod's `containers`"),
        ("SecurityContext", "in a container's `securityContext`"),
        ("PodSecurityContext", "in the pod's `securityContext`"),
        ("ControllerFlags", "under the controller's `flags`"),
    ];
    let (_, home) = homes
        .iter()
        .find(|(shape, _)| fields::of(shape).iter().any(|field| field.name == key))?;
    Some(format!("`{key}` belongs {home}"))
}
