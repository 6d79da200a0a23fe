//! The glob dialects of Argo CD. A malformed pattern matches nothing, as it does there.
//!
//! | Dialect | Used for | `*` crosses `/` | `{a,b}` |
//! |---|---|---|---|
//! | [`Glob::plain`] | project destinations, a directory's `include` and `exclude` | yes | yes |
//! | [`Glob::url`] | project sources | only `**` | yes |
//! | [`Glob::path`] | Git directory generators, project kinds | no | no |
//! | [`Glob::doublestar`] | value files, Git file generators with the new globbing | only `**/` | yes |
//! | [`Glob::pathspec`] | Git file generators by default | yes | no |

mod parse;

use parse::Dialect;

/// A compiled pattern.
#[derive(Clone, Debug)]
pub struct Glob {
    /// `None` if the pattern is malformed.
    parts: Option<Vec<Part>>,
    /// gobwas tests `prefix**suffix` at each end separately, so `a/**/b` matches `a/b`.
    ends: Option<(String, String)>,
}

#[derive(Clone, Debug)]
enum Part {
    Char(char),
    /// One character: `?` and `[a-z]`.
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
    /// Any run of characters.
    Run {
        crosses_slash: bool,
    },
    OneOf(Vec<Vec<Part>>),
}

impl Glob {
    /// A pattern of `github.com/gobwas/glob`, with no separator.
    pub fn plain(pattern: &str) -> Glob {
        Glob::new(pattern, Dialect::Plain)
    }

    /// A pattern of `github.com/gobwas/glob`, with `/` as the separator.
    pub fn url(pattern: &str) -> Glob {
        Glob::new(pattern, Dialect::Url)
    }

    /// A pattern of Go's `path.Match`.
    pub fn path(pattern: &str) -> Glob {
        Glob::new(pattern, Dialect::Path)
    }

    /// A pattern of `github.com/bmatcuk/doublestar`.
    pub fn doublestar(pattern: &str) -> Glob {
        Glob::new(pattern, Dialect::Doublestar)
    }

    /// An argument of `git ls-files`, which also matches everything in a folder that it names.
    pub fn pathspec(pattern: &str) -> Glob {
        let pattern = pattern.trim_start_matches("./");
        let anything = Part::Run {
            crosses_slash: true,
        };
        let folder = pattern.trim_end_matches('/');
        if matches!(folder, "" | ".") {
            return Glob {
                parts: Some(vec![anything]),
                ends: None,
            };
        }
        let inside = folder.chars().chain(['/']).map(Part::Char);
        let mut choices = vec![
            inside.chain([anything]).collect(),
            pattern.chars().map(Part::Char).collect(),
        ];
        choices.extend(parse::parse(pattern, Dialect::Pathspec));
        Glob {
            parts: Some(vec![Part::OneOf(choices)]),
            ends: None,
        }
    }

    fn new(pattern: &str, dialect: Dialect) -> Glob {
        let parts = parse::parse(pattern, dialect);
        let is_gobwas = matches!(dialect, Dialect::Plain | Dialect::Url);
        let ends = parts.as_deref().filter(|_| is_gobwas).and_then(ends);
        Glob { parts, ends }
    }

    /// Whether the pattern is well formed.
    pub fn is_valid(&self) -> bool {
        self.parts.is_some()
    }

    /// Whether the pattern matches all of `text`. It takes time in the product of their lengths.
    pub fn matches(&self, text: &str) -> bool {
        if let Some((prefix, suffix)) = &self.ends {
            return text.starts_with(prefix) && text.ends_with(suffix);
        }
        let Some(parts) = &self.parts else {
            return false;
        };
        let mut parts = parts.as_slice();
        let mut rest = text.chars();
        while let [Part::Char(expected), others @ ..] = parts {
            if rest.next() != Some(*expected) {
                return false;
            }
            parts = others;
        }
        if parts.is_empty() {
            return rest.next().is_none();
        }
        let text: Vec<char> = rest.collect();
        let mut reached = vec![false; text.len() + 1];
        reached[0] = true;
        advance(parts, &text, &mut reached);
        reached[text.len()]
    }
}

/// The text before and after a run of anything, if the pattern holds nothing else.
fn ends(parts: &[Part]) -> Option<(String, String)> {
    let letter = |part: &Part| match part {
        Part::Char(c) => Some(*c),
        _ => None,
    };
    let text = |parts: &[Part]| parts.iter().map(letter).collect::<Option<String>>();
    let is_anything = |part: &Part| matches!(part, Part::Run { crosses_slash } if *crosses_slash);
    let run = parts.iter().position(is_anything)?;
    text(&parts[..run]).zip(text(&parts[run + 1..]))
}

/// Moves the set of reached positions in `text` past `parts`.
fn advance(parts: &[Part], text: &[char], reached: &mut [bool]) {
    for part in parts {
        match part {
            Part::Char(expected) => step(text, reached, |c| c == *expected),
            Part::Class { ranges, negated } => step(text, reached, |c| {
                ranges.iter().any(|(low, high)| (*low..=*high).contains(&c)) != *negated
            }),
            Part::Run { crosses_slash } => {
                for (at, c) in text.iter().enumerate() {
                    reached[at + 1] |= reached[at] && (*crosses_slash || *c != '/');
                }
            }
            Part::OneOf(choices) => {
                let before = reached.to_vec();
                reached.fill(false);
                for choice in choices {
                    let mut after = before.clone();
                    advance(choice, text, &mut after);
                    reached.iter_mut().zip(after).for_each(|(r, a)| *r |= a);
                }
            }
        }
    }
}

fn step(text: &[char], reached: &mut [bool], accepts: impl Fn(char) -> bool) {
    for (at, c) in text.iter().enumerate().rev() {
        reached[at + 1] = reached[at] && accepts(*c);
    }
    reached[0] = false;
}

/// Whether `text` holds a character that is special in some dialect.
pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '[', '{', '\\'])
}

/// The deepest folder that holds everything a path pattern can match; empty for the root.
pub fn fixed_folder(pattern: &str) -> &str {
    let pattern = pattern.trim_start_matches("./");
    let fixed = pattern.split(['*', '?', '[', '{', '\\']).next();
    let folder = fixed.and_then(|fixed| fixed.rsplit_once('/'));
    folder.map_or("", |(folder, _)| folder)
}
