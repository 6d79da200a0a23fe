//! Asks Git which files it ignores. Such a file is on one machine only, and often holds a secret.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, BufRead, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::{Git, RunningGit};

/// The ignored files of the checkout around a fleet. Git is started by the first question.
pub struct Ignored {
    fleet: PathBuf,
    /// The checkout's top, once it was looked for.
    top: Option<Option<PathBuf>>,
    /// One for the checkout, and one for each submodule in it.
    gits: HashMap<PathBuf, CheckIgnore>,
}

impl Ignored {
    /// For the fleet in that folder.
    pub fn around(fleet: &Path) -> Ignored {
        Ignored {
            fleet: fleet.into(),
            top: None,
            gits: HashMap::new(),
        }
    }

    /// Whether Git ignores `path` or what it links to, and does not track it all the same.
    pub fn holds(&mut self, path: &Path) -> io::Result<bool> {
        let Ok(target) = path.canonicalize() else {
            return Ok(false);
        };
        let Some(top) = self.top()? else {
            return Ok(false);
        };
        if let Some((folder, name)) = path.parent().zip(path.file_name())
            && path.is_symlink()
            && self.ask(&top, &folder.canonicalize()?.join(name))?
        {
            return Ok(true);
        }
        self.ask(&top, &target)
    }

    /// Whether Git could commit anything of the fleet.
    pub fn applies(&mut self) -> io::Result<bool> {
        Ok(self.top()?.is_some())
    }

    /// The commit of the submodule whose folder, which is empty, this is.
    pub fn submodule(&mut self, folder: &Path) -> io::Result<Option<String>> {
        let Some(top) = self.top()?.filter(|top| top.join(".gitmodules").exists()) else {
            return Ok(None);
        };
        let staged = staged(&top, &folder.canonicalize()?)?;
        let commit = staged
            .strip_prefix("160000 ")
            .and_then(|rest| rest.split(' ').next());
        Ok(commit.map(String::from))
    }

    /// None where nothing of the fleet can be committed: with no checkout or no Git, or in a folder
    /// that is itself ignored.
    fn top(&mut self) -> io::Result<Option<PathBuf>> {
        if let Some(top) = &self.top {
            return Ok(top.clone());
        }
        let fleet = self.fleet.canonicalize()?;
        let mut top = checkout(&fleet).map(PathBuf::from);
        if let Some(folder) = &top {
            match self.git(folder).and_then(|git| git.ignores(&fleet)) {
                Ok(false) => {}
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => top = None,
            }
        }
        Ok(self.top.insert(top).clone())
    }

    fn ask(&mut self, top: &Path, path: &Path) -> io::Result<bool> {
        let nearest = path.parent().and_then(checkout);
        match nearest.filter(|nearest| nearest.starts_with(top)) {
            Some(nearest) => Ok(self.git(nearest)?.ignores(path)? || self.ask(top, nearest)?),
            None => Ok(false),
        }
    }

    fn git(&mut self, top: &Path) -> io::Result<&mut CheckIgnore> {
        Ok(match self.gits.entry(top.into()) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(place) => place.insert(CheckIgnore::start(top)?),
        })
    }
}

/// The top of the Git checkout that holds `folder`.
pub fn checkout(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|top| top.join(".git").exists())
}

/// A running `git check-ignore`.
struct CheckIgnore {
    top: PathBuf,
    git: RunningGit,
}

impl CheckIgnore {
    fn start(top: &Path) -> io::Result<CheckIgnore> {
        // With the index, Git would go through all of it for each question.
        #[rustfmt::skip]
        let arguments = ["check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching"];
        Ok(CheckIgnore {
            top: top.into(),
            git: Git::at(top).start(&arguments, Stdio::piped())?,
        })
    }

    fn ignores(&mut self, path: &Path) -> io::Result<bool> {
        if path == self.top {
            return Ok(false);
        }
        // After `./`, a colon is not the start of a pathspec's magic.
        let path = Path::new(".").join(path.strip_prefix(&self.top).unwrap_or(path));
        let pattern = (self.pattern(&path)).map_err(|_| refusal(&self.git.last_words()))?;
        if matches!(pattern.first(), None | Some(b'!')) {
            return Ok(false);
        }
        Ok(staged(&self.top, &path)?.is_empty())
    }

    /// The last pattern that matches `path`; empty if none does.
    fn pattern(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let question = [path.as_os_str().as_encoded_bytes(), b"\0"].concat();
        let mut fields = self.git.ask(&question)?.split(0);
        let mut next = || fields.next().ok_or(ErrorKind::UnexpectedEof)?;
        let (_file, _line, pattern, _path) = (next()?, next()?, next()?, next()?);
        Ok(pattern)
    }
}

/// The lines of Git's index for `path` and what is below it.
fn staged(top: &Path, path: &Path) -> io::Result<String> {
    let listed = Git::at(top).run_on(&["--literal-pathspecs", "ls-files", "--stage"], path)?;
    listed.map_err(|said| refusal(&said))
}

fn refusal(said: &str) -> io::Error {
    io::Error::other(format!(
        "cannot tell which files Git ignores, since `git` says: {}",
        said.trim()
    ))
}
