//! The Actions Runner Controller.

use super::container::Env;
use super::project::ProjectName;
use super::secret::Secret;
use super::services::{Monitoring, RegistryMirror};
use crate::parts::placement::{NodeLabels, Toleration};
use crate::parts::source::ChartRepo;
use crate::parts::sync::SyncPolicy;
use crate::{Image, Int, LabelKey, List, Map, Name, ObjectName, Patch, Ref, Text, Version};

sized_kind! {
    /// The Actions Runner Controller (ARC) of one cluster.
    block ArcController = arc {
        /// The version of both charts. The controller deletes a pool of another minor version.
        version: Version [required],
        /// The controller's namespace. Default: `arc-systems`.
        namespace: Name,
        /// The Helm release, from which the controller's service account is named. Default: `arc`.
        release_name: Name,
        /// The name of its Application. Default: `arc-controller` on Argo CD's own cluster, and
        /// `<cluster>-arc-controller` on another.
        app_name: ObjectName,
        /// The controller's service account. Default: `<release_name>-gha-rs-controller`.
        service_account: ObjectName,
        /// `true` if something else installs the controller. Its version, namespace and account must
        /// still be right. Default: `true`.
        external: bool,
        /// A mirror of both charts. Default: `"oci://ghcr.io/actions/actions-runner-controller-charts"`.
        chart_repo: ChartRepo,
        /// Serves Prometheus metrics from the controller and from each pool's listener, at
        /// `:8080/metrics`.
        metrics: bool,
        /// Turns `metrics` on, and deploys monitors, alerts and a dashboard: `monitoring!()`.
        monitoring: Monitoring,
        /// Deploys a cache of Docker Hub for the cluster's pools.
        registry_mirror: RegistryMirror,
        /// How many controllers run; one leads. Default: 1.
        replicas: Int<1, 100>,
        /// The image of the controller and the listeners, for a mirror. Leave out the tag, which follows
        /// `version`.
        image: Image,
        /// Secrets for pulling that image.
        pull_secrets: List<Ref<Secret>>,
        /// The least severe messages to log. Default: `LogLevel::Debug`.
        log_level: LogLevel,
        /// Logs JSON in place of text.
        json_logs: bool,
        /// What becomes of running jobs when a pool changes, before ARC 0.15. Default: `UpdateStrategy::Immediate`.
        update_strategy: UpdateStrategy,
        /// The only namespace that it watches. Default: all.
        watch_namespace: Name,
        /// How many runners it reconciles at once. Default: 2.
        concurrent_reconciles: Int<1, 10_000>,
        /// Its variables.
        env: Env,
        /// Labels that its node must have.
        node_selector: NodeLabels,
        /// The taints that it tolerates.
        tolerations: List<Toleration>,
        /// Its PriorityClass.
        priority_class: ObjectName,
        /// Annotations on its pod.
        pod_annotations: Map<LabelKey, Text>,
        /// Its project. Default: the cluster's.
        project: ProjectName,
        /// How Argo CD syncs it.
        sync: SyncPolicy,
        /// Changes its `application` or `values`.
        patch: Patch,
    }
}

choice! {
    /// How much the controller logs.
    LogLevel {
        /// Everything.
        Debug = "debug",
        /// What it does.
        Info = "info",
        /// Warnings and errors.
        Warn = "warn",
        /// Errors.
        Error = "error",
    }
}

choice! {
    /// How the controller replaces a pool's runners.
    UpdateStrategy {
        /// New runners start at once, beside those that still run a job.
        Immediate = "immediate",
        /// The pool takes no job until the running ones have finished. Only for pools with no idle runners.
        Eventual = "eventual",
    }
}
