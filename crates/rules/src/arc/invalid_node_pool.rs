use std::collections::HashSet;

use argosmith_model::Name;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A shape of node has `karpenter`, and no NodePool can be made of it.
    ///
    /// Its name must be a DNS label that no other such shape has, and it needs an instance type.
    ///
    /// # Example
    /// ```rust
    /// cluster!(nodes = [node!(name = "CI nodes", cpu = "15", memory = "58Gi", karpenter = karpenter!(node_class = "default", instance_types = ["m7i.4xlarge"]))], ..ci())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(nodes = [node!(name = "ci", cpu = "15", memory = "58Gi", karpenter = karpenter!(node_class = "default", instance_types = ["m7i.4xlarge"]))], ..ci())
    /// ```
    name = "invalid-node-pool",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for cluster in plan.clusters.values() {
        let mut names = HashSet::new();
        for node in cluster.cluster.nodes.items() {
            let (Some(karpenter), Some(name)) = (node.karpenter.get(), node.name.get()) else {
                continue;
            };
            let (owner, types) = (&cluster.owner, &karpenter.instance_types);
            if let Err(invalid) = Name::CHECK(name) {
                report.add(owner, node.name.origin(), invalid.message, invalid.help);
            } else if !names.insert(name) {
                let message =
                    format!("two NodePools would be named `{name}`, and only one would exist");
                report.add(
                    owner,
                    node.name.origin(),
                    message,
                    "give each shape a name of its own",
                );
            }
            if types.is_set() && types.items().is_empty() {
                let message = "Karpenter refuses a NodePool with no instance type";
                report.add(owner, types.origin(), message, "name at least one");
            }
        }
    }
}
