//! One pool: what happened, what its config would do, and what would be better.

use argosmith_rules::sizing::{Fleet, ScaleSet};

use crate::assign::Load;
use crate::counts::{self, Counts, Timeline};
use crate::history::Job;
use crate::replay::Queue;
use crate::report::{
    Demand, Observed, Options, Outcome, Pool, Scenario, StartupSource, Verdict, Waits,
};
use crate::search::{DAYS_FOR_SCHEDULE, Found, Search};
use crate::time::{self, Calendar, DAY, HOUR, Millis, Span};

/// Fewer say little about the slowest twentieth.
const FEWEST_JOBS: usize = 100;
/// About one turn of the clock.
const SHORTEST: Millis = 20 * HOUR;

/// A queue to size: a pool, or with no scale sets, jobs that could move to one.
pub(crate) struct Subject<'a> {
    pub name: String,
    /// Its scale sets that are not drained, with their positions.
    pub sets: Vec<(usize, &'a ScaleSet)>,
    pub load: Load,
    pub timeline: Timeline,
    pub startup: (Millis, StartupSource),
    pub room: Option<u32>,
    is_drained: bool,
    span: Span,
    target: Millis,
    calendar: Calendar,
    hours: Vec<(Millis, usize)>,
}

impl<'a> Subject<'a> {
    pub fn new(
        name: String,
        fleet: &'a Fleet,
        sets: &[usize],
        load: Load,
        span: Span,
        options: &Options,
    ) -> Result<Self, String> {
        let all = || sets.iter().map(|index| (*index, &fleet.scale_sets[*index]));
        let mut timelines = Vec::new();
        for (_, set) in all() {
            let week: Vec<_> = set
                .week
                .iter()
                .map(|(minute, it)| (*minute, Counts::of(*it)))
                .collect();
            timelines.push(match set.time_zone.as_deref().filter(|_| week.len() > 1) {
                Some(zone) => Calendar::new(zone, span)?.unroll(&week),
                None => vec![(span.from, week[0].1)],
            });
        }
        if sets.is_empty() {
            timelines.push(vec![(span.from, Counts::UNLIMITED)]);
        }
        let mut own_first = all().map(|(_, set)| set).chain(&fleet.scale_sets);
        let zone = options
            .time_zone
            .as_deref()
            .or_else(|| own_first.find_map(|set| set.time_zone.as_deref()));
        let calendar = Calendar::new(zone.unwrap_or("UTC"), span)?;
        Ok(Subject {
            name,
            sets: all().filter(|(_, set)| !set.drained).collect(),
            load,
            timeline: counts::sum(&timelines),
            startup: (0, StartupSource::Assumed),
            room: all().filter_map(|(_, set)| set.room).min(),
            is_drained: !sets.is_empty() && all().all(|(_, set)| set.drained),
            span,
            target: options.wait,
            hours: calendar.hours(),
            calendar,
        })
    }

    fn search(&self) -> Search<'_> {
        let prices: Option<f64> = self.sets.iter().map(|(_, set)| set.hourly_price).sum();
        Search {
            queue: Queue {
                jobs: &self.load.jobs,
                span: self.span,
                hours: &self.hours,
                startup: self.startup.0,
                target: self.target,
            },
            calendar: &self.calendar,
            clusters: self.sets.len().max(1) as u32,
            room: self.room.map(|room| room.max(1)),
            may_idle: self.sets.iter().all(|(_, set)| !set.must_not_idle),
            price: prices
                .filter(|_| !self.sets.is_empty())
                .map(|sum| sum / self.sets.len() as f64),
        }
    }

    /// Why nothing can be proposed.
    fn obstacle(&self) -> Option<Verdict> {
        match self.load.jobs.len() {
            _ if self.is_drained => Some(Verdict::Drained),
            0 if self.load.others == 0 => Some(Verdict::Unused),
            jobs if jobs < FEWEST_JOBS || self.span.to - self.span.from < SHORTEST => {
                Some(Verdict::TooLittleHistory)
            }
            _ => None,
        }
    }

    pub fn propose(&self) -> Option<Found> {
        self.obstacle().is_none().then(|| self.search().run())
    }

    fn observed(&self, queue: Queue<'_>) -> Observed {
        let jobs = &self.load.jobs;
        let waits = Waits::of(jobs.iter().map(|job| job.started - job.created).collect());
        let as_started = |job: &Job| Job {
            created: job.started,
            ..*job
        };
        let mut started: Vec<_> = jobs.iter().map(as_started).collect();
        started.sort_unstable_by_key(|job| job.created);
        Observed {
            waits,
            peak_concurrency: Queue {
                jobs: &started,
                ..queue
            }
            .unhindered()
            .peak_busy,
            busy_runner_hours: time::hours(
                jobs.iter().map(|job| job.completed - job.started).sum(),
            ),
        }
    }

    /// Its counts as the config has them, with `None` where they differ by time or by cluster.
    fn constant_counts(&self) -> Option<Counts> {
        let mut all = self
            .sets
            .iter()
            .flat_map(|(_, set)| &set.week)
            .map(|(_, it)| Counts::of(*it));
        let first = all.next().unwrap_or(self.timeline[0].1);
        all.all(|counts| counts == first).then_some(first)
    }

    pub fn report(&self, found: Option<Found>) -> Pool {
        let search = self.search();
        let replay = search.queue.replay(&self.timeline);
        let (late, idle) = (replay.late, replay.idle);
        let current = Scenario {
            runners: self.constant_counts(),
            config: None,
            counts_by_hour: replay.hours.iter().map(|hour| hour.counts).collect(),
            outcome: Outcome::of(replay, search.price),
        };
        let highest = self
            .timeline
            .iter()
            .map(|(_, it)| it.max.unwrap_or(u32::MAX))
            .max();
        let exceeds_room = self
            .room
            .is_some_and(|room| highest > Some(room.saturating_mul(search.clusters)));
        let (mut verdict, mut proposed) =
            (self.obstacle().unwrap_or(Verdict::Keep), current.clone());
        if let Some(Found { config, .. }) = &found {
            let replay = search.replay(config);
            // On limited nodes, the other pools' proposals count on this one's maximum.
            let allotted = config
                .runners
                .max
                .map(|max| max.saturating_mul(search.clusters));
            let fits = self.room.is_none() || highest <= allotted;
            let is_as_good = late <= search.allowed() && idle <= replay.idle && fits;
            let week = self.calendar.unroll(&config.week(search.clusters));
            let mut changes = week.iter().chain(&self.timeline);
            let is_same =
                changes.all(|(at, _)| counts::at(&week, *at) == counts::at(&self.timeline, *at));
            let any = |has: fn(&ScaleSet) -> bool| self.sets.iter().any(|(_, set)| has(set));
            if !is_as_good && !is_same {
                verdict = Verdict::Change;
                proposed = Scenario {
                    runners: config.periods.is_empty().then_some(config.runners),
                    config: Some(config.fields(
                        self.calendar.zone,
                        any(|set| set.time_zone.is_some()),
                        any(|set| set.suspended),
                    )),
                    counts_by_hour: replay.hours.iter().map(|hour| hour.counts).collect(),
                    outcome: Outcome::of(replay, search.price),
                };
            }
            if proposed.outcome.waits.p95_wait_seconds > Some(time::seconds(self.target)) {
                verdict = if search.may_idle {
                    Verdict::OutOfRoom
                } else {
                    Verdict::MustNotIdle
                };
            }
        }
        let demand = search.queue.unhindered().hours.map(|hour| {
            (hour.length > 0).then(|| Demand {
                mean: hour.busy / hour.length as f64,
                peak: hour.peak_busy,
            })
        });
        Pool {
            name: self.name.clone(),
            clusters: self
                .sets
                .iter()
                .map(|(_, set)| set.cluster.clone())
                .collect(),
            jobs: self.load.jobs.len(),
            verdict,
            startup_seconds: time::seconds(self.startup.0),
            startup_source: self.startup.1,
            time_zone: self.calendar.zone,
            room: self.room,
            exceeds_room,
            runner_hourly_price: search.price,
            has_whole_week: self.span.to - self.span.from >= DAYS_FOR_SCHEDULE * DAY,
            observed: self.observed(search.queue),
            current,
            proposed,
            demand_by_hour: demand.into(),
            curve: found.map_or(Vec::new(), |found| found.curve),
            slowest: self.load.slowest.clone(),
        }
    }
}
