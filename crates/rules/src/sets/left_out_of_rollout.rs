use argosmith_argocd::Deployment;

use crate::Report;

rule! {
    /// An Application of a set matches no step of the set's `RollingSync`.
    ///
    /// The rollout passes it by, and nothing syncs it until somebody does so by hand.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(settings = settings!(params = [("applicationsetcontroller.enable.progressive.syncs", "true")])),
    ///     ..ci()
    /// ),
    /// application_set!(
    ///     name = "web",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "stage": "prod" })])],
    ///     template = app!(
    ///         name = param("stage"),
    ///         namespace = "web",
    ///         app_labels = [("stage", param("stage"))],
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         sync = sync!(automated = false),
    ///     ),
    ///     patch = patch!(set = values!({ "spec": { "strategy": { "type": "RollingSync", "rollingSync": { "steps": [
    ///         { "matchExpressions": [{ "key": "stage", "operator": "In", "values": ["production"] }] },
    ///     ] } } } })),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(settings = settings!(params = [("applicationsetcontroller.enable.progressive.syncs", "true")])),
    ///     ..ci()
    /// ),
    /// application_set!(
    ///     name = "web",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "stage": "prod" })])],
    ///     template = app!(
    ///         name = param("stage"),
    ///         namespace = "web",
    ///         app_labels = [("stage", param("stage"))],
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         sync = sync!(automated = false),
    ///     ),
    ///     patch = patch!(set = values!({ "spec": { "strategy": { "type": "RollingSync", "rollingSync": { "steps": [
    ///         { "matchExpressions": [{ "key": "stage", "operator": "In", "values": ["prod"] }] },
    ///     ] } } } })),
    /// )
    /// ```
    name = "left-out-of-rollout",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for set in &deployment.sets {
        let strategy = &set.object["spec"]["strategy"];
        let steps = &strategy["rollingSync"]["steps"];
        if strategy["type"] != "RollingSync" || steps.items().is_empty() {
            continue;
        }
        let template = &set.template;
        let generated = (deployment.applications.iter())
            .filter(|one| one.via == template.via && one.instance.name == template.instance.name);
        for one in generated {
            if set.step_of(one).is_none() {
                let message = format!(
                    "`{}` matches none of these steps, so it would never be synced",
                    one.name().text()
                );
                let help = format!(
                    "make a step match its `{}`",
                    report.advice("app_labels", "labels")
                );
                report.add(&template.owner, steps.origin, message, help);
            }
        }
    }
}
