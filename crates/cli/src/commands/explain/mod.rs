//! `explain`: why a rule exists, or where a value came from.

mod rule;
mod value;

use anyhow::{Result, bail};
use argosmith_model::{Value, nearest};
use argosmith_rules::rules;

use crate::Outcome;
use crate::project::Project;
use crate::style::{STRONG, printable};

const EXAMPLES: &str = "\
Examples:
  cargo xtask explain                              List the rules
  cargo xtask explain duplicate-pool               What a rule finds, and how to fix it
  cargo xtask explain arc-beta-runners             Each field of a pool, and where it is written
  cargo xtask explain arc-beta-runners.docker.mtu  One value, through every layer";

/// The flags of `explain`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[group(skip)]
pub struct Flags {
    /// A rule, a policy, or a pool or app with the path of a field
    #[arg(value_name = "RULE | APP.FIELD")]
    topic: Option<String>,
    /// Only the value on this cluster
    #[arg(long, value_name = "NAME", requires = "topic")]
    cluster: Option<String>,
}

pub(super) fn run(flags: &Flags) -> Result<Outcome> {
    let text = match flags.topic.as_deref() {
        None => rule::list(),
        Some(topic) => match argosmith_rules::rule(topic) {
            Some(rule) => rule::page(rule),
            None => ask_config(topic, flags.cluster.as_deref())?,
        },
    };
    anstream::print!("{text}");
    Ok(Outcome::Clean)
}

fn ask_config(topic: &str, cluster: Option<&str>) -> Result<String> {
    let Ok(project) = Project::find() else {
        bail!("{}, and no fleet here to look in", unknown(topic, &[]));
    };
    let query: Vec<&str> = ["explain", topic].into_iter().chain(cluster).collect();
    // A finding sends people here, so this must work while the fleet has errors.
    answer(topic, &project.query(&query)?)
}

/// The text for the config's answer about `topic`.
pub fn answer(topic: &str, answer: &Value) -> Result<String> {
    let policy = &answer["policy"];
    if policy.is_map() {
        let [name, place] = ["name", "place"].map(|key| printable(policy[key].text()));
        let help = policy["help"]
            .as_str()
            .map(|help| format!("\n{help}\n"))
            .unwrap_or_default();
        return Ok(format!(
            "{STRONG}{name}{STRONG:#}\nThe team's own policy, at {place}. `allow` can silence it.\n{help}"
        ));
    }
    if answer["unknown"].is_list() {
        bail!(unknown(topic, answer["unknown"].items()));
    }
    Ok(value::traces(answer["values"].items()))
}

fn unknown(topic: &str, declared: &[Value]) -> String {
    let name = topic.split('.').next().unwrap_or(topic);
    let known = declared
        .iter()
        .map(Value::text)
        .chain(rules().map(|rule| -> &str { rule.name }));
    match nearest(name, known) {
        Some(meant) => format!("there is no rule, pool or app `{name}` (did you mean `{meant}`?)"),
        None => format!(
            "there is no rule, pool or app `{name}` (`cargo xtask explain` lists the rules)"
        ),
    }
}
