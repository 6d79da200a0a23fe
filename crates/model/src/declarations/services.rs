//! What runs beside a cluster's pools, for all of them.

use super::container::Env;
use crate::parts::placement::{NodeLabels, Toleration};
use crate::{Bytes, Image, Int, LabelKey, LabelValue, List, Map, ObjectName};

kind! {
    /// Monitors for ARC's controller and listeners, alerts and a Grafana dashboard. It needs the
    /// Prometheus Operator.
    block Monitoring = monitoring {
        /// The labels by which Prometheus selects monitors and rules. Default: the `release` of the
        /// kube-prometheus-stack that the fleet deploys to the cluster, if it does.
        labels: Map<LabelKey, LabelValue>,
        /// For how many minutes jobs may wait, or a pool stay full, before an alert fires. Default: 15.
        wait_minutes: Int<1, 1440>,
    }
}

sized_kind! {
    /// A pull-through cache of Docker Hub in the controller's namespace. The Docker and BuildKit
    /// daemons of the cluster's pools try it first.
    block RegistryMirror = registry_mirror {
        /// The size of its volume.
        size: Bytes [required],
        /// The class of its volume. Default: the cluster's.
        storage_class: ObjectName,
        /// Its image. Default: `registry:3`.
        image: Image,
        /// Its variables, such as `REGISTRY_PROXY_USERNAME` and `REGISTRY_PROXY_PASSWORD`.
        env: Env,
        /// Labels that its node must have. Default: the controller's.
        node_selector: NodeLabels,
        /// The taints that it tolerates. Default: the controller's.
        tolerations: List<Toleration>,
    }
}
