//! What looks like a credential: by its name, by its form, or by its place in a URL.

use std::borrow::Cow;

use crate::{Str, Value};

/// How well-known tokens start, and the fewest characters that follow.
const PREFIXES: [(&str, usize); 11] = [
    ("ghp_", 20),
    ("gho_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("ghr_", 20),
    ("github_pat_", 20),
    ("glpat-", 16),
    ("xoxb-", 16),
    ("xoxp-", 16),
    ("hvs.", 20),
    ("AKIA", 16),
];

/// How the name of a credential ends, in lower case and without separators.
const NAMES: [&str; 14] = [
    "password",
    "passwd",
    "passphrase",
    "token",
    "apikey",
    "privatekey",
    "secretkey",
    "accesskey",
    "licensekey",
    "encryptionkey",
    "clientsecret",
    "webhooksecret",
    "cookiesecret",
    "bindpw",
];

/// Words of keys below which even a number may be a secret.
const HINTS: &str = "args auth code codes command credential credentials data key keys otp pin pins pw pwd \
    salt seed";
const HINTS_WITHIN: [&str; 4] = ["pass", "secret", "token", "apikey"];

fn squeezed(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.'], "")
}

/// Whether a variable, an option or a setting is a credential. `TOKEN_FILE` only says where one is.
pub fn is_name(name: &str) -> bool {
    let name = squeezed(name);
    name.ends_with("secret") || NAMES.iter().any(|end| name.ends_with(end))
}

/// Like [`is_name`], for a key of a manifest or of a chart's values, where many only name a Secret.
pub fn is_key(key: &str) -> bool {
    let name = squeezed(key);
    let is_reference = name.contains("existing") || name.ends_with("serviceaccounttoken");
    !is_reference && NAMES.iter().any(|end| name.ends_with(end))
}

/// Whether one word of a key, in lower case, is reason enough to hide its value. Too wide to refuse by.
pub fn is_hint(word: &str) -> bool {
    HINTS.split(' ').any(|hint| hint == word)
        || HINTS_WITHIN.iter().any(|part| word.contains(part))
        || is_name(word)
}

/// Whether `text` is a value itself, and no reference to one.
pub fn is_literal(text: &str) -> bool {
    let references = ["$", "{{", "<path:", "ref+", "vault:", "ENC[", "/"];
    !matches!(text, "" | "true" | "false") && !references.iter().any(|it| text.starts_with(it))
}

/// Whether a line such as `--password=x` or `token: x` sets a credential.
pub fn is_assignment(line: &str) -> bool {
    let sets = |(key, value): (&str, &str)| {
        is_key(key.trim().trim_matches('"')) && is_literal(value.trim().trim_matches(['"', '\'']))
    };
    let mut pairs = line
        .split([' ', '&', ';'])
        .filter_map(|it| it.split_once('='));
    pairs.any(sets)
        || line
            .split_once(": ")
            .or(line.split_once(" = "))
            .is_some_and(sets)
}

/// Whether a line has a well-known token, a private key or a URL with a password in it.
pub fn holds_token(line: &str) -> bool {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let is_token = |word: &str| {
        let long_enough = |(prefix, least): &(&str, usize)| {
            (word.strip_prefix(prefix)).is_some_and(|rest| rest.len() >= *least)
        };
        PREFIXES.iter().any(long_enough)
    };
    let has_password = |after_scheme: &str| {
        let login = Address::of(after_scheme.split(' ').next().unwrap_or_default()).login;
        (login.and_then(|login| login.split_once(':'))).is_some_and(|(_, it)| is_literal(it))
    };
    holds_private_key(line)
        || line.contains("hooks.slack.com/services/")
        || line.split(|c| !is_part(c)).any(is_token)
        || line.split("://").skip(1).any(has_password)
}

/// Whether `text` has a private key in PEM.
pub fn holds_private_key(text: &str) -> bool {
    text.contains("PRIVATE KEY-----")
}

/// The entries of a Secret, or of a template for one.
pub fn secret_data(secret: &Value) -> impl Iterator<Item = &(Str, Value)> {
    let parts = ["data", "stringData"].into_iter();
    parts.flat_map(|part| secret[part].entries())
}

/// The keys for which an object has a value, if it is a Secret.
pub fn filled_keys(object: &Value) -> Vec<&str> {
    let is_secret = object["kind"] == "Secret" && object["apiVersion"] == "v1";
    let filled = secret_data(object).filter(|(_, it)| is_secret && !it.is_null() && *it != "");
    filled.map(|(key, _)| key.as_str()).collect()
}

/// A URL or a Git address, cut around its login.
pub struct Address<'a> {
    /// What comes before `://`.
    pub scheme: Option<&'a str>,
    /// What comes before `@`: a user, a token, or `user:password`.
    pub login: Option<&'a str>,
    /// The host, and all after it.
    pub place: &'a str,
}

impl<'a> Address<'a> {
    /// As a client reads it: an `@` in the path ends no login.
    pub fn of(url: &'a str) -> Address<'a> {
        Address::cut(url, |rest| rest.split('/').next().unwrap_or_default())
    }

    /// With all up to the last `@` as the login, since a password may have a `/` in it.
    pub fn widest(url: &'a str) -> Address<'a> {
        Address::cut(url, |rest| rest)
    }

    fn cut(url: &'a str, reach: fn(&str) -> &str) -> Address<'a> {
        let parts = url.split_once("://");
        let rest = parts.map_or(url, |(_, rest)| rest);
        let login = reach(rest).rsplit_once('@').map(|(login, _)| login);
        Address {
            scheme: parts.map(|(scheme, _)| scheme),
            login,
            place: &rest[login.map_or(0, |login| login.len() + 1)..],
        }
    }
}

/// The URL to store: CI checkouts often carry a token in theirs. An SSH user is no secret, and is needed.
pub fn without_login(url: &str) -> String {
    let address = Address::of(url);
    match (address.scheme, address.login) {
        (Some("ssh"), Some(login)) => {
            let user = login.split(':').next().unwrap_or_default();
            format!("ssh://{user}@{}", address.place)
        }
        (Some(scheme), Some(_)) => format!("{scheme}://{}", address.place),
        _ => url.to_owned(),
    }
}

/// The text to show: each URL in it has `…` for its login and its query.
pub fn redacted(text: &str) -> Cow<'_, str> {
    if !text.contains("://") {
        return text.into();
    }
    let clean = |word: &str| {
        let address = Address::widest(word);
        let Some(scheme) = address.scheme else {
            return word.to_owned();
        };
        let login = match address.login {
            Some("git") => "git@",
            Some(_) => "…@",
            None => "",
        };
        match address.place.split_once(['?', '#']) {
            Some((place, _)) => format!("{scheme}://{login}{place}?…"),
            None => format!("{scheme}://{login}{}", address.place),
        }
    };
    Vec::from_iter(text.split(' ').map(clean)).join(" ").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_credential_is_taken_from_a_url() {
        assert_eq!(without_login("https://a:b@h/x@y"), "https://h/x@y");
        assert_eq!(without_login("ssh://git@h/x"), "ssh://git@h/x");
        assert_eq!(without_login("ssh://git:b@h/x"), "ssh://git@h/x");
        assert_eq!(without_login("git@h:x"), "git@h:x");
        assert_eq!(redacted("at https://a:b/c@h/x?d"), "at https://…@h/x?…");
    }

    #[test]
    fn a_key_may_name_a_secret_and_a_variable_may_not() {
        for name in [
            "AWS_SECRET_ACCESS_KEY",
            "--api-key",
            "bindPW",
            "clientSecret",
        ] {
            assert!(is_name(name) && is_key(name), "{name}");
        }
        for name in ["githubConfigSecret", "existingToken"] {
            assert!(is_name(name) && !is_key(name), "{name}");
        }
        assert!(!is_name("TOKEN_FILE") && !is_name("SECRET_NAME"));
    }
}
