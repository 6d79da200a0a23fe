//! ConfigMaps, Secrets, claims, volumes and quotas (`pkg/apis/core/validation`).

use argosmith_model::Value;

use super::shared::{amount, exceeds, forbid, not_negative, require};
use crate::at::{At, Sort, either};
use crate::forms::base64_length;

const MAX_DATA_BYTES: usize = 1 << 20;

/// `plain` and `encoded` are the two maps that hold an object's data.
fn size(at: &At<'_>, plain: &Value, encoded: &Value) {
    let decoded = encoded
        .entries()
        .iter()
        .filter(|(key, _)| plain.get(key).is_none());
    let decoded = decoded.filter_map(|(_, value)| base64_length(value.text()));
    let bytes: usize = decoded
        .chain(plain.entries().iter().map(|(_, value)| value.text().len()))
        .sum();
    if bytes > MAX_DATA_BYTES {
        let message = format!(
            "it holds {} KiB, and may hold {} KiB",
            bytes >> 10,
            MAX_DATA_BYTES >> 10
        );
        at.report(Sort::Invalid, message, "split it");
    }
}

pub fn config_map(at: &At<'_>) {
    size(at, &at["data"], &at["binaryData"]);
    for (_, twin) in at
        .key("binaryData")
        .fields()
        .filter(|(key, _)| at["data"].get(key).is_some())
    {
        twin.refuse("is in `data` too", "remove one of the two");
    }
}

pub fn secret(at: &At<'_>) {
    size(at, &at["stringData"], &at["data"]);
    let kind = at["type"].text();
    let needed: &[&[&str]] = match kind.strip_prefix("kubernetes.io/").unwrap_or_default() {
        "tls" => &[&["tls.crt"], &["tls.key"]],
        "dockerconfigjson" => &[&[".dockerconfigjson"]],
        "dockercfg" => &[&[".dockercfg"]],
        "basic-auth" => &[&["username", "password"]],
        "ssh-auth" => &[&["ssh-privatekey"]],
        "service-account-token" => {
            let account = at
                .at("metadata.annotations")
                .key("kubernetes.io/service-account.name");
            return require(&account, "for a Secret of its type");
        }
        _ => &[],
    };
    let has = |key: &&str| at["data"].get(key).or(at["stringData"].get(key)).is_some();
    for keys in needed.iter().filter(|keys| !keys.iter().any(has)) {
        at.key("type").refuse(
            format!("needs the key {}", either(*keys)),
            "add the key, or use the type `Opaque`",
        );
    }
    let docker = at.key("stringData").key(".dockerconfigjson");
    let is_json =
        |text| serde_json::from_str::<Value>(text).is_ok_and(|it| it.is_map() || it.is_null());
    if kind == "kubernetes.io/dockerconfigjson" && docker.as_str().is_some_and(|it| !is_json(it)) {
        docker.refuse(
            "is not a map in JSON",
            "give the text of Docker's `config.json`",
        );
    }
}

fn storage(at: &At<'_>, modes: &At<'_>) {
    if at.is_null() {
        at.missing("");
    } else if amount(at).is_some_and(|it| it <= 0.0) {
        at.refuse("must be more than 0", "write a size like \"8Gi\"");
    }
    if modes.items().iter().any(|it| *it == "ReadWriteOncePod")
        && modes.items().iter().any(|it| *it != "ReadWriteOncePod")
    {
        modes.refuse(
            "has `ReadWriteOncePod` beside another mode",
            "keep one of them",
        );
    }
}

pub fn claim(spec: &At<'_>) {
    storage(
        &spec.at("resources.requests.storage"),
        &spec.key("accessModes"),
    );
}

pub fn volume(spec: &At<'_>) {
    storage(&spec.at("capacity.storage"), &spec.key("accessModes"));
    let is_source = |(name, value): &(&str, At<'_>)| {
        value.is_map() && !matches!(*name, "capacity" | "claimRef" | "nodeAffinity")
    };
    if spec.fields().filter(is_source).count() != 1 {
        spec.refuse(
            "must have exactly one source",
            "give one such as `csi`, `nfs` or `local`",
        );
    }
    if spec["local"].is_map() {
        require(&spec.at("nodeAffinity.required"), "for a local volume");
    }
}

pub fn quota(spec: &At<'_>) {
    const PLAIN: &str = "configmaps cpu ephemeral-storage limits.cpu limits.ephemeral-storage limits.memory memory \
        persistentvolumeclaims pods replicationcontrollers requests.cpu requests.ephemeral-storage requests.memory \
        requests.storage resourcequotas secrets services services.loadbalancers services.nodeports";
    for (name, quantity) in spec.key("hard").fields() {
        not_negative(&quantity);
        if !name.contains('/')
            && !name.contains("hugepages-")
            && !PLAIN.split(' ').any(|it| it == name)
        {
            let help = match argosmith_model::nearest(name, PLAIN.split(' ')) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "count other objects like `count/deployments.apps`".into(),
            };
            quantity.report(
                Sort::Invalid,
                format!("{} is nothing that a quota can limit", quantity.name()),
                help,
            );
        }
    }
}

pub fn limit_range(at: &At<'_>) {
    let kind = at.key("type");
    match kind.text() {
        "Pod" => ["default", "defaultRequest"]
            .into_iter()
            .map(|it| at.key(it))
            .filter(|it| !it.entries().is_empty())
            .for_each(|it| forbid(&it, "with the type `Pod`")),
        "" | "Container" | "PersistentVolumeClaim" => {}
        other if other.contains('/') => {}
        _ => kind.refuse(
            "is no type of limit",
            "use `Container`, `Pod` or `PersistentVolumeClaim`",
        ),
    }
    let order = ["min", "defaultRequest", "default", "max"];
    for (index, lower) in order.into_iter().enumerate() {
        for (name, quantity) in at.key(lower).fields() {
            if let Some(upper) = order[index + 1..]
                .iter()
                .find(|upper| exceeds(&quantity, &at[**upper][name]))
            {
                quantity.refuse(
                    format!("is above `{upper}`"),
                    "lower it, or raise the other",
                );
            }
        }
    }
}
