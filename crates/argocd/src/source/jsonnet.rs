//! The files that Jsonnet programs import (`makeJsonnetVM`, and go-jsonnet's `FileImporter`).

use std::collections::BTreeMap;
use std::sync::Arc;

use argosmith_model::{RepoPath, Value};

use crate::repository::{Checkout, File, Found};

/// `programs` and all that they import, at any depth. `options` is the source's `jsonnet` block.
pub(super) fn inputs(
    checkout: &Checkout,
    folder: &str,
    programs: Vec<Arc<File>>,
    options: &Value,
) -> impl Iterator<Item = Arc<File>> + use<> {
    let libraries = options["libs"].items().iter().rev().map(Value::text);
    let search_path = Vec::from_iter(libraries.chain([folder]));
    let find = |beside: &str, name: &str| {
        let folders = [beside].into_iter().chain(search_path.iter().copied());
        let mut paths = folders.filter_map(|folder| RepoPath::resolve(folder, name));
        // By its real path, so that a link to a folder above cannot make ever longer ones.
        paths.find_map(|path| match checkout.find(&path) {
            Found::File(real) | Found::Submodule(real) => checkout.file(&real),
            _ => None,
        })
    };
    let arguments = [&options["extVars"], &options["tlas"]].map(Value::items);
    let code = (arguments.into_iter().flatten()).filter(|argument| argument["code"] == true);
    let names = code.flat_map(|argument| imports(argument["value"].text()));
    let mut pending = Vec::from_iter(names.filter_map(|name| find(folder, name)).chain(programs));
    let mut found = BTreeMap::new();
    while let Some(file) = pending.pop() {
        if found.insert(file.path.clone(), file.clone()).is_none() {
            let names = imports(file.text().unwrap_or_default());
            pending.extend(names.filter_map(|name| find(RepoPath::parent(&file.path), name)));
        }
    }
    found.into_values()
}

/// The string after each `import`, `importstr` and `importbin`, which Jsonnet wants literal.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("import").skip(1).filter_map(|rest| {
        let rest = (rest.strip_prefix("str").or(rest.strip_prefix("bin"))).unwrap_or(rest);
        let rest = rest.trim_start().trim_start_matches('@');
        let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\''))?;
        Some(rest[1..].split_once(quote)?.0)
    })
}
