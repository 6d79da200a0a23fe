//! Asking Git for blobs, the repository, its default branch and a file's line ends.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};
use argosmith_model::credential::without_login;
use argosmith_plan::apps::GitAnswer;
pub use argosmith_yaml::Git;
use argosmith_yaml::RunningGit;

/// What a default branch is usually called.
const USUAL: [&str; 3] = ["main", "master", "trunk"];

/// The blobs of a clone, all read through one `git cat-file`.
pub struct Blobs(Mutex<RunningGit>);

impl Blobs {
    pub fn open(git: &Git) -> Result<Blobs> {
        let running = git.start(&["cat-file", "--batch"], Stdio::inherit())?;
        Ok(Blobs(Mutex::new(running)))
    }

    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let mut git = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let answers = git.ask(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| io::Error::other("the clone does not have it"))?;
        let mut blob = answers.by_ref().take(size);
        let bytes = argosmith_yaml::read_stream(&mut blob, argosmith_yaml::MAX_BYTES);
        // The rest of a blob that is too large, and the line end that follows each.
        blob.set_limit(blob.limit() + 1);
        io::copy(&mut blob, &mut io::sink())?;
        bytes
    }
}

/// What `from_git` stands for in `folder`.
pub fn ask_git(folder: &Path) -> Result<GitAnswer> {
    let remote = Remote::of(folder)?
        .map_err(|message| anyhow!("`from_git` needs a Git checkout, and `git` says: {message}"))?;
    let name = &remote.name;
    let Some(repo) = remote.url else {
        bail!(
            "`from_git` finds no remote `{name}`\n\
             Add it with `git remote add {name} URL`, or write `repo` in `argocd!`."
        );
    };
    let Some(revision) = remote.default_branch else {
        bail!(
            "`from_git` cannot tell the default branch of `{name}`\n\
             Run `git fetch {name}` and `git remote set-head {name} --auto`, or write `repo` and `revision` in `argocd!`."
        );
    };
    Ok(GitAnswer { repo, revision })
}

/// The repository that a checkout's changes are merged into. The branch that is checked out
/// says little of that: it may be a pull request's, from a fork.
pub struct Remote {
    pub name: String,
    /// Without credentials.
    pub url: Option<String>,
    pub default_branch: Option<String>,
}

impl Remote {
    /// That of the checkout around `folder`, or Git's message. The network is not asked.
    pub fn of(folder: &Path) -> Result<Result<Remote, String>> {
        let remotes = match Git::at(folder).run(&["remote"])? {
            Ok(names) => names,
            Err(message) => return Ok(Err(message)),
        };
        let ask = |arguments: &[&str]| Git::at(folder).line(arguments);
        let setting = |key: String| ask(&["config", "--get", &key]);
        let followed = (USUAL.iter())
            .filter_map(|branch| setting(format!("branch.{branch}.remote")))
            .find(|name| remotes.lines().any(|remote| remote == name));
        let name = followed.or_else(|| Some(only(remotes.lines())?.to_owned()));
        let name = name.unwrap_or_else(|| "origin".into());

        let prefix = format!("refs/remotes/{name}/");
        let branches = |prefix: &str| {
            let listed = ask(&["for-each-ref", "--format=%(refname)", prefix]).unwrap_or_default();
            let names = listed.lines().filter_map(|line| line.strip_prefix(prefix));
            names.map(String::from).collect::<BTreeSet<_>>()
        };
        // Only a clone notes the default branch.
        let noted = ask(&["symbolic-ref", "--quiet", &format!("{prefix}HEAD")])
            .and_then(|head| Some(head.strip_prefix(&prefix)?.to_owned()));
        let default_branch = noted.or_else(|| {
            let (theirs, mut all) = (branches(&prefix), branches("refs/heads/"));
            let current = ask(&["branch", "--show-current"]).filter(|name| !name.is_empty());
            all.extend(current.clone());
            all.extend(theirs.clone());
            // A partial clone, as CI makes, may have nothing but a pull request's branch.
            let is_whole = ask(&["rev-parse", "--is-shallow-repository"])? == "false"
                && setting(format!("remote.{name}.fetch")).is_none_or(|it| it.contains('*'));
            let usual = |among: &BTreeSet<String>| {
                only(USUAL.into_iter().filter(|name| among.contains(*name))).map(String::from)
            };
            let pushed = only(theirs.clone()).filter(|name| Some(name) != current.as_ref());
            (usual(&theirs).or_else(|| usual(&all)))
                .or_else(|| pushed.or(only(all)).filter(|_| is_whole))
        });
        // `git remote get-url` would apply this machine's `insteadOf` rewrites.
        let url = setting(format!("remote.{name}.url")).map(|url| without_login(&url));
        Ok(Ok(Remote {
            name,
            url,
            default_branch,
        }))
    }
}

fn only<T>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    items.next().filter(|_| items.next().is_none())
}

/// Whether `.gitattributes` gives a file the same CRLF line ends in every checkout.
pub fn keeps_crlf(file: &Path) -> Result<bool> {
    let file = file.canonicalize()?;
    let Some(top) = argosmith_yaml::checkout(&file) else {
        return Ok(false);
    };
    let path = file.to_string_lossy();
    let attributes = Git::at(top)
        .run(&["check-attr", "-z", "text", "eol", "--", &path])?
        .map_err(|message| anyhow!("cannot tell the line ends of {path}: {message}"))?;
    Ok(attributes.contains("\0text\0unset\0") || attributes.contains("\0eol\0crlf\0"))
}
