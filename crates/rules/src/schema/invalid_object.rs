use argosmith_argocd::{Deployment, RefusalKind};

use crate::Report;

rule! {
    /// The API server would refuse an object: a value has the wrong type, or fails Kubernetes' own
    /// validation, its CRD's schema or a CEL rule, or the object is too large for the way it is applied.
    ///
    /// The sync then fails. `check` and `generate` run this rule, and `cargo check` does not. Allow it
    /// where a mutating webhook completes the object, or where the object only changes one that exists.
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
    ///         "spec": { "limits": [{ "type": "Container", "defaultRequest": { "memory": "1GB" } }] },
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
    name = "invalid-object",
    level = Error,
    allowable = true,
    yields_to = ["invalid-manifest"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    super::word(
        deployment,
        RefusalKind::Invalid,
        ", so the API server would refuse it",
        report,
    );
}
