//! The replay, against other ways to work out a queue.

use argosmith::prelude::*;
use argosmith_size::StartupSource;
use argosmith_tests::{ci, fleet};

use super::*;
use crate::linux;

/// Each job's wait, with no events: its runner is made once the job `min` places ahead has arrived
/// and all but `max - 1` of the jobs ahead have ended. The first `min` runners are ready.
fn waits(jobs: &[Job], min: usize, max: usize, startup: i64) -> Vec<i64> {
    let mut slots = vec![i64::MIN; max];
    let wait = |(index, (created, length)): (usize, &Job)| {
        let slot = slots.iter_mut().min().unwrap();
        let asked = index.checked_sub(min).map_or(i64::MIN, |it| jobs[it].0);
        let start = (asked.max(*slot) + startup).max(*created);
        *slot = start + length;
        start - created
    };
    jobs.iter().enumerate().map(wait).collect()
}

#[test]
fn it_agrees_with_an_independent_queue() {
    let jobs = poisson(1, 3, 90.0, 300.0, office_hours);
    let text = lines("linux", 0, &jobs);
    for (min, max, startup) in [
        (8, 8, 0),
        (9, 9, 45),
        (0, 10, 70),
        (3, 12, 120),
        (1, 1, 0),
        (2, 99, 30),
    ] {
        let pool = runner_pool!(runners = min..=max, ..linux());
        let report = size(fleet![pool], &text, Some(startup));
        let mut expected = waits(&jobs, min, max, startup);
        expected.sort_unstable();
        let mean = expected.iter().sum::<i64>() as f64 / jobs.len() as f64;
        let rank = |percent: usize| Some(expected[(jobs.len() * percent).div_ceil(100) - 1] as f64);
        let got = &report.pools[0].current.outcome.waits;
        assert_eq!(
            [
                got.mean_wait_seconds,
                got.median_wait_seconds,
                got.p95_wait_seconds
            ],
            [Some(mean), rank(50), rank(95)],
            "{min}..={max}, {startup}s"
        );
    }
}

#[test]
fn it_agrees_with_erlang_c_within_its_sampling_error() {
    let (servers, load, length) = (5, 3.5_f64, 600.0);
    let blocking = (1..=servers).fold(1.0, |b, n| load * b / (f64::from(n) + load * b));
    let queueing = blocking / (1.0 - load / f64::from(servers) * (1.0 - blocking));
    let expected = queueing * length / (f64::from(servers) - load);
    let mean_wait = |seed| {
        let jobs = poisson(seed, 20, load * 3600.0 / length, length, |_| 1.0);
        let pool = runner_pool!(runners = servers..=servers, ..linux());
        let report = size(fleet![pool], &lines("linux", 0, &jobs), Some(0));
        report.pools[0]
            .current
            .outcome
            .waits
            .mean_wait_seconds
            .unwrap()
    };
    let means = Vec::from_iter((1..=10).map(mean_wait));
    let mean = means.iter().sum::<f64>() / 10.0;
    let error = (means.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 9.0 / 10.0).sqrt();
    println!("{mean:.1} ± {error:.1} against {expected:.1}");
    assert!(error < expected * 0.05 && (mean - expected).abs() < 3.0 * error);
}

#[test]
fn the_minimum_is_idle_on_top_of_the_busy_runners_and_has_its_price() {
    let shape = |name, price| node!(name, cpu = "9", memory = "64Gi", hourly_price = price);
    let cluster = cluster!(nodes = [shape("dear", "9"), shape("cheap", "2")], ..ci());
    let pool = runner_pool!(runners = 2..=10, cpu = "2", ..linux());
    let text = record(1, "linux", (0, 2 * HOUR), 0) + &record(2, "linux", (HOUR, HOUR), 0);
    let report = size(fleet![cluster, pool], &text, Some(900));
    let got = &report.pools[0].current.outcome;
    let hours = [
        got.busy_runner_hours,
        got.starting_runner_hours,
        got.idle_runner_hours,
    ];
    assert_eq!(
        (hours, got.peak_concurrency, got.cost),
        ([3.0, 0.5, 3.5], 2, Some(7.0 * 2.0 / 4.0))
    );
}

#[test]
fn a_schedule_follows_its_zone_into_summer_time() {
    let periods = [period!(
        days = "mon-fri",
        from = "08:30",
        to = "18:00",
        runners = 0..=1
    )];
    let schedule = schedule!(time_zone = "Europe/Berlin", periods);
    let pool = runner_pool!(runners = 0..=0, schedule, ..linux());
    let wait = |created| {
        let report = size(
            fleet![pool.clone()],
            &lines("linux", 0, &[(0, 1), (created, 1)]),
            Some(0),
        );
        let total = report.pools[0]
            .current
            .outcome
            .waits
            .mean_wait_seconds
            .unwrap()
            * 2.0;
        (total - 7.5 * 3600.0) / 3600.0
    };
    // At 06:00 UTC on the Mondays around 29 March, and on the Saturday before it.
    assert_eq!(
        [21, 28, 26].map(|day| wait(day * DAY + 6 * HOUR)),
        [1.5, 0.5, 48.5]
    );
}

#[test]
fn a_pool_on_two_clusters_is_one_queue_and_a_drained_one_serves_nothing() {
    let text = lines("linux", 0, &[(0, 100); 4]);
    let outcome = |drained| {
        let west = cluster!(name = "west", drained, ..ci());
        let pool = runner_pool!(clusters = [ci(), west.clone()], runners = 0..=1, ..linux());
        let report = size(fleet![west, pool], &text, Some(0));
        report.pools[0].current.outcome.waits.mean_wait_seconds
    };
    assert_eq!([false, true].map(outcome), [Some(50.0), Some(150.0)]);
    let report = size(
        fleet![runner_pool!(drained = true, ..linux())],
        &text,
        Some(0),
    );
    assert_eq!(report.pools[0].current.outcome.unserved_jobs, 4);
}

#[test]
fn the_start_up_time_is_found_under_any_counts() {
    let jobs = poisson(2, 3, 90.0, 300.0, office_hours);
    for (min, max) in [(0, 99), (0, 8), (2, 12), (9, 9)] {
        let waited = jobs.iter().zip(waits(&jobs, min, max, 75)).enumerate();
        let text: String = waited
            .map(|(id, (job, wait))| record(id, "linux", *job, wait))
            .collect();
        let report = size(
            fleet![runner_pool!(runners = min..=max, ..linux())],
            &text,
            None,
        );
        let pool = &report.pools[0];
        assert_eq!(
            (pool.startup_seconds, pool.startup_source),
            (75.0, StartupSource::Estimated)
        );
        assert_eq!(
            pool.observed.waits.mean_wait_seconds,
            pool.current.outcome.waits.mean_wait_seconds
        );
    }
    let never_cold = fleet![runner_pool!(runners = 50..=99, ..linux())];
    let report = size(never_cold, &lines("linux", 0, &jobs), None);
    assert_eq!(report.pools[0].startup_source, StartupSource::Assumed);
}
