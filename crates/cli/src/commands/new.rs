//! `argosmith new`: one more declaration, in a file of its own.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use argosmith_model::Name;
use argosmith_model::arc::PoolName;

use crate::tools::rustfmt;
use crate::workspace::rust::{self, Block, Expr};
use crate::workspace::scaffold::create;
use crate::workspace::validate;

pub const EXAMPLES: &str = "\
Examples:
  cargo xtask new pool gpu-runners
  cargo xtask new app web
  cargo xtask new cluster staging
  cargo xtask new health cert-manager.io/Certificate";

#[derive(clap::Args)]
pub struct Arguments {
    /// What to add
    kind: Kind,
    /// Its name; for a health check, the group and kind that it judges
    name: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A pool of GitHub runners
    Pool,
    /// An application
    App,
    /// A cluster
    Cluster,
    /// A health check, with its Lua script
    Health,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let here = std::env::current_dir()?;
    let mut candidates = here.ancestors().map(|folder| folder.join("config"));
    let config = (candidates.find(|config| config.join("src/lib.rs").is_file())).context(
        "there is no config/src/lib.rs here or above\nhelp: start a fleet with `argosmith init DIR`",
    )?;
    crate::workspace::source::check_version(config.parent().unwrap_or(&here))?;
    let lib_path = config.join("src/lib.rs");
    let lib = fs::read_to_string(&lib_path).context("cannot read config/src/lib.rs")?;
    let existing = Existing::read(&config, &lib);

    let name = arguments.name.as_str();
    let (module, addition) = match arguments.kind {
        Kind::Pool => (name, pool(name, &existing)?),
        Kind::App => (name, app(name, &existing)?),
        Kind::Cluster => (name, cluster(name, &existing)?),
        Kind::Health => (name.rsplit('/').next().unwrap_or(name), health(name)?),
    };
    let module = rust::identifier(module);
    let source = format!(
        "use argosmith::prelude::*;\n\n{}#[declare]\npub fn {module}() -> {} {{\n    {}\n}}\n",
        rust::comment("///", addition.doc),
        addition.returns,
        Expr::from(addition.block).print(4, 0),
    );
    let mut files = vec![(format!("src/{module}.rs"), rustfmt::format(source))];
    files.extend(addition.data);
    let is_taken = lib.lines().any(|line| module_of(line) == Some(&module));
    if is_taken || files.iter().any(|(file, _)| config.join(file).exists()) {
        bail!(
            "the config already has a `{module}`, so nothing was written\nhelp: choose another name"
        );
    }
    for (file, text) in &files {
        create(&config.join(file), text)?;
        writeln!(io::stdout(), "Wrote config/{file}")?;
    }
    fs::write(&lib_path, with_module(&lib, &module)).context("cannot write config/src/lib.rs")?;
    Ok(writeln!(
        io::stdout(),
        "Edit it, then run `cargo xtask generate`."
    )?)
}

struct Addition {
    doc: &'static str,
    returns: &'static str,
    block: Block,
    /// A file that it names, from the config's folder.
    data: Option<(String, String)>,
}

/// The config's public functions without parameters, as far as its lines show them.
struct Existing(Vec<Function>);

struct Function {
    call: String,
    returns: String,
    is_declared: bool,
    body: String,
}

impl Existing {
    fn read(config: &Path, lib: &str) -> Existing {
        let mut functions = Vec::new();
        for module in lib.lines().filter_map(module_of) {
            let text = fs::read_to_string(config.join(format!("src/{module}.rs")));
            let text = text.unwrap_or_default();
            for (start, _) in text.match_indices("\npub fn ") {
                let rest = &text[start + "\npub fn ".len()..];
                let (signature, body) = rest.split_once('{').unwrap_or_default();
                if let Some((name, returns)) = signature.split_once("() -> ") {
                    functions.push(Function {
                        call: format!("crate::{module}::{name}()"),
                        returns: returns.trim().to_owned(),
                        is_declared: text[..start].trim_end().ends_with("#[declare]"),
                        body: body.split("\n}").next().unwrap_or_default().to_owned(),
                    });
                }
            }
        }
        Existing(functions)
    }

    fn find(&self, returns: &str, test: impl Fn(&Function) -> bool) -> Option<&str> {
        let mut functions = self.0.iter().filter(|it| it.returns == returns);
        functions.find(|it| test(it)).map(|it| it.call.as_str())
    }

    /// The first cluster that runs Argo CD.
    fn hub(&self) -> Result<Expr> {
        let hub = self.find("Cluster", |it| it.is_declared && it.body.contains("argocd"));
        let hub = hub.or_else(|| self.find("Cluster", |it| it.is_declared));
        hub.map(Expr::code)
            .context("the config declares no cluster to start from")
    }
}

fn pool(name: &str, existing: &Existing) -> Result<Addition> {
    validate("the name", PoolName::CHECK(name))?;
    let mut block = Block::new("runner_pool").with("name", name);
    block.set("runners", Expr::code("0..=5"));
    let prototype = existing.find("RunnerPool", |it| !it.is_declared);
    let sibling = existing.find("RunnerPool", |_| true);
    if let Some(base) = prototype.or(sibling) {
        block.base = Some(base.to_owned());
    } else {
        block.set("clusters", vec![existing.hub()?]);
        block.set("github", "https://github.com/your-organization");
        if let Some(secret) = existing.find("Secret", |it| it.is_declared) {
            block.set("credentials", Expr::code(secret));
        }
        block.set("namespace", "arc-runners");
        block.set("image", "ghcr.io/actions/actions-runner:latest");
    }
    Ok(Addition {
        doc: "Takes the jobs whose `runs-on` is its name.",
        returns: "RunnerPool",
        block,
        data: None,
    })
}

fn app(name: &str, existing: &Existing) -> Result<Addition> {
    validate("the name", Name::CHECK(name))?;
    let chart = Block::new("helm")
        .with("repo", "https://stefanprodan.github.io/podinfo")
        .with("chart", "podinfo")
        .with("version", "6.9.2");
    let block = Block::new("app")
        .with("name", name)
        .with("clusters", vec![existing.hub()?])
        .with("namespace", name)
        .with("source", chart)
        .with(
            "values",
            Expr::Values(argosmith_model::object! { "replicaCount": 1 }),
        );
    Ok(Addition {
        doc: "A sample chart: put yours in its place, or a `kustomize!` or `directory!` source.",
        returns: "App",
        block,
        data: None,
    })
}

fn cluster(name: &str, existing: &Existing) -> Result<Addition> {
    validate("the name", Name::CHECK(name))?;
    let block = Block::new("cluster")
        .with("name", name)
        .with("managed_by", existing.hub()?);
    Ok(Addition {
        doc: "Argo CD must know the cluster by this name. Give it `server` and `auth` to have its \
              Secret generated, or `argocd` in place of `managed_by` to run an Argo CD of its own.",
        returns: "Cluster",
        block,
        data: None,
    })
}

fn health(name: &str) -> Result<Addition> {
    let (group, kind) = name.split_once('/').unwrap_or(("example.com", name));
    let words = kind
        .split(['-', '_'])
        .filter(|word| word.is_ascii() && !word.is_empty());
    let kind: String = words
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect();
    let starts_well = kind.starts_with(|c: char| c.is_ascii_alphabetic());
    if !starts_well || !kind.chars().all(|c| c.is_ascii_alphanumeric()) {
        bail!("{name:?} names no kind\nhelp: write it like cert-manager.io/Certificate");
    }
    validate("the group", argosmith_model::ObjectName::CHECK(group))?;
    let script = format!("health/{}.lua", kind.to_lowercase());
    let ready =
        argosmith_model::object! { "status": argosmith_model::object! { "phase": "Ready" } };
    let case = Block::new("health_case")
        .with("object", Expr::Values(ready))
        .with("expect", Expr::code("Health::Healthy"));
    let block = Block::new("health_check")
        .with("group", group)
        .with("kind", &kind)
        .with("lua", &script)
        .with("cases", vec![case]);
    Ok(Addition {
        doc: "The script is run on each case while the config compiles.",
        returns: "HealthCheck",
        block,
        data: Some((
            script,
            include_str!("../workspace/templates/health.lua").to_owned(),
        )),
    })
}

/// The module that a line such as `pub mod pools;` declares.
fn module_of(line: &str) -> Option<&str> {
    let line = line.trim_start_matches('\u{feff}');
    let line = line.strip_prefix("pub ").unwrap_or(line);
    Some(line.strip_prefix("mod ")?.split_once(';')?.0.trim())
}

/// `lib` with one more `mod` line, in order among the others and with the file's line ends.
fn with_module(lib: &str, module: &str) -> String {
    let mut lines: Vec<_> = lib.lines().collect();
    let before = |line: &&str| module_of(line).is_some_and(|other| other < module);
    let is_first = |line: &&str| module_of(line).is_some() || line.contains("fleet!(");
    let index = lines
        .iter()
        .rposition(before)
        .map(|index| index + 1)
        .or_else(|| {
            // Above the first module, but not between it and its attributes or docs.
            let first = lines.iter().position(is_first)?;
            let belongs = |line: &&&str| line.starts_with("#[") || line.starts_with("///");
            Some(first - lines[..first].iter().rev().take_while(belongs).count())
        });
    let line = format!("pub mod {module};");
    lines.insert(index.unwrap_or(lines.len()), &line);
    let end = if lib.contains("\r\n") { "\r\n" } else { "\n" };
    lines.join(end) + end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mod_line_goes_in_order_and_keeps_the_line_ends() {
        let lib = "//! Docs.\r\n\r\n/// B.\r\nmod b;\r\npub mod d;\r\n\r\nargosmith::fleet!();";
        assert!(with_module(lib, "a").contains("\r\npub mod a;\r\n/// B.\r\nmod b;"));
        assert!(with_module(lib, "c").contains("mod b;\r\npub mod c;\r\npub mod d;"));
        assert_eq!(
            with_module("argosmith::fleet!();\n", "a"),
            "pub mod a;\nargosmith::fleet!();\n"
        );
    }
}
