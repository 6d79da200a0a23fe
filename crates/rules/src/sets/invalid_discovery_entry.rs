use argosmith_model::nearest;
use argosmith_plan::Plan;
use argosmith_plan::sets::{KEYS, Malformed};

use crate::Report;

rule! {
    /// A YAML file in a discovered folder is not an entry.
    ///
    /// An entry is one map with `repo`, `chart` and `version`, and optionally `name`, `namespace`,
    /// `values` and `enabled`. Manifests go in a subfolder, and other YAML files in the discovery's
    /// `exclude`.
    ///
    /// # Example
    /// ```rust
    /// discovery!(path = "apps", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
    /// namepsace: shop
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// discovery!(path = "apps", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
    /// namespace: shop
    /// ```
    name = "invalid-discovery-entry",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for entry in &plan.sets.malformed {
        let (message, help) = explain(&entry.what);
        report.add(&entry.owner, entry.origin, message, help);
    }
}

fn explain(fault: &Malformed) -> (String, String) {
    let form = "an entry gives `repo`, `chart` and `version`, and may give `name`, `namespace`, `values` and `enabled`";
    let no_app =
        |what: &str, help: &str| (format!("{what}, so no app can be made of it"), help.into());
    match fault {
        Malformed::Manifest => no_app(
            "this is a manifest and not an entry",
            "move it into a subfolder, which then is one app",
        ),
        Malformed::Empty => no_app("the file is empty", form),
        Malformed::NotAMap(other) => no_app(
            &format!("the file holds {}, not a map", other.type_name()),
            form,
        ),
        Malformed::SecondDocument => no_app(
            "the file holds a second document",
            "give each app a file of its own",
        ),
        Malformed::Lacks(key) => no_app(&format!("the entry has no `{key}`"), form),
        Malformed::UnknownKey(key) => {
            let near = nearest(key, KEYS.map(|(name, _)| name));
            let help = near.map_or_else(|| form.into(), |near| format!("did you mean `{near}`?"));
            (
                format!("an entry has no key `{key}`, so it would have no effect"),
                help,
            )
        }
        Malformed::Mistyped((key, wanted), value) => {
            let help = match *wanted == "a string" && !value.is_map() && !value.is_list() {
                true => "put it in quotes".into(),
                false => format!("write {wanted}; {form}"),
            };
            let found = value.type_name();
            (
                format!("YAML reads this `{key}` as {found}, not {wanted}"),
                help,
            )
        }
    }
}
