use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// One of Argo CD's ConfigMaps holds more than Kubernetes allows, which is 1 MiB.
    ///
    /// The API server would refuse it, and with it every later change to the settings.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("help.chatText", "x".repeat(1_100_000))]),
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
    ///         settings = settings!(keys = [("help.chatText", "Ask in #platform")]),
    ///     ),
    /// )
    /// ```
    name = "config-map-too-large",
    level = Error,
    plain = true,
    check = check,
}

/// Kubernetes counts the bytes of the values, not of the keys.
const MAX_BYTES: usize = 1 << 20;

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        for (name, data) in [
            ("argocd-cm", &settings.argocd_cm),
            ("argocd-rbac-cm", &settings.rbac),
            ("argocd-cmd-params-cm", &settings.params),
        ] {
            let size: usize = data
                .entries()
                .iter()
                .map(|(_, value)| value.text().len())
                .sum();
            let largest = data
                .entries()
                .iter()
                .max_by_key(|(_, value)| value.text().len());
            if let Some((key, value)) = largest.filter(|_| size > MAX_BYTES) {
                let message = format!(
                    "{name} would hold {size} bytes, and Kubernetes refuses more than {MAX_BYTES}; its largest key, `{key}`, has {}",
                    value.text().len()
                );
                report.add(
                    &settings.instance.owner,
                    value.origin,
                    message,
                    "shorten it; one health check with a wildcard can replace many alike",
                );
            }
        }
    }
}
