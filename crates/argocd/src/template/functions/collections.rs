//! Functions on lists and maps, defaults, and conversions to and from JSON and YAML.

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_model::Value;
use gotmpl::Value as Go;

use super::numbers::whole;
use super::{Failure, Function, Outcome, budget, fails, repeats, string, text, wrong};
use crate::template::params::{from_go, is_string_map, to_go};

type Dict = BTreeMap<Arc<str>, Go>;

pub(super) const FUNCTIONS: &[Function] = &[
    ("default", None, |a| {
        let given = a.get(1).filter(|given| given.is_truthy());
        given
            .or(a.first())
            .cloned()
            .map_or_else(|| fails("takes a fallback"), Ok)
    }),
    ("empty", Some(1), |a| Ok(Go::Bool(!a[0].is_truthy()))),
    ("coalesce", None, |a| {
        Ok(or_nil(a.iter().find(|a| a.is_truthy())))
    }),
    ("all", None, |a| Ok(Go::Bool(a.iter().all(Go::is_truthy)))),
    ("any", None, |a| Ok(Go::Bool(a.iter().any(Go::is_truthy)))),
    ("ternary", Some(3), |a| match a[2] {
        Go::Bool(truth) => Ok(a[usize::from(!truth)].clone()),
        _ => wrong("a boolean", &a[2]),
    }),
    ("kindOf", Some(1), |a| string(kind(&a[0]))),
    ("kindIs", Some(2), |a| {
        Ok(Go::Bool(text(&a[0])? == kind(&a[1])))
    }),
    ("deepCopy mustDeepCopy", Some(1), |a| Ok(a[0].clone())),
    ("index", None, index),
    ("list tuple", None, |a| list(a.iter())),
    ("first mustFirst", Some(1), |a| {
        Ok(or_nil(items(&a[0])?.first()))
    }),
    ("last mustLast", Some(1), |a| {
        Ok(or_nil(items(&a[0])?.last()))
    }),
    ("rest mustRest", Some(1), |a| {
        list(items(&a[0])?.iter().skip(1))
    }),
    ("initial mustInitial", Some(1), |a| {
        list(items(&a[0])?.iter().rev().skip(1).rev())
    }),
    ("reverse mustReverse", Some(1), |a| {
        list(items(&a[0])?.iter().rev())
    }),
    ("append mustAppend push mustPush", Some(2), |a| {
        list(items(&a[0])?.iter().chain(&a[1..]))
    }),
    ("prepend mustPrepend", Some(2), |a| {
        list(a[1..].iter().chain(items(&a[0])?))
    }),
    ("concat", None, |a| {
        list(
            a.iter()
                .map(items)
                .collect::<Outcome<Vec<_>>>()?
                .into_iter()
                .flatten(),
        )
    }),
    ("compact mustCompact", Some(1), |a| {
        list(items(&a[0])?.iter().filter(|item| item.is_truthy()))
    }),
    ("has mustHas", Some(2), |a| {
        Ok(Go::Bool(a[1] != Go::Nil && items(&a[1])?.contains(&a[0])))
    }),
    ("without mustWithout", None, |a| {
        let (from, unwanted) = first_and_rest(a)?;
        list(items(from)?.iter().filter(|item| !unwanted.contains(item)))
    }),
    ("uniq mustUniq", Some(1), |a| {
        let all = items(&a[0])?;
        budget::spend(all.len().saturating_mul(all.len()))?;
        let first_seen = all
            .iter()
            .enumerate()
            .filter(|(at, item)| !all[..*at].contains(item));
        list(first_seen.map(|(_, item)| item))
    }),
    ("slice", None, |a| {
        let (from, bounds) = first_and_rest(a)?;
        let all = items(from)?;
        let bound = |at: usize, or: usize| {
            bounds
                .get(at)
                .map_or(Some(or), |bound| usize::try_from(whole(bound)).ok())
        };
        let range = bound(0, 0).zip(bound(1, all.len()));
        match range.and_then(|(start, end)| all.get(start..end)) {
            _ if all.is_empty() => Ok(Go::Nil),
            Some(part) => list(part.iter()),
            None => fails("goes past the end of its list"),
        }
    }),
    ("toStrings", Some(1), |a| {
        Ok(Go::List(
            words(&a[0])?.into_iter().map(Go::String).collect(),
        ))
    }),
    ("sortAlpha", Some(1), |a| {
        let mut sorted = words(&a[0])?;
        sorted.sort_unstable();
        Ok(Go::List(sorted.into_iter().map(Go::String).collect()))
    }),
    ("dict", None, |a| {
        let empty = Go::String("".into());
        let entry = |pair: &[Go]| {
            (
                pair[0].to_string().into(),
                pair.get(1).unwrap_or(&empty).clone(),
            )
        };
        Ok(Go::Map(Arc::new(a.chunks(2).map(entry).collect())))
    }),
    ("get", Some(2), |a| {
        dict(&a[0])?
            .get(text(&a[1])?)
            .cloned()
            .map_or_else(|| string(""), Ok)
    }),
    ("hasKey", Some(2), |a| {
        Ok(Go::Bool(dict(&a[0])?.contains_key(text(&a[1])?)))
    }),
    ("keys", Some(1), |a| {
        Ok(Go::List(
            dict(&a[0])?.keys().cloned().map(Go::String).collect(),
        ))
    }),
    ("pick", None, |a| filtered(a, true)),
    ("omit", None, |a| filtered(a, false)),
    ("pluck", None, |a| {
        let (key, dicts) = first_and_rest(a)?;
        let (key, dicts) = (
            text(key)?,
            dicts.iter().map(dict).collect::<Outcome<Vec<_>>>()?,
        );
        list(dicts.into_iter().filter_map(|dict| dict.get(key)))
    }),
    ("dig", None, dig),
    ("toJson mustToJson", Some(1), |a| {
        string(escape_html(&from_go(&a[0]).to_string()))
    }),
    ("toRawJson mustToRawJson", Some(1), |a| {
        string(from_go(&a[0]).to_string())
    }),
    ("toPrettyJson mustToPrettyJson", Some(1), |a| {
        string(escape_html(
            &serde_json::to_string_pretty(&from_go(&a[0])).unwrap_or_default(),
        ))
    }),
    ("fromJson", Some(1), |a| {
        Ok(parsed(
            &serde_json::from_str(text(&a[0])?).unwrap_or_default(),
        ))
    }),
    ("mustFromJson", Some(1), |a| {
        match serde_json::from_str(text(&a[0])?) {
            Ok(value) => Ok(parsed(&value)),
            Err(error) => fails(format!("cannot read its argument: {error}")),
        }
    }),
    ("toYaml", Some(1), |a| {
        let yaml = argosmith_yaml::write_compact(&from_go(&a[0]));
        string(yaml.strip_suffix('\n').unwrap_or(&yaml))
    }),
    ("fromYaml", Some(1), |a| from_yaml(&a[0], Value::object([]))),
    ("fromYamlArray", Some(1), |a| {
        from_yaml(&a[0], Vec::<Value>::new().into())
    }),
];

fn or_nil(value: Option<&Go>) -> Go {
    value.cloned().unwrap_or(Go::Nil)
}

fn first_and_rest(arguments: &[Go]) -> Outcome<(&Go, &[Go])> {
    arguments
        .split_first()
        .map_or_else(|| fails("takes at least one argument"), Ok)
}

fn items(argument: &Go) -> Outcome<&[Go]> {
    match argument {
        Go::List(items) => Ok(items),
        _ => wrong("a list", argument),
    }
}

fn list<'a>(items: impl Iterator<Item = &'a Go>) -> Outcome {
    let items: Arc<[Go]> = items.cloned().collect();
    repeats(&Go::Int(items.len() as i64), size_of::<Go>())?;
    Ok(Go::List(items))
}

fn words(argument: &Go) -> Outcome<Vec<Arc<str>>> {
    let Go::List(items) = argument else {
        return Err(Failure::Unknown);
    };
    let present = items.iter().filter(|item| **item != Go::Nil);
    Ok(present.map(|item| item.to_string().into()).collect())
}

fn dict(argument: &Go) -> Outcome<&Dict> {
    static EMPTY: Dict = Dict::new();
    match argument {
        _ if is_string_map(argument) => fails(
            "cannot take labels, annotations or `values`, which Go types as maps of strings; read them with `index`",
        ),
        Go::Map(map) => Ok(map),
        Go::Nil => Ok(&EMPTY),
        _ => wrong("a map", argument),
    }
}

fn kind(value: &Go) -> &'static str {
    match value {
        Go::Nil => "invalid",
        Go::Bool(_) => "bool",
        Go::Float(_) => "float64",
        Go::String(_) => "string",
        Go::List(_) => "slice",
        Go::Map(_) => "map",
        _ => "int",
    }
}

fn index(arguments: &[Go]) -> Outcome {
    let (from, keys) = first_and_rest(arguments)?;
    keys.iter()
        .try_fold(from.clone(), |from, key| match from.index(key) {
            Ok(Go::Nil) if is_string_map(&from) => string(""),
            Ok(found) => Ok(found),
            Err(error) => fails(format!("cannot read `{key}`: {error}")),
        })
}

fn filtered(arguments: &[Go], keep_named: bool) -> Outcome {
    let (from, keys) = first_and_rest(arguments)?;
    let mut kept = dict(from)?.clone();
    kept.retain(|key, _| keys.iter().any(|named| named.as_str() == Some(key)) == keep_named);
    Ok(Go::Map(Arc::new(kept)))
}

/// `dig KEY… FALLBACK MAP`.
fn dig(arguments: &[Go]) -> Outcome {
    let [keys @ .., fallback, from] = arguments else {
        return fails("takes keys, a fallback and a map");
    };
    let mut found = from;
    for key in keys {
        if *found == Go::Nil {
            return wrong("a map", found);
        }
        match dict(found)?.get(text(key)?) {
            Some(next) => found = next,
            None => return Ok(fallback.clone()),
        }
    }
    match keys {
        [] => fails("takes keys, a fallback and a map"),
        _ => Ok(found.clone()),
    }
}

fn escape_html(json: &str) -> String {
    json.replace('<', "\\u003c")
        .replace('>', "\\u003e")
        .replace('&', "\\u0026")
}

fn parsed(value: &Value) -> Go {
    to_go(value, &mut Vec::new())
}

fn from_yaml(argument: &Go, empty: Value) -> Outcome {
    match argosmith_yaml::read(text(argument)?).as_deref() {
        Ok([]) => Ok(parsed(&empty)),
        Ok([first, ..]) if first.type_name() == empty.type_name() => Ok(parsed(first)),
        Ok([first, ..]) => fails(format!(
            "reads {}, not {}",
            empty.type_name(),
            first.type_name()
        )),
        Err(error) => fails(format!("cannot read its argument: {error}")),
    }
}
