use argosmith_model::Version;
use argosmith_plan::Plan;
use argosmith_plan::arc::Release;

use crate::Report;

rule! {
    /// A pool would run into a known bug of the cluster's version of ARC.
    ///
    /// Before 0.10.0 the controller cannot label a scale set whose organization or repository ends in a
    /// hyphen. The chart of 0.12.0 adds a broken Docker container to any pod with an init container. In
    /// 0.13, the service account of Kubernetes mode without a work volume can block the pool's deletion.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.13.1"), ..ci()),
    /// runner_pool!(name = "linux", kubernetes = kubernetes!(require_job_container = true), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2"), ..ci()),
    /// runner_pool!(name = "linux", kubernetes = kubernetes!(require_job_container = true), ..standard()),
    /// ```
    name = "arc-bug",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (owner, version, url) = (
            &pool.placed.owner,
            pool.version,
            &pool.values["githubConfigUrl"],
        );
        if version < Release(0, 10, 0)
            && url
                .text()
                .split('/')
                .skip(3)
                .any(|name| name.ends_with(['-', '_', '.']))
        {
            let message = format!(
                "ARC {version} makes an invalid label from a name that ends in `-`, `_` or `.`, so it would never create the scale set"
            );
            report.add(owner, url.origin, message, "upgrade ARC");
        }
        let first = &pool.pod()["initContainers"][0];
        let kubernetes = pool.placed.cluster.cluster.kubernetes_version.text();
        if version == Release(0, 12, 0)
            && !first.is_null()
            && pool.mode() != "dind"
            && Version::parse(kubernetes).is_none_or(|version| version >= (1, 29, 0))
        {
            let message = "ARC 0.12.0 adds a Docker container without its volumes to a pod that has an init container, so no runner would start";
            report.add(owner, first.origin, message, "upgrade to 0.12.1");
        }
        if (version.0, version.1) == (0, 13)
            && pool.mode() == "kubernetes-novolume"
            && pool.pod()["serviceAccountName"].is_null()
        {
            let message = format!(
                "without a work volume, ARC {version} leaves a service account that can block the pool's deletion"
            );
            report.add(
                owner,
                pool.values["containerMode"]["type"].origin,
                message,
                report.advice(
                    "upgrade to 0.14, or give the mode a `work` claim",
                    "upgrade to 0.14, or use the mode `kubernetes`",
                ),
            );
        }
    }
}
