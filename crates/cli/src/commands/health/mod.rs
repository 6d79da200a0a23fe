//! `health`: what the fleet's checks say of their cases, or of real objects.

mod table;

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use argosmith_argocd::object::unlisted;
use argosmith_lua::{Assessment, Fault, LuaError};
use argosmith_model::Value;
use argosmith_plan::settings::{Check, HEALTH_FACT, InstanceChecks, Selector};
use argosmith_yaml::{MAX_BYTES, read_stream};
use table::Table;

use crate::Outcome;
use crate::lua::assess;
use crate::project::Project;
use crate::style::count;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the health checks on their cases, or on real objects
    #[command(after_help = EXAMPLES)]
    Health {
        /// Objects as YAML or JSON, such as the output of `kubectl get --output yaml`; `-` reads stdin
        file: Option<PathBuf>,
        /// Use only the checks of the Argo CD on this cluster
        #[arg(long)]
        cluster: Option<String>,
    },
}

const EXAMPLES: &str = "\
Examples:
  cargo xtask health
  kubectl get autoscalingrunnersets --all-namespaces --output yaml | cargo xtask health -

Exit status 1 means that a case or a script failed, not that an object is unhealthy.";

pub fn run(command: Command) -> Result<Outcome> {
    let Command::Health { file, cluster } = command;
    // Bad input should not have to wait for a build.
    let objects = file.as_deref().map(read_objects).transpose()?;
    let checks = checks_of(load()?, cluster.as_deref(), objects.as_deref())?;
    let (text, outcome) = match objects {
        Some(objects) => judge_objects(&checks, &objects, UNIX_EPOCH.elapsed()?.as_secs() as i64),
        None => judge_cases(&checks),
    };
    anstream::print!("{text}");
    Ok(outcome)
}

/// The fleet's checks. A failing case is a compile error, so a fleet with errors must do as well.
fn load() -> Result<Vec<InstanceChecks>> {
    let project = Project::find()?;
    let build = project.build()?;
    crate::findings::eprint(&build.messages, &project.root);
    let output = match build.output {
        Some(output) if output.facts.contains_key(HEALTH_FACT) => output,
        _ => return Err(crate::project::Broken("the config does not compile".into()).into()),
    };
    Ok(output.fact(HEALTH_FACT)?)
}

/// The checks of one instance or, without `cluster`, those of all, each once.
pub fn checks_of(
    instances: Vec<InstanceChecks>,
    cluster: Option<&str>,
    objects: Option<&[Value]>,
) -> Result<Vec<Check>> {
    let names = instances
        .iter()
        .map(|one| one.cluster.as_str())
        .collect::<Vec<_>>()
        .join(", ");
    if let Some(cluster) = cluster {
        let found = instances.into_iter().find(|one| one.cluster == cluster);
        return Ok(found
            .with_context(|| {
                format!("no Argo CD runs on `{cluster}`; the fleet has one on: {names}")
            })?
            .checks);
    }
    let is_same =
        |a: &Check, b: &Check| a.script.text == b.script.text && a.open_libs == b.open_libs;
    for object in objects.unwrap_or_default() {
        let mut chosen = instances
            .iter()
            .filter_map(|one| Check::select(&one.checks, object));
        if chosen
            .next()
            .is_some_and(|first| chosen.any(|other| !is_same(first, other)))
        {
            bail!(
                "the fleet has different checks for `{}`; choose with --cluster, from: {names}",
                Selector::of(object)
            );
        }
    }
    let mut checks: Vec<Check> = instances.into_iter().flat_map(|one| one.checks).collect();
    checks.sort_by_cached_key(|check| (check.selector.clone(), check.script.text.clone()));
    checks.dedup_by(|a, b| {
        a.selector == b.selector
            && is_same(a, b)
            && a.cases
                .iter()
                .map(|case| &case.object)
                .eq(b.cases.iter().map(|case| &case.object))
    });
    Ok(checks)
}

fn read_objects(path: &Path) -> Result<Vec<Value>> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin {
        "stdin".into()
    } else {
        path.display().to_string()
    };
    // The path may be a pipe, as in `<(kubectl get …)`.
    let bytes = if is_stdin {
        read_stream(io::stdin(), MAX_BYTES)
    } else {
        fs::File::open(path).and_then(|file| read_stream(file, MAX_BYTES))
    };
    let text = bytes.and_then(argosmith_yaml::decode);
    parse_objects(&text.with_context(|| format!("cannot read {name}"))?, &name)
}

/// The objects in the text of the file `name`.
pub fn parse_objects(text: &str, name: &str) -> Result<Vec<Value>> {
    let documents = argosmith_yaml::read(text)
        .with_context(|| format!("cannot read {name} as YAML or JSON"))?;
    if documents.is_empty() {
        bail!("{name} holds no object");
    }
    let objects = Vec::from_iter(documents.iter().flat_map(unlisted).cloned());
    if let Some(index) = objects.iter().position(|object| {
        object["kind"].text().is_empty() || object["apiVersion"].text().is_empty()
    }) {
        bail!(
            "item {} of {name} has no `apiVersion` and `kind`; give whole objects, as `kubectl get --output yaml` prints them",
            index + 1
        );
    }
    Ok(objects)
}

/// The health that Argo CD would show, and the message or the fault behind it.
fn shown(check: &Check, outcome: &Result<Assessment, LuaError>) -> (&'static str, String) {
    match outcome {
        Ok(got) => (got.status, got.message.clone()),
        Err(error) => {
            let place = match (&check.script.file, error.line) {
                (Some(file), Some(line)) => format!("{file}:{line}: {}", error.message),
                _ => error.to_string(),
            };
            (
                if error.fault == Fault::EmptyResult {
                    "-"
                } else {
                    "Unknown"
                },
                place,
            )
        }
    }
}

fn outcome(failures: usize) -> Outcome {
    if failures == 0 {
        Outcome::Clean
    } else {
        Outcome::Found
    }
}

/// The table of every case.
pub fn judge_cases(checks: &[Check]) -> (String, Outcome) {
    let mut table = Table::new(&["CHECK", "CASE", "RESULT", "HEALTH", "MESSAGE"]);
    let (mut total, mut failures) = (0, 0);
    for check in checks {
        for (index, case) in check.all_cases().iter().enumerate() {
            let outcome = assess(check, &case.object, Check::NOW);
            let (health, mut message) = shown(check, &outcome);
            let passes = outcome
                .as_ref()
                .is_ok_and(|got| case.accepts(got.status, &got.message));
            if !passes && outcome.is_ok() {
                let expected = if case.status == health {
                    case.message.to_string()
                } else {
                    case.status.text().to_owned()
                };
                message = format!("{message} (expected {expected})");
            }
            let name = if index == 0 {
                check.selector.to_string()
            } else {
                String::new()
            };
            table.row(&[
                &name,
                &case.name,
                if passes { "ok" } else { "FAILED" },
                health,
                &message,
            ]);
            total += 1;
            failures += usize::from(!passes);
            if outcome.is_err_and(|error| matches!(error.fault, Fault::Limit | Fault::Syntax)) {
                break;
            }
        }
    }
    (
        format!(
            "{table}\n{}, {}, {failures} failed\n",
            count(checks.len(), "check"),
            count(total, "case")
        ),
        outcome(failures),
    )
}

/// The table of what the checks say of `objects` at the time `now`.
pub fn judge_objects(checks: &[Check], objects: &[Value], now: i64) -> (String, Outcome) {
    if objects.is_empty() {
        return ("The list is empty.\n".into(), Outcome::Clean);
    }
    let mut table = Table::new(&["KIND", "NAME", "HEALTH", "MESSAGE"]);
    let mut failures = 0;
    for object in objects {
        let (health, message) = match Check::select(checks, object) {
            Some(check) => {
                let outcome = assess(check, object, now);
                failures += usize::from(outcome.is_err());
                shown(check, &outcome)
            }
            None => (
                "-",
                format!("the fleet has no check for {}", Selector::of(object)),
            ),
        };
        let parts = ["namespace", "name"].map(|field| object["metadata"][field].as_str());
        let name = parts.into_iter().flatten().collect::<Vec<_>>().join("/");
        table.row(&[object["kind"].text(), &name, health, &message]);
    }
    (table.to_string(), outcome(failures))
}
