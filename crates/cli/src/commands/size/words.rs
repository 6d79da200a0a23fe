//! What the terminal and the page both say. Users' text in it is not yet escaped.

use argosmith_size::{Pool, Report, Scenario, StartupSource, Verdict, Waits};

use crate::style::count;

/// The days as they are shown, each with its place in the week's hours.
pub const DAYS: [(&str, usize); 7] = [
    ("Mon", 24),
    ("Tue", 48),
    ("Wed", 72),
    ("Thu", 96),
    ("Fri", 120),
    ("Sat", 144),
    ("Sun", 0),
];

pub fn time(seconds: f64) -> String {
    match seconds.round() as u64 {
        whole @ ..120 => format!("{whole}s"),
        whole @ ..3600 => format!("{}m{:02}s", whole / 60, whole % 60),
        whole => format!("{}h{:02}m", whole / 3600, whole / 60 % 60),
    }
}

pub fn history(report: &Report) -> Vec<String> {
    let jobs = &report.jobs;
    let mut lines = vec![format!(
        "{} ran from {} to {}. Hours and costs are for those {:.1} days. The target is a p95 wait of {}.",
        count(jobs.ran, "job"),
        report.from,
        report.to,
        report.days,
        time(report.target_wait_seconds)
    )];
    let left_out = [
        (jobs.skipped, "skipped"),
        (jobs.cancelled, "cancelled before they started"),
        (jobs.unfinished, "unfinished"),
        (jobs.repeated, "repeated"),
        (report.external_jobs, "on external runners"),
    ];
    let left_out = left_out.iter().filter(|(number, _)| *number > 0);
    let left_out: Vec<_> = left_out
        .map(|(number, why)| format!("{number} {why}"))
        .collect();
    if !left_out.is_empty() {
        lines.push(format!("Left out: {}.", left_out.join(", ")));
    }
    lines
}

pub fn about(pool: &Pool) -> String {
    let source = match pool.startup_source {
        StartupSource::Given => "as given",
        StartupSource::Estimated => "estimated from its jobs",
        StartupSource::OtherPools => "as in the slowest pool; `--startup` sets it",
        StartupSource::Assumed => {
            "assumed, since the history does not show it; `--startup` sets it"
        }
    };
    let place = match &pool.clusters[..] {
        [] => String::new(),
        clusters => format!(" on {}", clusters.join(" and ")),
    };
    format!(
        "{}{place}. A runner starts in {} ({source}).",
        count(pool.jobs, "job"),
        time(pool.startup_seconds)
    )
}

/// The heads of the columns, then a row for each way to see the pool.
pub fn table(pool: &Pool) -> Vec<Vec<String>> {
    let row =
        |name: &str, runners: String, waits: &Waits, peak: usize, amounts: [Option<f64>; 4]| {
            let waits = [
                waits.mean_wait_seconds,
                waits.median_wait_seconds,
                waits.p95_wait_seconds,
            ];
            let mut row = vec![name.to_owned(), runners];
            row.extend(waits.map(|wait| wait.map_or("-".into(), time)));
            row.push(peak.to_string());
            let amounts = amounts.iter().zip([1, 1, 1, 2]);
            row.extend(
                amounts.map(|(it, digits)| it.map_or("-".into(), |it| format!("{it:.digits$}"))),
            );
            row
        };
    let replayed = |name: &str,
                    Scenario {
                        runners,
                        outcome: it,
                        ..
                    }: &Scenario| {
        let runners = runners.map_or("varying".into(), |counts| counts.to_string());
        let amounts = [
            Some(it.busy_runner_hours),
            Some(it.starting_runner_hours),
            Some(it.idle_runner_hours),
            it.cost,
        ];
        row(name, runners, &it.waits, it.peak_concurrency, amounts)
    };
    let heads = [
        "",
        "runners",
        "mean wait",
        "median",
        "p95",
        "peak",
        "busy h",
        "starting h",
        "idle h",
        "cost",
    ];
    let seen = &pool.observed;
    let busy = [Some(seen.busy_runner_hours), None, None, None];
    let mut rows = vec![
        heads.map(String::from).into(),
        row(
            "observed",
            String::new(),
            &seen.waits,
            seen.peak_concurrency,
            busy,
        ),
        replayed("replayed", &pool.current),
    ];
    rows.extend((pool.proposed.config.is_some()).then(|| replayed("proposed", &pool.proposed)));
    if pool.runner_hourly_price.is_none() {
        rows.iter_mut()
            .for_each(|row| row.truncate(heads.len() - 1));
    }
    rows
}

fn p95(waits: &Waits) -> String {
    waits.p95_wait_seconds.map_or("none".into(), time)
}

fn change(pool: &Pool) -> String {
    let (from, to) = (&pool.current.outcome, &pool.proposed.outcome);
    let (what, digits, before, after) = match from.cost.zip(to.cost) {
        Some((before, after)) => ("cost", 2, before, after),
        None => ("runner-hours", 1, from.runner_hours, to.runner_hours),
    };
    let share = match before > 0.0 {
        true => format!(" ({:+}%)", ((after / before - 1.0) * 100.0).round() as i64),
        false => String::new(),
    };
    format!(
        "This takes the p95 wait from {} to {}, and the {what} from {before:.digits$} to {after:.digits$}{share}.",
        p95(&from.waits),
        p95(&to.waits)
    )
}

/// What to make of the figures. The config to paste, if there is any, follows the last.
pub fn advice(pool: &Pool) -> Vec<String> {
    let (mut lines, room) = (Vec::new(), pool.room.unwrap_or(0));
    let (seen, replayed) = (&pool.observed.waits, &pool.current.outcome.waits);
    if let Some((seen, replayed)) = seen.p95_wait_seconds.zip(replayed.p95_wait_seconds)
        && seen.max(replayed) > seen.min(replayed) * 2.0 + 30.0
    {
        lines.push("The replay is far from what was observed. The pool had other counts or another start-up time then, or something else held its jobs up.".into());
    }
    if pool.current.outcome.unserved_jobs > 0 {
        lines.push(format!(
            "{} would never get a runner.",
            count(pool.current.outcome.unserved_jobs, "job")
        ));
    }
    if pool.exceeds_room {
        lines.push(format!("The nodes have room for {room} of its runners. The replay takes its higher maximum at its word."));
    }
    let is_short = !pool.has_whole_week && !pool.curve.is_empty();
    lines.extend(is_short.then(|| "The history is under a week, which is too little for a schedule, and other days may be busier.".into()));
    lines.extend(match pool.verdict {
        Verdict::Change => None,
        Verdict::Keep => Some("Keep its counts: they meet the target, and nothing cheaper was found.".into()),
        Verdict::OutOfRoom => Some(format!("The target is out of reach with room for {room} runners: raise `max_count`, or request less.")),
        Verdict::MustNotIdle => Some("The target is out of reach without idle runners, which `UpdateStrategy::Eventual` rules out.".into()),
        Verdict::TooLittleHistory => Some("Too little history to propose counts: that takes 100 jobs and about a day.".into()),
        Verdict::Unused => Some("No job used it.".into()),
        Verdict::Drained => Some("It is drained, so nothing is proposed.".into()),
    });
    if pool.proposed.config.is_some() {
        let each = if pool.clusters.len() > 1 {
            ", for each of its clusters"
        } else {
            ""
        };
        lines.push(format!(
            "{} Put it in the pool's `runner_pool!`{each}:",
            change(pool)
        ));
    }
    lines
}

pub fn is_unused(pool: &Pool) -> bool {
    pool.verdict == Verdict::Unused
}

pub fn unused(pool: &Pool) -> String {
    let idle = &pool.current.outcome;
    let cost = idle
        .cost
        .map_or(String::new(), |cost| format!(", which cost {cost:.2}"));
    match idle.runner_hours > 0.0 {
        true => format!(
            "{}: {:.1} idle runner-hours{cost}",
            pool.name, idle.runner_hours
        ),
        false => pool.name.clone(),
    }
}

pub fn unmatched(report: &Report) -> impl Iterator<Item = String> {
    report.unmatched.iter().map(|it| {
        let place = it
            .repository
            .as_ref()
            .map_or(String::new(), |url| format!(", as in {url}"));
        format!(
            "[{}]: {}{place}",
            it.labels.join(", "),
            count(it.jobs, "job")
        )
    })
}

pub fn hosted(pool: &Pool) -> String {
    let (seen, moved) = (&pool.observed, &pool.proposed.outcome);
    let need = match pool.proposed.config {
        Some(_) => format!(
            "If they ran as fast on runners that start in {}, a pool would take {:.1} runner-hours for a p95 wait of {}:",
            time(pool.startup_seconds),
            moved.runner_hours,
            p95(&moved.waits)
        ),
        None => "That is too little history to propose counts.".into(),
    };
    format!(
        "{}: {}, {:.1} busy hours, at most {} at once. {need}",
        pool.name,
        count(pool.jobs, "job"),
        seen.busy_runner_hours,
        seen.peak_concurrency
    )
}

pub const UNUSED: &str = "Pools that no job used";
pub const UNMATCHED: &str = "Labels that no pool takes";
pub const HOSTED: &str = "Jobs on GitHub's runners, if they moved";
