//! Applications that fail, are stuck, are missing or should not be there.

use std::collections::{BTreeSet, HashSet};

use argosmith_argocd::object::{ObjectKey, has_finalizer};
use argosmith_argocd::{Application, Via};
use argosmith_plan::Finding;
use argosmith_plan::install::{Installer, Site};

use super::root;
use crate::diagnosis::{self, deletions, error, failed_sync, objects, subject};
use crate::site::ArgoCd;
use crate::tools::kubectl::Kubectl;

/// The live Applications that the fleet accounts for, and the strangers among them.
pub fn ours<'a>(
    argocd: &ArgoCd,
    live: &'a [Application],
) -> (Vec<&'a Application>, Vec<&'a Application>) {
    let expected = argocd.applications.iter();
    let parents: BTreeSet<Via> = expected.clone().map(Application::as_parent).collect();
    let expected = expected.chain([&argocd.root]);
    let expected: HashSet<String> = expected.map(Application::qualified_name).collect();
    // An Argo CD that is managed elsewhere serves other teams too.
    let is_shared = matches!(argocd.installation.installer, Installer::External);
    let (mut ours, mut strangers) = (Vec::new(), Vec::new());
    for application in live {
        let set = (argocd.sets.iter()).find(|set| set.template.via == application.via);
        let parent = argocd.parent_of(&application.object);
        let namespace = &application.object["metadata"]["namespace"];
        if expected.contains(&application.qualified_name())
            || set.is_some_and(|set| set.unseen().is_some())
            || parent.as_ref().is_some_and(|it| parents.contains(it))
        {
            ours.push(application);
        } else if parent == Some(Via::Root)
            || set.is_some()
            || !is_shared && *namespace == argocd.installation.namespace.as_str()
        {
            strangers.push(application);
        }
    }
    (ours, strangers)
}

pub fn examine(
    kubectl: &Kubectl,
    site: &Site,
    argocd: &ArgoCd,
    live: &[Application],
) -> Vec<Finding> {
    let (ours, strangers) = ours(argocd, live);
    let root_name = argocd.root.qualified_name();
    let live_root = ours.iter().find(|one| one.qualified_name() == root_name);
    let mut found = Vec::from_iter(root::examine(
        kubectl,
        &site.cluster,
        argocd,
        live_root.copied(),
    ));
    for application in &ours {
        found.extend(failed_sync::outlives_its_policy(kubectl, application));
        found.extend(diagnosis::application::examine(
            kubectl,
            &site.checks,
            application,
        ));
    }
    // Otherwise the cause is named already, and what is missing only follows from it.
    if found.is_empty() {
        let present: HashSet<String> = ours.iter().map(|one| one.qualified_name()).collect();
        let is_missing = |one: &&Application| !present.contains(&one.qualified_name());
        for missing in argocd.applications.iter().filter(is_missing) {
            found.push(error(
                &ObjectKey::of(&missing.object, &argocd.installation.namespace).to_string(),
                "the fleet declares it, but the cluster does not have it",
                "run `cargo xtask generate`, then commit and push manifests/",
            ));
        }
    }
    for stranger in strangers {
        let stuck = deletions::stuck(kubectl, stranger, &objects::suspects(kubectl, stranger));
        if stuck.is_empty() && stranger.object["metadata"]["deletionTimestamp"].is_null() {
            found.push(error(
                &subject(&stranger.object),
                "the fleet does not declare it",
                format!(
                    "declare it, or push the commit that removes it. If it was made by hand, this deletes it{}:\n{}",
                    if has_finalizer(&stranger.object) { " and all that it runs" } else { "" },
                    kubectl.on(&stranger.object, "delete", &[])
                ),
            ));
        }
        found.extend(stuck);
    }
    found
}
