//! The matrix and merge generators.

use std::collections::HashMap;

use argosmith_model::{Origin, Value};

use super::{Generators, kinds};
use crate::template::{Params, printed};
use crate::{MAX_APPLICATIONS, Problem, ProblemKind};

impl Generators<'_> {
    pub(super) fn matrix(&mut self, body: &Value, depth: usize) -> Result<Vec<Value>, Problem> {
        let [first, second] = body["generators"].items() else {
            return Err(Problem::generator(
                body["generators"].origin.or(body.origin),
                format!(
                    "a matrix takes exactly two generators, not {}",
                    body["generators"].items().len()
                ),
                "for three, make one of the two a matrix itself",
            ));
        };
        let (kind, settings) = only_kind(second)?;
        let mut sets = Vec::new();
        let mut inner = (Value::NULL, Vec::new());
        let mut no_match = None;
        for outer in self.child(first, depth)? {
            let outer = Params::new(outer);
            let settings = self.interpolate(kind, settings, &outer)?;
            if settings != inner.0 {
                let before = self.templater.remarks.len();
                inner.1 = self.generate(kind, &settings, &second["selector"], depth)?;
                inner.0 = settings;
                // That one row has no partner is what such a matrix is for.
                let is_no_match = |remark: &mut Problem| {
                    matches!(remark.kind, ProblemKind::NoMatch | ProblemKind::NoCluster)
                };
                no_match = self
                    .templater
                    .remarks
                    .extract_if(before.., is_no_match)
                    .last()
                    .or(no_match);
            }
            if sets.len() + inner.1.len() > MAX_APPLICATIONS {
                let message = format!("the matrix gives more than {MAX_APPLICATIONS} Applications");
                return Err(Problem::generator(
                    body.origin,
                    message,
                    "narrow one of its generators",
                ));
            }
            for params in &inner.1 {
                sets.push(self.product(&outer.value, params, body.origin)?);
            }
        }
        self.templater
            .remarks
            .extend(no_match.filter(|_| sets.is_empty()));
        Ok(sets)
    }

    fn child(&mut self, entry: &Value, depth: usize) -> Result<Vec<Value>, Problem> {
        let (kind, body) = only_kind(entry)?;
        self.generate(kind, body, &entry["selector"], depth)
    }

    /// Renders a matrix's second generator with the first's parameters. Of its `values`, those that
    /// need more wait for its own; before Argo CD 3.5 they all do.
    fn interpolate(&mut self, kind: &str, body: &Value, params: &Params) -> Result<Value, Problem> {
        if params.value.entries().is_empty() || !body.is_map() {
            return Ok(body.clone());
        }
        let mut rendered = body.clone();
        for (key, value) in rendered.entries_mut() {
            match (kind, key.as_str()) {
                (_, "values")
                    if value.is_map() && self.surroundings.shares_parameters_with_values() =>
                {
                    for (_, text) in value.entries_mut() {
                        *text = self.templater.render_if_defined(text, params);
                    }
                }
                (_, "values") => {}
                ("matrix" | "merge", "generators") => {
                    for (kind, body) in value.items_mut().iter_mut().flat_map(Value::entries_mut) {
                        *body = self.interpolate(kind, body, params)?;
                    }
                }
                _ => *value = self.templater.render(value, params)?,
            }
        }
        Ok(rendered)
    }

    fn product(&mut self, first: &Value, second: &Value, matrix: Origin) -> Result<Value, Problem> {
        let is_go = self.templater.is_go();
        let as_seen = |params: &Value| match is_go {
            true => params.clone(),
            false => Value::map(
                params
                    .entries()
                    .iter()
                    .map(|(key, value)| (key, printed(value))),
            )
            .at(params.origin),
        };
        let (first, mut both) = (as_seen(first), as_seen(second));
        if let Some((name, kept, lost)) = clash(&first, &both) {
            let origin = lost.origin.or(kept.origin).or(matrix);
            let message =
                format!("both generators of the matrix give `{name}`, as {kept} and {lost}");
            let help = match name.starts_with("path") {
                true => "give one Git generator a path prefix",
                false => "rename one of the two parameters",
            };
            if !is_go {
                return Err(Problem::generator(origin, message, help));
            }
            let message = format!("{message}, and the second is lost");
            self.remark(
                ProblemKind::ShadowedParameter,
                origin,
                message,
                help.to_owned(),
            );
        }
        both.merge(&first);
        Ok(both)
    }

    pub(super) fn merge(&mut self, body: &Value, depth: usize) -> Result<Vec<Value>, Problem> {
        let [base, overrides @ ..] = body["generators"].items() else {
            return Err(too_few(body));
        };
        if overrides.is_empty() {
            return Err(too_few(body));
        }
        let keys = &body["mergeKeys"];
        if keys.items().is_empty() {
            let help = "name the parameters by which its generators' results are paired";
            return Err(Problem::generator(
                keys.origin.or(body.origin),
                "the merge has no keys",
                help,
            ));
        }
        let mut sets = self.child(base, depth)?;
        let positions = index(&sets, keys)?;
        for entry in overrides {
            let upper = self.child(entry, depth)?;
            for (identity, position) in index(&upper, keys)? {
                let Some(&target) = positions.get(&identity) else {
                    continue;
                };
                if self.templater.is_go() {
                    sets[target].merge(&upper[position]);
                } else {
                    for (key, value) in upper[position].entries() {
                        *sets[target].entry(key) = value.clone();
                    }
                }
            }
        }
        Ok(sets)
    }
}

fn too_few(merge: &Value) -> Problem {
    Problem::generator(
        merge["generators"].origin.or(merge.origin),
        "a merge takes at least two generators",
        "give a base and what overrides it, or use the generator by itself",
    )
}

fn only_kind(entry: &Value) -> Result<(&'static str, &Value), Problem> {
    match kinds(entry)?[..] {
        [one] => Ok(one),
        ref several => Err(Problem::generator(
            entry.origin,
            format!("one child holds {} generators", several.len()),
            "give each generator an entry of its own",
        )),
    }
}

/// The first parameter to which the two give different values.
fn clash<'a>(first: &'a Value, second: &'a Value) -> Option<(String, &'a Value, &'a Value)> {
    first.entries().iter().find_map(|(key, kept)| {
        let lost = second.get(key)?;
        if kept.is_map() && lost.is_map() {
            let (inner, kept, lost) = clash(kept, lost)?;
            return Some((format!("{key}.{inner}"), kept, lost));
        }
        (kept != lost).then(|| (key.to_string(), kept, lost))
    })
}

/// Where each combination of the merge keys stands in `sets`.
fn index(sets: &[Value], keys: &Value) -> Result<HashMap<String, usize>, Problem> {
    let mut positions = HashMap::with_capacity(sets.len());
    for (position, params) in sets.iter().enumerate() {
        let values = || keys.items().iter().map(|key| (key, &params[key.text()]));
        let identity: Vec<_> = values()
            .map(|(key, value)| format!("{} = {value}", key.text()))
            .collect();
        let identity = identity.join(", ");
        if positions.insert(identity.clone(), position).is_none() {
            continue;
        }
        let (origin, help) = match values().find(|(_, value)| value.is_null()) {
            Some((key, _)) if key.text().contains('.') => (
                key.origin,
                "with Go templates a merge key cannot be nested; use a top-level parameter",
            ),
            Some((key, _)) => (
                key.origin,
                "every generator of the merge must give that parameter",
            ),
            None => (
                params.origin,
                "remove one, or add a key that tells them apart",
            ),
        };
        let message = format!("one generator of the merge gives `{identity}` twice");
        return Err(Problem::generator(origin.or(keys.origin), message, help));
    }
    Ok(positions)
}
