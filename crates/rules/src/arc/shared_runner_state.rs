use argosmith_model::review::containers;
use argosmith_plan::Plan;
use argosmith_plan::arc::WORK;

use super::pods::has_several;
use crate::Report;

rule! {
    /// Runners would share a folder that only one can use: the work folder, or a daemon's storage.
    ///
    /// A second daemon cannot lock the storage and never starts, and jobs overwrite each other's files. Allow
    /// this for a path on the node if no node can hold two runners.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(storage = claim!(name = "layers")), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(storage = ephemeral_claim!(size = "50Gi")), ..standard())
    /// ```
    name = "shared-runner-state",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in plan.arc.pools.iter().filter(|it| has_several(it)) {
        for volume in pool.pod()["volumes"].items() {
            let Some(source) = volume
                .get("persistentVolumeClaim")
                .or(volume.get("hostPath"))
            else {
                continue;
            };
            let name = volume["name"].text();
            let mounts = containers(pool.pod()).flat_map(|it| it["volumeMounts"].items());
            let mounts = Vec::from_iter(mounts.filter(|it| it["name"] == name));
            // That gives each pod a folder of its own.
            if mounts.iter().any(|it| !it["subPathExpr"].is_null()) {
                continue;
            }
            let is_at = |path: &str| {
                (mounts.iter()).any(|it| it["mountPath"].text().trim_end_matches('/') == path)
            };
            let effect = if name == "work" && !pool.mode().is_empty() || is_at(WORK) {
                "work folder, and their jobs would overwrite each other's files"
            } else if ["docker-storage", "buildkit-storage"].contains(&name)
                || is_at("/var/lib/docker")
            {
                "storage for their daemons, of which only the first would start"
            } else {
                continue;
            };
            let help = report.advice(
                "use an `ephemeral_claim!` or an `empty_dir!`, of which each runner has its own",
                "use an `ephemeral` volume or an `emptyDir`, of which each runner has its own",
            );
            report.add(
                &pool.placed.owner,
                source.origin,
                format!("runners would share one {effect}"),
                help,
            );
        }
    }
}
