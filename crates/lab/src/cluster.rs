//! One API server, with its store and its controller manager.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use crate::api::Api;
use crate::lens::encoded;
use crate::pki;
use crate::process::{Process, port};
use crate::tools::{Tools, run};

/// A Kubernetes API with garbage collection and namespaces, but no nodes.
pub struct Cluster {
    processes: Vec<Process>,
    api: Arc<Api>,
    name: String,
    tools: Tools,
    /// The same programs, at home in the lab's own folder.
    pub(crate) shared: Tools,
    authority_data: String,
    pub(crate) token: String,
    pub(crate) port: u16,
    proxy: u16,
}

impl Cluster {
    pub(crate) fn start(
        shared: &Tools,
        name: &str,
        proxy: u16,
        controllers: &[&str],
    ) -> Result<Cluster> {
        let (etcd, peer, plain, secure) = (port(), port(), port(), port());
        // A cluster's name may be no file's, and a socket's path is short.
        let home = shared.home.join(format!("cluster-{secure}"));
        fs::create_dir(&home)?;
        let mut cluster = Cluster {
            processes: Vec::new(),
            api: Arc::new(Api::new(plain)),
            name: name.to_owned(),
            tools: shared.at(&home),
            shared: shared.clone(),
            authority_data: encoded(fs::read(pki::authority_file(shared))?),
            token: pki::random_text()?,
            port: secure,
            proxy,
        };
        fs::write(cluster.kubeconfig(), cluster.config("default").to_string())?;
        let admin = format!("{},admin,admin,system:masters\n", cluster.token);
        fs::write(home.join("tokens"), admin)?;
        let certificate = pki::issue(shared, &format!("cluster-{secure}"), "127.0.0.1")?;
        fs::rename(certificate.cert, home.join("tls.crt"))?;
        fs::rename(certificate.key, home.join("tls.key"))?;

        let [etcd, peer] = [etcd, peer].map(|port| format!("http://127.0.0.1:{port}"));
        let store = cluster.serve(
            "etcd",
            &format!(
                "--data-dir=etcd --unsafe-no-fsync --heartbeat-interval=50 --election-timeout=250
                 --listen-client-urls={etcd} --advertise-client-urls={etcd} --listen-peer-urls={peer}
                 --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
            ),
        )?;
        // No webhook's pod runs, so asking one could only fail.
        let api_server = cluster.serve(
            "kube-apiserver",
            &format!(
                "--etcd-servers={etcd} --bind-address=127.0.0.1 --secure-port={secure}
                 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
                 --service-cluster-ip-range=10.96.0.0/16 --allow-privileged
                 --tls-cert-file=tls.crt --tls-private-key-file=tls.key --anonymous-auth=false
                 --token-auth-file=tokens --authorization-mode=RBAC --service-account-issuer=lab
                 --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key
                 --disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook
                 --enable-priority-and-fairness=false --profiling=false"
            ),
        )?;
        let flags = format!("proxy --address=127.0.0.1 --port={plain}");
        let plain_server = cluster.serve("kubectl", &flags)?;
        let has_ended = || store.check().and(plain_server.check());
        api_server.wait_until(|| cluster.api.is_ready() || has_ended().is_err())?;
        has_ended()?;
        let controllers = [
            &["garbagecollector", "namespace", "serviceaccount"],
            controllers,
        ];
        let manager = cluster.serve(
            "kube-controller-manager",
            &format!(
                "--kubeconfig=kubeconfig --secure-port=0 --leader-elect=false --kube-api-qps=200
                 --kube-api-burst=400 --controllers={}",
                controllers.concat().join(",")
            ),
        )?;
        let account = "/api/v1/namespaces/default/serviceaccounts/default";
        manager.wait_until(|| matches!(cluster.api.get(account), Ok(Some(_))))?;
        cluster.processes = vec![manager, plain_server, api_server, store];
        Ok(cluster)
    }

    pub(crate) fn serve(&self, program: &str, flags: &str) -> Result<Process> {
        let mut command = self.command(program);
        command
            .current_dir(self.home())
            .args(flags.split_whitespace());
        Process::start(&mut command, self.home().join(format!("{program}.log")))
    }

    /// Fails if one of its processes has ended.
    pub fn check(&self) -> Result<()> {
        self.processes.iter().try_for_each(Process::check)
    }

    /// A kubeconfig for it alone.
    pub(crate) fn config(&self, namespace: &str) -> Value {
        let name = &self.name;
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{
                "name": name,
                "cluster": {"server": self.server(), "certificate-authority-data": self.authority_data},
            }],
            "users": [{"name": name, "user": {"token": self.token}}],
            "contexts": [{"name": name, "context": {"cluster": name, "user": name, "namespace": namespace}}],
            "current-context": name,
        })
    }

    /// Its API.
    pub fn api(&self) -> &Arc<Api> {
        &self.api
    }

    /// The folder of its files and logs.
    pub fn home(&self) -> &Path {
        &self.tools.home
    }

    /// Its name, which is also that of its kubeconfig context.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The API server's URL.
    pub fn server(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    /// A kubeconfig that holds this cluster alone.
    pub fn kubeconfig(&self) -> PathBuf {
        self.home().join("kubeconfig")
    }

    /// The `config` key of an Argo CD cluster Secret whose `server` is [`Cluster::server`].
    pub fn argocd_config(&self) -> String {
        let tls = json!({"caData": self.authority_data});
        json!({"bearerToken": self.token, "tlsClientConfig": tls}).to_string()
    }

    /// Any program, set up to see this cluster and what the lab serves, and nothing else.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.tools.command(program);
        let proxy = format!("http://127.0.0.1:{}", self.proxy);
        let authority = pki::authority_file(&self.shared);
        command
            .envs([("https_proxy", &proxy), ("http_proxy", &proxy)])
            .env("no_proxy", "127.0.0.1")
            .envs([
                ("SSL_CERT_FILE", &authority),
                ("GIT_SSL_CAINFO", &authority),
            ]);
        command
    }

    /// The kubectl that applies its input, server-side and with strict validation.
    pub fn applier(&self) -> Command {
        let mut kubectl = self.command("kubectl");
        kubectl.args(["apply", "--server-side", "--force-conflicts"]);
        kubectl.args(["--validate=strict", "--filename=-"]);
        kubectl
    }

    /// Applies YAML or JSON.
    pub fn apply(&self, objects: &str) -> Result<()> {
        run(&mut self.applier(), objects.as_bytes()).map(drop)
    }

    /// Creates CRDs, and waits until their kinds are served.
    pub fn install_crds(&self, crds: &[Value]) -> Result<()> {
        for crd in crds {
            self.api.create(
                "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                crd,
            )?;
        }
        for crd in crds {
            let [group, kind] =
                [&crd["spec"]["group"], &crd["spec"]["names"]["kind"]].map(crate::text);
            let is_served = || self.api.collection(group, kind, "").is_some();
            (self.processes.first()).map_or(Ok(()), |manager| manager.wait_until(is_served))?;
        }
        Ok(())
    }
}
