//! From `health_check!` to scripts in argocd-cm.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use argosmith_argocd::object::unlisted;
use argosmith_model::install::Install;
use argosmith_model::settings::{HealthCase, HealthCheck, Settings};
use argosmith_model::{Declared, Kind, Owner, Str, Value};

use super::check::complete;
use super::keys::{Customization, Keys, Setting};
use super::{Case, Check, Script, Selector, Source, declarative, shipped};
use crate::clusters::PlannedInstance;
use crate::{Noted, Plan};

/// A check, and the instances that it is limited to.
pub(super) type Placed = (Arc<Check>, Option<BTreeSet<Str>>);

/// Why a case, or one of its objects, is not run.
pub enum IdleCase {
    /// It has both `object` and `file`, or neither.
    NoSubject,
    /// Its file holds no object.
    EmptyFile,
    /// It holds this in place of an object.
    NotAnObject(Value),
    /// The object is of the first kind, and the check is for the second.
    OtherKind(Selector, Selector),
}

/// Every declared check that has a script.
pub(super) fn declared(plan: &mut Plan) -> Vec<Placed> {
    let fleet = plan.fleet.clone();
    let mut placed = Vec::new();
    for declared in fleet.all::<HealthCheck>() {
        let instances = declared.clusters.get().map(|clusters| {
            let known = clusters
                .items()
                .iter()
                .filter_map(|cluster| plan.clusters.get(cluster.name()));
            known.map(|cluster| cluster.instance.name.clone()).collect()
        });
        placed.extend(lower(plan, declared).map(|check| (Arc::new(check), instances)));
    }
    placed
}

fn lower(plan: &mut Plan, check: &Declared<HealthCheck>) -> Option<Check> {
    let (owner, selector) = (
        &check.owner,
        Selector::new(check.group.text(), check.kind.text()),
    );
    let generated = |text, origin| (Script::new(text, origin), Source::Generated, Vec::new());
    let (script, source, shipped_cases) = if let Some(lua) = check.lua.get() {
        (
            Script::read(plan, owner, lua, check.lua.origin())?,
            Source::Written,
            Vec::new(),
        )
    } else if let Some(phases) = check.phases.get() {
        generated(declarative::phases(phases), check.phases.origin())
    } else if let Some(conditions) = check.conditions.get() {
        generated(
            declarative::conditions(conditions),
            check.conditions.origin(),
        )
    } else if let Some(&name) = check.shipped.get() {
        let shipped = shipped::on_request(name, &selector);
        (
            Script::new(shipped.script.text, check.shipped.origin()),
            Source::Shipped,
            shipped.cases,
        )
    } else {
        return None;
    };
    check.kind.get()?;
    let own = check
        .cases
        .items()
        .iter()
        .zip(1..)
        .flat_map(|(case, number)| cases(plan, owner, &selector, case, number));
    let cases = own.chain(shipped_cases).collect();
    Some(Check {
        selector,
        script,
        open_libs: check.open_libs.is(false),
        source,
        cases,
        origin: check.kind.origin(),
        owner: owner.clone(),
    })
}

/// One case for each object that `case` holds or names.
fn cases(
    plan: &mut Plan,
    owner: &Owner,
    selector: &Selector,
    case: &HealthCase,
    number: u32,
) -> Vec<Case> {
    if case.object.is_set() == case.file.is_set() {
        plan.settings
            .idle_cases
            .push(Noted::new(owner, case.origin(), IdleCase::NoSubject));
        return Vec::new();
    }
    let documents = match plan.read_field(owner, &case.file) {
        Some(file) => plan.parse_yaml(owner, &file),
        None => case.object.get().map(|object| vec![object.value().clone()]),
    };
    let objects = Vec::from_iter(documents.iter().flatten().flat_map(unlisted));
    if documents.is_some() && objects.is_empty() {
        plan.settings
            .idle_cases
            .push(Noted::new(owner, case.file.origin(), IdleCase::EmptyFile));
    }
    let numbered = format!("case {number}");
    let name = case.name.text_or(case.file.text_or(&numbered));
    let mut cases = Vec::new();
    for (partial, position) in objects.iter().copied().zip(1..) {
        let object = complete(selector, partial.clone());
        let kind = Selector::of(&object);
        if !partial.is_map() {
            let why = IdleCase::NotAnObject(partial.clone());
            plan.settings
                .idle_cases
                .push(Noted::new(owner, partial.origin, why));
        } else if !selector.matches(&kind) {
            let why = IdleCase::OtherKind(kind, selector.clone());
            plan.settings
                .idle_cases
                .push(Noted::new(owner, partial.origin, why));
        } else {
            let name = if objects.len() > 1 {
                format!("{name}, object {position}")
            } else {
                name.into()
            };
            cases.push(Case {
                name,
                object,
                status: case.expect.value(),
                message: case.message.value(),
            });
        }
    }
    cases
}

/// Writes the checks of one instance, and returns them. The user's replace the shipped ones.
pub(super) fn write(
    keys: &mut Keys<'_>,
    instance: &PlannedInstance,
    settings: &Settings,
    declared: &[Placed],
) -> BTreeMap<Selector, Arc<Check>> {
    let as_keys = Customization::HEALTH.read(&keys.so_far());
    let mut checks: BTreeMap<Selector, Arc<Check>> = BTreeMap::new();
    for (check, _) in declared.iter().filter(|(_, only)| {
        only.as_ref()
            .is_none_or(|only| only.contains(&instance.name))
    }) {
        let first = checks
            .get(&check.selector)
            .map(|first| first.origin)
            .or(as_keys.get(&check.selector).map(|text| text.origin));
        match first {
            Some(first) => keys.given_twice(
                Setting::HealthCheck(check.selector.clone()),
                first,
                check.origin,
            ),
            None => drop(checks.insert(check.selector.clone(), check.clone())),
        }
    }
    if settings.shipped_health_checks.is(true) {
        let has_arc = keys
            .plan
            .arc
            .controllers
            .values()
            .any(|controller| controller.cluster.instance.name == instance.name);
        for check in shipped::by_default(has_arc, instance.install() == Install::External)
            .filter(|check| !as_keys.contains_key(&check.selector))
        {
            checks
                .entry(check.selector.clone())
                .or_insert(Arc::new(check));
        }
    }
    for (selector, check) in &checks {
        keys.customize(
            Customization::HEALTH,
            selector,
            Value::from(&check.script.text).at(check.script.origin),
        );
        if check.open_libs {
            keys.customize(
                Customization::OPEN_LIBS,
                selector,
                Value::from(true).at(check.origin),
            );
        }
    }
    checks
}

/// The checks in the final argocd-cm. One that a key or a patch put there is tested like any other.
pub(super) fn in_force(
    plan: &mut Plan,
    owner: &Owner,
    argocd_cm: &Value,
    mut written: BTreeMap<Selector, Arc<Check>>,
) -> Vec<Arc<Check>> {
    let open = Customization::OPEN_LIBS.read(argocd_cm);
    let mut checks = Vec::new();
    for (selector, text) in Customization::HEALTH.read(argocd_cm) {
        let open_libs = open.get(&selector).is_some_and(|flag| {
            *flag == true || ["1", "t", "true"].contains(&&*flag.text().to_lowercase())
        });
        let check = match written
            .remove(&selector)
            .filter(|check| text == check.script.text.as_str())
        {
            Some(check) if check.open_libs == open_libs => check,
            Some(check) => Arc::new(Check {
                open_libs,
                ..Check::clone(&check)
            }),
            None => {
                let script = Script::new(text.text(), text.origin);
                let check = Check {
                    selector,
                    script,
                    open_libs,
                    source: Source::Written,
                    cases: Vec::new(),
                    origin: text.origin,
                    owner: owner.clone(),
                };
                plan.settings.checks.push(Arc::new(check.clone()));
                Arc::new(check)
            }
        };
        checks.push(check);
    }
    checks
}
