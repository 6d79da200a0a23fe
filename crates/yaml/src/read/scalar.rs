//! What a scalar means. Helm, kubectl and Argo CD all leave that to go-yaml 2, through
//! sigs.k8s.io/yaml, and it follows neither YAML 1.1 nor 1.2.

use argosmith_model::{Data, Str, Value};
use base64::prelude::{BASE64_STANDARD, Engine};

/// Whose reading of scalars and keys is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Helm's, kubectl's and Argo CD's.
    Go,
    /// That of workflows, where `on` and `yes` are text and a key stays as it is written.
    GitHub,
}

/// The value of a scalar that has neither quotes nor a tag.
pub(super) fn plain(text: &str, dialect: Dialect) -> Value {
    let is_go = dialect == Dialect::Go;
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::NULL,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" if is_go => true.into(),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" if is_go => false.into(),
        ".nan" | ".NaN" | ".NAN" => f64::NAN.into(),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => f64::INFINITY.into(),
        "-.inf" | "-.Inf" | "-.INF" => f64::NEG_INFINITY.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    // After a leading point, Go takes `_` only between digits. Elsewhere go-yaml drops it.
    let is_stray = |(at, _): (usize, &str)| !is_digit(at - 1) || !is_digit(at + 1);
    match bytes.first()? {
        b'.' if text.match_indices('_').any(is_stray) => None,
        b'.' | b'+' | b'-' | b'0'..=b'9' => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits))
        }
        _ => None,
    }
}

/// Go's `ParseInt` with base 0, and its `ParseUint` for what is too large for that.
fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        // go-yaml tries these digits once more by themselves, and so takes a sign.
        [b'0', b'b', b'+' | b'-', ..] if unsigned == text => {
            return i64::from_str_radix(&text[2..], 2).ok().map(Value::from);
        }
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok();
    let size = size.filter(|_| !digits.starts_with('+'))?;
    let sign = if text.starts_with('-') { -1 } else { 1 };
    match i64::try_from(sign * i128::from(size)) {
        Ok(number) => Some(number.into()),
        Err(_) => (unsigned == text).then(|| (size as f64).into()),
    }
}

/// Whether this integer needs all 64 bits. Go's tools take that as a value and refuse it as a key.
pub(super) fn is_only_unsigned(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && integer(&text.replace('_', "")).is_some_and(|number| number.as_i64().is_none())
}

/// What overflows, such as the commit `4e21789`, is no number.
fn float(text: &str) -> Option<Value> {
    let number = text.parse::<f64>().ok()?;
    number.is_finite().then(|| number.into())
}

/// The value of a scalar under one of YAML's own tags, such as `!!int`.
pub(super) fn tagged(text: &str, tag: &str, dialect: Dialect) -> Result<Value, &'static str> {
    let value = plain(text, dialect);
    match (tag, &value.data) {
        ("null", Data::Null) | ("bool", Data::Bool(_)) => Ok(value),
        ("int", Data::Int(_)) | ("float", Data::Float(_)) => Ok(value),
        ("float", Data::Int(number)) => Ok((*number as f64).into()),
        ("null" | "bool" | "int" | "float", _) => Err("this value is not what its tag says"),
        ("binary", _) => {
            let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], ""));
            let bytes = bytes.map_err(|_| "this `!!binary` value is not base64")?;
            Ok(String::from_utf8_lossy(&bytes).as_ref().into())
        }
        _ => Ok(text.into()),
    }
}

/// The key that a value becomes on the way to JSON: `on` is `true`, and `010` is `8`.
pub(super) fn key(value: &Value) -> Result<Str, &'static str> {
    Ok(match &value.data {
        Data::Text(text) => text.clone(),
        Data::Bool(truth) => truth.to_string().into(),
        Data::Int(number) => number.to_string().into(),
        Data::Float(number) => float_key(*number as f32).into(),
        Data::Null => return Err("this key is null; put it in quotes"),
        Data::List(_) | Data::Map(_) => return Err("a list or a map cannot be a key"),
    })
}

/// Go's shortest `%g` of a 32-bit float.
fn float_key(number: f32) -> String {
    let scientific = format!("{number:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific
            .to_lowercase()
            .replace("inf", ".inf")
            .replace("nan", ".nan");
    };
    match exponent.parse::<i32>() {
        Ok(exponent) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}
