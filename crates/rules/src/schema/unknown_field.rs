use argosmith_argocd::{Deployment, RefusalKind};

use crate::Report;

rule! {
    /// An object has a field that its kind lacks, in the cluster's version of Kubernetes or in its CRD.
    ///
    /// Server-side apply refuses the object. Otherwise the API server drops the field, and the setting is
    /// absent with nothing to say so. `check` and `generate` run this rule, and `cargo check` does not.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     objects = [values!({
    ///         "apiVersion": "v1",
    ///         "kind": "LimitRange",
    ///         "metadata": { "name": "web" },
    ///         "spec": { "limits": [{ "type": "Container", "defaultRequests": { "memory": "1Gi" } }] },
    ///     })],
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     objects = [values!({
    ///         "apiVersion": "v1",
    ///         "kind": "LimitRange",
    ///         "metadata": { "name": "web" },
    ///         "spec": { "limits": [{ "type": "Container", "defaultRequest": { "memory": "1Gi" } }] },
    ///     })],
    /// )
    /// ```
    name = "unknown-field",
    level = Error,
    allowable = true,
    yields_to = ["invalid-manifest"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    super::word(deployment, RefusalKind::UnknownField, "", report);
}
