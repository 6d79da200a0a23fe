//! Applications.

use crate::parts::source::{HelmValues, Source};
use crate::{Int, List, Name, ObjectName, Ref, Values};

workload! {
    /// An application: one Argo CD Application on each of its clusters.
    App = app, defaults in apps {
        /// Names the Application and the Helm release.
        name: Name [required],
        /// Where its manifests come from: `helm!`, `kustomize!`, `directory!` or `plugin!`.
        source: Source,
        /// Several sources, which follow `source` if both are given.
        sources: List<Source>,
        /// Kubernetes objects written in Rust: `[values!({ "kind": … }), values!(deployment)]`, where
        /// `deployment` is anything serializable, such as a type of k8s-openapi.
        objects: List<Values>,
        /// Values for its charts: a `values!` literal, `values!(a_struct)`, the path of a YAML file in
        /// the config crate, or a list of these. They merge into the inherited ones as Helm merges.
        values: HelmValues,
        /// Whether `generate` runs Helm and Kustomize, so that Argo CD syncs committed plain YAML.
        /// Default: `false`.
        render: bool,
        /// Secrets among its rendered or written objects that hold nothing secret, and may be committed.
        public_secrets: List<ObjectName>,
        /// Apps that must be synced and healthy before this one is created.
        after: List<Ref<App>>,
        /// Its sync wave among the root's Applications. Default: the first that `after` allows, or 0.
        wave: Int<-1_000_000, 1_000_000>,
        /// The namespace of its Application. Default: Argo CD's own.
        app_namespace: Name,
    }
}
