//! One API server, and what a test does with it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::api::Api;
use crate::controllers::{Controller, Controllers, Removal};
use crate::process::{PATIENCE, Process, Run, port};
use crate::{argocd, pki, tools, upstream};

const TOKEN: &str = "lab-admin";

/// A Kubernetes API with garbage collection and namespaces, but no nodes.
///
/// Objects are named by kind (`Secret`, `secret` or `secrets`) and `namespace/name`, or a bare name
/// if they are cluster-wide.
pub struct Cluster {
    controllers: Controllers,
    processes: Vec<Process>,
    api: Arc<Api>,
    name: String,
    home: PathBuf,
    authority: PathBuf,
    port: u16,
    proxy: u16,
}

impl Cluster {
    pub(crate) fn start(root: &Path, name: &str, proxy: u16) -> Cluster {
        let home = root.join(name);
        fs::create_dir(&home).unwrap();
        tools::write_tofurc(&home);
        let (etcd, peer, plain) = (port(), port(), port());
        let api = Arc::new(Api::new(plain));
        let mut cluster = Cluster {
            controllers: Controllers::start(api.clone()),
            processes: Vec::new(),
            api,
            name: name.to_owned(),
            home,
            authority: pki::authority_file(root),
            port: port(),
            proxy,
        };
        cluster.write_kubeconfig(&cluster.kubeconfig(), "default");
        fs::write(
            cluster.home.join("tokens"),
            format!("{TOKEN},admin,admin,system:masters\n"),
        )
        .unwrap();
        let certificate = pki::issue(root, &format!("cluster-{name}"), "IP:127.0.0.1");
        fs::copy(certificate.cert, cluster.home.join("tls.crt")).unwrap();
        fs::copy(certificate.key, cluster.home.join("tls.key")).unwrap();

        let (etcd, peer) = (
            format!("http://127.0.0.1:{etcd}"),
            format!("http://127.0.0.1:{peer}"),
        );
        let etcd_server = cluster.serve(
            "etcd",
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --heartbeat-interval=50 --election-timeout=250
                 --listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls={peer}
                 --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        );
        let mut api_server = cluster.serve(
            "kube-apiserver",
            &format!(
                "--etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={}
                 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
                 --service-cluster-ip-range=10.96.0.0/16 --allow-privileged
                 --tls-cert-file=tls.crt --tls-private-key-file=tls.key
                 --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=lab
                 --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key
                 --enable-priority-and-fairness=false --profiling=false",
                cluster.port
            ),
        );
        let kubectl_proxy = cluster.serve(
            "kubectl",
            &format!("proxy --address=127.0.0.1 --port={plain}"),
        );
        api_server.wait_until(|| cluster.api.is_ready());
        let mut manager = cluster.serve(
            "kube-controller-manager",
            "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false --kube-api-qps=200
             --kube-api-burst=400 --controllers=garbagecollector,namespace,serviceaccount",
        );
        manager.wait_until(|| cluster.get("ServiceAccount", "default/default").is_some());
        cluster.processes = vec![manager, kubectl_proxy, api_server, etcd_server];
        cluster
    }

    pub(crate) fn serve(&self, program: &str, flags: &str) -> Process {
        let mut command = self.command(program);
        command
            .current_dir(&self.home)
            .args(flags.split_whitespace());
        Process::start(&mut command, self.home.join(format!("{program}.log")))
    }

    pub(crate) fn write_kubeconfig(&self, path: &Path, namespace: &str) {
        let name = &self.name;
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{
                "name": name,
                "cluster": {"server": self.server(), "certificate-authority-data": self.authority_data()},
            }],
            "users": [{"name": name, "user": {"token": TOKEN}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}}],
            "current-context": name,
        });
        fs::write(path, config.to_string()).unwrap();
    }

    fn authority_data(&self) -> String {
        BASE64_STANDARD.encode(fs::read(&self.authority).unwrap())
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    /// The name of its kubeconfig context: `lab`, or the name given to a remote cluster.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The API server's URL.
    pub fn server(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    /// A kubeconfig that holds this cluster alone.
    pub fn kubeconfig(&self) -> PathBuf {
        self.home.join("kubeconfig")
    }

    /// The `config` key of an Argo CD cluster Secret for this cluster.
    pub fn argocd_config(&self) -> String {
        json!({"bearerToken": TOKEN, "tlsClientConfig": {"caData": self.authority_data()}})
            .to_string()
    }

    /// A pinned tool (`helm`, `argocd`, `tofu`, `kustomize`, `kubectl`, `actionlint`) or any other
    /// program, set up to see this cluster and what the lab serves, and nothing else.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = tools::command(program, &self.home);
        let proxy = format!("http://127.0.0.1:{}", self.proxy);
        command
            .env("KUBECONFIG", self.kubeconfig())
            .envs([("https_proxy", &proxy), ("http_proxy", &proxy)])
            .env("no_proxy", "127.0.0.1")
            .envs([
                ("SSL_CERT_FILE", &self.authority),
                ("GIT_SSL_CAINFO", &self.authority),
            ]);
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
        self.applier().run_with(objects);
    }

    /// Asks the API server whether it would accept the objects, under strict validation.
    /// Their namespaces and CRDs must exist.
    pub fn validate(&self, objects: &str) -> Result<(), String> {
        self.applier()
            .arg("--dry-run=server")
            .try_run_with(objects)
            .map(drop)
    }

    /// Like [`validate`](Self::validate) for one object, and fast enough for thousands. It is created
    /// in `default`, or applied there server-side. Returns the HTTP status and the answer.
    pub fn dry_run(&self, object: &Value, is_server_side: bool) -> (u16, String) {
        self.api.dry_run(object, is_server_side)
    }

    fn applier(&self) -> Command {
        let mut kubectl = self.command("kubectl");
        kubectl.args([
            "apply",
            "--server-side",
            "--force-conflicts",
            "--validate=strict",
            "--filename=-",
        ]);
        kubectl
    }

    /// Creates a namespace, unless it exists.
    pub fn namespace(&self, name: &str) {
        self.ensure("Namespace", name, json!({"apiVersion": "v1"}));
    }

    /// Creates the object unless it exists. `object` needs no kind or name.
    pub(crate) fn ensure(&self, kind: &str, name: &str, mut object: Value) {
        if self.get(kind, name).is_none() {
            let path = self.path(kind, name);
            let (collection, bare_name) = path.rsplit_once('/').unwrap();
            object["kind"] = json!(kind);
            object["metadata"]["name"] = json!(bare_name);
            self.api.send("POST", collection, Some(&object)).unwrap();
        }
    }

    /// Installs Argo CD's CRDs, with no Argo CD.
    pub fn install_argocd_crds(&self) {
        self.install_crds(&upstream::argocd_crds(), "ApplicationSet");
    }

    /// Installs ARC's CRDs, with no controller.
    pub fn install_arc_crds(&self) {
        self.install_crds(&upstream::arc_crds(), "EphemeralRunnerSet");
    }

    fn install_crds(&self, files: &[PathBuf], last_kind: &str) {
        let files = files
            .iter()
            .map(|file| format!("--filename={}", file.display()));
        self.command("kubectl")
            .args(["create", "--validate=false"])
            .args(files)
            .run();
        self.wait("the CRDs", || self.api.path(last_kind, "").is_some());
    }

    /// `None` if the object, or its whole kind, does not exist.
    #[track_caller]
    pub fn get(&self, kind: &str, name: &str) -> Option<Value> {
        self.api
            .send("GET", &self.api.path(kind, name)?, None)
            .unwrap()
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

    pub(crate) fn patch_if_present(&self, kind: &str, name: &str, patch: &Value) {
        self.api
            .send("PATCH", &self.path(kind, name), Some(patch))
            .unwrap();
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

    #[track_caller]
    fn path(&self, kind: &str, name: &str) -> String {
        let Some(path) = self.api.path(kind, name) else {
            panic!("the cluster has no kind {kind}")
        };
        path
    }

    #[track_caller]
    fn change(&self, method: &str, path: &str, body: Option<&Value>) {
        assert!(
            self.api.send(method, path, body).unwrap().is_some(),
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
