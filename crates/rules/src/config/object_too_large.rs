use std::collections::HashMap;

use argosmith_argocd::Via;
use argosmith_model::{Origin, Owner};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// An ApplicationSet or a root Application would outgrow one Kubernetes object.
    ///
    /// etcd stores at most 1.5 MiB for an object, status included. A set lists each of its
    /// Applications in its status, and a root lists each of its objects twice. Past the limit, Argo CD
    /// cannot record a sync. A set holds about 3,500 pools, and a root about 1,500 objects.
    ///
    /// # Example
    /// ```rust
    /// (0..1600).map(|n| runner_pool!(name = format!("pool-{n}"), set = standalone, ..standard())).collect::<Vec<_>>()
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// (0..1600).map(|n| runner_pool!(name = format!("pool-{n}"), set = format!("runners-{}", n / 1000), ..standard())).collect::<Vec<_>>()
    /// ```
    name = "object-too-large",
    level = Error,
    allowable = true,
    check = check,
}

const LIMIT: usize = 3 << 19;
/// Upper bounds on what one entry adds to a status, beside its name; `tests/e2e/core.rs` checks them.
pub const BYTES_IN_SET_STATUS: usize = 320;
pub const BYTES_IN_ROOT_STATUS: usize = 1000;

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut set_status: HashMap<_, usize> = HashMap::new();
    let mut roots: HashMap<_, usize> = HashMap::new();
    for application in &plan.deployment.applications {
        let instance = &application.instance.name;
        match &application.via {
            Via::Set(set) => {
                *set_status.entry((instance, set.as_str())).or_default() +=
                    BYTES_IN_SET_STATUS + application.name().text().len()
            }
            _ => *roots.entry(instance).or_default() += 1,
        }
    }
    for object in &plan.deployment.objects {
        *roots.entry(&object.instance.name).or_default() += 1;
    }
    let mut too_large = |owner: &Owner, origin, what: String, bytes: usize, help: &str| {
        if bytes > LIMIT {
            let message = format!(
                "{what} would reach about {} KiB with its status, and Kubernetes stores at most {} KiB, so Argo CD could not sync it",
                bytes >> 10,
                LIMIT >> 10
            );
            report.add(owner, origin, message, help);
        }
    };
    for set in plan.deployment.objects_of("ApplicationSet") {
        let name = &set.object["metadata"]["name"];
        let bytes = set.object.to_string().len()
            + set_status
                .get(&(&set.instance.name, name.text()))
                .unwrap_or(&0);
        let help = if set.object["spec"]["generators"][0]["list"]["elements"][0]["pool"].is_null() {
            "give further entries to a second set; moving a live one would delete it"
        } else {
            "put further pools in another set, with `set = \"more-runners\"`; moving a live one would delete it"
        };
        too_large(
            &set.owner,
            name.origin,
            format!("the ApplicationSet `{}`", name.text()),
            bytes,
            help,
        );
    }
    for instance in plan.instances.values() {
        let objects = roots.get(&instance.name).unwrap_or(&0);
        let help = "put further pools in a set, with `set = \"more-runners\"`, or give some clusters an Argo CD of their own";
        let what = format!(
            "the root Application of `{}`, with {objects} objects,",
            instance.name
        );
        too_large(
            &instance.owner,
            Origin::NONE,
            what,
            objects * BYTES_IN_ROOT_STATUS,
            help,
        );
    }
}
