//! One API server, and what a test does with it.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use argosmith_lab::play::Removal;
use argosmith_lab::{PATIENCE, text};
use serde_json::{Value, json};

use crate::controllers::{Controller, Controllers};
use crate::process::Run;
use crate::{argocd, tools, upstream};

/// A Kubernetes API with garbage collection and namespaces, but no nodes.
///
/// Objects are named by kind (`Secret`, `secret` or `secrets`) and `namespace/name`, or a bare name
/// if they are cluster-wide.
pub struct Cluster {
    controllers: Controllers,
    pub(crate) inner: argosmith_lab::Cluster,
    /// By lower-case kind and by plural: the group and the kind.
    kinds: Mutex<HashMap<String, (String, String)>>,
}

impl Cluster {
    pub(crate) fn start(lab: &argosmith_lab::Lab, name: &str) -> Cluster {
        let inner = lab.cluster(name, &[]).unwrap();
        tools::write_tofurc(inner.home());
        Cluster {
            controllers: Controllers::start(inner.api().clone()),
            inner,
            kinds: Mutex::default(),
        }
    }

    /// The name of its kubeconfig context: `lab`, or the name given to a remote cluster.
    pub fn name(&self) -> &str {
        self.inner.name()
    }

    /// The API server's URL.
    pub fn server(&self) -> String {
        self.inner.server()
    }

    /// A kubeconfig that holds this cluster alone.
    pub fn kubeconfig(&self) -> PathBuf {
        self.inner.kubeconfig()
    }

    /// The `config` key of an Argo CD cluster Secret for this cluster.
    pub fn argocd_config(&self) -> String {
        self.inner.argocd_config()
    }

    /// A pinned tool (`helm`, `argocd`, `tofu`, `kustomize`, `kubectl`, `actionlint`) or any other
    /// program, set up to see this cluster and what the lab serves, and nothing else.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.inner.command(program);
        command.envs(tools::cargo_variables());
        command
    }

    /// Runs kubectl and returns its stdout.
    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        self.command("kubectl").args(arguments).run()
    }

    /// Applies YAML or JSON, server-side and with strict validation.
    #[track_caller]
    pub fn apply(&self, objects: &str) {
        self.inner.applier().run_with(objects);
    }

    /// Asks the API server whether it would accept the objects, under strict validation.
    /// Their namespaces and CRDs must exist.
    pub fn validate(&self, objects: &str) -> Result<(), String> {
        self.inner
            .applier()
            .arg("--dry-run=server")
            .try_run_with(objects)
            .map(drop)
    }

    /// Like [`validate`](Self::validate) for one object, and fast enough for thousands. It is created
    /// in `default`, or applied there server-side. Returns the HTTP status and the answer.
    pub fn dry_run(&self, object: &Value, is_server_side: bool) -> (u16, String) {
        let (api, version) = (self.inner.api(), text(&object["apiVersion"]));
        let group = format!(
            "/{}/{version}",
            if version == "v1" { "api" } else { "apis" }
        );
        let is_it = |it: &Value| it["kind"] == object["kind"] && !text(&it["name"]).contains('/');
        let Some(resource) = api.items(&group, "resources").into_iter().find(is_it) else {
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
        api.request(method, &path, media, &object.to_string())
            .unwrap()
    }

    /// Creates a namespace, unless it exists.
    pub fn namespace(&self, name: &str) {
        self.inner.api().namespace(name).unwrap();
    }

    /// Installs Argo CD's CRDs, with no Argo CD.
    pub fn install_argocd_crds(&self) {
        self.install_crds(&upstream::argocd_crds());
    }

    /// Installs ARC's CRDs, with no controller.
    pub fn install_arc_crds(&self) {
        self.install_crds(&upstream::arc_crds());
    }

    fn install_crds(&self, files: &[PathBuf]) {
        let files = files
            .iter()
            .map(|file| format!("--filename={}", file.display()));
        self.command("kubectl")
            .args(["create", "--validate=false"])
            .args(files)
            .run();
        // Each comes to be served in its own time.
        for crd in self.list("CustomResourceDefinition") {
            let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
            self.wait("the CRDs", || self.find(kind, "").is_some());
        }
    }

    /// `None` if the object, or its whole kind, does not exist.
    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Option<Value> {
        self.inner.api().get(&self.find(kind, name)?).unwrap()
    }

    /// The objects of a kind, in all namespaces.
    #[track_caller]
    pub fn list(&self, kind: &str) -> Vec<Value> {
        let list = self.get(kind, "").unwrap_or_default();
        list["items"].as_array().cloned().unwrap_or_default()
    }

    /// Applies a JSON merge patch.
    #[track_caller]
    pub fn patch(&self, kind: &str, name: &str, patch: Value) {
        self.change("PATCH", &self.path(kind, name), Some(&patch));
    }

    /// Merges `status` into the object's status.
    #[track_caller]
    pub fn patch_status(&self, kind: &str, name: &str, status: Value) {
        self.change(
            "PATCH",
            &(self.path(kind, name) + "/status"),
            Some(&json!({"status": status})),
        );
    }

    /// Asks for an object's deletion, without waiting for it.
    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        self.change("DELETE", &self.path(kind, name), None);
    }

    /// The path of `namespace/name`, of a cluster-wide `name` or, for "", of all objects of the kind.
    /// `None` if the cluster has no such kind.
    fn find(&self, kind: &str, name: &str) -> Option<String> {
        let (api, kind) = (self.inner.api(), kind.to_lowercase());
        let mut kinds = self.kinds.lock().unwrap();
        if !kinds.contains_key(&kind) {
            let groups = api.items("/apis", "groups");
            let others = groups.iter().map(|group| {
                let version = text(&group["preferredVersion"]["groupVersion"]);
                (text(&group["name"]), format!("/apis/{version}"))
            });
            for (group, path) in [("", "/api/v1".to_owned())].into_iter().chain(others) {
                for resource in api.items(&path, "resources") {
                    let (plural, found) = (text(&resource["name"]), text(&resource["kind"]));
                    for key in [found.to_lowercase(), plural.into()]
                        .into_iter()
                        .filter(|_| !plural.contains('/'))
                    {
                        kinds
                            .entry(key)
                            .or_insert_with(|| (group.into(), found.into()));
                    }
                }
            }
        }
        let (group, kind) = kinds.get(&kind)?;
        match name.split_once('/').unwrap_or(("", name)) {
            (namespace, "") => api.collection(group, kind, namespace),
            (namespace, name) => api.path(group, kind, namespace, name),
        }
    }

    #[track_caller]
    fn path(&self, kind: &str, name: &str) -> String {
        let Some(path) = self.find(kind, name) else {
            panic!("the cluster has no kind {kind}")
        };
        path
    }

    #[track_caller]
    fn change(&self, method: &str, path: &str, body: Option<&Value>) {
        assert!(
            self.inner.api().send(method, path, body).unwrap().is_some(),
            "{path} does not exist"
        );
    }

    /// Waits until `done`. If it never is, panics with the state of every Application.
    #[track_caller]
    pub fn wait(&self, what: &str, mut done: impl FnMut() -> bool) {
        self.poll(what, || done().then_some(()));
    }

    #[track_caller]
    fn poll<T>(&self, what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = attempt() {
                // The test runner shows this for a failed test, and with `--no-capture`.
                println!("waited {:.1?} for {what}", started.elapsed());
                return found;
            }
            assert!(
                started.elapsed() < PATIENCE,
                "gave up waiting for {what}\n{}",
                argocd::summary(self)
            );
            thread::sleep(Duration::from_millis(400));
        }
    }

    /// Waits until the object exists.
    #[track_caller]
    pub fn wait_for(&self, kind: &str, name: &str) -> Value {
        self.wait_until(kind, name, |_| true)
    }

    /// Waits until the object exists and passes `test`.
    #[track_caller]
    pub fn wait_until(&self, kind: &str, name: &str, test: impl Fn(&Value) -> bool) -> Value {
        self.poll(&format!("{kind} {name}"), || {
            self.get(kind, name).filter(&test)
        })
    }

    /// Waits until the object no longer exists.
    #[track_caller]
    pub fn wait_gone(&self, kind: &str, name: &str) {
        self.wait(&format!("{kind} {name} to go"), || {
            self.get(kind, name).is_none()
        });
    }

    /// Stops playing a controller. All play from the start.
    pub fn pause(&self, controller: Controller) {
        self.controllers.set_paused(controller, true);
    }

    /// Plays a paused controller again.
    pub fn resume(&self, controller: Controller) {
        self.controllers.set_paused(controller, false);
    }

    /// The scale sets whose deletion [`Controller::Arc`] has finished.
    pub fn removals(&self) -> Vec<Removal> {
        self.controllers.removals()
    }
}
