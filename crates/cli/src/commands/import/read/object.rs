//! A Kubernetes object that the repository holds.

use std::fmt;

use argosmith_argocd::object::{APPLICATION, argocd_kind};
use argosmith_model::{Origin, Value};

use crate::commands::import::note::Note;

pub const SCALE_SET: &str = "AutoscalingRunnerSet";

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

    /// What tells it from all that the repository holds. A template makes many from one line.
    pub fn id(&self) -> (Origin, String) {
        (self.value.origin, self.to_string())
    }

    /// Whether both would be one object on a cluster.
    pub fn is_same(&self, other: &Object) -> bool {
        let namespaces = [self.namespace(), other.namespace()];
        (self.name(), self.kind()) == (other.name(), other.kind())
            && (namespaces[0] == namespaces[1] || namespaces.contains(&""))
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
