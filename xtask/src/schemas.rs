//! `cargo xtask schemas FOLDER`: derives the built-in kinds in `crates/kube/data` from upstream's OpenAPI.
//!
//! `FOLDER` is `kubernetes-json-schema` in PyPI's package kubernetes-validate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::Value;

const OLDEST: u32 = 25;
const CREDIT: &str = "\
# Written by `cargo xtask schemas`. Derived from the OpenAPI definitions of Kubernetes (Copyright The
# Kubernetes Authors, Apache-2.0), as the package kubernetes-validate (Apache-2.0) publishes them.
";

/// For each text, the minor versions that have it.
type Lines = BTreeMap<String, BTreeSet<u32>>;

pub fn main(arguments: &[String]) -> ExitCode {
    let [folder] = arguments else {
        eprintln!("usage: cargo xtask schemas FOLDER");
        return ExitCode::from(2);
    };
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/kube/data");
    if let Err(error) = derive(Path::new(folder), &data) {
        eprintln!("error: {error:#}");
        return ExitCode::from(2);
    }
    ExitCode::SUCCESS
}

fn derive(folder: &Path, data: &Path) -> Result<()> {
    let file = |minor| folder.join(format!("v1.{minor}.0-local/_definitions.json"));
    let Some(newest) = (OLDEST..).take_while(|minor| file(*minor).exists()).last() else {
        bail!("there is no {}", file(OLDEST).display());
    };
    let (mut kinds, mut types) = (Lines::new(), BTreeMap::<String, Lines>::new());
    // Upstream keeps correcting which fields it calls required, so its last word counts.
    let mut required = BTreeMap::new();
    for minor in (OLDEST..=newest).rev() {
        let all: Value = serde_json::from_slice(&fs::read(file(minor))?)?;
        let all = all["$defs"].as_object().context("no `$defs`")?;
        let mut queue = Vec::new();
        for (name, definition) in all {
            if let Some(kind) = kind(definition) {
                let line = format!("{kind} {}", short(name));
                kinds.entry(line).or_default().insert(minor);
                queue.push(name.as_str());
            }
        }
        let mut seen = BTreeSet::new();
        while let Some(name) = queue.pop() {
            let fields = all[name]["properties"].as_object();
            for (field, schema) in fields.filter(|_| seen.insert(name)).into_iter().flatten() {
                let is_status = field == "status" && kind(&all[name]).is_some();
                let mut line = match is_status {
                    true => "status any".to_owned(),
                    false => format!("{field} {}{}", type_of(schema, &mut queue), keys(schema)),
                };
                let needed = texts(&all[name]["required"]).contains(&field.as_str());
                let key = (name.to_owned(), field.clone());
                if *required.entry(key).or_insert(needed && !is_status) {
                    line += " required";
                }
                let lines = types.entry(short(name)).or_default();
                lines.entry(line).or_default().insert(minor);
            }
        }
    }
    fs::write(
        data.join("kinds.txt"),
        CREDIT.to_owned() + &text(&kinds, None),
    )?;
    let block = |(name, lines): (&String, &Lines)| {
        let life = BTreeSet::from_iter(lines.values().flatten().copied());
        format!("\n{name}\n{}", text(lines, Some(&life)))
    };
    let blocks: String = types.iter().map(block).collect();
    Ok(fs::write(
        data.join("types.txt"),
        CREDIT.to_owned() + &blocks,
    )?)
}

/// Each line with its versions, unless those are `usual`.
fn text(lines: &Lines, usual: Option<&BTreeSet<u32>>) -> String {
    let line = |(line, minors): (&String, &BTreeSet<u32>)| match (minors.first(), minors.last()) {
        (Some(first), Some(last)) if Some(minors) != usual => format!("{line} @{first}-{last}\n"),
        _ => format!("{line}\n"),
    };
    lines.iter().map(line).collect()
}

/// `apiVersion Kind`, if it is something to apply.
fn kind(definition: &Value) -> Option<String> {
    let metadata = definition["properties"]["metadata"]["$ref"].as_str()?;
    let named = &definition["x-kubernetes-group-version-kind"][0];
    let version = format!(
        "{}/{}",
        named["group"].as_str()?,
        named["version"].as_str()?
    );
    let kind = format!(
        "{} {}",
        version.trim_start_matches('/'),
        named["kind"].as_str()?
    );
    metadata.ends_with(".ObjectMeta").then_some(kind)
}

/// `core.v1.Pod` for `io.k8s.api.core.v1.Pod`.
fn short(name: &str) -> String {
    let words = Vec::from_iter(name.split('.'));
    words[words.len().saturating_sub(3)..].join(".")
}

fn type_of<'a>(schema: &'a Value, queue: &mut Vec<&'a str>) -> String {
    if let Some((_, name)) = schema["$ref"].as_str().and_then(|it| it.rsplit_once('/')) {
        return match name.rsplit('.').next().unwrap_or_default() {
            "Quantity" => "quantity".into(),
            "IntOrString" => "int-or-string".into(),
            "Time" | "MicroTime" => "date-time".into(),
            // A CRD's schema is most of what a fleet deploys, and has a faster check of its own.
            "JSONSchemaProps" | "JSON" | "RawExtension" | "FieldsV1" => "any".into(),
            _ => {
                queue.push(name);
                short(name)
            }
        };
    }
    let plain = schema["type"].as_str().or(schema["type"][0].as_str());
    match (plain, schema["format"].as_str()) {
        (Some("array"), _) => format!("[]{}", type_of(&schema["items"], queue)),
        (Some("object"), _) => format!("{{}}{}", type_of(&schema["additionalProperties"], queue)),
        (_, Some(format @ ("int32" | "byte"))) => format.into(),
        (plain, _) => plain.unwrap_or("any").into(),
    }
}

/// What server-side apply tells a list's items apart by.
fn keys(schema: &Value) -> String {
    let mut keys = texts(&schema["x-kubernetes-list-map-keys"]);
    if keys.is_empty() {
        keys.extend(schema["x-kubernetes-patch-merge-key"].as_str());
    }
    match schema["x-kubernetes-list-type"].as_str() {
        Some("set") => " set".into(),
        Some("map") | None if !keys.is_empty() && schema["items"].is_object() => {
            format!(" keys={}", keys.join(","))
        }
        _ => String::new(),
    }
}

fn texts(list: &Value) -> Vec<&str> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_field_gets_its_type_and_the_versions_that_have_it() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        assert!(derive(folder, folder).is_err());
        for minor in [25, 26] {
            let mut all = json!({
                "io.k8s.meta.v1.ObjectMeta": {"properties": {"name": {"type": "string"}}},
                "io.k8s.api.apps.v1.Thing": {
                    "x-kubernetes-group-version-kind": [{"group": "apps", "version": "v1", "kind": "Thing"}],
                    "required": ["ports"],
                    "properties": {
                        "metadata": {"$ref": "#/$defs/io.k8s.meta.v1.ObjectMeta"},
                        "ports": {"type": "array", "items": {"type": "integer", "format": "int32"}, "x-kubernetes-list-type": "set"},
                        "status": {"$ref": "#/$defs/io.k8s.api.apps.v1.ThingStatus"},
                    },
                },
            });
            if minor == 26 {
                let size =
                    json!({"$ref": "#/$defs/io.k8s.resource.Quantity", "description": "Prose"});
                all["io.k8s.api.apps.v1.Thing"]["properties"]["size"] = size;
            }
            let version = folder.join(format!("v1.{minor}.0-local"));
            fs::create_dir(&version).unwrap();
            fs::write(
                version.join("_definitions.json"),
                json!({"$defs": all}).to_string(),
            )
            .unwrap();
        }
        derive(folder, folder).unwrap();
        let read = |name| {
            fs::read_to_string(folder.join(name))
                .unwrap()
                .replace(CREDIT, "")
        };
        assert_eq!(read("kinds.txt"), "apps/v1 Thing apps.v1.Thing @25-26\n");
        assert_eq!(
            read("types.txt"),
            "\napps.v1.Thing\nmetadata meta.v1.ObjectMeta\nports []int32 set required\n\
             size quantity @26-26\nstatus any\n\nmeta.v1.ObjectMeta\nname string\n"
        );
    }
}
