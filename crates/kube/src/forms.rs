//! The forms that a string or a port may have to take (`pkg/util/validation` in apimachinery).

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use argosmith_model::{Cron, EnvName, LabelKey, LabelValue, Name, ObjectName, TimeZone};

use crate::at::{At, Sort};

/// What a string in the form is, how to write one, and the test.
type Form = (&'static str, &'static str, fn(&str) -> bool);

const LABEL: &str =
    "use at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end";

/// The form that `data/constraints.txt` calls `name`.
pub fn named(name: &str) -> Option<Form> {
    Some(match name {
        "name" => (
            "a valid name",
            "use at most 63 lower-case letters and digits, with `-` between them",
            |it| Name::CHECK(it).is_ok(),
        ),
        "service-name" => (
            "a valid name for a Service",
            "use at most 63 lower-case letters and digits, with `-` between them, and start with a letter",
            |it| Name::CHECK(it).is_ok() && it.starts_with(char::is_alphabetic),
        ),
        "subdomain" => (
            "a valid name",
            "use at most 253 lower-case letters and digits, with `-` or `.` between them",
            is_subdomain,
        ),
        "segment" => ("a valid name", "leave out `/` and `%`", |it| {
            !matches!(it, "." | "..") && !it.contains(['/', '%'])
        }),
        "host" => (
            "a host name",
            "use a lower-case DNS name with no scheme, port or path; only its first label may be `*`",
            |it| is_subdomain(it.strip_prefix("*.").unwrap_or(it)),
        ),
        "label-key" => (
            "a valid label key",
            "use at most 63 letters, digits, `-`, `_` and `.`, after an optional lower-case `example.com/`",
            |it| LabelKey::CHECK(it).is_ok(),
        ),
        "annotation-key" => (
            "a valid annotation key",
            "use at most 63 letters, digits, `-`, `_` and `.`, after an optional `example.com/`",
            |it| LabelKey::CHECK(&it.to_lowercase()).is_ok(),
        ),
        "label-value" => ("a valid label value", LABEL, |it| {
            LabelValue::CHECK(it).is_ok()
        }),
        "data-key" => (
            "a valid key",
            "use at most 253 letters, digits, `-`, `_` and `.`",
            |it| (1..=253).contains(&it.len()) && it != "." && !it.starts_with("..") && is_word(it),
        ),
        "variable" => (
            "a valid variable name",
            "leave out `=` and what is not ASCII",
            |it| EnvName::CHECK(&it.replace(' ', "_")).is_ok(),
        ),
        "strict-variable" => (
            "a valid variable name",
            "use letters, digits, `-`, `_` and `.`, and start with no digit",
            |it| is_word(it) && !it.starts_with(|c: char| c.is_ascii_digit()),
        ),
        "header" => (
            "a valid name for a header",
            "use letters, digits and `-`",
            |it| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'),
        ),
        "port" => (
            "a port's number or name",
            "use a number from 1 to 65535 without quotes, or a name of at most 15 lower-case letters, digits and `-`",
            is_port_name,
        ),
        "port-name" => (
            "a valid name for a port",
            "use at most 15 lower-case letters, digits and `-`, with a letter among them",
            is_port_name,
        ),
        "percent" => (
            "a count or a percentage",
            "write a number without quotes, or a string like \"25%\"",
            |it| percent(it).is_some(),
        ),
        "share" => (
            "a count or a percentage up to 100%",
            "write a number without quotes, or a string like \"25%\"",
            |it| percent(it).is_some_and(|it| it <= 100),
        ),
        "ip" => ("an IP address", "write one like \"10.0.0.1\"", is_ip),
        "cidr" => (
            "a range of addresses",
            "write one like \"10.0.0.0/16\"",
            |it| cidr(it.trim()).is_some(),
        ),
        "relative-path" => (
            "a path that stays inside its volume",
            "leave out `..` and the leading `/`",
            |it| !it.starts_with('/') && !climbs(it),
        ),
        "host-path" => ("a path without `..`", "write the path in full", |it| {
            !climbs(it)
        }),
        "absolute-path" => ("an absolute path", "start it with `/`", |it| {
            it.starts_with('/')
        }),
        "json-path" => ("a path into the object", "start it with `.`", |it| {
            it.starts_with('.')
        }),
        "schedule" => (
            "a cron schedule",
            "write five fields, like \"0 8 * * mon-fri\"",
            is_schedule,
        ),
        "time-zone" => (
            "a time zone",
            "use a name from the IANA database, like \"Europe/Berlin\"",
            |it| TimeZone::CHECK(it).is_ok(),
        ),
        _ => return None,
    })
}

/// Holds a value to a form. A number is held to it only where a port, a count or a percentage is meant.
pub fn check(form: &str, at: &At<'_>) {
    let Some((what, help, test)) = named(form) else {
        return;
    };
    let fits = match at.as_i64() {
        Some(number) if form == "port" => (1..=65535).contains(&number),
        Some(number) => number >= 0,
        None => at.as_str().is_none_or(test),
    };
    if !fits {
        at.refuse(format!("is not {what}"), help);
    }
}

/// Holds the key of the entry `at` to a form.
pub fn check_key(form: &str, key: &str, at: &At<'_>) {
    if let Some((what, help, _)) = named(form).filter(|(_, _, test)| !test(key)) {
        at.report(
            Sort::Invalid,
            format!("the key of {} is not {what}", at.name()),
            help,
        );
    }
}

/// Holds a value to OpenAPI's `format`. As to the API server, an unknown one is no limit.
pub fn check_format(format: &str, at: &At<'_>) {
    let (fits, what) = match (format, at.as_str()) {
        ("int32", _) => (
            at.as_i64().is_none_or(|it| i32::try_from(it).is_ok()),
            "an integer of 32 bits",
        ),
        ("byte", Some(text)) => (base64_length(text).is_some(), "base64"),
        ("date-time" | "datetime", Some(text)) => {
            (is_time(text), "a time like \"2030-01-31T08:00:00Z\"")
        }
        ("ipv4", Some(text)) => (is_ip(text) && text.contains('.'), "an IPv4 address"),
        ("ipv6", Some(text)) => (text.parse::<Ipv6Addr>().is_ok(), "an IPv6 address"),
        ("cidr", Some(text)) => (cidr(text).is_some(), "a range like \"10.0.0.0/16\""),
        ("duration", Some(text)) => (
            text.contains(|c: char| c.is_ascii_digit()),
            "a duration like \"90s\"",
        ),
        _ => return,
    };
    if !fits {
        let help = match at.object()["kind"] == "Secret" {
            true => "encode it, or put plain text under `stringData`".into(),
            false => format!("write it as {what}"),
        };
        at.refuse(format!("is not {what}"), help);
    }
}

pub fn is_subdomain(text: &str) -> bool {
    ObjectName::CHECK(text).is_ok()
}

fn is_word(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_port_name(text: &str) -> bool {
    text.len() <= 15
        && Name::CHECK(text).is_ok()
        && text.contains(char::is_alphabetic)
        && !text.contains("--")
}

fn climbs(path: &str) -> bool {
    path.split('/').any(|part| part == "..")
}

fn percent(text: &str) -> Option<u64> {
    let digits = text.strip_suffix('%').filter(|it| !it.starts_with('+'))?;
    digits.parse().ok()
}

/// Kubernetes lets the parts of an IPv4 address start with zeros.
fn ip(text: &str) -> Option<IpAddr> {
    let parts = text.split('.').map(|part| part.parse::<u8>().ok());
    let parts = parts
        .collect::<Option<Vec<_>>>()
        .and_then(|it| <[u8; 4]>::try_from(it).ok());
    parts
        .map(|it| Ipv4Addr::from(it).into())
        .or(text.parse().ok())
}

pub fn is_ip(text: &str) -> bool {
    ip(text).is_some()
}

/// A range's address, with its first bit as the highest, and how many bits are fixed.
pub fn cidr(text: &str) -> Option<(u128, u32)> {
    let (address, bits) = text.split_once('/')?;
    let (address, most) = match ip(address)? {
        IpAddr::V4(address) => (u128::from(address.to_bits()) << 96, 32),
        IpAddr::V6(address) => (address.to_bits(), 128),
    };
    Some((address, bits.parse().ok().filter(|bits| *bits <= most)?))
}

/// How many bytes it stands for, if it is base64.
pub fn base64_length(text: &str) -> Option<usize> {
    let text = text.replace(['\r', '\n'], "");
    let letters = text.trim_end_matches('=');
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let fits = text.len().is_multiple_of(4)
        && text.len() - letters.len() <= 2
        && letters.bytes().all(is_letter);
    fits.then_some(letters.len() * 3 / 4)
}

fn is_time(text: &str) -> bool {
    let digit = |c: char| {
        if c.is_ascii_digit() {
            '0'
        } else {
            c.to_ascii_uppercase()
        }
    };
    let shape = String::from_iter(text.chars().map(digit));
    let zone = shape
        .strip_prefix("0000-00-00T00:00:00")
        .map(|it| it.trim_start_matches(['.', '0']));
    matches!(zone, Some("Z" | "+00:00" | "-00:00"))
}

fn is_schedule(text: &str) -> bool {
    let zoned = text
        .split_once(' ')
        .filter(|(zone, _)| zone.contains("TZ="));
    let text = zoned.map_or(text, |(_, rest)| rest.trim());
    match text.strip_prefix('@') {
        Some("yearly" | "annually" | "monthly" | "weekly" | "daily" | "midnight" | "hourly") => {
            true
        }
        Some(other) => other.starts_with("every "),
        None => Cron::parse(text).is_ok(),
    }
}
