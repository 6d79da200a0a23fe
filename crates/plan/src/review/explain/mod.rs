//! Answers `explain` for what only the config knows: a policy, or where a value came from.

mod subject;

use argosmith_model::review::Policy;
use argosmith_model::{Origin, Str, Value, doc_text, nearest, object};

use self::subject::{Subject, names, subjects};
use crate::Plan;
use crate::sets::with_actions;

/// `{policy}`, `{values}`, or `{unknown}` with the names that the config does know.
pub(super) fn answer(plan: &Plan, topic: &str, cluster: Option<&str>) -> Result<Value, String> {
    if let Some(policy) = plan.fleet.get::<Policy>(topic) {
        let place = plan.place(policy.owner.call);
        return Ok(
            object! { "policy": object! { "name": topic, "help": &policy.help, "place": place } },
        );
    }
    // A name may hold dots too, so the longest one that exists wins.
    let splits = topic
        .rmatch_indices('.')
        .map(|(at, _)| (&topic[..at], &topic[at + 1..]));
    for (name, path) in [(topic, "")].into_iter().chain(splits) {
        let mut found = subjects(plan, name);
        if found.is_empty() {
            continue;
        }
        let clusters: Vec<String> = found.iter().filter_map(|one| one.cluster.clone()).collect();
        found.retain(|one| {
            cluster.is_none() || one.cluster.is_none() || one.cluster.as_deref() == cluster
        });
        if let (true, Some(cluster)) = (found.is_empty(), cluster) {
            return Err(format!(
                "`{name}` does not run on `{cluster}`, only on {}",
                clusters.join(", ")
            ));
        }
        let traces: Vec<_> = found
            .iter()
            .map(|subject| trace(plan, subject, path))
            .collect();
        // A pool and an app may share a name, and only one need have the field.
        if let Some(Err(refusal)) = traces.first().filter(|_| traces.iter().all(Result::is_err)) {
            return Err(refusal.clone());
        }
        let traces = with_actions(&Value::list(traces.into_iter().flatten()));
        return Ok(object! { "values": traces });
    }
    Ok(object! { "unknown": Value::list(names(plan)) })
}

fn trace(plan: &Plan, subject: &Subject, path: &str) -> Result<Value, String> {
    let place = |origin: Origin| (!origin.is_none()).then(|| plan.place(origin));
    let mut answer = object! { "name": &subject.name, "kind": subject.kind.name, "cluster": subject.cluster.as_deref(), "path": path };
    let merged = subject
        .layers
        .last()
        .map(|layer| layer.merged.clone())
        .unwrap_or_default();
    if path.is_empty() {
        // An app's values may come from several layers and files, which only the result has all of.
        let field = |(name, value): &(Str, Value)| {
            let output = subject
                .outputs
                .iter()
                .find(|(output, _)| name.as_str() == *output);
            let whole = output
                .map(|(_, whole)| whole)
                .filter(|whole| !whole.entries().is_empty());
            object! { "name": name, "value": whole.unwrap_or(value), "place": place(value.origin) }
        };
        answer.set("fields", Value::list(merged.entries().iter().map(field)));
        return Ok(answer);
    }

    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    let Some(field) = subject.kind.field(first) else {
        let Some((_, output)) = subject.outputs.iter().find(|(name, _)| *name == first) else {
            let fields = subject.kind.fields.iter().map(|field| field.name);
            let known: Vec<&str> = fields
                .chain(subject.outputs.iter().map(|(name, _)| *name))
                .collect();
            let help = match nearest(first, known.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("it has {}", known.join(", ")),
            };
            return Err(format!("`{}` has no field `{first}`: {help}", subject.name));
        };
        let value = at(output, rest);
        let role = if value.origin.is_none() {
            "Argosmith's default"
        } else {
            "the config"
        };
        let layer = object! { "role": role, "value": &value, "place": place(value.origin) };
        answer.set("layers", Value::list((!value.is_null()).then_some(layer)));
        answer.set("value", value);
        return Ok(answer);
    };

    let (mut layers, mut so_far) = (Vec::new(), Value::NULL);
    for layer in &subject.layers {
        let (own, merged) = (at(&layer.own, path), at(&layer.merged, path));
        // A layer that says nothing here and yet changes the result has unset or replaced it.
        if !own.is_null() || merged != so_far {
            let written = own.origin.or(layer.own[first].origin).or(layer.origin);
            layers.push(object! { "role": &layer.role, "value": own, "place": place(written) });
        }
        so_far = merged;
    }
    // An app's values also come from files, from its chart and from its patch.
    let deployed = subject
        .outputs
        .iter()
        .find(|(name, _)| *name == first)
        .map(|(_, output)| at(output, rest));
    if let Some(value) = deployed.filter(|value| !value.is_null() && *value != so_far) {
        layers.push(object! { "role": "file, chart or patch", "value": &value, "place": place(value.origin) });
        so_far = value;
    }
    let written = so_far.origin;
    let reaches_output = subject
        .outputs
        .iter()
        .any(|(_, output)| holds(output, written));
    if first != "patch" && !written.is_none() && !reaches_output {
        answer.set("patch", place(merged["patch"].origin));
    }
    answer.set("value", so_far);
    answer.set("layers", layers);
    answer.set("docs", rest.is_empty().then(|| doc_text(field.docs)));
    Ok(answer)
}

/// The part of `value` at a dotted path. Keys may hold dots, and a list is entered by an item's
/// name or position.
fn at(value: &Value, path: &str) -> Value {
    if path.is_empty() {
        return value.clone();
    }
    let splits = path
        .rmatch_indices('.')
        .map(|(at, _)| (&path[..at], &path[at + 1..]));
    let enter = |(step, rest): (&str, &str)| {
        let by_position = step.parse::<usize>().ok().map(|index| &value[index]);
        let found = [Some(&value[step]), Some(value.named(step)), by_position];
        found
            .into_iter()
            .flatten()
            .find(|found| !found.is_null())
            .map(|found| at(found, rest))
    };
    [(path, "")]
        .into_iter()
        .chain(splits)
        .find_map(enter)
        .unwrap_or_default()
}

fn holds(value: &Value, origin: Origin) -> bool {
    let mut members = value
        .items()
        .iter()
        .chain(value.entries().iter().map(|(_, member)| member));
    value.origin == origin || members.any(|member| holds(member, origin))
}
