use std::collections::HashSet;

use argosmith_model::sets::{Piece, any_parameter_made, pieces};
use argosmith_model::{Origin, Owner, PARAMETER_MARK, Value};
use argosmith_plan::{Content, Plan};

use crate::Report;

rule! {
    /// `param` is used where no ApplicationSet fills it in.
    ///
    /// Parameters exist in a set's `template`, `destination`, `server`, `template_patch` and `patch`, in a
    /// generator's `values`, and in the second generator of a matrix. Anywhere else the mark that
    /// stands for one would reach the cluster.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     values = values!({ "team": param("team") }),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     values = values!({ "team": "web" }),
    /// )
    /// ```
    name = "parameter-outside-set",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    if !any_parameter_made() {
        return;
    }
    // Pools reach their set without origins, so their own Applications are searched first.
    let applications = plan
        .deployment
        .applications
        .iter()
        .map(|one| (&one.owner, std::slice::from_ref(&one.object)));
    let files = plan.outputs.iter().filter_map(|file| match &file.content {
        Content::Yaml(documents) => Some((&file.owner, &documents[..])),
        Content::Text(_) => None,
    });
    let mut seen = HashSet::new();
    for (owner, documents) in applications.chain(files) {
        documents
            .iter()
            .for_each(|document| search(document, owner, &mut seen, report));
    }
}

fn search<'a>(
    value: &'a Value,
    owner: &Owner,
    seen: &mut HashSet<&'a str>,
    report: &mut Report<'_>,
) {
    let keys = value
        .entries()
        .iter()
        .map(|(key, child)| (key.as_str(), child.origin));
    for (text, origin) in keys
        .chain([(value.text(), value.origin)])
        .filter(|(text, _)| text.contains(PARAMETER_MARK))
    {
        for piece in pieces(text) {
            // A copy that nobody wrote, such as a file's path, adds nothing to the original.
            if let Piece::Parameter(pipeline) = piece
                && (seen.insert(pipeline) || origin != Origin::NONE)
            {
                let message = format!(
                    "no ApplicationSet fills in `{}` here, so a placeholder would reach the cluster",
                    pipeline.trim_start_matches('.')
                );
                report.add(owner, origin, message, "use a Rust value here; `param` is for a set's template and the second generator of a matrix");
            }
        }
    }
    let children = value
        .entries()
        .iter()
        .map(|(_, child)| child)
        .chain(value.items());
    children.for_each(|child| search(child, owner, seen, report));
}
