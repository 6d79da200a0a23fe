//! The Kubernetes API through `kubectl proxy`. Polling this way costs far less than starting kubectl.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::Value;

use crate::http;

pub(crate) struct Api {
    port: u16,
    /// By lower-case kind and by plural: the group's path and the plural.
    kinds: Mutex<HashMap<String, (String, String)>>,
}

impl Api {
    pub(crate) fn new(port: u16) -> Api {
        Api {
            port,
            kinds: Mutex::default(),
        }
    }

    pub(crate) fn is_ready(&self) -> bool {
        matches!(
            http::send(self.port, "GET", "/readyz", "text/plain", ""),
            Ok((200, _))
        )
    }

    /// `None` if there is nothing at `path`.
    pub(crate) fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Option<Value>, String> {
        let media = if method == "PATCH" {
            "application/merge-patch+json"
        } else {
            "application/json"
        };
        let body = body.map(Value::to_string).unwrap_or_default();
        match http::send(self.port, method, path, media, &body) {
            Ok((200..300, text)) => serde_json::from_str(&text)
                .map(Some)
                .map_err(|error| error.to_string()),
            Ok((404, _)) => Ok(None),
            Ok((status, text)) => Err(format!("{method} {path}: {status} {text}")),
            Err(error) => Err(format!("{method} {path}: {error}")),
        }
    }

    /// Sends an object of the namespace `default` as a dry run. Returns the status and the answer.
    pub(crate) fn dry_run(&self, object: &Value, is_server_side: bool) -> (u16, String) {
        let api = text(&object["apiVersion"]);
        let group = format!("/{}/{api}", if api == "v1" { "api" } else { "apis" });
        let is_it = |it: &Value| it["kind"] == object["kind"] && !text(&it["name"]).contains('/');
        let Some(resource) = self.items(&group, "resources").into_iter().find(is_it) else {
            return (404, "the cluster has no such kind".into());
        };
        let namespace = if resource["namespaced"] == true {
            "/namespaces/default"
        } else {
            ""
        };
        let all = format!("{group}{namespace}/{}", text(&resource["name"]));
        let query = "dryRun=All&fieldValidation=Strict&fieldManager=lab";
        let name = text(&object["metadata"]["name"]).bytes();
        let name = String::from_iter(name.map(|byte| format!("%{byte:02x}")));
        let (method, path, media) = match is_server_side {
            true => (
                "PATCH",
                format!("{all}/{name}?{query}&force=true"),
                "application/apply-patch+yaml",
            ),
            false => ("POST", format!("{all}?{query}"), "application/json"),
        };
        http::send(self.port, method, &path, media, &object.to_string())
            .unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    /// The objects at `path`; none if the API server does not serve it, or not yet.
    pub(crate) fn items(&self, path: &str, field: &str) -> Vec<Value> {
        match self
            .send("GET", path, None)
            .ok()
            .flatten()
            .map(|mut list| list[field].take())
        {
            Some(Value::Array(items)) => items,
            _ => Vec::new(),
        }
    }

    /// The path of `namespace/name`, of a cluster-wide `name` or, for "", of all objects of the kind.
    /// `None` if the cluster has no such kind.
    pub(crate) fn path(&self, kind: &str, name: &str) -> Option<String> {
        let kind = kind.to_lowercase();
        let mut kinds = self.kinds.lock().unwrap();
        if !kinds.contains_key(&kind) {
            self.discover(&mut kinds);
        }
        let (group, plural) = kinds.get(&kind)?;
        Some(match name.split_once('/') {
            Some((namespace, name)) => format!("{group}/namespaces/{namespace}/{plural}/{name}"),
            None if name.is_empty() => format!("{group}/{plural}"),
            None => format!("{group}/{plural}/{name}"),
        })
    }

    fn discover(&self, kinds: &mut HashMap<String, (String, String)>) {
        let groups = self.items("/apis", "groups");
        let groups = groups
            .iter()
            .map(|group| format!("/apis/{}", text(&group["preferredVersion"]["groupVersion"])));
        for group in ["/api/v1".to_owned()].into_iter().chain(groups) {
            for resource in self.items(&group, "resources") {
                let plural = text(&resource["name"]);
                if !plural.contains('/') {
                    for key in [text(&resource["kind"]).to_lowercase(), plural.to_owned()] {
                        kinds
                            .entry(key)
                            .or_insert_with(|| (group.clone(), plural.to_owned()));
                    }
                }
            }
        }
    }
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `namespace/name`.
pub(crate) fn name_of(object: &Value) -> String {
    format!(
        "{}/{}",
        text(&object["metadata"]["namespace"]),
        text(&object["metadata"]["name"])
    )
}
