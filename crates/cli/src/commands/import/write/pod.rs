//! The parts of a pod, as typed fields.

use argosmith_model::{Origin, Value};

use super::config::Config;
use super::typed::convert;
use crate::workspace::rust::{Block, Expr};

impl Config {
    /// A reference to the Secret of that name, which is declared on its first use.
    pub fn secret(&mut self, name: &Value) -> Option<Expr> {
        let mut block = Block::new("secret");
        if !block.take("name", name) {
            return None;
        }
        block.set("provider", Expr::code("Provider::Person"));
        let known = self.declarations.iter().position(|it| it.block == block);
        let id =
            known.unwrap_or_else(|| self.declare("secrets", &[name.text()], block, name.origin));
        Some(self.call(id))
    }
}

/// Converts the items of `list` up to the first that has no typed form. A patch appends the
/// rest, which keeps their order.
pub fn leading(
    block: &mut Block,
    field: &'static str,
    list: &[Value],
    convert: impl FnMut(&Value) -> Option<Expr>,
) {
    let items: Vec<_> = list.iter().map_while(convert).collect();
    if !items.is_empty() {
        block.set_at(field, items, list[0].origin);
    }
}

/// Sets a list that a patch can only replace, if all of it has a typed form.
pub fn whole(
    block: &mut Block,
    field: &'static str,
    list: &Value,
    convert: impl FnMut(&Value) -> Option<Expr>,
) {
    let items: Option<Vec<_>> = list.items().iter().map(convert).collect();
    if let Some(items) = items.filter(|items| !items.is_empty()) {
        block.set_at(field, items, list.origin);
    }
}

fn complete(block: Block) -> Option<Expr> {
    block.is_whole().then(|| block.into())
}

/// `text`, if it is a valid key of the map in `field`.
fn key(block: &Block, field: &str, text: &Value) -> Option<Expr> {
    match block.shape_of(field)? {
        argosmith_model::Shape::Map(key, _) => convert(&key, text),
        _ => None,
    }
}

pub fn resources(block: &mut Block, resources: &Value) {
    let pairs = [
        ("cpu", "cpu_limit", "cpu"),
        ("memory", "memory_limit", "memory"),
        (
            "ephemeral_storage",
            "ephemeral_storage_limit",
            "ephemeral-storage",
        ),
    ];
    for (request, limit, name) in pairs {
        block.take(request, &resources["requests"][name]);
        block.take(limit, &resources["limits"][name]);
    }
}

/// The fields that the runner and other containers have in common, but for their size.
pub fn container_fields(config: &mut Config, block: &mut Block, container: &Value) {
    env(config, block, &container["env"]);
    mounts(block, container["volumeMounts"].items());
    let context = &container["securityContext"];
    let fields = [
        ("privileged", "privileged"),
        ("run_as_user", "runAsUser"),
        ("run_as_group", "runAsGroup"),
        ("run_as_non_root", "runAsNonRoot"),
        ("allow_privilege_escalation", "allowPrivilegeEscalation"),
        ("read_only_root_filesystem", "readOnlyRootFilesystem"),
    ];
    let mut security = Block::of("security_context", context, &fields);
    let capabilities = [("add_capabilities", "add"), ("drop_capabilities", "drop")];
    security.take_all(&context["capabilities"], &capabilities);
    block.nest("security_context", security);
}

pub fn container(config: &mut Config, container: &Value) -> Option<Expr> {
    let fields = [
        ("name", "name"),
        ("image", "image"),
        ("image_pull_policy", "imagePullPolicy"),
        ("command", "command"),
        ("args", "args"),
    ];
    let mut block = Block::of("container", container, &fields);
    if !block.is_whole() {
        return None;
    }
    if container["restartPolicy"] == "Always" {
        block.set("keep_running", true);
    }
    resources(&mut block, &container["resources"]);
    container_fields(config, &mut block, container);
    Some(block.into())
}

pub fn env(config: &mut Config, block: &mut Block, variables: &Value) {
    let probe = Block::new(block.name);
    let mut seen = Vec::new();
    leading(block, "env", variables.items(), |variable| {
        if seen.contains(&variable["name"]) {
            return None;
        }
        seen.push(variable["name"].clone());
        let name = key(&probe, "env", &variable["name"])?;
        let value = match variable["valueFrom"].entries() {
            [] => Expr::from(variable["value"].as_str()?),
            [(source, from)] => complete(match source.as_str() {
                "fieldRef" => Block::of("pod_field", from, &[("path", "fieldPath")]),
                "configMapKeyRef" => {
                    let fields = [("config_map", "name"), ("key", "key")];
                    Block::of("config_map_key", from, &fields)
                }
                "secretKeyRef" => {
                    let mut key = Block::new("secret_key");
                    key.set("secret", config.secret(&from["name"])?);
                    key.take("key", &from["key"]);
                    key
                }
                _ => return None,
            })?,
            _ => return None,
        };
        Some(Expr::pair(name, value))
    });
}

pub fn mounts(block: &mut Block, mounts: &[Value]) {
    let probe = Block::new(block.name);
    leading(block, "mounts", mounts, |mount| {
        let fields = [
            ("volume", "name"),
            ("read_only", "readOnly"),
            ("sub_path", "subPath"),
        ];
        let block = Block::of("mount", mount, &fields);
        let value = match block.fields.as_slice() {
            [only] if only.name == "volume" => only.value.clone(),
            _ => complete(block)?,
        };
        Some(Expr::pair(
            key(&probe, "mounts", &mount["mountPath"])?,
            value,
        ))
    });
}

pub fn volumes(config: &mut Config, block: &mut Block, volumes: &[Value]) {
    let probe = Block::new(block.name);
    leading(block, "volumes", volumes, |volume| {
        let name = key(&probe, "volumes", &volume["name"])?;
        let (kind, source) = volume.entries().iter().find(|(key, _)| key != "name")?;
        let value = match kind.as_str() {
            "secret" => config.secret(&source["secretName"])?,
            _ => complete(volume_source(kind, source)?)?,
        };
        Some(Expr::pair(name, value))
    });
}

fn volume_source(kind: &str, source: &Value) -> Option<Block> {
    let with_flag = |mut block: Block, field, is_set: bool| {
        if is_set {
            block.set(field, true);
        }
        block
    };
    Some(match kind {
        "emptyDir" => with_flag(
            Block::of("empty_dir", source, &[("size_limit", "sizeLimit")]),
            "in_memory",
            source["medium"] == "Memory",
        ),
        "hostPath" => with_flag(
            Block::of("host_path", source, &[("path", "path")]),
            "create",
            source["type"] == "DirectoryOrCreate",
        ),
        "persistentVolumeClaim" => {
            let fields = [("name", "claimName"), ("read_only", "readOnly")];
            Block::of("claim", source, &fields)
        }
        "configMap" => Block::of("config_map", source, &[("name", "name")]),
        "ephemeral" => claim(&source["volumeClaimTemplate"]["spec"]),
        _ => return None,
    })
}

pub fn claim(spec: &Value) -> Block {
    let size = [("size", "storage")];
    let mut block = Block::of("ephemeral_claim", &spec["resources"]["requests"], &size);
    block.take("storage_class", &spec["storageClassName"]);
    if spec["accessModes"] != Value::from(["ReadWriteOnce"]) {
        block.take("access_modes", &spec["accessModes"]);
    }
    block
}

/// Where a pod may run: the fields that pools, listeners and the controller share.
pub fn placement(block: &mut Block, pod: &Value) {
    block.take("node_selector", &pod["nodeSelector"]);
    let tolerations = pod["tolerations"].items().iter().map(toleration);
    if let Some(tolerations) = tolerations.collect::<Option<Vec<_>>>() {
        let origin: Origin = pod["tolerations"].origin;
        block.take("tolerations", &Value::from(tolerations).at(origin));
    }
    block.take("priority_class", &pod["priorityClassName"]);
}

/// `key=value:Effect`, if that gives back just these fields.
fn toleration(toleration: &Value) -> Option<String> {
    let mut text = toleration["key"].as_str().unwrap_or("*").to_owned();
    match (toleration["operator"].text(), toleration.get("value")) {
        ("Equal", Some(value)) => text += &format!("={}", value.as_str()?),
        ("Exists", None) => {}
        _ => return None,
    }
    if let Some(effect) = toleration["effect"].as_str() {
        text += &format!(":{effect}");
    }
    toleration
        .get("tolerationSeconds")
        .is_none()
        .then_some(text)
}
