//! From `health_check!` to scripts in argocd-cm.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use argosmith_model::install::Install;
use argosmith_model::settings::{HealthCase, HealthCheck, Settings, ShippedCheck};
use argosmith_model::{Declared, Kind, Origin, Owner, Str, Value};

use super::check::complete;
use super::keys::{Customization, Keys};
use super::{Case, Check, Script, Selector, Source, declarative, shipped};
use crate::Plan;
use crate::install::PlannedInstance;

/// A check, and the instances that it is limited to.
pub(super) type Placed = (Arc<Check>, Option<BTreeSet<Str>>);

const RULE: &str = "health-check-form";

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
    let forms = ["lua", "phases", "conditions", "shipped"].into_iter();
    let forms: Vec<_> = forms
        .filter_map(|name| {
            Some((
                name,
                check
                    .lookup(name)
                    .filter(|field| field.has_value())?
                    .written_at()?,
            ))
        })
        .collect();
    if let [(first, _), (second, origin), ..] = forms[..] {
        let message =
            format!("a kind has one check, so either `{first}` or `{second}` would be lost");
        plan.problem(
            RULE,
            owner,
            origin,
            message,
            "keep one; `unset` removes one that is inherited",
        );
    }
    let generated = |text, origin| (Script::new(text, origin), Source::Generated, Vec::new());
    let (script, source, shipped_cases) = if let Some(lua) = check.lua.get() {
        (
            Script::read(plan, owner, lua, check.lua.origin())?,
            Source::Written,
            Vec::new(),
        )
    } else if let Some(phases) = check.phases.get() {
        listed_once(
            plan,
            owner,
            [
                phases.healthy.value(),
                phases.degraded.value(),
                phases.suspended.value(),
            ],
        );
        generated(declarative::phases(phases), check.phases.origin())
    } else if let Some(conditions) = check.conditions.get() {
        listed_once(
            plan,
            owner,
            [
                conditions.healthy.value(),
                conditions.degraded.value(),
                conditions.suspended.value(),
            ],
        );
        generated(
            declarative::conditions(conditions),
            check.conditions.origin(),
        )
    } else if let Some(&name) = check.shipped.get() {
        if name == ShippedCheck::CronJob
            && check.kind.is_set()
            && selector != Selector::new("batch", "CronJob")
        {
            let message = format!(
                "this check reads the fields of a CronJob, and would call every `{selector}` Healthy"
            );
            plan.problem(
                RULE,
                owner,
                check.shipped.origin(),
                message,
                r#"write `group = "batch", kind = "CronJob"`"#,
            );
        }
        let shipped = shipped::on_request(name, &selector);
        (
            Script::new(shipped.script.text, check.shipped.origin()),
            Source::Shipped,
            shipped.cases,
        )
    } else {
        let help = "add `lua`, `phases`, `conditions` or `shipped`";
        plan.problem(
            RULE,
            owner,
            Origin::NONE,
            "this check has no script, so Argo CD would have nothing to run",
            help,
        );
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

/// Reports an empty list of healthy values, and a value that stands for two kinds of health.
fn listed_once(plan: &mut Plan, owner: &Owner, lists: [Value; 3]) {
    if lists[0].is_list() && lists[0].items().is_empty() {
        plan.problem(
            RULE,
            owner,
            lists[0].origin,
            "this list is empty, so the check could not tell when an object is healthy",
            "list at least one",
        );
    }
    let mut seen = BTreeSet::new();
    for value in lists.iter().flat_map(Value::items) {
        if !seen.insert(value.text().trim_end_matches("=True")) {
            plan.problem(
                RULE,
                owner,
                value.origin,
                format!(
                    "`{}` is listed twice, and can give only one health",
                    value.text()
                ),
                "keep one of them",
            );
        }
    }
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
        plan.problem(
            "health-case",
            owner,
            case.origin(),
            "a case needs one object to run on",
            "give either `object` or `file`",
        );
        return Vec::new();
    }
    let documents = match plan.read_field(owner, &case.file) {
        Some(file) => plan.parse_yaml(owner, &file),
        None => case.object.get().map(|object| vec![object.value().clone()]),
    };
    let objects = documents.as_deref().map(objects).unwrap_or_default();
    if documents.is_some() && objects.is_empty() {
        plan.problem(
            "health-case",
            owner,
            case.file.origin(),
            "this file holds no object, so the case would test nothing",
            "save an object in it",
        );
    }
    let numbered = format!("case {number}");
    let name = case.name.text_or(case.file.text_or(&numbered));
    let mut cases = Vec::new();
    for (partial, position) in objects.iter().zip(1..) {
        let object = complete(selector, partial.clone());
        let kind = Selector::of(&object);
        if !partial.is_map() {
            let message = format!("this is {}, not an object", partial.type_name());
            plan.problem(
                "health-case",
                owner,
                partial.origin,
                message,
                "write a map, with fields such as `status`",
            );
        } else if !selector.matches(&kind) {
            let message = format!(
                "this is a `{kind}`, on which Argo CD would not run the check for `{selector}`"
            );
            plan.problem(
                "health-case",
                owner,
                partial.origin,
                message,
                "correct the check's `group` and `kind`, or the object",
            );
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

/// The objects in YAML documents, with the lists that `kubectl get` prints opened.
pub fn objects(documents: &[Value]) -> Vec<Value> {
    let open = |document: &Value| match document
        .get("items")
        .filter(|_| document["kind"].text().ends_with("List"))
    {
        Some(items) => objects(items.items()),
        None => vec![document.clone()],
    };
    documents.iter().flat_map(open).collect()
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
                &format!("the health check for `{}`", check.selector),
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
