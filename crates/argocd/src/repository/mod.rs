//! A repository's files, as Git stores them and as Argo CD finds them in its checkout.

mod checkout;
mod file;
mod overlay;

use std::io;
use std::sync::Arc;

use argosmith_model::{Str, Value};
pub use checkout::{Checkout, Found};
pub use file::File;
pub use overlay::{Overlay, Stored};

/// One version of a repository, as Git would store it: links are links, and ignored files are absent.
///
/// Paths start at its top, which is `.`, and lead through no link. [`Checkout`] follows links.
pub trait Repository: Send + Sync {
    /// What is at `path`, if anything.
    fn kind(&self, path: &str) -> Option<Kind>;

    /// What a folder holds, in order of name; or why that cannot be known.
    fn list(&self, folder: &str) -> Result<Vec<Entry>, String>;

    /// What a file holds.
    fn read(&self, path: &str) -> io::Result<Content>;

    /// A file's text, with `\n` line ends and no byte order mark.
    fn text(&self, path: &str) -> io::Result<String> {
        self.read(path)?.text()
    }

    /// Each link with its target, where they can be had without a walk.
    fn links(&self) -> Vec<(String, Str)> {
        Vec::new()
    }
}

/// One entry of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: Kind,
}

impl Entry {
    /// Whether it is a folder or a submodule. A link to one is not.
    pub fn is_folder(&self) -> bool {
        matches!(self.kind, Kind::Folder | Kind::Submodule(_))
    }
}

/// What Git can hold at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder, or a submodule whose files are at hand.
    Folder,
    /// A symbolic link, with its target as written.
    Link(Str),
    /// A submodule whose files are not at hand, with its commit.
    Submodule(Str),
}

/// What a file holds.
#[derive(Clone, PartialEq)]
pub enum Content {
    /// Its bytes.
    Bytes(Arc<[u8]>),
    /// YAML that is yet to be written, and whose values know where they come from.
    Documents(Vec<Value>),
}

impl Content {
    fn text(&self) -> io::Result<String> {
        match self {
            Content::Bytes(bytes) => argosmith_yaml::decode(bytes.to_vec()),
            Content::Documents(documents) => Ok(argosmith_yaml::write_all(documents)),
        }
    }
}

impl From<&str> for Content {
    fn from(text: &str) -> Content {
        Content::Bytes(text.as_bytes().into())
    }
}
