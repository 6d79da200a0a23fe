//! The files that a fleet names. Whoever lowers it supplies them, so this crate does no I/O.

use std::error::Error;
use std::{fmt, io};

use argosmith_model::{Field, File, Origin, Owner, RepoPath, Value};

use crate::Plan;

/// Why a file that Git ignores is not read.
#[derive(Debug)]
pub struct IgnoredFile;

impl fmt::Display for IgnoredFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Git ignores it, so what it holds must not reach manifests/")
    }
}

impl Error for IgnoredFile {}

/// A file that was read.
#[derive(Clone)]
pub struct DataFile {
    /// From the folder that holds `manifests/`.
    pub path: String,
    /// Its text.
    pub text: String,
    /// The field that names it.
    pub named_by: Origin,
}

impl DataFile {
    /// The origin of one of its lines; 0 stands for the whole file.
    pub fn line(&self, line: u32) -> Origin {
        self.named_by.in_file(&self.path, line)
    }
}

/// The rule for a file that is left out for the case of its ending.
pub(crate) const UPPER_CASE_EXTENSION: &str = "upper-case-extension";

/// `a.yaml` for `a.YAML`; none if the ending is in lower case already.
pub(crate) fn with_lower_case_extension(name: &str) -> Option<String> {
    let (stem, ending) = name.rsplit_once('.')?;
    Some(format!("{stem}.{}", ending.to_ascii_lowercase())).filter(|meant| meant != name)
}

impl Plan {
    /// Reads the file that `field` names, if it names one.
    pub(crate) fn read_field(&mut self, owner: &Owner, field: &Field<File>) -> Option<DataFile> {
        let file = field.get().filter(|file| File::CHECK(file).is_ok())?;
        let path = RepoPath::join([self.config_folder.as_str(), file]);
        self.read(owner, &path, field.origin())
    }

    /// Reads `path`, or records why that cannot be done.
    pub(crate) fn read(&mut self, owner: &Owner, path: &str, named_by: Origin) -> Option<DataFile> {
        let error = match self.files.text(path) {
            Ok(text) => {
                return Some(DataFile {
                    path: path.into(),
                    text,
                    named_by,
                });
            }
            Err(error) => error,
        };
        let (cause, help) = match error.kind() {
            io::ErrorKind::NotFound => (
                "there is no such file".into(),
                "create it, or correct the path",
            ),
            io::ErrorKind::InvalidData => ("it is not UTF-8 text".into(), "save it as UTF-8"),
            _ if error.get_ref().is_some_and(|it| it.is::<IgnoredFile>()) => (
                error.to_string(),
                "keep a secret in a Secret; if the file holds none, commit it with `git add --force`",
            ),
            _ => (
                error.to_string(),
                "name a text file that the build can read",
            ),
        };
        self.problem(
            "unreadable-file",
            owner,
            named_by,
            format!("cannot read {path}: {cause}"),
            help,
        );
        None
    }

    /// The YAML documents of `file`, whose nodes know their lines; or records why it has none.
    pub fn parse_yaml(&mut self, owner: &Owner, file: &DataFile) -> Option<Vec<Value>> {
        let documents = argosmith_yaml::read_located(&file.text, &file.path, file.named_by);
        if let Err(error) = &documents {
            let message = format!("this cannot be read as YAML: {error}");
            self.problem(
                "unreadable-file",
                owner,
                file.line(error.line),
                message,
                "correct the file",
            );
        }
        documents.ok()
    }
}
