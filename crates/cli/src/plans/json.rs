//! A plan for tools.

use argosmith_tree::compare::{
    Action, AppObjects, Change, Comparison, Difference, Impact, ObjectChange, Unrendered,
};
use argosmith_tree::state::UnseenSet;
use serde::Serialize;

#[derive(Serialize)]
struct Plan<'a> {
    format: u32,
    base: &'a str,
    commit: Option<&'a str>,
    totals: Totals,
    changes: Vec<Item<'a>>,
    unused_acknowledgements: &'a [String],
    unseen_sets: &'a [UnseenSet],
    notes: &'a [String],
    rendered: bool,
    objects: Vec<Object<'a>>,
    unrendered: Vec<Failed<'a>>,
}

#[derive(Serialize)]
struct Object<'a> {
    app: &'a str,
    cluster: &'a str,
    application: &'a str,
    group: &'a str,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    action: Action,
    restarts: bool,
    images: &'a [Difference],
    fields: &'a [Difference],
    unchecked: bool,
}

#[derive(Serialize)]
struct Failed<'a> {
    app: &'a str,
    cluster: &'a str,
    in_base: bool,
}

#[derive(Serialize)]
struct Totals {
    additions: usize,
    updates: usize,
    disruptions: usize,
    destructions: usize,
    unacknowledged: usize,
    not_rendered: usize,
}

#[derive(Serialize)]
struct Item<'a> {
    change: String,
    impact: Impact,
    verdict: &'a str,
    kind: &'a str,
    name: &'a str,
    cluster: &'a str,
    summary: &'a str,
    details: &'a [String],
    fields: &'a [Difference],
    why: &'a str,
    safe_way: Option<&'a str>,
    acknowledged: Option<&'a str>,
    not_rendered: bool,
}

/// The whole plan, with nothing folded or left out.
pub fn json(comparison: &Comparison, base: &str, commit: Option<&str>) -> String {
    let plan = Plan {
        format: 1,
        base,
        commit,
        totals: Totals {
            additions: comparison.count(Impact::Addition),
            updates: comparison.count(Impact::Update),
            disruptions: comparison.count(Impact::Disruption),
            destructions: comparison.count(Impact::Destruction),
            unacknowledged: comparison.denied().count(),
            not_rendered: comparison.not_rendered(),
        },
        changes: comparison.changes.iter().map(item).collect(),
        unused_acknowledgements: &comparison.unused_acknowledgements,
        unseen_sets: &comparison.unseen_sets,
        notes: &comparison.notes,
        rendered: comparison.is_rendered,
        objects: (comparison.objects.iter())
            .flat_map(|app| app.changes.iter().map(|it| object(app, it)))
            .collect(),
        unrendered: comparison.unrendered.iter().map(failed).collect(),
    };
    serde_json::to_string_pretty(&plan).expect("a plan has only text keys") + "\n"
}

fn object<'a>(app: &'a AppObjects, change: &'a ObjectChange) -> Object<'a> {
    let key = &change.key;
    Object {
        app: &app.subject.name,
        cluster: &app.subject.cluster,
        application: &app.application,
        group: &key.group,
        kind: &key.kind,
        namespace: &key.namespace,
        name: &key.name,
        action: change.action,
        restarts: change.restarts,
        images: &change.images,
        fields: &change.fields,
        unchecked: change.is_unchecked,
    }
}

fn failed(one: &Unrendered) -> Failed<'_> {
    Failed {
        app: &one.subject.name,
        cluster: &one.subject.cluster,
        in_base: one.is_base,
    }
}

fn item(change: &Change) -> Item<'_> {
    let verdict = change.verdict;
    Item {
        change: change.line(),
        impact: verdict.impact,
        verdict: verdict.name,
        kind: change.subject.kind,
        name: &change.subject.name,
        cluster: &change.subject.cluster,
        summary: &change.summary,
        details: &change.details,
        fields: &change.fields,
        why: verdict.reason,
        safe_way: Some(verdict.safe_way).filter(|text| !text.is_empty()),
        acknowledged: change.acknowledged.as_deref(),
        not_rendered: change.is_not_rendered,
    }
}
