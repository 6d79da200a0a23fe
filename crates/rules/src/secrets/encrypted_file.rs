use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;
use argosmith_plan::secrets::{Contents, SecretUse};

use crate::Report;

rule! {
    /// The file that provides a Secret makes another one, is for another namespace, or is not encrypted.
    ///
    /// A sealed Secret opens only under the name and namespace that it was sealed for, so the pool would
    /// have none. A value in clear is there for everyone who can read the repository.
    ///
    /// # Example
    /// ```rust
    /// secret!(name = "github", provider = encrypted_file!(path = "secrets/github.yaml")),
    /// runner_pool!(name = "linux", credentials = secret!(name = "github"), ..standard()),
    /// ```
    /// ```yaml secrets/github.yaml
    /// apiVersion: bitnami.com/v1alpha1
    /// kind: SealedSecret
    /// metadata: { name: github, namespace: default }
    /// spec:
    ///   encryptedData: { github_token: AgBy3i4OJSWK }
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "github", provider = encrypted_file!(path = "secrets/github.yaml")),
    /// runner_pool!(name = "linux", credentials = secret!(name = "github"), ..standard()),
    /// ```
    /// ```yaml secrets/github.yaml
    /// apiVersion: bitnami.com/v1alpha1
    /// kind: SealedSecret
    /// metadata: { name: github, namespace: arc-runners }
    /// spec:
    ///   encryptedData: { github_token: AgBy3i4OJSWK }
    /// ```
    name = "encrypted-file",
    level = Error,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for used in plan.secrets.uses.values() {
        let (Some(secret), Some(file)) = (&used.secret, &used.file) else {
            continue;
        };
        let Some(contents) = &file.contents else {
            let message = "this file is not one SealedSecret, SopsSecret or Secret, so the Secret would not be created";
            report.add(
                &secret.owner,
                file.origin,
                message,
                "keep each Secret in a file of its own",
            );
            continue;
        };
        for (origin, message, help) in faults(contents, used) {
            report.add(&secret.owner, origin.or(file.origin), message, help);
        }
    }
}

fn is_encrypted(value: &Value) -> bool {
    value.text().starts_with("ENC[")
}

/// No message repeats a value of the file.
fn faults(contents: &Contents, used: &SecretUse) -> Vec<(Origin, String, String)> {
    let mut faults = Vec::new();
    let (name, namespace) = (used.name.text(), used.namespace.text());
    if contents.name != name && !is_encrypted(&contents.name) {
        let message = format!(
            "this file makes the Secret `{}`, so nothing would provide `{name}`",
            contents.name.text()
        );
        faults.push((contents.name.origin, message, "use one name in both".into()));
    }
    let stated = &contents.namespace;
    if !stated.is_null() && *stated != namespace && !is_encrypted(stated) {
        let message = format!(
            "this file is for the namespace `{}`, so nothing would provide `{name}` in `{namespace}`",
            stated.text()
        );
        faults.push((
            stated.origin,
            message,
            "encrypt it for each namespace, and put `{namespace}` in `path`".into(),
        ));
    }
    for (key, value) in contents.entries.iter().filter(|_| contents.sops) {
        if !is_encrypted(value) && *value != "" && used.literals.get(key).is_none() {
            let message = format!(
                "the value of `{key}` is not encrypted, so anyone who can read the repository has it"
            );
            faults.push((
                value.origin,
                message,
                "encrypt the file with `sops`, and replace the value if it was ever pushed".into(),
            ));
        }
    }
    for (key, value) in used
        .labels
        .entries()
        .iter()
        .filter(|(key, _)| contents.labels.get(key).is_none())
    {
        let message = format!("the Secret lacks the label `{key}`, so Argo CD would not see it");
        faults.push((
            contents.labels.origin,
            message,
            format!("add `{key}: {}` to its labels", value.text()),
        ));
    }
    for (key, _) in used
        .literals
        .entries()
        .iter()
        .filter(|(key, _)| contents.entries.iter().all(|(has, _)| has != key))
    {
        let message = format!("the Secret lacks the key `{key}`, so Argo CD could not use it");
        faults.push((
            Origin::NONE,
            message,
            "add it: nothing is generated into an encrypted file".into(),
        ));
    }
    faults
}
