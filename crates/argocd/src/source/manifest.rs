//! The objects in one file of plain manifests (`getObjsFromYAMLOrJSON`).

use std::sync::{Arc, OnceLock};

use argosmith_model::{Origin, Value};
use serde_json::value::RawValue;

use crate::object::unlisted;
use crate::repository::File;
use crate::{Problem, ProblemKind};

/// A file that is taken for Kubernetes objects.
pub struct Manifest {
    /// The file.
    pub file: Arc<File>,
    parsed: OnceLock<Parsed>,
}

#[derive(Default)]
struct Parsed {
    objects: Vec<Value>,
    problems: Vec<Problem>,
}

impl Manifest {
    /// `named_by` is the field that leads to the file.
    pub fn new(file: Arc<File>, named_by: Origin) -> Manifest {
        Manifest {
            file: file.named_by(named_by),
            parsed: OnceLock::new(),
        }
    }

    /// Its whole objects, out of any list.
    pub fn objects(&self) -> &[Value] {
        &self.parsed().objects
    }

    /// Why Argo CD would refuse the folder that holds it.
    pub fn problems(&self) -> &[Problem] {
        &self.parsed().problems
    }

    /// Like [`problems`](Self::problems), and nothing if nobody has needed its objects.
    pub fn problems_met(&self) -> &[Problem] {
        self.parsed.get().map_or(&[], |parsed| &parsed.problems)
    }

    fn parsed(&self) -> &Parsed {
        self.parsed.get_or_init(|| {
            let mut parsed = Parsed::default();
            match self.documents() {
                Ok(documents) => documents
                    .iter()
                    .flat_map(unlisted)
                    .for_each(|object| match lack(object) {
                        Some(problem) => parsed.problems.push(problem),
                        None => parsed.objects.push(object.clone()),
                    }),
                Err(problem) => parsed.problems.push(problem),
            }
            parsed
        })
    }

    /// None of a YAML file that neither starts with an object nor looks like a manifest.
    fn documents(&self) -> Result<&[Value], Problem> {
        let (file, is_json) = (&self.file, self.file.path.ends_with(".json"));
        let refusal = |line, message: String, help| {
            Problem::new(ProblemKind::Unreadable, file.line(line), message, help)
        };
        let documents = file.documents();
        let starts_with_object = |all: &[Value]| all.first().is_some_and(has_kind);
        if !is_json && documents.is_ok_and(starts_with_object) {
            return Ok(documents.unwrap_or_default());
        }
        let text = file.text().map_err(|error| {
            let message = format!("the file cannot be read: {error}");
            refusal(0, message, "save it as UTF-8 text")
        })?;
        if is_json && let Err(error) = serde_json::from_str::<&RawValue>(text) {
            let line = u32::try_from(error.line()).unwrap_or(0);
            let message = format!("this cannot be read as JSON: {error}");
            return Err(refusal(line, message, "correct the file"));
        }
        let words = ["apiVersion:", "kind:", "metadata:"];
        let is_manifest = is_json || words.iter().all(|word| text.contains(word));
        match documents {
            Ok(documents) if is_manifest => Ok(documents),
            Err(error) if is_manifest || may_start_with_object(text) => {
                let message = format!("this cannot be read as YAML: {error}");
                Err(refusal(error.line, message, "correct the file"))
            }
            _ => Ok(&[]),
        }
    }
}

impl PartialEq for Manifest {
    fn eq(&self, other: &Manifest) -> bool {
        self.file == other.file
    }
}

fn has_kind(document: &Value) -> bool {
    !document["kind"].text().is_empty()
}

/// Argo CD parses one document at a time, and also takes a run of JSON objects.
fn may_start_with_object(text: &str) -> bool {
    let mut parts = text.split("\n---").map(argosmith_yaml::read);
    let first = parts.find(|part| !part.as_ref().is_ok_and(Vec::is_empty));
    first.is_some_and(|part| part.is_ok_and(|documents| has_kind(&documents[0])))
        || text.trim_start().starts_with('{') && text.contains("\"kind\"")
}

/// What keeps a document from being an object.
fn lack(object: &Value) -> Option<Problem> {
    let metadata = &object["metadata"];
    let name = metadata.get("name").unwrap_or(&metadata["generateName"]);
    let needed = [
        ("apiVersion", &object["apiVersion"]),
        ("kind", &object["kind"]),
        ("metadata.name", name),
    ];
    let (key, value) = needed.into_iter().find(|(_, it)| it.text().is_empty())?;
    let (origin, message, help) = match value.is_null() {
        true => (
            object.origin,
            format!("this object has no `{key}`"),
            "add it, or keep the file out of the source",
        ),
        false => (
            value.origin,
            format!("`{key}` is empty or not a string"),
            "write it as text, in quotes",
        ),
    };
    Some(Problem::new(ProblemKind::Unreadable, origin, message, help))
}
