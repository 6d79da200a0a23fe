//! The CronJobs that change a pool's counts, and the rights that they need.

use argosmith_argocd::object::WAVE;
use argosmith_model::arc::{Days, Period, RunnerPool, Schedule, TimeOfDay};
use argosmith_model::{Origin, Value, object};

use super::week::Week;
use super::{Pool, placement};
use crate::apps::Placed;
use crate::{Noted, Plan};

/// For a cluster whose version is not given. A merge patch works across many versions.
const KUBECTL_VERSION: &str = "1.34.1";
/// Kubernetes adds 11 characters to a CronJob's name for each Job's.
const MAX_NAME: usize = 52;

/// The fewest and the most runners.
type Counts = (i64, Option<i64>);

/// What a period runs into as the week is laid out.
pub enum Clash {
    /// Its minimum is above the pool's maximum.
    AboveMaximum(i64, i64),
    /// It overlaps the period that is written here.
    Overlaps(Origin),
}

/// A pool's schedule, lowered.
pub(super) struct Timetable {
    /// The CronJobs and their RBAC.
    pub objects: Vec<Value>,
    /// The highest maximum of any period, if all have one.
    pub peak: Option<i64>,
}

/// Both counts are always written together, so no mixture can put the minimum above the maximum.
pub(super) fn ignored_differences(pool: &RunnerPool) -> Value {
    object! {
        "group": "actions.github.com",
        "kind": "AutoscalingRunnerSet",
        "name": pool.name.text(),
        "jsonPointers": ["/spec/minRunners", "/spec/maxRunners"],
    }
}

fn counts_in(period: &Period, usual: Counts) -> Counts {
    let range = period.runners.get();
    range.map_or(usual, |range| (range.min(), range.max().or(usual.1)))
}

fn lay_out(schedule: &Schedule, usual: Counts, mut clash: impl FnMut(Origin, Clash)) -> Week {
    let periods = schedule.periods.items();
    let mut week = Week::new();
    for (index, period) in periods.iter().enumerate() {
        if let (min, Some(max)) = counts_in(period, usual)
            && min > max
        {
            clash(period.runners.origin(), Clash::AboveMaximum(min, max));
        }
        let minutes = |time| TimeOfDay::minutes(time);
        let (Some(days), Some(from), Some(to)) = (
            Days::parse(period.days.text_or("sun-sat")),
            minutes(period.from.text_or("00:00")),
            minutes(period.to.text_or("24:00")),
        ) else {
            continue;
        };
        if let Some(earlier) = week.add(index, &days, from, to) {
            clash(period.origin, Clash::Overlaps(periods[earlier].origin));
        }
    }
    week
}

impl Pool {
    /// Its counts at Sunday 00:00 and at each change after that, by the minute of the week.
    pub fn weekly_counts(&self) -> Vec<(usize, Counts)> {
        let bound = |name: &str| self.values[name].as_i64();
        let usual = (bound("minRunners").unwrap_or(0), bound("maxRunners"));
        let schedule = self.placed.workload.schedule.get();
        let Some(schedule) = schedule.filter(|_| self.scheduled) else {
            return vec![(0, usual)];
        };
        let counts = |period: usize| counts_in(&schedule.periods.items()[period], usual);
        (lay_out(schedule, usual, |_, _| {}).changes())
            .map(|(minute, period)| (minute, period.map_or(usual, counts)))
            .collect()
    }
}

pub(super) fn lower(
    plan: &mut Plan,
    placed: &Placed<RunnerPool>,
    schedule: &Schedule,
    usual: Counts,
    active: bool,
) -> Timetable {
    let periods = schedule.periods.items();
    let counts = |period: &Period| counts_in(period, usual);
    let week = lay_out(schedule, usual, |origin, clash| {
        let noted = Noted::new(&placed.owner, origin, clash);
        plan.arc.clashes.push(noted);
    });
    let pool = &placed.workload;
    let mut objects = rights(pool);
    for (index, line) in week.lines().into_iter().enumerate() {
        let counts = line.period.map_or(usual, |period| counts(&periods[period]));
        let spec = object! {
            "schedule": line.cron,
            "timeZone": &schedule.time_zone,
            "suspend": !active,
            "concurrencyPolicy": "Replace",
            // A run that starts or ends late could undo the next period's.
            "startingDeadlineSeconds": 60,
            "successfulJobsHistoryLimit": 0,
            "failedJobsHistoryLimit": 1,
            "jobTemplate": object! {
                "spec": object! { "activeDeadlineSeconds": 300, "backoffLimit": 3, "template": job_pod(placed, schedule, counts) },
            },
        };
        let mut metadata = metadata(pool, cron_job_name(pool.name.text(), index + 1));
        // In an earlier wave than the scale set's, one failed run would hold up every sync.
        metadata.set(
            "annotations",
            Value::map([(WAVE, super::pool::SCALE_SET_WAVE)]),
        );
        objects.push(object! { "apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": spec });
    }
    let peak = periods
        .iter()
        .try_fold(usual.1.unwrap_or(0), |peak, period| {
            Some(peak.max(counts(period).1?))
        });
    Timetable {
        objects,
        peak: peak.filter(|_| usual.1.is_some()),
    }
}

fn cron_job_name(pool: &str, number: usize) -> String {
    let name = format!("{pool}-schedule-{number}");
    if name.len() <= MAX_NAME {
        name
    } else {
        format!("{pool}-s{number}")
    }
}

fn account(pool: &RunnerPool) -> String {
    format!("{}-schedule", pool.name.text())
}

fn metadata(pool: &RunnerPool, name: String) -> Value {
    object! { "name": name, "namespace": &pool.namespace }
}

/// An account that can read and patch this one scale set.
fn rights(pool: &RunnerPool) -> Vec<Value> {
    let metadata = metadata(pool, account(pool));
    let rule = object! {
        "apiGroups": ["actions.github.com"],
        "resources": ["autoscalingrunnersets"],
        "resourceNames": [pool.name.text()],
        "verbs": ["get", "patch"],
    };
    let name = account(pool);
    let own = object! { "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata };
    let [role, binding] = super::account::grant(pool, &name, &Value::from(&name), vec![rule]);
    vec![own, role, binding]
}

/// The requests and limits of the pod that changes the counts.
pub(super) fn job_size() -> Value {
    object! {
        "requests": object! { "cpu": "10m", "memory": "64Mi" },
        "limits": object! { "memory": "256Mi" },
    }
}

/// A pod that meets the restricted Pod Security level, and needs no shell.
fn job_pod(placed: &Placed<RunnerPool>, schedule: &Schedule, (min, max): Counts) -> Value {
    let pool = &placed.workload;
    let version = super::kubernetes_version(&placed.cluster);
    let version = version.map_or(KUBECTL_VERSION.to_owned(), |(major, minor, patch)| {
        format!("{major}.{minor}.{patch}")
    });
    let patch = format!(
        r#"{{"spec":{{"minRunners":{min},"maxRunners":{}}}}}"#,
        Value::from(max)
    );
    let kubectl = object! {
        "name": "kubectl",
        "image": schedule.image.value().or(format!("registry.k8s.io/kubectl:v{version}")),
        "args": [
            "patch".to_owned(),
            format!("autoscalingrunnersets.actions.github.com/{}", pool.name.text()),
            format!("--namespace={}", pool.namespace.text()),
            "--type=merge".to_owned(),
            format!("--patch={patch}"),
        ],
        "resources": job_size(),
        "securityContext": object! { "allowPrivilegeEscalation": false, "capabilities": object! { "drop": ["ALL"] } },
    };
    // It runs where the listener does, so that it never wakes a costly runner's node.
    let listener = pool.listener.get();
    let linux = placement::is_windows(pool).then_some("linux");
    let spec = object! {
        "serviceAccountName": account(pool),
        "restartPolicy": "Never",
        "imagePullSecrets": super::container::references(&pool.pull_secrets),
        "securityContext": object! {
            "runAsNonRoot": true,
            "runAsUser": 65534,
            "seccompProfile": object! { "type": "RuntimeDefault" },
        },
        "containers": [kubectl],
        "nodeSelector": placement::selector(listener.map(|it| &it.node_selector).into(), linux),
        "tolerations": listener.map(|listener| placement::tolerations(&listener.tolerations)),
    };
    object! { "spec": spec }
}
