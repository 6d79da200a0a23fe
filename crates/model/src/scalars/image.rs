//! Image references, after the grammar of github.com/distribution/reference.

use crate::{Checked, invalid};

text! {
    /// A container image: `registry/name:tag`, `registry/name@sha256:…`, or both.
    Image => image;
}

impl Image {
    /// The name, the tag and the digest of a reference.
    pub fn parts(text: &str) -> (&str, Option<&str>, Option<&str>) {
        let (tagged, digest) = text
            .split_once('@')
            .map_or((text, None), |(tagged, digest)| (tagged, Some(digest)));
        match tagged.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag), digest),
            _ => (tagged, None, digest),
        }
    }
}

fn image(text: &str) -> Checked {
    let (name, tag, digest) = Image::parts(text);
    let path = match name.split_once('/') {
        Some((host, path)) if is_host(host) => path,
        _ => name,
    };
    let cause = if text.contains("://") {
        "it has a URL scheme"
    } else if name.len() > 255 || !path.split('/').all(is_component) {
        "its name must be lower-case letters and digits, joined by `/`, `.`, `_` or `-`"
    } else if !tag.is_none_or(is_tag) {
        "its tag must be 1 to 128 letters, digits, `_`, `.` or `-`"
    } else if !digest.is_none_or(is_digest) {
        "its digest must be `sha256:` and 64 hex digits"
    } else {
        return Ok(());
    };
    invalid(
        format!(
            "this is not a valid image, so every pod would fail with InvalidImageName: {cause}"
        ),
        r#"write it like "ghcr.io/actions/actions-runner:latest""#,
    )
}

fn is_host(text: &str) -> bool {
    let (host, port) = match text.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => (host, port),
        _ => (text, "0"),
    };
    let label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let ipv6 = host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'));
    port.parse::<u16>().is_ok()
        && (host.split('.').all(label)
            || ipv6.is_some_and(|address| address.parse::<std::net::Ipv6Addr>().is_ok()))
}

fn is_component(text: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let separator =
        |run: &str| matches!(run, "." | "_" | "__") || run.bytes().all(|byte| byte == b'-');
    text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.split(alphanumeric).all(separator)
}

fn is_tag(text: &str) -> bool {
    (1..=128).contains(&text.len())
        && !text.starts_with(['.', '-'])
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

fn is_digest(text: &str) -> bool {
    [("sha256:", 64), ("sha384:", 96), ("sha512:", 128)]
        .iter()
        .any(|(algorithm, length)| {
            text.strip_prefix(algorithm).is_some_and(|hex| {
                hex.len() == *length
                    && hex
                        .bytes()
                        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            })
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references() {
        let digest = format!("a/b:1@sha256:{}", "f".repeat(64));
        for good in [
            "busybox",
            "docker:28-dind",
            "localhost:5000/a/b",
            "Registry.io/a__b--c:V1.0_x",
            "[::1]:5000/a",
            &digest,
        ] {
            assert_eq!(image(good), Ok(()), "{good}");
        }
        for bad in [
            "",
            "a:",
            ":1",
            "A",
            "ghcr.io/Acme/a",
            "a//b",
            "a b",
            "a:-1",
            "a..b",
            "a@sha256:abc",
            "https://a/b",
            "a:1:2",
        ] {
            assert!(image(bad).is_err(), "{bad:?}");
        }
    }
}
