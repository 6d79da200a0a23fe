//! Reads the files in `data/`. A type is decoded only when an object has it.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::{LazyLock, OnceLock};

use argosmith_model::{Value, object};

/// The oldest minor version of Kubernetes in the data.
pub const OLDEST: u32 = 25;

/// A kind in one API version.
pub struct Kind {
    pub api: &'static str,
    pub kind: &'static str,
    /// The name of its type.
    pub name: &'static str,
    /// The minor versions of Kubernetes that have it.
    pub minors: RangeInclusive<u32>,
}

impl Kind {
    /// Alpha APIs are off by default, and so are the beta APIs that came after 1.23, but for one.
    pub fn is_on_by_default(&self) -> bool {
        let is_old = *self.minors.start() == OLDEST || self.api.starts_with("flowcontrol.");
        !self.api.contains("alpha") && (is_old || !self.api.contains("beta"))
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    (text.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn minors(word: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = word.strip_prefix('@')?.split_once('-')?;
    Some(first.parse().ok()?..=last.parse().ok()?)
}

pub fn kinds() -> &'static [Kind] {
    static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
        let kind = |line: &'static str| {
            let mut words = line.split(' ');
            Some(Kind {
                api: words.next()?,
                kind: words.next()?,
                name: words.next()?,
                minors: minors(words.next()?)?,
            })
        };
        lines(include_str!("../../data/kinds.txt"))
            .filter_map(kind)
            .collect()
    });
    &KINDS
}

/// The newest minor version of Kubernetes in the data.
pub fn newest() -> u32 {
    static NEWEST: LazyLock<Option<u32>> =
        LazyLock::new(|| kinds().iter().map(|it| *it.minors.end()).max());
    NEWEST.unwrap_or(OLDEST)
}

static GROUPS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let group = |kind: &Kind| kind.api.split_once('/').map_or("", |(group, _)| group);
    kinds().iter().map(group).chain(["extensions"]).collect()
});

pub fn groups<'a>() -> impl Iterator<Item = &'a str> {
    GROUPS.iter().copied()
}

pub fn has_group(group: &str) -> bool {
    GROUPS.contains(group)
}

/// Whether it is one of the APIs that went before [`OLDEST`], and that charts still have.
pub fn is_retired(api: &str) -> bool {
    let groups =
        "apiextensions.k8s.io apps autoscaling batch extensions policy rbac.authorization.k8s.io";
    (api.split_once('/')).is_some_and(|(group, version)| {
        version.contains("beta") && groups.split(' ').any(|it| it == group)
    })
}

/// The lines about one type, and its schema in each version.
struct Type {
    fields: &'static str,
    constraints: &'static str,
    schemas: Vec<OnceLock<Value>>,
}

fn blocks(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    text.split("\n\n")
        .skip(1)
        .filter_map(|block| block.split_once('\n'))
}

static TYPES: LazyLock<HashMap<&str, Type>> = LazyLock::new(|| {
    let constraints = blocks(include_str!("../../data/constraints.txt"));
    let constraints =
        constraints.flat_map(|(names, lines)| names.split(' ').map(move |name| (name, lines)));
    let constraints = HashMap::<_, _>::from_iter(constraints);
    let one = |(name, fields)| {
        let constraints = constraints.get(name).copied().unwrap_or_default();
        let schemas = vec![OnceLock::new(); (newest() - OLDEST + 1) as usize];
        (
            name,
            Type {
                fields,
                constraints,
                schemas,
            },
        )
    };
    blocks(include_str!("../../data/types.txt"))
        .map(one)
        .collect()
});

/// The schema of the type `name` in Kubernetes 1.`minor`, with the keywords of a CRD's.
///
/// `$ref` names another type, and `data/constraints.txt` explains the further ones.
pub fn definition(name: &str, minor: u32) -> Option<&'static Value> {
    let found = TYPES.get(name)?;
    let schema = found.schemas.get(minor.checked_sub(OLDEST)? as usize)?;
    Some(schema.get_or_init(|| decode(found, minor)))
}

fn decode(found: &Type, minor: u32) -> Value {
    let mut properties = Value::NULL;
    let mut required = Vec::new();
    let applies = |line: &&str| {
        let range = line.rsplit(' ').next().and_then(minors);
        range.is_none_or(|it| it.contains(&minor))
    };
    for line in lines(found.fields).filter(applies) {
        let mut words = line.split(' ');
        let field = words.next().unwrap_or_default();
        properties.set(field, of_type(words.next().unwrap_or_default()));
        constrain(field, properties.entry(field), words, &mut required);
    }
    for line in lines(found.constraints).filter(applies) {
        let mut words = line.split(' ');
        for field in words.next().unwrap_or_default().split(',') {
            if properties.get(field).is_some() {
                constrain(field, properties.entry(field), words.clone(), &mut required);
            }
        }
    }
    object! { "type": "object", "properties": properties, "required": Value::list(required) }
}

fn of_type(name: &str) -> Value {
    if let Some(items) = name.strip_prefix("[]") {
        return object! { "type": "array", "items": of_type(items) };
    }
    if let Some(values) = name.strip_prefix("{}") {
        return object! { "type": "object", "additionalProperties": of_type(values) };
    }
    match name {
        "any" => object! { "x-kubernetes-preserve-unknown-fields": true },
        "int-or-string" => object! { "x-kubernetes-int-or-string": true },
        "int32" => object! { "type": "integer", "format": name },
        "byte" | "date-time" => object! { "type": "string", "format": name },
        _ if name.contains('.') => object! { "$ref": name },
        _ => object! { "type": name },
    }
}

fn constrain<'a>(
    field: &'a str,
    schema: &mut Value,
    words: impl Iterator<Item = &'a str>,
    required: &mut Vec<&'a str>,
) {
    for word in words.filter(|word| !word.starts_with('@')) {
        let (keyword, argument) = word.split_once('=').unwrap_or((word, ""));
        let list = || Value::list(argument.split(','));
        match keyword {
            "required" => required.push(field),
            "optional" => required.retain(|it| *it != field),
            "set" => schema.set("x-kubernetes-list-type", "set"),
            "keys" => schema.set("x-kubernetes-list-map-keys", list()),
            "unchecked" => schema.set(keyword, true),
            "pointer" => innermost(schema).set(keyword, true),
            "keyForm" => schema.set(keyword, argument),
            "enum" => innermost(schema).set(keyword, list()),
            "form" => innermost(schema).set(keyword, argument),
            "minimum" | "maximum" => innermost(schema).set(keyword, argument.parse::<i64>().ok()),
            _ => debug_assert!(false, "{field} has the unknown constraint {word}"),
        }
    }
}

/// The schema of a list's items or of a map's values, and else this one.
fn innermost(schema: &mut Value) -> &mut Value {
    match ["items", "additionalProperties"]
        .into_iter()
        .find(|key| schema.get(key).is_some())
    {
        Some(key) => schema.entry(key),
        None => schema,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_constraint_is_on_a_field_that_exists() {
        for (names, constraints) in blocks(include_str!("../../data/constraints.txt")) {
            let types = Vec::from_iter(names.split(' ').map(|name| TYPES.get(name).expect(name)));
            for field in
                lines(constraints).flat_map(|line| line.split(' ').next().unwrap().split(','))
            {
                let has = |it: &&Type| {
                    lines(it.fields).any(|line| line.starts_with(&format!("{field} ")))
                };
                assert!(types.iter().any(has), "{names} has no {field}");
            }
            assert!(
                types.iter().all(|it| it.constraints == constraints),
                "{names} is there twice"
            );
            assert!(types.iter().all(|it| decode(it, newest()).is_map()));
            for form in constraints
                .split_whitespace()
                .filter_map(|it| it.split_once("orm="))
            {
                assert!(crate::forms::named(form.1).is_some(), "{form:?}");
            }
        }
    }
}
