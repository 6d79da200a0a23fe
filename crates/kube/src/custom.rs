//! What the API server does to a custom resource before it validates it (`pkg/apiserver/schema/defaulting`
//! in apiextensions-apiserver).

use argosmith_model::{Data, Value};

use crate::at::At;

/// Server-side apply skips the step that drops nulls, so validation meets each one that has no default.
pub fn refuse_nulls(schema: &Value, at: &At<'_>, is_root: bool) {
    let (properties, others) = (&schema["properties"], &schema["additionalProperties"]);
    for (key, field) in at
        .fields()
        .filter(|(key, _)| !is_root || *key != "metadata")
    {
        let own = properties.get(key).unwrap_or(others);
        let is_typed = !own["type"].is_null() || own["x-kubernetes-int-or-string"] == true;
        if field.is_null() && is_typed && own["nullable"] != true && own.get("default").is_none() {
            field.refuse(
                "is null, which server-side apply does not drop",
                "leave the field out, give it a value, or sync the app without server-side apply",
            );
        }
        refuse_nulls(own, &field, false);
    }
    at.each()
        .for_each(|item| refuse_nulls(&schema["items"], &item, false));
}

/// `value` with its schema's defaults, and without the nulls that its schema does not allow.
pub fn defaulted(schema: &Value, value: &Value) -> Value {
    let value = match schema.get("default") {
        Some(default) if value.is_null() && schema["nullable"] != true => default,
        _ => value,
    };
    match &value.data {
        Data::List(items) if schema["items"].is_map() => {
            Vec::from_iter(items.iter().map(|item| defaulted(&schema["items"], item))).into()
        }
        Data::Map(entries) => {
            let (properties, others) = (&schema["properties"], &schema["additionalProperties"]);
            let given = entries.iter().filter_map(|(key, field)| {
                let Some(own) = properties.get(key).or(others.is_map().then_some(others)) else {
                    return Some((key, field.clone()));
                };
                let field = defaulted(own, field);
                (!field.is_null() || own["nullable"] == true).then_some((key, field))
            });
            let absent = properties.entries().iter().filter_map(|(key, own)| {
                let default = own.get("default").filter(|_| value.get(key).is_none())?;
                Some((key, defaulted(own, default)))
            });
            Value::map(given.chain(absent))
        }
        _ => value.clone(),
    }
}
