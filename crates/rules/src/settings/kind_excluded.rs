use std::collections::BTreeSet;

use argosmith_argocd::IN_CLUSTER_SERVER;
use argosmith_model::Origin;
use argosmith_plan::Plan;
use argosmith_plan::settings::{Excluded, Selector, deployed};

use crate::Report;

rule! {
    /// Argo CD is told to leave alone a kind that the fleet deploys.
    ///
    /// Such an object is never created, changed or pruned, and its app still shows Synced. The rule
    /// knows the objects of the root, of ARC, and of manifests in this repository; not those that a
    /// chart renders.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(exclusions = [resource_filter!(groups = ["argoproj.io"])]),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(exclusions = [resource_filter!(groups = ["argoproj.io"], kinds = ["Workflow"])]),
    ///     ),
    /// )
    /// ```
    name = "kind-excluded",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

/// What ARC's two charts always render.
const ARC_KINDS: [&str; 6] = [
    "actions.github.com/AutoscalingRunnerSet",
    "apiextensions.k8s.io/CustomResourceDefinition",
    "apps/Deployment",
    "rbac.authorization.k8s.io/Role",
    "rbac.authorization.k8s.io/RoleBinding",
    "ServiceAccount",
];

fn check(plan: &Plan, report: &mut Report<'_>) {
    let mut derived = BTreeSet::new();
    derived.extend(
        plan.instances
            .keys()
            .map(|instance| (instance, true, Selector::new("argoproj.io", "Application"))),
    );
    derived.extend(
        plan.deployment
            .objects
            .iter()
            .map(|one| (&one.instance.name, true, Selector::of(&one.object))),
    );
    for cluster in plan
        .arc
        .controllers
        .values()
        .map(|controller| &controller.cluster)
    {
        derived.extend(ARC_KINDS.map(|kind| {
            (
                &cluster.instance.name,
                cluster.is_local(),
                Selector::parse(kind),
            )
        }));
    }
    for (instance, is_local, kind) in derived {
        let Some(settings) = plan.settings.instances.get(instance) else {
            continue;
        };
        if let Some(excluded) = settings
            .filter
            .excludes(&kind, is_local.then_some(IN_CLUSTER_SERVER))
        {
            let (origin, help) = advice(excluded, report);
            report.add(
                &settings.instance.owner,
                origin,
                format!("Argo CD would never sync the `{kind}` objects that it is given"),
                help,
            );
        }
    }
    for (application, object) in
        deployed(plan).filter(|(_, object)| !object["kind"].text().is_empty())
    {
        let Some(settings) = plan.settings.instances.get(&application.instance.name) else {
            continue;
        };
        let (kind, server) = (
            Selector::of(object),
            application.destination()["server"].as_str(),
        );
        if let Some(excluded) = settings.filter.excludes(&kind, server) {
            let message =
                format!("Argo CD leaves every `{kind}` alone, so this one would never be synced");
            report.add(
                &application.owner,
                object["kind"].origin,
                message,
                advice(excluded, report).1,
            );
        }
    }
}

fn advice(excluded: Excluded, report: &Report<'_>) -> (Origin, String) {
    let (origin, config, yaml) = match excluded {
        Excluded::ByInclusions(origin) => (
            origin,
            "add the kind to `inclusions` in `settings!`",
            "add the kind to `resource.inclusions` in argocd-cm",
        ),
        Excluded::ByExclusion(origin) => (
            origin,
            "narrow `exclusions` in `settings!`; `without = [\"resource.exclusions\"]` drops the stock ones",
            "set `resource.exclusions` in argocd-cm to a list without it, which replaces the stock list",
        ),
    };
    (origin, report.advice(config, yaml))
}
