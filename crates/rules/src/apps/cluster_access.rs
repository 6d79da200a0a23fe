use argosmith_model::apps::{Auth, ClusterAuth, Destination};
use argosmith_model::{Field, Origin};
use argosmith_plan::Plan;
use argosmith_plan::apps::UnfitAuthority;
use argosmith_plan::clusters::PlannedCluster;

use crate::Report;

rule! {
    /// A cluster's `server`, `auth` and `ca` do not add up to a way for Argo CD to reach it.
    ///
    /// Every Application on it would stay Unknown. A cluster needs both `server` and `auth`, or
    /// neither if another tool registers it. The cluster that runs Argo CD needs none of them.
    ///
    /// # Example
    /// ```rust
    /// cluster!(name = "edge", managed_by = ci(), server = "https://edge.acme.dev:6443")
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(name = "edge", managed_by = ci(), server = "https://edge.acme.dev:6443", auth = aws_auth!(cluster_name = "edge"))
    /// ```
    name = "cluster-access",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for file in &plan.apps.unfit_authorities {
        let (message, help) = match file.what {
            UnfitAuthority::PrivateKey => (
                "this file holds a private key, which would be copied into the manifests",
                "keep only the certificates in it, and replace the key if it was committed",
            ),
            UnfitAuthority::NoCertificate => (
                "this file holds no PEM certificate, so Argo CD could not verify the cluster",
                "save the certificate itself; a kubeconfig's `certificate-authority-data` needs `base64 --decode` first",
            ),
        };
        report.add(&file.owner, file.origin, message, help);
    }
    for planned in plan.clusters.values() {
        if let Some((origin, message, help)) = fault(planned) {
            report.add(&planned.owner, origin, message, help);
        }
    }
}

fn fault(planned: &PlannedCluster) -> Option<(Origin, &'static str, &'static str)> {
    let cluster = &planned.cluster;
    let (server, auth, ca) = (
        written(&cluster.server),
        written(&cluster.auth),
        written(&cluster.ca),
    );
    if planned.is_local() {
        let message = "Argo CD reaches its own cluster from inside, so this would change nothing";
        return server
            .or(auth)
            .or(ca)
            .filter(|_| cluster.argocd.is_set())
            .map(|origin| (origin, message, "remove it"));
    }
    let is_external = matches!(
        cluster.auth.get(),
        None | Some(ClusterAuth::Plain(Auth::External))
    );
    let is_provided = matches!(cluster.auth.get(), Some(ClusterAuth::Secret(_)));
    match (server, auth, ca) {
        (Some(origin), None, _) => Some((
            origin,
            "nothing says how Argo CD signs in to this server, so it could deploy nothing there",
            "add `auth`: `Auth::Gcp`, `Auth::Azure`, `aws_auth!`, `exec_auth!` or a `secret!`, or `Auth::External` if another tool registers the cluster",
        )),
        (None, Some(origin), _) if !is_external => Some((
            origin,
            "this cluster has no `server`, so Argo CD would ignore its Secret",
            "add the URL of its API server: `server = \"https://…\"`",
        )),
        (None, _, _) if cluster.destination_by.get() == Some(&Destination::Server) => Some((
            cluster.destination_by.origin(),
            "this cluster has no `server` for its Applications to name",
            "add `server` and `auth`, or remove `destination_by`",
        )),
        (_, _, Some(origin)) if is_external || is_provided => Some((
            origin,
            "the cluster's `config` is written elsewhere, so Argo CD would never see this certificate",
            "remove `ca`, and put it in that `config` as `tlsClientConfig.caData`",
        )),
        _ => None,
    }
}

fn written<T>(field: &Field<T>) -> Option<Origin> {
    field.is_set().then(|| field.origin())
}
