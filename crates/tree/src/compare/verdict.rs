//! Every kind of change that a plan can name, with its reason and the safe way to make it.

use super::change::Impact;

/// A kind of change.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    /// Its stable name, as in JSON.
    pub name: &'static str,
    /// How much it can hurt.
    pub impact: Impact,
    /// What happens on the cluster.
    pub reason: &'static str,
    /// How to get there without harm; empty where merging is enough.
    pub safe_way: &'static str,
}

macro_rules! verdicts {
    ($($constant:ident = $impact:ident $name:literal, $reason:literal, $safe_way:literal;)*) => {
        $(pub(super) const $constant: &Verdict = &Verdict {
            name: $name,
            impact: Impact::$impact,
            reason: $reason,
            safe_way: $safe_way,
        };)*

        /// Every verdict.
        pub const VERDICTS: &[&Verdict] = &[$($constant),*];
    };
}

verdicts! {
    ADDED = Addition "added",
        "Argo CD creates it.",
        "";
    ARGOCD_ADDED = Addition "argocd-added",
        "Nothing syncs a new folder of manifests until its root Application is applied.",
        "After the merge, apply its Terraform module or run `cargo xtask bootstrap`.";

    UPDATED = Update "updated",
        "Argo CD changes it in place.",
        "";
    NOT_RENDERED = Update "not-rendered",
        "A tool makes its objects, or they come from elsewhere, so the plan cannot see which of them change or go.",
        "Run `plan --render`. For a plugin, Jsonnet or another repository, compare both renderings with `argocd app diff --revision`.";
    UPDATED_ON_SYNC = Update "updated-on-sync",
        "It does not sync automatically, so nothing changes until someone syncs it.",
        "";
    HANDED_OVER = Update "handed-over",
        "The Application is deleted without its resources and created again, so what it runs stays.",
        "";
    UNUSED_REMOVED = Update "unused-removed",
        "Argo CD deletes it once nothing uses it. It runs nothing itself.",
        "";
    INSTALL_CHANGED = Update "install-changed",
        "Argo CD does not sync these files, so merging alone changes nothing.",
        "After the merge, apply them the way that you installed.";

    LEFT_RUNNING = Disruption "left-running",
        "Its deletion policy keeps what it runs, which then has no manifest in Git.",
        "Delete it by hand when you no longer need it.";
    CHART_REPLACED = Disruption "source-replaced",
        "Another chart or tool renders it. Objects that keep their names change in place, and the rest are pruned.",
        "See which with `plan --render` before you merge.";
    OBJECTS_HANDED_OVER = Disruption "objects-handed-over",
        "The two apps sync separately. If the old owner goes first, it prunes the objects and the new one creates them afresh.",
        "First merge the annotation `argocd.argoproj.io/sync-options: Prune=false` on them, then move them.";
    CHANGE_REFUSED = Disruption "change-refused",
        "The API server refuses to change this in an object that exists, so each sync of the app fails.",
        "Keep the old value, or give the object a new name. If it may be gone for a moment, add the annotation `argocd.argoproj.io/sync-options: Replace=true,Force=true` for this one merge.";
    VOLUME_REFUSED = Disruption "volume-change-refused",
        "The API server refuses to change this in a claim, a volume or a StatefulSet, so each sync of the app fails. Forcing it would delete the object.",
        "Keep the old value, or add one with a new name and copy the data. A StatefulSet can be deleted with `kubectl delete --cascade=orphan` after the merge: its pods and claims stay as they are, and Argo CD creates it again.";
    DEFINITION_REFUSED = Disruption "crd-change-refused",
        "The API server refuses this while objects may be stored under the old definition, so each sync of the app fails.",
        "Make the new version the stored one first, rewrite every object, and take the old one out of `status.storedVersions`. Remove it in a later merge. For another scope or kind, add a new CRD.";
    RECREATED = Disruption "object-recreated",
        "Argo CD deletes the object and creates it again. In between, what it runs, serves or permits is gone.",
        "Add one with a new name, and remove this one in a later merge. Take `Force=true` off once it has done its work.";
    IN_USE = Disruption "object-in-use",
        "Pods that run go on for now, but new ones cannot start or pull their image, and what else names the object stops working.",
        "Change what uses it first, and remove it in a later merge.";
    POOL_UNGUARDED = Disruption "pool-unguarded",
        "The pool's jobs are no longer held to this policy. If no other selects them, they can reach all of the cluster's network.",
        "Keep a policy that selects the runners, or remove the pool first.";
    RUNNERS_REPLACED = Disruption "container-mode-changed",
        "ARC replaces the idle runners with another kind of pod. Jobs that rely on the old mode, or on how it divided CPU and memory, fail.",
        "Add a pool in the new mode, move workflows to it one by one, then remove this one.";
    LABELS_EDITED = Disruption "labels-edited",
        "ARC sends labels to GitHub only when it creates a scale set. Git and the cluster change, and GitHub keeps routing by the old labels.",
        "Recreate the pool: add one with a new name and these labels, then drain and remove this one.";
    GROUP_CLEARED = Disruption "runner-group-cleared",
        "ARC moves a scale set only to a group that is named, so on GitHub it stays in the old one.",
        "Name the default group: `runner_group = \"Default\"`.";
    LABEL_LOST = Disruption "label-lost",
        "Jobs that ask for it stay queued until GitHub cancels them.",
        "First change `runs-on` wherever it is used, or keep a pool that has the label.";
    ARC_UPGRADED_DRAINED = Disruption "arc-upgraded-drained",
        "The controller deletes each scale set of another minor version, and Argo CD creates it again. They are drained, so no job is lost.",
        "Undrain in a later merge, once the controller and the pools are Synced and Healthy.";
    ROOT_CHANGED = Disruption "root-changed",
        "The root Application is applied once, so the live one does not follow this change.",
        "After the merge, apply the Terraform module or `bootstrap.yaml` again. Keep the old location until you have.";
    SERVER_CHANGED = Disruption "server-changed",
        "Argo CD deploys all of the cluster's apps to the new address. If that is another cluster, the old one runs on unmanaged, and its pools contend with the new ones.",
        "For another cluster, declare it under a new name and move the apps. For a new address of the same one, merge as it is.";
    CLUSTER_UNREGISTERED = Disruption "cluster-unregistered",
        "The repository stops providing the cluster's Secret. Until another tool registers the cluster, Argo CD syncs nothing there, and deletes nothing that is removed.",
        "Have the other tool ready to register it under the same name and address.";
    LINK_ESCAPES = Disruption "link-escapes",
        "Argo CD refuses a repository with a link that leaves it, so no Application that reads from this one syncs.",
        "Remove the link, or have Git ignore it.";
    SET_UNKNOWN = Disruption "set-unpredictable",
        "Its Applications cannot be worked out from the repository, so the plan cannot say what happens to them.",
        "Preview it against the live instance with `argocd appset generate`.";
    PROJECT_IN_USE = Disruption "project-in-use",
        "Argo CD deletes the project while Applications still name it. With a finalizer the root's sync waits for that forever; without one they stop syncing.",
        "Move its apps to another project first. To hand it to another tool, first merge the annotation `argocd.argoproj.io/sync-options: Prune=false` on it.";

    POOL_REMOVED = Destruction "pool-removed",
        "Argo CD deletes the pool, and ARC deletes its runners and its scale set on GitHub.",
        "Move its workflows, merge `drained = true`, and remove it when its jobs have finished.";
    APP_REMOVED = Destruction "app-removed",
        "Argo CD deletes the Application and everything that it runs.",
        "To keep what it runs, first merge a deletion policy that preserves its resources.";
    SET_REMOVED = Destruction "set-removed",
        "Every Application that it generated is deleted with what it runs. Which those are cannot be worked out from the repository.",
        "To keep what they run, first merge a deletion policy that preserves their resources.";
    SET_MAY_DELETE = Destruction "set-may-delete",
        "The change may take away, rename or move some of its Applications, and Argo CD then deletes what they run. Which ones cannot be worked out from the repository.",
        "Compare the output of `argocd appset generate` with the live Applications before you acknowledge it.";
    RENAMED = Destruction "renamed",
        "Argo CD cannot rename. It deletes the old one with everything that it runs, and creates a new one.",
        "Add the new one and remove the old one in a later merge, or keep the old name.";
    SET_CHANGED = Destruction "moved-to-set",
        "The old owner deletes the Application with everything that it runs, and the new owner then creates it afresh.",
        "Leave it where it is, or first merge a deletion policy that preserves its resources.";
    NAMESPACE_CHANGED = Destruction "moved-to-namespace",
        "Argo CD creates everything afresh in the new namespace and prunes the old one's objects. Data and Secrets do not move.",
        "Provide its Secrets in the new namespace first. Add it there under a new name, then remove the old one.";
    CLUSTER_CHANGED = Destruction "moved-to-cluster",
        "Argo CD creates everything afresh on the new cluster. Data and Secrets do not move.",
        "Run it on both clusters first (a pool needs a runner group on each), then remove the old one.";
    OBJECTS_DELETED = Destruction "objects-deleted",
        "Argo CD prunes objects that leave an app's manifests.",
        "To keep one, first merge the annotation `argocd.argoproj.io/sync-options: Prune=false` on it.";
    DEFINITION_DROPPED = Destruction "crd-dropped",
        "Argo CD does not mark a CRD as its own, so it stays with nothing to update it, and a new cluster lacks it. If it has the label by which that Argo CD tracks objects, it is pruned with every resource of its kind.",
        "Move it to another app, or remove its resources first. To leave it on the cluster, first merge the annotation `argocd.argoproj.io/sync-options: Prune=false` on it.";
    DATA_RECREATED = Destruction "objects-replaced",
        "With `Force=true` Argo CD deletes the object and creates it again, without its data, its address or what belongs to it.",
        "Take `Force=true` off the object in a merge of its own. Then add one with a new name, and move to that.";
    BALANCER_RELEASED = Destruction "load-balancer-deleted",
        "The cloud deletes the load balancer of a Service that changes its type, and its address is lost.",
        "Add a second Service of the new type, move clients and DNS to it, then remove this one.";
    OBJECTS_MAY_GO = Destruction "objects-may-be-deleted",
        "The files that a tool reads no longer name something that they did, or cannot be seen. Argo CD prunes what the tool stops making.",
        "See what goes with `plan --render`, or with `argocd app diff --revision`, before you acknowledge it. For a submodule, check it out with both commits and plan again.";
    RELEASE_RENAMED = Destruction "release-renamed",
        "Charts name their objects after the release, so Argo CD prunes the old objects and creates new ones.",
        "Keep the release name, or pin the objects' names with the chart's `fullnameOverride`.";
    POOL_REPLACED = Destruction "pool-replaced",
        "The chart's service account is pruned, but ARC lifts its finalizer only when the pool is deleted. The sync hangs until the pool is recreated.",
        "Add a pool with a new name, move workflows to it, then drain and remove this one.";
    SCOPE_CHANGED = Destruction "scope-changed",
        "ARC keeps the id of the scale set that it made in the old scope and never registers one in the new. The pool takes no jobs until it is recreated.",
        "Add a pool with a new name for the new scope, then drain and remove this one.";
    ARC_UPGRADED = Destruction "arc-upgraded",
        "The controller deletes each scale set of another minor version, and it does not sync together with its pools.",
        "Use three merges: `drained = true` on the cluster, then the version when the jobs have finished, then undrain.";
    ROOT_RENAMED = Destruction "root-renamed",
        "The old root stays on the cluster. Both claim the same children, and neither syncs or prunes reliably.",
        "Keep the old name. Otherwise delete the old root with `argocd app delete --cascade=false`, then apply the new one.";
    ARGOCD_REMOVED = Destruction "argocd-removed",
        "The live root can no longer read its folder. Argo CD deletes nothing, and everything runs on with no manifest in Git.",
        "Remove its pools and apps first, then its controllers, and the cluster last. To rename a cluster, keep its old name.";
    PROJECT_NARROWED = Destruction "project-narrowed",
        "Argo CD deletes only what the project still permits. The rest is left running, and no Application shows it.",
        "Remove or move the apps first, and change the project in a later merge. Removing a cluster narrows each project that it shares.";
    PROJECT_REMOVED = Destruction "project-removed",
        "The project has no finalizer, so it can go first. Its Applications then hang in deletion.",
        "Remove the apps first, and the project in a later merge.";
    CLUSTER_REMOVED = Destruction "cluster-removed",
        "Once the cluster is unregistered, Argo CD drops its Applications and leaves what they run.",
        "Remove the apps first, and the cluster in a later merge.";
    CONTROLLER_REMOVED = Destruction "controller-removed",
        "Only the controller lifts ARC's finalizers. If it goes first, the pools hang in deletion and their scale sets stay on GitHub.",
        "Remove the pools first, and the controller in a later merge.";
    CREDENTIAL_REMOVED = Destruction "credential-removed",
        "ARC needs it to delete the scale set on GitHub. If it goes first, the pool hangs in deletion.",
        "Keep the Secret in that namespace with `also_in` until a later merge.";
    NAMESPACE_DESTROYED = Destruction "namespace-destroyed",
        "Terraform created the namespace, so its next apply deletes it with everything in it.",
        "Before that apply, have Terraform forget the namespace and what is to stay in it, with `tofu state rm`.";
    UNREADABLE = Destruction "unreadable",
        "The plan cannot see what this file deploys, so it may miss a removal.",
        "Compare with a commit in which the file is valid, or review its diff and acknowledge it.";
}
