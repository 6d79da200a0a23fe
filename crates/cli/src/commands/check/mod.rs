//! `check`: the fleet's findings, for people, tools or GitHub.

mod workflows;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anstream::{print, println};
use anyhow::Result;
use argosmith_model::RepoPath;
use argosmith_plan::arc::workflows::{FACT, Tally};
use argosmith_plan::{Finding, Level, Place};
use serde::Serialize;

use crate::Outcome;
use crate::project::{Build, CompilerMessage, Project};
use crate::style::{ERROR, count};

/// The version of `--format json`.
const JSON_FORMAT: u32 = 1;

#[derive(clap::Args)]
pub struct Flags {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Also check the `runs-on` of another checkout, or of a folder of workflows
    #[arg(long, value_name = "DIR")]
    workflows: Option<PathBuf>,
    /// The repository that those workflows run in [default: the checkout's `origin`]
    #[arg(long, value_name = "URL", requires = "workflows", value_parser = workflows::repository)]
    repo: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// As the compiler shows them
    Human,
    /// One JSON object, for tools
    Json,
    /// Annotations, for a GitHub workflow
    Github,
}

/// A finding, or a message of the compiler's own. Paths start at the repository's root.
#[derive(Serialize)]
struct Entry {
    rule: String,
    level: Level,
    message: String,
    help: String,
    place: Option<Place>,
    data_place: Option<Place>,
}

#[derive(Serialize)]
struct Report {
    format: u32,
    findings: Vec<Entry>,
    workflows: Tally,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let project = Project::find()?;
    let build = project.build()?;
    let mut findings = entries(&project, &build);
    let mut tally: Tally = build
        .output
        .as_ref()
        .map(|output| output.fact(FACT))
        .transpose()?
        .unwrap_or_default();
    let mut elsewhere = Vec::new();
    if let Some(folder) = flags.workflows.as_ref().filter(|_| build.output.is_some()) {
        let verdict = workflows::check(&project, folder, flags.repo.as_deref())?;
        (elsewhere, tally) = (verdict.findings, verdict.tally);
    }
    findings.extend(elsewhere.iter().map(|finding| Entry {
        rule: finding.rule.clone(),
        level: finding.level,
        message: finding.message.clone(),
        help: finding.help.clone(),
        place: None,
        data_place: finding.data.clone(),
    }));
    let errors = findings
        .iter()
        .filter(|entry| entry.level == Level::Error)
        .count();
    match flags.format {
        Format::Human => {
            build
                .messages
                .iter()
                .for_each(|message| print!("{}", message.rendered));
            for finding in &elsewhere {
                println!("{ERROR}error{ERROR:#}: {}\n", finding.text());
            }
            if tally.files > 0 {
                println!("{}", workflows::summary(&tally));
            }
            println!(
                "{}, {}",
                count(errors, "error"),
                count(findings.len() - errors, "warning")
            );
        }
        Format::Github => findings
            .iter()
            .for_each(|entry| println!("{}", annotation(entry))),
        Format::Json => println!(
            "{}",
            serde_json::to_string_pretty(&Report {
                format: JSON_FORMAT,
                findings,
                workflows: tally,
            })?
        ),
    }
    Ok(if errors == 0 {
        Outcome::Clean
    } else {
        Outcome::Found
    })
}

fn entries(project: &Project, build: &Build) -> Vec<Entry> {
    let top = project.checkout().unwrap_or(&project.workspace);
    let from_top = |folder: &Path, place: &Option<Place>| {
        let prefix = folder
            .strip_prefix(top)
            .unwrap_or(Path::new(""))
            .to_string_lossy()
            .replace('\\', "/");
        let place = place.clone()?;
        let file = if Path::new(&place.file).is_absolute() {
            place.file
        } else {
            RepoPath::join([prefix.as_str(), &place.file])
        };
        Some(Place { file, ..place })
    };
    let findings: &[Finding] = build.output.as_ref().map_or(&[], |output| &output.findings);
    let raised: HashSet<_> = findings.iter().map(Finding::text).collect();
    // The compiler puts words of its own before a warning of ours.
    let ours_in = |said: &CompilerMessage| {
        let note = said.message.split_once("`: ").map(|(_, note)| note);
        raised.get(&said.message).or_else(|| raised.get(note?))
    };
    // `#![deny(warnings)]` makes an error of such a warning.
    let errors = (build.messages.iter()).filter(|said| said.level == Level::Error);
    let denied: HashSet<_> = errors.filter_map(ours_in).collect();
    let ours = findings.iter().map(|finding| Entry {
        rule: finding.rule.clone(),
        level: match denied.contains(&finding.text()) {
            true => Level::Error,
            false => finding.level,
        },
        message: finding.message.clone(),
        help: finding.help.clone(),
        place: from_top(&project.root, &finding.source),
        data_place: from_top(&project.root, &finding.data),
    });
    let compiler = build
        .messages
        .iter()
        .filter(|said| ours_in(said).is_none() && !said.message.contains("broken_fleet"))
        .map(|said| Entry {
            rule: "rustc".into(),
            level: said.level,
            message: said.message.clone(),
            help: String::new(),
            place: from_top(&project.workspace, &said.place),
            data_place: None,
        });
    ours.chain(compiler).collect()
}

fn annotation(entry: &Entry) -> String {
    let text = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let mut properties = Vec::new();
    if let Some(place) = entry.data_place.as_ref().or(entry.place.as_ref()) {
        properties.push(format!("file={}", property(&place.file)));
        properties.extend(
            [("line", place.line), ("col", place.column)]
                .iter()
                .filter(|(_, at)| *at > 0)
                .map(|(name, at)| format!("{name}={at}")),
        );
    }
    properties.push(format!("title={}", property(&entry.rule)));
    let help = if entry.help.is_empty() {
        String::new()
    } else {
        format!("\nhelp: {}", entry.help)
    };
    format!(
        "::{} {}::{}",
        entry.level,
        properties.join(","),
        text(&format!("{}{help}", entry.message))
    )
}
