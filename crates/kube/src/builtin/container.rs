//! Containers (`validateContainerCommon` in `pkg/apis/core/validation`).

use argosmith_model::arc::VARIABLE_FIELDS;
use argosmith_model::{LabelKey, Value, nearest};

use super::shared::{
    amount, at_most_one, exactly_one, exceeds, forbid, not_negative, require, unique,
};
use crate::at::{At, Sort, either};

const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
/// The fields of a pod that both a variable and a file can hold.
pub const POD_FIELDS: [&str; 3] = ["metadata.name", "metadata.namespace", "metadata.uid"];

pub fn container(at: &At<'_>) {
    unique(at.key("ports").each().map(|port| port.key("name")));
    unique(
        at.key("volumeMounts")
            .each()
            .map(|mount| mount.key("mountPath")),
    );
    for mount in at.key("volumeMounts").each() {
        at_most_one(&mount, &["subPath", "subPathExpr"]);
        if mount["mountPropagation"] == "Bidirectional"
            && at["securityContext"]["privileged"] != true
        {
            forbid(
                &mount.key("mountPropagation"),
                "in a container that is not privileged",
            );
        }
    }
    for probe in ["livenessProbe", "startupProbe"] {
        let threshold = at.key(probe).key("successThreshold");
        if threshold.as_i64().is_some_and(|it| it > 1) {
            threshold.refuse(
                "must be 1",
                "remove it; only a readiness probe can have another",
            );
        }
    }
    forbid(
        &at.at("readinessProbe.terminationGracePeriodSeconds"),
        "in a readiness probe",
    );
}

pub fn resources(at: &At<'_>) {
    // Until 1.29 a claim's resources had this type too.
    if at.is_below("volumeClaimTemplates")
        || at.is_below("volumeClaimTemplate")
        || at.object()["kind"] == "PersistentVolumeClaim"
    {
        return;
    }
    let limits = at.key("limits");
    for (name, quantity) in limits.fields().chain(at.key("requests").fields()) {
        let is_known = RESOURCES.contains(&name) || name.starts_with("hugepages-");
        if LabelKey::CHECK(name).is_err() || !is_known && !name.contains('/') {
            let help = match nearest(name, RESOURCES) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!(
                    "use {}, or a name with a domain like `nvidia.com/gpu`",
                    either(RESOURCES)
                ),
            };
            quantity.report(
                Sort::Invalid,
                format!(
                    "{} is no resource that a container can have",
                    quantity.name()
                ),
                help,
            );
        }
        not_negative(&quantity);
        if is_extended(name) && amount(&quantity).is_some_and(|it| it.fract() != 0.0) {
            quantity.refuse("must be a whole number", "ask for whole devices");
        }
    }
    for (name, request) in at.key("requests").fields() {
        let limit = limits.key(name);
        let is_exact = is_extended(name) || name.starts_with("hugepages-");
        if limits.get(name).is_some_and(Value::is_null)
            && amount(&request).is_some_and(|it| it > 0.0)
        {
            limit.refuse("is null, which is a limit of 0", "remove the key");
        } else if exceeds(&request, &limit) {
            request.refuse(
                format!("is above its limit of {}", limit.scalar_text()),
                "lower the request, or raise the limit",
            );
        } else if is_exact && (limits.get(name).is_none() || exceeds(&limit, &request)) {
            request.refuse(
                "needs a limit that equals it",
                "give only the limit, which is then the request too",
            );
        }
    }
}

fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

pub fn variable(at: &At<'_>) {
    let from = at.key("valueFrom");
    if !from.is_map() {
        return;
    }
    at_most_one(at, &["value", "valueFrom"]);
    exactly_one(
        &from,
        &[
            "secretKeyRef",
            "configMapKeyRef",
            "fieldRef",
            "resourceFieldRef",
            "fileKeyRef",
        ],
    );
    if from["fieldRef"]["fieldPath"] != "spec.host" {
        field_path(&from.at("fieldRef.fieldPath"), &VARIABLE_FIELDS);
    }
}

/// A path into the pod: one of `allowed`, or one label or annotation.
pub fn field_path(at: &At<'_>, allowed: &[&str]) {
    let entry = at
        .text()
        .strip_suffix("']")
        .and_then(|it| it.split_once("['"));
    let fits = match entry {
        Some(("metadata.labels", key)) => LabelKey::CHECK(key).is_ok(),
        Some(("metadata.annotations", key)) => LabelKey::CHECK(&key.to_lowercase()).is_ok(),
        _ => allowed.contains(&at.text()),
    };
    if at.is_set() && !fits {
        let help = format!(
            "use {}",
            either(allowed.iter().chain(&["metadata.labels['KEY']"]))
        );
        at.refuse("is no field that a pod can read here", help);
    }
}

pub fn resource_field(at: &At<'_>) {
    let resource = at.key("resource");
    let fits = match resource.text().split_once('.') {
        Some(("limits" | "requests", name)) => {
            RESOURCES.contains(&name) || name.starts_with("hugepages-")
        }
        _ => !resource.is_set(),
    };
    if !fits {
        resource.refuse(
            "is no resource of a container",
            "write one like `limits.cpu` or `requests.memory`",
        );
    }
}

pub fn security(at: &At<'_>) {
    let is_admin = at["capabilities"]["add"]
        .items()
        .iter()
        .any(|it| *it == "CAP_SYS_ADMIN");
    if at["allowPrivilegeEscalation"] == false && (at["privileged"] == true || is_admin) {
        let why = if is_admin {
            "`CAP_SYS_ADMIN`"
        } else {
            "`privileged`"
        };
        at.key("allowPrivilegeEscalation").refuse(
            format!("cannot stand beside {why}"),
            "remove one of the two",
        );
    }
}

pub fn profile(at: &At<'_>) {
    match at["type"] == "Localhost" {
        true => require(&at.key("localhostProfile"), "with the type `Localhost`"),
        false => forbid(
            &at.key("localhostProfile"),
            "unless the type is `Localhost`",
        ),
    }
}
