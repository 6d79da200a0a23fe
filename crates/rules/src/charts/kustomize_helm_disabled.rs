use std::collections::HashSet;

use argosmith_argocd::{Deployment, Kustomization, Part};
use argosmith_model::Value;

use crate::Report;

rule! {
    /// A kustomization has `helmCharts`, and Argo CD runs Kustomize without `--enable-helm`.
    ///
    /// Kustomize would fail, and nothing of the app would be synced. This is known only where the fleet
    /// writes argocd-cm.
    ///
    /// # Example
    /// ```yaml web/kustomization.yaml
    /// helmCharts:
    ///   - {name: web, repo: "https://charts.acme.example", version: 1.0.0}
    /// ```
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "web", source = kustomize!(path = "web"))
    /// ```
    ///
    /// # Fix
    /// ```yaml web/kustomization.yaml
    /// helmCharts:
    ///   - {name: web, repo: "https://charts.acme.example", version: 1.0.0}
    /// ```
    /// ```rust
    /// cluster!(argocd = argocd!(repo = "https://github.com/acme/gitops", revision = "main", settings = settings!(kustomize_build_options = "--enable-helm")), ..ci()),
    /// app!(name = "web", clusters = [ci()], namespace = "web", source = kustomize!(path = "web")),
    /// ```
    name = "kustomize-helm-disabled",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for (application, source) in deployment.sources() {
        let top = source
            .folder
            .as_ref()
            .and_then(|it| it.kustomization.as_ref());
        let Some((top, settings)) = top.zip(deployment.settings.get(&application.instance.name))
        else {
            continue;
        };
        let mut options = source.build_options(&settings.settings);
        if !options.any(|it| matches!(it, "--enable-helm" | "--enable-helm=true"))
            && let Some(charts) = charts(top, &mut HashSet::new())
        {
            let message = format!(
                "Kustomize refuses `helmCharts` without `--enable-helm`, which the Argo CD on `{}` does not pass",
                application.instance.name
            );
            let help = report.advice(r#"add `settings = settings!(kustomize_build_options = "--enable-helm")` to its `argocd!`"#, "set `kustomize.buildOptions` to `--enable-helm` in argocd-cm");
            report.add(&application.owner, charts.origin, message, help);
        }
    }
}

/// The first list of charts in it or below it.
fn charts<'a>(kustomization: &'a Kustomization, met: &mut HashSet<&'a str>) -> Option<&'a Value> {
    let own = ["helmCharts", "helmChartInflationGenerator"].map(|key| &kustomization.body[key]);
    own.into_iter()
        .find(|it| !it.items().is_empty())
        .or_else(|| {
            kustomization.parts.iter().find_map(|part| match part {
                Part::Base(inner) | Part::Component(inner) if met.insert(&inner.path) => {
                    charts(inner, met)
                }
                _ => None,
            })
        })
}
