//! Turns problems into findings: one for each fault, at a token that the compiler will see.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::{Origin, RepoPath};
use argosmith_plan::{Finding, Place};

use crate::{Judged, rule};

/// How many further messages one finding spells out.
const SHOWN: usize = 4;

/// All that one rule says about one value.
struct Group {
    first: Judged,
    messages: BTreeSet<String>,
    calls: BTreeSet<Origin>,
}

/// The findings for the config crate `package`, in the order of its files.
///
/// One value that breaks one rule is one finding, however many declarations inherit it or a loop
/// makes from it.
pub fn findings(judged: Vec<Judged>, package: &str, config_folder: &str) -> Vec<Finding> {
    let mut groups = BTreeMap::new();
    for one in judged {
        let problem = &one.problem;
        let key = (
            problem.origin.position(),
            problem.origin.data(),
            problem.rule.clone(),
            one.level,
        );
        let (message, call) = (problem.message.clone(), problem.owner.call);
        let group = groups.entry(key).or_insert(Group {
            first: one,
            messages: BTreeSet::new(),
            calls: BTreeSet::new(),
        });
        group.messages.insert(message);
        group.calls.insert(call);
    }
    groups
        .into_values()
        .map(|group| finding(group, package, config_folder))
        .collect()
}

fn finding(group: Group, package: &str, config_folder: &str) -> Finding {
    let Group {
        first: Judged { problem, level },
        messages: mut others,
        calls,
    } = group;
    others.remove(&problem.message);
    let mut message = problem.message;
    for other in others.iter().take(SHOWN) {
        message += &format!("\nalso: {other}");
    }
    if others.len() > SHOWN {
        message += &format!("\nalso: {} more like these", others.len() - SHOWN);
    }
    // Only this package's macros are expanded again, so another's value is shown at its user.
    if let Some(at) = problem.origin.position().filter(|at| at.package != package) {
        message += &format!(
            "\nnote: the value is written in the package `{}`, at {}:{}",
            at.package, at.file, at.line
        );
    }
    let place = |origin| place(origin, package, config_folder);
    let raised_at = [problem.origin, problem.owner.declare]
        .into_iter()
        .find(|origin| place(*origin).is_some())
        .unwrap_or_default();
    let allowable = rule(&problem.rule).is_none_or(|rule| rule.allowable);
    Finding {
        rule: problem.rule.to_string(),
        cause: problem.cause,
        token: raised_at.token().into(),
        source: place(raised_at),
        data: data_place(problem.origin),
        allowed_at: calls
            .into_iter()
            .filter(|_| allowable)
            .filter_map(place)
            .collect(),
        ..Finding::new(level, message, problem.help)
    }
}

/// Where a value's token is, if that is in the config's own package.
pub(crate) fn place(origin: Origin, package: &str, config_folder: &str) -> Option<Place> {
    let at = origin.position().filter(|at| at.package == package)?;
    Some(Place {
        file: RepoPath::join([config_folder, at.file]),
        line: at.line,
        column: at.column,
    })
}

/// Its line, if it was read from a file.
pub(crate) fn data_place(origin: Origin) -> Option<Place> {
    origin.data().map(|data| Place {
        file: data.file.into(),
        line: data.line,
        column: 0,
    })
}
