//! Questions that only some commands ask, and that an ordinary build therefore does not answer.

use argosmith_model::{Value, kinds, object};

use crate::{Plan, install, review};

/// The version of what `export` prints.
pub const EXPORT_FORMAT: i64 = 1;

/// Answers a query, or says why there is no answer.
pub fn answer(plan: &Plan, query: &[String]) -> Result<Value, String> {
    match query {
        [name] if name == "export" => Ok(export(plan)),
        [name, cluster] if name == "site" => install::site(plan, cluster),
        _ => review::answer(plan, query),
    }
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
