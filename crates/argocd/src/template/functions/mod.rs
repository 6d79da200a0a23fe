//! The functions of Sprig 3.3 and of Argo CD that templates may call.
//!
//! The common ones are evaluated. A set that calls another is valid, but is not expanded.

pub(super) mod budget;
mod collections;
mod numbers;
mod strings;

use std::sync::{Arc, LazyLock};

use gotmpl::{FuncMap, TemplateError, Value as Go, ValueFunc};
pub(crate) use strings::sanitize_name;

use super::go::MAX_OUTPUT;

/// Built into Go, and left to the library.
const BUILT_IN: &str = "and call eq ge gt le len lt ne not or";

/// Those that use the clock, randomness or cryptography, change their arguments, or are rare.
const NOT_EVALUATED: &str = "\
    abbrev abbrevboth add1f addf adler32sum ago b32dec b32enc b64dec b64enc bcrypt buildCustomCert \
    camelcase ceil chunk clean date dateInZone dateModify date_in_zone date_modify decryptAES \
    deepEqual derivePassword divf duration durationRound encryptAES floor genCA genCAWithKey \
    genPrivateKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey hello \
    htmlDate htmlDateInZone htpasswd initials isAbs kebabcase maxf merge mergeOverwrite minf mulf \
    mustChunk mustDateModify mustMerge mustMergeOverwrite mustRegexFind mustRegexFindAll \
    mustRegexMatch mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit mustSlice mustToDate \
    must_date_modify now osBase osClean osDir osExt osIsAbs plural randAlpha randAlphaNum randAscii \
    randBytes randInt randNumeric regexFind regexFindAll regexMatch regexQuoteMeta regexReplaceAll \
    regexReplaceAllLiteral regexSplit round semver semverCompare seq set sha1sum sha256sum sha512sum \
    shuffle snakecase splitn subf swapcase toDate toDecimal typeIs typeIsLike typeOf unixEpoch unset \
    untilStep untitle urlJoin urlParse uuidv4 values wrap wrapWith";

/// Why a function gives no value.
enum Failure {
    /// It fails in Go too.
    Fails(String),
    /// Go gives a value that is not worked out here.
    Unknown,
    /// It passes a limit.
    TooLarge,
}

type Outcome<T = Go> = Result<T, Failure>;

/// A function's names, its number of arguments (`None` for any) and its body.
type Function = (&'static str, Option<usize>, fn(&[Go]) -> Outcome);

static FUNCTIONS: LazyLock<FuncMap> = LazyLock::new(|| {
    let mut functions = FuncMap::new();
    let all = [
        strings::FUNCTIONS,
        collections::FUNCTIONS,
        numbers::FUNCTIONS,
    ];
    for &(names, count, body) in all.into_iter().flatten() {
        for name in names.split(' ') {
            let function: ValueFunc = Arc::new(move |arguments| {
                let outcome = match count {
                    Some(count) if count != arguments.len() => {
                        fails(format!("takes {count} arguments, not {}", arguments.len()))
                    }
                    _ => budget::call(body, arguments),
                };
                outcome.map_err(|failure| match failure {
                    Failure::Fails(why) => TemplateError::Exec(format!("`{name}` {why}")),
                    Failure::Unknown => TemplateError::UndefinedFunction(name.to_owned()),
                    Failure::TooLarge => TemplateError::Write,
                })
            });
            functions.insert(name.to_owned(), function);
        }
    }
    functions
});

/// Those of `names` that are evaluated here.
pub(super) fn library(names: &[String]) -> FuncMap {
    let found = names
        .iter()
        .filter_map(|name| FUNCTIONS.get_key_value(name));
    found
        .map(|(name, function)| (name.clone(), function.clone()))
        .collect()
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let others = BUILT_IN.split(' ').chain(NOT_EVALUATED.split(' '));
    FUNCTIONS.keys().map(String::as_str).chain(others)
}

pub(super) fn exists(name: &str) -> bool {
    FUNCTIONS.contains_key(name) || names().any(|known| known == name)
}

fn fails<T>(why: impl Into<String>) -> Outcome<T> {
    Err(Failure::Fails(why.into()))
}

fn wrong<T>(wanted: &str, found: &Go) -> Outcome<T> {
    let found = match found {
        Go::Nil => "a missing value",
        Go::Bool(_) => "a boolean",
        Go::Float(_) => "a float (every number in a parameter is one; `int` converts it)",
        Go::String(_) => "a string",
        Go::List(_) => "a list",
        Go::Map(_) => "a map",
        _ => "an integer",
    };
    fails(format!("takes {wanted}, not {found}"))
}

fn text(argument: &Go) -> Outcome<&str> {
    argument
        .as_str()
        .map_or_else(|| wrong("a string", argument), Ok)
}

fn integer(argument: &Go) -> Outcome<i64> {
    match argument {
        Go::Int(number) => Ok(*number),
        _ => wrong("an integer", argument),
    }
}

/// How many times to repeat something of `size` bytes, if the result is small enough to build.
fn repeats(argument: &Go, size: usize) -> Outcome<usize> {
    let Ok(count) = usize::try_from(integer(argument)?) else {
        return fails("takes a count of zero or more");
    };
    match count.saturating_mul(size.max(1)) <= MAX_OUTPUT {
        true => Ok(count),
        false => Err(Failure::TooLarge),
    }
}

fn string(text: impl AsRef<str>) -> Outcome {
    match text.as_ref() {
        text if text.len() > MAX_OUTPUT => Err(Failure::TooLarge),
        text => Ok(Go::String(text.into())),
    }
}
