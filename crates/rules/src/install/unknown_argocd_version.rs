use argosmith_model::Version;
use argosmith_model::install::Install;
use argosmith_plan::Plan;
use argosmith_plan::clusters::versions::CHARTS;

use crate::Report;

rule! {
    /// The version of Argo CD is outside those that this release of Argosmith knows.
    ///
    /// The nearest known chart is installed with the image of that version. Its CRDs and settings may
    /// not suit the image, and the fleet is checked by the rules of the nearest known version.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     version = "3.5.9",
    /// ))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     version = "3.5.9",
    ///     chart_version = "10.11.6",
    /// ))
    /// ```
    name = "unknown-argocd-version",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let [oldest, newest] = [CHARTS[0].0, CHARTS[CHARTS.len() - 1].0];
    let minor = |version: &str| Version::parse(version).map(|(major, minor, _)| (major, minor));
    for instance in plan.instances.values() {
        let (argocd, version) = (&instance.argocd, instance.version());
        let needs_chart = [Install::Terraform, Install::Helm].contains(&instance.install())
            && !argocd.chart_version.is_set();
        let is_known =
            (Version::parse(oldest)..=Version::parse(newest)).contains(&Version::parse(version));
        let (message, help) = if needs_chart && !is_known {
            (
                format!(
                    "no chart is known for Argo CD {version}, so it would get the CRDs of another version; {oldest} to {newest} are known"
                ),
                "set `chart_version` to the argo-cd chart that installs it",
            )
        } else if minor(version) > minor(newest) {
            (
                format!(
                    "Argo CD {version} is newer than {newest}, so what has changed since then is not checked"
                ),
                "update Argosmith; or read Argo CD's upgrade notes, and allow this",
            )
        } else {
            continue;
        };
        report.add(&instance.owner, argocd.version.origin(), message, help);
    }
}
