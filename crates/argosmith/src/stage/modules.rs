//! Reads the source files of a config, and finds those that no `mod` line reaches.

use std::collections::BTreeSet;
use std::io;

use argosmith_model::RepoPath;
use argosmith_rules::{Stage, Unreached};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::Disk;

/// A source file that the config is compiled from.
pub(super) struct Source {
    /// From the folder that holds `manifests/`.
    pub path: String,
    pub text: String,
    pub tokens: TokenStream,
}

impl Source {
    /// The last part of its module's path.
    pub fn module(&self) -> &str {
        match split_module(&self.path) {
            (_, "lib") => "crate",
            (_, name) => name,
        }
    }

    /// The files that its strings name, if it uses `std::fs`. No more can be known of such reads.
    pub fn opened(&self, disk: &Disk) -> Vec<String> {
        fn strings(tokens: TokenStream) -> Vec<String> {
            let inside = |tree| match tree {
                TokenTree::Group(group) => strings(group.stream()),
                TokenTree::Literal(text) => {
                    Vec::from_iter(text.to_string().split('"').nth(1).map(Into::into))
                }
                _ => Vec::new(),
            };
            tokens.into_iter().flat_map(inside).collect()
        }
        if !self.text.contains("fs::") && !self.text.contains("File::") {
            return Vec::new();
        }
        let paths = strings(self.tokens.clone()).into_iter();
        paths
            .map(|path| RepoPath::join([disk.config_folder.as_str(), path.trim_start_matches('/')]))
            .filter(|path| disk.root.join(path).is_file())
            .collect()
    }
}

/// The files that `lib.rs` reaches, and a stage that names the others.
pub(super) fn read(disk: &Disk) -> io::Result<(Vec<Source>, Stage)> {
    let source = format!("{}/src", disk.config_folder);
    let mut files = BTreeSet::new();
    collect(disk, &source, &mut files)?;
    // Cargo compiles these by itself.
    files.retain(|file| {
        *file != format!("{source}/main.rs") && !file.starts_with(&format!("{source}/bin/"))
    });
    let mut queue = vec![(format!("{source}/lib.rs"), source.clone())];
    let (mut sources, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some((path, children)) = queue.pop() {
        // `#[path]` and `include!` can lead out of `src`.
        let exists =
            files.remove(&path) || !path.starts_with(&source) && disk.root.join(&path).is_file();
        if !exists || !seen.insert(path.clone()) {
            continue;
        }
        let text = disk.read_any(&path)?;
        let tokens: TokenStream = text.parse().unwrap_or_default();
        // Most files name no other.
        if text.contains("mod") || text.contains("include") {
            scan(
                tokens.clone(),
                RepoPath::parent(&path),
                &children,
                &mut queue,
            );
        }
        sources.push(Source { path, text, tokens });
    }
    let stage = Stage {
        source,
        unreached: files.into_iter().map(unreached).collect(),
        ..Stage::default()
    };
    Ok((sources, stage))
}

fn collect(disk: &Disk, folder: &str, files: &mut BTreeSet<String>) -> io::Result<()> {
    // Editors keep their lock and backup files under names like `.#pools.rs`.
    for entry in disk
        .list_all(folder)?
        .into_iter()
        .filter(|entry| !entry.name.starts_with('.'))
    {
        let path = format!("{folder}/{}", entry.name);
        if entry.is_folder() {
            collect(disk, &path, files)?;
        } else if path.ends_with(".rs") {
            files.insert(path);
        }
    }
    Ok(())
}

/// Queues each file that `tokens` name, with the folder of that file's own modules.
///
/// `beside` is where `#[path]` and `include!` start from, and `children` where `mod name;` does.
fn scan(tokens: TokenStream, beside: &str, children: &str, queue: &mut Vec<(String, String)>) {
    let trees: Vec<_> = tokens.into_iter().collect();
    for (index, tree) in trees.iter().enumerate() {
        let module = match trees[..index] {
            [
                ..,
                TokenTree::Ident(ref keyword),
                TokenTree::Ident(ref name),
            ] if keyword == "mod" => Some(format!(
                "{children}/{}",
                name.to_string().trim_start_matches("r#")
            )),
            _ => None,
        };
        match (tree, module) {
            (TokenTree::Group(body), Some(module)) if body.delimiter() == Delimiter::Brace => {
                scan(body.stream(), &module, &module, queue)
            }
            (TokenTree::Group(group), _) => scan(group.stream(), beside, children, queue),
            (TokenTree::Punct(_), Some(module)) => {
                queue.extend([
                    (format!("{module}.rs"), module.clone()),
                    (format!("{module}/mod.rs"), module),
                ]);
            }
            (TokenTree::Literal(literal), _) if literal.to_string().ends_with(".rs\"") => {
                let file = RepoPath::join([beside, literal.to_string().trim_matches('"')]);
                queue.push((file.clone(), RepoPath::parent(&file).into()));
            }
            _ => {}
        }
    }
}

/// The folder of a file's module, and the module's name.
fn split_module(file: &str) -> (&str, &str) {
    let module = file
        .strip_suffix("/mod.rs")
        .or(file.strip_suffix(".rs"))
        .unwrap_or(file);
    module.rsplit_once('/').unwrap_or_default()
}

fn unreached(path: String) -> Unreached {
    let (folder, module) = split_module(&path);
    Unreached {
        folder: folder.into(),
        module: module.into(),
        path,
    }
}
