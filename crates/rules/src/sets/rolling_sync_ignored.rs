use argosmith_argocd::Deployment;

use crate::Report;

rule! {
    /// A set's `RollingSync` strategy is not switched on in Argo CD, or its Applications sync
    /// automatically.
    ///
    /// Without `applicationsetcontroller.enable.progressive.syncs` all Applications sync at once.
    /// With it, Argo CD takes automated sync off each of them, and with that self-heal.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    ///     patch = patch!(set = values!({ "spec": { "strategy": { "type": "RollingSync" } } })),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(patch = patch!(values = values!({ "configs": { "params": {
    ///         "applicationsetcontroller.enable.progressive.syncs": "true",
    ///     } } }))),
    ///     ..ci()
    /// ),
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         sync = sync!(automated = false),
    ///     ),
    ///     patch = patch!(set = values!({ "spec": { "strategy": { "type": "RollingSync" } } })),
    /// )
    /// ```
    name = "rolling-sync-ignored",
    level = Warning,
    deployment = check,
}

const FLAG: &str = "applicationsetcontroller.enable.progressive.syncs";

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for set in deployment.objects_of("ApplicationSet") {
        let spec = &set.object["spec"];
        let (strategy, automated) = (
            &spec["strategy"]["type"],
            &spec["template"]["spec"]["syncPolicy"]["automated"],
        );
        if *strategy != "RollingSync" {
            continue;
        }
        let flag = deployment
            .settings
            .get(&set.instance.name)
            .map(|argocd| &argocd.params[FLAG]);
        let is_on = flag.map_or(report.is_plain, |flag| *flag == "true" || *flag == true);
        let (message, help) = if !is_on {
            (
                "progressive syncs are off in this Argo CD, so the Applications would all sync at once",
                report.advice(
                    format!(r#"add ("{FLAG}", "true") to the `params` of its `settings!`"#),
                    format!("set `{FLAG}` to \"true\" in argocd-cmd-params-cm"),
                ),
            )
        } else if automated.is_map() && automated["enabled"] != false {
            (
                "a rolling sync takes automated sync off its Applications, so they would not heal themselves",
                report.advice(
                    "say `sync = sync!(automated = false)` in the template",
                    "remove `automated` from the template",
                ),
            )
        } else {
            continue;
        };
        report.add(&set.owner, strategy.origin, message, help);
    }
}
