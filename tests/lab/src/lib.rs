//! The lab of `crates/lab` as the end-to-end tests use it.
//!
//! ```text
//! let lab = Lab::argocd();
//! let repo = lab.repo("https://github.com/acme/gitops");
//! repo.copy("../manifests", "manifests").commit("Add the fleet");
//! lab.apply(&repo.read("manifests/ci/bootstrap.yaml"));
//! lab.wait_healthy("bootstrap");
//! let pool = lab.wait_for("AutoscalingRunnerSet", "arc-runners/arc-beta-runners");
//! assert_eq!(pool["spec"]["maxRunners"], 25);
//! ```
//!
//! No pod runs: the lab plays the [`Controller`]s that would report on pods. Whatever goes wrong
//! panics with its cause, and dropping a [`Lab`] stops all that it started.

mod argocd;
mod charts;
mod cluster;
mod controllers;
mod process;
mod repo;
mod tools;
mod upstream;

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub use argosmith_lab::play::Removal;
use argosmith_lab::{ArgoCd, ArgoCdOptions, Mount};
pub use cluster::Cluster;
pub use controllers::{Controller, NEVER_READY};
pub use process::Run;
use process::Scratch;
pub use repo::Repo;
use serde_json::json;
pub use upstream::real_charts;

/// A cluster, the web server that stands for the internet and, once started, Argo CD.
///
/// It dereferences to its [`Cluster`].
pub struct Lab {
    // Fields drop in this order, so the folder outlives the processes that use it.
    argocd: Mutex<Option<ArgoCd>>,
    cluster: Cluster,
    inner: argosmith_lab::Lab,
    scratch: Scratch,
}

impl Lab {
    /// Starts an empty cluster, and serves upstream's charts and install manifest at their real URLs.
    pub fn kubernetes() -> Lab {
        let scratch = Scratch::new();
        let inner = argosmith_lab::Lab::start(scratch.path(), &tools::bin()).unwrap();
        upstream::serve(&inner, scratch.path());
        let cluster = Cluster::start(&inner, "lab");
        Lab {
            argocd: Mutex::default(),
            cluster,
            inner,
            scratch,
        }
    }

    /// Starts a cluster that runs Argo CD in the namespace `argocd`, with an empty argocd-cm.
    pub fn argocd() -> Lab {
        let lab = Lab::kubernetes();
        lab.install_argocd_crds();
        lab.start_argocd();
        lab
    }

    /// Starts Argo CD's processes on the CRDs and settings that an installer left in `argocd`.
    pub fn start_argocd(&self) {
        let options = ArgoCdOptions {
            namespace: "argocd",
            // It learns that a CRD is established only by polling, which would cost each test minutes.
            variables: vec![("ARGOCD_RECONCILIATION_TIMEOUT".into(), "20s".into())],
            lens: None,
        };
        *self.argocd.lock().unwrap() = Some(ArgoCd::start(&self.cluster.inner, options).unwrap());
    }

    /// Starts a second cluster. Argo CD does not know of it until [`Lab::register`].
    pub fn remote(&self, name: &str) -> Cluster {
        Cluster::start(&self.inner, name)
    }

    /// Writes the Secret through which Argo CD reaches `remote`, under the name it was started with.
    pub fn register(&self, remote: &Cluster, labels: &[(&str, &str)]) {
        let mut secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {
                "name": format!("cluster-{}", remote.name()),
                "namespace": "argocd",
                "labels": {"argocd.argoproj.io/secret-type": "cluster"},
            },
            "stringData": {
                "name": remote.name(),
                "server": remote.server(),
                "config": remote.argocd_config(),
            },
        });
        for (key, value) in labels {
            secret["metadata"]["labels"][key] = json!(value);
        }
        self.apply(&secret.to_string());
    }

    /// Makes an empty Git repository, on the branch `main`, and serves its commits at `url`.
    pub fn repo(&self, url: &str) -> Repo<'_> {
        Repo::create(self, url)
    }

    /// Serves the chart folders and `.tgz` archives in `folder`, as both a Helm repository and an
    /// OCI registry.
    pub fn serve_charts(&self, url: &str, folder: impl AsRef<Path>) {
        self.mount(url, Mount::Charts(charts::read(folder.as_ref())));
    }

    /// Serves upstream's charts at `url` too.
    pub fn mirror_charts(&self, url: &str) {
        self.mount(url, Mount::Charts(upstream::charts(self.scratch.path())));
    }

    fn mount(&self, url: &str, mount: Mount) {
        self.inner.mount(url, mount).unwrap();
    }

    /// Serves one file.
    pub fn serve_file(&self, url: &str, content: impl Into<Vec<u8>>) {
        self.mount(url, Mount::File(content.into()));
    }

    /// The folder in which the repo server looks for plugins' sockets.
    pub fn plugin_sockets(&self) -> PathBuf {
        ArgoCd::plugin_sockets(&self.cluster.inner)
    }

    /// A new empty folder that lasts as long as the lab.
    pub fn folder(&self) -> PathBuf {
        process::new_folder(self.scratch.path())
    }
}

impl Deref for Lab {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}
