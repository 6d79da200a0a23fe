use argosmith_model::nearest;
use argosmith_plan::Plan;
use argosmith_plan::apps::plugin_name;

use crate::Report;

rule! {
    /// An Application names a config management plugin that its Argo CD does not have.
    ///
    /// No sidecar answers to the name, so the Application has no manifests. Where Argo CD is
    /// managed elsewhere and has the plugin, `allow` this rule.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "web", source = plugin!(name = "tanka", repo = "https://github.com/acme/web", revision = "v1.4.0", path = "deploy"))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(plugins = [config_management_plugin!(
    ///         name = "tanka",
    ///         image = "grafana/tanka:0.36.0",
    ///         generate = ["tk", "show", "--dangerous-allow-redirect", "."],
    ///     )]),
    ///     ..ci()
    /// ),
    /// app!(name = "web", clusters = [ci()], namespace = "web", source = plugin!(name = "tanka", repo = "https://github.com/acme/web", revision = "v1.4.0", path = "deploy")),
    /// ```
    name = "unknown-plugin",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for application in &plan.deployment.applications {
        for name in application
            .written_sources()
            .iter()
            .map(|source| &source["plugin"]["name"])
            .filter(|name| !name.text().is_empty())
        {
            let instance = plan.planned(&application.instance);
            let declared: Vec<String> = instance
                .argocd
                .plugins
                .items()
                .iter()
                .map(|plugin| plugin_name(plugin))
                .collect();
            if declared.iter().any(|declared| declared == name.text()) {
                continue;
            }
            let message = format!(
                "the Argo CD on `{}` has no plugin `{}`, so this Application would have no manifests",
                instance.name,
                name.text()
            );
            let plain = instance
                .argocd
                .plugins
                .items()
                .iter()
                .map(|plugin| plugin.name.text());
            let help = match nearest(
                name.text(),
                plain.chain(declared.iter().map(String::as_str)),
            ) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => "add a `config_management_plugin!` to `argocd!(plugins = […])`".into(),
            };
            report.add(&application.owner, name.origin, message, help);
        }
    }
}
