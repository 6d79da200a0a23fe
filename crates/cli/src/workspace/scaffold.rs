//! The files of a new workspace, and writing them without overwriting anything.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use argosmith_yaml::Ignored;

use super::checkout::slashed;
use super::source::Source;

/// The file that holds Renovate's configuration in `root`. Renovate reads only the first that it
/// finds, and a `renovate.json` would hide any other.
fn renovate_file(root: &Path) -> Option<String> {
    let stems = [
        "renovate",
        ".github/renovate",
        ".gitlab/renovate",
        ".renovaterc",
    ];
    let with_endings = |stem| ["json", "jsonc", "json5"].map(|ending| format!("{stem}.{ending}"));
    let mut names = stems
        .into_iter()
        .flat_map(with_endings)
        .chain([".renovaterc".into()]);
    names.find(|name| root.join(name).exists()).or_else(|| {
        let package = argosmith_yaml::read_text(&root.join("package.json")).ok()?;
        let package: serde_json::Value = serde_json::from_str(&package).ok()?;
        package.get("renovate").map(|_| "package.json".into())
    })
}

/// Where a workspace stands.
pub struct Place {
    /// Its folder on disk.
    pub path: PathBuf,
    /// Its path from the root of its repository; empty for the root itself.
    pub folder: String,
    /// The branch that Argo CD syncs.
    pub branch: String,
    /// The folder that gets the workflow and Renovate's configuration.
    pub automation: PathBuf,
}

/// What to do about a file that is there already.
#[derive(PartialEq)]
enum Clash {
    /// Write nothing at all: the workspace would not build.
    Refuse,
    Keep,
    /// Keep it, and say which of our lines it lacks.
    Advise,
}

/// Files that are yet to be written.
pub struct Scaffold {
    /// The workspace's folder, unless it has a `.gitignore` of the user's.
    own_ignores: Option<PathBuf>,
    files: Vec<(PathBuf, String, Clash)>,
    notes: Vec<String>,
}

impl Scaffold {
    /// A workspace that also has `files`, which are named from its folder.
    pub fn new(
        place: &Place,
        source: &Source,
        files: impl IntoIterator<Item = (String, String)>,
    ) -> Scaffold {
        let manifest = include_str!("templates/workspace.toml")
            .replace("@RUST_VERSION@", env!("CARGO_PKG_RUST_VERSION"))
            .replace("@DEPENDENCIES@", &source.dependencies());
        let build = "#![allow(warnings)]\nargosmith::build!();\n";
        let main = "fn main() -> std::process::ExitCode {\n    argosmith_cli::main()\n}\n";
        let alias = "[alias]\nxtask = \"run --quiet --package xtask --\"\n";
        let attributes = "manifests/** text eol=lf\n*.lua text eol=lf\n";
        let ignored = "/target\n.terraform/\n*.tfstate\n*.tfstate.*\n";
        #[rustfmt::skip]
        let fixed = [
            ("Cargo.toml", manifest.as_str(), Clash::Refuse),
            ("config/Cargo.toml", include_str!("templates/config.toml"), Clash::Refuse),
            ("config/build.rs", build, Clash::Refuse),
            ("xtask/Cargo.toml", include_str!("templates/xtask.toml"), Clash::Refuse),
            ("xtask/src/main.rs", main, Clash::Refuse),
            ("manifests/README.md", include_str!("templates/manifests.md"), Clash::Keep),
            (".cargo/config.toml", alias, Clash::Advise),
            (".gitattributes", attributes, Clash::Advise),
            (".gitignore", ignored, Clash::Advise),
        ];
        let mut scaffold = Scaffold {
            own_ignores: Some(place.path.clone()).filter(|it| !it.join(".gitignore").exists()),
            files: Vec::new(),
            notes: Vec::new(),
        };
        for (name, text, clash) in fixed {
            scaffold.add(place.path.join(name), text, clash);
        }
        for (name, text) in files {
            scaffold.add(place.path.join(name), &text, Clash::Refuse);
        }
        if let Some(lock) = source.lock_file() {
            scaffold.add(place.path.join("Cargo.lock"), &lock, Clash::Keep);
        }
        scaffold.add_automation(place);
        if !source.is_shared() {
            scaffold.notes.push(
                "Cargo.toml takes Argosmith from this machine's disk; give it a Git URL before \
                 CI or a colleague builds the fleet"
                    .to_owned(),
            );
        }
        scaffold
    }

    fn add(&mut self, path: PathBuf, text: &str, clash: Clash) {
        self.files.push((path, text.to_owned(), clash));
    }

    fn add_automation(&mut self, place: &Place) {
        let (name, folder, prefix) = match place.folder.as_str() {
            "" => ("argosmith".to_owned(), ".", String::new()),
            folder => {
                let slug = folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
                (format!("argosmith-{slug}"), folder, format!("{folder}/"))
            }
        };
        // Inside double quotes, YAML and JSON escape alike.
        let escape = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let fill = |template: &str| {
            template
                .replace("@NAME@", &name)
                .replace("@BRANCH@", &escape(&place.branch))
                .replace("@FOLDER@", &escape(folder))
                .replace("@PREFIX@", &escape(&prefix))
        };

        let workflow = format!(".github/workflows/{name}.yml");
        let text = fill(include_str!("templates/workflow.yml"));
        self.add(place.automation.join(workflow), &text, Clash::Keep);

        let text = fill(include_str!("templates/renovate.json"));
        if let Some(theirs) = renovate_file(&place.automation) {
            let preset = "renovate-argosmith.json";
            self.add(place.path.join(preset), &text, Clash::Keep);
            self.notes.push(format!(
                "kept {theirs}; to have Renovate bump this fleet, extend it with {prefix}{preset}"
            ));
        } else {
            self.add(place.automation.join("renovate.json"), &text, Clash::Keep);
        }
    }

    /// Writes the files, or none of them, and returns what the user should know.
    pub fn write(mut self) -> Result<Vec<String>> {
        let exists = |path: &Path| path.symlink_metadata().is_ok();
        let in_the_way: Vec<_> = (self.files.iter())
            .filter(|(path, _, clash)| *clash == Clash::Refuse && exists(path))
            .map(|(path, ..)| format!("\n  {}", path.display()))
            .collect();
        if !in_the_way.is_empty() {
            bail!(
                "nothing was written, since these files would be overwritten:{}\n\
                 help: choose another folder; a subfolder of this one will do",
                in_the_way.concat()
            );
        }
        for (path, text, clash) in &self.files {
            if !exists(path) {
                create(path, text)?;
                continue;
            }
            let theirs = fs::read_to_string(path).unwrap_or_default();
            let lacking: Vec<_> = (text.lines())
                .filter(|line| !theirs.lines().any(|theirs| theirs.trim() == *line))
                .map(|line| format!("\n    {line}"))
                .collect();
            let kept = format!("kept {}", path.display());
            match clash {
                _ if lacking.is_empty() => {}
                Clash::Advise => (self.notes).push(format!("{kept}; add:{}", lacking.concat())),
                _ => self.notes.push(kept),
            }
        }
        if let Some(folder) = &self.own_ignores {
            keep_in_git(folder, self.files.iter().map(|(path, ..)| path.clone()))?;
        }
        Ok(self.notes)
    }
}

/// Has the `.gitignore` in `folder` take back each of `files` that the repository ignores, as one
/// with `secrets*` would. It names single files, so the pattern still holds for any other.
pub fn keep_in_git(folder: &Path, files: impl Iterator<Item = PathBuf>) -> Result<()> {
    let (mut ignored, mut lines) = (Ignored::around(folder), BTreeSet::new());
    for file in files.filter(|it| it.starts_with(folder)) {
        for path in file.ancestors().take_while(|it| *it != folder) {
            if !ignored.holds(path)? {
                break;
            }
            let name = slashed(path.strip_prefix(folder)?);
            let escaped = name
                .chars()
                .flat_map(|c| "*?[\\ ".contains(c).then_some('\\').into_iter().chain([c]));
            lines.insert(format!("!/{}\n", String::from_iter(escaped)));
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    let path = folder.join(".gitignore");
    let file = fs::File::options().append(true).open(&path);
    file.and_then(|mut file| file.write_all(String::from_iter(lines).as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file that must not exist yet.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::File::create_new(path)?.write_all(text.as_bytes())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
