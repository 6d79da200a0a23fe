use argosmith_plan::Plan;
use argosmith_plan::arc::Written;

use crate::Report;

rule! {
    /// The service account that ARC's chart names after a pool has more than 63 characters.
    ///
    /// Kubernetes accepts it. Cilium, and whatever else makes a label of it, does not, and the runners'
    /// pods then get no network.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux-x64-large-for-the-payments-team-in-eu", ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux-x64-large-payments-eu", ..standard())
    /// ```
    name = "long-service-account",
    level = Warning,
    plain = true,
    check = check,
}

const SUFFIX: &str = "-gha-rs-no-permission";
const LONGEST_LABEL: usize = 63;

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let name = pool.scale_set.text();
        let excess = (name.len() + SUFFIX.len()).saturating_sub(LONGEST_LABEL);
        // Kubernetes mode has an account with a shorter suffix.
        if excess > 0
            && pool.written != Some(Written::Object)
            && pool.pod()["serviceAccountName"].is_null()
            && !pool.mode().starts_with("kubernetes")
        {
            let message = format!(
                "the service account `{name}{SUFFIX}` is too long for a label, so under Cilium the runners would not start"
            );
            let help = format!(
                "shorten the name by {excess}, or give the pool a `{}` of your own",
                report.advice("service_account", "serviceAccountName")
            );
            report.add(&pool.placed.owner, pool.scale_set.origin, message, help);
        }
    }
}
