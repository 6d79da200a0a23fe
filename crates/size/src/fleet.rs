//! Sizes all pools together, since they share nodes.

use std::collections::HashMap;

use argosmith_rules::sizing::Fleet;

use crate::assign::assign;
use crate::capacity::{self, Wish};
use crate::history::History;
use crate::pool::Subject;
use crate::report::{Options, Report, StartupSource, Unmatched};
use crate::search::Found;
use crate::startup;
use crate::time::{self, DAY, Millis, Span};

/// About what a runner takes that needs a new node. To assume less would promise short waits.
const ASSUMED_STARTUP: Millis = 90_000;
const MOST_DAYS: i64 = 1100;

/// Replays `history` through `fleet`.
pub fn size(fleet: &Fleet, history: History, options: &Options) -> Result<Report, String> {
    let (groups, tally) = history.finish();
    let jobs = || groups.iter().flat_map(|group| &group.jobs);
    let (Some(from), Some(to)) = (
        jobs().map(|job| job.created).min(),
        jobs().map(|job| job.completed).max(),
    ) else {
        return Err(
            match tally.skipped + tally.cancelled + tally.unfinished + tally.repeated {
                0 => "the history holds no job".into(),
                all => format!(
                    "no job of the history ran to its end: all {all} are skipped, cancelled, unfinished or repeated"
                ),
            },
        );
    };
    let (span, shown) = (Span { from, to }, [from, to].map(time::show));
    if to - from > MOST_DAYS * DAY {
        let [from, to] = shown;
        return Err(format!(
            "the jobs run from {from} to {to}, which is over the limit of {MOST_DAYS} days"
        ));
    }
    let assigned = assign(fleet, groups);
    let (mut pools, mut hosted) = (Vec::new(), Vec::new());
    for (sets, load) in assigned.pools {
        let name = fleet.scale_sets[sets[0]].name.clone();
        pools.push(Subject::new(name, fleet, &sets, load, span, options)?);
    }
    for (label, load) in assigned.hosted {
        hosted.push(Subject::new(label, fleet, &[], load, span, options)?);
    }
    set_startups(&mut pools, &mut hosted, options.startup);
    let found = propose(fleet, &mut pools);
    let unmatched = assigned.unmatched.into_iter();
    let mut unmatched: Vec<_> = unmatched
        .map(|(labels, (jobs, repository))| Unmatched {
            labels,
            jobs,
            repository,
        })
        .collect();
    unmatched.sort_by_key(|it| std::cmp::Reverse(it.jobs));
    let [first, last] = shown;
    Ok(Report {
        format: 1,
        from: first,
        to: last,
        days: time::hours(to - from) / 24.0,
        target_wait_seconds: time::seconds(options.wait),
        jobs: tally,
        external_jobs: assigned.external,
        pools: pools
            .iter()
            .zip(found)
            .map(|(pool, found)| pool.report(found))
            .collect(),
        hosted: hosted
            .iter()
            .map(|pool| pool.report(pool.propose()))
            .collect(),
        unmatched,
    })
}

fn set_startups<'a>(pools: &mut [Subject<'a>], hosted: &mut [Subject<'a>], given: Option<Millis>) {
    let own = |pool: &Subject<'_>| match given {
        Some(given) => Some((given, StartupSource::Given)),
        None => Some((
            startup::estimate(&pool.load.jobs, &pool.timeline)?,
            StartupSource::Estimated,
        )),
    };
    let known: Vec<_> = pools.iter().map(own).collect();
    let otherwise = match (given, known.iter().flatten().map(|it| it.0).max()) {
        (Some(given), _) => (given, StartupSource::Given),
        (None, Some(slowest)) => (slowest, StartupSource::OtherPools),
        (None, None) => (ASSUMED_STARTUP, StartupSource::Assumed),
    };
    for (index, pool) in pools.iter_mut().chain(hosted).enumerate() {
        pool.startup = known.get(index).copied().flatten().unwrap_or(otherwise);
    }
}

/// Each pool's proposal, made again with less room where they do not fit together.
fn propose(fleet: &Fleet, pools: &mut [Subject<'_>]) -> Vec<Option<Found>> {
    let mut found: Vec<_> = pools.iter().map(Subject::propose).collect();
    for limit in &fleet.limits {
        let mut wishes = HashMap::new();
        for (pool, found) in pools.iter().zip(&found) {
            if let Some(Found { config, needed, .. }) = found {
                let wish = Wish {
                    needed: *needed,
                    wanted: config.runners.max.unwrap_or(*needed),
                };
                wishes.extend(pool.sets.iter().map(|(set, _)| (*set, wish)));
            }
        }
        for (set, room) in capacity::share(fleet, limit, &wishes) {
            let has_it = |pool: &Subject<'_>| pool.sets.iter().any(|it| it.0 == set);
            if let Some(index) = pools.iter().position(has_it) {
                pools[index].room = Some(pools[index].room.map_or(room, |own| own.min(room)));
                found[index] = pools[index].propose();
            }
        }
    }
    found
}
