//! `size`: the replay, the proposals, the records and the command.

mod command;
mod proposals;
mod records;
mod replay;

use argosmith_size::{History, Options, Report};
use argosmith_tests::{Case, Random};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// When a job is created, and how long it runs, in seconds.
type Job = (i64, i64);

/// So many seconds after the start of Monday, 2 March 2026.
fn time(seconds: i64) -> String {
    let (mut month, mut day) = (3, 1 + seconds / DAY);
    for length in [31, 30, 31, 30, 31, 31, 30, 31, 30] {
        if day < length {
            break;
        }
        (month, day) = (month + 1, day - length);
    }
    let (hour, minute, second) = (seconds % DAY / HOUR, seconds / 60 % 60, seconds % 60);
    format!(
        "2026-{month:02}-{:02}T{hour:02}:{minute:02}:{second:02}Z",
        day + 1
    )
}

fn record(id: usize, label: &str, (created, length): Job, wait: i64) -> String {
    let [created, started, completed] =
        [created, created + wait, created + wait + length].map(time);
    format!(
        r#"{{"id":{id},"name":"build","labels":["{label}"],"html_url":"https://github.com/acme/app/actions/runs/1/job/{id}","status":"completed","conclusion":"success","runner_name":"r{id}","created_at":"{created}","started_at":"{started}","completed_at":"{completed}"}}"#
    ) + "\n"
}

fn lines(label: &str, first_id: usize, jobs: &[Job]) -> String {
    let jobs = jobs.iter().enumerate();
    jobs.map(|(index, job)| record(first_id + index, label, *job, 5))
        .collect()
}

fn exponential(random: &mut Random, mean: f64) -> f64 {
    -mean * ((random.below(1 << 30) + 1) as f64 / f64::from(1 << 30)).ln()
}

/// Poisson arrivals at `share` of `hourly` jobs an hour, which run for `length` seconds on average.
fn poisson(seed: u64, days: i64, hourly: f64, length: f64, share: fn(i64) -> f64) -> Vec<Job> {
    let (mut random, mut now, mut jobs) = (Random(seed), 0.0, Vec::new());
    while now < (days * DAY) as f64 {
        if (random.below(1000) as f64) < share(now as i64) * 1000.0 {
            jobs.push((now as i64, exponential(&mut random, length).round() as i64));
        }
        now += exponential(&mut random, 3600.0 / hourly);
    }
    jobs
}

fn office_hours(now: i64) -> f64 {
    match (now / DAY % 7, now % DAY / HOUR) {
        (..5, 9..17) => 1.0,
        (..5, 7..19) => 0.3,
        _ => 0.03,
    }
}

/// With the default target, and a start-up time in seconds.
#[track_caller]
fn size(fleet: Case, text: &str, startup: Option<i64>) -> Report {
    let fleet = argosmith_rules::answer(&fleet.check().plan, &["sizing".into()]).unwrap();
    let fleet = serde_json::from_value(serde_json::to_value(fleet).unwrap()).unwrap();
    let mut history = History::default();
    history.read(&mut text.as_bytes()).unwrap();
    let options = Options {
        wait: 60_000,
        startup: startup.map(|it| it * 1000),
        time_zone: None,
    };
    argosmith_size::size(&fleet, history, &options).unwrap()
}
