use argosmith_model::Kind;
use argosmith_model::install::Install;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A field of `argocd!` has no effect on the way that this Argo CD is installed.
    ///
    /// Chart values mean nothing to Kustomize, for one, so the cluster would go without the setting.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     install = Install::Kustomize,
    ///     values = values!({ "server": { "replicas": 2 } }),
    /// ))
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "ci", argocd = argocd!(
    ///     repo = "https://github.com/acme/gitops",
    ///     revision = "main",
    ///     install = Install::Helm,
    ///     values = values!({ "server": { "replicas": 2 } }),
    /// ))
    /// ```
    name = "unused-install-setting",
    level = Warning,
    check = check,
}

const CHART: &str = "`install = Install::Helm` or `Install::Terraform`";
const ITSELF: &str = "an Argo CD that manages itself";

fn check(plan: &Plan, report: &mut Report<'_>) {
    for instance in plan.instances.values() {
        let (argocd, install) = (&instance.argocd, instance.install());
        let has_chart = [Install::Terraform, Install::Helm].contains(&install);
        let groups: [(&[&str], bool, &str); 4] = [
            (
                &["chart_version", "chart_repo", "release_name", "values"],
                has_chart,
                CHART,
            ),
            (
                &["install_manifest"],
                install == Install::Kustomize,
                "`install = Install::Kustomize`",
            ),
            (
                &["crd_wait"],
                install == Install::Terraform,
                "`install = Install::Terraform`",
            ),
            (&["app_name"], instance.own_application().is_some(), ITSELF),
        ];
        let mut unused = |name: &str, origin, needs: &str| {
            let message =
                format!("`{name}` would never reach the cluster, because it needs {needs}");
            report.add(
                &instance.owner,
                origin,
                message,
                "remove it, or change how this Argo CD is installed",
            );
        };
        for (names, _, needs) in groups.into_iter().filter(|(_, applies, _)| !applies) {
            for name in names {
                if let Some(origin) = argocd.given_at(name) {
                    unused(name, origin, needs);
                }
            }
        }
        if let Some(patch) = argocd.patch.get()
            && patch.application.is_set()
            && instance.own_application().is_none()
        {
            unused("application", patch.application.origin(), ITSELF);
        }
        // What a patch puts under `configs` is a setting, which every install gets.
        for patch in argocd
            .patch
            .get()
            .iter()
            .flat_map(|patch| patch.values.patches())
            .filter(|_| !has_chart)
        {
            for (key, value) in patch.entries().iter().filter(|(key, _)| key != "configs") {
                unused(key, value.origin, CHART);
            }
        }
    }
}
