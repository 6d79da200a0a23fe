//! Turns a weekly timetable into cron lines that never overlap.
//!
//! A line does not just mark the start of a period: it fires all through it. The next run
//! therefore repairs a missed one, a first install or a manual edit, and no job needs a clock.

use std::collections::BTreeMap;

/// Minutes between two runs.
pub const INTERVAL: usize = 15;

const DAY: usize = 24 * 60;
const WEEK: usize = 7 * DAY;

/// Which period holds each minute of the week, from Sunday 00:00.
pub struct Week(Vec<Option<usize>>);

/// One cron line, and the period that it fires in. `None` is the time outside every period.
#[derive(Debug, PartialEq)]
pub struct Line {
    pub period: Option<usize>,
    pub cron: String,
}

impl Week {
    pub fn new() -> Self {
        Self(vec![None; WEEK])
    }

    /// Gives `period` the minutes from `from` up to `to` on each of `days` (0 is Sunday). If `to` is
    /// not after `from`, it is on the next day. Returns an earlier period that held any of them.
    pub fn add(&mut self, period: usize, days: &[usize], from: usize, to: usize) -> Option<usize> {
        let end = if to > from { to } else { to + DAY };
        let mut overlap = None;
        for day in days {
            for minute in from..end {
                let earlier = self.0[(day * DAY + minute) % WEEK].replace(period);
                overlap = overlap.or(earlier.filter(|earlier| *earlier != period));
            }
        }
        overlap
    }

    /// The first minute, and each at which the period changes.
    pub fn changes(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        let periods = self.0.iter().copied().enumerate();
        periods.filter(|(minute, period)| *minute == 0 || self.0[minute - 1] != *period)
    }

    /// Lines that between them fire once at every change, and once every [`INTERVAL`] minutes.
    pub fn lines(&self) -> Vec<Line> {
        let mut days_of = BTreeMap::<_, Vec<usize>>::new();
        for day in 0..7 {
            let mut hours_of = BTreeMap::<_, Vec<usize>>::new();
            for hour in 0..24 {
                for runs in self.runs(day * DAY + hour * 60) {
                    hours_of.entry(runs).or_default().push(hour);
                }
            }
            for ((period, minutes), hours) in hours_of {
                days_of
                    .entry((period, hours, minutes))
                    .or_default()
                    .push(day);
            }
        }
        let line = |((period, hours, minutes), days): ((_, Vec<_>, Vec<_>), Vec<_>)| {
            let minutes = match minutes.iter().copied().eq((0..60).step_by(INTERVAL)) {
                true => format!("*/{INTERVAL}"),
                false => field(&minutes, 60),
            };
            let cron = format!("{minutes} {} * * {}", field(&hours, 24), field(&days, 7));
            Line { period, cron }
        };
        days_of.into_iter().map(line).collect()
    }

    /// The minutes at which each period runs in the hour that begins at `start`.
    fn runs(&self, start: usize) -> BTreeMap<Option<usize>, Vec<usize>> {
        let mut runs = BTreeMap::<_, Vec<usize>>::new();
        for minute in 0..60 {
            let now = self.0[start + minute];
            if minute % INTERVAL == 0 || now != self.0[start + minute - 1] {
                runs.entry(now).or_default().push(minute);
            }
        }
        runs
    }
}

/// A cron field for sorted `values` out of `all`.
fn field(values: &[usize], all: usize) -> String {
    if values.len() == all {
        return "*".to_owned();
    }
    let ranges = values.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEEKDAYS: &[usize] = &[1, 2, 3, 4, 5];

    fn fires(cron: &str, minute: usize) -> bool {
        let fields: Vec<_> = cron.split(' ').collect();
        let has = |field: &str, value: usize| {
            field.split(',').any(|part| match part {
                "*" => true,
                "*/15" => value.is_multiple_of(15),
                _ => {
                    let (first, last) = part.split_once('-').unwrap_or((part, part));
                    (first.parse().unwrap()..=last.parse().unwrap()).contains(&value)
                }
            })
        };
        has(fields[0], minute % 60)
            && has(fields[1], minute % DAY / 60)
            && has(fields[4], minute / DAY)
    }

    #[test]
    fn working_hours_take_three_lines() {
        let mut week = Week::new();
        week.add(0, WEEKDAYS, 8 * 60, 18 * 60);
        let lines: Vec<_> = week
            .lines()
            .into_iter()
            .map(|line| (line.period, line.cron))
            .collect();
        let expected = [
            (None, "*/15 * * * 0,6"),
            (None, "*/15 0-7,18-23 * * 1-5"),
            (Some(0), "*/15 8-17 * * 1-5"),
        ];
        assert_eq!(
            lines,
            expected.map(|(period, cron)| (period, cron.to_owned()))
        );
    }

    #[test]
    fn one_line_of_the_right_period_fires_at_each_change_and_each_interval() {
        let mut week = Week::new();
        assert_eq!(week.add(0, WEEKDAYS, 7 * 60 + 40, 17 * 60 + 5), None);
        assert_eq!(week.add(1, &[6], 22 * 60 + 30, 2 * 60), None);
        assert_eq!(week.add(2, &[3], 17 * 60 + 5, 17 * 60 + 6), None);
        assert_eq!(week.0[60], Some(1), "Saturday night runs into Sunday");
        let lines = week.lines();
        for minute in 0..WEEK {
            let fired = lines.iter().filter(|line| fires(&line.cron, minute));
            let fired: Vec<_> = fired.map(|line| line.period).collect();
            let due = minute % INTERVAL == 0 || week.0[minute] != week.0[minute - 1];
            assert_eq!(
                fired,
                Vec::from_iter(due.then_some(week.0[minute])),
                "minute {minute}"
            );
        }
    }

    #[test]
    fn an_overlap_names_the_earlier_period() {
        let mut week = Week::new();
        week.add(0, &[5], 22 * 60, 6 * 60);
        assert_eq!(week.add(1, &[6], 5 * 60, 12 * 60), Some(0));
    }
}
