//! Where a value was written.

use std::fmt;

/// The token of the config that wrote a value and, for a value from a data file, its line there.
///
/// A token reads `package|file:line:column`, with the file relative to its package. The macros
/// compute the same text in both stages, which is how a finding gets back to its token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin {
    token: &'static str,
    data: Option<&'static DataLine>,
}

/// A line of a Lua, YAML or workflow file.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DataLine {
    /// The path, as it is shown to the user.
    pub file: &'static str,
    /// Counted from 1; 0 stands for the whole file.
    pub line: u32,
}

/// A position in the config's Rust source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position<'a> {
    /// The Cargo package.
    pub package: &'a str,
    /// The path from the package's folder, with `/`.
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

impl<'a> Position<'a> {
    /// Reads the text of a token.
    pub fn of(token: &'a str) -> Option<Self> {
        let (package, rest) = token.split_once('|')?;
        let (rest, column) = rest.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        Some(Position {
            package,
            file,
            line: line.parse().ok()?,
            column: column.parse().ok()?,
        })
    }
}

impl Origin {
    /// The origin of a default or a derived value.
    pub const NONE: Origin = Origin::new("");

    #[doc(hidden)]
    pub const fn new(token: &'static str) -> Self {
        Origin { token, data: None }
    }

    /// A line of the data file that this token names.
    ///
    /// The line is leaked, which keeps origins `Copy`; only short-lived processes track lines.
    pub fn in_file(self, file: &str, line: u32) -> Self {
        let file = match self.data {
            Some(data) if data.file == file => data.file,
            _ => String::leak(file.to_owned()),
        };
        Origin {
            data: Some(Box::leak(Box::new(DataLine { file, line }))),
            ..self
        }
    }

    /// The given line of a block of text whose key is here.
    pub fn below(self, line: u32) -> Self {
        let shifted = |at: &DataLine| self.in_file(at.file, at.line + line);
        self.data.map_or(self, shifted)
    }

    /// Whether nobody wrote the value.
    pub fn is_none(self) -> bool {
        self == Origin::NONE
    }

    /// This origin, or `other` if nobody wrote the value.
    pub fn or(self, other: Origin) -> Origin {
        if self.is_none() { other } else { self }
    }

    /// The token's text; empty if there is none.
    pub fn token(self) -> &'static str {
        self.token
    }

    /// The token's position.
    pub fn position(self) -> Option<Position<'static>> {
        Position::of(self.token)
    }

    /// The line of a data file, for a value that was read from one.
    pub fn data(self) -> Option<&'static DataLine> {
        self.data
    }
}

/// The macros write an origin as its token.
#[doc(hidden)]
impl From<&'static str> for Origin {
    fn from(token: &'static str) -> Self {
        Origin::new(token)
    }
}

impl fmt::Display for DataLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => f.write_str(self.file),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.data, self.position()) {
            (Some(data), _) => data.fmt(f),
            (None, Some(at)) => write!(f, "{}:{}", at.file, at.line),
            (None, None) => f.write_str("a default"),
        }
    }
}
