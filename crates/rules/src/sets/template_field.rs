use argosmith_model::apps::App;
use argosmith_model::{Kind, Owner, Value};
use argosmith_plan::Plan;
use argosmith_plan::clusters::PlannedCluster;

use crate::Report;

rule! {
    /// The template of a set or a discovery has a field that cannot apply there.
    ///
    /// Argo CD makes a set's Applications itself, so they cannot be rendered, ordered or overridden
    /// for one cluster, and it drops a `null` from their values. A discovered app takes its name and source from its entry.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         render = true,
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "template-field",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for discovery in plan.sets.searched.iter().map(|one| &one.discovery) {
        let Some(template) = discovery.template.get() else {
            continue;
        };
        let own = template.0.split().1;
        for field in ["name", "app_name", "source"] {
            if let Some(origin) = own.given_at(field) {
                let message =
                    format!("each entry has its own `{field}`, so the template cannot give one");
                report.add(&discovery.owner, origin, message, "remove it");
            }
        }
    }
    for set in &plan.sets.sets {
        let Some(template) = set.declared.template.get() else {
            continue;
        };
        let (owner, app) = (&set.declared.owner, &template.0);
        check_fields(owner, app, report);
        if let Some((message, help)) = misplaced(plan, app, &set.home) {
            report.add(owner, app.clusters.origin(), message, help);
        }
        for source in &set.sources {
            refuse_nulls(owner, "", &source["helm"]["valuesObject"], report);
        }
    }
}

/// The fields of an app that need it to be known at compile time, and what to do without them.
const NOT_FOR_SETS: [(&str, &str); 8] = [
    (
        "objects",
        "put the objects in a folder, and use `directory!`",
    ),
    ("render", "remove it, or declare the apps themselves"),
    (
        "after",
        "order the whole set with its `wave`, or declare the apps themselves",
    ),
    ("wave", "order the whole set with its `wave`"),
    (
        "on",
        "give the differences as parameters, with a `merge_generator!`",
    ),
    ("enabled", "remove the set's `#[declare]` to switch it off"),
    (
        "app_namespace",
        "remove it: Applications are in their set's namespace",
    ),
    ("public_secrets", "remove it"),
];

/// The ApplicationSet controller drops them, and so the chart's default would stay.
fn refuse_nulls(owner: &Owner, path: &str, values: &Value, report: &mut Report<'_>) {
    for (key, value) in values.entries() {
        let path = format!("{path}{}", key.replace('.', "\\."));
        if value.is_null() {
            let message = format!(
                "Argo CD drops a `null` from a set's values, so the chart would keep its default for `{path}`"
            );
            let help = format!(
                "remove it; to drop the default, give the chart `parameters = [({path:?}, \"null\")]`"
            );
            report.add(owner, value.origin, message, help);
        }
        refuse_nulls(owner, &format!("{path}."), value, report);
    }
}

fn check_fields(owner: &Owner, app: &App, report: &mut Report<'_>) {
    for (field, help) in NOT_FOR_SETS {
        let written = app.lookup(field).filter(|given| given.has_value());
        let is_idle = |value: Value| value == (field == "enabled");
        if let Some(origin) = written
            .filter(|given| !is_idle(given.export()))
            .and_then(|given| given.written_at())
        {
            let message = format!(
                "Argo CD makes a set's Applications itself, so `{field}` would have no effect"
            );
            report.add(owner, origin, message, help);
        }
    }
}

/// A template's `clusters` may name one cluster of the set's own Argo CD.
fn misplaced(plan: &Plan, app: &App, home: &PlannedCluster) -> Option<(String, String)> {
    app.clusters.get()?;
    Some(match &plan.targets(&app.clusters)[..] {
        [one] if one.instance.name == home.name => return None,
        [other] => (
            format!(
                "the Argo CD on `{}` does not know the cluster `{}`, so it could not deploy there",
                home.name, other.name
            ),
            format!("say `managed_by` the cluster `{}`", other.instance.name),
        ),
        several => (
            format!(
                "a template makes one Application of each result, and this names {} clusters",
                several.len()
            ),
            "remove `clusters`, and choose them with a `cluster_generator!`".to_owned(),
        ),
    })
}
