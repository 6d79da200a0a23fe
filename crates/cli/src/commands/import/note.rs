//! A remark about a place in the imported repository.

use std::fmt;

use argosmith_model::Origin;

/// A sentence about a file and line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub at: Origin,
    pub text: String,
}

impl Note {
    pub fn new(at: Origin, text: impl Into<String>) -> Note {
        Note {
            at,
            text: text.into(),
        }
    }

    pub fn in_file(file: &str, line: u32, text: impl Into<String>) -> Note {
        Note::new(Origin::NONE.in_file(file, line), text)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.at.data() {
            Some(at) => write!(f, "{at}: {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}
