//! Reads the text of a glob.

use std::iter::Peekable;
use std::str::Chars;

use super::Part;

/// Deeper braces are taken as malformed, which bounds the recursion.
const MAX_NESTING: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Plain,
    Url,
    Path,
    Doublestar,
    Pathspec,
}

pub(super) fn parse(pattern: &str, dialect: Dialect) -> Option<Vec<Part>> {
    let rest = pattern.chars().peekable();
    Parser { rest, dialect }.sequence(0)
}

struct Parser<'a> {
    rest: Peekable<Chars<'a>>,
    dialect: Dialect,
}

impl Parser<'_> {
    fn is_gobwas(&self) -> bool {
        matches!(self.dialect, Dialect::Plain | Dialect::Url)
    }

    fn eat(&mut self, expected: char) -> bool {
        self.rest.next_if_eq(&expected).is_some()
    }

    fn sequence(&mut self, depth: usize) -> Option<Vec<Part>> {
        let crosses_slash = matches!(self.dialect, Dialect::Plain | Dialect::Pathspec);
        let has_braces = self.is_gobwas() || self.dialect == Dialect::Doublestar;
        let mut parts = Vec::new();
        let mut starts_segment = true;
        while let Some(c) = self.rest.next_if(|c| depth == 0 || !matches!(c, ',' | '}')) {
            let mut ends_segment = c == '/';
            let part = match c {
                '*' if self.is_gobwas() => Part::Run {
                    crosses_slash: self.eat('*') || crosses_slash,
                },
                '*' if self.dialect == Dialect::Doublestar && self.eat('*') && starts_segment => {
                    ends_segment = self.eat('/');
                    self.folders(ends_segment, &mut parts)
                }
                '*' => Part::Run { crosses_slash },
                '?' => Part::Class {
                    ranges: if crosses_slash {
                        vec![]
                    } else {
                        vec![('/', '/')]
                    },
                    negated: true,
                },
                '[' if self.is_gobwas() => self.gobwas_class()?,
                '[' => self.class()?,
                '{' if has_braces => self.choices(depth + 1)?,
                '}' if self.dialect == Dialect::Doublestar => return None,
                '\\' => match self.rest.next() {
                    Some(escaped) => Part::Char(escaped),
                    None if self.is_gobwas() => break,
                    None => return None,
                },
                _ => Part::Char(c),
            };
            parts.push(part);
            starts_segment = ends_segment;
        }
        Some(parts)
    }

    /// What doublestar makes of `**` at the start of a segment.
    fn folders(&mut self, before_slash: bool, parts: &mut Vec<Part>) -> Part {
        let anything = Part::Run {
            crosses_slash: true,
        };
        if before_slash {
            Part::OneOf(vec![vec![], vec![anything, Part::Char('/')]])
        } else if self.rest.peek().is_some() {
            Part::Run {
                crosses_slash: false,
            }
        } else if parts
            .pop_if(|last| matches!(last, Part::Char('/')))
            .is_some()
        {
            Part::OneOf(vec![vec![], vec![Part::Char('/'), anything]])
        } else {
            anything
        }
    }

    fn choices(&mut self, depth: usize) -> Option<Part> {
        if depth > MAX_NESTING {
            return None;
        }
        let mut choices = vec![self.sequence(depth)?];
        while self.eat(',') {
            choices.push(self.sequence(depth)?);
        }
        // gobwas closes what is still open at the end.
        (self.eat('}') || self.is_gobwas()).then_some(Part::OneOf(choices))
    }

    /// One range, or a list of characters: gobwas cannot mix them.
    fn gobwas_class(&mut self) -> Option<Part> {
        let negated = self.eat('!');
        let mut ranges = Vec::new();
        if self.rest.clone().nth(1) == Some('-') {
            let (low, high) = (self.rest.next()?, self.rest.nth(1)?);
            ranges.extend((low <= high).then_some((low, high)));
        } else {
            while *self.rest.peek()? != ']' {
                let c = self.escaped()?;
                ranges.push((c, c));
            }
        }
        (self.eat(']') && !ranges.is_empty()).then_some(Part::Class { ranges, negated })
    }

    fn class(&mut self) -> Option<Part> {
        let is_strict = self.dialect == Dialect::Path;
        let negated = self.eat('^') || !is_strict && self.eat('!');
        if self.dialect != Dialect::Pathspec && self.rest.peek() == Some(&']') {
            return None;
        }
        let mut ranges = Vec::new();
        while ranges.is_empty() || !self.eat(']') {
            let low = self.bound(is_strict)?;
            let is_range = (is_strict || self.rest.clone().nth(1) != Some(']')) && self.eat('-');
            let high = if is_range {
                self.bound(is_strict)?
            } else {
                low
            };
            ranges.push((low, high));
        }
        Some(Part::Class { ranges, negated })
    }

    fn bound(&mut self, is_strict: bool) -> Option<char> {
        if is_strict && matches!(self.rest.peek()?, '-' | ']') {
            return None;
        }
        self.escaped()
    }

    fn escaped(&mut self) -> Option<char> {
        self.eat('\\');
        self.rest.next()
    }
}
