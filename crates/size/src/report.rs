//! The result, which is also the JSON.

use serde::Serialize;

use crate::counts::Counts;
use crate::history::{Slow, Tally};
use crate::replay::Replay;
use crate::time::{self, HOUR, Millis};

/// What the user asks for.
pub struct Options {
    /// The longest p95 wait.
    pub wait: Millis,
    /// Every pool's start-up time, if it is not to be estimated.
    pub startup: Option<Millis>,
    /// The zone of the demand and of proposed schedules, if not that of the fleet's schedules.
    pub time_zone: Option<String>,
}

/// A fleet, sized.
#[derive(Serialize)]
pub struct Report {
    /// 1.
    pub format: u32,
    /// When the first job was created.
    pub from: String,
    /// When the last one ended.
    pub to: String,
    /// The time between, which all hours and costs are for.
    pub days: f64,
    /// The longest p95 wait.
    pub target_wait_seconds: f64,
    /// What became of the records.
    pub jobs: Tally,
    /// How many ran on declared runners outside the fleet.
    pub external_jobs: usize,
    /// Every pool.
    pub pools: Vec<Pool>,
    /// The pool that each of GitHub's labels would need.
    pub hosted: Vec<Pool>,
    /// What no runner takes.
    pub unmatched: Vec<Unmatched>,
}

/// Labels that no runner has.
#[derive(Serialize)]
pub struct Unmatched {
    /// In lower case.
    pub labels: Vec<String>,
    /// How many asked for them, whether they ran or not.
    pub jobs: usize,
    /// One repository that did.
    pub repository: Option<String>,
}

/// What to do with a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Take the proposal.
    Change,
    /// Nothing cheaper was found.
    Keep,
    /// The nodes hold too few runners for the target.
    OutOfRoom,
    /// The target needs idle runners, which the controller's strategy forbids.
    MustNotIdle,
    /// Nothing is proposed from so few jobs or hours.
    TooLittleHistory,
    /// No job asked for it.
    Unused,
    /// It has no runners.
    Drained,
}

/// Where a start-up time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StartupSource {
    /// The options.
    Given,
    /// The pool's jobs.
    Estimated,
    /// The slowest estimate among the pools.
    OtherPools,
    /// Nothing shows it.
    Assumed,
}

/// One pool, over all its clusters.
#[derive(Serialize)]
pub struct Pool {
    /// Its name.
    pub name: String,
    /// Those on which it is not drained.
    pub clusters: Vec<String>,
    /// How many were replayed.
    pub jobs: usize,
    /// What to do.
    pub verdict: Verdict,
    /// From a runner's creation until it can take a job.
    pub startup_seconds: f64,
    /// How that is known.
    pub startup_source: StartupSource,
    /// The zone of its hours.
    pub time_zone: &'static str,
    /// How many of its runners each cluster has room for, if that is limited.
    pub room: Option<u32>,
    /// Whether its current maximum is above that.
    pub exceeds_room: bool,
    /// What one runner costs for an hour.
    pub runner_hourly_price: Option<f64>,
    /// Whether the history is long enough for a schedule.
    pub has_whole_week: bool,
    /// What GitHub recorded.
    pub observed: Observed,
    /// The replay under its config.
    pub current: Scenario,
    /// The replay under the proposal; the same as `current` if there is none.
    pub proposed: Scenario,
    /// From Sunday 00:00; nothing for an hour that the history lacks.
    pub demand_by_hour: Vec<Option<Demand>>,
    /// Cost against wait.
    pub curve: Vec<Point>,
    /// The longest observed waits.
    pub slowest: Vec<Slow>,
}

/// How many jobs would run at once if none waited.
#[derive(Clone, Copy, Serialize)]
pub struct Demand {
    /// On average.
    pub mean: f64,
    /// At most.
    pub peak: usize,
}

/// The replay under one constant minimum.
#[derive(Serialize)]
pub struct Point {
    /// That minimum.
    pub min: u32,
    /// As in [`Waits`].
    pub p95_wait_seconds: Option<f64>,
    /// As in [`Outcome`].
    pub runner_hours: f64,
    /// As in [`Outcome`].
    pub cost: Option<f64>,
}

/// From a job's creation to its start. Percentiles are by nearest rank. All are absent without jobs.
#[derive(Clone, Serialize)]
pub struct Waits {
    /// The mean.
    pub mean_wait_seconds: Option<f64>,
    /// The median.
    pub median_wait_seconds: Option<f64>,
    /// The 95th percentile.
    pub p95_wait_seconds: Option<f64>,
}

impl Waits {
    pub(crate) fn of(mut waits: Vec<Millis>) -> Waits {
        let total: f64 = waits.iter().map(|wait| time::seconds(*wait)).sum();
        let count = waits.len();
        let mut percentile = |percent: usize| {
            let rank = (count * percent).div_ceil(100).checked_sub(1)?;
            Some(time::seconds(*waits.select_nth_unstable(rank).1))
        };
        Waits {
            mean_wait_seconds: (count > 0).then(|| total / count as f64),
            median_wait_seconds: percentile(50),
            p95_wait_seconds: percentile(95),
        }
    }
}

/// What GitHub recorded, which says nothing of idle runners.
#[derive(Serialize)]
pub struct Observed {
    /// The waits.
    #[serde(flatten)]
    pub waits: Waits,
    /// The most jobs that ran at once.
    pub peak_concurrency: usize,
    /// The jobs' lengths together.
    pub busy_runner_hours: f64,
}

/// Some counts, and what came of them.
#[derive(Clone, Serialize)]
pub struct Scenario {
    /// The counts on each cluster, unless they vary.
    pub runners: Option<Counts>,
    /// The fields to paste, for a proposal that changes something.
    pub config: Option<String>,
    /// The replay.
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Those of all clusters together at the end of each hour, from Sunday 00:00.
    pub counts_by_hour: Vec<Option<Counts>>,
}

/// What a replay gave.
#[derive(Clone, Serialize)]
pub struct Outcome {
    /// The waits of the jobs that got a runner.
    #[serde(flatten)]
    pub waits: Waits,
    /// How many never did.
    pub unserved_jobs: usize,
    /// The most jobs that ran at once.
    pub peak_concurrency: usize,
    /// Running a job.
    pub busy_runner_hours: f64,
    /// Created, and not yet ready.
    pub starting_runner_hours: f64,
    /// Ready, with no job.
    pub idle_runner_hours: f64,
    /// Those three together.
    pub runner_hours: f64,
    /// What they cost.
    pub cost: Option<f64>,
}

impl Outcome {
    pub(crate) fn of(replay: Replay, price: Option<f64>) -> Outcome {
        let [busy, starting, idle] =
            [replay.busy, replay.starting, replay.idle].map(|it| it / HOUR as f64);
        let jobs: usize = replay.hours.iter().map(|hour| hour.jobs).sum();
        Outcome {
            unserved_jobs: jobs - replay.waits.len(),
            waits: Waits::of(replay.waits),
            peak_concurrency: replay.peak_busy,
            busy_runner_hours: busy,
            starting_runner_hours: starting,
            idle_runner_hours: idle,
            runner_hours: busy + starting + idle,
            cost: price.map(|price| price * (busy + starting + idle)),
        }
    }
}
