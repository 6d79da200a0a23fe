//! Charts, served as a Helm repository and as a pull-only OCI registry.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::api::text;
use crate::http::Response;
use crate::process::hold;

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";

/// One version of a chart.
pub struct Chart {
    /// Its Chart.yaml.
    metadata: Value,
    archive: LazyLock<Vec<u8>, Box<dyn FnOnce() -> Vec<u8> + Send>>,
}

impl Chart {
    /// `archive` runs when the chart is first fetched.
    pub fn new(metadata: Value, archive: impl FnOnce() -> Vec<u8> + Send + 'static) -> Chart {
        Chart {
            metadata,
            archive: LazyLock::new(Box::new(archive)),
        }
    }

    fn name(&self) -> &str {
        text(&self.metadata["name"])
    }

    fn version(&self) -> &str {
        text(&self.metadata["version"])
    }

    fn file_name(&self) -> String {
        format!("{}-{}.tgz", self.name(), self.version())
    }
}

/// The charts at one URL.
pub struct Charts {
    charts: Vec<Chart>,
    /// By digest: the media type and content of all that a manifest has referred to.
    blobs: Mutex<HashMap<String, (&'static str, Vec<u8>)>>,
}

impl Charts {
    /// Serves these.
    pub fn new(charts: Vec<Chart>) -> Charts {
        Charts {
            charts,
            blobs: Mutex::default(),
        }
    }

    pub(crate) fn respond(&self, path: &str) -> Option<Response> {
        let json = |value: Value| Some(Response::ok("application/json", value.to_string().into()));
        let named = |name| self.charts.iter().filter(move |chart| chart.name() == name);
        match path.split('/').collect::<Vec<_>>()[..] {
            ["", "index.yaml"] => {
                let mut entries: HashMap<&str, Vec<Value>> = HashMap::new();
                for chart in &self.charts {
                    let mut entry = chart.metadata.clone();
                    entry["urls"] = json!([chart.file_name()]);
                    entries.entry(chart.name()).or_default().push(entry);
                }
                json(json!({"apiVersion": "v1", "entries": entries}))
            }
            ["", file] => {
                let file = file.replace("%2B", "+");
                let chart = self.charts.iter().find(|chart| chart.file_name() == file)?;
                Some(Response::ok("application/gzip", chart.archive.clone()))
            }
            ["", name, "tags", "list"] => {
                json(json!({"tags": named(name).map(Chart::version).collect::<Vec<_>>()}))
            }
            ["", _, "blobs" | "manifests", digest] if digest.starts_with("sha256:") => {
                self.blob(digest)
            }
            ["", name, "manifests", version] => {
                // A tag cannot hold a `+`.
                let version = version.replace('_', "+");
                let chart = named(name).find(|chart| {
                    chart.version().trim_start_matches('v') == version.trim_start_matches('v')
                })?;
                let manifest = json!({
                    "schemaVersion": 2,
                    "mediaType": MANIFEST,
                    "config": self.store("application/vnd.cncf.helm.config.v1+json", chart.metadata.to_string().into()),
                    "layers": [self.store("application/vnd.cncf.helm.chart.content.v1.tar+gzip", chart.archive.clone())],
                });
                self.blob(text(
                    &self.store(MANIFEST, manifest.to_string().into())["digest"],
                ))
            }
            _ => None,
        }
    }

    /// Returns the blob's OCI descriptor.
    fn store(&self, media: &'static str, content: Vec<u8>) -> Value {
        let digest = format!("sha256:{:x}", Sha256::digest(&content));
        let descriptor = json!({"mediaType": media, "digest": digest, "size": content.len()});
        hold(&self.blobs).insert(digest, (media, content));
        descriptor
    }

    fn blob(&self, digest: &str) -> Option<Response> {
        let (media, content) = hold(&self.blobs).get(digest)?.clone();
        Some(Response::ok(media, content).with("Docker-Content-Digest", digest))
    }
}
