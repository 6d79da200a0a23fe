//! Reaching one cluster through kubectl, always by the name of a context.

use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use argosmith_model::{Value, nearest};

use crate::tools;

/// A program and its arguments, to run or to show.
pub struct Call(pub Vec<String>);

impl Call {
    pub fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Call {
        Call(words.into_iter().map(String::from).collect())
    }

    /// Returns what it printed, or an error with its own message.
    pub fn run(&self) -> Result<String> {
        tools::output(Command::new(&self.0[0]).args(&self.0[1..]))?
            .map_err(|said| anyhow!("`{self}` failed:\n{said}"))
    }

    /// Like [`run`](Self::run). `kubectl wait` fails, and does not wait, on a CRD so new that its
    /// conditions are still null, and only its message tells.
    pub fn run_patiently(&self) -> Result<String> {
        for _ in 0..60 {
            match self.run() {
                Err(error) if error.to_string().contains("conditions accessor error") => {
                    thread::sleep(Duration::from_secs(1));
                }
                ended => return ended,
            }
        }
        self.run()
    }
}

/// As it would be typed in a POSIX shell.
impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=,@+".contains(c);
        let words = self
            .0
            .iter()
            .map(|word| match !word.is_empty() && word.chars().all(plain) {
                true => word.clone(),
                false => format!("'{}'", word.replace('\'', r"'\''")),
            });
        f.write_str(&words.collect::<Vec<_>>().join(" "))
    }
}

pub struct Kubectl {
    pub context: String,
}

impl Kubectl {
    /// Fails unless the kubeconfig has the context.
    pub fn check_context(&self) -> Result<()> {
        let names = Call::new(["kubectl", "config", "get-contexts", "--output=name"]).run()?;
        if names.lines().any(|name| name == self.context) {
            return Ok(());
        }
        let help = match nearest(&self.context, names.lines()) {
            Some(name) => format!("did you mean `{name}`?"),
            None if names.trim().is_empty() => "it has none at all; is KUBECONFIG set?".to_owned(),
            None => format!("it has {}", names.lines().collect::<Vec<_>>().join(", ")),
        };
        bail!("the kubeconfig has no context `{}`: {help}", self.context)
    }

    pub fn call(&self, arguments: &[&str]) -> Call {
        let context = format!("--context={}", self.context);
        Call::new(
            ["kubectl", &context]
                .into_iter()
                .chain(arguments.iter().copied()),
        )
    }

    /// A command on one object.
    pub fn on(&self, object: &Value, verb: &str, arguments: &[&str]) -> Call {
        let mut kind = object["kind"].text().to_lowercase();
        if let Some((group, _)) = object["apiVersion"].text().split_once('/') {
            kind = format!("{kind}.{group}");
        }
        let namespace = object["metadata"]["namespace"]
            .as_str()
            .map(|name| format!("--namespace={name}"));
        let words = namespace.as_deref().into_iter().chain([
            verb,
            &kind,
            object["metadata"]["name"].text(),
        ]);
        self.call(&words.chain(arguments.iter().copied()).collect::<Vec<_>>())
    }

    /// The objects that `kubectl get` finds.
    pub fn get(&self, arguments: &[&str]) -> Result<Vec<Value>> {
        let flags = [
            "--ignore-not-found",
            "--output=json",
            "--request-timeout=60s",
        ];
        let json = self.call(&[&["get"], arguments, &flags].concat()).run()?;
        if json.trim().is_empty() {
            return Ok(Vec::new());
        }
        // The parser's own message could quote a Secret.
        let found: Value = serde_json::from_str(&json)
            .ok()
            .context("kubectl did not print JSON, or nested it past the limit of 127 levels")?;
        Ok(match found.get("items") {
            Some(items) => items.items().to_vec(),
            None => vec![found],
        })
    }

    /// Which of the CRDs the cluster lacks.
    pub fn missing_crds<'a>(&self, names: &[&'a str]) -> Result<Vec<&'a str>> {
        // Discovery is open to every user, and far smaller than the CRDs.
        let groups = self
            .call(&["get", "--raw=/apis", "--request-timeout=60s"])
            .run()?;
        let groups: Value =
            serde_json::from_str(&groups).context("the API server did not answer with JSON")?;
        let mut missing = names.to_vec();
        for group in groups["groups"].items() {
            let suffix = format!(".{}", group["name"].text());
            if names.iter().any(|name| name.ends_with(&suffix)) {
                let path = format!("--raw=/apis/{}/v1alpha1", group["name"].text());
                let served: Value = serde_json::from_str(&self.call(&["get", &path]).run()?)?;
                missing.retain(|name| {
                    name.strip_suffix(&suffix)
                        .is_none_or(|plural| served["resources"].named(plural).is_null())
                });
            }
        }
        Ok(missing)
    }
}

/// `namespace/name`, or the name of a cluster-wide object.
pub fn name_of(object: &Value) -> String {
    let name = object["metadata"]["name"].text();
    object["metadata"]["namespace"]
        .as_str()
        .map_or(name.to_owned(), |namespace| format!("{namespace}/{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shown_command_keeps_each_argument_whole() {
        let call = Call::new(["kubectl", "--context=it's $(mine)", "", "a/b.yaml"]);
        assert_eq!(
            call.to_string(),
            r"kubectl '--context=it'\''s $(mine)' '' a/b.yaml"
        );
    }
}
