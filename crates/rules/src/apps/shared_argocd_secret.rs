use std::collections::HashSet;

use argosmith_model::apps::ClusterAuth;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// Two repositories or clusters of one Argo CD name the same Secret.
    ///
    /// Argo CD reads one URL from each Secret, so it would have credentials for only one of them.
    ///
    /// # Example
    /// ```rust
    /// secret!(name = "git-login", provider = Provider::Terraform),
    /// cluster!(
    ///     argocd = argocd!(repositories = [
    ///         repository!(url = "https://github.com/acme/gitops", credentials = secret!(name = "git-login")),
    ///         repository!(url = "https://github.com/acme/web", credentials = secret!(name = "git-login")),
    ///     ]),
    ///     ..ci()
    /// ),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "git-login", provider = Provider::Terraform),
    /// cluster!(
    ///     argocd = argocd!(repositories = [
    ///         repository!(url = "https://github.com/acme/", match_prefix = true, credentials = secret!(name = "git-login")),
    ///     ]),
    ///     ..ci()
    /// ),
    /// ```
    name = "shared-argocd-secret",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let repositories = plan.instances.values().flat_map(|instance| {
        let secrets = instance
            .argocd
            .repositories
            .items()
            .iter()
            .map(|repository| &repository.credentials);
        secrets.filter_map(move |secret| {
            Some((
                &instance.name,
                secret.get()?.name(),
                &instance.owner,
                secret.origin(),
            ))
        })
    });
    let clusters =
        plan.clusters
            .values()
            .filter_map(|planned| match planned.cluster.auth.get()? {
                ClusterAuth::Secret(secret) => Some((
                    &planned.instance.name,
                    secret.name(),
                    &planned.owner,
                    planned.cluster.auth.origin(),
                )),
                _ => None,
            });
    let mut taken = HashSet::new();
    for (instance, name, owner, origin) in repositories.chain(clusters) {
        if !taken.insert((instance, name)) {
            let message = format!(
                "the Secret `{name}` is already another repository's or cluster's, so Argo CD could not sign in to this one"
            );
            report.add(
                owner,
                origin,
                message,
                "declare a Secret for each, or cover several repositories with `match_prefix = true`",
            );
        }
    }
}
