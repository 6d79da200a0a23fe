use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Single sign-on is set up, but Argo CD does not know its own address.
    ///
    /// The provider sends people back to that address, so nobody could sign in.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             oidc = oidc!(name = "Acme", issuer = "https://id.example.com", client_id = "argocd"),
    ///         ),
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
    ///         settings = settings!(
    ///             url = "https://argocd.acme.example",
    ///             oidc = oidc!(name = "Acme", issuer = "https://id.example.com", client_id = "argocd"),
    ///         ),
    ///     ),
    /// )
    /// ```
    name = "sso-without-url",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values().filter(|it| it.is_whole) {
        let data = &settings.argocd_cm;
        // The stock `url`, which nobody wrote, is a placeholder.
        if let Some(config) = data
            .get("oidc.config")
            .or(data.get("dex.config"))
            .filter(|_| data["url"].origin.is_none())
        {
            let message = "nobody could sign in: the provider would send people back to an address that is not Argo CD's";
            report.add(
                &settings.instance.owner,
                config.origin,
                message,
                report.advice(
                    "set `url` in `settings!`",
                    "set `global.domain`, or `url` in `configs.cm`",
                ),
            );
        }
    }
}
