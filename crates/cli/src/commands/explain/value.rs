//! Where a value came from, for a terminal.

use argosmith_model::Value;

use crate::style::{STRONG, count, printable, wrapped};

/// The widest value in a table, in characters.
const WIDEST: usize = 72;

/// Each trace, told once for all the clusters on which it is the same.
pub(super) fn traces(traces: &[Value]) -> String {
    let mut groups: Vec<(Value, Vec<String>)> = Vec::new();
    for trace in traces {
        let mut trace = trace.clone();
        let cluster = trace.remove("cluster").map(|name| name.text().to_owned());
        match groups.iter_mut().find(|(other, _)| *other == trace) {
            Some((_, clusters)) => clusters.extend(cluster),
            None => groups.push((trace, cluster.into_iter().collect())),
        }
    }
    let kinds_differ = traces
        .iter()
        .any(|trace| trace["kind"] != traces[0]["kind"]);
    let texts: Vec<String> = groups
        .iter()
        .map(|(trace, clusters)| one(trace, clusters, kinds_differ))
        .collect();
    texts.join("\n")
}

fn one(trace: &Value, clusters: &[String], with_kind: bool) -> String {
    let mut place = match clusters.len() {
        0 => String::new(),
        1..=6 => format!(" on {}", clusters.join(", ")),
        many => format!(" on {}", count(many, "cluster")),
    };
    if with_kind {
        place.insert_str(0, &format!(" ({})", trace["kind"].text()));
    }
    let (name, path) = (trace["name"].text(), printable(trace["path"].text()));
    if path.is_empty() {
        let row = |field: &Value| {
            [
                field["name"].text().into(),
                brief(&field["value"]),
                field["place"].text().into(),
            ]
        };
        return format!(
            "{STRONG}{name}{STRONG:#}{place}\n{}",
            table(trace["fields"].items().iter().map(row))
        );
    }

    let mut text = format!("{STRONG}{name}.{path}{STRONG:#}{place} ");
    let (value, layers) = (&trace["value"], trace["layers"].items());
    text += &if value.is_null() {
        "is not set\n".into()
    } else if value.to_string().chars().count() <= WIDEST {
        format!("is {STRONG}{}{STRONG:#}\n", brief(value))
    } else {
        let yaml = argosmith_yaml::write(value);
        format!(
            "is\n{}\n",
            yaml.lines()
                .map(|line| format!("    {line}\n"))
                .collect::<String>()
        )
    };
    let row = |(index, layer): (usize, &Value)| {
        let later = &layers[index + 1..];
        let merges = shows_through(
            &layer["value"],
            later.iter().map(|upper| &upper["value"]).collect(),
        );
        let fate = match later.is_empty() {
            true => "",
            false if merges => "merged",
            false => "replaced",
        };
        let value = if layer["value"].is_null() {
            "unset".into()
        } else {
            brief(&layer["value"])
        };
        [
            layer["role"].text().into(),
            layer["place"].text().into(),
            value,
            fate.into(),
        ]
    };
    text += &table(layers.iter().enumerate().map(row));
    if value.is_null() {
        text += &wrapped("  ", trace["docs"].text());
    }
    if let Some(place) = trace["patch"].as_str() {
        let note = format!(
            "The patch at {place} may override it. `{name}.values` and `{name}.application` show what is deployed."
        );
        text += &wrapped("  note: ", &note);
    }
    text
}

/// Whether any of `value` is left once the values `above` are laid over it.
fn shows_through(value: &Value, above: Vec<&Value>) -> bool {
    let below = |key: &str| above.iter().filter_map(|upper| upper.get(key)).collect();
    above.is_empty()
        || above.iter().all(|upper| upper.is_map())
            && value
                .entries()
                .iter()
                .any(|(key, inner)| shows_through(inner, below(key)))
}

fn brief(value: &Value) -> String {
    let text = printable(&value.to_string());
    match text.char_indices().nth(WIDEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("  {cell:width$}"));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
