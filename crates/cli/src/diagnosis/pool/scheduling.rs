//! Why there is no room for a pod: on the cluster's nodes, or in its namespace's quota.

use argosmith_model::{Value, object};
use argosmith_plan::Finding;
use argosmith_plan::arc::scheduling::{amount, peak, quantity, tolerates, unmet_label};

use super::pod::Role;
use super::{Path, slow};
use crate::diagnosis::{Quoting, error, subject};

/// The config's field, the cause and the fix.
type Cause = (&'static str, String, String);

impl Path<'_> {
    /// `said` is the scheduler's message, which counts nodes by the first test that each one fails.
    pub(super) fn unscheduled(&self, pod: &Value, role: Role, said: &str) -> Finding {
        let reasons = [
            "TriggeredScaleUp",
            "Nominated",
            "NotTriggerScaleUp",
            "FailedScaleUp",
        ];
        let autoscaler = self.live.event(pod, &reasons).unwrap_or_default();
        if reasons[..2].contains(&autoscaler["reason"].text()) {
            let found = slow(
                pod,
                "it waits for a node that is being added",
                "look at the autoscaler's log".into(),
            );
            return found.quoting_from("the autoscaler", autoscaler["message"].text());
        }
        let (field, cause, fix) = if said.to_lowercase().contains("persistentvolumeclaim")
            || said.contains("volume node affinity")
        {
            let fix = "create the claim, or correct its name or its `storage_class`";
            (
                self.volume_field(pod, said),
                "its claim is missing, or has no volume that a node can use".into(),
                fix.into(),
            )
        } else {
            self.misfit(&pod["spec"], said)
        };
        let found = error(&subject(pod), format!("no node takes it: {cause}"), fix)
            .quoting_from("the scheduler", said)
            .quoting_from("the autoscaler", autoscaler["message"].text());
        self.of_pod(role, field, found)
    }

    /// What keeps the pod from the nodes that come closest.
    fn misfit(&self, spec: &Value, said: &str) -> Cause {
        let nodes = self.live.try_list("nodes", "").unwrap_or_default();
        let unmet = |node: &Value| {
            let labels = &node["metadata"]["labels"];
            unmet_label(spec, |key| labels[key].as_str().into())
        };
        let selected = Vec::from_iter(nodes.iter().filter(|it| unmet(it).is_none()));
        if let Some((key, wanted)) = nodes
            .first()
            .and_then(unmet)
            .filter(|_| selected.is_empty())
        {
            let (field, cause) = match wanted.as_str() {
                Some(value) => (
                    "node_selector",
                    format!("none has the label `{key}={value}`"),
                ),
                None if self.pool.fields.contains_key("affinity") => {
                    ("affinity", format!("none meets its affinity for `{key}`"))
                }
                None => ("spot", "none is of the capacity that it asks for".into()),
            };
            return (
                field,
                cause,
                "correct it, or add such nodes or let an autoscaler make them".into(),
            );
        }
        let taint = |node: &Value| {
            let taints = node["spec"]["taints"].items().iter();
            let mut taints =
                taints.map(|it| ["key", "value", "effect"].map(|part| it[part].text().to_owned()));
            taints.find(|[key, value, effect]| !tolerates(spec, key, value, effect))
        };
        let open = Vec::from_iter(selected.iter().filter(|it| taint(it).is_none()));
        // Kubernetes' own taints tell of a node's state, and are not for tolerating.
        let is_state = |[key, ..]: &[String; 3]| {
            key.starts_with("node.kubernetes.io/") && !key.ends_with("/os")
        };
        let taints = selected.iter().filter_map(|it| taint(it));
        if let Some(found) = taints.min_by_key(is_state).filter(|_| open.is_empty()) {
            let ([key, value, effect], is_state) = (&found, is_state(&found));
            let pair = if value.is_empty() {
                key.clone()
            } else {
                format!("{key}={value}")
            };
            return match is_state {
                true => (
                    "node_selector",
                    format!("its nodes are unwell or cordoned, with `{key}`"),
                    "repair or uncordon them".into(),
                ),
                false => (
                    "tolerations",
                    format!("its nodes have the taint `{pair}:{effect}`"),
                    format!("add \"{pair}:{effect}\" to `tolerations`"),
                ),
            };
        }
        for (resource, needed) in peak(spec) {
            let has = |node: &&&Value| {
                amount(&node["status"]["allocatable"][resource.as_str()]).unwrap_or(0.0)
            };
            if let Some(most) = open
                .iter()
                .map(has)
                .reduce(f64::max)
                .filter(|most| *most < needed)
            {
                let [needed, most] = [needed, most].map(|it| quantity(&resource, it));
                let cause =
                    format!("it requests {needed} of {resource}, and its largest node has {most}");
                return (
                    size_field(&resource),
                    cause,
                    "request less, or add larger nodes".into(),
                );
            }
        }
        from_message(said)
    }

    /// ARC tells nobody that a quota refuses a pod, and only tries again.
    pub(super) fn over_quota(&self, runner: &Value) -> Option<Finding> {
        let spec = &self.set["spec"]["template"]["spec"];
        let limits = |list: &str| {
            Value::list(spec[list].items().iter().map(|it| {
                object! { "restartPolicy": &it["restartPolicy"], "resources": object! { "limits": &it["resources"]["limits"] } }
            }))
        };
        let limited = peak(
            &object! { "initContainers": limits("initContainers"), "containers": limits("containers") },
        );
        let requested = peak(spec);
        let needed = |key: &str| match key.split_once('.') {
            Some(("limits", resource)) => limited.get(resource).copied(),
            Some(("requests", resource)) => requested.get(resource).copied(),
            _ if key == "pods" || key == "count/pods" => Some(1.0),
            _ => requested.get(key).copied(),
        };
        let quotas = self.live.try_list("resourcequotas", &self.pool.namespace)?;
        quotas.iter().find_map(|quota| {
            let (hard, used) = (&quota["status"]["hard"], &quota["status"]["used"]);
            let is_spent = |key: &str, most: &Value| {
                Some(amount(&used[key])? + needed(key)? > amount(most)? * (1.0 + 1e-9))
            };
            let (key, most) =
                (hard.entries().iter()).find(|(key, most)| is_spent(key, most) == Some(true))?;
            let cause = format!(
                "{} has no room for its pod: {} of `{key}` are used, of {}",
                subject(quota),
                used[key.as_str()].scalar_text(),
                most.scalar_text()
            );
            let field = if self.pool.fields.contains_key("quota") {
                "quota"
            } else {
                "runners"
            };
            let fix = "raise the quota, or lower the pool's requests, or remove what else uses it";
            Some(self.at(field, error(&subject(runner), cause, fix)))
        })
    }
}

/// The scheduler's own account, where the nodes are full or cannot be read.
fn from_message(said: &str) -> Cause {
    let lacking = said
        .split("Insufficient ")
        .nth(1)
        .and_then(|it| it.split([',', ' ']).next());
    let more = "add nodes, or raise the autoscaler's limit";
    let (field, cause, fix) = match lacking.map(|it| it.trim_end_matches('.')) {
        Some(resource) => (
            size_field(resource),
            format!("its nodes have too little {resource} left"),
            format!("{more}, or request less"),
        ),
        None if said.contains("Too many pods") => {
            ("runners", "its nodes hold no more pods".into(), more.into())
        }
        None if said.contains("node affinity/selector") => (
            "node_selector",
            "no node that it tolerates has the labels that it asks for".into(),
            format!("correct them, or {more}"),
        ),
        None if said.contains("untolerated taint") => (
            "tolerations",
            "its nodes have a taint".into(),
            "add that to `tolerations`".into(),
        ),
        None => (
            "node_selector",
            "the cluster has none that suits it".into(),
            more.into(),
        ),
    };
    (field, cause, fix)
}

fn size_field(resource: &str) -> &'static str {
    match resource {
        "cpu" => "cpu",
        "memory" => "memory",
        "ephemeral-storage" => "ephemeral_storage",
        "nvidia.com/gpu" => "gpus",
        _ => "extended_resources",
    }
}
