//! Text for a terminal, and its colours. `anstream` drops them in a pipe and under `NO_COLOR`, and ignores a closed pipe.

use anstyle::{AnsiColor, Style};
pub use argosmith_tree::count;

pub const ERROR: Style = AnsiColor::Red.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const STRONG: Style = Style::new().bold();

pub fn warn(message: impl std::fmt::Display) {
    anstream::eprintln!("{WARNING}warning{WARNING:#}: {message}");
}

pub fn error(message: impl std::fmt::Display) {
    anstream::eprintln!("{ERROR}error{ERROR:#}: {message}");
}

const WIDTH: usize = 100;

/// Users' text on one line, with nothing that moves the cursor or reorders what follows.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Text for an HTML element, in which Markdown is not read.
pub fn html(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// A paragraph that hangs after `label`; nothing if it has no words.
pub fn wrapped(label: &str, paragraph: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("{}{word}", " ".repeat(label.len()))),
            None => lines.push(format!("{label}{word}")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// A remark that may hold users' text.
pub fn note(text: &str) -> String {
    wrapped("note: ", &printable(text))
}
