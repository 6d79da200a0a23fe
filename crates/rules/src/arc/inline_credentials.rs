use argosmith_model::credential::holds_token;
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A patch puts GitHub credentials in a pool's values.
    ///
    /// They would be committed to Git. Helm also turns a long numeric App id into `1.234567e+06`.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(values = values!({ "githubConfigSecret": { "github_token": "ghp_example" } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", credentials = github(), ..standard())
    /// ```
    name = "inline-credentials",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let secret = &pool.values["githubConfigSecret"];
        // Plain YAML may leave them for a plugin or a person to fill in.
        let has_one =
            || (secret.entries().iter()).any(|(_, it)| it.text().lines().any(holds_token));
        if !secret.is_null() && secret.as_str().is_none() && (!report.is_plain || has_one()) {
            let message = "`githubConfigSecret` is not the name of a Secret, so the credentials themselves would be committed to Git";
            report.add(
                &pool.placed.owner,
                secret.origin,
                message,
                report.advice(
                    "remove this, declare a `secret!`, and name it in `credentials`",
                    "revoke them, put new ones in a Secret, and write its name here",
                ),
            );
        }
    }
}
