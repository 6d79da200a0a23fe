//! What adds an API: CRDs (`pkg/apis/apiextensions/validation`) and APIServices.

use argosmith_model::Value;

use super::shared::{forbid, require, unique};
use crate::at::{At, Sort};

/// Holds a value to a schema of a CRD.
pub type Hold<'a> = &'a dyn Fn(&Value, &At<'_>);

/// The name must be `first.second`.
fn named(at: &At<'_>, first: &Value, second: &Value) {
    let (name, wanted) = (
        at.at("metadata.name"),
        format!("{}.{}", first.text(), second.text()),
    );
    if name.text() != wanted && !first.text().is_empty() {
        name.refuse(
            "does not follow from its `spec`",
            format!("name it `{wanted}`"),
        );
    }
}

pub fn api_service(at: &At<'_>) {
    named(at, &at["spec"]["version"], &at["spec"]["group"]);
}

pub fn custom(at: &At<'_>, hold: Hold<'_>) {
    let (group, versions) = (at.at("spec.group"), at.at("spec.versions"));
    named(at, &at["spec"]["names"]["plural"], &group);
    if group.is_set() && !group.text().contains('.') {
        group.refuse(
            "must have a dot in it",
            "use a domain such as `example.com`",
        );
    }
    if ["k8s.io", "kubernetes.io"]
        .iter()
        .any(|it| format!(".{}", group.text()).ends_with(&format!(".{it}")))
    {
        let approval = at
            .at("metadata.annotations")
            .key("api-approved.kubernetes.io");
        require(&approval, "in a group of Kubernetes' own");
    }
    unique(versions.each().map(|it| it.key("name")));
    if versions.is_set() && versions.each().filter(|it| it["storage"] == true).count() != 1 {
        versions.refuse(
            "must have exactly one version with `storage: true`",
            "mark the one to store",
        );
    }
    if at["spec"]["conversion"]["strategy"] == "Webhook" {
        require(
            &at.at("spec.conversion.webhook.clientConfig"),
            "with the strategy `Webhook`",
        );
    }
    for version in versions.each() {
        let schema = version.at("schema.openAPIV3Schema");
        if !schema.is_null() {
            structural(&schema, hold);
        }
    }
}

/// Each node of a schema must say what it is.
///
/// These nodes are most of what a fleet deploys, so they are spared the general walk.
fn structural(schema: &At<'_>, hold: Hold<'_>) {
    if !schema.is_map() && !schema.is_null() {
        return schema.mistyped("a map");
    }
    let mut is_typed = false;
    for (keyword, value) in schema.value.entries() {
        let keyword = keyword.as_str();
        let wanted = match keyword {
            "type"
            | "description"
            | "format"
            | "pattern"
            | "title"
            | "x-kubernetes-list-type"
            | "x-kubernetes-map-type" => "a string",
            "properties" | "items" | "not" | "externalDocs" => "a map",
            "required"
            | "enum"
            | "allOf"
            | "anyOf"
            | "oneOf"
            | "x-kubernetes-validations"
            | "x-kubernetes-list-map-keys" => "a list",
            "minimum" | "maximum" | "multipleOf" | "minLength" | "maxLength" | "minItems"
            | "maxItems" | "minProperties" | "maxProperties" => "a number",
            "nullable"
            | "uniqueItems"
            | "exclusiveMinimum"
            | "exclusiveMaximum"
            | "x-kubernetes-int-or-string"
            | "x-kubernetes-preserve-unknown-fields"
            | "x-kubernetes-embedded-resource" => "a boolean",
            "default" | "example" | "additionalProperties" => value.type_name(),
            // Go reads what is below these two without a care for unknown keys.
            _ if schema.is_below("items") || schema.is_below("additionalProperties") => continue,
            _ => {
                let message = format!(
                    "{} is no keyword of a CRD's schema, so the API server would drop or refuse it",
                    schema.key(keyword).name()
                );
                schema.key(keyword).report(
                    Sort::UnknownField(schema.key("type").path()),
                    message,
                    "correct it, or remove it",
                );
                continue;
            }
        };
        match keyword {
            _ if value.is_null() => {}
            _ if value.type_name() != wanted => schema.key(keyword).mistyped(wanted),
            "type" => {
                is_typed = true;
                match value.text() {
                    "string" | "object" | "integer" | "boolean" | "number" => {}
                    "array" => require(&schema.key("items"), "for an array"),
                    _ => {
                        let help =
                            "use `object`, `array`, `string`, `integer`, `number` or `boolean`";
                        schema.key("type").refuse("is no type", help);
                    }
                }
            }
            "x-kubernetes-int-or-string" | "x-kubernetes-preserve-unknown-fields" => {
                is_typed |= *value == true
            }
            "required" => (schema
                .key(keyword)
                .each()
                .filter(|it| it.as_str().is_none() && !it.is_null()))
            .for_each(|it| it.mistyped("a string")),
            "x-kubernetes-list-type" | "x-kubernetes-list-map-keys" => keyed(schema),
            "default" => hold(schema, &schema.key(keyword)),
            "x-kubernetes-validations" => {
                (schema.key(keyword).each()).for_each(|it| require(&it.key("rule"), ""))
            }
            "anyOf" | "oneOf" | "allOf" => branches(&schema.key(keyword)),
            "properties" => schema
                .key(keyword)
                .fields()
                .for_each(|(_, own)| structural(&own, hold)),
            "items" | "additionalProperties" if value.is_map() => {
                structural(&schema.key(keyword), hold)
            }
            _ => {}
        }
    }
    if !is_typed {
        schema
            .key("type")
            .missing("without `x-kubernetes-preserve-unknown-fields`");
    }
}

/// A list that says how its items are told apart.
fn keyed(schema: &At<'_>) {
    let (kind, keys) = (
        schema.key("x-kubernetes-list-type"),
        schema.key("x-kubernetes-list-map-keys"),
    );
    match kind.as_str() {
        Some("map") => require(&keys, "for a list of the type `map`"),
        None | Some("atomic" | "set") => forbid(&keys, "unless the list's type is `map`"),
        Some(_) => kind.refuse("is no type of list", "use `atomic`, `set` or `map`"),
    }
    unique(keys.each());
    let items = &schema["items"];
    for key in keys.each() {
        let is_required = items["required"].items().contains(key.value);
        if !items["properties"]
            .get(key.text())
            .is_some_and(|own| is_required || own.get("default").is_some())
        {
            key.refuse(
                "is no field that every item has",
                "name one that is required, or has a default",
            );
        }
    }
}

/// A branch may only narrow a type, but for the pair that spells out an integer or a string.
fn branches(list: &At<'_>) {
    if list.items().len() == 2 && list[0]["type"] == "integer" && list[1]["type"] == "string" {
        return;
    }
    for branch in list.each() {
        match branch.is_map() || branch.is_null() {
            true => forbid(&branch.key("type"), "in a branch"),
            false => branch.mistyped("a map"),
        }
    }
}
