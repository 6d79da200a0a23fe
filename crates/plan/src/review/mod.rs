//! What the review commands need from a fleet.

mod deployed;
mod explain;

use argosmith_model::review::Acknowledgement;
use argosmith_model::{Value, object};
pub use deployed::deployed;

use crate::{Content, Plan};

/// Where acknowledgements are recorded, under `manifests/`.
pub const ACKNOWLEDGED: &str = "acknowledged.yaml";

/// Records the acknowledgements, so that `plan` can tell a new one from one that was merged before.
pub(crate) fn lower(plan: &mut Plan) {
    let fleet = plan.fleet.clone();
    let Some(first) = fleet.all::<Acknowledgement>().next() else {
        return;
    };
    let mut entries = Vec::new();
    for declared in fleet.all::<Acknowledgement>() {
        let changes = declared.changes.items().iter();
        entries.extend(changes.map(|change| (change.as_str(), declared.reason.text())));
    }
    entries.sort_unstable();
    entries.dedup();
    let entries = entries
        .into_iter()
        .map(|(change, reason)| object! { "change": change, "reason": reason });
    let file = object! { "format": 1, "acknowledged": Value::list(entries) };
    plan.emit(ACKNOWLEDGED.into(), &first.owner, Content::Yaml(vec![file]));
}

pub(crate) fn answer(plan: &Plan, query: &[String]) -> Result<Value, String> {
    match query {
        [name, topic, cluster @ ..] if name == "explain" => {
            explain::answer(plan, topic, cluster.first().map(String::as_str))
        }
        _ => Err(format!("the config cannot answer {query:?}")),
    }
}
