//! No import runs in a circle between the folders of a crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use argosmith_tests::repository;

/// For each folder, the folders beside it that it imports from, each with a file that does.
type Imports = BTreeMap<PathBuf, BTreeMap<PathBuf, PathBuf>>;

#[test]
fn no_import_runs_in_a_circle() {
    let mut crates = children(&repository().join("crates"));
    crates.extend(["macros", "xtask", "tests/lab"].map(|path| repository().join(path)));
    let found = Vec::from_iter(crates.iter().flat_map(|one| circles(&one.join("src"))));
    assert!(
        found.is_empty(),
        "these close circles:\n{}",
        found.join("\n")
    );
}

#[test]
fn a_circle_is_found_however_its_imports_are_spelt() {
    let source = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("a/mod.rs", "use super::b::B;"),
        (
            "b/deep/one.rs",
            "use crate::{\n    Root,\n    c::{self, C},\n};",
        ),
        ("c/one.rs", "fn f() { $crate::a::f(); }"),
        ("d/one.rs", "use crate::a::A;"),
        (
            "a/other.rs",
            "// crate::d::D\n#[cfg(test)]\nuse crate::d::D;",
        ),
    ] {
        let path = source.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    assert_eq!(circles(source.path()).len(), 3);
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Each import under `source` that is part of a circle.
fn circles(source: &Path) -> Vec<String> {
    let (mut imports, mut queue) = (Imports::new(), children(source));
    while let Some(path) = queue.pop() {
        if path.is_dir() {
            queue.extend(children(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            read(source, &path, &mut imports);
        }
    }
    let mut found = Vec::new();
    for (from, targets) in &imports {
        for (to, file) in targets {
            let (mut seen, mut queue) = (BTreeSet::new(), vec![to]);
            while let Some(folder) = queue.pop() {
                let next = imports.get(folder).into_iter().flat_map(BTreeMap::keys);
                queue.extend(next.filter(|next| seen.insert(*next)));
            }
            if seen.contains(from) {
                found.push(format!("{} imports {}", file.display(), to.display()));
            }
        }
    }
    found
}

fn read(source: &Path, file: &Path, imports: &mut Imports) {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
    let code = Vec::from_iter(lines.filter_map(|line| line.split("//").next())).join("\n");
    let folder = file.parent().unwrap();
    let module = match file.ends_with("mod.rs") {
        true => folder.into(),
        false => file.with_extension(""),
    };
    let starts = code
        .match_indices("crate::")
        .chain(code.match_indices("super::"));
    for (start, _) in starts.filter(|(start, _)| !code[..*start].ends_with([':', '_'])) {
        for target in targets(source, module.clone(), &code[start..]) {
            // The two are compared where their paths part.
            let mut pairs = folder.iter().zip(&target);
            let Some(depth) = pairs.position(|(own, other)| own != other) else {
                continue;
            };
            let [from, to] =
                [folder, &target].map(|it| PathBuf::from_iter(it.iter().take(depth + 1)));
            if to.is_dir() {
                imports.entry(from).or_default().insert(to, file.into());
            }
        }
    }
}

/// Where the path at the start of `code` leads from the module `at`; with braces, to several places.
fn targets(source: &Path, mut at: PathBuf, code: &str) -> Vec<PathBuf> {
    let code = code.trim_start();
    if code.starts_with('{') {
        let (mut depth, mut found) = (0, Vec::new());
        for (index, mark) in code.match_indices(['{', ',', '}']) {
            depth += i32::from(mark == "{") - i32::from(mark == "}");
            match depth {
                0 => break,
                1 if mark != "}" => found.extend(targets(source, at.clone(), &code[index + 1..])),
                _ => {}
            }
        }
        return found;
    }
    let rest = code.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    match &code[..code.len() - rest.len()] {
        "crate" => at = source.into(),
        "super" => at = at.parent().unwrap().into(),
        name => at.push(name),
    }
    match rest.strip_prefix("::") {
        Some(rest) => targets(source, at, rest),
        None => vec![at],
    }
}
