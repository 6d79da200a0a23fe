use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A pool's Helm release is not named after the pool.
    ///
    /// The chart works all the same, but Argo CD then shows one name while GitHub answers to another,
    /// and a job whose `runs-on` names the release queues for ever. Allow this for a pool that was
    /// adopted from a live cluster.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", release_name = "runners", ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard())
    /// ```
    name = "release-name-differs",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan
        .arc
        .pools
        .iter()
        .filter(|pool| !pool.placed.name.is_empty())
    {
        let (application, name) = (
            &plan.deployment.applications[pool.application],
            &pool.placed.name,
        );
        // The Application's name is the default release.
        let sources = application.written_sources();
        let named = sources
            .iter()
            .map(|source| &source["helm"]["releaseName"])
            .find(|release| !release.is_null());
        let release = named.unwrap_or(application.name());
        if release.text() != name.as_str() {
            let message = format!(
                "the release `{}` is not named after the pool `{name}`, and a job whose `runs-on` names the release would queue for ever",
                release.text()
            );
            let help = "remove this; or, for a pool adopted from a live cluster, add `allow = [(\"release-name-differs\", \"the reason\")]`";
            report.add(&pool.placed.owner, release.origin, message, help);
        }
    }
}
