//! Chooses a minimum for each hour, from how each constant minimum fared in that hour.

use crate::counts::{Config, Period};
use crate::replay::Hour;
use crate::time::HOURS;

/// A replay under one constant minimum.
pub(crate) struct Level {
    pub min: u32,
    pub hours: [Hour; HOURS],
}

/// The busy days and the quiet ones. Days of one kind share their periods, which keeps a schedule
/// short and stops it from following one week's accidents.
fn kinds_of_day(hours: &[Hour; HOURS]) -> [Vec<usize>; 2] {
    let rate = |day: &usize| {
        let hours = &hours[day * 24..][..24];
        let per_hour = |hour: &Hour| hour.jobs as f64 / hour.length.max(crate::time::HOUR) as f64;
        hours.iter().map(per_hour).sum::<f64>()
    };
    let busiest = (0..7).map(|day| rate(&day)).fold(0.0, f64::max);
    let (busy, quiet) = (0..7).partition(|day| rate(day) >= busiest / 2.0);
    [busy, quiet]
}

/// The level of each hour of `days` that costs least, where a late job costs `lateness` and a
/// change of level `change`, both in idle time.
fn cheapest_day(levels: &[Level], days: &[usize], lateness: f64, change: f64) -> Vec<usize> {
    // For each level, the cheapest way through the hours so far that ends at it.
    let mut ways = vec![(0.0, Vec::new()); levels.len()];
    let cheapest = |ways: &[(f64, Vec<usize>)]| {
        let best = ways.iter().min_by(|a, b| a.0.total_cmp(&b.0));
        best.cloned().unwrap_or_default()
    };
    for hour in 0..24 {
        let (best, path) = cheapest(&ways);
        for (index, way) in ways.iter_mut().enumerate() {
            if best + change < way.0 {
                *way = (best + change, path.clone());
            }
            let hours = days.iter().map(|day| &levels[index].hours[day * 24 + hour]);
            way.0 += hours
                .map(|it| it.idle + it.late as f64 * lateness)
                .sum::<f64>();
            way.1.push(index);
        }
    }
    cheapest(&ways).1
}

/// The schedule with the least idle time that should make at most `allowed` jobs late. Each change
/// of the minimum must save `change` of idle time.
pub(crate) fn choose(
    levels: &[Level],
    allowed: usize,
    change: f64,
    max: Option<u32>,
) -> Option<Config> {
    let kinds = kinds_of_day(&levels.first()?.hours);
    let kinds: Vec<_> = kinds.iter().filter(|days| !days.is_empty()).collect();
    // The price of a late job, as a power of two, is raised until few enough are late.
    let (mut low, mut high, mut chosen) = (0.0, 50.0, None);
    for _ in 0..24 {
        let middle: f64 = (low + high) / 2.0;
        let path = |days: &&Vec<usize>| cheapest_day(levels, days, middle.exp2(), change);
        let paths: Vec<_> = kinds.iter().map(path).collect();
        let mut late = 0;
        for (days, path) in kinds.iter().zip(&paths) {
            for (hour, level) in path.iter().enumerate() {
                late += days
                    .iter()
                    .map(|day| levels[*level].hours[day * 24 + hour].late)
                    .sum::<usize>();
            }
        }
        if late <= allowed {
            (high, chosen) = (middle, Some(paths));
        } else {
            low = middle;
        }
    }
    let paths = chosen?;
    let lowest = *paths.iter().flatten().min()?;
    let mut config = Config::flat(levels[lowest].min, max);
    for (days, path) in kinds.into_iter().zip(paths) {
        let mut from = 0;
        for run in path.chunk_by(|a, b| a == b) {
            let (to, min) = (from + run.len(), levels[run[0]].min);
            if run[0] != lowest {
                config.periods.push(Period {
                    days: days.clone(),
                    from,
                    to,
                    min,
                });
            }
            from = to;
        }
    }
    Some(config)
}
