//! Schedules and draining.

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{Checked, ci, fleet};

use crate::{linux, objects, says, values};

fn scheduled() -> RunnerPool {
    let periods = [period!(
        days = "mon-fri",
        from = "08:00",
        to = "18:00",
        runners = 15..=30
    )];
    runner_pool!(
        runners = 1..=10,
        schedule = schedule!(time_zone = "Asia/Kolkata", periods = periods),
        ..linux()
    )
}

fn cron_jobs(checked: &Checked, pool: &str) -> Vec<Value> {
    let mut objects = objects(checked, &format!("{pool}/schedule.yaml"));
    objects.retain(|object| object["kind"] == "CronJob");
    objects
}

/// Each CronJob as `cron min max`.
fn timetable(checked: &Checked) -> Vec<String> {
    let line = |job: Value| {
        let arguments =
            &job["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"];
        let patch = crate::yaml(arguments[4].text().trim_start_matches("--patch="));
        format!(
            "{} {} {}",
            job["spec"]["schedule"].text(),
            patch["spec"]["minRunners"],
            patch["spec"]["maxRunners"]
        )
    };
    cron_jobs(checked, "linux").into_iter().map(line).collect()
}

#[test]
fn each_time_of_the_week_sets_both_counts() {
    let checked = fleet![scheduled()].clean();
    assert_eq!(
        timetable(&checked),
        [
            "*/15 * * * 0,6 1 10",
            "*/15 0-7,18-23 * * 1-5 1 10",
            "*/15 8-17 * * 1-5 15 30"
        ]
    );
    assert!(
        cron_jobs(&checked, "linux")
            .iter()
            .all(|job| job["spec"]["timeZone"] == "Asia/Kolkata")
    );
    let spec = &checked.application("linux")["spec"];
    assert_eq!(
        spec["ignoreDifferences"][0]["jsonPointers"],
        crate::yaml("[/spec/minRunners, /spec/maxRunners]")
    );
    assert!(
        spec["syncPolicy"]["syncOptions"]
            .items()
            .contains(&"RespectIgnoreDifferences=true".into())
    );
}

#[test]
fn draining_and_suspending_give_the_counts_back_to_git() {
    let cases = [
        (fleet![runner_pool!(drained = true, ..scheduled())], 0, 0),
        (
            fleet![
                cluster!(drained = true, ..ci()),
                runner_pool!(drained = false, ..scheduled())
            ],
            0,
            0,
        ),
        (
            fleet![runner_pool!(
                schedule = schedule!(suspended = true),
                ..scheduled()
            )],
            1,
            10,
        ),
    ];
    for (case, min, max) in cases {
        let checked = case.clean();
        assert_eq!(
            [
                &values(&checked)["minRunners"],
                &values(&checked)["maxRunners"]
            ]
            .map(Value::as_i64),
            [Some(min), Some(max)]
        );
        assert!(checked.application("linux")["spec"]["ignoreDifferences"].is_null());
        assert!(
            cron_jobs(&checked, "linux")
                .iter()
                .all(|job| job["spec"]["suspend"] == true)
        );
    }
}

#[test]
fn a_period_cannot_put_the_minimum_above_the_maximum() {
    let from = |min: u32| {
        fleet![runner_pool!(
            schedule = schedule!(periods = [period!(runners = min..)]),
            ..scheduled()
        )]
        .check()
    };
    assert_eq!(timetable(&from(10)), ["*/15 * * * * 10 10"]);
    says(
        from(11),
        "schedule-conflict",
        "above the pool's maximum of 10",
    );
}

#[test]
fn a_pool_that_only_its_schedule_wakes_is_not_empty() {
    fleet![runner_pool!(runners = 0..=0, ..scheduled())].clean();
}

#[test]
fn the_longest_pool_name_fits_a_cron_job() {
    let name = "a".repeat(45);
    let pool = runner_pool!(name = &name, service_account = "runner", ..scheduled());
    let checked = fleet![pool].clean();
    let lengths: Vec<_> = cron_jobs(&checked, &name)
        .iter()
        .map(|job| job["metadata"]["name"].text().len())
        .collect();
    assert_eq!(lengths, [48; 3]);
}

#[test]
fn the_eventual_strategy_is_refused_wherever_runners_may_be_idle() {
    let on = |version: &str, pool: RunnerPool| {
        let arc = arc!(
            version = version,
            update_strategy = UpdateStrategy::Eventual
        );
        fleet![cluster!(arc = arc, ..ci()), pool].check()
    };
    let by_day = runner_pool!(runners = 0..=10, ..scheduled());
    let patched = runner_pool!(
        patch = patch!(values = values!({ "minRunners": 1 })),
        ..linux()
    );
    for pool in [
        by_day.clone(),
        patched,
        runner_pool!(runners = 1..=2, drained = true, ..linux()),
    ] {
        says(
            on("0.14.2", pool),
            "listener-never-returns",
            "`linux` keeps idle runners",
        );
    }
    assert!(on("0.14.2", linux()).findings.is_empty());
    on("0.15.0", by_day).only("removed-arc-setting");
}

#[test]
fn arc_0_15_is_known_and_has_its_listener_settings() {
    let tuned = values!({ "listenerConfig": { "scaler": { "qps": 50 } } });
    let pool = runner_pool!(patch = patch!(values = tuned), ..scheduled());
    fleet![crate::on_arc("0.15.1"), pool.clone()].clean();
    fleet![pool].check().only("arc-too-old");
}
