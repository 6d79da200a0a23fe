//! Argo CD's processes, and waiting for its Applications.

use std::fmt::Write;
use std::fs;

use serde_json::{Value, json};

use crate::api::{name_of, text};
use crate::cluster::Cluster;
use crate::process::{Process, port};

const REFRESH: &str = "argocd.argoproj.io/refresh";
const REFRESH_SET: &str = "argocd.argoproj.io/application-set-refresh";

pub(crate) fn start(cluster: &Cluster) -> Vec<Process> {
    prepare(cluster);
    let (redis_port, repo_port) = (port(), port());
    let mut redis = cluster.serve(
        "redis-server",
        &format!("--bind 127.0.0.1 --port {redis_port}"),
    );
    redis.wait_for_log("Ready to accept");

    let home = cluster.home();
    let (kubeconfig, empty) = (home.join("argocd-kubeconfig"), home.join("empty"));
    cluster.write_kubeconfig(&kubeconfig, "argocd");
    fs::create_dir(&empty).unwrap();
    let component = |name: &str, flags: String| {
        let mut command = cluster.command("argocd");
        command
            .current_dir(home)
            .arg("--logformat=text")
            .args(flags.split_whitespace())
            .env("ARGOCD_BINARY_NAME", format!("argocd-{name}"))
            // Maps https://kubernetes.default.svc to the kubeconfig's cluster.
            .env("ARGOCD_FAKE_IN_CLUSTER", "true")
            .env("KUBECONFIG", &kubeconfig)
            .env("ARGOCD_GPG_ENABLED", "false")
            .env("ARGOCD_ASK_PASS_SOCK", home.join("askpass.sock"))
            .envs(
                [
                    "ARGOCD_PLUGINSOCKFILEPATH",
                    "ARGOCD_TLS_DATA_PATH",
                    "ARGOCD_SSH_DATA_PATH",
                ]
                .map(|name| (name, &empty)),
            );
        Process::start(&mut command, home.join(format!("{name}.log")))
    };
    let (cache, source) = (
        format!("--redis=127.0.0.1:{redis_port}"),
        format!("127.0.0.1:{repo_port}"),
    );
    let mut repo_server = component(
        "repo-server",
        format!(
            "{cache} --address=127.0.0.1 --port={repo_port} --metrics-address=127.0.0.1
             --metrics-port={}",
            port()
        ),
    );
    repo_server.wait_for_log("is listening");
    // Only times differ from Argo CD's defaults. It learns that a CRD is established only by polling,
    // which would cost each test minutes, and a busy machine renders slowly.
    let mut applications = component(
        "application-controller",
        format!(
            "{cache} --repo-server={source} --commit-server=127.0.0.1:{} --metrics-port={}
             --app-resync=20 --app-resync-jitter=0 --repo-server-timeout-seconds=180",
            port(),
            port()
        ),
    );
    let mut sets = component(
        "applicationset-controller",
        format!(
            "--argocd-repo-server={source} --metrics-addr=0 --probe-addr=0
             --webhook-addr=127.0.0.1:{}",
            port()
        ),
    );
    applications.wait_for_log("is starting");
    sets.wait_for_log("Starting workers");
    vec![sets, applications, repo_server, redis]
}

/// Writes what an installer or argocd-server would have, and keeps what is there.
fn prepare(cluster: &Cluster) {
    cluster.namespace("argocd");
    let part = json!({"apiVersion": "v1", "metadata": {"labels": {"app.kubernetes.io/part-of": "argocd"}}});
    cluster.ensure("ConfigMap", "argocd/argocd-cm", part.clone());
    cluster.ensure("ConfigMap", "argocd/argocd-rbac-cm", part.clone());
    cluster.ensure("Secret", "argocd/argocd-secret", part);
    cluster.patch(
        "Secret",
        "argocd/argocd-secret",
        json!({"stringData": {"server.secretkey": "lab"}}),
    );
    let project = json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "spec": {
            "sourceRepos": ["*"],
            "destinations": [{"server": "*", "namespace": "*"}],
            "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
        },
    });
    cluster.ensure("AppProject", "argocd/default", project);
}

/// Applications are named without their namespace, `argocd`.
impl Cluster {
    /// Asks Argo CD to look at Git again, as a webhook would. Each commit does this.
    pub fn refresh(&self) {
        for (kind, key, value) in [
            ("Application", REFRESH, "normal"),
            ("ApplicationSet", REFRESH_SET, "true"),
        ] {
            for object in self.list(kind) {
                let patch = json!({"metadata": {"annotations": {key: value}}});
                // One that has just been deleted needs no refresh.
                self.patch_if_present(kind, &name_of(&object), &patch);
            }
        }
    }

    /// Waits until the Application is Synced with the last commit, and no sync is running.
    #[track_caller]
    pub fn wait_synced(&self, application: &str) -> Value {
        self.wait_until("Application", &format!("argocd/{application}"), is_synced)
    }

    /// Waits until the Application is Synced and Healthy.
    #[track_caller]
    pub fn wait_healthy(&self, application: &str) -> Value {
        self.wait_until(
            "Application",
            &format!("argocd/{application}"),
            |application| {
                is_synced(application) && application["status"]["health"]["status"] == "Healthy"
            },
        )
    }

    /// Waits until the Application's health is `health`, whatever its sync status.
    #[track_caller]
    pub fn wait_health(&self, application: &str, health: &str) -> Value {
        self.wait_until(
            "Application",
            &format!("argocd/{application}"),
            |application| application["status"]["health"]["status"] == health,
        )
    }
}

fn is_synced(application: &Value) -> bool {
    application["metadata"]["annotations"][REFRESH].is_null()
        && application["operation"].is_null()
        && application["status"]["sync"]["status"] == "Synced"
}

/// What a person would look at first.
pub(crate) fn summary(cluster: &Cluster) -> String {
    let mut summary = String::new();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    for object in cluster
        .list("Application")
        .into_iter()
        .chain(cluster.list("ApplicationSet"))
    {
        let status = &object["status"];
        let (sync, health) = (
            text(&status["sync"]["status"]),
            text(&status["health"]["status"]),
        );
        let operation = &status["operationState"];
        let (phase, message) = (text(&operation["phase"]), text(&operation["message"]));
        writeln!(
            summary,
            "{} {}: {sync} {health}; {phase} {message}",
            text(&object["kind"]),
            name_of(&object)
        )
        .unwrap();
        for condition in list(&status["conditions"]) {
            writeln!(
                summary,
                "  {}: {}",
                text(&condition["type"]),
                text(&condition["message"])
            )
            .unwrap();
        }
        for resource in list(&status["resources"]) {
            if resource["status"] != "Synced" {
                let [kind, name, sync] = ["kind", "name", "status"].map(|key| text(&resource[key]));
                writeln!(summary, "  {kind} {name}: {sync}").unwrap();
            }
        }
    }
    summary
}
