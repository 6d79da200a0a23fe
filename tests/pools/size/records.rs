//! Files of jobs: their forms, their faults, and where each job goes.

use argosmith::prelude::*;
use argosmith_size::Verdict;
use argosmith_tests::fleet;
use serde_json::{Value, json};

use super::*;
use crate::linux;

fn job(id: usize, changes: Value) -> Value {
    let mut job: Value = serde_json::from_str(&record(id, "linux", (600, 60), 5)).unwrap();
    job.as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    job
}

fn read(bytes: &[u8]) -> Result<(), (usize, String)> {
    History::default().read(&mut &*bytes)
}

#[test]
fn every_form_of_a_file_gives_the_same_report() {
    // More than one read of the file holds.
    let text = lines("linux", 0, &poisson(1, 2, 100.0, 100.0, |_| 1.0));
    let report = |text: &str| serde_json::to_string(&size(fleet![linux()], text, Some(9))).unwrap();
    let jobs: Vec<Value> = text
        .lines()
        .map(|it| serde_json::from_str(it).unwrap())
        .collect();
    let pages = Vec::from_iter(
        jobs.chunks(100)
            .map(|it| json!({"total_count": 1, "jobs": it})),
    );
    let expected = report(&text);
    for form in [
        json!(jobs).to_string(),
        pages.iter().map(Value::to_string).collect(),
        format!("{:#}", json!(pages)),
        pages
            .iter()
            .map(|page| format!("\u{feff}{page:#}\n").replace('\n', "\r\n"))
            .collect(),
        text.replace("Z\"", ".000+00:00\""),
    ] {
        assert!(report(&form) == expected, "{}", &form[..200]);
    }
    let wide = format!("\u{feff}{text}oops");
    let wide = Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(read(&wide).unwrap_err().0, jobs.len() + 1);
}

#[test]
fn a_broken_record_is_an_error_with_its_line() {
    let good = record(1, "linux", (0, 60), 5);
    let with = |changes| job(2, changes).to_string();
    for (broken, cause) in [
        (good[..70].to_owned(), "not valid JSON"),
        (good.replace("}\n", ""), "not valid JSON"),
        (
            with(json!({"created_at": "2026-03-02 09:00:00"})),
            "`created_at` is",
        ),
        (
            with(json!({"started_at": "2026-02-30T09:00:00Z"})),
            "`started_at` is",
        ),
        (with(json!({"completed_at": null})), "no `completed_at`"),
        (
            with(json!({"completed_at": time(0)})),
            "before its `started_at`",
        ),
        (with(json!({"labels": "linux"})), "`labels` is not a list"),
        (with(json!({"status": "completed."})), "`status` is"),
        (with(json!({"id": null})), "no `id`"),
        (with(json!({"status": 3})), "a field of this job is wrong"),
        (
            json!({"jobs": [job(2, json!({"labels": null}))]}).to_string(),
            "no `labels`",
        ),
        (
            r#"{"message":"API rate limit exceeded","status":"403"}"#.into(),
            "jobs are missing",
        ),
        (r#"{"workflow_runs":[]}"#.into(), "workflow runs"),
        ("gh: Not Found".into(), "not a job in JSON"),
    ] {
        let (line, why) = read(format!("{good}\n{broken}\n{good}").as_bytes()).unwrap_err();
        assert!(line == 3 && why.contains(cause), "{broken}\n{line}: {why}");
    }
    assert!(
        read(format!("[{good}").as_bytes())
            .unwrap_err()
            .1
            .contains("cut short")
    );
    let page = format!("{{\n\"jobs\": [\n{good},{}]}}", with(json!({"id": "x"})));
    assert_eq!(read(page.as_bytes()).unwrap_err().0, 4);
}

#[test]
fn only_jobs_that_held_a_runner_are_replayed_and_each_once() {
    let unfinished = json!({"status": "queued", "completed_at": null, "conclusion": null});
    let jobs = json!([
        job(1, unfinished.clone()),
        job(1, json!({})),
        job(1, json!({})),
        job(2, json!({"conclusion": "failure"})),
        job(3, json!({"conclusion": "cancelled"})),
        job(4, json!({"conclusion": "cancelled", "runner_name": ""})),
        job(5, json!({"conclusion": "skipped", "completed_at": time(0)})),
        job(6, unfinished),
        job(7, json!({"created_at": time(DAY)})),
    ]);
    let report = size(fleet![linux()], &jobs.to_string(), Some(0));
    let expected = json!({"ran": 3, "skipped": 1, "cancelled": 1, "unfinished": 1, "repeated": 3});
    assert_eq!(json!(report.jobs), expected);
    assert_eq!(report.pools[0].observed.busy_runner_hours, 3.0 / 60.0);
}

#[test]
fn jobs_go_where_the_runs_on_check_says() {
    let pool = |name| runner_pool!(name, labels = ["big"], ..linux());
    let mac = external_runners!(labels = ["self-hosted", "macos"]);
    let jobs = json!([
        job(1, json!({"labels": ["LINUX", "big"]})),
        job(
            2,
            json!({"labels": ["big"], "runner_name": "other-x7k2p-runner-9qzzt"})
        ),
        job(
            3,
            json!({"labels": ["self-hosted", "linux"], "status": "queued"})
        ),
        job(
            4,
            json!({"html_url": "https://github.com/rival/app/actions/runs/1/job/4"})
        ),
        job(5, json!({"labels": ["ubuntu-20.04"]})),
        job(6, json!({"labels": ["macos"]})),
    ]);
    let fleet = fleet![pool("linux"), pool("other"), pool("spare"), mac];
    let report = size(fleet, &jobs.to_string(), Some(0));
    let pools = report.pools.iter().chain(&report.hosted);
    assert_eq!(
        Vec::from_iter(pools.map(|it| (&*it.name, it.jobs))),
        [
            ("linux", 1),
            ("other", 1),
            ("spare", 0),
            ("ubuntu-20.04", 1)
        ]
    );
    assert_eq!(
        (report.pools[2].verdict, report.external_jobs),
        (Verdict::Unused, 1)
    );
    let unmatched = report.unmatched.iter().map(|it| it.labels.join(","));
    assert_eq!(Vec::from_iter(unmatched), ["linux", "linux,self-hosted"]);
}
