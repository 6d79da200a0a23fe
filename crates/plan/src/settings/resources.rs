//! Exclusions, ignored fields and actions.

use std::collections::BTreeMap;

use argosmith_model::settings::{IgnoredFields, ResourceActions, ResourceFilter, Settings};
use argosmith_model::{Field, Kind, List, Value, object};

use super::keys::{Customization, Keys, yaml};
use super::{Script, Selector, declarative, stock};
use crate::Plan;
use crate::clusters::PlannedInstance;

pub(super) fn write(keys: &mut Keys<'_>, instance: &PlannedInstance, settings: &Settings) {
    filters(keys, "resource.exclusions", &settings.exclusions);
    filters(keys, "resource.inclusions", &settings.inclusions);
    let defaulted = defaulted_fields(keys.plan, instance, settings);
    ignored(
        keys,
        Customization::DIFFERENCES,
        defaulted,
        &settings.ignore_differences,
    );
    ignored(
        keys,
        Customization::UPDATES,
        BTreeMap::new(),
        &settings.ignore_updates,
    );
    settings
        .actions
        .items()
        .iter()
        .for_each(|one| actions(keys, one));
}

fn filters(keys: &mut Keys<'_>, key: &str, filters: &Field<List<ResourceFilter>>) {
    let mut entries = Vec::new();
    for filter in filters.items() {
        entries.push(object! {
            "apiGroups": filter.groups.value().non_empty(),
            "kinds": filter.kinds.value().non_empty(),
            "clusters": filter.servers.value().non_empty(),
        });
    }
    if !entries.is_empty() {
        keys.put(key, yaml(&entries.into(), filters.origin()));
    }
}

/// External Secrets 2.3 to 2.6 fill in `nullBytePolicy`, which the root's server-side apply would see
/// as a difference for ever. It cannot be written out, since earlier releases refuse it.
fn defaulted_fields(
    plan: &Plan,
    instance: &PlannedInstance,
    settings: &Settings,
) -> BTreeMap<Selector, Value> {
    const KEY: &str =
        "resource.customizations.ignoreDifferences.external-secrets.io_ExternalSecret";
    let in_root = (plan.deployment.objects_of("ExternalSecret"))
        .any(|one| one.instance.name == instance.name);
    let is_given = settings.keys.entries().any(|(key, _)| key.as_str() == KEY);
    let paths = [".spec.data[]?.remoteRef", ".spec.dataFrom[]?.extract"]
        .map(|entry| format!(r#"{entry}.nullBytePolicy | select(. == "Ignore")"#));
    let selector = Selector::new("external-secrets.io", "ExternalSecret");
    (in_root && !is_given)
        .then(|| (selector, object! { "jqPathExpressions": paths }))
        .into_iter()
        .collect()
}

fn ignored(
    keys: &mut Keys<'_>,
    customization: Customization,
    mut by_kind: BTreeMap<Selector, Value>,
    list: &Field<List<IgnoredFields>>,
) {
    for one in list.items() {
        let fields = object! {
            "jsonPointers": one.json_pointers.value().non_empty(),
            "jqPathExpressions": one.jq_paths.value().non_empty(),
            "managedFieldsManagers": one.managers.value().non_empty(),
        };
        let selector = Selector::new(one.group.text(), one.kind.text());
        stock::union(
            by_kind
                .entry(selector)
                .or_insert_with(|| object! {}.at(one.origin)),
            &fields,
        );
    }
    for (selector, fields) in by_kind {
        keys.customize(customization, &selector, yaml(&fields, fields.origin));
    }
}

fn actions(keys: &mut Keys<'_>, actions: &ResourceActions) {
    let selector = Selector::new(actions.group.text(), actions.kind.text());
    let mut read = |lua: &str, origin| {
        let script = Script::read(keys.plan, keys.owner, lua, origin)?;
        keys.plan
            .settings
            .action_scripts
            .push((keys.owner.clone(), script.clone()));
        Some(script.text)
    };
    let discovery = match actions.discovery.get() {
        Some(lua) => read(lua, actions.discovery.origin()),
        None => Some(declarative::discovery(
            actions.scripts.entries().map(|(name, _)| name.as_str()),
        )),
    };
    let definitions = actions
        .scripts
        .entries()
        .map(|(name, lua)| object! { "name": name, "action.lua": read(lua, lua.origin) });
    let value = object! {
        "mergeBuiltinActions": actions.keep_built_in.is(true).then_some(true),
        "discovery.lua": discovery,
        "definitions": Value::list(definitions),
    };
    keys.customize(
        Customization::ACTIONS,
        &selector,
        yaml(&value, actions.origin()),
    );
}
