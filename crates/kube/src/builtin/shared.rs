//! What the checks of several kinds have in common.

use argosmith_model::{Quantity, Value};

use crate::at::{At, either};

/// Refuses the second of `fields` that has a value.
pub fn at_most_one<'a>(at: &At<'a>, fields: &[&'a str]) {
    let mut given = fields.iter().filter(|field| is_given(&at.key(field)));
    if let (Some(first), Some(second)) = (given.next(), given.next()) {
        at.key(second).refuse(
            format!("cannot stand beside `{first}`"),
            "remove one of the two",
        );
    }
}

pub fn exactly_one<'a>(at: &At<'a>, fields: &[&'a str]) {
    if !fields.iter().any(|field| is_given(&at.key(field))) {
        at.refuse(format!("has no {}", either(fields)), "give it one of them");
    }
    at_most_one(at, fields);
}

/// A budget's 0 is a value, and a port's is none.
fn is_given(at: &At<'_>) -> bool {
    at.is_set() || at.as_i64().is_some() && at.object()["kind"] == "PodDisruptionBudget"
}

/// Refuses each value that an earlier one repeats.
pub fn unique<'a>(values: impl Iterator<Item = At<'a>>) {
    let mut seen = Vec::<At<'_>>::new();
    for at in values.filter(At::is_set) {
        if let Some(first) = seen.iter().find(|it| it.value == at.value) {
            at.refuse(
                format!("repeats {}", first.name()),
                "remove one of the two, or change it",
            );
        }
        seen.push(at);
    }
}

/// Refuses a field that has a value; `when` says in which case it may have none.
pub fn forbid(at: &At<'_>, when: &str) {
    if at.is_set() {
        at.refuse(format!("is not allowed {when}"), "remove it");
    }
}

pub fn require(at: &At<'_>, when: &str) {
    if !at.is_set() {
        at.missing(when);
    }
}

/// A quantity's amount.
pub fn amount(value: &Value) -> Option<f64> {
    Quantity::parse(value.scalar_text().trim())
}

/// Whether one quantity is more than another, by more than a float's error.
pub fn exceeds(one: &Value, other: &Value) -> bool {
    amount(one)
        .zip(amount(other))
        .is_some_and(|(one, other)| one - other > other.abs() * 1e-12)
}

pub fn not_negative(at: &At<'_>) {
    if amount(at).is_some_and(|it| it < 0.0) {
        at.refuse("is negative", "remove the minus sign");
    }
}

/// The text of a field, or its default.
pub fn text_or<'a>(value: &'a Value, default: &'a str) -> &'a str {
    value
        .as_str()
        .filter(|it| !it.is_empty())
        .unwrap_or(default)
}

/// One expression of a selector of labels or of nodes.
pub fn requirement(at: &At<'_>) {
    let (values, operator) = (at.key("values"), at["operator"].text());
    let when = format!("with the operator `{operator}`");
    match operator {
        "In" | "NotIn" => require(&values, &when),
        "Exists" | "DoesNotExist" => forbid(&values, &when),
        "Gt" | "Lt" if values.items().len() != 1 => values.refuse(
            format!("must be one value {when}"),
            "give one number, in quotes",
        ),
        _ => {}
    }
}
