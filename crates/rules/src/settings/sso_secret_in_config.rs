use argosmith_model::{Value, credential};
use argosmith_plan::settings::parse;
use argosmith_plan::{Plan, is_placeholder};

use crate::Report;

rule! {
    /// The settings for single sign-on hold a secret, not a reference to one.
    ///
    /// It would be committed to Git, and anyone who can read ConfigMaps could read it.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             url = "https://argocd.acme.example",
    ///             oidc = oidc!(
    ///                 name = "Acme",
    ///                 issuer = "https://id.example.com",
    ///                 client_id = "argocd",
    ///                 config = values!({ "clientSecret": "not-a-real-one" }),
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "argocd-oidc", provider = Provider::Person),
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             url = "https://argocd.acme.example",
    ///             oidc = oidc!(
    ///                 name = "Acme",
    ///                 issuer = "https://id.example.com",
    ///                 client_id = "argocd",
    ///                 secret = secret!(name = "argocd-oidc"),
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    name = "sso-secret-in-config",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        for config in ["oidc.config", "dex.config"].map(|key| &settings.argocd_cm[key]) {
            if let Some(field) = inline_secret(&parse(config).unwrap_or_default()) {
                let help = report.advice("keep it in a Secret and name that with `secret`; in YAML of your own, write `$<secret>:<key>`", "revoke it, keep a new one in a Secret, and write `$<secret>:<key>` here");
                report.add(
                    &settings.instance.owner,
                    config.origin,
                    format!("the value of `{field}` would be committed to Git"),
                    help,
                );
            }
        }
    }
}

fn inline_secret(config: &Value) -> Option<&str> {
    let is_inline = |key: &str, value: &Value| {
        credential::is_name(key)
            && !value.is_null()
            && *value != ""
            && !value.text().starts_with('$')
            && !is_placeholder(value.text())
    };
    let mut fields = config.entries().iter();
    let in_field = fields.find_map(|(key, value)| {
        if is_inline(key, value) {
            Some(key.as_str())
        } else {
            inline_secret(value)
        }
    });
    in_field.or_else(|| config.items().iter().find_map(inline_secret))
}
