//! The Kubernetes API through `kubectl proxy`. Polling this way costs far less than starting kubectl.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::http;
use crate::process::hold;

const JSON: &str = "application/json";
const ONLY_METADATA: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// One cluster's API.
pub struct Api {
    pub(crate) port: u16,
    /// By group and kind.
    kinds: Mutex<HashMap<(String, String), Served>>,
}

#[derive(Clone)]
struct Served {
    /// The path of its group and version.
    root: String,
    plural: String,
    is_namespaced: bool,
}

impl Api {
    pub(crate) fn new(port: u16) -> Api {
        Api {
            port,
            kinds: Mutex::default(),
        }
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(self.request("GET", "/readyz", JSON, ""), Ok((200, _)))
    }

    /// The status and the answer, for a body of the type `media`.
    pub fn request(
        &self,
        method: &str,
        path: &str,
        media: &str,
        body: &str,
    ) -> Result<(u16, String)> {
        http::send(
            self.port,
            method,
            path,
            (media, "application/json, */*"),
            body,
        )
        .with_context(|| format!("the API server does not answer {method} {path}"))
    }

    /// `None` if there is nothing at `path`. A patch is a JSON merge patch.
    pub fn send(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Option<Value>> {
        let media = match method {
            "PATCH" => "application/merge-patch+json",
            _ => JSON,
        };
        let body = body.map(Value::to_string).unwrap_or_default();
        match self.request(method, path, media, &body)? {
            (200..300, text) => Ok(Some(text.parse()?)),
            (404, _) => Ok(None),
            (status, text) => bail!("{method} {path}: {status} {}", message(&text)),
        }
    }

    /// What is at `path`, if anything.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        self.send("GET", path, None)
    }

    /// Whether the patch was taken. One that meets a newer object is not.
    pub fn patch(&self, path: &str, patch: &Value) -> bool {
        matches!(self.send("PATCH", path, Some(patch)), Ok(Some(_)))
    }

    /// Creates an object unless it exists. Returns whether it does now: its namespace may not.
    pub fn create(&self, collection: &str, object: &Value) -> Result<bool> {
        match self.request("POST", collection, JSON, &object.to_string())? {
            (200..300 | 409, _) => Ok(true),
            (403 | 404, _) => Ok(false),
            (_, text) => bail!("cannot create {}: {}", name_of(object), message(&text)),
        }
    }

    /// Creates a namespace, unless it exists.
    pub fn namespace(&self, name: &str) -> Result<()> {
        let namespace = json!({"metadata": {"name": name}});
        self.create("/api/v1/namespaces", &namespace).map(drop)
    }

    /// The list in `field` of what is at `path`; empty if that is not served, or not yet.
    pub fn items(&self, path: &str, field: &str) -> Vec<Value> {
        taken(self.get(path).ok().flatten(), field)
    }

    /// The objects at `path`, with nothing but their metadata.
    pub fn metadata(&self, path: &str) -> Vec<Value> {
        let answer = http::send(self.port, "GET", path, (JSON, ONLY_METADATA), "");
        taken(answer.ok().and_then(|(_, text)| text.parse().ok()), "items")
    }

    /// The path of a kind's objects in `namespace`, or in all for "". `None` if it is not served.
    pub fn collection(&self, group: &str, kind: &str, namespace: &str) -> Option<String> {
        let key = (group.to_owned(), kind.to_owned());
        if !hold(&self.kinds).contains_key(&key) {
            self.discover(group);
        }
        let Served {
            root,
            plural,
            is_namespaced,
        } = hold(&self.kinds).get(&key)?.clone();
        Some(match is_namespaced && !namespace.is_empty() {
            true => format!("{root}/namespaces/{namespace}/{plural}"),
            false => format!("{root}/{plural}"),
        })
    }

    /// The path of one object. `None` if its kind is not served.
    pub fn path(&self, group: &str, kind: &str, namespace: &str, name: &str) -> Option<String> {
        let name = String::from_iter(name.bytes().map(|byte| format!("%{byte:02x}")));
        Some(format!(
            "{}/{name}",
            self.collection(group, kind, namespace)?
        ))
    }

    fn discover(&self, group: &str) {
        let roots = match group {
            "" => vec!["/api/v1".to_owned()],
            _ => (self.items(&format!("/apis/{group}"), "versions").iter())
                .map(|version| format!("/apis/{}", text(&version["groupVersion"])))
                .collect(),
        };
        // The preferred version comes first, and so is the last to be written.
        for root in roots.into_iter().rev() {
            for resource in self.items(&root, "resources") {
                let served = Served {
                    root: root.clone(),
                    plural: text(&resource["name"]).into(),
                    is_namespaced: resource["namespaced"] == true,
                };
                if !served.plural.contains('/') {
                    hold(&self.kinds)
                        .insert((group.into(), text(&resource["kind"]).into()), served);
                }
            }
        }
    }
}

fn taken(answer: Option<Value>, field: &str) -> Vec<Value> {
    match answer.and_then(|mut it| Some(it.get_mut(field)?.take())) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

/// The words of a refusal.
fn message(answer: &str) -> String {
    let status: Value = answer.parse().unwrap_or_default();
    status["message"].as_str().unwrap_or(answer).into()
}

/// A string's text, or "".
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A list's items, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `namespace/name`.
pub fn name_of(object: &Value) -> String {
    let metadata = &object["metadata"];
    format!(
        "{}/{}",
        text(&metadata["namespace"]),
        text(&metadata["name"])
    )
}
