//! Argo CD's processes.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::api::{Api, text};
use crate::cluster::Cluster;
use crate::http;
use crate::lens::Lens;
use crate::pki::random_text;
use crate::process::{Process, port};

/// The annotation that asks Argo CD to look at an Application again. It goes once that is done.
pub const REFRESH: &str = "argocd.argoproj.io/refresh";
/// The same for an ApplicationSet.
const REFRESH_SET: &str = "argocd.argoproj.io/application-set-refresh";

/// How an Argo CD runs.
pub struct ArgoCdOptions<'a> {
    /// Its namespace.
    pub namespace: &'a str,
    /// The variables that all its processes get.
    pub variables: Vec<(String, String)>,
    /// What it reads its settings through, if not straight from the cluster.
    pub lens: Option<&'a Lens>,
}

/// A running Argo CD.
pub struct ArgoCd {
    processes: Vec<Process>,
    variables: Vec<(String, String)>,
    /// The kubeconfig through which it reads its own objects.
    own_config: PathBuf,
    redis: u16,
    repo_server: u16,
}

impl ArgoCd {
    /// Starts it on the CRDs that the cluster has, and keeps any settings that are there.
    pub fn start(cluster: &Cluster, options: ArgoCdOptions<'_>) -> Result<ArgoCd> {
        prepare(cluster.api(), options.namespace)?;
        let mut config = cluster.config(options.namespace);
        fs::write(direct_config(cluster), config.to_string())?;
        if let Some(lens) = options.lens {
            config["clusters"][0]["cluster"] = json!({"server": lens.url()});
        }
        let mut argocd = ArgoCd {
            processes: Vec::new(),
            variables: options.variables,
            own_config: cluster.home().join("argocd-own-kubeconfig"),
            redis: port(),
            repo_server: port(),
        };
        fs::write(&argocd.own_config, config.to_string())?;
        fs::create_dir(ArgoCd::plugin_sockets(cluster))?;

        let (cache, source) = (argocd.redis, argocd.repo_server);
        let redis = cluster.serve("redis-server", &format!("--bind 127.0.0.1 --port {cache}"))?;
        redis.wait_for_log("Ready to accept")?;
        let flags = format!(
            "--redis=127.0.0.1:{cache} --address=127.0.0.1 --port={source}
             --metrics-address=127.0.0.1 --metrics-port={}",
            port()
        );
        let repo_server = argocd.component(cluster, "repo-server", &flags)?;
        repo_server.wait_for_log("is listening")?;
        // A busy machine renders slowly.
        let flags = format!(
            "--kubeconfig=argocd-own-kubeconfig --redis=127.0.0.1:{cache}
             --repo-server=127.0.0.1:{source} --commit-server=127.0.0.1:{} --metrics-port={}
             --app-resync-jitter=0 --repo-server-timeout-seconds=180",
            port(),
            port()
        );
        let applications = argocd.component(cluster, "application-controller", &flags)?;
        let flags = format!(
            "--argocd-repo-server=127.0.0.1:{source} --metrics-addr=0 --probe-addr=0
             --webhook-addr=127.0.0.1:{}",
            port()
        );
        let sets = argocd.component(cluster, "applicationset-controller", &flags)?;
        applications.wait_for_log("is starting")?;
        sets.wait_for_log("Starting workers")?;
        argocd.processes = vec![sets, applications, repo_server, redis];
        Ok(argocd)
    }

    /// Adds argocd-server. Gives its port, and whether this build of it has the web page.
    pub fn start_server(&mut self, cluster: &Cluster) -> Result<(u16, bool)> {
        let web = port();
        let flags = format!(
            "--kubeconfig=argocd-own-kubeconfig --insecure --address=127.0.0.1 --port={web}
             --metrics-address=127.0.0.1 --metrics-port={} --redis=127.0.0.1:{}
             --repo-server=127.0.0.1:{} --dex-server=127.0.0.1:{}",
            port(),
            self.redis,
            self.repo_server,
            port()
        );
        let server = self.component(cluster, "server", &flags)?;
        let answers = |path| {
            matches!(
                http::send(web, "GET", path, ("text/plain", "text/html"), ""),
                Ok((200, _))
            )
        };
        server.wait_until(|| answers("/healthz"))?;
        self.processes.insert(0, server);
        Ok((web, answers("/")))
    }

    /// Fails if one of its processes has ended.
    pub fn check(&self) -> Result<()> {
        self.processes.iter().try_for_each(Process::check)
    }

    /// The folder in which the repo server looks for plugins' sockets.
    pub fn plugin_sockets(cluster: &Cluster) -> PathBuf {
        cluster.home().join("empty")
    }

    fn component(&self, cluster: &Cluster, name: &str, flags: &str) -> Result<Process> {
        let (home, empty) = (cluster.home(), ArgoCd::plugin_sockets(cluster));
        let unused = [
            "ARGOCD_PLUGINSOCKFILEPATH",
            "ARGOCD_TLS_DATA_PATH",
            "ARGOCD_SSH_DATA_PATH",
        ];
        let mut command = cluster.command("argocd");
        command
            .current_dir(home)
            .arg("--logformat=text")
            .args(flags.split_whitespace())
            .envs(self.variables.iter().cloned())
            .env("ARGOCD_BINARY_NAME", format!("argocd-{name}"))
            // Maps https://kubernetes.default.svc to the kubeconfig's cluster.
            .env("ARGOCD_FAKE_IN_CLUSTER", "true")
            .env("KUBECONFIG", direct_config(cluster))
            .env("ARGOCD_GPG_ENABLED", "false")
            .env("ARGOCD_ASK_PASS_SOCK", home.join("askpass.sock"))
            .envs(unused.map(|name| (name, &empty)));
        Process::start(&mut command, home.join(format!("argocd-{name}.log")))
    }
}

fn direct_config(cluster: &Cluster) -> PathBuf {
    cluster.home().join("argocd-kubeconfig")
}

/// Writes what an installer or argocd-server would have, and keeps what is there.
fn prepare(api: &Api, namespace: &str) -> Result<()> {
    api.namespace(namespace)?;
    let inside = format!("/api/v1/namespaces/{namespace}");
    for (plural, name) in [
        ("configmaps", "argocd-cm"),
        ("configmaps", "argocd-rbac-cm"),
        ("secrets", "argocd-secret"),
    ] {
        let metadata = json!({"name": name, "labels": {"app.kubernetes.io/part-of": "argocd"}});
        api.create(
            &format!("{inside}/{plural}"),
            &json!({"metadata": metadata}),
        )?;
    }
    let key = json!({"stringData": {"server.secretkey": random_text()?}});
    api.send(
        "PATCH",
        &format!("{inside}/secrets/argocd-secret"),
        Some(&key),
    )?;
    let project = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "AppProject",
        "metadata": {"name": "default"},
        "spec": {
            "sourceRepos": ["*"],
            "destinations": [{"server": "*", "namespace": "*"}],
            "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
        },
    });
    let projects = api.collection("argoproj.io", "AppProject", namespace);
    api.create(
        &projects.context("the cluster lacks Argo CD's CRDs")?,
        &project,
    )?;
    Ok(())
}

/// Asks Argo CD to look at Git again, as a webhook would.
pub fn refresh(api: &Api) {
    for (plural, key, value) in [
        ("applications", REFRESH, "normal"),
        ("applicationsets", REFRESH_SET, "true"),
    ] {
        let patch: Value = json!({"metadata": {"annotations": {key: value}}});
        for object in api.metadata(&format!("/apis/argoproj.io/v1alpha1/{plural}")) {
            let [namespace, name] = ["namespace", "name"].map(|key| text(&object["metadata"][key]));
            // One that has just been deleted needs no refresh.
            api.patch(
                &format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/{plural}/{name}"),
                &patch,
            );
        }
    }
}
