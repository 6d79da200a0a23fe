//! The repository as Git has it: at a commit, and in the working tree.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};

use super::snapshot::{Files, Snapshot};
use crate::tree::Tree;

/// The Git checkout that a workspace is in.
pub struct Repository {
    top: PathBuf,
    /// The workspace's folder: empty, or with a closing slash.
    prefix: String,
}

/// What a fleet is compared with.
pub struct Base {
    /// The repository at that commit.
    pub snapshot: Snapshot,
    /// The commit; none before the first one.
    pub commit: Option<String>,
    /// What a reader should know about this base.
    pub notes: Vec<String>,
}

impl Repository {
    /// The checkout around `workspace`.
    pub fn around(workspace: &Path) -> Result<Repository> {
        let output = run(
            workspace,
            &["rev-parse", "--show-toplevel", "--show-prefix"],
        )?;
        let text = stdout(output).context(
            "`plan` compares with a commit, so it needs a Git repository: run `git init` first",
        )?;
        let (top, prefix) = text.split_once('\n').unwrap_or((&text, ""));
        Ok(Repository {
            top: top.into(),
            prefix: prefix.trim_end_matches('\n').into(),
        })
    }

    /// The repository at `reference`.
    pub fn at(&self, reference: &str) -> Result<Base> {
        self.part_at(reference, |_| true)
    }

    /// The same, with only the `wanted` files of `manifests/`.
    pub(super) fn part_at(&self, reference: &str, wanted: impl Fn(&str) -> bool) -> Result<Base> {
        let Some(commit) = self.resolve(reference)? else {
            if reference != "HEAD" {
                bail!(self.unknown(reference)?);
            }
            return Ok(Base {
                snapshot: Snapshot::new(Tree::new(), Tree::new()),
                commit: None,
                notes: vec!["Nothing is committed yet, so everything is new.".into()],
            });
        };
        let files = Commit::open(&self.top, &commit)?;
        let folder = format!("{}manifests/", self.prefix);
        let (mut manifests, mut notes) = (Tree::new(), Vec::new());
        for path in files.blobs.keys() {
            let Some(inside) = path.strip_prefix(&folder).filter(|path| wanted(path)) else {
                continue;
            };
            match files.read(path) {
                Ok(text) => _ = manifests.insert(inside.into(), text),
                Err(error) if is_too_large(&error) => {
                    notes = vec![
                        "A file in the base's manifests is too large to read, and is left out."
                            .into(),
                    ];
                }
                Err(error) => return Err(error),
            }
        }

        if manifests.is_empty() {
            notes.push("The base has no manifests, so everything is new.".into());
        } else if self.has_moved_on(&commit)? {
            notes.push(
                "The base has commits to the manifests that this branch lacks. They show here as \
                 undone, though a merge would keep them: merge or rebase, then plan again."
                    .into(),
            );
        }
        Ok(Base {
            snapshot: Snapshot::new(manifests, files),
            commit: Some(commit),
            notes,
        })
    }

    /// The working tree, with `manifests` in place of the generated files on disk.
    pub fn working(&self, manifests: Tree) -> Result<Snapshot> {
        let list = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        let listed = stdout(run(&self.top, &list)?)?;
        let files = WorkingTree {
            top: self.top.clone(),
            listed,
        };
        Ok(Snapshot::new(manifests, files))
    }

    fn resolve(&self, reference: &str) -> Result<Option<String>> {
        let commit = format!("{reference}^{{commit}}");
        let verify = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &commit,
        ];
        let found = stdout(run(&self.top, &verify)?).ok();
        Ok(found.map(|id| id.trim().into()))
    }

    fn unknown(&self, reference: &str) -> Result<String> {
        let shallow = stdout(run(&self.top, &["rev-parse", "--is-shallow-repository"])?)?;
        let names = stdout(run(
            &self.top,
            &["for-each-ref", "--format=%(refname:short)"],
        )?)?;
        let remote = format!("origin/{reference}");
        let twin = names.lines().find(|name| *name == remote);
        let advice = if let Some(name) = twin {
            format!("did you mean `{name}`?")
        } else if shallow.trim() == "true" {
            let fetch = match reference.strip_prefix("origin/") {
                Some(branch) => {
                    format!("git fetch --depth=1 origin {branch}:refs/remotes/{reference}")
                }
                None => "git fetch --unshallow".into(),
            };
            format!(
                "this is a shallow clone. Run `{fetch}`, or give actions/checkout `fetch-depth: 0`"
            )
        } else if let Some(name) = argosmith_model::nearest(reference, names.lines()) {
            format!("did you mean `{name}`?")
        } else {
            "give `--base` a branch, tag or commit, and run `git fetch` if it is new".into()
        };
        Ok(format!("Git knows no commit `{reference}`: {advice}"))
    }

    /// Whether `commit` has changed the manifests since this branch left it.
    fn has_moved_on(&self, commit: &str) -> Result<bool> {
        // A shallow clone has no fork point, and then there is nothing to tell from.
        let Ok(fork) = stdout(run(&self.top, &["merge-base", "HEAD", commit])?) else {
            return Ok(false);
        };
        let folder = format!(":(literal){}manifests", self.prefix);
        let diff = [
            "diff-tree",
            "-r",
            "--quiet",
            fork.trim(),
            commit,
            "--",
            &folder,
        ];
        Ok(run(&self.top, &diff)?.status.code() == Some(1))
    }
}

fn is_too_large(error: &anyhow::Error) -> bool {
    let error = error.downcast_ref::<io::Error>();
    error.is_some_and(|error| error.kind() == io::ErrorKind::FileTooLarge)
}

/// The files of a commit, all read through one `git cat-file`.
struct Commit {
    /// The id of each path's blob.
    blobs: BTreeMap<String, String>,
    git: Child,
    answers: RefCell<BufReader<ChildStdout>>,
}

impl Commit {
    fn open(top: &Path, commit: &str) -> Result<Commit> {
        let listed = stdout(run(top, &["ls-tree", "-r", "-z", commit])?)?;
        let blob = |entry: &str| {
            let (fields, path) = entry.split_once('\t')?;
            let (_, id) = fields.split_once(" blob ")?;
            Some((path.to_owned(), id.to_owned()))
        };
        let mut git = command(top, &["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("could not run `git`")?;
        let answers = git.stdout.take().context("could not read from `git`")?;
        Ok(Commit {
            blobs: listed.split('\0').filter_map(blob).collect(),
            git,
            answers: RefCell::new(BufReader::new(answers)),
        })
    }
}

impl Files for Commit {
    fn paths(&self) -> Vec<String> {
        self.blobs.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> Result<String> {
        let id = self.blobs.get(path).context("it is not in the commit")?;
        let mut questions = self
            .git
            .stdin
            .as_ref()
            .context("could not write to `git`")?;
        questions.write_all(format!("{id}\n").as_bytes())?;
        let (mut answers, mut header) = (self.answers.borrow_mut(), String::new());
        answers.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<u64>().ok());
        let size =
            size.with_context(|| format!("`git cat-file` cannot read {path} in the base"))?;
        let mut blob = answers.by_ref().take(size);
        let bytes = argosmith_yaml::read_stream(&mut blob, argosmith_yaml::MAX_BYTES);
        // The rest of a blob that is too large, and the line end that follows each.
        blob.set_limit(blob.limit() + 1);
        io::copy(&mut blob, &mut io::sink())?;
        let bytes = bytes.with_context(|| format!("cannot read {path} in the base"))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.git.wait();
    }
}

struct WorkingTree {
    top: PathBuf,
    /// What `git ls-files` printed, which includes files that are deleted but not yet staged.
    listed: String,
}

impl Files for WorkingTree {
    fn paths(&self) -> Vec<String> {
        let exists = |path: &&str| {
            let metadata = self.top.join(path).symlink_metadata();
            metadata.is_ok_and(|metadata| !metadata.is_dir())
        };
        let mut paths: Vec<String> = self
            .listed
            .split('\0')
            .filter(exists)
            .map(Into::into)
            .collect();
        paths.sort();
        paths.dedup();
        paths
    }

    fn read(&self, path: &str) -> Result<String> {
        let path = self.top.join(path);
        // Git stores a link as its target's path, and both sides must read alike.
        Ok(match std::fs::read_link(&path) {
            Ok(target) => target.to_string_lossy().into_owned(),
            Err(_) => String::from_utf8_lossy(&argosmith_yaml::read_bytes(&path)?).into_owned(),
        })
    }
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments);
    command
}

fn run(folder: &Path, arguments: &[&str]) -> Result<Output> {
    let output = command(folder, arguments).stdin(Stdio::null()).output();
    output.context("could not run `git`")
}

fn stdout(output: Output) -> Result<String> {
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git: {}", said.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
