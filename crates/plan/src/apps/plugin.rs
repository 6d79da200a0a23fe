//! Config management plugins: the sidecar and the configuration of each.

use argosmith_model::apps::ConfigManagementPlugin;
use argosmith_model::{Field, List, Text, Value, object};

use super::source::pairs;
use crate::clusters::PlannedInstance;

/// The chart's name for it.
const CONFIG_MAP: &str = "argocd-cmp-cm";

/// The name by which an Application asks for `plugin`.
pub fn plugin_name(plugin: &ConfigManagementPlugin) -> String {
    match plugin.version.get() {
        Some(version) => format!("{}-{version}", plugin.name.text()),
        None => plugin.name.text().into(),
    }
}

/// What the argo-cd chart needs for the plugins of `instance`; null if it has none.
pub fn plugin_values(instance: &PlannedInstance) -> Value {
    let plugins = instance.argocd.plugins.items();
    if plugins.is_empty() {
        return Value::NULL;
    }
    let specs = Value::map(
        plugins
            .iter()
            .map(|plugin| (plugin.name.text(), spec(plugin))),
    );
    let sidecars = Value::list(
        plugins
            .iter()
            .map(|plugin| escape_templates(&sidecar(plugin))),
    );
    object! {
        "configs": object! { "cmp": object! { "create": true, "plugins": specs } },
        "repoServer": object! { "extraContainers": sidecars, "volumes": volumes(instance) },
    }
}

/// The same without the chart: the ConfigMap, and a patch for the repo server's Deployment.
pub fn plugin_objects(instance: &PlannedInstance) -> Option<(Value, Value)> {
    let plugins = instance.argocd.plugins.items();
    let file = |plugin: &ConfigManagementPlugin| {
        let document = object! {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "ConfigManagementPlugin",
            "metadata": object! { "name": &plugin.name },
            "spec": spec(plugin),
        };
        (
            format!("{}.yaml", plugin.name.text()),
            argosmith_yaml::write(&document),
        )
    };
    let config_map = object! {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": object! { "name": CONFIG_MAP },
        "data": Value::map(plugins.iter().map(|plugin| file(plugin))),
    };
    let pod = object! { "containers": Value::list(plugins.iter().map(|plugin| sidecar(plugin))), "volumes": volumes(instance) };
    let patch = object! {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": object! { "name": "argocd-repo-server" },
        "spec": object! { "template": object! { "spec": pod } },
    };
    (!plugins.is_empty()).then_some((config_map, patch))
}

fn spec(plugin: &ConfigManagementPlugin) -> Value {
    let command =
        |words: &Field<List<Text>>| object! { "command": words.value().non_empty() }.non_empty();
    object! {
        "version": &plugin.version,
        "init": command(&plugin.init),
        "generate": command(&plugin.generate),
        "discover": plugin.discover.is_set().then(|| object! { "find": object! { "glob": &plugin.discover } }),
        "preserveFileMode": plugin.preserve_file_mode.is(false).then_some(true),
        "provideGitCreds": plugin.provide_git_credentials.is(false).then_some(true),
    }
}

fn sidecar(plugin: &ConfigManagementPlugin) -> Value {
    let name = plugin.name.text();
    let mount = |volume: &str, path: &str| object! { "name": volume, "mountPath": path };
    let mut config = mount(CONFIG_MAP, "/home/argocd/cmp-server/config/plugin.yaml");
    config.set("subPath", format!("{name}.yaml"));
    let mut container = object! {
        "name": format!("cmp-{name}"),
        "image": &plugin.image,
        "command": ["/var/run/argocd/argocd-cmp-server"],
        "env": pairs(&plugin.env.value()),
        "resources": object! {
            "requests": object! { "cpu": &plugin.cpu, "memory": &plugin.memory }.non_empty(),
            "limits": object! { "memory": &plugin.memory }.non_empty(),
        }
        .non_empty(),
        "securityContext": object! {
            "runAsNonRoot": true,
            "runAsUser": 999,
            "allowPrivilegeEscalation": false,
            "capabilities": object! { "drop": ["ALL"] },
            "seccompProfile": object! { "type": "RuntimeDefault" },
        },
        "volumeMounts": [
            mount("var-files", "/var/run/argocd"),
            mount("plugins", "/home/argocd/cmp-server/plugins"),
            config,
            mount(&format!("cmp-{name}-tmp"), "/tmp"),
        ],
    };
    if plugin.container.is_set() {
        container.patch(&plugin.container.value());
    }
    container
}

/// Each sidecar has its own `/tmp`, so that one cannot reach another's checkouts.
fn volumes(instance: &PlannedInstance) -> Value {
    let config = object! { "name": CONFIG_MAP, "configMap": object! { "name": CONFIG_MAP } };
    let plugins = instance.argocd.plugins.items().iter();
    let scratch = plugins.map(|plugin| object! { "name": format!("cmp-{}-tmp", plugin.name.text()), "emptyDir": Value::object([]) });
    Value::list([config].into_iter().chain(scratch))
}

/// The chart runs `extraContainers` through `tpl`. Backticks survive any quoting that `toYaml` adds.
fn escape_templates(value: &Value) -> Value {
    value.map_text(&|text| Some(text.replace("{{", "{{`{{`}}")))
}
