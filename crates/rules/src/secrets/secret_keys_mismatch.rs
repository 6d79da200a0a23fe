use argosmith_model::secrets::{SecretKind, Source};
use argosmith_model::{Kind, Str, nearest};
use argosmith_plan::Plan;
use argosmith_plan::secrets::Provision;

use crate::Report;

rule! {
    /// A Secret lacks a key that something reads, or has both a token and an App for GitHub.
    ///
    /// A pool whose credentials are incomplete or ambiguous stays Pending, and a pod that lacks a key does
    /// not start. Keys are known from `kind` and `keys`, an ExternalSecret's `entries`, or an encrypted file.
    /// Terraform and External Secrets must know them, to have anything to create.
    ///
    /// # Example
    /// ```rust
    /// secret!(name = "github", provider = Provider::Person, keys = ["token"]),
    /// runner_pool!(name = "linux", credentials = secret!(name = "github"), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "github", provider = Provider::Person, kind = SecretKind::GitHubToken),
    /// runner_pool!(name = "linux", credentials = secret!(name = "github"), ..standard()),
    /// ```
    name = "secret-keys-mismatch",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for ((_, _, name), used) in &plan.secrets.uses {
        let Some(secret) = &used.secret else { continue };
        let keys = used.known_keys();
        if let Some(Source::External(source)) = secret.provider.get().filter(|_| keys.is_empty())
            && !source.entry.is_set()
        {
            let message = format!(
                "no entry of the store is named, so the Secret `{name}` would never be created"
            );
            report.add(
                &secret.owner,
                source.origin(),
                message,
                "add `entry = \"…\"`, or `entries` with one for each key",
            );
        }
        if used.provider() == Some(Provision::Terraform) && used.keys().is_empty() {
            let message =
                format!("the keys of `{name}` are not known, so Terraform would create it empty");
            report.add(
                &secret.owner,
                secret.provider.origin(),
                message,
                "give it a `kind`, or list its `keys`",
            );
        }
        if keys.is_empty() {
            continue;
        }
        let has = |key: &str| keys.iter().any(|known| known == key);
        // Terraform has a variable for each key that Argo CD reads, listed or not.
        let is_supplied = used.provider() == Some(Provision::Terraform) && !used.labels.is_null();
        for (key, origin) in used
            .needs
            .iter()
            .filter(|(key, _)| !has(key) && !is_supplied)
        {
            let help = match nearest(key, keys.iter().map(Str::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!(
                    "its keys are {}; add this one at {}",
                    keys.join(", "),
                    plan.place(secret.owner.call)
                ),
            };
            report.add(
                &used.user,
                *origin,
                format!("the Secret `{name}` has no key `{key}`, so what reads it would not start"),
                help,
            );
        }
        let (token, app) = (has("github_token"), SecretKind::GitHubApp.keys());
        let cause = match app.iter().filter(|key| has(key)).count() {
            0 if token => continue,
            3 if !token => continue,
            _ if token => "holds both a token and a GitHub App",
            _ => "holds neither a token nor a whole GitHub App",
        };
        if used.signs_in_to_github.is_some() {
            let message = format!("the Secret `{name}` {cause}, so its pools would stay Pending");
            let origin = secret
                .keys
                .origin()
                .or(secret.kind.origin())
                .or(secret.provider.origin());
            report.add(
                &secret.owner,
                origin,
                message,
                format!("give it either `github_token`, or `{}`", app.join("`, `")),
            );
        }
    }
}
