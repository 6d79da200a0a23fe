//! Clusters.

use super::argocd::ArgoCd;
use super::auth::ClusterAuth;
use super::controller::ArcController;
use super::environment::Environment;
use super::project::Project;
use super::workload::Partial;
use crate::parts::existing::Existing;
use crate::parts::placement::{Node, StorageClass};
use crate::{File, LabelKey, LabelValue, List, Map, Name, Patch, Ref, Text, Url, Version};

kind! {
    /// A Kubernetes cluster. It runs Argo CD itself, or is managed by a cluster that does.
    declared Cluster = cluster {
        /// Its name, in `manifests/` and before the names of its Applications.
        name: Name [required],
        /// The Argo CD that runs on it.
        argocd: ArgoCd,
        /// The cluster whose Argo CD deploys to this one.
        managed_by: Ref<Cluster>,
        /// The environment whose defaults apply to it.
        environment: Ref<Environment>,
        /// Labels, for selectors and on its cluster Secret. They merge into its environments' labels.
        labels: Map<LabelKey, LabelValue>,
        /// Annotations on its cluster Secret.
        annotations: Map<LabelKey, Text>,
        /// The URL of its API server, for a cluster that is `managed_by` another.
        server: Url,
        /// How Argo CD signs in to `server`: `Auth::Gcp`, `Auth::Azure`, `aws_auth!`, `exec_auth!`, a
        /// `secret!` whose provider supplies the key `config`, or `Auth::External`. Without `server`
        /// and `auth`, another tool registers the cluster.
        auth: ClusterAuth,
        /// A PEM file with the certificate authority of `server`.
        ca: File,
        /// Its name in Argo CD. Default: `name`, or `in-cluster` where Argo CD itself runs.
        argocd_name: Text,
        /// How Applications refer to it. Default: by name, or by server where Argo CD itself runs.
        destination_by: Destination,
        /// The project of whatever runs on it and names no other. It merges into its environments'.
        project: Partial<Project>,
        /// Its version of Kubernetes, which rendered charts see.
        kubernetes_version: Version,
        /// APIs beyond Kubernetes' own that rendered charts see, like `monitoring.coreos.com/v1`.
        api_versions: List<Text>,
        /// What it has that the fleet does not deploy, beside its environments' lists:
        /// `[existing!(kind = "IngressClass", name = "alb"), "crds/gateway.yaml"]`.
        existing: List<Existing>,
        /// The Actions Runner Controller, which its pools need.
        arc: ArcController,
        /// `true` drains every pool on it: see the pool's `drained`.
        drained: bool,
        /// The shapes of its nodes, to check that each pool's pods fit.
        nodes: List<Node>,
        /// Its storage classes, to check each pool's claims.
        storage_classes: List<StorageClass>,
        /// Changes its default `project`.
        patch: Patch,
    }
}

choice! {
    /// How an Application refers to its cluster. Argo CD refuses one that uses both.
    Destination {
        /// By its name in Argo CD.
        Name = "name",
        /// By the URL of its API server.
        Server = "server",
    }
}
