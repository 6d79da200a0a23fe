//! Which other apps must be seen to judge the change to one.

use argosmith_argocd::hook::is_hook;
use argosmith_argocd::object::is_built_in_group;

use super::dependents::used_as;
use super::updates::{CRD, differ_beyond_metadata};
use crate::state::App;

/// How the kinds end that a pod, a route or an operator's resource can name.
const NAMED: [&str; 8] = [
    "Claim",
    "Class",
    "ConfigMap",
    "Issuer",
    "Secret",
    "Service",
    "ServiceAccount",
    "Store",
];

/// What the files of an app have in them if its objects may bear on a verdict.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lead {
    /// The namespace that it must deploy to or name; empty for any.
    pub namespace: String,
    /// One file has all of these.
    pub words: Vec<String>,
}

impl Lead {
    /// For an app in any namespace.
    pub fn anywhere(words: [&str; 2]) -> Lead {
        Lead {
            namespace: String::new(),
            words: words.map(String::from).into(),
        }
    }
}

/// The leads to the apps on the cluster of `old` that use what it loses, or define what it changes.
pub fn leads(old: &App, new: Option<&App>) -> Vec<Lead> {
    let mut leads = Vec::new();
    // A pool's objects are its own affair.
    let objects = old.objects().iter().filter(|_| old.pool().is_none());
    for (key, object) in objects.filter(|(key, object)| !key.is_argo_cd() && !is_hook(object)) {
        let ((kind, name), spec) = (used_as(key, object), &object["spec"]);
        match new.and_then(|new| new.objects().get(key)) {
            None if kind == CRD => leads.push(Lead::anywhere([
                spec["group"].text(),
                spec["names"]["kind"].text(),
            ])),
            None if NAMED.iter().any(|end| kind.ends_with(end)) => leads.push(Lead {
                namespace: key.namespace.clone(),
                words: vec![name.into()],
            }),
            Some(after) if differ_beyond_metadata(object, after) => {
                if !is_built_in_group(&key.group) {
                    leads.push(Lead::anywhere([&key.group, CRD]));
                } else if kind == "PersistentVolumeClaim" && !spec["storageClassName"].is_null() {
                    leads.push(Lead::anywhere(["kind: StorageClass", "provisioner"]));
                }
            }
            _ => {}
        }
    }
    leads
}
