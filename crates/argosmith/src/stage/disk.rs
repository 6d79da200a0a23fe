//! Every read of the user's files. Each tells Cargo to build the config again when the file changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs, io};

use argosmith_plan::apps::LOCK_FILE;
use argosmith_plan::{Files, FolderEntry, IgnoredFile};
use argosmith_yaml::Ignored;

/// The folder that holds the config crate and `manifests/`.
pub(super) struct Disk {
    pub root: PathBuf,
    pub config_folder: String,
    watched: Mutex<HashSet<String>>,
}

impl Disk {
    pub fn new() -> Disk {
        let config = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        Disk {
            root: config.parent().unwrap_or(&config).into(),
            config_folder: config
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            watched: Mutex::default(),
        }
    }

    fn watch(&self, path: &str) -> PathBuf {
        // Cargo watches a folder with all that is in it, so `target` must never be in one.
        let holds_target = env::var_os("OUT_DIR").is_some_and(|out| {
            let both = Path::new(&out)
                .canonicalize()
                .and_then(|out| Ok((out, self.root.join(path).canonicalize()?)));
            both.is_ok_and(|(out, folder)| out.starts_with(folder))
        });
        if !holds_target
            && self
                .watched
                .lock()
                .is_ok_and(|mut watched| watched.insert(path.into()))
            && !path.contains('\n')
        {
            println!("cargo::rerun-if-changed=../{path}");
        }
        self.root.join(path)
    }

    /// Like [`Files::read`], whatever Git says of the file.
    pub fn read_any(&self, path: &str) -> io::Result<String> {
        argosmith_yaml::read_text(&self.watch(path))
    }

    /// Like [`Files::list`], with what Git ignores.
    pub fn list_all(&self, path: &str) -> io::Result<Vec<FolderEntry>> {
        let entry = |entry: fs::DirEntry| {
            Ok(FolderEntry {
                name: entry.file_name().to_string_lossy().into(),
                is_folder: entry.file_type()?.is_dir(),
            })
        };
        let mut entries = fs::read_dir(self.watch(path))?
            .map(|found| found.and_then(entry))
            .collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        Ok(entries)
    }

    fn is_ignored(&self, path: &Path) -> io::Result<bool> {
        let mut ignored = IGNORED.lock().unwrap_or_else(PoisonError::into_inner);
        ignored.holds(&self.root.join(path))
    }
}

static IGNORED: LazyLock<Mutex<Ignored>> =
    LazyLock::new(|| Mutex::new(Ignored::around(&Disk::new().root)));

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<String> {
        let text = self.read_any(path)?;
        // The lock file is ours, whatever a pattern like `*.lock` says.
        if path.strip_prefix("manifests/") != Some(LOCK_FILE) && self.is_ignored(path.as_ref())? {
            return Err(io::Error::other(IgnoredFile));
        }
        Ok(text)
    }

    fn list(&self, path: &str) -> io::Result<Vec<FolderEntry>> {
        let mut kept = Vec::new();
        for entry in self.list_all(path)? {
            if !self.is_ignored(&Path::new(path).join(&entry.name))? {
                kept.push(entry);
            }
        }
        Ok(kept)
    }
}

/// Reads a text file while the config builds, and builds it again when the file changes.
///
/// `path` is relative to the config crate's folder. A file that cannot be read, or that Git ignores,
/// is a compile error that names the calling line.
#[track_caller]
pub fn read(path: &str) -> String {
    let disk = Disk::new();
    let path = argosmith_model::RepoPath::join([disk.config_folder.as_str(), path]);
    match disk.read(&path) {
        Ok(text) => text,
        Err(error) => panic!("cannot read {path}: {error}"),
    }
}
