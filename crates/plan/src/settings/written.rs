//! The settings of the Argo CDs in a repository of plain YAML.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_argocd::{Application, HelmRelease, Instance};
use argosmith_model::install::ArgoCd;
use argosmith_model::{Str, Value, Version, object};

use super::{CHART, Filter, InstanceSettings, health, rbac, stock, strings};
use crate::clusters::{PlannedInstance, versions};
use crate::{Plan, Unread, plain};

/// The ConfigMaps that hold settings.
pub const CONFIG_MAPS: [&str; 3] = ["argocd-cm", "argocd-rbac-cm", "argocd-cmd-params-cm"];
/// The keys under the chart's `configs` from which it fills each of those.
pub const SECTIONS: [&str; 3] = ["cm", "rbac", "params"];

const PROGRESSIVE_SYNCS: &str = "applicationsetcontroller.enable.progressive.syncs";

pub(crate) fn read(plan: &mut Plan, parts: &[Value]) -> Vec<Unread> {
    let (mut releases, mut unread) = (Vec::new(), Vec::new());
    // How many things write the settings of each Argo CD.
    let mut writers = HashMap::<Str, usize>::new();
    for (application, source) in plan.deployment.sources() {
        let found = application.releases(source, CHART, &CONFIG_MAPS);
        let is_one = |it: &Value| CONFIG_MAPS.contains(&it["metadata"]["name"].text());
        let mut inputs = source.inputs().filter(|_| source.needs_rendering());
        let writes = source.objects().any(is_one)
            || inputs.any(|it| CONFIG_MAPS.iter().any(|name| it.mentions(name)));
        *writers.entry(application.cluster.clone()).or_default() += found.len().max(writes.into());
        releases.extend(found.into_iter().map(|it| (application.clone(), it)));
    }
    for (application, release) in releases {
        match &release.values {
            Ok(values) => {
                let is_alone = writers[&application.cluster] == 1;
                add_release(plan, &application, &release, values, is_alone);
            }
            Err((_, cause)) => unread.push(Unread::values(&application, CHART, cause)),
        }
    }
    for values in parts {
        add_part(plan, values, None);
    }
    unread
}

fn add_release(
    plan: &mut Plan,
    application: &Application,
    release: &HelmRelease,
    values: &Value,
    is_alone: bool,
) {
    let chart = release.chart.version.text();
    let version = Version::parse(chart).and_then(|_| {
        let newest = versions::CHARTS[versions::CHARTS.len() - 1].0;
        Version::parse(versions::installed_by(chart).unwrap_or(newest))
    });
    let version = version.map(|(major, minor, _)| (major, minor));
    let (own, configs) = (&application.instance, &values["configs"]);
    // Older charts have other stock settings, and take some under other keys.
    let is_whole = is_alone
        && version >= Some((3, 0))
        && application.cluster == own.name
        && release.namespace == own.namespace.as_str()
        && SECTIONS.iter().all(|it| configs[*it]["create"] != false);
    if !is_whole {
        return add_part(plan, values, version);
    }
    let mut owner = application.owner.clone();
    owner.call = configs["cm"].origin.or(owner.call);
    let instance = Arc::new(PlannedInstance {
        deployed: Arc::new(Instance {
            version,
            owner,
            ..Instance::clone(own)
        }),
        argocd: ArgoCd::default(),
        folder: ".".into(),
    });
    let mut settings = settings(plan, instance.clone(), values, stock::data(values));
    settings.is_whole = true;
    let mut params = settings.params.clone();
    // A flag or a variable of the controller turns them on too.
    if (values["applicationSet"].to_string().to_lowercase()).contains("progressive") {
        params.set(PROGRESSIVE_SYNCS, "true");
    }
    let deployed = argosmith_argocd::Settings {
        settings: settings.argocd_cm.clone(),
        params,
        notifications: Value::NULL,
    };
    let name = &own.name;
    plan.deployment.settings.insert(name.clone(), deployed);
    plan.settings.instances.insert(name.clone(), settings);
    plan.instances.insert(name.clone(), instance);
    // Anyone may have edited it on the cluster.
    (plan.apps.external_projects).insert((name.clone(), "default".into()));
}

/// Adds settings that are not known to be all, or to be those of any one Argo CD.
fn add_part(plan: &mut Plan, values: &Value, version: Option<(u32, u32)>) {
    let name = Str::from(format!("part {}", plan.settings.instances.len()));
    let instance = plain::instance(Arc::new(Instance {
        name: name.clone(),
        version,
        ..Instance::default()
    }));
    let settings = settings(plan, instance, values, object! {});
    let deployed = argosmith_argocd::Settings {
        settings: settings.argocd_cm.clone(),
        ..Default::default()
    };
    plan.deployment.settings.insert(name.clone(), deployed);
    plan.settings.instances.insert(name, settings);
}

fn settings(
    plan: &mut Plan,
    instance: Arc<PlannedInstance>,
    values: &Value,
    stock: Value,
) -> InstanceSettings {
    let mut nested = Vec::new();
    let [own, rbac, params] = SECTIONS.map(|name| {
        let mut section = values["configs"][name].clone().or(object! {});
        section.entries_mut().retain(|(_, it)| !it.is_null());
        strings(&section, &mut nested)
    });
    let mut argocd_cm = stock.clone();
    argocd_cm.merge(&own);
    argocd_cm.entries_mut().retain(|(_, it)| *it != "");
    let unfilled = |data: &Value| {
        let entries = data.entries().iter();
        Value::map(
            entries
                .filter(|(_, it)| !plain::is_placeholder(it.text()))
                .cloned(),
        )
    };
    let checks = health::in_force(
        plan,
        &instance.owner,
        &unfilled(&argocd_cm),
        BTreeMap::new(),
    );
    InstanceSettings {
        policy: rbac::patched_lines(&Value::NULL, Vec::new(), &unfilled(&rbac)),
        filter: Filter::new(&argocd_cm),
        patched_values: values.clone(),
        declared: Default::default(),
        key_origins: HashMap::new(),
        removed: Vec::new(),
        lost: Vec::new(),
        is_whole: false,
        instance,
        argocd_cm,
        stock,
        nested,
        rbac,
        params,
        checks,
    }
}
