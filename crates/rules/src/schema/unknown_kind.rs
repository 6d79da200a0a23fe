use argosmith_argocd::{Deployment, RefusalKind};

use crate::Report;

rule! {
    /// A cluster does not serve an object's kind: it is misspelt, removed, switched off, or defined by
    /// a CRD that no app installs.
    ///
    /// The sync then fails. Give the cluster its `kubernetes_version`, or any version from 1.25 on will
    /// do. A CRD is called missing only when every source of the cluster was read, which takes
    /// `check --render` if there are charts. Name the APIs that come from elsewhere, or that an operator
    /// adds once it runs, in the cluster's `api_versions`. `cargo check` does not run this rule.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     objects = [values!({
    ///         "apiVersion": "v1beta1",
    ///         "kind": "LimitRange",
    ///         "metadata": { "name": "web" },
    ///         "spec": { "limits": [{ "type": "Container", "defaultRequest": { "memory": "1Gi" } }] },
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
    name = "unknown-kind",
    level = Error,
    allowable = true,
    yields_to = ["invalid-manifest"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    super::word(
        deployment,
        RefusalKind::UnknownKind,
        ", so the sync would fail",
        report,
    );
}
