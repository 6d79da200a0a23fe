//! A runner's pod template.

use argosmith_model::arc::{Container, Node, RunnerPool};
use argosmith_model::{Duration, Field, List, Located, Text, Url, Value, object};

use super::container::{self, mount, offer, variable};
use super::security::{self, DOCKER_GROUP, RUNNER_USER};
use super::services::mirror;
use super::{Controller, Release, account, buildkit, placement, proxy, trust, volume};
use crate::clusters::PlannedCluster;

/// Where GitHub's image has the runner.
pub const HOME: &str = "/home/runner";
/// Where the runner keeps jobs' files.
pub const WORK: &str = "/home/runner/_work";
/// Where GitHub's own runners have their tools, some of which work nowhere else.
pub(super) const TOOLS: &str = "/opt/hostedtoolcache";

/// A pod under construction. It starts as what the user wrote, and the modes add to it.
pub(super) struct Pod<'a> {
    pub pool: &'a RunnerPool,
    pub is_windows: bool,
    pub kubernetes_version: Option<(u32, u32, u32)>,
    /// Whether a daemon can be a native sidecar, which is ready before the runner starts.
    has_native_sidecars: bool,
    nodes: &'a [Located<Node>],
    /// The host of the cluster's registry mirror.
    pub mirror: Option<String>,
    /// The runner's variables, mounts, requests and limits, and security context.
    pub env: Vec<Value>,
    pub mounts: Vec<Value>,
    pub resources: Value,
    pub security: Value,
    /// The pod's own security context.
    pub pod_security: Value,
    pub annotations: Value,
    pub volumes: Vec<Value>,
    pub init_containers: Vec<Value>,
    pub sidecars: Vec<Value>,
    /// The chart's `containerMode`.
    pub mode: Value,
    /// The objects that the pod mounts and the chart lacks, each with the name of its file.
    pub objects: Vec<(&'static str, Vec<Value>)>,
}

impl<'a> Pod<'a> {
    pub fn new(
        pool: &'a RunnerPool,
        cluster: &'a PlannedCluster,
        controller: Option<&Controller>,
    ) -> Self {
        let volumes = pool
            .volumes
            .entries()
            .map(|(name, source)| volume::volume(name, source, source.origin));
        let (cache_volumes, cache_mounts) = volume::caches(pool);
        let containers = |list: &Field<List<Container>>| {
            let secured = |one: &Located<Container>| {
                let mut container = container::container(one);
                let context = security::of_container(pool, one.security_context.get());
                container.set("securityContext", context);
                container
            };
            list.items().iter().map(secured).collect()
        };
        let kubernetes_version = super::kubernetes_version(cluster);
        let pod_security = security::of_pod(pool);
        let mut pod = Pod {
            pool,
            is_windows: placement::is_windows(pool),
            kubernetes_version,
            has_native_sidecars: kubernetes_version.is_none_or(|it| it >= (1, 29, 0))
                && controller.is_none_or(|it| it.version >= Release(0, 12, 0)),
            nodes: cluster.cluster.nodes.items(),
            mirror: controller.and_then(mirror::host),
            env: container::env(&pool.env),
            mounts: [container::mounts(&pool.mounts), cache_mounts].concat(),
            resources: container::resources(pool),
            security: security::of_runner(pool, &pod_security),
            pod_security,
            annotations: placement::annotations(pool),
            volumes: volumes.chain(cache_volumes).collect(),
            init_containers: containers(&pool.init_containers),
            sidecars: containers(&pool.sidecars),
            mode: Value::NULL,
            objects: Vec::new(),
        };
        pod.add_job_hooks();
        if let Some(tools) = volume::tool_cache(pool) {
            let path = pod.path(TOOLS);
            offer(&mut pod.env, variable("RUNNER_TOOL_CACHE", &path));
            pod.mounts.push(mount(&tools["name"], path));
            pod.volumes.push(tools);
        }
        pod
    }

    /// The system to select nodes by, where the cluster may have nodes of another.
    pub fn os(&self) -> Option<&'static str> {
        let is_mixed = || self.nodes.iter().any(|it| placement::runs_windows(it));
        match self.is_windows {
            true => Some("windows"),
            false => is_mixed().then_some("linux"),
        }
    }

    /// The runner's user id.
    pub fn user(&self) -> i64 {
        let given = security::effective(&self.security, &self.pod_security, "runAsUser");
        given.as_i64().unwrap_or(RUNNER_USER)
    }

    /// An absolute path, as the runner's system writes it.
    fn path(&self, path: &str) -> String {
        match self.is_windows {
            true => format!("C:{}", path.replace('/', "\\")),
            false => path.into(),
        }
    }

    /// Puts files in a ConfigMap and gives the pod a volume of it. Returns a mount of that.
    pub fn add_config_map(
        &mut self,
        purpose: &'static str,
        mode: Option<i64>,
        files: Vec<(&str, String)>,
    ) -> Value {
        let name = format!("{}-{purpose}", self.pool.name.text());
        self.volumes.push(object! { "name": purpose, "configMap": object! { "name": &name, "defaultMode": mode } });
        let config_map = object! {
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": object! { "name": name, "namespace": &self.pool.namespace },
            "data": Value::map(files),
        };
        self.objects.push((purpose, vec![config_map]));
        object! { "name": purpose, "mountPath": self.path(&format!("/etc/arc/{purpose}")), "readOnly": true }
    }

    /// Mounts files in the runner, and gives it a variable with the path of each.
    pub fn add_files(
        &mut self,
        purpose: &'static str,
        mode: Option<i64>,
        files: Vec<(&str, String, String)>,
    ) {
        for (name, file, _) in &files {
            let path = self.path(&format!("/etc/arc/{purpose}/{file}"));
            offer(&mut self.env, variable(name, path));
        }
        let texts = files.iter().map(|(_, file, text)| (&**file, text.clone()));
        let mount = self.add_config_map(purpose, mode, texts.collect());
        self.mounts.push(mount);
    }

    fn add_job_hooks(&mut self) {
        // `include_str!` keeps the line ends of a Windows checkout, on which Bash fails.
        let script = |hook: &Field<Text>| {
            hook.text()
                .trim_start_matches('\u{feff}')
                .replace("\r\n", "\n")
        };
        let hooks = [
            (
                "ACTIONS_RUNNER_HOOK_JOB_STARTED",
                "started",
                &self.pool.job_started_hook,
            ),
            (
                "ACTIONS_RUNNER_HOOK_JOB_COMPLETED",
                "completed",
                &self.pool.job_completed_hook,
            ),
        ];
        // The runner chooses the shell by this.
        let extension = if self.is_windows { "ps1" } else { "sh" };
        let files = hooks.into_iter().filter(|(.., hook)| hook.is_set());
        let files: Vec<_> = files
            .map(|(name, stem, hook)| (name, format!("{stem}.{extension}"), script(hook)))
            .collect();
        if !files.is_empty() {
            self.add_files("job-hooks", Some(0o555), files);
        }
    }

    /// An init container that prepares something as the runner's user, in the runner's image.
    ///
    /// It has the `size` of a container that runs later, which costs nothing and meets any quota.
    pub fn helper(&self, name: &str, command: Value, mounts: Vec<Value>, size: &Value) -> Value {
        object! {
            "name": name,
            "image": &self.pool.image,
            "imagePullPolicy": &self.pool.image_pull_policy,
            "command": command,
            "resources": container::without_devices(size),
            "securityContext": security::restrictions(&self.security),
            "volumeMounts": mounts,
        }
    }

    /// The mirrors of Docker Hub for a daemon: its own, and then the cluster's.
    pub fn mirrors(&self, own: &Field<List<Url>>) -> Vec<String> {
        let shared = self.mirror.iter().map(|host| mirror::url(host));
        let own = own.items().iter().map(|url| url.to_string());
        own.chain(shared).collect()
    }

    /// Gives a daemon the pool's proxy and CA. ARC gives them to the runner only.
    pub fn connect_daemon(&self, env: &mut Vec<Value>, mounts: &mut Vec<Value>) {
        if let Some(proxy) = self.pool.proxy.get() {
            let variables = proxy::variables(proxy, self.mirror.as_deref());
            variables.into_iter().for_each(|it| offer(env, it));
        }
        mounts.extend(trust::daemon_mount(self.pool));
    }

    /// Starts a daemon first of all. `ready` is a command that succeeds once it serves.
    pub fn add_daemon(&mut self, mut daemon: Value, ready: Value, mounts: Vec<Value>) {
        let mut list = &mut self.sidecars;
        if self.has_native_sidecars {
            let probe = object! {
                "exec": object! { "command": ready },
                "initialDelaySeconds": 0,
                "failureThreshold": 24,
                "periodSeconds": 5,
            };
            daemon.set("restartPolicy", "Always");
            daemon.set("startupProbe", probe);
            list = &mut self.init_containers;
        }
        daemon.set("volumeMounts", mounts);
        list.insert(0, daemon);
    }

    /// Makes sure that the runner has a work volume, unless the chart makes it from a claim.
    pub fn add_work_volume(&mut self) {
        offer(&mut self.mounts, mount("work", WORK));
        if self.mode["kubernetesModeWorkVolumeClaim"].is_null() {
            offer(&mut self.volumes, volume::empty("work"));
        }
    }

    /// Whether the work folder is on a claim, which comes owned by root.
    pub fn work_is_claim(&self) -> bool {
        let is_claim = |volume: &Value| {
            !(volume["ephemeral"].is_null() && volume["persistentVolumeClaim"].is_null())
        };
        let mut volumes = self.volumes.iter();
        !self.mode["kubernetesModeWorkVolumeClaim"].is_null()
            || volumes.any(|volume| volume["name"] == "work" && is_claim(volume))
    }

    /// Has a group own the pod's volumes, if one comes as root's. An `unset` group is respected.
    pub fn add_group(&self, context: &mut Value) {
        let pool = self.pool;
        let given = pool.pod_security_context.get();
        let of_buildkit = pool.buildkit.get().and_then(|it| it.storage.get());
        let volumes = pool.volumes.entries().map(|(_, it)| &it.value);
        let mut volumes = volumes.chain(volume::of_jobs(pool)).chain(of_buildkit);
        if (self.work_is_claim() || volumes.any(volume::comes_as_roots))
            && given.is_none_or(|given| given.fs_group.origin().is_none())
            && !self.is_windows
        {
            // Every container joins the group, but BuildKit can use only files of its own.
            let group = pool.buildkit.get().map_or(DOCKER_GROUP, |_| buildkit::USER);
            context.set("fsGroup", group);
            context.set("fsGroupChangePolicy", volume::group_policy(pool));
        }
    }

    /// Helm replaces lists whole, so the runner's container is always complete.
    pub fn template(&self) -> Value {
        let pool = self.pool;
        let list = |items: &[Value]| Value::list(items).non_empty();
        let env_from = container::references(&pool.env_from);
        let env_from = env_from
            .items()
            .iter()
            .map(|secret| object! { "secretRef": secret });
        let start = match self.is_windows {
            true => Value::from(["cmd.exe", "/c", "run.cmd"]),
            false => Value::from(["/home/runner/run.sh"]),
        };
        let runner = object! {
            "name": "runner",
            "image": &pool.image,
            "imagePullPolicy": &pool.image_pull_policy,
            "command": pool.command.value().or(start).non_empty(),
            "env": list(&self.env),
            "envFrom": Value::list(env_from).non_empty(),
            "resources": &self.resources,
            "securityContext": &self.security,
            "volumeMounts": list(&self.mounts),
        };
        let mut security = self.pod_security.clone();
        self.add_group(&mut security);
        let seconds = pool.deadline.get().and_then(|it| Duration::seconds(it));
        let mut spec = object! {
            "os": self.is_windows.then(|| object! { "name": "windows" }),
            "serviceAccountName": &pool.service_account,
            "imagePullSecrets": container::references(&pool.pull_secrets),
            "securityContext": security,
            "activeDeadlineSeconds": Value::from(seconds.map(|it| it.ceil() as i64)).at(pool.deadline.origin()),
            "initContainers": list(&self.init_containers),
            "containers": Value::list([&runner].into_iter().chain(&self.sidecars)),
            "volumes": list(&self.volumes),
        };
        placement::apply(pool, self.os(), &mut spec);
        spec.set("topologySpreadConstraints", placement::spread(pool));
        let labels = account::pod_labels(pool, account::runner_identity(pool));
        let metadata = object! { "labels": labels, "annotations": &self.annotations };
        object! { "metadata": metadata.non_empty(), "spec": spec }
    }
}
