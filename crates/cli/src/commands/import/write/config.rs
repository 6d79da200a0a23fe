//! The declarations of a new config, and their layout as a file per topic.

use std::collections::BTreeMap;

use argosmith_model::{Origin, Value};

use super::prototypes::{lift_blocks, lift_prototypes};
use crate::tools::rustfmt;
use crate::workspace::rust::{Block, Expr, Field, comment, identifier};

/// The modules, each with what it holds.
const MODULES: [(&str, &str); 8] = [
    ("apps", "Applications."),
    (
        "clusters",
        "Clusters, and the Argo CD and ARC that run on them.",
    ),
    ("health", "Health checks."),
    ("pools", "GitHub runner pools."),
    ("projects", "Argo CD projects."),
    (
        "runners",
        "What the `runs-on` check knows besides the pools.",
    ),
    (
        "secrets",
        "The Secrets that the fleet refers to, and who provides each.",
    ),
    ("sets", "ApplicationSets."),
];

/// A `#[declare]` function.
#[derive(Clone)]
pub struct Declaration {
    pub module: &'static str,
    pub function: String,
    pub doc: String,
    pub block: Block,
    /// The YAML that it stands for.
    pub origin: Origin,
}

/// The index of a declaration in its config.
pub type Id = usize;

/// What stands on a line of the config.
pub struct Spot {
    pub declaration: Id,
    /// The declaration's own field that the line is in.
    pub field: Option<&'static str>,
    /// The YAML behind the line.
    pub origin: Origin,
}

#[derive(Clone, Default)]
pub struct Config {
    pub declarations: Vec<Declaration>,
    /// Lua scripts, kept manifests and copied charts, named from the workspace's folder.
    pub data: Vec<(String, String)>,
}

impl Config {
    /// Adds a declaration under the first of `names` that its module does not have yet.
    pub fn declare(
        &mut self,
        module: &'static str,
        names: &[&str],
        block: Block,
        origin: Origin,
    ) -> Id {
        let last = identifier(names.last().unwrap_or(&module));
        let numbered = (2..).map(|number| format!("{last}_{number}"));
        let mut candidates = names.iter().map(|name| identifier(name)).chain(numbered);
        let is_free = |name: &String| {
            let mut others = self.declarations.iter().filter(|it| it.module == module);
            !name.starts_with("standard")
                && name != "unset"
                && others.all(|it| it.function != *name)
        };
        let function = (candidates.by_ref().take(1000).find(is_free))
            .unwrap_or_else(|| format!("the_{last}_{}", self.declarations.len()));
        self.declarations.push(Declaration {
            module,
            function,
            doc: String::new(),
            block,
            origin,
        });
        self.declarations.len() - 1
    }

    /// A reference to a declaration, from another module.
    pub fn call(&self, id: Id) -> Expr {
        let declaration = &self.declarations[id];
        Expr::code(format!(
            "{}::{}()",
            declaration.module, declaration.function
        ))
    }

    /// The block at `path` under a declaration's call, such as a cluster's `arc`.
    pub fn block_mut(&mut self, id: Id, path: Option<&str>) -> Option<&mut Block> {
        let block = &mut self.declarations[id].block;
        let Some(path) = path else { return Some(block) };
        match block.fields.iter_mut().find(|field| field.name == path) {
            Some(Field {
                value: Expr::Block(inner),
                ..
            }) => Some(inner),
            _ => None,
        }
    }

    /// The Rust files, named from the workspace's folder. `lift` moves what declarations share
    /// into functions.
    pub fn sources(&self, lift: bool) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        let mut lib =
            "//! The fleet. `cargo xtask generate` turns it into `manifests/`.\n\n".to_owned();
        for (module, topic) in MODULES {
            let own = self.declarations.iter().filter(|it| it.module == module);
            let mut own: Vec<_> = own.cloned().collect();
            if own.is_empty() {
                continue;
            }
            let mut body = String::new();
            if lift && ["apps", "pools"].contains(&module) {
                body += &lift_prototypes(&mut own, module == "pools");
                body += &lift_blocks(&mut own, "sync");
            }
            for declaration in own {
                let head = format!("{}#[declare]\npub ", comment("///", &declaration.doc));
                body += &function(&head, &declaration.function, declaration.block);
            }
            let used = |(other, _): &&(&str, &str)| {
                (self.declarations.iter().filter(|it| it.module == *other))
                    .any(|it| body.contains(&format!("{other}::{}()", it.function)))
            };
            let imports = match &*MODULES
                .iter()
                .filter(used)
                .map(|it| it.0)
                .collect::<Vec<_>>()
            {
                [] => String::new(),
                [only] => format!("\nuse crate::{only};\n"),
                several => format!("\nuse crate::{{{}}};\n", several.join(", ")),
            };
            let text = format!("//! {topic}\n\nuse argosmith::prelude::*;\n{imports}{body}");
            files.insert(format!("config/src/{module}.rs"), rustfmt::format(text));
            lib += &format!("pub mod {module};\n");
        }
        files.insert(
            "config/src/lib.rs".to_owned(),
            lib + "\nargosmith::fleet!();\n",
        );
        files
    }

    /// What stands on a line of one of [`Config::sources`].
    pub fn locate(&self, file: &str, text: &str, line: u32) -> Option<Spot> {
        // A finding on `#[declare]` is one line above its function.
        let is_attribute = text.lines().nth(line.checked_sub(1)? as usize) == Some("#[declare]");
        let above: Vec<_> = text
            .lines()
            .take(line as usize + usize::from(is_attribute))
            .collect();
        let start = above.iter().rposition(|line| line.starts_with("pub fn "))?;
        let name = above[start]["pub fn ".len()..].split('(').next()?;
        let id = (self.declarations.iter())
            .position(|it| it.function == name && file.ends_with(&format!("/{}.rs", it.module)))?;
        let declaration = &self.declarations[id];
        let (mut block, mut origin) = (&declaration.block, declaration.origin);
        let mut outermost = None;
        for depth in 2.. {
            let margin = " ".repeat(4 * depth);
            let field = above[start..]
                .iter()
                .rev()
                .find_map(|line| block.get(line.strip_prefix(&margin)?.split_once(" = ")?.0));
            let Some(field) = field else { break };
            origin = field.origin.or(origin);
            outermost.get_or_insert(field.name);
            let Expr::Block(inner) = &field.value else {
                break;
            };
            block = inner;
        }
        Some(Spot {
            declaration: id,
            field: outermost,
            origin,
        })
    }
}

impl Block {
    /// Adds patches for one target. Of two, the first goes into a base, which applies first.
    pub fn add_patches(&mut self, target: &'static str, patches: &[Value]) {
        let Some((last, first)) = patches.split_last() else {
            return;
        };
        let mut patch = match self.get("patch").map(|field| &field.value) {
            Some(Expr::Block(patch)) => patch.clone(),
            _ => Block::new("patch"),
        };
        patch.set_at(target, Expr::Values(last.clone()), last.origin);
        for earlier in first {
            let mut base = Block::new("patch").with(target, Expr::Values(earlier.clone()));
            base.base = patch.base.take();
            patch.base = Some(Expr::from(base).print(12, 2));
        }
        self.set_at("patch", patch, last.origin);
    }
}

pub fn function(head: &str, name: &str, block: Block) -> String {
    let returned = block.kind().map_or("", |kind| kind.type_name);
    let call = Expr::from(block).print(4, 0);
    format!("\n{head}fn {name}() -> {returned} {{\n    {call}\n}}\n")
}
