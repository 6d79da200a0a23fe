//! Values that a chart makes up anew each time that it is rendered.

use argosmith_model::Value;

use super::contents::has_path;

/// Stands for such a value, so that two renderings agree on it.
const VARYING: &str = "(differs on every render)";

/// Helm's functions that draw a random number or read the clock.
const FUNCTIONS: &str = "ago bcrypt encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert \
    genSelfSignedCertWithKey genSignedCert genSignedCertWithKey htpasswd now randAlpha randAlphaNum \
    randAscii randBytes randInt randNumeric shuffle uuidv4";

/// Whether a template calls one of those.
pub fn may_vary(template: &str) -> bool {
    let mut actions = template
        .split("{{")
        .skip(1)
        .filter_map(|it| it.split("}}").next());
    actions.any(|action| FUNCTIONS.split(' ').any(|name| has_path(action, name)))
}

/// `first`, with [`VARYING`] for each value that `again` does not share.
pub fn steady(first: &Value, again: &Value) -> Value {
    let mut object = masked(first, again);
    let (name, other) = (
        first["metadata"]["name"].text(),
        again["metadata"]["name"].text(),
    );
    if name != other {
        // A Job gets a new name in order to run again. Anything else is then deleted by each merge.
        let words = name.split('-').zip(other.split('-'));
        let start = String::from_iter(
            words
                .take_while(|(a, b)| a == b)
                .map(|(word, _)| format!("{word}-")),
        );
        let name = if first["kind"] == "Job" {
            start + "*"
        } else {
            name.into()
        };
        object.entry("metadata").set("name", name);
    }
    object
}

fn masked(first: &Value, again: &Value) -> Value {
    let lines = |value: &Value| value.text().lines().count();
    if first == again {
        first.clone()
    } else if first.is_map() {
        Value::map(
            (first.entries().iter()).map(|(key, it)| (key, masked(it, &again[key.as_str()]))),
        )
    } else if first.is_list() {
        Value::list((first.items().iter().enumerate()).map(|(at, it)| masked(it, &again[at])))
    } else if lines(first) > 1 && lines(first) == lines(again) {
        // A change elsewhere in the same file still shows.
        let pairs = first.text().lines().zip(again.text().lines());
        Vec::from_iter(pairs.map(|(a, b)| if a == b { a } else { VARYING }))
            .join("\n")
            .into()
    } else {
        VARYING.into()
    }
}
