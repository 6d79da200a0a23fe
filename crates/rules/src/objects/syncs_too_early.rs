use std::collections::HashSet;

use argosmith_argocd::hook::Phase;
use argosmith_argocd::object::sync_wave;
use argosmith_argocd::{Application, Selector, Via};
use argosmith_model::{Origin, Value};
use argosmith_plan::Cause;

use super::Inventory;
use super::inventory::{CRD, Contents, Held};
use super::needs::Need;
use super::offers::Maker;
use super::order::{Timing, advice};
use crate::Report;

rule! {
    /// An object or a hook is synced before something that it needs, which waits for it in turn.
    ///
    /// A sync goes on to the next wave or phase only when all before it is healthy, and so does the root
    /// with its apps. So on a new cluster the first sync never ends, though it works where the other object
    /// is already there. This covers CRDs, Namespaces, stores, issuers, classes, what a pod uses, the pods
    /// behind a webhook, and a claim that waits for its first pod.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "settings" },
    ///         "data": { "level": "info" } }),
    ///     values!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": "migrate", "annotations": { "argocd.argoproj.io/hook": "PreSync" } },
    ///         "spec": { "template": { "spec": { "restartPolicy": "Never", "containers": [
    ///             { "name": "migrate", "image": "acme/web:1.0.0", "envFrom": [{ "configMapRef": { "name": "settings" } }] },
    ///         ] } } } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "settings" },
    ///         "data": { "level": "info" } }),
    ///     values!({ "apiVersion": "batch/v1", "kind": "Job", "metadata": { "name": "migrate", "annotations": { "argocd.argoproj.io/hook": "Sync" } },
    ///         "spec": { "template": { "spec": { "restartPolicy": "Never", "containers": [
    ///             { "name": "migrate", "image": "acme/web:1.0.0", "envFrom": [{ "configMapRef": { "name": "settings" } }] },
    ///         ] } } } }),
    /// ]),
    /// ```
    name = "syncs-too-early",
    level = Error,
    allowable = true,
    objects = check,
}

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let mut judge = Judge {
            cluster,
            report,
            said: HashSet::new(),
        };
        for need in cluster.needs.iter().filter(|need| cluster.holds_up(need)) {
            let user = &cluster.held[need.user];
            judge.need(user, need, need.origin);
            // A Secret that an operator makes also needs what the operator's resource does.
            let mut offers = cluster.offers_of(need.kind, need.namespace, need.name);
            let maker = offers.find_map(|offer| match offer.by {
                Maker::Object(place) => Some(place),
                _ => None,
            });
            if let Some(place) = maker.filter(|place| cluster.held[*place].kind != need.kind) {
                let first = cluster.needs.partition_point(|it| it.user < place);
                let further = cluster.needs[first..]
                    .iter()
                    .take_while(|it| it.user == place);
                for further in further.filter(|it| cluster.holds_up(it)) {
                    judge.need(user, further, need.origin);
                }
            }
        }
        for held in cluster
            .held
            .iter()
            .filter(|it| it.step.phase <= Phase::PostSync)
        {
            if held.is_core("PersistentVolumeClaim") {
                judge.claim(held);
            } else if held.group == "admissionregistration.k8s.io" {
                for webhook in held.object["webhooks"].items() {
                    judge.webhook(held, webhook);
                }
            }
        }
    }
}

struct Judge<'j, 'r, 'a> {
    cluster: &'j Contents<'a>,
    report: &'j mut Report<'r>,
    /// Each Application, with what it has been told that it lacks.
    said: HashSet<(String, String)>,
}

impl<'j, 'a> Judge<'j, '_, 'a> {
    fn need(&mut self, user: &Held<'_>, need: &Need<'j>, origin: Origin) {
        let cluster = self.cluster;
        let Some(late) = cluster.late(user, need).filter(|late| !late.is_by_option) else {
            return;
        };
        // An app is healthy before its last hooks run, but a kind that is missing stops all of it.
        let is_past = user.step.phase == Phase::PostSync && need.kind != CRD;
        if !(is_past && late.timing == Timing::LaterApp) {
            self.add(
                user,
                origin,
                need.to_string(),
                late.application,
                late.timing,
            );
        }
    }

    /// A claim that is bound only for a pod stays Pending until there is one.
    fn claim(&mut self, claim: &Held<'_>) {
        let (cluster, spec) = (self.cluster, &claim.object["spec"]);
        let is_its_class = |class: &&Held<'_>| {
            let annotations = &class.object["metadata"]["annotations"];
            let is_default = annotations["storageclass.kubernetes.io/is-default-class"] == "true";
            class.kind == "StorageClass"
                && spec["storageClassName"]
                    .as_str()
                    .map_or(is_default, |it| it == class.name)
        };
        let class = cluster.inside("").find(is_its_class);
        if class.is_none_or(|it| it.object["volumeBindingMode"] != "WaitForFirstConsumer")
            || !spec["volumeName"].is_null()
            || cluster.is_unseen(claim.namespace)
        {
            return;
        }
        let uses = |it: &&Need<'_>| {
            (it.kind, it.namespace, it.name) == (claim.kind, claim.namespace, claim.name)
        };
        let users = cluster
            .needs
            .iter()
            .filter(uses)
            .map(|it| &cluster.held[it.user]);
        let timed = users.map(|it| (cluster.timing(claim, it.application, it.step), it));
        if let Some((timing, first)) = timed.min_by_key(|(timing, _)| *timing) {
            let what = format!("its first user, {first}");
            self.add(
                claim,
                claim.object["metadata"]["name"].origin,
                what,
                first.application,
                timing,
            );
        }
    }

    /// Once a webhook is registered, what it judges is refused until its pods answer.
    fn webhook(&mut self, registration: &Held<'a>, webhook: &Value) {
        let (cluster, reference) = (self.cluster, &webhook["clientConfig"]["service"]);
        let mut neighbours = cluster.inside(reference["namespace"].text());
        let service = neighbours.find(|it| it.is_core("Service") && reference["name"] == it.name);
        let backends = service.map(|it| cluster.backends(it)).unwrap_or_default();
        let earliest = |user: &Held<'_>| {
            let timed = backends
                .iter()
                .map(|it| (cluster.timing(user, it.application, it.step), *it));
            timed
                .min_by_key(|(timing, _)| *timing)
                .filter(|(timing, _)| *timing > Timing::Unordered)
        };
        if webhook["failurePolicy"] == "Ignore"
            || !webhook["matchConditions"].items().is_empty()
            || earliest(registration).is_none()
        {
            return;
        }
        for user in cluster
            .held
            .iter()
            .filter(|it| it.step.phase <= Phase::PostSync)
        {
            let (own, other) = (user.application, registration.application);
            let is_registered = match std::ptr::eq(own, other) {
                true => registration.step < user.step,
                false => {
                    cluster.are_ordered(own, other)
                        && sync_wave(&other.object) < sync_wave(&own.object)
                }
            };
            if is_registered
                && let Some((timing, backend)) = earliest(user)
                && is_judged(cluster, webhook, user)
            {
                let what = format!(
                    "{backend}, which answers for the webhook `{}`",
                    webhook["name"].text()
                );
                self.add(
                    user,
                    user.object["kind"].origin,
                    what,
                    backend.application,
                    timing,
                );
            }
        }
    }

    fn add(
        &mut self,
        user: &Held<'_>,
        origin: Origin,
        what: String,
        maker: &Application,
        timing: Timing,
    ) {
        let (own, other) = (user.application, maker.name().text());
        let (message, help) = match timing {
            Timing::InTime | Timing::Unordered => return,
            Timing::LaterStep(step) => (
                format!(
                    "{user} is synced in {} and needs {what}, which comes in {step}",
                    user.step
                ),
                "give the two the same phase and wave, or put what is needed first".to_owned(),
            ),
            Timing::LaterApp => {
                let (name, [turn, makers]) = (own.name().text(), self.cluster.turns([own, maker]));
                let message = format!(
                    "{user} of `{name}`, in {turn}, needs {what}, which comes with `{other}` in {makers}"
                );
                let plain = format!("give `{other}` an earlier `argocd.argoproj.io/sync-wave`");
                let is_of_set = [own, maker].iter().any(|it| matches!(it.via, Via::Set(_)));
                match is_of_set {
                    true => (message, advice(own, maker)),
                    false => (message, self.report.advice(advice(own, maker), plain)),
                }
            }
        };
        if self.said.insert((own.name().text().into(), what)) {
            let message = format!("{message}, so the first sync would never end");
            self.report.add(&own.owner, origin, message, help);
            // A rollout waits for the apps of a set by itself.
            let is_rollout = matches!(own.via, Via::Set(_));
            let waits = timing == Timing::LaterApp && !is_rollout;
            self.report.because(waits.then_some(Cause::WaitsForApp));
        }
    }
}

/// Whether the webhook is asked when the object, or one of its pods, is created.
fn is_judged<'a>(cluster: &Contents<'a>, webhook: &Value, user: &Held<'a>) -> bool {
    let selects =
        |key: &str, labels: &Value| Selector::new(&webhook[key]).is_ok_and(|it| it.matches(labels));
    let has = |list: &Value, word: &str| list.items().iter().any(|it| *it == word || *it == "*");
    let covers = |group: &str, resource: &str, object: &Value| {
        selects("objectSelector", &object["metadata"]["labels"])
            && webhook["rules"].items().iter().any(|rule| {
                has(&rule["operations"], "CREATE")
                    && has(&rule["apiGroups"], group)
                    && has(&rule["resources"], resource)
            })
    };
    let kind = user.kind.to_lowercase();
    let plural = match (cluster.definition(user.object), kind.strip_suffix('y')) {
        (Some(crd), _) => crd["spec"]["names"]["plural"].text().into(),
        (None, Some(stem)) => format!("{stem}ies"),
        (None, None) if kind.ends_with('s') => format!("{kind}es"),
        (None, None) => format!("{kind}s"),
    };
    let pod = user.pod().filter(|_| user.replicas() > 0);
    (covers(user.group, &plural, user.object) || pod.is_some_and(|pod| covers("", "pods", pod)))
        && user.group != "admissionregistration.k8s.io"
        && (user.namespace.is_empty()
            || selects(
                "namespaceSelector",
                &cluster.namespace_labels(user.namespace),
            ))
}
