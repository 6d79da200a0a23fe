//! How Argo CD syncs an Application, and what its removal does.

use super::setting_texts::{ApiGroup, KindName};
use crate::{Checked, Duration, Int, LabelKey, LabelValue, List, Map, Name, Text, invalid};

kind! {
    /// How Argo CD syncs an Application. The default is automatic, with pruning and self-heal.
    block SyncPolicy = sync {
        /// Whether Argo CD syncs without being asked. Default: `true`.
        automated: bool,
        /// Whether an automatic sync deletes what has left Git. Default: `true`.
        prune: bool,
        /// Whether Argo CD undoes changes made on the cluster. Default: `true`.
        self_heal: bool,
        /// Whether an automatic sync may delete every object. Default: `false`.
        allow_empty: bool,
        /// Whether Argo CD creates the namespace. Default: `true`, unless Terraform owns it.
        create_namespace: bool,
        /// Labels for the namespace that Argo CD creates.
        namespace_labels: Map<LabelKey, LabelValue>,
        /// Annotations for the namespace that Argo CD creates.
        namespace_annotations: Map<LabelKey, Text>,
        /// Whether objects are applied on the server, which large CRDs need.
        server_side_apply: bool,
        /// Whether pruning waits until everything else is healthy. Default: `true` for pools.
        prune_last: bool,
        /// Whether a sync leaves ignored differences as they are. Default: `true` if there are any.
        respect_ignore_differences: bool,
        /// Whether a sync applies only the objects that differ.
        apply_out_of_sync_only: bool,
        /// Whether a sync fails on an object that another Application has.
        fail_on_shared_resource: bool,
        /// Whether objects whose CRD is not there yet skip the dry run.
        skip_dry_run_on_missing_resource: bool,
        /// Whether objects are replaced, and not patched.
        replace: bool,
        /// Whether objects are checked against their schemas. Default: `true`.
        validate: bool,
        /// Whether server-side apply takes over the fields that client-side apply set. Default: `true`.
        client_side_apply_migration: bool,
        /// Holds back the pruning of objects that have left Git.
        prune_guard: Guard,
        /// Holds back the deletion of objects when the Application is deleted.
        delete_guard: Guard,
        /// What becomes of a pruned object's dependents. Default: `Propagation::Foreground`.
        prune_propagation: Propagation,
        /// Further sync options, as Argo CD spells them. In a set's template they may hold a `param`.
        extra_options: List<Text>,
        /// How a failed sync is tried again. Default: five times within 70 seconds.
        retry: Retry,
    }
}

kind! {
    /// How a failed sync is tried again.
    block Retry = retry {
        /// How many times; -1 is without limit. A new chart version waits until they are spent.
        /// Default: `5`.
        limit: Int<-1, 1_000_000>,
        /// The first wait.
        duration: Duration,
        /// What each wait is multiplied by.
        factor: Int<1, 1000>,
        /// The longest wait.
        max_duration: Duration,
        /// Whether a retry takes the newest revision, and not the one that failed. Default: `true`
        /// from Argo CD 3.3.
        refresh: bool,
    }
}

choice! {
    /// What becomes of an Application's objects when it leaves the fleet.
    Deletion {
        /// They are deleted with it.
        Cascade = "cascade",
        /// They are deleted with it, and it does not wait for their dependents to go.
        CascadeInBackground = "cascade-in-background",
        /// They stay on the cluster, unmanaged.
        Keep = "keep",
    }
}

choice! {
    /// What stands between an object and its removal.
    Guard {
        /// A person must confirm it in Argo CD.
        Confirm = "confirm",
        /// It is never removed.
        Never = "false",
    }
}

choice! {
    /// What becomes of a deleted object's dependents, such as a Deployment's pods.
    Propagation {
        /// They go first.
        Foreground = "foreground",
        /// They go afterwards.
        Background = "background",
        /// They stay.
        Orphan = "orphan",
    }
}

kind! {
    /// Fields of some objects that Argo CD is to leave to something else.
    block IgnoreDifference = ignore_difference {
        /// The API group. Leave it out for the core group.
        group: ApiGroup,
        /// The kind.
        kind: KindName [required],
        /// The only object's name.
        name: Text,
        /// The only namespace.
        namespace: Name,
        /// The fields, like `/spec/replicas`.
        json_pointers: List<JsonPointer>,
        /// The fields, as jq expressions.
        jq_paths: List<Text>,
        /// Field managers, all of whose fields are ignored.
        managers: List<Text>,
    }
}

text! {
    /// A JSON pointer, like `/spec/replicas`.
    JsonPointer => json_pointer;
    /// The name of a finalizer, like `post-delete-finalizer.argocd.argoproj.io`.
    Finalizer => finalizer;
}

fn json_pointer(text: &str) -> Checked {
    if text.starts_with('/') {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not a JSON pointer, so Argo CD would ignore nothing"),
        format!(
            "write it like \"/{}\"",
            text.trim_start_matches('.').replace('.', "/")
        ),
    )
}

fn finalizer(text: &str) -> Checked {
    if !text.starts_with("resources-finalizer.argocd.argoproj.io") {
        return LabelKey::CHECK(text);
    }
    invalid(
        "this finalizer could contradict `deletion`, and delete objects that were meant to stay",
        "remove it: `deletion` writes it, and does so by default",
    )
}
