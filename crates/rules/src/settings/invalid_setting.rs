use argosmith_model::settings::{ApiGroup, KindName};
use argosmith_model::{Duration, Value, nearest};
use argosmith_plan::settings::{Customization, InstanceSettings, Selector, parse};
use argosmith_plan::{Plan, is_placeholder};

use super::known_keys::{self, Shape};
use crate::Report;

rule! {
    /// A setting whose value Argo CD cannot use.
    ///
    /// Argo CD falls back to the default, or drops the whole feature, and says so only in its log.
    /// One bad key under `resource.customizations` stops every customization from loading, health
    /// checks included.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("resource.customizations.healthCheck.batch_Job", "return {}")]),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("resource.customizations.useOpenLibs.batch_Job", "true")]),
    ///     ),
    /// )
    /// ```
    name = "invalid-setting",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

/// What would go wrong, and how to fix it.
type Fault = (String, String);

const ALL_FAIL: &str = "so no customization would load, health checks included";

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        let owner = &settings.instance.owner;
        declared(settings, report);
        // Nobody wrote a stock value.
        for (key, value) in settings
            .argocd_cm
            .entries()
            .iter()
            .filter(|(_, value)| !value.origin.is_none())
        {
            if let Some((message, help)) =
                Customization::split_key(key).and_then(|(name, suffix)| bad_key(name, suffix))
            {
                report.add(owner, settings.key_origin(key, value), message, help);
            } else if let Some((cause, help)) =
                known_keys::shape(key).and_then(|shape| bad_value(shape, value))
                && !(report.is_plain && is_placeholder(value.text()))
            {
                report.add(
                    owner,
                    value.origin,
                    format!("Argo CD cannot use the value of `{key}`: {cause}"),
                    help,
                );
            }
        }
    }
}

/// The faults that leave no trace in argocd-cm.
fn declared(settings: &InstanceSettings, report: &mut Report<'_>) {
    let (owner, declared) = (&settings.instance.owner, &settings.declared);
    for account in declared.accounts.items() {
        let name = account.name.text();
        if name != "admin" && !account.api_key.is(false) && !account.login.is(true) {
            let message = format!("`{name}` could neither sign in nor have a token");
            let help = "set `api_key = true`, or `enabled = false` in place of this";
            report.add(owner, account.login.origin(), message, help);
        }
    }
    let filters = declared
        .exclusions
        .items()
        .iter()
        .chain(declared.inclusions.items());
    for kind in filters.flat_map(|filter| filter.kinds.items()) {
        if kind.contains('*') && kind.as_str() != "*" {
            let message = format!(
                "Argo CD compares these kinds letter by letter, so `{}` would match none",
                kind.value
            );
            report.add(
                owner,
                kind.origin,
                message,
                "list the kinds, or write `*` for all",
            );
        }
    }
    for one in declared
        .ignore_differences
        .items()
        .iter()
        .chain(declared.ignore_updates.items())
    {
        if one.json_pointers.items().is_empty()
            && one.jq_paths.items().is_empty()
            && one.managers.items().is_empty()
        {
            let message = "this names no field, so nothing would be ignored";
            report.add(
                owner,
                one.origin,
                message,
                "add `json_pointers`, `jq_paths` or `managers`",
            );
        }
    }
    for actions in declared.actions.items() {
        let selector = Selector::new(actions.group.text(), actions.kind.text());
        if selector.is_pattern() {
            let message = format!(
                "Argo CD looks actions up by their exact kind, so those of `{selector}` would never appear"
            );
            let origin = match selector.group.contains('*') {
                true => actions.group.origin(),
                false => actions.kind.origin(),
            };
            report.add(
                owner,
                origin,
                message,
                "write one `resource_actions!` for each kind",
            );
        }
    }
    let stock = &settings.stock;
    for key in declared
        .without
        .items()
        .iter()
        .filter(|key| stock.get(key).is_none())
    {
        let near = nearest(key, stock.entries().iter().map(|(key, _)| key.as_str()));
        let help = near.map_or("remove it from `without`".into(), |near| {
            format!("write `{near}`")
        });
        let message = format!(
            "`{}` is not a stock key, so there is nothing to leave out",
            key.value
        );
        report.add(owner, key.origin, message, help);
    }
    for (key, value) in &settings.nested {
        let message = format!(
            "`{key}` is {}, and a ConfigMap holds only text, so Argo CD could not read it",
            value.type_name()
        );
        let help = report.advice(
            "write the YAML as a string, or use a field of `settings!`",
            "write the YAML as a string, with `|` after the key",
        );
        report.add(owner, value.origin, message, help);
    }
}

fn bad_key(name: &str, suffix: &str) -> Option<Fault> {
    let names = Customization::ALL.map(|customization| customization.name);
    let selector = Selector::from_key_suffix(suffix);
    let form =
        || "end the key in `<group>_<Kind>`, or in a bare `<Kind>` for the core group".to_owned();
    // `_Kind` becomes `/Kind`. The others are split at that slash, and these are found by their key.
    let is_looked_up = matches!(name, "actions" | "health" | "useOpenLibs");
    if !names.contains(&name) {
        let help = nearest(name, names)
            .map_or(format!("the types are: {}", names.join(", ")), |near| {
                format!("did you mean `{near}`?")
            });
        Some((
            format!("`{name}` is not a type of customization, {ALL_FAIL}"),
            help,
        ))
    } else if suffix.is_empty() || suffix.matches('_').count() > 1 {
        Some((
            format!("`{suffix}` is not a group and a kind, {ALL_FAIL}"),
            form(),
        ))
    } else if suffix.starts_with('_') && is_looked_up
        || ApiGroup::CHECK(&selector.group)
            .and(KindName::CHECK(&selector.kind))
            .is_err()
    {
        Some((format!("`{suffix}` would match no object"), form()))
    } else {
        None
    }
}

fn bad_value(shape: Shape, value: &Value) -> Option<Fault> {
    let text = value.text();
    let wrong = |wanted: &str| {
        Some((
            format!("{text:?} is not {wanted}"),
            format!("write {wanted}"),
        ))
    };
    let is_days = || {
        text.strip_suffix('d')
            .is_some_and(|days| days.parse::<u32>().is_ok())
    };
    match shape {
        Shape::Text => None,
        Shape::OneOf(choices) if choices.contains(&text) => None,
        Shape::OneOf(choices) => wrong(&format!("one of `{}`", choices.join("`, `"))),
        Shape::Number if text.parse::<u64>().is_ok() => None,
        Shape::Number => wrong("a whole number"),
        Shape::Duration if Duration::CHECK(text).is_ok() || is_days() => None,
        Shape::Duration => wrong("a duration with its unit, like \"180s\""),
        Shape::List(fields) | Shape::Map(fields) => match parse(value) {
            // The parser's own words could quote a secret.
            Err(error) => Some((
                format!("its line {} is not valid YAML", error.line),
                "correct the YAML".into(),
            )),
            Ok(parsed) => bad_yaml(&parsed, matches!(shape, Shape::List(_)), fields),
        },
    }
}

fn bad_yaml(parsed: &Value, wants_list: bool, fields: &[&str]) -> Option<Fault> {
    if !(parsed.is_null()
        || if wants_list {
            parsed.is_list()
        } else {
            parsed.is_map()
        })
    {
        let wanted = if wants_list { "a list" } else { "a map" };
        return Some((
            format!("it is {}, not {wanted}", parsed.type_name()),
            format!("write {wanted} in YAML"),
        ));
    }
    let keys = parsed
        .items()
        .iter()
        .chain([parsed])
        .flat_map(Value::entries)
        .map(|(key, _)| key);
    let unknown = keys
        .filter(|_| !fields.is_empty())
        .find(|key| !fields.iter().any(|field| field.eq_ignore_ascii_case(key)))?;
    Some((
        format!("it would ignore the field `{unknown}`"),
        format!("the fields are: {}", fields.join(", ")),
    ))
}
