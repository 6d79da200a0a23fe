//! The pools and controllers of a repository of plain YAML.

use std::collections::BTreeMap;

use argosmith_argocd::{Application, HelmRelease, Source};
use argosmith_model::arc::{ArcController, RunnerPool};
use argosmith_model::{Origin, Str, Value, object};

use super::controller::name_account;
use super::placement::OS;
use super::workflows::{self, Site, Tally};
use super::{CONTROLLER_CHART, Controller, POOL_CHART, Pool, Release};
use crate::apps::Placed;
use crate::handover::{Remark, RemarkKind, Remarked};
use crate::{Noted, Plan, Unread, plain};

const WORKFLOWS: &str = ".github/workflows";
const URL: &str = "githubConfigUrl";
const KIND: &str = "AutoscalingRunnerSet";

/// How a pool is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    /// As values of ARC's chart.
    Values,
    /// As the AutoscalingRunnerSet itself, to which no chart adds anything.
    Object,
}

/// The value that the chart copies to this field of an AutoscalingRunnerSet's spec.
pub fn value_behind(field: &str) -> Option<&str> {
    let same = "githubConfigUrl githubConfigSecret runnerGroup runnerScaleSetName minRunners \
                maxRunners githubServerTLS proxy listenerTemplate listenerMetrics template";
    match field {
        "runnerScaleSetLabels" => Some("scaleSetLabels"),
        _ => same.split(' ').any(|it| it == field).then_some(field),
    }
}

pub(crate) fn read(plan: &mut Plan) -> Vec<Unread> {
    let (mut controllers, mut unread) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (at, application) in plan.deployment.applications.iter().enumerate() {
        for source in &application.sources {
            for release in application.releases(source, CONTROLLER_CHART, &["gha-rs-controller"]) {
                let all = controllers.entry(application.cluster.clone()).or_default();
                match &release.values {
                    Ok(values) => all.push(Some(controller(application, at, &release, values))),
                    Err((_, cause)) => {
                        unread.push(Unread::values(application, CONTROLLER_CHART, cause));
                        all.push(None);
                    }
                }
            }
            if let Some(remark) = unnested(application, at, source) {
                plan.remarks.get_or_insert_default().push(remark);
                continue;
            }
            let pools = pools(application, source, &mut unread).into_iter();
            plan.arc.pools.extend(pools.map(|mut pool| {
                pool.application = at;
                pool
            }));
        }
    }
    for (cluster, all) in controllers {
        // Of several on one cluster, none is taken for a pool's.
        let key = |at: usize| match all.len() {
            1 => cluster.clone(),
            _ => Str::from(format!("{cluster}, controller {at}")),
        };
        let known = (all.iter().enumerate()).filter_map(|(at, it)| Some((key(at), it.clone()?)));
        plan.arc.controllers.extend(known);
    }
    if !plan.arc.pools.is_empty() && plan.files.kind(WORKFLOWS).is_some() {
        let site = Site {
            repository: None,
            enterprise: None,
        };

        let folder = workflows::read(plan, WORKFLOWS, Origin::NONE, site, &mut Tally::default());
        plan.arc.workflows.push(folder);
    }
    unread
}

/// A wrapper whose values are all in the wrong place has that one fault.
fn unnested(application: &Application, at: usize, source: &Source) -> Option<Noted<Remarked>> {
    let chart = source
        .charts()
        .into_iter()
        .find(|it| it.name == POOL_CHART)?;
    let (key, (values, _)) = (chart.key()?, source.values());
    let url = values.get(URL).filter(|_| values[key][URL].is_null())?;
    let remark = Remark {
        path: vec![URL.into()],
        kind: RemarkKind::NotNested(key.into()),
    };
    let what = Remarked {
        application: at,
        is_committed: false,
        remark,
    };
    Some(Noted::new(&application.owner, url.origin, what))
}

fn pools(application: &Application, source: &Source, unread: &mut Vec<Unread>) -> Vec<Pool> {
    let releases = application.releases(source, POOL_CHART, &[KIND]);
    let of_values = |it| of_values(application, it);
    let pools = Result::<Vec<_>, _>::from_iter(releases.iter().map(of_values));
    let cause = match pools {
        Ok(pools) if !pools.is_empty() => return pools,
        other => other.err(),
    };
    let objects = source.objects().filter(|it| it["kind"] == KIND);
    let pools = Vec::from_iter(objects.map(|it| of_object(application, it)));
    let cause = cause.filter(|_| pools.is_empty());
    unread.extend(cause.map(|cause| Unread::values(application, POOL_CHART, cause)));
    pools
}

fn of_values<'a>(application: &Application, release: &'a HelmRelease) -> Result<Pool, &'a str> {
    let given = release.values.as_ref().map_err(|(_, cause)| &**cause)?;
    let runner = object! {
        "name": "runner",
        "image": "ghcr.io/actions/actions-runner:latest",
        "command": ["/home/runner/run.sh"],
    };
    let mut values = object! { "template": object! { "spec": object! { "containers": [runner] } } };
    values.merge(&without_blanks(given));
    let mut pool = pool(
        application,
        &release.name,
        &release.namespace,
        values.at(given.origin),
    );
    pool.version = Release::parse(release.chart.version.text()).unwrap_or(Release::NEWEST);
    pool.dependency = object! { "version": &release.chart.version };
    pool.written = Some(Written::Values);
    Ok(pool)
}

fn of_object(application: &Application, object: &Value) -> Pool {
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let fields = spec.entries().iter();
    let values = fields.filter_map(|(field, value)| Some((value_behind(field)?, value)));
    let mut values = Value::map(values).at(spec.origin);
    // It asks the chart for a volume, which an object has already.
    if values["githubServerTLS"].is_map() {
        values.entry("githubServerTLS").remove("runnerMountPath");
    }
    let namespace = (metadata["namespace"].clone()).or(&application.destination()["namespace"]);
    let version = &metadata["labels"]["app.kubernetes.io/version"];
    let mut pool = pool(application, &metadata["name"], &namespace, values);
    pool.version = Release::parse(version.text()).unwrap_or(Release::NEWEST);
    pool.dependency = object! { "version": version };
    pool.written = Some(Written::Object);
    pool
}

fn pool(application: &Application, name: &Value, namespace: &Value, values: Value) -> Pool {
    let workload = RunnerPool::default()
        .name(name.text(), name.origin)
        .namespace(namespace.text(), namespace.origin);
    let mut owner = application.owner.clone();
    // Of a pool's lines, this is the one that it cannot lack.
    owner.call = values[URL].origin.or(owner.call);
    let placed = Placed {
        workload,
        delivery: Default::default(),
        name: name.text().into(),
        app_name: application.name().clone(),
        cluster: plain::cluster(&application.cluster, &application.instance, &owner),
        owner,
    };
    let mut pool = Pool::new(placed, values, Release::NEWEST);
    pool.is_windows = pool.pod()["nodeSelector"][OS] == "windows";
    // That is how ARC's docs drain a pool.
    pool.drained = pool.values["minRunners"] == 0 && pool.values["maxRunners"] == 0;
    pool
}

fn controller(
    application: &Application,
    at: usize,
    release: &HelmRelease,
    values: &Value,
) -> Controller {
    let (version, mut values) = (&release.chart.version, without_blanks(values));
    let known = Release::parse(version.text()).unwrap_or(Release::NEWEST);
    // The chart shortened its names in that release.
    if known < Release(0, 5, 0) && values["nameOverride"].is_null() {
        values.set("nameOverride", CONTROLLER_CHART);
    }
    name_account(release.name.text(), &mut values);
    let owner = &application.owner;
    Controller {
        arc: ArcController::default().version(version.text(), version.origin),
        cluster: plain::cluster(&application.cluster, &application.instance, owner),
        version: known,
        values,
        namespace: release.namespace.clone(),
        release: release.name.clone(),
        application: Some(at),
    }
}

/// Without the top-level values that say nothing: the charts take an empty one for none, and some
/// keys only hold a YAML anchor.
fn without_blanks(values: &Value) -> Value {
    let says_something = |(key, value): &&(Str, Value)| {
        *value != ""
            && *value != Value::list::<Value>([])
            && !key.starts_with(['.', '_'])
            && !key.starts_with("x-")
    };
    Value::map(values.entries().iter().filter(says_something).cloned()).at(values.origin)
}
