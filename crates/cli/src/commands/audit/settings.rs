//! Argo CD's settings, wherever a file has some: in a ConfigMap, a patch of one, a generator of
//! Kustomize or the values of the chart.

use argosmith_argocd::{Checkout, File};
use argosmith_model::{RepoPath, Value, object};
use argosmith_plan::settings::{CONFIG_MAPS, SECTIONS};

/// Those in `file`, each as the chart would take them.
pub fn in_file(checkout: &Checkout, file: &File) -> Vec<Value> {
    let is_of_argocd = || file.path.contains("argo") || file.mentions("argo");
    let (mut found, mut pending) = (Vec::new(), Vec::new());
    if CONFIG_MAPS.iter().any(|name| file.mentions(name))
        || file.mentions("configs:") && is_of_argocd()
    {
        pending.extend(file.documents().into_iter().flatten().cloned());
    }
    while let Some(value) = pending.pop() {
        let configs = &value["configs"];
        if value["kind"] == "ConfigMap" {
            found.extend(section(&value["metadata"]["name"], value["data"].clone()));
        } else if configs["cm"].is_map() || configs["rbac"].is_map() {
            found.push(value);
        } else if value["kind"] != "CustomResourceDefinition" {
            for generator in value["configMapGenerator"].items() {
                let data = generated(checkout, RepoPath::parent(&file.path), generator);
                found.extend(section(&generator["name"], data));
            }
            for text in [&value["patch"], &value["values"]] {
                pending.extend(argosmith_yaml::read_embedded(text).unwrap_or_default());
            }
            pending.extend(value.entries().iter().map(|(_, inner)| inner.clone()));
            pending.extend_from_slice(value.items());
        }
    }
    found
}

fn section(name: &Value, data: Value) -> Option<Value> {
    let at = CONFIG_MAPS.iter().position(|it| name == it)?;
    Some(object! { "configs": Value::map([(SECTIONS[at], data)]) })
}

fn generated(checkout: &Checkout, folder: &str, generator: &Value) -> Value {
    let mut data = object! {};
    for literal in generator["literals"].items() {
        if let Some((key, text)) = literal.text().split_once('=') {
            data.set(
                key,
                Value::from(text.trim_matches(['"', '\''])).at(literal.origin),
            );
        }
    }
    for entry in generator["files"].items().iter().map(Value::text) {
        let (key, name) = entry
            .split_once('=')
            .unwrap_or((RepoPath::name(entry), entry));
        let file = RepoPath::resolve(folder, name).and_then(|path| checkout.file(&path));
        if let Some(file) = file
            && let Ok(text) = file.text()
        {
            // A block of YAML starts below its key, and so does this.
            data.set(key, Value::from(text).at(file.line(0)));
        }
    }
    data
}
