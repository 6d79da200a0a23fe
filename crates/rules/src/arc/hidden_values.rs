use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A patch to a pool's Application sets Helm values there.
    ///
    /// Inline values and parameters outrank the generated file, so a later edit of the pool can merge and
    /// change nothing. No rule sees them, and a parameter under `githubConfigSecret` stops the chart from
    /// rendering.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(application = values!({ "spec": { "sources": [{
    ///     "repoURL": "ghcr.io/actions/actions-runner-controller-charts", "chart": "gha-runner-scale-set", "targetRevision": "0.14.2",
    ///     "helm": { "releaseName": "linux", "valuesObject": { "maxRunners": 30 } },
    /// }] } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", runners = 0..=30, ..standard())
    /// ```
    name = "hidden-values",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan.arc.pools.iter().filter(|pool| pool.is_patched()) {
        for helm in plan.deployment.applications[pool.application]
            .written_sources()
            .iter()
            // The pool's own chart comes first, and others have values of their own.
            .take(if pool.placed.workload.extra_sources.is_set() {
                1
            } else {
                usize::MAX
            })
            .map(|source| &source["helm"])
        {
            for key in ["values", "valuesObject", "parameters", "fileParameters"]
                .into_iter()
                .filter(|key| !helm[*key].is_null())
            {
                let message = format!(
                    "`helm.{key}` outranks the pool's values file, so what the pool says might not be what runs"
                );
                report.add(
                    &pool.placed.owner,
                    helm[key].origin,
                    message,
                    "use the pool's fields, or `patch!(values = …)`",
                );
            }
        }
    }
}
