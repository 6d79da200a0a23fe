//! The files that a fleet names. Whoever lowers it supplies them, so this crate does no I/O.

use std::error::Error;
use std::{fmt, io};

use argosmith_model::{Field, File, Origin, Owner, RepoPath, Value};

use crate::{Noted, Plan};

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

/// Why a file gave nothing.
pub enum Unreadable {
    /// The file at this path could not be read.
    File(String, io::Error),
    /// Its text is not YAML.
    Yaml(argosmith_yaml::Error),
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
        let what = Unreadable::File(path.into(), error);
        self.unreadable.push(Noted::new(owner, named_by, what));
        None
    }

    /// The YAML documents of `file`, whose nodes know their lines; or records why it has none.
    pub(crate) fn parse_yaml(&mut self, owner: &Owner, file: &DataFile) -> Option<Vec<Value>> {
        let documents = argosmith_yaml::read_located(&file.text, &file.path, file.named_by);
        let note = |error: argosmith_yaml::Error| {
            Noted::new(owner, file.line(error.line), Unreadable::Yaml(error))
        };
        documents
            .map_err(|error| self.unreadable.push(note(error)))
            .ok()
    }
}

impl Plan {
    /// The line of a data file that a value was read from.
    pub fn line_of(&self, origin: Origin) -> Option<String> {
        let at = origin.data()?;
        let text = self.files.text(at.file).ok()?;
        let line = text.lines().nth((at.line as usize).checked_sub(1)?)?;
        Some(line.into())
    }
}
