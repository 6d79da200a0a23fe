//! argocd-cm with its health checks, argocd-rbac-cm and argocd-cmd-params-cm.

mod argocd_cm;
mod check;
mod declarative;
mod filter;
mod health;
mod keys;
mod manifests;
mod policy;
mod rbac;
mod resources;
mod script;
mod selector;
mod shipped;
mod sign_in;
mod stock;
pub(crate) mod written;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_model::settings::Settings;
use argosmith_model::{Origin, Owner, Str, Value, object};
pub use check::{Case, Check, InstanceChecks, Source};
pub use filter::{Excluded, Filter};
pub use health::IdleCase;
pub use keys::{COMBINED_KEY, Customization, Setting, parse};
pub use manifests::deployed;
pub(crate) use manifests::finish;
pub use policy::{NAMED_BY_PROJECT, Permission, Policy, PolicyLine, Statement};
pub use script::Script;
pub use selector::Selector;
pub use stock::is_stock_key;
pub use written::{CONFIG_MAPS, SECTIONS};

use crate::clusters::PlannedInstance;
use crate::{Noted, Plan};

/// The name of Argo CD's chart.
pub const CHART: &str = "argo-cd";

/// The name of the fact that holds a list of [`InstanceChecks`].
pub const HEALTH_FACT: &str = "health";

/// The settings, lowered.
#[derive(Default)]
pub struct Lowered {
    /// The data of argocd-cm as the chart renders it, by instance.
    pub argocd_cm: BTreeMap<Str, Value>,
    /// All else, by instance.
    pub instances: BTreeMap<Str, InstanceSettings>,
    /// The user's health checks, each once, whichever instances have it.
    pub checks: Vec<Arc<Check>>,
    /// The scripts of resource actions.
    pub action_scripts: Vec<(Owner, Script)>,
    /// What is set a second time, with where it was set first.
    pub given_twice: Vec<Noted<(Setting, Origin)>>,
    /// The cases of health checks that are not run.
    pub idle_cases: Vec<Noted<IdleCase>>,
    /// What is known of kustomizations and charts, by the place of their Application in the plan.
    built: Vec<(usize, Arc<[Value]>)>,
}

/// The settings of one Argo CD, after patches.
pub struct InstanceSettings {
    /// That Argo CD.
    pub instance: Arc<PlannedInstance>,
    /// What was declared.
    pub declared: Settings,
    /// The data of argocd-cm.
    pub argocd_cm: Value,
    /// The data that it would have if nothing were declared.
    pub stock: Value,
    /// The entries that were left out of the three ConfigMaps because they are maps or lists.
    pub nested: Vec<(Str, Value)>,
    /// The stock keys that it lacks.
    pub removed: Vec<Str>,
    /// The stock keys that it lacks or whose stock entries it lacks, and what drops them.
    pub lost: Vec<(Str, Origin)>,
    /// The keys to set in argocd-rbac-cm.
    pub rbac: Value,
    /// The lines of the RBAC policy.
    pub policy: Vec<PolicyLine>,
    /// The keys to set in argocd-cmd-params-cm.
    pub params: Value,
    /// The health checks in argocd-cm, shipped ones too.
    pub checks: Vec<Arc<Check>>,
    /// Which kinds it leaves alone.
    pub filter: Filter,
    /// What the user's `values` and patches give the chart.
    pub patched_values: Value,
    /// Whether these are all of its settings. A file of plain YAML may hold only some.
    pub is_whole: bool,
    key_origins: HashMap<Str, Origin>,
}

/// What the chart reads under `configs.cm` and its siblings, and does not put in the ConfigMap.
const CHART_OPTIONS: [&str; 2] = ["create", "annotations"];

impl InstanceSettings {
    /// Where the key of an entry of `argocd_cm` or `params` was written.
    pub fn key_origin(&self, key: &str, value: &Value) -> Origin {
        self.key_origins.get(key).copied().unwrap_or(value.origin)
    }

    /// Puts the three ConfigMaps in the values of the argo-cd chart, once those are patched.
    pub fn write_values(&self, values: &mut Value) {
        let mut argocd_cm = self.argocd_cm.clone();
        // The chart drops an empty value, whether or not it has a default for the key.
        self.removed.iter().for_each(|key| argocd_cm.set(key, ""));
        for (name, data) in [
            ("cm", &argocd_cm),
            ("rbac", &self.rbac),
            ("params", &self.params),
        ] {
            if !data.entries().is_empty() {
                let section = values.entry("configs").entry(name).entries_mut();
                section.retain(|(key, _)| CHART_OPTIONS.contains(&key.as_str()));
                section.extend_from_slice(data.entries());
            }
        }
    }

    /// The keys of argocd-cm that are not as the chart has them anyway.
    pub fn additions(&self) -> Value {
        let stock = stock::data(&Value::NULL);
        Value::map(
            self.argocd_cm
                .entries()
                .iter()
                .filter(|(key, value)| stock[key.as_str()] != *value)
                .cloned(),
        )
    }
}

pub(crate) fn place(plan: &mut Plan) {
    for instance in plan.instances.clone().values() {
        sign_in::use_secrets(plan, instance, &declared(instance));
    }
}

pub(crate) fn lower(plan: &mut Plan) {
    let declared_checks = health::declared(plan);
    plan.settings.checks = declared_checks
        .iter()
        .map(|(check, _)| check.clone())
        .collect();
    let mut facts = Vec::new();
    for instance in plan.instances.clone().into_values() {
        let settings = lower_instance(plan, instance, &declared_checks);
        let cluster = settings.instance.name.clone();
        let checks = settings
            .checks
            .iter()
            .map(|check| Check::clone(check))
            .collect();
        facts.push(InstanceChecks {
            cluster: cluster.to_string(),
            checks,
        });
        plan.settings
            .argocd_cm
            .insert(cluster.clone(), settings.argocd_cm.clone());
        plan.settings.instances.insert(cluster, settings);
    }
    plan.fact(HEALTH_FACT, &facts);
}

fn declared(instance: &PlannedInstance) -> Settings {
    instance.argocd.settings.get().cloned().unwrap_or_default()
}

fn lower_instance(
    plan: &mut Plan,
    instance: Arc<PlannedInstance>,
    declared_checks: &[health::Placed],
) -> InstanceSettings {
    let (owner, declared) = (&instance.owner, declared(&instance));
    let patch = instance.argocd.patch.get().cloned().unwrap_or_default();
    let own_values = instance.argocd.values.value().or(object! {});
    let mut patched_values = own_values.clone();
    patch.values.apply(&mut patched_values);

    let mut keys = keys::Keys::new(plan, owner);
    argocd_cm::write(&mut keys, &declared);
    sign_in::write(&mut keys, &declared);
    resources::write(&mut keys, &instance, &declared);
    for (key, value) in declared.keys.entries() {
        keys.put_given(key, key.origin, value.into());
    }
    let candidates = health::write(&mut keys, &instance, &declared, declared_checks);
    let stock = stock::data(&patched_values);
    let argocd_cm = keys.finish(&stock, &declared);

    let (rbac, policy) = rbac::lower(plan, owner, &declared);
    let mut values = object! { "configs": object! { "cm": argocd_cm, "rbac": &rbac, "params": &declared.params } };
    values.patch(&own_values);
    patch.values.apply(&mut values);
    let mut nested = Vec::new();
    let mut section = |name: &str| strings(&values["configs"][name], &mut nested);
    let (mut argocd_cm, patched_rbac, params) = (section("cm"), section("rbac"), section("params"));
    argocd_cm.entries_mut().retain(|(_, value)| *value != "");
    if argocd_cm["statusbadge.enabled"] == "true" && argocd_cm["statusbadge.url"].is_null() {
        argocd_cm.set(
            "statusbadge.url",
            format!(
                "{}/",
                argocd_cm["url"]
                    .clone()
                    .or(&stock["url"])
                    .text()
                    .trim_end_matches('/')
            ),
        );
    }
    argocd_cm.entries_mut().sort_by(|a, b| a.0.cmp(&b.0));

    let given_keys = declared.keys.entries().chain(declared.params.entries());
    let key_origins = given_keys
        .map(|(key, _)| (Str::clone(key), key.origin))
        .collect();
    InstanceSettings {
        removed: stock
            .entries()
            .iter()
            .map(|(key, _)| key.clone())
            .filter(|key| argocd_cm.get(key).is_none())
            .collect(),
        lost: stock::lost(
            &argocd_cm,
            &declared,
            patch.values.origin().or(own_values.origin),
        ),
        policy: rbac::patched_lines(&rbac, policy, &patched_rbac),
        checks: health::in_force(plan, owner, &argocd_cm, candidates),
        filter: Filter::new(&argocd_cm),
        rbac: patched_rbac,
        instance,
        declared,
        argocd_cm,
        params,
        patched_values,
        is_whole: true,
        key_origins,
        stock,
        nested,
    }
}

/// The data of a ConfigMap, from its section of the chart's values.
fn strings(section: &Value, nested: &mut Vec<(Str, Value)>) -> Value {
    let mut data = object! {};
    for (key, value) in section
        .entries()
        .iter()
        .filter(|(key, _)| !CHART_OPTIONS.contains(&key.as_str()))
    {
        if value.is_map() || value.is_list() {
            nested.push((key.clone(), value.clone()));
        } else {
            let text = if value.as_str().is_some() {
                value.clone()
            } else {
                Value::from(value.to_string()).at(value.origin)
            };
            data.entries_mut().push((key.clone(), text));
        }
    }
    data
}
