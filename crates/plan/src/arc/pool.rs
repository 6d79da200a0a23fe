//! A pool on one cluster: its values, its other objects and its Application.

use argosmith_argocd::Via;
use argosmith_model::apps::{App, SyncPolicy};
use argosmith_model::arc::{Claim, PoolSet, RunnerPool};
use argosmith_model::{Origin, Value, object};

use super::pod::Pod;
use super::{
    Release, Written, account, buildkit, docker, folders, kubernetes, network, references,
    schedule, trust, values, volume, wrapper,
};
use crate::apps::{Draft, Placed};
use crate::{Content, Patched, Plan, wave};

/// The scale set's wave within its Application.
pub(super) const SCALE_SET_WAVE: &str = "1";

/// A pool on one cluster.
pub struct Pool {
    /// What was declared, and where it runs.
    pub placed: Placed<RunnerPool>,
    /// The values of ARC's chart, after patches.
    pub values: Value,
    /// What GitHub knows it as: `runnerScaleSetName`, or else the release.
    pub scale_set: Value,
    /// The cluster's release of ARC.
    pub version: Release,
    /// The template of a job's pod in Kubernetes mode, or null.
    pub job_pod: Value,
    /// The most runners at any time of the week when it is not drained, if there is a limit.
    pub peak: Option<i64>,
    /// Whether it or its cluster is drained.
    pub drained: bool,
    /// Whether CronJobs change its counts.
    pub scheduled: bool,
    /// ARC's entry in the `dependencies` of its wrapper chart, or null. In plain YAML, any pool has
    /// its `version` here.
    pub dependency: Value,
    /// What it deploys beside the chart, with the name of each file.
    pub objects: Vec<(&'static str, Vec<Value>)>,
    /// Its place in the deployment's `applications`.
    pub application: usize,
    /// Whether it runs on Windows.
    pub is_windows: bool,
    /// Each `claim!` among its fields.
    pub claims: Vec<Claim>,
    /// What a repository of plain YAML has of it; none if a config declares it.
    pub written: Option<Written>,
    /// The parts of `values` that most rules read. In a large fleet, each step down costs a fetch.
    pod: Value,
    runner: Value,
    mode: Value,
}

impl Pool {
    /// A pool that is no more than its values.
    pub(super) fn new(placed: Placed<RunnerPool>, values: Value, version: Release) -> Pool {
        let (pod, pool) = (values["template"]["spec"].clone(), &placed.workload);
        let named = values["runnerScaleSetName"].clone();
        Pool {
            is_windows: false,
            claims: Vec::new(),
            runner: pod["containers"].named("runner").clone(),
            pod,
            mode: values["containerMode"]["type"].clone(),
            scale_set: named.or(&pool.release_name).or(&pool.name),
            peak: values["maxRunners"].as_i64(),
            placed,
            values,
            version,
            job_pod: Value::NULL,
            drained: false,
            scheduled: false,
            dependency: Value::NULL,
            objects: Vec::new(),
            application: 0,
            written: None,
        }
    }

    /// The spec of a runner's pod, before the chart's `containerMode` adds to it.
    pub fn pod(&self) -> &Value {
        &self.pod
    }

    /// The runner's container.
    pub fn runner(&self) -> &Value {
        &self.runner
    }

    /// The chart's mode; empty if it has none.
    pub fn mode(&self) -> &str {
        self.mode.text()
    }

    /// The namespace of its scale set and its runners.
    pub fn namespace(&self) -> Value {
        let patched = self.values["namespaceOverride"].clone();
        patched.or(&self.placed.workload.namespace)
    }

    /// The names of its cluster and of that namespace.
    pub fn place(&self) -> (&str, &str) {
        let patched = self.values["namespaceOverride"].as_str();
        let namespace = patched.unwrap_or(self.placed.workload.namespace.text());
        (&self.placed.cluster.name, namespace)
    }

    /// The name of its AutoscalingRunnerSet.
    pub fn object_name(&self) -> String {
        self.scale_set.text().replace('_', "-")
    }

    /// The shared claims that it has the fleet create.
    pub fn new_claims(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| claim.size.is_set())
    }

    /// The labels by which a job can ask for it. Its name comes first.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let labels = self.values["scaleSetLabels"].items();
        [&self.scale_set].into_iter().chain(labels).map(Value::text)
    }

    /// Whether its values may be others than typed fields make.
    pub fn is_patched(&self) -> bool {
        let pool = &self.placed.workload;
        self.written.is_some()
            || pool.patch.is_set()
            || pool
                .kubernetes
                .get()
                .is_some_and(|mode| mode.job_patch.is_set())
    }
}

pub(super) fn place(plan: &mut Plan) {
    let mut dependencies = wrapper::Dependencies::new();
    for placed in plan.placed::<RunnerPool>() {
        let chart = placed.workload.wrapper_chart.get();
        let dependency = chart
            .map(|chart| wrapper::dependency(plan, &placed, chart, &mut dependencies))
            .into();
        let mut pool = build(plan, placed, dependency);
        apply_counts(plan, &mut pool);
        if let Some(policy) = pool.placed.workload.network_policy.get() {
            let controller = plan.arc.controllers.get(&pool.placed.cluster.name);
            let policies = network::policies(&pool, policy, controller);
            pool.objects.push(("network-policy", policies));
        }
        references::of_pool(plan, &pool);
        plan.arc.pools.push(pool);
    }
}

fn build(plan: &mut Plan, placed: Placed<RunnerPool>, dependency: Value) -> Pool {
    let pool = &placed.workload;
    let patch = plan.patch(
        &placed.owner,
        &pool.patch,
        Patched::Pool,
        &["application", "values", "pod"],
    );
    let controller = plan.arc.controllers.get(&placed.cluster.name);
    let version = controller.map_or(Release::NEWEST, |controller| controller.version);
    let mut pod = Pod::new(pool, &placed.cluster, controller);
    let job_pod = pool
        .kubernetes
        .get()
        .map(|mode| kubernetes::add(&mut pod, mode))
        .into();
    if let Some(settings) = pool.buildkit.get() {
        buildkit::add(&mut pod, settings);
    }
    if let Some(settings) = pool.docker.get() {
        docker::add(&mut pod, settings);
    }
    folders::add(&mut pod);
    trust::add(&mut pod);
    let mut template = pod.template();
    patch.pod.apply(&mut template);
    let Pod {
        mode,
        mut objects,
        is_windows,
        ..
    } = pod;
    let accounts = account::objects(pool);
    objects.extend((!accounts.is_empty()).then_some(("accounts", accounts)));
    let mut values = values::values(pool, controller, mode, template);
    patch.values.apply(&mut values);
    if let Some(previous) = plan.arc.pools.last() {
        values.share(&previous.values);
    }
    Pool {
        is_windows,
        claims: volume::claims(pool),
        job_pod,
        dependency,
        objects,
        ..Pool::new(placed, values, version)
    }
}

/// Draining outranks the schedule, which outranks the counts in the values.
fn apply_counts(plan: &mut Plan, pool: &mut Pool) {
    let placed = &pool.placed;
    let drained = [&placed.workload.drained, &placed.cluster.cluster.drained]
        .into_iter()
        .find(|drained| drained.is(false));
    pool.drained = drained.is_some();
    if let Some(settings) = placed.workload.schedule.get() {
        let running = !settings.suspended.is(false);
        pool.scheduled = running && !pool.drained;
        let usual = (pool.values["minRunners"].as_i64().unwrap_or(0), pool.peak);
        let timetable = schedule::lower(plan, placed, settings, usual, pool.scheduled);
        pool.objects.push(("schedule", timetable.objects));
        pool.peak = if running { timetable.peak } else { pool.peak };
    }
    if let Some(drained) = drained {
        for bound in ["minRunners", "maxRunners"] {
            pool.values.set(bound, Value::from(0).at(drained.origin()));
        }
    }
}

pub(super) fn default_sync() -> SyncPolicy {
    SyncPolicy::default().prune_last(true, Origin::NONE)
}

pub(super) fn lower(plan: &mut Plan) {
    let usual_sync = default_sync();
    let scheduled_sync = default_sync().respect_ignore_differences(true, Origin::NONE);
    let mut pools = std::mem::take(&mut plan.arc.pools);
    for pool in &mut pools {
        let sources = emit_sources(plan, pool);
        let Placed {
            workload,
            cluster,
            owner,
            delivery,
            app_name,
            ..
        } = &pool.placed;
        let via = match workload.set.get() {
            None => Via::Set(cluster.qualify("github-runners")),
            Some(PoolSet::Named(name)) => Via::Set(cluster.qualify(name)),
            Some(_) => Via::Root,
        };
        let mut application = plan.application(Draft {
            name: app_name.clone(),
            delivery,
            sync: if pool.scheduled {
                &scheduled_sync
            } else {
                &usual_sync
            },
            cluster,
            namespace: workload.namespace.value(),
            sources,
            wave: (via == Via::Root).then_some(wave::POOLS),
            via,
            owner,
        });
        if pool.scheduled {
            let ignored = application.object.entry("spec").entry("ignoreDifferences");
            ignored
                .items_mut()
                .push(schedule::ignored_differences(workload));
        }
        if let Some(previous) = plan.deployment.applications.last() {
            application.object.share(&previous.object);
        }
        pool.application = plan.deployment.applications.len();
        plan.deployment.applications.push(application);
    }
    plan.arc.pools = pools;
}

/// Adds the pool's files, and returns the sources that read them.
fn emit_sources(plan: &mut Plan, pool: &Pool) -> Vec<Value> {
    let Placed {
        workload,
        cluster,
        owner,
        name,
        ..
    } = &pool.placed;
    let instance = &cluster.instance;
    // Two pools of one name, in different scopes, are told apart by `app_name`.
    let stem = workload.app_name.text_or(name);
    let path = cluster.values_path(stem);
    let (release, values_file) = (
        workload.release_name.value().or(&workload.name),
        instance.repo_path(&path),
    );
    let (mut sources, values) = match workload.wrapper_chart.get() {
        Some(chart) => (
            vec![wrapper::source(&pool.placed, chart, release, &values_file)],
            wrapper::nest(&pool.dependency, pool.values.clone()),
        ),
        None => (
            super::sources(cluster, super::POOL_CHART, release, &values_file),
            pool.values.clone(),
        ),
    };
    plan.emit(path, owner, Content::Yaml(vec![values]));
    if !pool.objects.is_empty() {
        let folder = format!("{}/rendered/{}/{stem}", instance.name, cluster.name);
        sources.push(object! { "repoURL": &instance.repo, "targetRevision": &instance.revision, "path": instance.repo_path(&folder) });
        for (file, objects) in &pool.objects {
            plan.emit(
                format!("{folder}/{file}.yaml"),
                owner,
                Content::Yaml(objects.clone()),
            );
        }
    }
    if let extra @ [_, ..] = workload.extra_sources.items() {
        // A chart among them is a release of the pool's name, as an app's is of the app's.
        let app = App::default().name(workload.name.text(), workload.name.origin());
        let extra = extra.iter().map(|source| &source.value);
        sources.extend(plan.sources(owner, &app, extra, instance, None));
    }
    sources
}
