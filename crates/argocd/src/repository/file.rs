//! One file of a checkout.

use std::io;
use std::sync::{Arc, OnceLock};

use argosmith_model::{Origin, Value};
use argosmith_yaml::Error;

use super::Content;

/// A file, parsed only if somebody asks: most files of a large fleet are only compared.
pub struct File {
    /// From the repository's top. It may lead through links.
    pub path: String,
    /// What a message calls it.
    pub name: String,
    /// Whether it stands in for a submodule that is not at hand. Its text is then the commit.
    pub is_submodule: bool,
    content: io::Result<Content>,
    named_by: OnceLock<Origin>,
    text: OnceLock<io::Result<String>>,
    documents: OnceLock<Result<Vec<Value>, Error>>,
}

impl File {
    pub(super) fn new(path: &str, name: String, content: io::Result<Content>) -> File {
        File {
            path: path.into(),
            name,
            is_submodule: false,
            content,
            named_by: OnceLock::new(),
            text: OnceLock::new(),
            documents: OnceLock::new(),
        }
    }

    pub(super) fn submodule(path: &str, name: String, commit: &str) -> File {
        File {
            is_submodule: true,
            ..File::new(path, name, Ok(commit.into()))
        }
    }

    /// Notes the field that leads to it. The first one lends its token to all of the file's lines.
    pub fn named_by(self: Arc<Self>, field: Origin) -> Arc<File> {
        self.named_by.get_or_init(|| field);
        self
    }

    /// The origin of one of its lines; 0 stands for the whole file.
    pub fn line(&self, line: u32) -> Origin {
        self.token().in_file(&self.name, line)
    }

    fn token(&self) -> Origin {
        self.named_by.get().copied().unwrap_or_default()
    }

    /// What it holds.
    pub fn content(&self) -> Result<&Content, &io::Error> {
        self.content.as_ref()
    }

    /// Its text, with `\n` line ends and no byte order mark.
    pub fn text(&self) -> Result<&str, &io::Error> {
        let content = self.content()?;
        self.text.get_or_init(|| content.text()).as_deref()
    }

    /// Whether its text has `word`. YAML that is yet to be written is not laid out for this.
    pub fn mentions(&self, word: &str) -> bool {
        fn holds(value: &Value, word: &str) -> bool {
            let mut entries = value.entries().iter();
            value.text().contains(word)
                || value.items().iter().any(|item| holds(item, word))
                || entries.any(|(key, inner)| key.contains(word) || holds(inner, word))
        }
        match &self.content {
            Ok(Content::Documents(documents)) => documents.iter().any(|one| holds(one, word)),
            _ => self.text().is_ok_and(|text| text.contains(word)),
        }
    }

    /// Its YAML documents. Each node knows its line.
    pub fn documents(&self) -> Result<&[Value], &Error> {
        let documents = self.documents.get_or_init(|| match &self.content {
            Ok(Content::Documents(documents)) => Ok(documents.clone()),
            _ => match self.text() {
                Ok(text) => argosmith_yaml::read_located(text, &self.name, self.token()),
                Err(error) => Err(Error {
                    line: 0,
                    message: error.to_string(),
                }),
            },
        });
        documents.as_deref()
    }

    /// Its documents, merged as Helm merges those of a values file; null if it cannot be read.
    pub fn value(&self) -> Value {
        let mut merged = Value::NULL;
        for document in self.documents().unwrap_or_default() {
            merged.merge(document);
        }
        merged
    }

    /// Why it is not YAML, if somebody has asked for its documents.
    pub fn failure(&self) -> Option<&Error> {
        self.documents.get()?.as_ref().err()
    }
}

/// Line ends do not count, since Git changes them between a commit and a work tree.
impl PartialEq for File {
    fn eq(&self, other: &File) -> bool {
        let same_text = || matches!((self.text(), other.text()), (Ok(a), Ok(b)) if a == b);
        self.name == other.name && (self.content().ok() == other.content().ok() || same_text())
    }
}
