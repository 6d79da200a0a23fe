//! A pool's counts over the week, and the config that gives them.

use std::fmt;

use serde::Serialize;

use crate::time::{HOURS, Millis};

/// The fewest idle runners, and the most runners of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// `minRunners`.
    pub min: u32,
    /// `maxRunners`, if there is one.
    pub max: Option<u32>,
}

impl Counts {
    pub(crate) const UNLIMITED: Counts = Counts { min: 0, max: None };

    pub(crate) fn of((min, max): (i64, Option<i64>)) -> Counts {
        let count = |number: i64| number.clamp(0, u32::MAX.into()) as u32;
        Counts {
            min: count(min),
            max: max.map(count),
        }
    }

    /// Those of two clusters together.
    fn plus(self, other: Counts) -> Counts {
        Counts {
            min: self.min.saturating_add(other.min),
            max: self.max.zip(other.max).map(|(a, b)| a.saturating_add(b)),
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            Some(max) => write!(f, "{}..={max}", self.min),
            None => write!(f, "{}..", self.min),
        }
    }
}

/// The instants at which counts change, in order. Never empty.
pub(crate) type Timeline = Vec<(Millis, Counts)>;

/// What holds at `instant`.
pub(crate) fn at(timeline: &Timeline, instant: Millis) -> Counts {
    let begun = timeline.partition_point(|(from, _)| *from <= instant);
    timeline[begun.saturating_sub(1)].1
}

/// The counts of several clusters together.
pub(crate) fn sum(timelines: &[Timeline]) -> Timeline {
    let mut instants: Vec<_> = timelines.iter().flatten().map(|it| it.0).collect();
    instants.sort_unstable();
    instants.dedup();
    let total = |instant| {
        let each = timelines.iter().map(|timeline| at(timeline, instant));
        Some((instant, each.reduce(Counts::plus)?))
    };
    instants.into_iter().filter_map(total).collect()
}

/// Hours of some days that have their own minimum.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Period {
    /// The days, with Sunday as 0.
    pub days: Vec<usize>,
    /// Its first hour.
    pub from: usize,
    /// The hour after its last.
    pub to: usize,
    /// Its minimum.
    pub min: u32,
}

/// Proposed counts, for each of a pool's clusters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Config {
    /// What holds outside every period.
    pub runners: Counts,
    /// The schedule, if it needs one.
    pub periods: Vec<Period>,
}

impl Config {
    pub(crate) fn flat(min: u32, max: Option<u32>) -> Config {
        Config {
            runners: Counts { min, max },
            periods: Vec::new(),
        }
    }

    pub(crate) fn with_max(&self, max: u32) -> Config {
        let runners = Counts {
            max: Some(max),
            ..self.runners
        };
        Config {
            runners,
            periods: self.periods.clone(),
        }
    }

    pub(crate) fn highest_min(&self) -> u32 {
        self.periods
            .iter()
            .map(|period| period.min)
            .fold(self.runners.min, u32::max)
    }

    /// The counts of so many clusters together, by the minute of the week at which they change.
    pub(crate) fn week(&self, clusters: u32) -> Vec<(usize, Counts)> {
        let counts = |hour: usize| {
            let holds = |period: &&Period| {
                period.days.contains(&(hour / 24))
                    && (period.from..period.to).contains(&(hour % 24))
            };
            let min = self
                .periods
                .iter()
                .find(holds)
                .map_or(self.runners.min, |it| it.min);
            let max = self.runners.max.map(|max| max.saturating_mul(clusters));
            (
                hour * 60,
                Counts {
                    min: min.saturating_mul(clusters),
                    max,
                },
            )
        };
        let mut week: Vec<_> = (0..HOURS).map(counts).collect();
        week.dedup_by_key(|(_, counts)| *counts);
        week
    }

    /// The fields of a `runner_pool!`. Blocks merge with what they inherit, so these undo the
    /// schedule that the pool `has`, or that it is `suspended`.
    pub(crate) fn fields(&self, zone: &str, has: bool, suspended: bool) -> String {
        let mut text = format!("runners = {},\n", self.runners);
        if self.periods.is_empty() {
            return text + if has { "schedule = unset,\n" } else { "" };
        }
        text += &format!("schedule = schedule!(\n    time_zone = {zone:?},\n");
        if suspended {
            text += "    suspended = false,\n";
        }
        text += "    periods = [\n";
        for Period {
            days,
            from,
            to,
            min,
        } in &self.periods
        {
            let (days, runners) = (
                day_names(days),
                Counts {
                    min: *min,
                    ..self.runners
                },
            );
            text += &format!(
                "        period!(days = \"{days}\", from = \"{from:02}:00\", to = \"{to:02}:00\", runners = {runners}),\n"
            );
        }
        text + "    ],\n),\n"
    }
}

/// `mon-fri`, `sat,sun`.
fn day_names(days: &[usize]) -> String {
    const NAMES: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
    let mut days: Vec<_> = days.iter().map(|day| (day + 6) % 7).collect();
    days.sort_unstable();
    let runs = days.chunk_by(|a, b| a + 1 == *b).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{}-{}", NAMES[*first], NAMES[*last])],
        _ => run.iter().map(|day| NAMES[*day].to_owned()).collect(),
    });
    runs.collect::<Vec<_>>().join(",")
}
