//! The objects that a tool printed: what may not be committed, and the file that each goes in.

use std::collections::BTreeMap;

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::apps::Render;

use crate::tools::fault;

/// Argo CD's default for `reposerver.max.combined.directory.manifests.size`.
const MAX_FOLDER_BYTES: usize = 10_000_000;
/// Leaves room under the 255 bytes that file systems allow.
const MAX_STEM: usize = 120;

/// The objects in a tool's output, with lists opened.
pub fn parse(text: &str) -> Result<Vec<Value>> {
    let documents = argosmith_yaml::read(text)
        .map_err(|error| fault(format!("its output is not YAML: {error}")))?;
    let mut objects = Vec::new();
    for document in documents {
        match document["kind"].text().ends_with("List") && document.get("items").is_some() {
            true => objects.extend_from_slice(document["items"].items()),
            false => objects.push(document),
        }
    }
    objects.retain(|object| !object.clone().non_empty().is_null());
    match objects
        .iter()
        .find(|object| object["kind"].text().is_empty())
    {
        Some(object) => Err(fault(format!(
            "its output has {} without a `kind`",
            object.type_name()
        ))),
        None => Ok(objects),
    }
}

/// Fails if a Secret that is not listed in `public` holds data. No value reaches the message.
pub fn refuse_secret_data(objects: &[Value], public: &[String]) -> Result<()> {
    let mut found = Vec::new();
    for object in objects {
        let is_secret = object["kind"] == "Secret" && object["apiVersion"] == "v1";
        let data = object["data"]
            .entries()
            .iter()
            .chain(object["stringData"].entries());
        let filled = data.filter(|(_, value)| !value.is_null() && *value != "");
        let keys: Vec<&str> = filled.map(|(key, _)| key.as_str()).collect();
        if is_secret && !keys.is_empty() && !public.iter().any(|public| public == name(object)) {
            found.push(format!("`{}` ({})", name(object), keys.join(", ")));
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    Err(fault(format!(
        "rendering would commit the data of the Secret {}\n\
         Point the app at a Secret that already exists (charts often call that `existingSecret`), or \
         set `render = false`. If nothing in it is secret, name it in the app's `public_secrets`.",
        found.join(" and the Secret ")
    )))
}

/// Fails if the app would write the ConfigMap that holds Argo CD's settings.
pub fn refuse_argocd_cm(objects: &[Value], render: &Render) -> Result<()> {
    let is_it = |object: &Value| {
        let namespace = object["metadata"]["namespace"]
            .as_str()
            .unwrap_or(&render.namespace);
        object["kind"] == "ConfigMap"
            && name(object) == "argocd-cm"
            && render.argocd_namespace.as_deref() == Some(namespace)
    };
    if !objects.iter().any(is_it) {
        return Ok(());
    }
    Err(fault(
        "it renders argocd-cm, which would replace Argo CD's generated settings and health checks\n\
         Leave that ConfigMap out, and move its keys to `argocd!(settings = …)`."
            .to_owned(),
    ))
}

/// Fails if two runs of one chart differ. No value reaches the message.
pub fn refuse_unstable(first: &[Value], second: &[Value]) -> Result<()> {
    let place = match first.iter().zip(second).find(|(a, b)| a != b) {
        // The name is no help where the name is what changes.
        Some((a, b)) if name(a) != name(b) => format!("the name of a {}", a["kind"].text()),
        Some((a, b)) => {
            let path = first_difference(a, b);
            format!(
                "`{}` of the {} `{}`",
                path.trim_start_matches('.'),
                a["kind"].text(),
                name(a)
            )
        }
        None if first.len() != second.len() => "the number of objects".to_owned(),
        None => return Ok(()),
    };
    Err(fault(format!(
        "the chart's output changes from run to run, in {place}\n\
         The chart makes up a random value, a certificate or a date, so the committed files could \
         never be current. Give it that value in `values`, or set `render = false`."
    )))
}

fn first_difference(a: &Value, b: &Value) -> String {
    if let Some((key, value)) = a
        .entries()
        .iter()
        .find(|(key, value)| *value != b[key.as_str()])
    {
        return format!(".{key}{}", first_difference(value, &b[key.as_str()]));
    }
    match a
        .items()
        .iter()
        .enumerate()
        .find(|(index, item)| **item != b[*index])
    {
        Some((index, item)) => format!("[{index}]{}", first_difference(item, &b[index])),
        None => String::new(),
    }
}

/// The text of each file by its name, `<kind>-<name>.yaml`.
///
/// A file's name depends on its object alone. Objects that get the same name share the file.
pub fn files(objects: Vec<Value>, namespace: &str) -> BTreeMap<String, String> {
    let mut groups: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for object in objects {
        let mut stem = format!("{}-{}", object["kind"].text(), name(&object));
        let elsewhere = object["metadata"]["namespace"].text();
        if !elsewhere.is_empty() && elsewhere != namespace {
            stem = format!("{stem}.{elsewhere}");
        }
        let portable = |letter: char| match letter {
            'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '.' => letter.to_ascii_lowercase(),
            _ => '_',
        };
        let stem: String = stem.chars().map(portable).take(MAX_STEM).collect();
        groups.entry(stem + ".yaml").or_default().push(object);
    }
    let text = |(name, objects): (String, Vec<Value>)| (name, argosmith_yaml::write_all(&objects));
    groups.into_iter().map(text).collect()
}

/// A warning if Argo CD, with its default settings, would refuse a folder of these files.
pub fn size_warning(files: &BTreeMap<String, String>) -> Option<String> {
    let size: usize = files.values().map(String::len).sum();
    (size > MAX_FOLDER_BYTES).then(|| {
        "it renders to more than the 10 MB that Argo CD reads from a folder by default\n\
         Raise `reposerver.max.combined.directory.manifests.size`, or set `render = false`."
            .to_owned()
    })
}

fn name(object: &Value) -> &str {
    let metadata = &object["metadata"];
    metadata["name"]
        .as_str()
        .unwrap_or(metadata["generateName"].text())
}

#[cfg(test)]
mod tests {
    use argosmith_model::object;

    use super::*;

    #[test]
    fn a_files_name_is_plain_and_twins_by_case_share_it() {
        let role = |name| object! { "kind": "Role", "metadata": object! { "name": name } };
        let files = files(["Edit", "edit", "/../../x\\y"].map(role).into(), "web");
        assert!(files.keys().eq(["role-_.._.._x_y.yaml", "role-edit.yaml"]));
        assert_eq!(files["role-edit.yaml"].matches("kind: Role").count(), 2);
    }
}
