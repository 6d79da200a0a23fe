//! Where the sources that were not seen may put objects.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use argosmith_argocd::{Application, File, Source, Tool};

/// What is not known of one cluster.
#[derive(Default)]
pub(super) struct Unseen<'a> {
    /// Whether there may be anything, anywhere.
    pub is_everywhere: bool,
    pub namespaces: HashSet<&'a str>,
    /// Each may also fill a namespace that it names, and make objects that are in none.
    sources: Vec<&'a Source>,
    /// Whether one of those names a namespace, for each that was asked about.
    named: RefCell<HashMap<String, bool>>,
}

impl<'a> Unseen<'a> {
    pub fn add(&mut self, application: &'a Application, source: &'a Source) {
        let namespace = application.namespace();
        self.namespaces.insert(namespace);
        if !source.is_contained() {
            self.sources.push(source);
            // An app that has objects for many namespaces gets one of these, for want of its own.
            let is_nominal = ["", "default", "kube-system"].contains(&namespace)
                || application.instance.namespace == namespace;
            self.is_everywhere |= is_nominal && source.tool() != Some(Tool::Helm);
        }
    }

    /// Whether this namespace, or with an empty one the cluster, may hold more than is known.
    pub fn covers(&self, namespace: &str) -> bool {
        if self.is_everywhere || self.namespaces.contains(namespace) {
            return true;
        }
        if namespace.is_empty() || self.sources.is_empty() {
            return !self.sources.is_empty();
        }
        let names_it = |source: &&Source| {
            let mut files = source.inputs().chain(&source.value_files.found);
            source.spec.to_string().contains(namespace)
                || files.any(|file| File::mentions(file, namespace))
        };
        let mut named = self.named.borrow_mut();
        *(named.entry(namespace.into())).or_insert_with(|| self.sources.iter().any(names_it))
    }
}
