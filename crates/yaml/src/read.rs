//! The one YAML reader.

mod file;
mod scalar;
mod tree;

use std::fmt;

use argosmith_model::{Origin, Value};

pub use self::file::{MAX_BYTES, decode, read_bytes, read_stream, read_text};
use self::scalar::Dialect;

/// The deepest nesting that is read.
pub const MAX_DEPTH: usize = 100;
/// The most nodes that a text may hold.
pub const MAX_NODES: usize = 1_000_000;
/// The most nodes that aliases may add.
const MAX_ALIASED_NODES: usize = 50_000;
const MAX_DOCUMENTS: usize = 100_000;

/// Why a text is not YAML.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Counted from 1; 0 if the fault is in no one line.
    pub line: u32,
    /// The cause, which quotes nothing of the text.
    pub message: String,
}

impl Error {
    fn new(line: u32, cause: String) -> Error {
        let message = format!("{cause} at line {line}");
        Error { line, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The documents of `text`, without the empty ones.
pub fn read(text: &str) -> Result<Vec<Value>, Error> {
    parse(text, Dialect::Go, &|_| Origin::NONE)
}

/// The documents of the YAML that a string holds, each node placed on its line of the outer file.
pub fn read_embedded(text: &Value) -> Result<Vec<Value>, Error> {
    fn shift(value: &mut Value, block: Origin) {
        value.origin = block.below(value.origin.data().map_or(0, |at| at.line));
        if value.is_list() {
            (value.items_mut().iter_mut()).for_each(|item| shift(item, block));
        } else if value.is_map() {
            (value.entries_mut().iter_mut()).for_each(|(_, item)| shift(item, block));
        }
    }
    let mut documents = read_located(text.text(), "", Origin::NONE)?;
    (documents.iter_mut()).for_each(|document| shift(document, text.origin));
    Ok(documents)
}

/// Like [`read`], and each node's origin is `named_by` with its line in `file`.
pub fn read_located(text: &str, file: &str, named_by: Origin) -> Result<Vec<Value>, Error> {
    parse(text, Dialect::Go, &lines(file, named_by))
}

/// Like [`read_located`] for a GitHub workflow, where `on` and `yes` are text.
pub fn read_workflow(text: &str, file: &str, named_by: Origin) -> Result<Vec<Value>, Error> {
    parse(text, Dialect::GitHub, &lines(file, named_by))
}

fn lines(file: &str, named_by: Origin) -> impl Fn(u32) -> Origin {
    let file = named_by.in_file(file, 0);
    move |line| file.in_file(file.data().map_or("", |data| data.file), line)
}

fn parse(text: &str, dialect: Dialect, at: &dyn Fn(u32) -> Origin) -> Result<Vec<Value>, Error> {
    if text.len() > MAX_BYTES {
        let message = file::too_large(MAX_BYTES).to_string();
        return Err(Error { line: 0, message });
    }
    let mut documents = tree::documents(text, dialect, at)?;
    documents.retain(|document| !document.is_null());
    Ok(documents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_scalars_and_merge_keys_as_helm_does() {
        let text = "\u{feff}base: &b {x: 1}\r\non: yes\r\nmode: 0644\r\n1: 1_000\r\nm:\r\n  <<: *b\r\n  z: '1'\r\n---\r\n";
        let expected = r#"[{"base":{"x":1},"true":true,"mode":420,"1":1000,"m":{"x":1,"z":"1"}}]"#;
        assert_eq!(Value::from(read(text).unwrap()).to_string(), expected);
        assert_eq!(read_located(text, "a.yaml", Origin::NONE), read(text));
    }

    #[test]
    fn scalars_that_only_look_like_numbers_or_booleans() {
        let text =
            "[4e21789, 4e2, 08, 010, oFF, Off, nULL, 0x1F, 1_0.5, ._5, 1:30, 2001-01-02, +inf]";
        let expected = r#"["4e21789",400.0,8.0,8,"oFF",false,"nULL",31,10.5,"._5","1:30","2001-01-02","+inf"]"#;
        assert_eq!(read(text).unwrap()[0].to_string(), expected);
        let keys = read("{010: a, 1.10: b, 1e6: c, 'on': d, '<<': {}}").unwrap();
        assert_eq!(
            keys[0].to_string(),
            r#"{"8":"a","1.1":"b","1e+06":"c","on":"d","<<":{}}"#
        );
    }

    #[test]
    fn a_workflow_keeps_its_on() {
        let read = read_workflow("on: [no, true]", "ci.yml", Origin::NONE).unwrap();
        assert_eq!(read[0].to_string(), r#"{"on":["no",true]}"#);
    }

    #[test]
    fn the_last_word_on_a_key_wins() {
        let text = "x: &x {a: 1, b: 1}\nz: &z {b: 2}\nm: {a: 0, <<: [*z, *x], c: 1, c: 2}\n";
        assert_eq!(
            read(text).unwrap()[0]["m"].to_string(),
            r#"{"a":1,"b":2,"c":2}"#
        );
    }

    #[test]
    fn nodes_know_their_lines() {
        let documents =
            read_located("a:\n  b:\n    - x\n    - z\n", "f.yaml", Origin::NONE).unwrap();
        assert_eq!(documents[0]["a"]["b"].origin.to_string(), "f.yaml:2");
        assert_eq!(documents[0]["a"]["b"][1].origin.to_string(), "f.yaml:4");
    }

    #[test]
    fn an_error_has_a_line_and_quotes_no_neighbour() {
        let error = read("token: hunter2\na: 1\nb: c: d\n").unwrap_err();
        assert_eq!(error.line, 3);
        assert!(!error.message.contains("hunter2"), "{error}");
    }
}
