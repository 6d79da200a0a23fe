//! The jobs that ran, grouped by what they asked for, and a count of those left out.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use serde::Serialize;

use crate::records::{self, Record, Text};
use crate::time::{self, Millis};

/// How many of the longest waits are kept by name.
pub(crate) const SLOWEST: usize = 5;
const UNFINISHED: [&str; 5] = ["queued", "in_progress", "waiting", "requested", "pending"];
/// GitHub's times are whole seconds from several clocks.
const SKEW: Millis = 2000;

/// A job that held a runner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Job {
    pub created: Millis,
    /// Orders the jobs of one second as GitHub made them.
    pub id: u64,
    pub started: Millis,
    pub completed: Millis,
}

/// A job that waited long.
#[derive(Clone, Serialize)]
pub struct Slow {
    /// Its name, or else its id.
    pub name: String,
    /// When it was queued.
    pub created_at: String,
    /// For how long.
    pub wait_seconds: f64,
}

/// What became of the records. Each is in one count.
#[derive(Clone, Default, Serialize)]
pub struct Tally {
    /// Those that held a runner, even if they failed or were then cancelled.
    pub ran: usize,
    /// Those that GitHub skipped.
    pub skipped: usize,
    /// Those that were cancelled before a runner took them.
    pub cancelled: usize,
    /// Those that were still queued or running.
    pub unfinished: usize,
    /// Further records of one job, and results that a rerun carried over.
    pub repeated: usize,
}

/// The jobs that go to the same place.
#[derive(Default)]
pub(crate) struct Group {
    pub repository: Option<String>,
    pub labels: Vec<String>,
    pub runner_group: String,
    /// The scale set that ran them, if their runners' names tell.
    pub ran_on: String,
    pub jobs: Vec<Job>,
    /// Those that were cancelled while they waited, or are unfinished.
    pub others: usize,
    pub slowest: Vec<Slow>,
}

/// The jobs of all files.
#[derive(Default)]
pub struct History {
    groups: Vec<Group>,
    tally: Tally,
    by_key: HashMap<String, usize>,
    finished: HashSet<u64>,
    /// The group of each job that a later file may yet show finished.
    unfinished: HashMap<u64, usize>,
}

fn text<'a>(field: &'a Option<Text<'_>>) -> &'a str {
    field.as_ref().map_or("", |text| &text.0)
}

fn instant(field: &Option<Text<'_>>, name: &str) -> Result<Millis, String> {
    let Text(text) = field
        .as_ref()
        .ok_or_else(|| format!("this job has no `{name}`"))?;
    time::parse(text).ok_or_else(|| {
        format!("`{name}` is {text:?}, which is not a time like \"2026-03-02T09:30:00Z\"")
    })
}

impl History {
    /// Adds the jobs of one file. An error comes with its line.
    pub fn read(&mut self, source: &mut dyn Read) -> Result<(), (usize, String)> {
        records::read(source, &mut |record| self.add(record))
    }

    /// Frees what only reading needs.
    pub(crate) fn finish(self) -> (Vec<Group>, Tally) {
        (self.groups, self.tally)
    }

    fn add(&mut self, record: &Record<'_>) -> Result<(), String> {
        let id = record.id.ok_or("this job has no `id`")?.get();
        let id: u64 = (id.trim_matches('"').parse()).map_err(|_| "`id` is not a whole number")?;
        let group = self.group(record)?;
        let created = instant(&record.created_at, "created_at")?;
        let is_finished = match text(&record.status) {
            "" => record.completed_at.is_some(),
            status if status.eq_ignore_ascii_case("completed") => true,
            status if UNFINISHED.iter().any(|it| status.eq_ignore_ascii_case(it)) => false,
            status => return Err(format!("`status` is {status:?}, which GitHub gives no job")),
        };
        if self.finished.contains(&id) || !is_finished && self.unfinished.contains_key(&id) {
            self.tally.repeated += 1;
            return Ok(());
        }
        if !is_finished {
            self.unfinished.insert(id, group);
            self.tally.unfinished += 1;
            self.groups[group].others += 1;
            return Ok(());
        }
        self.finished.insert(id);
        if let Some(earlier) = self.unfinished.remove(&id) {
            self.tally.unfinished -= 1;
            self.tally.repeated += 1;
            self.groups[earlier].others -= 1;
        }
        let ended_as = |word| text(&record.conclusion).eq_ignore_ascii_case(word);
        if ended_as("skipped") {
            self.tally.skipped += 1;
            return Ok(());
        }
        // GitHub gives a job that never started a `started_at` all the same.
        if ended_as("cancelled")
            && (text(&record.runner_name).is_empty() || record.started_at.is_none())
        {
            self.tally.cancelled += 1;
            self.groups[group].others += 1;
            return Ok(());
        }
        let started = instant(&record.started_at, "started_at")?;
        let completed = instant(&record.completed_at, "completed_at")?;
        if completed < started - SKEW {
            return Err("this job's `completed_at` is before its `started_at`".into());
        }
        // A rerun lists the jobs that it does not run again, with new ids and their old times.
        if started < created && completed <= created {
            self.tally.repeated += 1;
            return Ok(());
        }
        let job = Job {
            created: created.min(started),
            id,
            started,
            completed: completed.max(started),
        };
        self.tally.ran += 1;
        self.groups[group].add(job, text(&record.name));
        Ok(())
    }

    fn group(&mut self, record: &Record<'_>) -> Result<usize, String> {
        let labels = record.labels.ok_or("this job has no `labels`")?.get();
        let repository = repository(text(&record.html_url));
        let ran_on = scale_set(text(&record.runner_name));
        let runner_group = text(&record.runner_group_name);
        let key = [repository.unwrap_or(""), ran_on, runner_group, labels].join("\n");
        if let Some(index) = self.by_key.get(&key) {
            return Ok(*index);
        }
        self.groups.push(Group {
            repository: repository.map(str::to_owned),
            labels: serde_json::from_str(labels)
                .map_err(|_| "`labels` is not a list of strings")?,
            runner_group: runner_group.into(),
            ran_on: ran_on.into(),
            ..Group::default()
        });
        self.by_key.insert(key, self.groups.len() - 1);
        Ok(self.groups.len() - 1)
    }
}

impl Group {
    fn add(&mut self, job: Job, name: &str) {
        self.jobs.push(job);
        let wait_seconds = time::seconds(job.started - job.created);
        let place = self
            .slowest
            .partition_point(|it| it.wait_seconds >= wait_seconds);
        if place < SLOWEST {
            let name = if name.is_empty() {
                job.id.to_string()
            } else {
                name.into()
            };
            let created_at = time::show(job.created);
            self.slowest.insert(
                place,
                Slow {
                    name,
                    created_at,
                    wait_seconds,
                },
            );
            self.slowest.truncate(SLOWEST);
        }
    }
}

/// `https://HOST/OWNER/NAME`, of a job's page.
fn repository(url: &str) -> Option<&str> {
    let mut slashes = url.match_indices('/').map(|(at, _)| at).skip(3);
    slashes.next()?;
    Some(&url[..slashes.next().unwrap_or(url.len())])
}

/// ARC names a runner `<scale set>-xxxxx-runner-xxxxx`.
fn scale_set(runner: &str) -> &str {
    let set = || {
        Some(
            runner
                .rsplit_once('-')?
                .0
                .strip_suffix("-runner")?
                .rsplit_once('-')?
                .0,
        )
    };
    set().unwrap_or("")
}
