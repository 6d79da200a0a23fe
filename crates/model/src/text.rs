//! Strings that are cheap to copy, and suggestions for misspelt ones.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// An immutable string whose copies share their bytes.
#[derive(Clone)]
pub struct Str(Bytes);

#[derive(Clone)]
enum Bytes {
    Static(&'static str),
    Shared(Arc<str>),
}

impl Str {
    /// Wraps a literal without copying it.
    pub const fn literal(text: &'static str) -> Str {
        Str(Bytes::Static(text))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Bytes::Static(text) => text,
            Bytes::Shared(text) => text,
        }
    }
}

impl Default for Str {
    fn default() -> Self {
        Str::literal("")
    }
}

impl Deref for Str {
    type Target = str;
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Str {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Str {
    fn borrow(&self) -> &str {
        self
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Str(Bytes::Shared(text.into()))
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&String> for Str {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<&Str> for Str {
    fn from(text: &Str) -> Self {
        text.clone()
    }
}

impl<T: AsRef<str> + ?Sized> PartialEq<T> for Str {
    fn eq(&self, other: &T) -> bool {
        self.as_str() == other.as_ref()
    }
}

impl Eq for Str {}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other)
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl<'de> serde::Deserialize<'de> for Str {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Str::from)
    }
}

impl serde::Serialize for Str {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

/// The candidate that `word` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(2, 8);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| {
            (
                strsim::osa_distance(&word, &candidate.to_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

/// Whether one letter of a long word was lost, added, mistyped or swapped with the next. Words that
/// differ in a digit are two words.
pub fn is_misspelling(written: &str, meant: &str) -> bool {
    let digits = |word| str::chars(word).filter(char::is_ascii_digit);
    written.len().max(meant.len()) >= 5
        && digits(written).eq(digits(meant))
        && strsim::osa_distance(written, meant) == 1
}

/// Whether the value of a string literal changes when rustfmt indents a macro call that it cannot
/// parse. `literal` is its source, with the quotes.
///
/// rustfmt trims the end of the first line. It spares the lines between the first and the last that
/// end in no backslash, and each line after one of those; it indents all others.
pub fn shifts_with_its_call(literal: &str) -> bool {
    let lines: Vec<_> = literal.lines().collect();
    let is_raw = !literal.starts_with('"');
    let is_spared = |at: usize| at > 0 && at + 1 < lines.len() && !lines[at].ends_with('\\');
    // Rust skips the spaces that follow an escaped line break.
    let is_continued = |at: usize| {
        let backslashes = lines[at].bytes().rev().take_while(|byte| *byte == b'\\');
        !is_raw && backslashes.count() % 2 == 1
    };
    lines.len() > 1 && lines[0].ends_with(char::is_whitespace)
        || (1..lines.len()).any(|at| !is_spared(at) && !is_spared(at - 1) && !is_continued(at - 1))
}
