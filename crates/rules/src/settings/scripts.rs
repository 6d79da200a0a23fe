//! Runs each script once, for all the rules about Lua.

use std::collections::HashMap;

use argosmith_lua::{Assessment, Fault, Libraries, LuaError, lint};
use argosmith_model::{Origin, Owner};
use argosmith_plan::Plan;
use argosmith_plan::settings::{Case, Check, Script, Source};

use crate::Report;

/// What came of running the scripts.
#[derive(Default)]
pub(crate) struct Scripts<'a> {
    errors: Vec<ScriptError<'a>>,
    /// The cases that got another answer than they expect.
    pub(super) failed: Vec<(&'a Check, Case, Assessment)>,
}

/// An error in a health check or an action.
pub(super) struct ScriptError<'a> {
    owner: &'a Owner,
    script: &'a Script,
    pub error: LuaError,
    /// The object on which it showed, if it took a run.
    case: Option<String>,
    pub is_action: bool,
}

/// The faults of one script, each with the object on which it showed.
type Faults = Vec<(LuaError, Option<String>)>;

impl<'a> Scripts<'a> {
    pub fn run(plan: &'a Plan) -> Self {
        let mut scripts = Scripts::default();
        // Checks that are made in a loop share a script, and one that never ends must cost its time once.
        let mut endless: HashMap<&str, Faults> = HashMap::new();
        for check in &plan.settings.checks {
            let faults = endless
                .get(check.script.text.as_str())
                .cloned()
                .unwrap_or_else(|| run(check, &mut scripts.failed));
            if faults.iter().any(|(error, _)| error.fault == Fault::Limit) {
                endless.insert(&check.script.text, faults.clone());
            }
            let (owner, script) = (&check.owner, &check.script);
            let located = |(error, case)| ScriptError {
                owner,
                script,
                error,
                case,
                is_action: false,
            };
            scripts.errors.extend(faults.into_iter().map(located));
        }
        for (owner, script) in &plan.settings.action_scripts {
            let faults = argosmith_lua::parse(&script.text).map_or_else(
                |error| vec![error],
                |()| lint(&script.text, Libraries::Closed),
            );
            // The `status` that an action sets is its object's, not a health.
            let faults = faults
                .into_iter()
                .filter(|error| error.fault != Fault::UnknownStatus);
            scripts.errors.extend(faults.map(|error| ScriptError {
                owner,
                script,
                error,
                case: None,
                is_action: true,
            }));
        }
        scripts
    }

    /// Drops the faults that a real object might not show. Without cases, scripts are run on objects
    /// that lack the fields which their CRD requires.
    pub fn without_guesses(&mut self) {
        self.errors.retain(|one| {
            let reads_more = |text: &str| {
                [".spec", ".metadata", ".data"]
                    .iter()
                    .any(|it| text.contains(it))
            };
            let at = one.error.line.and_then(|line| line.checked_sub(1));
            let line = at.and_then(|at| one.script.text.lines().nth(at as usize));
            one.case.is_none()
                || !reads_more(&one.script.text)
                || line.is_some_and(|line| line.contains("obj.status") && !reads_more(line))
        });
    }

    /// Each script of the user's that ran without a fault, ready to be tried on more objects.
    pub(super) fn sound(
        &self,
        plan: &'a Plan,
    ) -> impl Iterator<Item = (&'a Check, argosmith_lua::Script)> {
        let is_sound = |check: &&Check| {
            check.source == Source::Written
                && self
                    .errors
                    .iter()
                    .all(|it| it.script.text != check.script.text)
        };
        let checks = plan
            .settings
            .checks
            .iter()
            .map(|check| &**check)
            .filter(is_sound);
        checks.filter_map(|check| {
            Some((
                check,
                argosmith_lua::Script::new(&check.script.text, libraries(check)).ok()?,
            ))
        })
    }

    pub(super) fn errors(&self, fault: Fault) -> impl Iterator<Item = &ScriptError<'a>> {
        self.errors
            .iter()
            .filter(move |one| one.error.fault == fault)
    }
}

impl ScriptError<'_> {
    /// The error and what follows from it, which for a health check is `effect`.
    pub fn with(&self, effect: &str) -> String {
        let case = self.case.as_ref().map(|case| format!(" {case}"));
        let effect = if self.is_action {
            "the action would fail"
        } else {
            effect
        };
        format!(
            "{}{}, so {effect}",
            self.error.message,
            case.unwrap_or_default()
        )
    }

    /// Reports it at its line.
    pub fn report(&self, text: String, help: &str, report: &mut Report<'_>) {
        let (origin, message) = locate(self.script, self.script.origin, self.error.line, text);
        report.add(self.owner, origin, message, help);
    }
}

fn libraries(check: &Check) -> Libraries {
    match check.open_libs {
        true => Libraries::Open,
        false => Libraries::Closed,
    }
}

/// Returns the faults of the script, each once, and adds the cases that fail to `failed`.
fn run<'a>(check: &'a Check, failed: &mut Vec<(&'a Check, Case, Assessment)>) -> Faults {
    let libraries = libraries(check);
    let script = match argosmith_lua::Script::new(&check.script.text, libraries) {
        Ok(script) => script,
        Err(error) => return vec![(error, None)],
    };
    let mut faults: Faults = lint(&check.script.text, libraries)
        .into_iter()
        .map(|error| (error, None))
        .collect();
    // Our own scripts and cases have tests of their own.
    let cases = if check.source == Source::Written {
        check.all_cases()
    } else {
        check
            .cases
            .iter()
            .filter(|case| !case.status.origin.is_none())
            .cloned()
            .collect()
    };
    for case in cases {
        match script.assess(&case.object, Check::NOW) {
            Ok(got) if case.accepts(got.status, &got.message) => {}
            Ok(got) => failed.push((check, case, got)),
            Err(error) if faults.iter().any(|(known, _)| is_same(known, &error)) => {}
            Err(error) => {
                let is_limit = error.fault == Fault::Limit;
                let subject = match case.name.as_str() {
                    "no status" if case.status.is_null() => {
                        "on an object with no status".to_owned()
                    }
                    "empty status" if case.status.is_null() => {
                        "on an object with an empty status".to_owned()
                    }
                    name => format!("on `{name}`"),
                };
                faults.push((error, Some(subject)));
                if is_limit {
                    break;
                }
            }
        }
    }
    faults
}

/// Whether a run has only met again what is already known.
fn is_same(known: &LuaError, met: &LuaError) -> bool {
    match known.fault {
        Fault::ClosedLibrary => {
            met.fault == Fault::ClosedLibrary
                || met.message.ends_with("(a string value)")
                || known.line == met.line
        }
        Fault::UnknownStatus => known.message == met.message,
        _ => known.line == met.line,
    }
}

/// Puts a message at a line of the script's file or, if it has none, quotes the line.
pub(super) fn locate(
    script: &Script,
    token: Origin,
    line: Option<u32>,
    text: String,
) -> (Origin, String) {
    // Lua reports what is left open on the line after the last.
    let line = line.map(|line| line.min(script.text.lines().count() as u32));
    match (&script.file, line) {
        (Some(file), _) => (token.in_file(file, line.unwrap_or(0)), text),
        (None, Some(line)) => {
            let source = script
                .text
                .lines()
                .nth(line.saturating_sub(1) as usize)
                .unwrap_or_default();
            (
                token.below(line),
                format!(
                    "{text}\nline {line} of the script: {}",
                    source.trim().chars().take(120).collect::<String>()
                ),
            )
        }
        (None, None) => (token, text),
    }
}
