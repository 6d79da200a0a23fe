//! The pods that an object stands for.

use argosmith_argocd::references::pod_template;
use argosmith_model::Value;

use super::inventory::{Contents, Held};
use super::offers::Maker;

/// Labels that Kubernetes and Argo Rollouts add to a template's.
const ADDED_LABELS: [&str; 7] = [
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-name",
    "controller-revision-hash",
    "job-name",
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "statefulset.kubernetes.io/pod-name",
];

impl<'a> Held<'a> {
    /// The `metadata` and `spec` of its pods, if it is a workload.
    pub(crate) fn pod(&self) -> Option<&'a Value> {
        pod_template(self.object)
    }

    /// How many pods it starts as soon as it is applied; one for a DaemonSet.
    pub(super) fn replicas(&self) -> i64 {
        let spec = &self.object["spec"];
        match self.kind {
            "CronJob" | "ScaledJob" => 0,
            _ if self.pod().is_none() || spec["suspend"] == true => 0,
            "Job" => spec["parallelism"].as_i64().unwrap_or(1),
            _ => spec["replicas"].as_i64().unwrap_or(1),
        }
    }
}

impl<'a> Contents<'a> {
    /// The workload that an autoscaler names, if the fleet has it.
    pub(super) fn scaled_by(&self, scaler: &Held<'a>) -> Option<&Held<'a>> {
        let reference = &scaler.object["spec"]["scaleTargetRef"];
        let kind = reference["kind"].as_str().unwrap_or("Deployment");
        let offers = self.offers_of(kind, scaler.namespace, reference["name"].text());
        match offers.last()?.by {
            Maker::Object(place) => Some(&self.held[place]),
            _ => None,
        }
    }

    /// The workloads whose pods a Service selects, or may once they have labelled themselves.
    pub(super) fn backends(&self, service: &Held<'a>) -> Vec<&Held<'a>> {
        let selector = service.object["spec"]["selector"].entries();
        let is_selected = |one: &&Held<'a>| {
            let Some(pod) = one.pod() else { return false };
            let labels = &pod["metadata"]["labels"];
            let (had, lacked): (Vec<_>, Vec<_>) =
                (selector.iter()).partition(|(key, _)| labels.get(key).is_some());
            let is_added = lacked.iter().all(|(key, _)| ADDED_LABELS.contains(&&**key));
            let is_relabelled = || {
                let is_rollout = !one.object["spec"]["strategy"].is_null() && one.kind == "Rollout";
                !had.is_empty() && (is_rollout || self.may(one, &["patch", "update"], "pods"))
            };
            had.iter().all(|(key, value)| labels[&**key] == *value) && (is_added || is_relabelled())
        };
        let neighbours = self.inside(service.namespace);
        neighbours
            .filter(|_| !selector.is_empty())
            .filter(is_selected)
            .collect()
    }
}
