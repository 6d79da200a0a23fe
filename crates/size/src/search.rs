//! Finds the cheapest counts that meet the target.
//!
//! Each job takes one start and its own length whatever the counts, so only idle time can be saved,
//! and that comes from the minimum. So the minimum is chosen first, then the maximum that it needs.

use crate::counts::Config;
use crate::periods::{self, Level};
use crate::replay::{Queue, Replay};
use crate::report::{Outcome, Point};
use crate::time::{Calendar, DAY};

/// A p95 lets this share of the jobs be late.
const LATE: f64 = 0.05;
/// A schedule needs to have seen every day of the week.
pub(crate) const DAYS_FOR_SCHEDULE: i64 = 6;

pub(crate) struct Search<'a> {
    pub queue: Queue<'a>,
    pub calendar: &'a Calendar,
    /// How many clusters each get the counts.
    pub clusters: u32,
    /// The most runners that one of them can have.
    pub room: Option<u32>,
    pub may_idle: bool,
    pub price: Option<f64>,
}

pub(crate) struct Found {
    pub config: Config,
    /// The maximum without its headroom.
    pub needed: u32,
    /// Cost against wait, under constant minimums.
    pub curve: Vec<Point>,
}

/// The lowest number from `low` to `high` that passes, given that `high` does.
fn lowest(mut low: u32, mut high: u32, passes: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low + (high - low) / 2;
        if passes(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}

impl Search<'_> {
    pub fn replay(&self, config: &Config) -> Replay {
        self.queue
            .replay(&self.calendar.unroll(&config.week(self.clusters)))
    }

    /// How many jobs may be late. The next weeks will differ from these, so it is under 5%: by four
    /// standard errors, since late jobs come in bunches, and by one point at least.
    pub fn allowed(&self) -> usize {
        let jobs = self.queue.jobs.len() as f64;
        let error = (LATE * (1.0 - LATE) / jobs).sqrt();
        ((LATE - 4.0 * error).clamp(0.01, 0.04) * jobs) as usize
    }

    pub fn run(&self) -> Found {
        let (jobs, allowed) = (self.queue.jobs.len(), self.allowed());
        let (levels, curve) = self.levels();
        let late = |level: &Level| level.hours.iter().map(|hour| hour.late).sum::<usize>();
        let Some(enough) = levels.iter().position(|level| late(level) <= allowed) else {
            // Out of reach: take all the room that helps, and no idle runners that hardly do.
            let fewest = levels.iter().map(late).min().unwrap_or(0);
            let near = levels
                .iter()
                .find(|level| late(level) <= fewest + jobs / 200);
            let config = Config::flat(near.map_or(0, |level| level.min), self.room);
            let needed = self.peak(&config);
            return Found {
                config: config.with_max(needed),
                needed,
                curve,
            };
        };
        let above_last = levels[..enough].last().map_or(0, |level| level.min + 1);
        let min = lowest(above_last, levels[enough].min, |min| {
            self.replay(&Config::flat(min, self.room)).late <= allowed
        });
        let flat = Config::flat(min, self.room);
        let config = self.schedule(&levels, &flat).unwrap_or(flat);
        // The maximum may use up half of the margin, which its headroom gives back.
        let bearable = (allowed + (jobs as f64 * LATE) as usize) / 2;
        let needed = lowest(config.highest_min().max(1), self.peak(&config), |max| {
            self.replay(&config.with_max(max)).late <= bearable
        });
        let max = (needed + needed.div_ceil(4)).min(self.room.unwrap_or(u32::MAX));
        Found {
            config: config.with_max(max),
            needed,
            curve,
        }
    }

    /// The most runners that `config` ever has on one cluster.
    fn peak(&self, config: &Config) -> u32 {
        let peak = self.replay(config).peak_runners as u32;
        peak.div_ceil(self.clusters)
            .max(config.highest_min())
            .max(1)
    }

    /// Rising constant minimums, until hardly a job is late or there is no more room.
    fn levels(&self) -> (Vec<Level>, Vec<Point>) {
        let (mut levels, mut curve, mut min) = (Vec::new(), Vec::new(), 0);
        let highest = if self.may_idle {
            self.room.unwrap_or(u32::MAX)
        } else {
            0
        };
        loop {
            let replay = self.replay(&Config::flat(min, self.room));
            let is_enough = replay.late <= self.allowed() / 4 && min >= 3;
            levels.push(Level {
                min,
                hours: replay.hours,
            });
            let outcome = Outcome::of(replay, self.price);
            curve.push(Point {
                min,
                p95_wait_seconds: outcome.waits.p95_wait_seconds,
                runner_hours: outcome.runner_hours,
                cost: outcome.cost,
            });
            if is_enough || min >= highest {
                return (levels, curve);
            }
            min = highest.min(min + (min / 4).max(1));
        }
    }

    /// A schedule, if one saves a tenth of the idle time of `flat`.
    fn schedule(&self, levels: &[Level], flat: &Config) -> Option<Config> {
        let span = self.queue.span;
        if flat.runners.min == 0 || span.to - span.from < DAYS_FOR_SCHEDULE * DAY {
            return None;
        }
        let (idle, allowed) = (self.replay(flat).idle, self.allowed());
        // Hours are not quite independent, so the replay judges each choice.
        (0..5)
            .find_map(|attempt| {
                let aim = allowed - allowed * attempt / 10;
                let config = periods::choose(levels, aim, idle / 50.0, self.room)?;
                let replay = self.replay(&config);
                (replay.late <= allowed).then_some((config, replay.idle))
            })
            .filter(|(_, scheduled)| *scheduled <= idle * 0.9)
            .map(|(config, _)| config)
    }
}
