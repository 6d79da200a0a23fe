use argosmith_model::Origin;
use argosmith_model::apps::Source;
use argosmith_plan::Plan;
use argosmith_plan::apps::{Unrendered, is_rendered, sources_of};

use crate::Report;

rule! {
    /// An app has `render = true`, and its result could not be the same on every machine.
    ///
    /// Rendering needs the cluster's `kubernetes_version`, and either a published chart at an exact
    /// version or a folder of this repository. `parameters`, and values files in another source,
    /// exist only in Argo CD.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "cache", render = true, source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0"))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(kubernetes_version = "1.34.1", ..ci()),
    /// app!(name = "cache", clusters = [ci()], namespace = "cache", render = true, source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// ```
    name = "cannot-render",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for placed in plan.apps.apps.iter().map(|app| &app.placed) {
        let (app, cluster) = (&placed.workload, &placed.cluster);
        let is_rendered_chart =
            |source| matches!(source, &Source::Helm(_)) && is_rendered(app, source);
        if !cluster.cluster.kubernetes_version.is_set() && sources_of(app).any(is_rendered_chart) {
            let message = format!(
                "`{}` has rendered charts but no `kubernetes_version`, so they would be rendered for whichever version Helm assumes",
                cluster.name
            );
            let help = r#"add its version: `kubernetes_version = "1.34.1"`"#;
            report.add(&cluster.owner, Origin::NONE, message, help);
        }
    }
    for source in &plan.apps.unrendered {
        let (cause, fix) = match &source.what {
 Unrendered::Elsewhere => ("it is in another repository or at another revision, which the lock file cannot pin".into(), "copy it into this repository"),
 Unrendered::NoFile(path) => (format!("the repository has no {path}"), "correct the path"),
 Unrendered::ValuesFile => ("this values file is not beside a chart in this repository".into(), "name it in `values`"),
Unrendered::VersionRange => ("a range of versions has no one digest".into(), r#"write an exact version, like "1.2.3""#),
            Unrendered::Parameters => ("only Argo CD expands `parameters`".into(), "move them to `values`"),
};
        let message = format!("`generate` cannot render this: {cause}");
        let help = format!("{fix}, or set `render = false` on this app");
        report.add(&source.owner, source.origin, message, help);
    }
}
