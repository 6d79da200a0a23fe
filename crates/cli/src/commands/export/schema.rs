//! The JSON Schema of what `export` prints.

use argosmith_model::{KindInfo, Shape, doc_text, kinds};
use argosmith_plan::EXPORT_FORMAT;
use schemars::consts::meta_schemas::DRAFT2020_12;
use schemars::{Schema, json_schema};
use serde_json::Map;

/// The schema. No field is required, since another layer may supply it.
pub fn schema() -> Schema {
    let kinds = kinds();
    let declared = kinds.iter().filter(|kind| kind.declared);
    let declarations = members(declared.map(|kind| {
        (
            kind.name,
            json_schema!({ "type": "array", "items": of(&Shape::Block(kind)) }),
        )
    }));
    json_schema!({
        "$schema": DRAFT2020_12,
        "title": "Argosmith fleet",
        "type": "object",
        "required": ["format", "declarations"],
        "properties": {
            "format": { "const": EXPORT_FORMAT },
            "declarations": { "type": "object", "properties": declarations, "additionalProperties": false },
        },
        "$defs": members(kinds.iter().map(|kind| (kind.type_name, definition(kind)))),
    })
}

fn members<'a>(schemas: impl Iterator<Item = (&'a str, Schema)>) -> Map<String, serde_json::Value> {
    schemas
        .map(|(name, schema)| (name.into(), schema.into()))
        .collect()
}

fn definition(kind: &KindInfo) -> Schema {
    let fields = kind.fields.iter().map(|field| {
        let mut schema = of(&(field.shape)());
        schema.insert("description".into(), doc_text(field.docs).into());
        (field.name, schema)
    });
    json_schema!({
        "description": doc_text(kind.docs),
        "type": "object",
        "properties": members(fields),
        "additionalProperties": false,
    })
}

fn of(shape: &Shape) -> Schema {
    match shape {
        Shape::Bool => json_schema!({ "type": "boolean" }),
        Shape::Int(min, max) => json_schema!({ "type": "integer", "minimum": min, "maximum": max }),
        Shape::Text(text) => json_schema!({ "type": "string", "title": text.name }),
        Shape::Range => json_schema!({
            "type": "object",
            "required": ["min"],
            "properties": { "min": { "type": "integer" }, "max": { "type": "integer" } },
        }),
        Shape::Choice(choice) => {
            json_schema!({ "enum": choice.variants.iter().map(|variant| variant.text).collect::<Vec<_>>() })
        }
        Shape::List(item) => json_schema!({ "type": "array", "items": of(item) }),
        Shape::Map(_, value) => {
            json_schema!({ "type": "object", "additionalProperties": of(value) })
        }
        Shape::Block(kind) => json_schema!({ "$ref": format!("#/$defs/{}", kind.type_name) }),
        Shape::Reference(kind) => json_schema!({ "anyOf": [
            { "type": "string" },
            {
                "type": "object",
                "required": ["kind", "name"],
                "properties": { "kind": { "const": kind.name }, "name": { "type": "string" } },
            },
        ] }),
        Shape::Values => json_schema!({}),
        Shape::Either(forms) => json_schema!({ "anyOf": forms.iter().map(of).collect::<Vec<_>>() }),
    }
}
