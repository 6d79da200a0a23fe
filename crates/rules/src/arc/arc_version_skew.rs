use argosmith_model::{Owner, Value};
use argosmith_plan::Plan;
use argosmith_plan::arc::{Controller, POOL_CHART, Release};

use crate::Report;

rule! {
    /// A wrapper chart, an image tag or a patch gives a pool and its controller different versions of ARC.
    ///
    /// The controller **deletes** a scale set of another minor version, or before 0.12 of any other version.
    /// Argo CD then creates it again, without end.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", wrapper_chart = wrapper_chart!(path = "charts/runners"), ..standard())
    /// ```
    /// ```yaml charts/runners/Chart.yaml
    /// apiVersion: v2
    /// name: runners
    /// version: 1.0.0
    /// dependencies:
    ///   - name: gha-runner-scale-set
    ///     version: 0.13.1
    ///     repository: oci://ghcr.io/actions/actions-runner-controller-charts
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
    name = "arc-version-skew",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    // In plain YAML, it may be a range.
    let is_pinned = |it: &&Controller| Release::parse(it.arc.version.text()).is_some();
    let chart_versions = |application: usize| {
        let sources = plan.deployment.applications[application]
            .written_sources()
            .iter();
        sources
            .filter(|source| source["chart"].text().starts_with(POOL_CHART))
            .map(|source| &source["targetRevision"])
    };
    for controller in plan.arc.controllers.values().filter(is_pinned) {
        // A mirror may add to the tag, or give it a name that tells nothing.
        let tag = &controller.values["image"]["tag"];
        let number = tag
            .text()
            .split('@')
            .next()
            .filter(|tag| Release::parse(tag).is_some() || *tag == "latest");
        let tag = number.map(|number| Value::from(number).at(tag.origin));
        for version in controller
            .application
            .into_iter()
            .flat_map(chart_versions)
            .cloned()
            .chain(tag)
        {
            compare(
                report,
                &controller.cluster.owner,
                controller.version,
                &version,
            );
        }
    }
    for pool in &plan.arc.pools {
        let Some(controller) = plan.arc.controllers.get(pool.place().0).filter(is_pinned) else {
            continue;
        };
        for version in chart_versions(pool.application).chain([&pool.dependency["version"]]) {
            compare(report, &pool.placed.owner, controller.version, version);
        }
    }
}

fn compare(report: &mut Report<'_>, owner: &Owner, declared: Release, given: &Value) {
    // Below 1.0, `~`, `^` and `.x` all keep the minor version and let the patch float.
    let text = given.text().trim_start_matches('=');
    let floor = text.trim_start_matches(['~', '^']).replace(['x', '*'], "0");
    let fits = Release::parse(&floor).is_some_and(|floor| declared.accepts(floor))
        && (floor == text || declared >= Release(0, 12, 0));
    if !given.is_null() && !fits {
        let message = format!(
            "this is ARC {given} and the cluster's is {declared}, so the controller would delete the scale set"
        );
        report.add(
            owner,
            given.origin,
            message,
            format!("use {declared} here, and change both in one commit"),
        );
    }
}
