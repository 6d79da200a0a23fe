use argosmith_model::apps::ClusterAuth;
use argosmith_model::credential;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// An `exec_auth!` has a variable or an argument that is named like a credential.
    ///
    /// Its value would be committed in the cluster Secret.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "edge",
    ///     managed_by = ci(),
    ///     server = "https://edge.acme.dev",
    ///     auth = exec_auth!(command = "argocd-k8s-auth", args = ["azure"], env = [("AZURE_CLIENT_SECRET", "…")]),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "edge", managed_by = ci(), server = "https://edge.acme.dev", auth = Auth::Azure)
    /// ```
    name = "exec-auth-credential",
    level = Error,
    allowable = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for planned in plan.clusters.values() {
        let Some(ClusterAuth::Exec(exec)) = planned.cluster.auth.get() else {
            continue;
        };
        // The finding goes under the name, and no message repeats the value.
        let variables = exec
            .env
            .entries()
            .map(|(name, _)| (name.as_str(), name.origin));
        let options = exec
            .args
            .items()
            .iter()
            .filter(|argument| argument.starts_with("--"));
        let options =
            options.map(|option| (option.split('=').next().unwrap_or_default(), option.origin));
        for (name, origin) in variables
            .chain(options)
            .filter(|(name, _)| credential::is_name(name))
        {
            let help = "use the identity of Argo CD's pods, or give `auth` a `secret!` that Terraform or External Secrets provides";
            report.add(
                &planned.owner,
                origin,
                format!("the value of `{name}` would be committed to Git"),
                help,
            );
        }
    }
}
