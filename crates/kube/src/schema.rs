//! Holds a value to its schema, for built-in kinds and CRDs alike.
//!
//! After `pkg/validation/validate` in kube-openapi, Go's JSON decoder, and structured-merge-diff.

use std::borrow::Cow;

use argosmith_model::{Data, Quantity, Value, nearest};
use regex::Regex;

use crate::apply::Apply;
use crate::at::{At, Sort, either};
use crate::cel::Cel;
use crate::{builtin, custom, forms};

/// What an object is checked for.
pub struct Walker<'a> {
    /// The minor version of Kubernetes.
    pub minor: u32,
    pub apply: Apply,
    pub cel: &'a Cel,
}

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// What sort of schema a value is held to.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// A Go type, to which null, "" and 0 are all the same as no value.
    Go,
    Custom,
    /// A branch of `anyOf` or the like, which need not name every field.
    Branch,
}

impl Walker<'_> {
    /// Checks a whole object of the built-in type `name`.
    pub fn builtin(&self, name: &str, at: &At<'_>) {
        self.typed(name, at);
        self.metadata(at);
    }

    /// Checks a whole custom resource against one of its CRD's `versions`.
    pub fn custom(&self, version: &Value, at: &At<'_>) {
        self.metadata(at);
        let schema = &version["schema"]["openAPIV3Schema"];
        if schema.is_map() {
            let mut sent = at.value.clone();
            // A status that has an endpoint of its own is not taken from the object.
            if version["subresources"]["status"].is_map() {
                sent.remove("status");
            }
            if self.apply.is_server_side() {
                custom::refuse_nulls(schema, &at.holding(&sent), true);
            }
            let stored = custom::defaulted(schema, &sent);
            let at = at.holding(&stored);
            self.walk(schema, &at, Mode::Custom, true);
            if !at.is_undecodable() {
                self.cel.check(schema, &at, None);
            }
        }
    }

    /// Checks what every kind has.
    pub fn metadata(&self, at: &At<'_>) {
        self.typed("meta.v1.ObjectMeta", &at.key("metadata"));
        builtin::identity(at, self.minor);
    }

    fn typed(&self, name: &str, at: &At<'_>) {
        if let Some(schema) = builtin::definition(name, self.minor) {
            self.walk(schema, at, Mode::Go, false);
            if at.is_map() {
                builtin::validate(name, at, self.minor, &|schema, at| {
                    let whole = custom::defaulted(schema, at);
                    self.walk(schema, &at.holding(&whole), Mode::Custom, false)
                });
            }
        }
    }

    fn walk(&self, schema: &Value, at: &At<'_>, mode: Mode, is_resource: bool) {
        if at.is_null() && (mode == Mode::Go || schema["nullable"] == true) {
            return;
        }
        if let Some(name) = schema["$ref"].as_str().filter(|_| mode == Mode::Go) {
            return match schema["unchecked"] == true {
                true => at.decode_only(|| self.typed(name, at)),
                false => self.typed(name, at),
            };
        }
        if !has_type(schema, at) {
            return;
        }
        match at.data {
            Data::Map(_) => self.map(schema, at, mode, is_resource),
            Data::List(_) => self.list(schema, at, mode),
            _ => {}
        }
        // Server-side apply cuts a number down to its Go type, where decoding refuses it.
        let is_cut = mode == Mode::Go && self.apply.is_server_side() && schema["format"] == "int32";
        let cut = at
            .as_i64()
            .filter(|_| is_cut)
            .map(|it| Value::from(i64::from(it as i32)));
        let at = cut
            .as_ref()
            .map_or_else(|| at.clone(), |cut| at.holding(cut));
        if mode != Mode::Go || at.is_set() || schema["pointer"] == true {
            self.keywords(schema, &at);
        }
    }

    fn map(&self, schema: &Value, at: &At<'_>, mode: Mode, is_root: bool) {
        let (properties, others) = (&schema["properties"], &schema["additionalProperties"]);
        let is_resource = is_root || schema["x-kubernetes-embedded-resource"] == true;
        let is_open = mode == Mode::Branch || schema[PRESERVES] == true || *others == true;
        let key_form = schema["keyForm"].as_str();
        for (key, field) in at.fields() {
            if let Some(form) = key_form {
                forms::check_key(form, key, &field);
            }
            match properties.get(key).or(others.is_map().then_some(others)) {
                // A CRD may narrow the name, and can say nothing else about the metadata.
                Some(own) if is_resource && key == "metadata" => {
                    self.walk(own, &field, Mode::Branch, false)
                }
                Some(own) => self.walk(own, &field, mode, false),
                None if is_open
                    || is_resource && matches!(key, "apiVersion" | "kind" | "metadata") => {}
                None if field.is_null()
                    && (mode == Mode::Custom || !self.apply.is_server_side()) => {}
                None => self.unknown(key, &field, at, properties),
            }
        }
        for name in schema["required"].items() {
            let (field, own) = (at.key(name.text()), &properties[name.text()]);
            let is_missing = match mode {
                Mode::Go => !field.is_set() && (field.is_null() || own["minimum"] != 0),
                _ => at.get(name.text()).is_none(),
            };
            if is_missing {
                field.missing("");
            }
        }
        if is_resource && !is_root && mode == Mode::Custom {
            let identity = [at.key("apiVersion"), at.key("kind")];
            identity
                .iter()
                .filter(|it| !it.is_set())
                .for_each(|it| it.missing(""));
        }
    }

    fn unknown(&self, key: &str, field: &At<'_>, parent: &At<'_>, properties: &Value) {
        let known = || properties.entries().iter().map(|(name, _)| name.as_str());
        let meant = nearest(key, known().filter(|name| parent.get(name).is_none()));
        let has_it = |name: &&str| {
            let own = &properties[*name];
            let own = own.get("items").unwrap_or(own);
            let named = builtin::definition(own["$ref"].text(), self.minor);
            named.unwrap_or(own)["properties"].get(key).is_some()
        };
        let help = match (meant, known().find(has_it)) {
            (Some(meant), _) => format!("did you mean `{meant}`?"),
            (_, Some(below)) => format!("move it under `{below}`, which has such a field"),
            _ if (1..=8).contains(&known().count()) => {
                format!("remove it; a field here is {}", either(known()))
            }
            _ => "remove it, or move it to where it belongs".into(),
        };
        let outcome = match self.apply.is_server_side() {
            true => "server-side apply would refuse the object",
            false => "the API server would drop it without a word",
        };
        let message = format!("{} is not a field of its kind, so {outcome}", field.name());
        let meant = meant
            .map(|name| parent.key(name).path())
            .unwrap_or_default();
        field.report(Sort::UnknownField(meant), message, help);
    }

    fn list(&self, schema: &Value, at: &At<'_>, mode: Mode) {
        // What a list preserves are the fields of its items (`skipPrune`).
        let mut items = Cow::Borrowed(&schema["items"]);
        if schema[PRESERVES] == true && items.is_map() {
            items.to_mut().set(PRESERVES, true);
        }
        let items = &*items;
        // Go makes an empty item of a null one.
        let empty = match items["type"].text() {
            "string" => Value::from(""),
            "" => Value::object([]),
            _ => Value::NULL,
        };
        let keys = schema["x-kubernetes-list-map-keys"].items();
        // Only server-side apply holds a built-in kind's lists to their keys.
        let is_keyed = (mode != Mode::Go || self.apply.is_server_side())
            && (!keys.is_empty() || schema["x-kubernetes-list-type"] == "set");
        let mut seen = Vec::new();
        for item in at.each() {
            match item.is_null() && mode == Mode::Go {
                true => self.walk(items, &item.holding(&empty), mode, false),
                false if items.is_map() => self.walk(items, &item, mode, false),
                false => {}
            }
            if !is_keyed {
                continue;
            }
            if item.is_null() && mode == Mode::Go {
                item.refuse(
                    "is null, which server-side apply does not allow",
                    "remove it",
                );
            }
            let part = |key: &Value| match (&item[key.text()], key.text()) {
                (part, "protocol") if part.is_null() && mode == Mode::Go => Value::from("TCP"),
                (part, _) => part.clone(),
            };
            let identity = if keys.is_empty() {
                item.value.clone()
            } else {
                Value::from(Vec::from_iter(keys.iter().map(part)))
            };
            let why = if mode == Mode::Go {
                ", which server-side apply does not allow"
            } else {
                ""
            };
            match seen.iter().position(|it| *it == identity) {
                Some(first) if keys.is_empty() => {
                    item.refuse(format!("repeats item {first}{why}"), "remove one of them")
                }
                Some(first) => {
                    let key = item.key(keys[0].text());
                    key.refuse(
                        format!("repeats that of item {first}{why}"),
                        "remove one of the two, or change it",
                    );
                }
                None => {}
            }
            seen.push(identity);
        }
    }

    fn keywords(&self, schema: &Value, at: &At<'_>) {
        let passes = |branch: &&Value| at.passes(|| self.walk(branch, at, Mode::Branch, false));
        for (keyword, argument) in schema.entries() {
            match keyword.as_str() {
                "type" | "properties" | "description" => {}
                "enum" => one_of(argument.items(), at),
                "form" => forms::check(argument.text(), at),
                "format" => forms::check_format(argument.text(), at),
                "pattern" => self.pattern(argument.text(), at),
                "allOf" => argument
                    .items()
                    .iter()
                    .for_each(|branch| self.walk(branch, at, Mode::Branch, false)),
                "anyOf" if argument.is_list() && !argument.items().iter().any(|it| passes(&it)) => {
                    at.refuse(
                        "fits none of the forms that its CRD allows",
                        choices("at least", argument),
                    );
                }
                "oneOf"
                    if argument.is_list()
                        && argument.items().iter().filter(passes).count() != 1 =>
                {
                    at.refuse(
                        "must fit exactly one of the forms that its CRD allows",
                        choices("exactly", argument),
                    );
                }
                "not" if argument.is_map() && passes(&argument) => {
                    at.refuse(
                        "has a form that its CRD forbids",
                        "see `not` in the CRD's schema",
                    );
                }
                keyword => bound(keyword, argument, schema, at),
            }
        }
    }

    fn pattern(&self, pattern: &str, at: &At<'_>) {
        let matches = |text| {
            self.cel
                .with_pattern(pattern, |regex: &Regex| regex.is_match(text))
        };
        if at.as_str().and_then(matches) == Some(false) {
            at.refuse(
                "does not match its CRD's pattern",
                format!("make it match `{pattern}`"),
            );
        }
    }
}

fn number(value: &Value) -> Option<f64> {
    match value.data {
        Data::Int(number) => Some(number as f64),
        Data::Float(number) => Some(number),
        _ => None,
    }
}

/// Whether the value is of the schema's type. If not, that is reported.
fn has_type(schema: &Value, at: &At<'_>) -> bool {
    let is_text = matches!(at.data, Data::Text(_));
    let is_integer = || number(at).is_some_and(|it| it.fract() == 0.0);
    let (fits, wanted) = match schema["type"].text() {
        "object" => (at.is_map(), "a map"),
        "string" => (is_text, "a string"),
        "array" => (at.is_list(), "a list"),
        "boolean" => (at.as_bool().is_some(), "a boolean"),
        "integer" => (is_integer(), "an integer"),
        "number" => (number(at).is_some(), "a number"),
        "quantity" => (is_text || number(at).is_some(), "a quantity"),
        _ if schema["x-kubernetes-int-or-string"] == true => {
            (is_text || is_integer(), "an integer or a string")
        }
        _ => return true,
    };
    if fits
        && schema["type"] == "quantity"
        && is_text
        && Quantity::parse(at.text().trim()).is_none()
    {
        let help = Quantity::CHECK(if at.may_quote() { at.text() } else { "" }).err();
        let message = format!("{} is not a quantity", at.named_value());
        at.report(
            Sort::Mistyped,
            message,
            help.map(|it| it.help).unwrap_or_default(),
        );
        return false;
    }
    if !fits {
        at.mistyped(wanted);
    }
    fits
}

fn one_of(allowed: &[Value], at: &At<'_>) {
    if allowed.is_empty() || allowed.contains(at.value) {
        return;
    }
    let help = match nearest(at.text(), allowed.iter().filter_map(Value::as_str)) {
        Some(meant) if !meant.is_empty() => format!("did you mean `{meant}`?"),
        _ => format!("use {}", either(allowed.iter().map(Value::scalar_text))),
    };
    at.refuse("is not one of the values that it can have", help);
}

/// The help for `oneOf` and `anyOf`, whose branches mostly each require a field.
fn choices(how_many: &str, branches: &Value) -> String {
    let fields = branches.items().iter().map(|it| it["required"][0].as_str());
    match fields.collect::<Option<Vec<_>>>() {
        Some(fields) => format!("give {how_many} one of {}", either(fields)),
        None => "see the CRD's schema for this field".into(),
    }
}

/// The keywords that limit a number or a size.
fn bound(keyword: &str, limit: &Value, schema: &Value, at: &At<'_>) {
    let Some(bound) = number(limit) else { return };
    let (amount, unit) = match (keyword, &at.data) {
        ("minimum" | "maximum" | "multipleOf", _) => (number(at), ""),
        ("minLength" | "maxLength", Data::Text(text)) => {
            (Some(text.chars().count() as f64), " characters")
        }
        ("minItems" | "maxItems", Data::List(items)) => (Some(items.len() as f64), " items"),
        ("minProperties" | "maxProperties", Data::Map(entries)) => {
            (Some(entries.len() as f64), " fields")
        }
        _ => return,
    };
    let Some(amount) = amount else { return };
    let (fits, relation) = match keyword {
        "multipleOf" => (
            ((amount / bound).round() * bound - amount).abs() < 1e-9,
            "a multiple of",
        ),
        "minimum" if schema["exclusiveMinimum"] == true => (amount > bound, "more than"),
        "maximum" if schema["exclusiveMaximum"] == true => (amount < bound, "less than"),
        _ if keyword.starts_with("min") => (amount >= bound, "at least"),
        _ => (amount <= bound, "at most"),
    };
    if !fits {
        let verb = if unit.is_empty() { "be" } else { "have" };
        at.refuse(
            format!("must {verb} {relation} {limit}{unit}"),
            "change it to fit",
        );
    }
}
