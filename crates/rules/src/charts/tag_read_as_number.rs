use argosmith_argocd::Via;
use argosmith_model::{Data, Value};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// An image's tag or a version is a number to YAML, and so reaches the chart as other text.
    ///
    /// `1.10` becomes `1.1`, and the commit `1234e56` becomes `1.234e+59`. The pods would pull another
    /// image, or none.
    ///
    /// # Example
    /// ```yaml config/web.yaml
    /// image:
    ///   tag: 1.10
    /// ```
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "web", values = "web.yaml", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "2.1.0"))
    /// ```
    ///
    /// # Fix
    /// ```yaml config/web.yaml
    /// image:
    ///   tag: "1.10"
    /// ```
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "web", values = "web.yaml", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "2.1.0"))
    /// ```
    name = "tag-read-as-number",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

/// Helm reads every number as a float, which Go prints with an exponent from here on.
const LARGE: f64 = 1e6;

fn check(plan: &Plan, report: &mut Report<'_>) {
    let committed = plan.apps.apps.iter().flat_map(|app| {
        let values = app
            .rendered
            .iter()
            .map(|it| it["helm"]["valuesObject"].clone());
        values.map(|values| (&app.placed.owner, values))
    });
    // A pool's values are derived from typed fields, and a large fleet has many.
    let applications = plan
        .apps
        .apps
        .iter()
        .map(|app| &plan.deployment.applications[app.application]);
    let is_plain = report.is_plain;
    let generated = (plan.deployment.applications.iter())
        .filter(|it| is_plain || !plan.sets.sets.is_empty() && matches!(it.via, Via::Set(_)));
    let given = applications.chain(generated).flat_map(|one| {
        (one.sources.iter()).map(|source| (&one.owner, source.values_over(Value::NULL)))
    });
    for (owner, values) in committed.chain(given) {
        each_tag(&values, &mut |key, value| {
            if let Some(number) = misread(plan, key, value) {
                let message = format!(
                    "YAML reads this `{key}` as the number {number}, so the chart would not get the text that is written"
                );
                report.add(owner, value.origin, message, "put it in quotes");
            }
        });
    }
}

fn each_tag(values: &Value, visit: &mut dyn FnMut(&str, &Value)) {
    for (key, value) in values.entries() {
        let is_tag = matches!(
            key.as_str(),
            "tag" | "version" | "revision" | "commit" | "sha"
        ) || key.ends_with("Tag")
            || key.ends_with("Version");
        if is_tag {
            visit(key, value);
        }
        each_tag(value, visit);
    }
    values.items().iter().for_each(|item| each_tag(item, visit));
}

/// The number that `value` is, if a template would not print it as it is written.
fn misread(plan: &Plan, key: &str, value: &Value) -> Option<String> {
    let number = match value.data {
        Data::Int(number) => number as f64,
        Data::Float(number) => number,
        _ => return None,
    };
    let is_tag = key.to_lowercase().ends_with("tag");
    if number.abs() >= LARGE {
        // `toYaml` prints a whole number in full, and a tag never passes through that.
        return (is_tag || value.as_i64().is_none()).then(|| format!("{number:e}"));
    }
    let line = plan.line_of(value.origin)?;
    let (_, rest) = line.split_once(&format!("{key}:"))?;
    let written = rest.split([',', '}', '#']).next()?.trim();
    // The version of a file's format is often a number, and is read as one again.
    let written = written
        .strip_suffix(".0")
        .filter(|_| !is_tag)
        .unwrap_or(written);
    let is_plain = written.starts_with(|c: char| c.is_ascii_digit());
    (is_plain && written != number.to_string()).then(|| number.to_string())
}
