use argosmith_model::arc::Volume;
use argosmith_plan::Plan;

use super::pods::runners;
use crate::Report;

rule! {
    /// A cache is a folder that the kubelet would create on the node.
    ///
    /// It belongs to root, no `fs_group` changes that, and the runner is not root. Steps that write to it fail.
    /// Allow this if the nodes come with the folder.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", tool_cache = host_path!(path = "/var/cache/tools", create = true), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", tool_cache = claim!(name = "tools", size = "50Gi"), ..standard())
    /// ```
    name = "unwritable-cache",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let typed = &pool.placed.workload;
        let caches = typed.caches.entries().map(|(_, it)| &it.value);
        for cache in caches.chain(typed.tool_cache.get()) {
            // An init container may change its owner.
            if let Volume::HostPath(folder) = cache
                && folder.create.is(false)
                && *runners(pool, "runAsUser") != 0
                && !typed.init_containers.is_set()
                && !pool.is_windows
            {
                let message =
                    "the kubelet would create this folder as root's, so jobs could not write to it";
                let help = "use a `claim!` with a `size`, or make the folder on each node for the user 1001";
                report.add(&pool.placed.owner, folder.create.origin(), message, help);
            }
        }
    }
}
