//! `size`: runner counts from a history of jobs.

mod charts;
mod page;
mod terminal;
mod words;

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anstream::{print, println};
use anyhow::{Context, Result, anyhow, ensure};
use argosmith_model::{Duration, TimeZone};
use argosmith_size::{History, Millis, Options};

use crate::Outcome;
use crate::project::Project;
use crate::style::printable;

pub const EXAMPLES: &str = "\
Examples:
  cargo xtask size --jobs jobs.json
  cargo xtask size --jobs app.json web.json --wait 2m --html size.html

Each file holds what GitHub's API gives for /repos/OWNER/NAME/actions/runs/ID/jobs.
docs/runs-on.md has the `gh` command that collects a month.";

#[derive(clap::Args)]
pub struct Flags {
    /// Jobs in JSON: one a line, an array, or the API's pages. `-`, the default, is stdin
    #[arg(long, value_name = "FILE", num_args = 1..)]
    jobs: Vec<PathBuf>,
    /// The wait that 95% of the jobs should not exceed, such as 30, 90s or 2m
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = duration)]
    wait: Millis,
    /// How long a new runner needs until it can take a job [default: estimated for each pool]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    startup: Option<Millis>,
    /// The zone of the hours and of proposed schedules [default: that of the fleet's schedules, or UTC]
    #[arg(long, value_name = "ZONE", value_parser = time_zone)]
    time_zone: Option<String>,
    /// Also write a page with charts, which needs no other file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For a terminal
    #[default]
    Text,
    /// For a script
    Json,
}

fn duration(text: &str) -> Result<Millis, String> {
    let text = text.replace(' ', "").to_lowercase();
    let text = text.replace("min", "m").replace("sec", "s");
    let seconds = Duration::seconds(&text).or_else(|| text.parse().ok());
    (seconds.filter(|seconds| (0.0..=86_400.0).contains(seconds)))
        .map(|seconds| (seconds * 1000.0).round() as Millis)
        .ok_or_else(|| "write a time of up to 24h, like 0, 60, 90s, 2m or 1m30s".into())
}

fn time_zone(text: &str) -> Result<String, String> {
    TimeZone::CHECK(text)
        .map(|()| text.into())
        .map_err(|invalid| invalid.help)
}

fn read(files: &[PathBuf]) -> Result<History> {
    ensure!(
        !files.is_empty() || !io::stdin().is_terminal(),
        "no jobs are given: name a file with `--jobs FILE`, or pipe them in\n\n{EXAMPLES}"
    );
    let mut history = History::default();
    let stdin = files.is_empty().then_some(Path::new("-"));
    for path in files.iter().map(PathBuf::as_path).chain(stdin) {
        let (name, read) = if path == "-" {
            ("stdin".into(), history.read(&mut io::stdin().lock()))
        } else {
            let name = path.display().to_string();
            let mut file = File::open(path).with_context(|| format!("cannot read {name}"))?;
            (name, history.read(&mut file))
        };
        read.map_err(|(line, why)| anyhow!("{name}:{line}: {}", printable(&why)))?;
    }
    Ok(history)
}

pub(crate) fn run(flags: &Flags) -> Result<Outcome> {
    if let Some(page) = flags.html.as_ref().and_then(|it| it.canonicalize().ok()) {
        let is_page = |jobs: &PathBuf| jobs.canonicalize().is_ok_and(|jobs| jobs == page);
        ensure!(
            !flags.jobs.iter().any(is_page),
            "`--html` would overwrite the jobs in {}",
            page.display()
        );
    }
    let project = Project::find()?;
    let history = read(&flags.jobs)?;
    let fleet = serde_json::to_value(project.evaluate()?.query(&["sizing"])?)?;
    let options = Options {
        wait: flags.wait,
        startup: flags.startup,
        time_zone: flags.time_zone.clone(),
    };
    let report = argosmith_size::size(&serde_json::from_value(fleet)?, history, &options)
        .map_err(|why| anyhow!(why))?;
    if let Some(path) = &flags.html {
        fs::write(path, page::page(&report))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    match flags.format {
        Format::Text => print!("{}", terminal::text(&report)),
        Format::Json => println!("{}", serde_json::to_string_pretty(&report)?),
    }
    Ok(Outcome::Clean)
}

#[cfg(test)]
mod tests {
    #[test]
    fn durations_are_read_as_people_type_them() {
        let good = [
            "0", "60", "60s", "2m", "1.5", "1m 30s", "2min", "500ms", "1H",
        ];
        let seconds = [0.0, 60.0, 60.0, 120.0, 1.5, 90.0, 120.0, 0.5, 3600.0];
        assert_eq!(
            good.map(super::duration),
            seconds.map(|it| Ok((it * 1000.0) as i64))
        );
        for bad in ["", "-1", "soon", "1:30", "1,5", "nan", "inf", "25h"] {
            assert!(super::duration(bad).is_err(), "{bad}");
        }
    }
}
