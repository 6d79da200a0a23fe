//! A Kubernetes object that the repository holds.

use std::fmt;

use argosmith_model::Value;

use crate::commands::import::note::Note;

pub const APPLICATION: &str = "Application";
pub const SET: &str = "ApplicationSet";
pub const PROJECT: &str = "AppProject";

/// An object as it reaches the cluster.
#[derive(Clone)]
pub struct Object {
    pub value: Value,
    /// Why it cannot be converted.
    pub obstacle: Option<Note>,
}

impl Object {
    pub fn new(document: &Value) -> Option<Object> {
        let is_object = document["kind"].as_str().is_some() && !document["apiVersion"].is_null();
        is_object.then(|| Object {
            value: document.clone(),
            obstacle: None,
        })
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
        self.value["apiVersion"].text().starts_with("argoproj.io/")
            && [APPLICATION, SET, PROJECT].contains(&self.kind())
    }

    pub fn is_application(&self) -> bool {
        self.is_argocd() && self.kind() == APPLICATION
    }

    pub fn is_settings(&self) -> bool {
        self.kind() == "ConfigMap" && self.name() == "argocd-cm"
    }

    /// Records the first reason why it cannot be converted.
    pub fn block(&mut self, reason: Note) {
        self.obstacle.get_or_insert(reason);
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

/// An Application's sources: `sources` overrides `source`.
pub fn sources(application: &Value) -> &[Value] {
    let spec = &application["spec"];
    match (spec["sources"].items(), spec.get("source")) {
        ([], Some(source)) => std::slice::from_ref(source),
        (sources, _) => sources,
    }
}

/// A scalar as Go prints it, for a field in which people write `1.2` and mean `"1.2"`.
pub fn scalar(value: &Value) -> String {
    match value.as_str() {
        Some(text) => text.to_owned(),
        None if value.is_null() => String::new(),
        None => value.to_string(),
    }
}
