//! What surrounds a pool's runners: its listener, its proxy and the chart that delivers it.

use super::secret::Secret;
use crate::parts::placement::{NodeLabels, Toleration};
use crate::{LabelKey, List, Map, ObjectName, Ref, Text, Url};

sized_kind! {
    /// The pod that listens for a pool's jobs. It runs in the controller's namespace. The jobs of a
    /// `schedule` take its `node_selector` and `tolerations` too.
    block Listener = listener {
        /// Labels that its node must have.
        node_selector: NodeLabels,
        /// The taints that it tolerates.
        tolerations: List<Toleration>,
        /// Its PriorityClass.
        priority_class: ObjectName,
        /// Its annotations, such as those that have Prometheus scrape it.
        pod_annotations: Map<LabelKey, Text>,
    }
}

kind! {
    /// The proxy through which the controller, the listener, the runners and Docker reach out.
    block Proxy = proxy {
        /// The proxy for `http://` addresses.
        http: Url,
        /// The proxy for `https://` addresses, and so for GitHub.
        https: Url,
        /// Hosts, domains and address ranges to reach directly.
        no_proxy: List<Text>,
        /// A Secret with the keys `username` and `password`.
        credentials: Ref<Secret>,
    }
}

kind! {
    /// A chart in the config's repository that has ARC's chart as a dependency. Its `Chart.yaml` is
    /// checked against the cluster's ARC version, and gives the key that the values go under.
    block WrapperChart = wrapper_chart {
        /// The chart's folder.
        path: crate::parts::source::SourcePath [required],
    }
}
