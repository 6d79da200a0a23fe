use argosmith_model::{Owner, Value, nearest};
use argosmith_plan::Plan;
use argosmith_plan::arc::placement::{ARCH, OS, SPOT_LABELS};
use argosmith_plan::arc::scheduling::required_terms;

use crate::Report;

rule! {
    /// A selector or a shape of node gives a well-known label a value that no node has.
    ///
    /// Kubernetes says `amd64` where GitHub says `x64`, and each cloud spells spot capacity its own way. Pods that
    /// ask for such a value stay Pending, and those that exclude it are not kept away.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", node_selector = [("kubernetes.io/arch", "x64")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", node_selector = [("kubernetes.io/arch", "amd64")], ..standard())
    /// ```
    name = "impossible-node-label",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

const KNOWN: [(&str, &[&str]); 4] = [
    (
        ARCH,
        &[
            "amd64", "arm64", "arm", "386", "loong64", "ppc64le", "riscv64", "s390x",
        ],
    ),
    (OS, &["linux", "windows"]),
    (SPOT_LABELS[0].0, &["spot", "on-demand", "reserved"]),
    (SPOT_LABELS[1].0, &["SPOT", "ON_DEMAND", "CAPACITY_BLOCK"]),
];

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        for spec in [
            pool.pod(),
            &pool.job_pod["spec"],
            &pool.values["listenerTemplate"]["spec"],
        ] {
            pod(spec, &pool.placed.owner, report);
        }
    }
    for controller in plan.arc.controllers.values() {
        pod(&controller.values, &controller.cluster.owner, report);
    }
    for cluster in plan.clusters.values() {
        for (key, value) in
            (cluster.cluster.nodes.items().iter()).flat_map(|it| it.labels.entries())
        {
            label(key, &value.into(), &cluster.owner, report);
        }
    }
}

fn pod(spec: &Value, owner: &Owner, report: &mut Report<'_>) {
    for (key, value) in spec["nodeSelector"].entries() {
        label(key, value, owner, report);
    }
    let preferred =
        spec["affinity"]["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].items();
    let terms = required_terms(spec)
        .iter()
        .chain(preferred.iter().map(|it| &it["preference"]));
    for expression in terms.flat_map(|term| term["matchExpressions"].items()) {
        for value in expression["values"].items() {
            label(expression["key"].text(), value, owner, report);
        }
    }
}

fn label(key: &str, value: &Value, owner: &Owner, report: &mut Report<'_>) {
    let known = KNOWN.iter().find(|(name, _)| *name == key);
    let Some((_, values)) = known.filter(|(_, values)| !values.contains(&value.text())) else {
        return;
    };
    let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    let meant = match plain(value.text()).as_str() {
        "x64" | "x8664" => Some("amd64"),
        "aarch64" => Some("arm64"),
        text => (values.iter().copied().find(|it| plain(it) == text))
            .or_else(|| nearest(text, values.iter().copied())),
    };
    let help = meant.map_or_else(
        || format!("use one of {}", values.join(", ")),
        |meant| format!("write \"{meant}\""),
    );
    let message = format!(
        "no node has `{key}={}`, so pods would not run where this means them to",
        value.text()
    );
    report.add(owner, value.origin, message, help);
}
