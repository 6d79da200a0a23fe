//! The slips that people make in a manifest. None knows the schema or which outcome it has.

use argosmith_tests::Random;
use serde_json::{Value, json};

const TEXTS: [&str; 24] = [
    "",
    "web",
    "Web",
    "my_app",
    "two words",
    "a.b",
    "a/b",
    "-a",
    "*",
    "/data",
    "../up",
    "8080",
    "true",
    "50%",
    "150%",
    "512Mi",
    "1GB",
    "100",
    "None",
    "Never",
    "Exists",
    "UDP",
    "10.0.0.1",
    "https://example.com",
];
const NUMBERS: [i64; 9] = [-1, 0, 1, 2, 100, 1000, 8080, 70_000, 1 << 33];

/// Makes one change, and says which. `donor` is another object of the kind.
pub fn mutate(object: &mut Value, donor: &Value, random: &mut Random) -> Option<String> {
    let before = object.clone();
    let operation = random.below(14);
    // Grafting gives fields that are each valid, and may not go together.
    let is_graft = operation >= 12;
    let path = random.pick(&pointers(if is_graft { donor } else { object }, ""));
    let (above, key) = path.rsplit_once('/')?;
    let key = key.replace("~1", "/");
    let old = if is_graft { donor } else { &before }
        .pointer(&path)?
        .clone();
    let new = match (operation, &old) {
        _ if is_graft => Some(old.clone()),
        (0 | 1, _) => None,
        (2, _) => {
            let fields = object.pointer_mut(above)?.as_object_mut()?;
            let typo = misspelt(&key, random);
            fields.remove(&key);
            fields.insert(typo.clone(), old);
            return Some(format!("{path} is renamed to {typo}"));
        }
        (3, _) => Some(Value::Null),
        (4, Value::String(_)) => {
            Some(random.pick(&[json!(1), json!(true), json!([old]), json!({"name": old})]))
        }
        (4, Value::Array(items)) => items.first().cloned(),
        (4, Value::Object(_)) => Some(json!([old])),
        (4, _) => Some(json!(old.to_string())),
        (5 | 6, Value::String(text)) => Some(json!(misspelt(text, random))),
        (7, Value::String(text)) => Some(json!(format!(
            "{text}{}",
            "x".repeat(random.pick(&[12, 64, 254]))
        ))),
        (_, Value::String(_)) => Some(json!(random.pick(&TEXTS))),
        (_, Value::Number(_)) => Some(json!(random.pick(&NUMBERS))),
        (_, Value::Bool(truth)) => Some(json!(!truth)),
        (5 | 6, Value::Array(_)) => Some(json!([])),
        (_, Value::Array(items)) => Some(json!([&items[..], &[items.first()?.clone()]].concat())),
        (5 | 6, Value::Object(_)) => Some(json!({})),
        _ => return None,
    };
    let change = format!(
        "{path} {}",
        new.as_ref().map_or("is removed".into(), |it| format!(
            "= {:.120}",
            it.to_string()
        ))
    );
    match (object.pointer_mut(above)?, new) {
        (Value::Object(fields), Some(new)) => drop(fields.insert(key, new)),
        (Value::Object(fields), None) => drop(fields.remove(&key)),
        (Value::Array(items), Some(new)) => *items.get_mut(key.parse::<usize>().ok()?)? = new,
        (Value::Array(items), None) => drop(items.remove(key.parse().ok()?)),
        _ => return None,
    }
    (*object != before).then_some(change)
}

/// The JSON pointer of everything below `value`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let below: Vec<(String, &Value)> = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, it)| (key.replace('/', "~1"), it))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, it)| (index.to_string(), it))
            .collect(),
        _ => Vec::new(),
    };
    let with_own = |(key, value): (String, &Value)| {
        let at = format!("{at}/{key}");
        [pointers(value, &at), vec![at]].concat()
    };
    below.into_iter().flat_map(with_own).collect()
}

fn misspelt(word: &str, random: &mut Random) -> String {
    let mut letters = Vec::from_iter(word.chars());
    let at = random.below(letters.len().max(1));
    match random.below(3) {
        0 if !letters.is_empty() => drop(letters.remove(at)),
        1 if letters.first().is_some_and(char::is_ascii_lowercase) => {
            letters[0].make_ascii_uppercase()
        }
        _ => letters.push('s'),
    }
    letters.into_iter().collect()
}
