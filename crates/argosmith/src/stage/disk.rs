//! Every read of the user's files. Each tells Cargo to build the config again when the file changes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, fs, io};

use argosmith_argocd::{Content, Entry, Kind, Repository};
use argosmith_model::RepoPath;
use argosmith_plan::IgnoredFile;
use argosmith_plan::apps::LOCK_FILE;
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

    /// A file's text, whatever Git says of the file.
    pub fn read_any(&self, path: &str) -> io::Result<String> {
        argosmith_yaml::read_text(&self.watch(path))
    }

    /// What a folder holds, with what Git ignores.
    pub fn list_all(&self, path: &str) -> io::Result<Vec<Entry>> {
        let entry = |entry: fs::DirEntry| {
            Ok(Entry {
                name: entry.file_name().to_string_lossy().into(),
                kind: kind_of(&entry.path())?,
            })
        };
        let mut entries = fs::read_dir(self.watch(path))?
            .map(|found| found.and_then(entry))
            .collect::<io::Result<Vec<_>>>()?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// What Git would commit of the `kind` of thing at `path`. It keeps no folder without a file.
    fn committed(&self, path: &str, kind: Kind) -> io::Result<Option<Kind>> {
        if RepoPath::name(path) == ".git" || self.is_ignored(path.as_ref())? {
            return Ok(None);
        }
        if kind != Kind::Folder {
            return Ok(Some(kind));
        }
        for entry in fs::read_dir(self.root.join(path))? {
            let entry = entry?;
            let inner = format!("{path}/{}", entry.file_name().to_string_lossy());
            if self.committed(&inner, kind_of(&entry.path())?)?.is_some() {
                return Ok(Some(kind));
            }
        }
        let mut ignored = IGNORED.lock().unwrap_or_else(PoisonError::into_inner);
        let commit = ignored.submodule(&self.root.join(path))?;
        Ok(commit.map(|commit| Kind::Submodule(commit.into())))
    }

    fn is_ignored(&self, path: &Path) -> io::Result<bool> {
        let mut ignored = IGNORED.lock().unwrap_or_else(PoisonError::into_inner);
        ignored.holds(&self.root.join(path))
    }
}

static IGNORED: LazyLock<Mutex<Ignored>> =
    LazyLock::new(|| Mutex::new(Ignored::around(&Disk::new().root)));

fn kind_of(path: &Path) -> io::Result<Kind> {
    let metadata = path.symlink_metadata()?;
    Ok(match metadata.is_symlink() {
        true => Kind::Link(fs::read_link(path)?.to_string_lossy().as_ref().into()),
        false if metadata.is_dir() => Kind::Folder,
        false => Kind::File,
    })
}

impl Repository for Disk {
    fn kind(&self, path: &str) -> Option<Kind> {
        let found = kind_of(&self.root.join(path)).ok();
        // If Git cannot answer, reading or listing it says so.
        let kind = found.and_then(|kind| self.committed(path, kind.clone()).unwrap_or(Some(kind)));
        // To Cargo, a path that is missing changes at every build. Its folder changes when it comes.
        match (&kind, RepoPath::parent(path)) {
            (Some(Kind::File | Kind::Folder), _) => {}
            (_, folder) if folder != "." && self.root.join(folder).is_dir() => {
                _ = self.watch(folder)
            }
            _ => _ = self.watch(path),
        }
        kind
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, String> {
        let list = || {
            let mut kept = Vec::new();
            for Entry { name, kind } in self.list_all(folder)? {
                let kind = self.committed(&RepoPath::join([folder, &name]), kind)?;
                kept.extend(kind.map(|kind| Entry { name, kind }));
            }
            Ok(kept)
        };
        list().map_err(|error: io::Error| error.to_string())
    }

    fn read(&self, path: &str) -> io::Result<Content> {
        let bytes = argosmith_yaml::read_bytes(&self.watch(path))?;
        // The lock file is ours, whatever a pattern like `*.lock` says.
        if path.strip_prefix("manifests/") != Some(LOCK_FILE) && self.is_ignored(path.as_ref())? {
            return Err(io::Error::other(IgnoredFile));
        }
        Ok(Content::Bytes(bytes.into()))
    }
}

/// Reads a text file while the config builds, and builds it again when the file changes.
///
/// `path` is relative to the config crate's folder. A file that cannot be read, or that Git ignores,
/// is a compile error that names the calling line.
#[track_caller]
pub fn read(path: &str) -> String {
    let disk = Disk::new();
    let path = RepoPath::join([disk.config_folder.as_str(), path]);
    match disk.text(&path) {
        Ok(text) => text,
        Err(error) => panic!("cannot read {path}: {error}"),
    }
}
