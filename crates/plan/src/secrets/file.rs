//! Secrets in encrypted files. No message repeats a value of one.

use argosmith_model::secrets::EncryptedFile;
use argosmith_model::{Origin, Owner, Str, Value};

use super::SecretUse;
use crate::Plan;
use crate::apps::PlannedCluster;

const RULE: &str = "encrypted-file";

/// What a file would put on the cluster.
struct Contents<'a> {
    name: &'a Value,
    labels: &'a Value,
    entries: Vec<&'a (Str, Value)>,
    /// Whether SOPS encrypted it, which marks each value.
    sops: bool,
}

pub(super) fn lower(
    plan: &mut Plan,
    cluster: &PlannedCluster,
    used: &mut SecretUse,
    source: &EncryptedFile,
    owner: &Owner,
) {
    let path = source
        .path
        .text()
        .replace("{cluster}", &cluster.name)
        .replace("{namespace}", used.namespace.text());
    let Some(path) = plan.source_path(&cluster.instance, owner, &source.path, &path) else {
        return;
    };
    let Some(file) = plan.read(
        owner,
        &cluster.instance.local_path(&path),
        source.path.origin(),
    ) else {
        return;
    };
    let Some(documents) = plan.parse_yaml(owner, &file) else {
        return;
    };
    let contents = documents
        .first()
        .filter(|_| documents.len() == 1)
        .and_then(|object| contents(object, used.name.text()));
    let Some(contents) = contents else {
        let message = "this file is not one SealedSecret, SopsSecret or Secret, so the Secret would not be created";
        return plan.problem(
            RULE,
            owner,
            file.line(0),
            message,
            "keep each Secret in a file of its own",
        );
    };
    let object = &documents[0];
    for (origin, message, help) in faults(object, &contents, used) {
        plan.problem(RULE, owner, origin.or(file.line(0)), message, help);
    }
    used.found_keys = contents
        .entries
        .iter()
        .map(|(key, _)| key.clone())
        .collect();
    if object["kind"] != "Secret" {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", &path));
        super::deploy(
            plan,
            cluster,
            used,
            Value::from(folder).at(source.path.origin()),
            Some(name),
            owner,
        );
    }
}

fn contents<'a>(object: &'a Value, wanted: &str) -> Option<Contents<'a>> {
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let both =
        |one: &'a Value, other: &'a Value| one.entries().iter().chain(other.entries()).collect();
    let (name, labels, entries) = match object["kind"].text() {
        "SealedSecret" => (
            &metadata["name"],
            &spec["template"]["metadata"]["labels"],
            both(&spec["encryptedData"], &spec["template"]["data"]),
        ),
        "Secret" => (
            &metadata["name"],
            &metadata["labels"],
            both(&object["data"], &object["stringData"]),
        ),
        "SopsSecret" => {
            let templates = &spec["secretTemplates"];
            let template = Some(templates.named(wanted))
                .filter(|found| !found.is_null())
                .unwrap_or(&templates[0]);
            (
                &template["name"],
                &template["labels"],
                both(&template["data"], &template["stringData"]),
            )
        }
        _ => return None,
    };
    Some(Contents {
        name,
        labels,
        entries,
        sops: object["kind"] != "SealedSecret",
    })
}

fn is_encrypted(value: &Value) -> bool {
    value.text().starts_with("ENC[")
}

fn faults(
    object: &Value,
    contents: &Contents<'_>,
    used: &SecretUse,
) -> Vec<(Origin, String, String)> {
    let mut faults = Vec::new();
    let (name, namespace) = (used.name.text(), used.namespace.text());
    if *contents.name != name && !is_encrypted(contents.name) {
        let message = format!(
            "this file makes the Secret `{}`, so nothing would provide `{name}`",
            contents.name.text()
        );
        faults.push((contents.name.origin, message, "use one name in both".into()));
    }
    let stated = &object["metadata"]["namespace"];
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
