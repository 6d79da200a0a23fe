use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A wrapper chart does not depend on ARC's chart exactly once.
    ///
    /// The pool's values go under the dependency's name or alias. Under any other key Helm ignores them.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", wrapper_chart = wrapper_chart!(path = "charts/runners"), ..standard())
    /// ```
    /// ```yaml charts/runners/Chart.yaml
    /// apiVersion: v2
    /// name: runners
    /// version: 1.0.0
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", wrapper_chart = wrapper_chart!(path = "charts/runners"), ..standard())
    /// ```
    /// ```yaml charts/runners/Chart.yaml
    /// apiVersion: v2
    /// name: runners
    /// version: 1.0.0
    /// dependencies:
    ///   - name: gha-runner-scale-set
    ///     version: 0.14.2
    ///     repository: oci://ghcr.io/actions/actions-runner-controller-charts
    /// ```
    name = "wrapper-chart",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for chart in &plan.arc.wrappers {
        let (message, help) = match chart.what {
            0 => (
                "this chart does not depend on ARC's, so the pool's values would be ignored",
                "add `gha-runner-scale-set` to its `dependencies`",
            ),
            1 => continue,
            _ => (
                "this chart depends on ARC's more than once, so it is unclear which one is this pool",
                "give it one such dependency, and declare a pool for each scale set",
            ),
        };
        report.add(&chart.owner, chart.origin, message, help);
    }
}
