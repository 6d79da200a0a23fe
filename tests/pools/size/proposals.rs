//! What is proposed, and when nothing is.

use argosmith::prelude::*;
use argosmith_size::{Pool, Verdict};
use argosmith_tests::{ci, fleet};

use super::*;
use crate::linux;

/// The pool under its proposal, with a period for each run of hours.
fn proposed(pool: &Pool) -> RunnerPool {
    let hours = Vec::from_iter(pool.proposed.counts_by_hour.iter().flatten().enumerate());
    let runs = hours
        .chunk_by(|a, b| a.1 == b.1 && b.0 % 24 != 0)
        .map(|run| {
            let (first, counts) = run[0];
            period!(
                days = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"][first / 24],
                from = format!("{}:00", first % 24),
                to = format!("{}:00", first % 24 + run.len()),
                runners = counts.min..=counts.max.unwrap(),
            )
        });
    runner_pool!(
        schedule = schedule!(time_zone = "UTC", periods = Vec::from_iter(runs)),
        ..linux()
    )
}

#[test]
fn a_proposal_from_the_first_half_meets_its_target_on_the_second() {
    for seed in 0..12 {
        let (hourly, startup) = ([20.0, 60.0, 200.0][seed % 3], [90, 180][seed % 2]);
        let jobs = poisson(seed as u64, 28, hourly, 400.0, office_hours);
        let (first, second) = jobs.split_at(jobs.partition_point(|job| job.0 < 14 * DAY));
        let before = size(fleet![linux()], &lines("linux", 0, first), Some(startup));
        let pool = &before.pools[0];
        assert_eq!(pool.verdict, Verdict::Change);
        let after = size(
            fleet![proposed(pool)],
            &lines("linux", 0, second),
            Some(startup),
        );
        let p95 = after.pools[0]
            .current
            .outcome
            .waits
            .p95_wait_seconds
            .unwrap();
        assert!(
            p95 <= 60.0,
            "seed {seed}: {p95}s under {:?}",
            pool.proposed.config
        );
        // No constant minimum that meets the target as surely is cheaper.
        let sure = pool
            .curve
            .iter()
            .filter(|it| it.p95_wait_seconds == Some(0.0));
        let cheapest = sure.map(|it| it.runner_hours).fold(f64::INFINITY, f64::min);
        assert!(
            pool.proposed.outcome.runner_hours <= cheapest,
            "seed {seed}"
        );
    }
}

#[test]
fn runners_that_start_in_time_need_no_minimum() {
    let text = lines("linux", 0, &poisson(1, 7, 60.0, 400.0, office_hours));
    let pool = runner_pool!(runners = 5..=25, ..linux());
    let report = size(fleet![pool], &text, Some(30));
    let proposed = &report.pools[0].proposed;
    assert_eq!(
        (
            proposed.runners.unwrap().min,
            proposed.outcome.idle_runner_hours
        ),
        (0, 0.0)
    );
    assert_eq!(proposed.outcome.waits.p95_wait_seconds, Some(30.0));
    let already = size(
        fleet![runner_pool!(runners = 0..=99, ..linux())],
        &text,
        Some(30),
    );
    assert_eq!(already.pools[0].verdict, Verdict::Keep);
}

#[test]
fn proposals_fit_the_nodes_together() {
    let jobs = poisson(1, 7, 60.0, 400.0, office_hours);
    let text = lines("linux", 0, &jobs) + &lines("other", jobs.len(), &jobs);
    for (max_count, verdict) in [(7, Verdict::Change), (3, Verdict::OutOfRoom)] {
        let nodes = [node!(name = "ci", cpu = "8", memory = "64Gi", max_count)];
        let pool = |name, max: u32| runner_pool!(name, cpu = "2", runners = 0..=max, ..linux());
        let fleet = |a, b| {
            fleet![
                cluster!(nodes = nodes.clone(), ..ci()),
                pool("linux", a),
                pool("other", b)
            ]
        };
        let report = size(fleet(2, 2), &text, Some(0));
        let maximums = [0, 1].map(|pool| report.pools[pool].proposed.runners.unwrap().max.unwrap());
        assert_eq!(
            (report.pools[0].verdict, maximums),
            (verdict, [max_count * 2; 2])
        );
        fleet(maximums[0], maximums[1]).clean();
    }
}

#[test]
fn no_idle_runner_is_proposed_where_that_would_not_compile() {
    let arc = arc!(
        version = "0.14.2",
        update_strategy = UpdateStrategy::Eventual
    );
    let text = lines("linux", 0, &poisson(1, 7, 60.0, 400.0, office_hours));
    let pool = &size(fleet![cluster!(arc, ..ci()), linux()], &text, Some(90)).pools[0];
    assert_eq!(
        (pool.verdict, pool.proposed.runners.unwrap().min),
        (Verdict::MustNotIdle, 0)
    );
}

#[test]
fn too_little_history_is_said_and_not_extrapolated() {
    let sized = |days, hourly| {
        let jobs = poisson(1, days, hourly, 400.0, office_hours);
        size(fleet![linux()], &lines("linux", 0, &jobs), Some(120))
            .pools
            .remove(0)
    };
    let few = sized(14, 0.5);
    assert_eq!(
        (few.verdict, few.proposed.config),
        (Verdict::TooLittleHistory, None)
    );
    let one_hour = size(fleet![linux()], &lines("linux", 0, &[(0, HOUR); 200]), None);
    assert_eq!(one_hour.pools[0].verdict, Verdict::TooLittleHistory);
    let short = sized(3, 200.0);
    assert!(!short.has_whole_week && !short.proposed.config.unwrap().contains("schedule"));
    assert!(short.demand_by_hour[5 * 24 + 12].is_none());
    assert!(
        sized(7, 200.0)
            .proposed
            .config
            .unwrap()
            .contains(r#"days = "mon-fri""#)
    );
}
