//! The keys that the argo-cd chart puts in argocd-cm unless told otherwise.

use std::sync::LazyLock;

use argosmith_model::settings::Settings;
use argosmith_model::{Origin, Str, Value, object};

use super::keys::{parse, yaml};

const SCALARS: [(&str, &str); 8] = [
    ("admin.enabled", "true"),
    (
        "application.instanceLabelKey",
        "argocd.argoproj.io/instance",
    ),
    ("application.sync.impersonation.enabled", "false"),
    ("exec.enabled", "false"),
    ("statusbadge.enabled", "false"),
    ("timeout.hard.reconciliation", "0s"),
    ("timeout.reconciliation", "120s"),
    ("timeout.reconciliation.jitter", "60s"),
];

const NOTIFIED: &str = "notified.notifications.argoproj.io";

/// Changes that do not refresh an app: the key, annotations, and other fields. A field that starts
/// with `/` is a JSON pointer, and any other a jq path.
const IGNORED_UPDATES: [(&str, &[&str], &[&str]); 8] = [
    (
        "resource.customizations.ignoreResourceUpdates.all",
        &[],
        &["/status"],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.argoproj.io_Application",
        &[
            NOTIFIED,
            "argocd.argoproj.io/refresh",
            "argocd.argoproj.io/hydrate",
        ],
        &[".operation"],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.argoproj.io_Rollout",
        &[NOTIFIED],
        &[],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.autoscaling_HorizontalPodAutoscaler",
        &[
            "autoscaling.alpha.kubernetes.io/behavior",
            "autoscaling.alpha.kubernetes.io/conditions",
            "autoscaling.alpha.kubernetes.io/metrics",
            "autoscaling.alpha.kubernetes.io/current-metrics",
        ],
        &[],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.ConfigMap",
        &[
            "cluster-autoscaler.kubernetes.io/last-updated",
            "control-plane.alpha.kubernetes.io/leader",
        ],
        &[],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.apps_ReplicaSet",
        &[
            "deployment.kubernetes.io/desired-replicas",
            "deployment.kubernetes.io/max-replicas",
            "rollout.argoproj.io/desired-replicas",
        ],
        &[],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.discovery.k8s.io_EndpointSlice",
        &[],
        &["/metadata", "/endpoints", "/ports"],
    ),
    (
        "resource.customizations.ignoreResourceUpdates.Endpoints",
        &[],
        &["/metadata", "/subsets"],
    ),
];

/// What Argo CD does not watch: API groups, of which the core one is empty, and kinds.
const EXCLUSIONS: [(&str, &str); 7] = [
    (", discovery.k8s.io", "Endpoints EndpointSlice"),
    ("coordination.k8s.io", "Lease"),
    (
        "authentication.k8s.io, authorization.k8s.io",
        "SelfSubjectReview TokenReview LocalSubjectAccessReview SelfSubjectAccessReview \
         SelfSubjectRulesReview SubjectAccessReview",
    ),
    ("certificates.k8s.io", "CertificateSigningRequest"),
    ("cert-manager.io", "CertificateRequest"),
    (
        "cilium.io",
        "CiliumIdentity CiliumEndpoint CiliumEndpointSlice",
    ),
    (
        "kyverno.io, reports.kyverno.io, wgpolicyk8s.io",
        "PolicyReport ClusterPolicyReport EphemeralReport ClusterEphemeralReport AdmissionReport \
         ClusterAdmissionReport BackgroundScanReport ClusterBackgroundScanReport UpdateRequest",
    ),
];

/// The stock keys that hold lists, to which a user's entries add.
static LISTS: LazyLock<Value> = LazyLock::new(|| {
    let ignored = IGNORED_UPDATES.map(|(key, annotations, fields)| {
        let is_pointers = fields.iter().any(|field| field.starts_with('/'));
        let annotations = annotations
            .iter()
            .map(|name| format!(".metadata.annotations.\"{name}\""));
        let all = Value::list(annotations.chain(fields.iter().map(|field| (*field).to_owned())));
        (
            key,
            Value::map([(
                if is_pointers {
                    "jsonPointers"
                } else {
                    "jqPathExpressions"
                },
                all,
            )]),
        )
    });
    let exclusions = EXCLUSIONS.map(|(groups, kinds)| object! { "apiGroups": Value::list(groups.split(", ")), "kinds": Value::list(kinds.split(' ')) });
    Value::map(
        ignored
            .into_iter()
            .chain([("resource.exclusions", exclusions.into())]),
    )
});

static TEXTS: LazyLock<Value> = LazyLock::new(|| {
    Value::map(
        LISTS
            .entries()
            .iter()
            .map(|(key, list)| (key, yaml(list, Origin::NONE))),
    )
});

/// Whether `key` has stock entries, to which a user's add.
pub fn is_stock_key(key: &str) -> bool {
    LISTS.get(key).is_some()
}

/// What `text` holds, if it is a stock list. Several rules read these for every Argo CD.
pub(super) fn parsed(text: &Value) -> Option<&'static Value> {
    let (key, _) = TEXTS.entries().iter().find(|(_, stock)| stock == text)?;
    LISTS.get(key)
}

/// The stock data, given the chart's other values.
pub(super) fn data(values: &Value) -> Value {
    let mut data = Value::map(SCALARS);
    data.merge(&TEXTS);
    let domain = &values["global"]["domain"];
    data.set(
        "url",
        Value::from(format!(
            "https://{}",
            domain.as_str().unwrap_or("argocd.example.com")
        ))
        .at(domain.origin),
    );
    data.set(
        "ui.cssurl",
        (!values["configs"]["styles"].text().is_empty()).then_some("./custom/custom.styles.css"),
    );
    data
}

/// Adds the stock entries of `key` to the user's. Text that has them all stays as it is.
pub(super) fn add(key: &str, given: &mut Value) {
    let mut all = LISTS[key].clone();
    let Some(own) = parse(given)
        .ok()
        .filter(|own| own.type_name() == all.type_name())
    else {
        return;
    };
    if all.is_null() || covers(&own, &all) {
        return;
    }
    union(&mut all, &own);
    *given = yaml(&all, given.origin);
}

/// The lists that lack stock entries in `argocd_cm`, and where that comes from.
pub(super) fn lost(argocd_cm: &Value, settings: &Settings, patch: Origin) -> Vec<(Str, Origin)> {
    let mut lost = Vec::new();
    for (key, stock) in LISTS.entries() {
        let text = &argocd_cm[key.as_str()];
        let is_readable = |own: &Value| own.is_null() || own.type_name() == stock.type_name();
        if *text != TEXTS[key.as_str()]
            && parse(text).is_ok_and(|own| is_readable(&own) && !covers(&own, stock))
        {
            let removal = settings
                .without
                .items()
                .iter()
                .find(|removed| *removed.value == *key)
                .map(|removed| removed.origin);
            let emptied = settings.keys.entry(key).map_or(patch, |text| text.origin);
            lost.push((key.clone(), removal.unwrap_or(text.origin.or(emptied))));
        }
    }
    lost
}

/// Adds what is new in `more` to a list, or to each list of a map.
pub(super) fn union(all: &mut Value, more: &Value) {
    if more.is_map() {
        more.entries()
            .iter()
            .for_each(|(key, list)| union(all.entry(key), list));
    } else if more.is_list() {
        let new: Vec<_> = more
            .items()
            .iter()
            .filter(|item| !all.items().contains(item))
            .cloned()
            .collect();
        all.items_mut().extend(new);
    } else if !more.is_null() {
        *all = more.clone();
    }
}

fn covers(own: &Value, stock: &Value) -> bool {
    stock.items().iter().all(|item| own.items().contains(item))
        && stock
            .entries()
            .iter()
            .all(|(key, list)| covers(&own[key.as_str()], list))
}
