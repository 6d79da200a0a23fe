use argosmith_plan::Plan;
use argosmith_plan::arc::network::{Host, gateways};

use crate::Report;

rule! {
    /// A pool's `network_policy` may keep its runners from their proxy or their GitHub server.
    ///
    /// The policy closes private addresses, and cannot open one by its name. No runner would register. Allow this
    /// if the host has a public address.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", github = "https://github.acme.example/web", network_policy = network_policy!(), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", github = "https://github.acme.example/web", network_policy = network_policy!(allow = ["10.20.0.8/32"]), ..standard())
    /// ```
    name = "isolated-runner",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let typed = &pool.placed.workload;
        let Some(policy) = typed.network_policy.get() else {
            continue;
        };
        let is_public = |name: &str| {
            ["github.com", "www.github.com"].contains(&name) || name.ends_with(".ghe.com")
        };
        let is_opened =
            !policy.allow.items().is_empty() || !policy.allow_namespaces.items().is_empty();
        let name = match gateways(typed).first() {
            Some(Host::Named(name)) if !is_public(name) => format!("`{name}`"),
            Some(Host::Service(name)) if *name == typed.namespace.text() => {
                "a host in the pool's namespace".into()
            }
            _ => continue,
        };
        if !is_opened {
            let message = format!(
                "runners must reach {name}, and this closes every private address, so none might register"
            );
            let help = "add its address to `allow`, or its namespace to `allow_namespaces`";
            report.add(
                &pool.placed.owner,
                typed.network_policy.origin(),
                message,
                help,
            );
        }
    }
}
