//! Functions on strings.

use std::collections::HashSet;
use std::sync::Arc;

use gotmpl::Value as Go;

use super::{Failure, Function, Outcome, budget, fails, integer, repeats, string, text, wrong};
use crate::template::params::from_go;

pub(super) const FUNCTIONS: &[Function] = &[
    ("normalize", Some(1), |a| {
        string(sanitize_name(text(&a[0])?))
    }),
    ("slugify", None, slugify),
    ("printf", None, printf),
    ("print", None, |a| built_in("print", a)),
    ("println", None, |a| built_in("println", a)),
    ("html", None, |a| built_in("html", a)),
    ("js", None, |a| built_in("js", a)),
    ("urlquery", None, |a| built_in("urlquery", a)),
    ("lower", Some(1), |a| string(text(&a[0])?.to_lowercase())),
    ("upper", Some(1), |a| string(text(&a[0])?.to_uppercase())),
    ("title", Some(1), |a| string(title(text(&a[0])?))),
    ("trim", Some(1), |a| string(text(&a[0])?.trim())),
    ("trimAll trimall", Some(2), |a| {
        let cut: HashSet<char> = text(&a[0])?.chars().collect();
        string(text(&a[1])?.trim_matches(|c| cut.contains(&c)))
    }),
    ("trimPrefix", Some(2), |a| {
        let whole = text(&a[1])?;
        string(whole.strip_prefix(text(&a[0])?).unwrap_or(whole))
    }),
    ("trimSuffix", Some(2), |a| {
        let whole = text(&a[1])?;
        string(whole.strip_suffix(text(&a[0])?).unwrap_or(whole))
    }),
    ("nospace", Some(1), |a| {
        string(text(&a[0])?.replace(char::is_whitespace, ""))
    }),
    ("replace", Some(3), |a| {
        replace(text(&a[2])?, text(&a[0])?, text(&a[1])?)
    }),
    ("repeat", Some(2), |a| {
        let unit = text(&a[1])?;
        string(unit.repeat(repeats(&a[0], unit.len())?))
    }),
    ("trunc", Some(2), |a| {
        let (count, whole) = (integer(&a[0])?, text(&a[1])?);
        let kept =
            usize::try_from(count.unsigned_abs()).map_or(whole.len(), |n| n.min(whole.len()));
        match count < 0 {
            true => bytes(whole, whole.len() - kept, whole.len()),
            false => bytes(whole, 0, kept),
        }
    }),
    ("substr", Some(3), |a| {
        let whole = text(&a[2])?;
        let end = usize::try_from(integer(&a[1])?).map_or(whole.len(), |end| end.min(whole.len()));
        bytes(whole, usize::try_from(integer(&a[0])?).unwrap_or(0), end)
    }),
    ("contains", Some(2), |a| {
        Ok(Go::Bool(text(&a[1])?.contains(text(&a[0])?)))
    }),
    ("hasPrefix", Some(2), |a| {
        Ok(Go::Bool(text(&a[1])?.starts_with(text(&a[0])?)))
    }),
    ("hasSuffix", Some(2), |a| {
        Ok(Go::Bool(text(&a[1])?.ends_with(text(&a[0])?)))
    }),
    ("indent", Some(2), |a| indent(a, "")),
    ("nindent", Some(2), |a| indent(a, "\n")),
    ("toString", Some(1), |a| string(a[0].to_string())),
    ("cat", None, |a| joined(a, " ", str::to_owned)),
    ("squote", None, |a| {
        joined(a, " ", |word| format!("'{word}'"))
    }),
    ("quote", None, |a| {
        joined(a, " ", |word| from_go(&Go::String(word.into())).to_string())
    }),
    ("join", Some(2), |a| match &a[1] {
        Go::List(items) => joined(items, text(&a[0])?, str::to_owned),
        _ => joined(&a[1..], "", str::to_owned),
    }),
    ("splitList", Some(2), |a| Ok(Go::List(split(a)?.into()))),
    ("split", Some(2), |a| {
        let parts = split(a)?.into_iter().enumerate();
        Ok(Go::Map(Arc::new(
            parts
                .map(|(index, part)| (format!("_{index}").into(), part))
                .collect(),
        )))
    }),
    ("base", Some(1), |a| {
        string(clean_path(&a[0])?.rsplit('/').next().unwrap_or_default())
    }),
    ("dir", Some(1), |a| {
        match clean_path(&a[0])?.rsplit_once('/') {
            Some(("", _)) => string("/"),
            Some((folder, _)) => string(folder),
            None => string("."),
        }
    }),
    ("ext", Some(1), |a| {
        let name = text(&a[0])?.rsplit('/').next().unwrap_or_default();
        string(name.rfind('.').map_or("", |dot| &name[dot..]))
    }),
    ("fail", Some(1), |a| {
        fails(format!("was called: {}", text(&a[0])?))
    }),
];

/// Argo CD's `SanitizeName`: the text as a DNS name.
pub(crate) fn sanitize_name(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '.';
    let lower = name.chars().filter_map(|c| c.to_lowercase().next());
    let name: String = lower
        .map(|c| if is_allowed(c) { c } else { '-' })
        .take(253)
        .collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// `slugify [LENGTH [AT_A_WORD]] NAME`.
fn slugify(arguments: &[Go]) -> Outcome {
    let Some((name, options)) = arguments.split_last() else {
        return string("");
    };
    let longest = options.first().map_or(Ok(50), integer)?;
    let longest = usize::try_from(longest)
        .ok()
        .filter(|n| *n > 0)
        .ok_or(Failure::Unknown)?;
    let at_a_word = match options.get(1) {
        None => true,
        Some(Go::Bool(truth)) => *truth,
        Some(other) => return wrong("a boolean", other),
    };
    let mut name = sanitize_name(text(name)?);
    if !at_a_word {
        name.truncate(longest);
    }
    let words: Vec<_> = name
        .split(['-', '.'])
        .filter(|word| !word.is_empty())
        .collect();
    let slug = words.join("-");
    match slug.get(..=longest) {
        Some(head) => string(&head[..head.rfind('-').unwrap_or(longest)]),
        None => string(slug),
    }
}

/// The built-in `printf`, except that `%d` refuses a float as it does in Go.
fn printf(arguments: &[Go]) -> Outcome {
    let Some((format, values)) = arguments.split_first() else {
        return fails("takes a format");
    };
    let (mut rest, mut strict, mut next) = (text(format)?, String::new(), values.iter());
    while let Some((before, after)) = rest.split_once('%') {
        let Some((at, verb)) = after
            .char_indices()
            .find(|(_, c)| !"+-# .0123456789".contains(*c))
        else {
            break;
        };
        if matches!(verb, '*' | '[') {
            return Err(Failure::Unknown);
        }
        let (flags, end) = (&after[..at], at + verb.len_utf8());
        // A width applies to each item of a list.
        if flags
            .split(|c: char| !c.is_ascii_digit())
            .any(|number| number.len() > 3)
        {
            return Err(Failure::TooLarge);
        }
        let is_float = verb != '%' && matches!(next.next(), Some(Go::Float(_)));
        strict += &match verb {
            'd' if is_float => format!("{before}%%!d(float64=%{flags}v)"),
            _ => format!("{before}%{flags}{verb}"),
        };
        rest = &after[end..];
    }
    built_in("printf", &[&[string(strict + rest)?], values].concat())
}

/// Calls the library's own function, which would otherwise escape the budget.
fn built_in(name: &str, arguments: &[Go]) -> Outcome {
    let reads: String = (0..arguments.len())
        .map(|at| format!(" (index . {at})"))
        .collect();
    match gotmpl::execute(
        &format!("{{{{{name}{reads}}}}}"),
        &Go::List(arguments.into()),
    ) {
        Ok(output) => string(output),
        Err(error) => fails(error.to_string()),
    }
}

fn title(text: &str) -> String {
    let mut titled = String::new();
    let mut in_word = false;
    for c in text.chars() {
        match in_word {
            true => titled.push(c),
            false => titled.extend(c.to_uppercase()),
        }
        in_word = c.is_alphanumeric() || c == '_';
    }
    titled
}

/// Go cuts strings by bytes, even inside a character.
fn bytes(whole: &str, start: usize, end: usize) -> Outcome {
    if start > end {
        return fails("starts past the end of its string");
    }
    string(whole.get(start..end).ok_or(Failure::Unknown)?)
}

fn replace(whole: &str, old: &str, new: &str) -> Outcome {
    repeats(&Go::Int(whole.matches(old).count() as i64), new.len())?;
    string(whole.replace(old, new))
}

fn indent(arguments: &[Go], first: &str) -> Outcome {
    let lines = text(&arguments[1])?;
    let padding = " ".repeat(repeats(&arguments[0], lines.split('\n').count())?);
    string(format!(
        "{first}{padding}{}",
        lines.replace('\n', &format!("\n{padding}"))
    ))
}

fn joined(items: &[Go], separator: &str, each: fn(&str) -> String) -> Outcome {
    let present = items.iter().filter(|item| !matches!(item, Go::Nil));
    let words: Vec<_> = present.map(|item| each(&item.to_string())).collect();
    budget::spend(words.len().saturating_mul(separator.len()))?;
    string(words.join(separator))
}

fn split(arguments: &[Go]) -> Outcome<Vec<Go>> {
    let (separator, whole) = (text(&arguments[0])?, text(&arguments[1])?);
    let parts = whole
        .split(separator)
        .filter(|part| !(separator.is_empty() && part.is_empty()));
    parts.map(string).collect()
}

/// A path that Go's `path.Clean` would leave as it is.
fn clean_path(argument: &Go) -> Outcome<&str> {
    let path = text(argument)?;
    let mut parts = path.strip_prefix('/').unwrap_or(path).split('/');
    match parts.any(|part| matches!(part, "" | "." | "..")) {
        true => Err(Failure::Unknown),
        false => Ok(path),
    }
}
