//! Questions that only some commands ask, and that an ordinary build therefore does not answer.

use argosmith_model::{Value, kinds, object};
use serde::Serialize;

use crate::install::{Site, SitePool};
use crate::{Plan, review};

/// The version of what `export` prints.
pub const EXPORT_FORMAT: i64 = 1;

/// Answers a query, or says why there is no answer.
pub fn answer(plan: &Plan, query: &[String]) -> Result<Value, String> {
    match query {
        [name] if name == "export" => Ok(export(plan)),
        [name, cluster] if name == "site" => plain(Site::of(plan, cluster)?),
        [name, pool] if name == "pool" => plain(SitePool::named(plan, pool)?),
        _ => review::answer(plan, query),
    }
}

fn plain(answer: impl Serialize) -> Result<Value, String> {
    serde_json::to_value(answer)
        .and_then(serde_json::from_value)
        .map_err(|error| error.to_string())
}

fn export(plan: &Plan) -> Value {
    let declared = kinds()
        .into_iter()
        .filter(|kind| kind.declared)
        .map(|kind| {
            let of_kind = plan
                .fleet
                .declarations()
                .filter(|one| one.kind().name == kind.name);
            (kind.name, Value::list(of_kind.map(|one| one.export())))
        });
    object! {
        "format": EXPORT_FORMAT,
        "declarations": Value::map(declared.filter(|(_, all)| !all.items().is_empty())),
    }
}
