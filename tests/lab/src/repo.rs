//! A Git repository that the lab serves.

use std::fs;
use std::path::{Path, PathBuf};

use argosmith_lab::{Mount, encoded};

use crate::Lab;
use crate::process::{Run, copy_folder};

/// A work tree whose commits are served at a URL. Paths are relative to its root.
pub struct Repo<'lab> {
    lab: &'lab Lab,
    url: String,
    folder: PathBuf,
}

impl<'lab> Repo<'lab> {
    pub(crate) fn create(lab: &'lab Lab, url: &str) -> Repo<'lab> {
        let repo = Repo {
            lab,
            url: url.to_owned(),
            folder: lab.folder(),
        };
        repo.git(&["init", "--initial-branch=main"]);
        repo.git(&["remote", "add", "origin", url]);
        lab.mount(url, Mount::Git(repo.folder.clone(), None));
        repo
    }

    /// Makes the repository private.
    pub fn require_login(&self, username: &str, password: &str) -> &Self {
        let login = format!("Basic {}", encoded(format!("{username}:{password}")));
        self.lab
            .mount(&self.url, Mount::Git(self.folder.clone(), Some(login)));
        self
    }

    /// The root of the work tree.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Runs Git in the work tree and returns its stdout.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.lab
            .command("git")
            .current_dir(&self.folder)
            .args(["-c", "user.name=Lab", "-c", "user.email=lab@example.com"])
            .args(arguments)
            .run()
    }

    /// A file's text.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// Makes `folder` hold exactly these files, whose paths are relative to it.
    pub fn replace(
        &self,
        folder: &str,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> &Self {
        self.remove(folder);
        for (path, content) in files {
            self.write(Path::new(folder).join(path), content);
        }
        self
    }

    /// Makes `folder` a copy of the folder `from`.
    pub fn copy(&self, from: impl AsRef<Path>, folder: &str) -> &Self {
        self.remove(folder);
        copy_folder(from.as_ref(), &self.folder.join(folder));
        self
    }

    /// Removes a file or a folder, if it exists.
    pub fn remove(&self, path: &str) -> &Self {
        assert!(
            !["", "."].contains(&path),
            "name a folder inside the repository"
        );
        let path = self.folder.join(path);
        if path.is_dir() {
            fs::remove_dir_all(path).unwrap();
        } else if path.exists() {
            fs::remove_file(path).unwrap();
        }
        self
    }

    /// Commits everything, tells Argo CD as a webhook would, and returns the commit's hash.
    #[track_caller]
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", message]);
        self.lab.refresh();
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }
}
