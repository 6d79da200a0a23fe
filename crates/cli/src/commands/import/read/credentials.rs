//! Finds credentials that are written inline, so that none is copied or printed.

use argosmith_model::credential::{holds_token, is_assignment, is_key, is_literal};
use argosmith_model::{Origin, Value};

use super::repo::embedded;

/// Where `value` first holds something that looks like a credential.
pub fn find(value: &Value) -> Option<Origin> {
    search("", value)
}

/// Like [`find`], for a value that stands under `key`.
pub fn search(key: &str, value: &Value) -> Option<Origin> {
    if let Some(text) = value.as_str() {
        if let Some(line) = text.lines().position(holds_token) {
            let line = if text.contains('\n') { line + 1 } else { 0 };
            return Some(value.origin.below(line as u32));
        }
        if text.contains('\n') || text.contains(": ") || text.starts_with('{') {
            return match embedded(value) {
                Ok(documents) if documents.iter().all(|it| it.as_str().is_none()) => {
                    documents.iter().find_map(find)
                }
                _ => (text.lines().any(is_assignment) || is_key(key) && is_literal(text))
                    .then_some(value.origin),
            };
        }
        return (is_key(key) && is_literal(text) || is_assignment(text)).then_some(value.origin);
    }
    if value.as_i64().is_some() && is_key(key) {
        return Some(value.origin);
    }
    if value["kind"] == "Secret" {
        let mut data = ["data", "stringData"].into_iter().map(|key| &value[key]);
        if let Some(data) = data.find(|data| !data.entries().is_empty()) {
            return Some(data.origin);
        }
    }
    // Variables and Helm parameters carry their name beside their value.
    let name = value["name"].text();
    let in_entry = |(inner, item): &(argosmith_model::Str, Value)| match inner.as_str() {
        "value" if name.ends_with("_SECRET") => search("password", item),
        "value" if !name.is_empty() => search(name, item),
        "value" => search(key, item),
        // In these places it names a key of a Secret.
        "secretKey" if value.get("remoteRef").is_some() => None,
        inner => search(inner, item),
    };
    (value.items().iter().find_map(find)).or_else(|| value.entries().iter().find_map(in_entry))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(yaml: &str) -> Option<u32> {
        let documents = argosmith_yaml::read_located(yaml, "f", Origin::NONE).unwrap();
        find(&documents[0]).map(|origin| origin.data().unwrap().line)
    }

    #[test]
    fn finds_credentials_by_name_and_by_shape() {
        assert_eq!(line("a: 1\nauth:\n  adminPassword: hunter2\n"), Some(3));
        assert_eq!(line("env:\n- name: NPM_TOKEN\n  value: abc\n"), Some(3));
        assert_eq!(line("values: |\n  a: 1\n  clientSecret: abc\n"), Some(3));
        assert_eq!(line("url: postgres://app:hunter2@db/x\n"), Some(1));
        assert_eq!(line("args: [--password=hunter2]\n"), Some(1));
        assert_eq!(line(&format!("x: ghp_{}\n", "a".repeat(36))), Some(1));
    }

    #[test]
    fn a_reference_is_not_a_credential() {
        for yaml in [
            "existingSecret: db\nsecretName: tls\ngithubConfigSecret: github\n",
            "clientSecret: $oidc:secret\npassword: ''\ntoken: '{{ .token }}'\n",
            "automountServiceAccountToken: false\nurl: ssh://git@host:22/x\n",
            "env:\n- name: TOKEN\n  valueFrom: {secretKeyRef: {name: a, key: token}}\n",
        ] {
            assert_eq!(line(yaml), None, "{yaml}");
        }
    }
}
