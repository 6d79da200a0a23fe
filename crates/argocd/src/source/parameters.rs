//! Helm's `parameters`, which Argo CD passes to `--set` (`pkg/strvals` in Helm).

use argosmith_model::Value;

/// The most items that Helm lets a parameter's index make.
const MAX_INDEX: usize = 65_536;

/// Sets one parameter. None if it is not a plain path and value.
pub fn set_parameter(mut values: &mut Value, parameter: &Value) -> Option<()> {
    let value = typed(parameter)?;
    let origin = parameter["value"].origin.or(parameter.origin);
    for step in parameter["name"].text().replace("\\.", "\0").split('.') {
        let mut parts = step.split('[');
        values = values.entry(&parts.next()?.replace('\0', "."));
        values.origin = values.origin.or(origin);
        for index in parts {
            let index = index.strip_suffix(']')?.parse::<usize>().ok();
            let (index, items) = (index.filter(|at| *at <= MAX_INDEX)?, values.items_mut());
            items.resize(items.len().max(index + 1), Value::NULL);
            values = &mut items[index];
        }
    }
    *values = value.at(origin);
    Some(())
}

fn typed(parameter: &Value) -> Option<Value> {
    let text = parameter["value"].scalar_text();
    Some(match &*text.to_ascii_lowercase() {
        list if list.starts_with('{') => return None,
        _ if parameter["forceString"] == true => text.into(),
        "true" => true.into(),
        "false" => false.into(),
        "null" => Value::NULL,
        padded if padded.starts_with('0') && padded != "0" => text.into(),
        _ => text
            .parse::<i64>()
            .map_or_else(|_| text.into(), Value::from),
    })
}
