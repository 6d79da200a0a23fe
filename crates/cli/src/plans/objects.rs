//! Each app's objects, as the printed forms of a rendered plan list them.

use argosmith_tree::compare::{Action, AppObjects, Comparison, ObjectChange, Unrendered};

use super::entries::some_of;
use crate::style::count;

/// How many of one object's differences its line spells out.
const IN_LINE: usize = 3;

/// The objects of one app, on each cluster where the same happens to them.
pub(super) struct Listing {
    pub headline: String,
    pub lines: Vec<String>,
}

/// Nothing for a plan that is not rendered, since it would list some apps and not others.
pub(super) fn listings(comparison: &Comparison) -> Vec<Listing> {
    let mut groups = Vec::<(&AppObjects, Vec<String>, Vec<String>)>::new();
    let mut apps = Vec::from_iter(comparison.objects.iter().filter(|_| comparison.is_rendered));
    // A comment has no room for all, so the apps with the worst changes come first.
    apps.sort_by_key(|app| (app.changes[0].action, &app.subject.name));
    for app in apps {
        let (lines, cluster) = (lines(&app.changes), app.subject.cluster.clone());
        let mut namesakes = groups
            .iter_mut()
            .rev()
            .take_while(|it| it.0.subject.name == app.subject.name);
        match namesakes.find(|it| it.1 == lines) {
            Some((_, _, clusters)) => clusters.push(cluster),
            None => groups.push((app, lines, vec![cluster])),
        }
    }
    let listing = |(app, lines, clusters): (&AppObjects, _, Vec<String>)| Listing {
        headline: format!(
            "{} on {}: {}",
            app.subject.title(),
            some_of(&clusters).join(", "),
            count(app.changes.len(), "object")
        ),
        lines,
    };
    groups.into_iter().map(listing).collect()
}

fn lines(changes: &[ObjectChange]) -> Vec<String> {
    let mut lines = Vec::from_iter(changes.iter().filter(|it| !it.is_noise()).map(line));
    let noise = changes.len() - lines.len();
    lines.extend((noise > 0).then(|| {
        format!(
            "~ {}: only version labels or checksums",
            count(noise, "object")
        )
    }));
    lines
}

fn line(change: &ObjectChange) -> String {
    let (sign, outcome) = match change.action {
        Action::Create => ('+', ""),
        Action::Update if change.restarts => ('~', " restarts"),
        Action::Update => ('~', ""),
        Action::Leave => ('!', " leaves Git, and stays"),
        Action::Move => ('!', " moves to another app"),
        Action::Refuse => ('!', " is refused"),
        Action::Replace => ('!', " is deleted and created again"),
        Action::Delete => ('-', ""),
    };
    let is_told = |name: &str| !change.images.is_empty() && name.ends_with("].image");
    let others = change.fields.iter().filter(|it| !is_told(&it.name));
    let mut parts = Vec::from_iter(change.images.iter().chain(others).map(ToString::to_string));
    if parts.len() > IN_LINE + 1 {
        let more = parts.drain(IN_LINE..).count();
        parts.push(format!("and {more} more"));
    }
    let mut line = format!("{sign} {}{outcome}", change.key);
    if !parts.is_empty() {
        line += &format!(": {}", parts.join(", "));
    }
    if change.is_unchecked {
        line += " (not checked against all rules of its CRD)";
    }
    line
}

/// The app, and which version of it failed.
pub fn unrendered(one: &Unrendered) -> String {
    let version = if one.is_base {
        "in the base"
    } else {
        "as it is now"
    };
    format!(
        "{} on {} {version}",
        one.subject.title(),
        one.subject.cluster
    )
}
