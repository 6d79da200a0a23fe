//! The files that a comparison needed and could not read.

use std::collections::{BTreeMap, HashMap};

use super::change::{Change, Subject};
use super::verdict::{LINK_ESCAPES, UNREADABLE};
use crate::Snapshot;
use crate::state::InstanceState;

/// Those of one `side`. Nothing can hide in a file that the `other` side has too, byte for byte.
pub(super) fn unreadable(
    (snapshot, instances): (&Snapshot, &BTreeMap<String, InstanceState>),
    other: &Snapshot,
    side: &str,
) -> Vec<Change> {
    let apps = instances
        .values()
        .flat_map(|instance| instance.apps.values());
    let manifests = apps
        .flat_map(|app| &app.sources)
        .flat_map(|it| it.manifests());
    let manifests: HashMap<_, _> = manifests.map(|one| (&one.file.path, one)).collect();
    let mut changes = Vec::new();
    for file in snapshot.checkout.opened_files() {
        let failure = file.failure().map(ToString::to_string);
        let cause = match manifests.get(&file.path) {
            // Argo CD passes over what does not look like a manifest.
            Some(manifest) => (manifest.problems_met().first())
                .filter(|_| manifest.objects().is_empty())
                .map(|problem| failure.unwrap_or_else(|| problem.message.clone())),
            None => failure,
        };
        let cause = match file.content() {
            Ok(_) => cause.filter(|_| other.checkout.file(&file.path).as_ref() != Some(&file)),
            Err(error) => Some(error.to_string()),
        };
        let subject = Subject::new("file", &file.name, side);
        changes
            .extend(cause.map(|it| Change::new(UNREADABLE, subject, "cannot be read").with([it])));
    }
    changes
}

/// A link that `after` adds, and with which Argo CD refuses the whole repository.
pub(super) fn escaping_link(before: &Snapshot, after: &Snapshot) -> Option<Change> {
    // One that the base has shows that this Argo CD is set to allow them.
    let path =
        (after.checkout.escaping_link()).filter(|_| before.checkout.escaping_link().is_none())?;
    let subject = Subject::new("file", &after.checkout.name(&path), "this branch");
    Some(Change::new(
        LINK_ESCAPES,
        subject,
        "links out of the repository",
    ))
}
