//! A CRD's expressions: its patterns, and its rules in CEL (`x-kubernetes-validations`).
//!
//! One that cannot be compiled or run here is noted as skipped. It is never the object's fault.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use argosmith_model::{Data, Value, object};
use kube_cel::{CompiledSchema, ErrorKind, ValidationError, Validator};
use regex::Regex;

use crate::at::{At, Sort};

const RULES: &str = "x-kubernetes-validations";

/// The expressions that objects have reached, each compiled once.
#[derive(Default)]
pub struct Cel {
    validator: OnceCell<Validator>,
    /// By the JSON of the schema.
    rules: RefCell<HashMap<String, CompiledSchema>>,
    patterns: RefCell<HashMap<String, Option<Regex>>>,
    skipped: RefCell<BTreeSet<String>>,
}

impl Cel {
    /// What `test` makes of a pattern, if Rust can read it.
    pub fn with_pattern(&self, pattern: &str, test: impl FnOnce(&Regex) -> bool) -> Option<bool> {
        let mut patterns = self.patterns.borrow_mut();
        let compiled = patterns.entry(pattern.into());
        let compiled = compiled.or_insert_with(|| Regex::new(pattern).ok());
        if compiled.is_none() {
            self.skipped.borrow_mut().insert(pattern.into());
        }
        compiled.as_ref().map(test)
    }

    /// The expressions that could not be run since this was last asked.
    pub fn take_skipped(&self) -> BTreeSet<String> {
        self.skipped.take()
    }

    /// Runs the rules at and below a value, which has its defaults. With the value that it replaces,
    /// those that run are the rules about a change.
    pub fn check(&self, schema: &Value, at: &At<'_>, old: Option<&Value>) {
        if at.is_null() || !schema.is_map() || old.is_some_and(Value::is_null) {
            return;
        }
        if schema[RULES].is_list() {
            self.run(schema, at, old);
        }
        for (key, field) in at.fields() {
            let own = schema["properties"].get(key);
            let own = own.unwrap_or(&schema["additionalProperties"]);
            self.check(own, &field, old.map(|old| &old[key]));
        }
        // Only its keys tell which old item a new one stands for.
        let keys = schema["x-kubernetes-list-map-keys"].items();
        for item in at.each() {
            let is_twin = |it: &&Value| {
                !keys.is_empty() && keys.iter().all(|key| it[key.text()] == item[key.text()])
            };
            let twin = old.map(|old| old.items().iter().find(is_twin).unwrap_or(&Value::NULL));
            self.check(&schema["items"], &item, twin);
        }
    }

    fn run(&self, schema: &Value, at: &At<'_>, old: Option<&Value>) {
        // What `messageExpression` makes may hold a secret.
        let rules = (schema[RULES].items().iter())
            .filter(|it| it["rule"].text().contains("oldSelf") == old.is_some())
            .map(|it| object! { "rule": &it["rule"], "optionalOldSelf": &it["optionalOldSelf"] });
        let rules = Value::list(rules);
        if rules.items().is_empty() {
            return;
        }
        let mut own = types(schema);
        own.set(RULES, rules);
        let mut compiled = self.rules.borrow_mut();
        let compiled = compiled
            .entry(own.to_string())
            .or_insert_with(|| kube_cel::compile_schema(&json(&own)));
        let validator = self.validator.get_or_init(Validator::new);
        let old = old.map(|old| json(&without_nulls(old)));
        let errors = validator
            .validate_compiled(compiled, &json(&without_nulls(at)), old.as_ref())
            .err();
        for error in errors.into_iter().flatten() {
            if error.kind == ErrorKind::ValidationFailure || reads_absent(&error, schema, at) {
                let rule = schema[RULES]
                    .items()
                    .iter()
                    .find(|it| it["rule"] == error.rule.as_str());
                let said = rule.and_then(|it| it["message"].as_str());
                let message = format!(
                    "{} breaks a rule of its CRD ({})",
                    at.name(),
                    one_line(said.unwrap_or("it does not hold"))
                );
                at.report(
                    Sort::Invalid,
                    message,
                    format!("make this hold: `{}`", one_line(&error.rule)),
                );
            } else {
                self.skipped.borrow_mut().insert(one_line(&error.rule));
            }
        }
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Whether a rule failed on reading an optional field that is absent, which the API server refuses too.
///
/// In a macro or an optional access Go may go on where this library stops.
fn reads_absent(error: &ValidationError, schema: &Value, value: &Value) -> bool {
    let key = error
        .message
        .split_once("No such key: ")
        .map(|(_, key)| key);
    key.is_some_and(|key| {
        schema["properties"].get(key).is_some()
            && value[key].is_null()
            && error.rule.contains(&format!("self.{key}"))
    }) && ![".all(", ".exists", ".?", "[?", "null"]
        .iter()
        .any(|it| error.rule.contains(it))
}

/// To Kubernetes' `has`, a field that is null is absent.
fn without_nulls(value: &Value) -> Value {
    match &value.data {
        Data::List(items) => Vec::from_iter(items.iter().map(without_nulls)).into(),
        Data::Map(entries) => {
            let given = entries.iter().filter(|(_, it)| !it.is_null());
            Value::map(given.map(|(key, it)| (key, without_nulls(it))))
        }
        _ => value.clone(),
    }
}

/// What CEL needs of a schema to give each value its type.
fn types(schema: &Value) -> Value {
    let below = |key: &str| schema[key].is_map().then(|| types(&schema[key]));
    let properties = schema["properties"]
        .entries()
        .iter()
        .map(|(key, own)| (key, types(own)));
    object! {
        "type": &schema["type"],
        "format": &schema["format"],
        "x-kubernetes-int-or-string": &schema["x-kubernetes-int-or-string"],
        "x-kubernetes-preserve-unknown-fields": &schema["x-kubernetes-preserve-unknown-fields"],
        "properties": Value::map(properties).non_empty(),
        "items": below("items"),
        "additionalProperties": below("additionalProperties"),
    }
}

fn json(value: &Value) -> serde_json::Value {
    serde_json::to_value(value).unwrap_or_default()
}
