//! Secrets in encrypted files.

use argosmith_model::credential::secret_data;
use argosmith_model::secrets::EncryptedFile;
use argosmith_model::{Origin, Owner, RepoPath, Str, Value};

use super::SecretUse;
use crate::Plan;
use crate::clusters::PlannedCluster;

/// An encrypted file that was read.
#[derive(Clone)]
pub struct SecretFile {
    /// The file as a whole.
    pub origin: Origin,
    /// None if it is not one SealedSecret, SopsSecret or Secret.
    pub contents: Option<Contents>,
}

/// What a file would put on the cluster.
#[derive(Clone)]
pub struct Contents {
    /// The Secret's name.
    pub name: Value,
    /// The namespace, if the file states one.
    pub namespace: Value,
    /// The Secret's labels.
    pub labels: Value,
    /// Its keys, with their values as the file has them.
    pub entries: Vec<(Str, Value)>,
    /// Whether SOPS encrypted it, which marks each value.
    pub sops: bool,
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
    let is_deployed = contents.is_some() && documents[0]["kind"] != "Secret";
    used.file = Some(SecretFile {
        origin: file.line(0),
        contents,
    });
    if is_deployed {
        let (folder, name) = (RepoPath::parent(&path), RepoPath::name(&path));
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

fn contents(object: &Value, wanted: &str) -> Option<Contents> {
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let both = |one: &Value, other: &Value| [one.entries(), other.entries()].concat();
    let (name, labels, entries) = match object["kind"].text() {
        "SealedSecret" => (
            &metadata["name"],
            &spec["template"]["metadata"]["labels"],
            both(&spec["encryptedData"], &spec["template"]["data"]),
        ),
        "Secret" => (
            &metadata["name"],
            &metadata["labels"],
            secret_data(object).cloned().collect(),
        ),
        "SopsSecret" => {
            let templates = &spec["secretTemplates"];
            let template = Some(templates.named(wanted))
                .filter(|found| !found.is_null())
                .unwrap_or(&templates[0]);
            (
                &template["name"],
                &template["labels"],
                secret_data(template).cloned().collect(),
            )
        }
        _ => return None,
    };
    Some(Contents {
        name: name.clone(),
        namespace: metadata["namespace"].clone(),
        labels: labels.clone(),
        entries,
        sops: object["kind"] != "SealedSecret",
    })
}
