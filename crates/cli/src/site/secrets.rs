//! Whether the Secrets that the fleet refers to are on the cluster. No value leaves this module.

use std::collections::BTreeMap;

use anyhow::Result;
use argosmith_plan::install::{GITHUB_KEYS, SiteSecret};

use crate::tools::kubectl::{Call, Kubectl};

/// What is wrong with a Secret.
pub enum Lack {
    Absent,
    /// These keys are absent or empty.
    Keys(Vec<String>),
    /// It must hold a GitHub token or a GitHub App, and holds both or neither.
    OneCredential,
    /// These labels, as `key=value`, are absent or differ.
    Labels(Vec<String>),
}

impl std::fmt::Display for Lack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Lack::Absent => f.write_str("it does not exist"),
            Lack::Keys(keys) => write!(f, "it has no value for {}", keys.join(", ")),
            Lack::OneCredential => {
                let [token, app] = GITHUB_KEYS.map(|keys| keys.join(", "));
                write!(f, "it needs either {token}, or all of {app}")
            }
            Lack::Labels(labels) => write!(f, "it is not labelled {}", labels.join(", ")),
        }
    }
}

pub fn lacking<'a>(
    kubectl: &Kubectl,
    secrets: &'a [SiteSecret],
) -> Result<Vec<(&'a SiteSecret, Lack)>> {
    let mut by_namespace: BTreeMap<&str, Vec<&SiteSecret>> = BTreeMap::new();
    for secret in secrets {
        by_namespace
            .entry(&secret.namespace)
            .or_default()
            .push(secret);
    }
    let mut lacking = Vec::new();
    for (namespace, wanted) in by_namespace {
        let namespace = format!("--namespace={namespace}");
        let names = wanted.iter().map(|secret| secret.name.as_str());
        let found = kubectl.get(
            &["secrets", &namespace]
                .into_iter()
                .chain(names)
                .collect::<Vec<_>>(),
        )?;
        for secret in wanted {
            let Some(live) = found
                .iter()
                .find(|live| live["metadata"]["name"] == secret.name.as_str())
            else {
                lacking.push((secret, Lack::Absent));
                continue;
            };
            let literals = secret
                .literals
                .entries()
                .iter()
                .map(|(key, _)| key.to_string());
            let mut keys: Vec<String> = secret.keys.iter().cloned().chain(literals).collect();
            let has = |key: &str| !live["data"][key].text().is_empty();
            keys.retain(|key| !has(key));
            let [token, app] = GITHUB_KEYS.map(|keys| keys.iter().all(|key| has(key)));
            let mut labels = labels(secret);
            labels.retain(|label| {
                label
                    .split_once('=')
                    .is_some_and(|(key, value)| live["metadata"]["labels"][key] != value)
            });
            if !keys.is_empty() {
                lacking.push((secret, Lack::Keys(keys)));
            } else if secret.token_or_app && token == app {
                lacking.push((secret, Lack::OneCredential));
            } else if !labels.is_empty() {
                lacking.push((secret, Lack::Labels(labels)));
            }
        }
    }
    Ok(lacking)
}

fn labels(secret: &SiteSecret) -> Vec<String> {
    secret
        .labels
        .entries()
        .iter()
        .map(|(key, value)| format!("{key}={}", value.text()))
        .collect()
}

/// The commands with which a person creates the Secret. Values come from files, which keeps them
/// out of the shell's history.
pub fn how_to_create(kubectl: &Kubectl, secret: &SiteSecret) -> Vec<Call> {
    let namespace = format!("--namespace={}", secret.namespace);
    let mut create = kubectl.call(&[&namespace, "create", "secret", "generic", &secret.name]);
    create.0.extend(
        secret
            .secret_type
            .iter()
            .map(|name| format!("--type={name}")),
    );
    create.0.extend(
        secret
            .literals
            .entries()
            .iter()
            .map(|(key, value)| format!("--from-literal={key}={}", value.text())),
    );
    let mut keys: Vec<&str> = secret.keys.iter().map(String::as_str).collect();
    if secret.token_or_app {
        keys.extend(GITHUB_KEYS[0]);
    } else if keys.is_empty() && secret.literals.entries().is_empty() {
        keys.push("KEY");
    }
    create
        .0
        .extend(keys.iter().map(|key| format!("--from-file={key}=FILE")));
    let labels = labels(secret);
    let label = (!labels.is_empty()).then(|| how_to_label(kubectl, secret, &labels));
    [create].into_iter().chain(label).collect()
}

pub fn how_to_label(kubectl: &Kubectl, secret: &SiteSecret, labels: &[String]) -> Call {
    let namespace = format!("--namespace={}", secret.namespace);
    let mut label = kubectl.call(&[&namespace, "label", "--overwrite", "secret", &secret.name]);
    label.0.extend_from_slice(labels);
    label
}
