//! A Kubernetes object that the repository holds.

use std::fmt;

use argosmith_argocd::object::{APPLICATION, argocd_kind};
use argosmith_model::Value;

use crate::commands::import::note::Note;

/// An object as it reaches the cluster.
#[derive(Clone)]
pub struct Object {
    pub value: Value,
    /// Why it cannot be converted.
    pub obstacle: Option<Note>,
}

impl Object {
    pub fn new(value: &Value) -> Object {
        Object {
            value: value.clone(),
            obstacle: None,
        }
    }

    pub fn kind(&self) -> &str {
        self.value["kind"].text()
    }

    pub fn name(&self) -> &str {
        self.value["metadata"]["name"].text()
    }

    pub fn namespace(&self) -> &str {
        self.value["metadata"]["namespace"].text()
    }

    pub fn file(&self) -> &'static str {
        self.value.origin.data().map_or("", |at| at.file)
    }

    /// Whether it is an Application, an ApplicationSet or an AppProject.
    pub fn is_argocd(&self) -> bool {
        argocd_kind(&self.value).is_some()
    }

    pub fn is_application(&self) -> bool {
        argocd_kind(&self.value) == Some(APPLICATION)
    }

    pub fn is_settings(&self) -> bool {
        self.kind() == "ConfigMap" && self.name() == "argocd-cm"
    }

    /// A note at the object's first line that starts with its kind and name.
    pub fn note(&self, text: &str) -> Note {
        Note::new(self.value.origin, format!("{self} {text}"))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.kind(), self.name())
    }
}
