//! What is left between two values: as patches, and as lines for a person.

use argosmith_model::Value;

/// The field by which a patch addresses the items of the list under `key`.
fn item_id(key: &str) -> Option<&'static str> {
    match key {
        "containers" | "initContainers" | "env" | "volumes" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        _ => None,
    }
}

/// The patches that, applied in order, turn `old` into `new`.
pub fn patches(old: &Value, new: &Value) -> Vec<Value> {
    let mut cleared = Value::NULL;
    let Some(patch) = difference(old, new, &mut cleared) else {
        return Vec::new();
    };
    [cleared, patch].into_iter().filter(Value::is_map).collect()
}

/// `cleared` gets a null for each list that must go first, since merging would not reorder it.
fn difference(old: &Value, new: &Value, cleared: &mut Value) -> Option<Value> {
    if old == new || !(old.is_map() && new.is_map()) {
        return (old != new).then(|| new.clone());
    }
    let mut patch = Value::object([]).at(new.origin);
    for (key, value) in new.entries() {
        let before = &old[key.as_str()];
        let mut inner = Value::NULL;
        let change = match item_id(key).filter(|_| before.is_list() && before != value) {
            Some(id) => by_item(key, id, before, value).or_else(|| {
                *cleared.entry(key) = Value::NULL;
                Some(value.clone())
            }),
            None => difference(before, value, &mut inner),
        };
        cleared.set(key, inner);
        if let Some(change) = change {
            *patch.entry(key) = change;
        }
    }
    for (key, _) in old
        .entries()
        .iter()
        .filter(|(key, _)| new.get(key).is_none())
    {
        *patch.entry(key) = Value::NULL;
    }
    (!patch.entries().is_empty()).then_some(patch)
}

/// A patch of only the items that differ, if that gives `new` in its order.
fn by_item(key: &str, id: &str, old: &Value, new: &Value) -> Option<Value> {
    let twin =
        |list: &Value, item: &Value| list.items().iter().find(|it| it[id] == item[id]).cloned();
    let mut items = Vec::new();
    for item in new.items() {
        let before = twin(old, item).unwrap_or_default();
        if let Some(change) = difference(&before, item, &mut Value::default()) {
            let mut addressed = Value::map([(id, &item[id])]).at(item.origin);
            addressed.merge(&change);
            items.push(addressed);
        }
    }
    for gone in old.items().iter().filter(|it| twin(new, it).is_none()) {
        items.push(Value::map([
            (id, gone[id].clone()),
            ("$patch", "delete".into()),
        ]));
    }
    let items = Value::list(items);
    let mut result = Value::map([(key, old)]);
    result.patch(&Value::map([(key, &items)]));
    (result[key] == *new).then_some(items)
}

/// A line for each place where `new` differs from `old`.
pub fn describe(path: &str, old: &Value, new: &Value, lines: &mut Vec<String>) {
    if old == new {
        return;
    }
    let inner = |step: &str| format!("{path}.{step}").trim_start_matches('.').to_owned();
    if old.is_map() && new.is_map() {
        let added = new
            .entries()
            .iter()
            .filter(|(key, _)| old.get(key).is_none());
        for (key, _) in old.entries().iter().chain(added) {
            match (old.get(key), new.get(key)) {
                // To Helm a null is not the same as no key.
                (Some(it), None) if it.is_null() => {
                    lines.push(format!("{}: null → nothing", inner(key)))
                }
                _ => describe(&inner(key), &old[key.as_str()], &new[key.as_str()], lines),
            }
        }
    } else if old.is_list() && old.items().len() == new.items().len() {
        for (index, item) in old.items().iter().enumerate() {
            describe(&inner(&index.to_string()), item, &new[index], lines);
        }
    } else {
        let show = |value: &Value| match value.to_string() {
            _ if value.is_null() => "nothing".to_owned(),
            text if text.len() > 80 => value.type_name().to_owned(),
            text => text,
        };
        lines.push(format!("{path}: {} → {}", show(old), show(new)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(old: &str, new: &str) -> Vec<String> {
        let [mut old, new] = [old, new].map(|it| argosmith_yaml::read(it).unwrap().remove(0));
        let patches = patches(&old, &new);
        patches.iter().for_each(|patch| old.patch(patch));
        assert_eq!(old, new);
        patches.iter().map(Value::to_string).collect()
    }

    #[test]
    fn a_patch_names_only_the_items_that_differ() {
        let patches = check(
            "{a: 1, containers: [{name: r, image: i}, {name: s}]}",
            "{containers: [{name: r, image: i, tty: true}, {name: s}]}",
        );
        assert_eq!(
            patches,
            [r#"{"containers":[{"name":"r","tty":true}],"a":null}"#]
        );
    }

    #[test]
    fn a_list_in_another_order_is_cleared_first() {
        let patches = check(
            "spec: {env: [{name: a}, {name: b}]}",
            "spec: {env: [{name: b}, {name: a}]}",
        );
        assert_eq!(patches[0], r#"{"spec":{"env":null}}"#);
    }
}
