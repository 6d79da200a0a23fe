use argosmith_plan::arc::Release;
use argosmith_plan::arc::fields::Fault;

use crate::{Report, Survey};

rule! {
    /// A pool uses a feature that the cluster's version of ARC lacks.
    ///
    /// The chart ignores values that it does not know. Labels need 0.14.0, Kubernetes mode without a work
    /// volume 0.13.0, and a key vault 0.12.0.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.13.1"), ..ci()),
    /// runner_pool!(name = "linux", labels = ["docker"], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", arc = arc!(version = "0.14.2"), ..ci()),
    /// runner_pool!(name = "linux", labels = ["docker"], ..standard()),
    /// ```
    name = "arc-too-old",
    level = Error,
    allowable = true,
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for pool in &survey.plan.arc.pools {
        let mode = &pool.values["containerMode"]["type"];
        if *mode == "kubernetes-novolume" && pool.version < Release(0, 13, 0) {
            let message = format!(
                "Kubernetes mode without a work volume needs ARC 0.13.0; {} would ignore it, and container jobs would fail",
                pool.version
            );
            let help = report.advice(
                "add `work = ephemeral_claim!(size = \"10Gi\")`, or upgrade ARC",
                "use the mode `kubernetes` with a `kubernetesModeWorkVolumeClaim`, or upgrade ARC",
            );
            report.add(&pool.placed.owner, mode.origin, message, help);
        }
    }
    for one in &survey.mismatches {
        if let Fault::Since(since) = one.fault {
            let (path, version) = (&one.path, one.version);
            let message = format!(
                "`{path}` needs ARC {since}; the cluster's {version} would ignore it without a word"
            );
            report.add(
                one.owner,
                one.origin,
                message,
                "remove this, or upgrade ARC",
            );
        }
    }
}
