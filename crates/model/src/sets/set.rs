//! ApplicationSets.

use super::Generator;
use crate::declarations::app::App;
use crate::declarations::cluster::Cluster;
use crate::declarations::workload::Partial;
use crate::{Int, LabelKey, LabelValue, List, Map, ObjectName, Patch, Ref, Text};

kind! {
    /// An ApplicationSet: Argo CD makes an Application from `template` for each result of
    /// `generators`. Whatever can be known at compile time is expanded and checked then.
    declared ApplicationSet = application_set {
        /// Its name.
        name: ObjectName [required],
        /// The name of the ApplicationSet object, if sets in two Argo CDs must share one.
        /// Default: `name`.
        set_name: ObjectName,
        /// The cluster whose Argo CD runs it.
        managed_by: Ref<Cluster> [required],
        /// Where its parameters come from: `list_generator!`, `cluster_generator!`,
        /// `git_generator!`, `matrix_generator!`, `merge_generator!`, or any other generator as a
        /// `values!` literal.
        generators: List<Generator>,
        /// Each Application: an `app!` whose strings may hold `param("name")`. All other text is
        /// literal, `{{` included.
        template: Partial<App>,
        /// The name in Argo CD of the cluster that each Application deploys to. Default: the one
        /// in the template's `clusters`, else that of a `cluster_generator!`, else `managed_by`.
        destination: Text,
        /// The same by the cluster's address, such as `param("server")`. It outranks `destination`.
        server: Text,
        /// A Go template of a YAML patch for each Application, for fields that are not strings.
        template_patch: Text,
        /// Its sync wave among what the root syncs. Default: 0.
        wave: Int<-1_000_000, 1_000_000>,
        /// Labels on the ApplicationSet.
        labels: Map<LabelKey, LabelValue>,
        /// Annotations on the ApplicationSet.
        annotations: Map<LabelKey, Text>,
        /// Changes the `set`.
        patch: Patch,
    }
}
