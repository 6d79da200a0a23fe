//! Pods (`ValidatePodSpec` in `pkg/apis/core/validation`).

use argosmith_model::{Value, nearest};

use super::container::{POD_FIELDS, field_path};
use super::shared::{at_most_one, exactly_one, forbid, not_negative, require, text_or, unique};
use crate::at::At;

fn containers<'a>(spec: &At<'a>) -> impl Iterator<Item = At<'a>> {
    spec.key("containers")
        .each()
        .chain(spec.key("initContainers").each())
}

pub fn spec(at: &At<'_>) {
    unique(containers(at).map(|it| it.key("name")));
    unique(at.key("volumes").each().map(|it| it.key("name")));
    unique(
        at.at("securityContext.sysctls")
            .each()
            .map(|it| it.key("name")),
    );
    forbid(&at.key("ephemeralContainers"), "when a pod is made");
    at_most_one(at, &["hostPID", "shareProcessNamespace"]);
    for init in at
        .key("initContainers")
        .each()
        .filter(|it| it["restartPolicy"] != "Always")
    {
        for field in [
            "lifecycle",
            "livenessProbe",
            "readinessProbe",
            "startupProbe",
        ] {
            forbid(
                &init.key(field),
                "in an init container without `restartPolicy: Always`",
            );
        }
    }
    if at["dnsPolicy"] == "None" {
        require(&at.at("dnsConfig.nameservers"), "with `dnsPolicy: None`");
    }
    if at["dnsConfig"]["nameservers"].items().len() > 3 {
        at.at("dnsConfig.nameservers")
            .refuse("must have at most 3 items", "remove the others");
    }
    host_ports(at);
    let spreads = Vec::from_iter(at.key("topologySpreadConstraints").each());
    for (index, spread) in spreads.iter().enumerate() {
        let is_twin = |other: &At<'_>| {
            ["topologyKey", "whenUnsatisfiable"]
                .iter()
                .all(|it| other[*it] == spread[*it])
        };
        if spreads[..index].iter().any(is_twin) {
            spread.key("topologyKey").refuse(
                "is there twice with one `whenUnsatisfiable`",
                "remove one of the two",
            );
        }
        if spread["whenUnsatisfiable"] == "ScheduleAnyway" {
            forbid(&spread.key("minDomains"), "with `ScheduleAnyway`");
        }
    }
}

fn host_ports(spec: &At<'_>) {
    let mut taken = Vec::new();
    for port in spec
        .key("containers")
        .each()
        .flat_map(|it| it.key("ports").each())
    {
        let host = port.key("hostPort");
        if !host.is_set() {
            continue;
        }
        if spec["hostNetwork"] == true && *host != port["containerPort"] {
            host.refuse("must equal `containerPort` with `hostNetwork`", "remove it");
        }
        let key = (
            host.as_i64(),
            text_or(&port.value["protocol"], "TCP"),
            port.value["hostIP"].text(),
        );
        if taken.contains(&key) {
            host.refuse(
                "is taken by another port of the pod",
                "give each port its own",
            );
        }
        taken.push(key);
    }
}

/// Each mount needs a volume of the pod, or one of `claims`, the templates of a StatefulSet.
pub fn mounts(spec: &At<'_>, claims: &[Value]) {
    let volumes = spec["volumes"].items().iter();
    let volumes = volumes.chain(claims.iter().map(|claim| &claim["metadata"]));
    let volumes = Vec::from_iter(volumes.map(|it| it["name"].text()));
    let used = containers(spec).flat_map(|it| {
        it.key("volumeMounts")
            .each()
            .chain(it.key("volumeDevices").each())
    });
    for name in used.map(|mount| mount.key("name")) {
        if name.is_set() && !volumes.contains(&name.text()) {
            let help = match nearest(name.text(), volumes.iter().copied()) {
                Some(meant) if !meant.is_empty() => format!("did you mean `{meant}`?"),
                _ => "add the volume to `volumes`, or remove the mount".into(),
            };
            name.refuse("names no volume of the pod", help);
        }
    }
}

pub fn volume(at: &At<'_>) {
    let sources = at.fields().filter(|(_, source)| source.is_map());
    at_most_one(at, &Vec::from_iter(sources.map(|(name, _)| name)));
    not_negative(&at.at("emptyDir.sizeLimit"));
    if at["ephemeral"].is_map() {
        require(&at.at("ephemeral.volumeClaimTemplate"), "");
    }
    for source in at.at("projected.sources").each() {
        at_most_one(
            &source,
            &["secret", "configMap", "downwardAPI", "serviceAccountToken"],
        );
    }
    let sources = at.at("projected.sources").each();
    let lists = sources.flat_map(|it| {
        ["secret", "configMap", "downwardAPI"].map(|kind| it.key(kind).key("items"))
    });
    unique(
        lists
            .flat_map(|items| items.each())
            .map(|item| item.key("path")),
    );
}

pub fn downward_file(at: &At<'_>) {
    exactly_one(at, &["fieldRef", "resourceFieldRef"]);
    let allowed = [
        &POD_FIELDS[..],
        &["metadata.labels", "metadata.annotations"],
    ]
    .concat();
    field_path(&at.at("fieldRef.fieldPath"), &allowed);
    if at["resourceFieldRef"].is_map() {
        require(&at.at("resourceFieldRef.containerName"), "in a volume");
    }
}

pub fn toleration(at: &At<'_>) {
    match at["operator"] == "Exists" {
        true => forbid(&at.key("value"), "with the operator `Exists`"),
        false => require(&at.key("key"), "unless the operator is `Exists`"),
    }
    if !at["tolerationSeconds"].is_null() && at["effect"] != "NoExecute" {
        at.key("tolerationSeconds").refuse(
            "needs the effect `NoExecute`",
            "remove it, or change the effect",
        );
    }
}
