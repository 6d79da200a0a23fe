//! The parts of a container.

use argosmith_model::arc::{Container, Env, EnvValue, MountValue, Mounts, SecurityContext};
use argosmith_model::secrets::Secret;
use argosmith_model::{Field, Kind, List, Located, Ref, Value, object};

/// An init container or a sidecar.
pub(super) fn container(container: &Container) -> Value {
    object! {
        "name": &container.name,
        "image": &container.image,
        "imagePullPolicy": &container.image_pull_policy,
        "command": &container.command,
        "args": &container.args,
        "env": Value::from(env(&container.env)).non_empty(),
        "resources": resources(container),
        "securityContext": container.security_context.get().map(security_context),
        "restartPolicy": container.keep_running.is(false).then(|| Value::from("Always").at(container.keep_running.origin())),
        "volumeMounts": Value::from(mounts(&container.mounts)).non_empty(),
    }
    .at(container.origin())
}

/// The requests and limits of any kind that has `cpu`, `cpu_limit` and so on.
pub(super) fn resources(sized: &impl Kind) -> Value {
    let field = |name| sized.lookup(name).map(|field| field.export());
    let amounts = |[cpu, memory, storage]: [&'static str; 3]| {
        object! { "cpu": field(cpu), "memory": field(memory), "ephemeral-storage": field(storage) }
            .non_empty()
    };
    let mut limits = amounts(["cpu_limit", "memory_limit", "ephemeral_storage_limit"]);
    // A device's request is taken from its limit.
    limits.set("nvidia.com/gpu", field("gpus").filter(|gpus| *gpus != 0));
    for (name, amount) in field("extended_resources").unwrap_or_default().entries() {
        limits.set(name, amount);
    }
    object! { "requests": amounts(["cpu", "memory", "ephemeral_storage"]), "limits": limits }
        .non_empty()
}

/// Requests and limits, less those for devices.
pub(super) fn without_devices(resources: &Value) -> Value {
    let limits = resources["limits"].entries().iter();
    let limits = Value::map(limits.filter(|(name, _)| !name.contains('/')).cloned());
    object! { "requests": &resources["requests"], "limits": limits.non_empty() }.non_empty()
}

pub(super) fn variable(name: &str, value: impl Into<Value>) -> Value {
    object! { "name": name, "value": value.into() }
}

/// The name of the Secret that a field refers to, or null.
pub(super) fn secret_name(secret: &Field<Ref<Secret>>) -> Value {
    Value::from(secret.get().map(Ref::name)).at(secret.origin())
}

pub(super) fn secret_variable(
    name: impl Into<Value>,
    secret: &Field<Ref<Secret>>,
    key: impl Into<Value>,
) -> Value {
    let reference = object! { "name": secret_name(secret), "key": key.into() };
    object! { "name": name.into(), "valueFrom": object! { "secretKeyRef": reference } }
}

pub(super) fn env(env: &Field<Env>) -> Vec<Value> {
    let entry = |(name, value): (&Located<_>, &Located<EnvValue>)| {
        let from = |source| object! { "name": name, "valueFrom": source };
        match &value.value {
            EnvValue::Text(_) => object! { "name": name, "value": value },
            EnvValue::Secret(key) => secret_variable(name, &key.secret, &key.key),
            EnvValue::ConfigMap(key) => from(
                object! { "configMapKeyRef": object! { "name": &key.config_map, "key": &key.key } },
            ),
            EnvValue::Field(field) => {
                from(object! { "fieldRef": object! { "fieldPath": &field.path } })
            }
        }
    };
    env.entries().map(entry).collect()
}

pub(super) fn mount(volume: impl Into<Value>, path: impl Into<Value>) -> Value {
    object! { "name": volume.into(), "mountPath": path.into() }
}

pub(super) fn mounts(mounts: &Field<Mounts>) -> Vec<Value> {
    let entry = |(path, value): (&Located<_>, &Located<MountValue>)| match &value.value {
        MountValue::Volume(_) => mount(value, path),
        MountValue::Mount(options) => object! {
            "name": &options.volume,
            "mountPath": path,
            "subPath": &options.sub_path,
            "readOnly": &options.read_only,
        },
    };
    mounts.entries().map(entry).collect()
}

pub(super) fn security_context(context: &SecurityContext) -> Value {
    object! {
        "privileged": &context.privileged,
        "runAsUser": &context.run_as_user,
        "runAsGroup": &context.run_as_group,
        "runAsNonRoot": &context.run_as_non_root,
        "allowPrivilegeEscalation": &context.allow_privilege_escalation,
        "readOnlyRootFilesystem": &context.read_only_root_filesystem,
        "capabilities": object! { "add": &context.add_capabilities, "drop": &context.drop_capabilities }.non_empty(),
    }
    .non_empty()
}

/// A list of `name:` references.
pub(super) fn references(secrets: &Field<List<Ref<Secret>>>) -> Value {
    Value::list(
        secrets
            .items()
            .iter()
            .map(|secret| object! { "name": Value::from(secret.name()).at(secret.origin) }),
    )
    .non_empty()
}

/// Adds `item` unless the list has one of its name, so that what the user wrote wins.
pub(super) fn offer(list: &mut Vec<Value>, item: Value) {
    if list.iter().all(|other| other["name"] != item["name"]) {
        list.push(item);
    }
}
