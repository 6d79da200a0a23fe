//! Why a pod of a listener, a runner or a job does not run.

use argosmith_model::Value;
use argosmith_plan::Finding;

use super::{Path, is_leaving, slow};
use crate::diagnosis::{Quoting, error, subject};

/// Whose pod it is.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Listener,
    Runner,
    Job,
}

impl Path<'_> {
    /// A finding at the pool's `field`. All of a listener's settings are in one.
    pub(super) fn of_pod(&self, role: Role, field: &str, finding: Finding) -> Finding {
        self.at(
            if role == Role::Listener {
                "listener"
            } else {
                field
            },
            finding,
        )
    }

    pub(super) fn pod(&self, pod: &Value, role: Role) -> Option<Finding> {
        let status = &pod["status"];
        // A step that fails is the job's own affair.
        let has_ended = status["phase"] == "Succeeded"
            || status["phase"] == "Failed" && status["reason"].is_null();
        if is_leaving(pod)
            || role != Role::Listener && status["phase"] == "Succeeded"
            || role == Role::Job && has_ended
        {
            return None;
        }
        let conditions = status["conditions"].items().iter();
        let mut unmet = conditions.filter(|it| it["status"] == "False");
        if let Some(condition) = unmet.find(|it| it["type"] == "PodScheduled") {
            return Some(self.unscheduled(pod, role, condition["message"].text()));
        }
        if status["phase"] == "Failed" && !status["reason"].is_null() {
            return Some(self.rejected(pod, role));
        }
        let lists = ["initContainerStatuses", "containerStatuses"];
        let mut containers = lists.iter().flat_map(|list| status[*list].items());
        if let Some(found) = containers.find_map(|it| self.container(pod, role, it)) {
            return Some(found);
        }
        if status["phase"] == "Running" {
            return None;
        }
        let reasons = [
            "FailedMount",
            "FailedAttachVolume",
            "FailedCreatePodSandBox",
        ];
        if let Some(event) = self.live.event(pod, &reasons) {
            return Some(self.not_set_up(pod, role, &event));
        }
        let describe = self.live.kubectl.on(pod, "describe", &[]);
        Some(slow(
            pod,
            "it is still starting",
            format!("look at its events:\n{describe}"),
        ))
    }

    /// The kubelet has turned it away, or ended it.
    fn rejected(&self, pod: &Value, role: Role) -> Finding {
        let reason = pod["status"]["reason"].text();
        let (field, fix) = match (reason, role) {
            ("DeadlineExceeded", _) => ("deadline", "give it longer"),
            ("Evicted", _) => (
                "memory",
                "request the memory and the disk space that it uses",
            ),
            (_, Role::Job) => (
                "kubernetes",
                "it must share its runner's node, which had no room. Give the pool the job's size, which the runner then holds, or remove `work`",
            ),
            _ => ("cpu", "request less, or correct the node"),
        };
        let found = error(
            &subject(pod),
            format!("its node refused or ended it, with {reason}"),
            fix,
        );
        self.of_pod(
            role,
            field,
            found.quoting_from("the kubelet", pod["status"]["message"].text()),
        )
    }

    fn container(&self, pod: &Value, role: Role, status: &Value) -> Option<Finding> {
        let (name, waiting) = (status["name"].text(), &status["state"]["waiting"]);
        let is_looping = waiting["reason"] == "CrashLoopBackOff";
        let ended = &status[if is_looping { "lastState" } else { "state" }]["terminated"];
        let is_init = !pod["spec"]["initContainers"].named(name).is_null();
        // The field that describes the container, unless that is the pool itself.
        let own = match name {
            "dind" | "init-dind-rootless" => Some("docker"),
            "buildkit" => Some("buildkit"),
            "runner"
            | "listener"
            | "fs-init"
            | "init-dind-externals"
            | "init-ca-bundle"
            | "init-folders" => None,
            _ if role == Role::Job => None,
            _ if is_init => Some("init_containers"),
            _ => Some("sidecars"),
        };
        let said = waiting["message"].text();
        let (field, cause, fix) = match waiting["reason"].text() {
            "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" | "ErrImageNeverPull" => {
                return Some(self.not_pulled(pod, role, status, own));
            }
            "CreateContainerConfigError" if said.contains("runAsNonRoot") => (
                "pod_security_context",
                "may not run as root, and its image's user is root or a name".into(),
                "give it a `run_as_user`".into(),
            ),
            "CreateContainerConfigError" => (
                own.unwrap_or("env"),
                "needs a Secret, a ConfigMap or a key that does not exist".into(),
                "create it, or correct the name in `env` or `env_from`".into(),
            ),
            "CreateContainerError" | "RunContainerError" => (
                own.unwrap_or("command"),
                "cannot be started".into(),
                "correct what the message names".into(),
            ),
            _ if ended["reason"] == "OOMKilled" => (
                own.unwrap_or("memory_limit"),
                "was killed for using too much memory".into(),
                "raise its `memory_limit`".into(),
            ),
            _ if role == Role::Listener && !ended.is_null() => {
                let fix = format!(
                    "check that `credentials` are still valid, and that no other cluster runs this pool in the same runner group. Its log has GitHub's answer:\n{}",
                    self.live.kubectl.on(pod, "logs", &[])
                );
                return Some(self.at(
                    "credentials",
                    error(
                        &subject(pod),
                        "the listener has ended, so no job is fetched",
                        fix,
                    ),
                ));
            }
            _ if is_looping || ended["exitCode"].as_i64().is_some_and(|it| it != 0) => {
                let logs = self
                    .live
                    .kubectl
                    .on(pod, "logs", &[&format!("--container={name}")]);
                let cause = format!(
                    "has exited with {}",
                    ended["exitCode"].as_i64().unwrap_or(1)
                );
                (
                    own.unwrap_or("command"),
                    cause,
                    format!("read its log:\n{logs}"),
                )
            }
            _ => return None,
        };
        let found = error(
            &subject(pod),
            format!("its container `{name}` {cause}"),
            fix,
        );
        Some(self.of_pod(role, field, found.quoting_from("the kubelet", said)))
    }

    fn not_pulled(&self, pod: &Value, role: Role, status: &Value, own: Option<&str>) -> Finding {
        // While the kubelet backs off, only an event has the registry's answer.
        let event = self.live.event_saying(pod, "Failed to pull image");
        let said = event
            .as_ref()
            .map_or(&status["state"]["waiting"]["message"], |it| &it["message"])
            .text();
        let has = |words: &[&str]| words.iter().any(|word| said.to_lowercase().contains(word));
        let (field, fix) = if has(&["toomanyrequests", "429 too many"]) {
            (
                "pull_secrets",
                "the registry limits pulls: sign in to it, or pull from a mirror",
            )
        } else if has(&["unauthorized", "denied", "forbidden", "no basic auth"]) {
            (
                "pull_secrets",
                "give it a Secret that may pull this image, and check the image's name",
            )
        } else if has(&["no match for platform"]) {
            (
                "node_selector",
                "select nodes of the image's system and architecture",
            )
        } else if role == Role::Job && status["name"] != "fs-init" {
            (
                "image",
                "correct the image that the workflow's `container` or `services` names",
            )
        } else {
            (
                own.unwrap_or("image"),
                "correct the image's name or tag, or push it",
            )
        };
        let cause = format!("the image `{}` cannot be pulled", status["image"].text());
        let found = error(&subject(pod), cause, fix).quoting_from("the kubelet", said);
        match (role, field) {
            // The listener runs the controller's image.
            (Role::Listener, _) => self.at("arc", found),
            (Role::Job, "image") if status["name"] != "fs-init" => found,
            _ => self.at(field, found),
        }
    }

    fn not_set_up(&self, pod: &Value, role: Role, event: &Value) -> Finding {
        let said = event["message"].text();
        let (field, cause, fix) = match event["reason"].text() {
            "FailedCreatePodSandBox" if said.contains("runtime") && !said.contains("network") => (
                "runtime_class",
                "its node cannot make its sandbox",
                "select nodes that have this runtime",
            ),
            "FailedCreatePodSandBox" => (
                "node_selector",
                "its node cannot give it a network",
                "correct the node's network, which may be out of addresses, or select other nodes",
            ),
            _ if said.contains("Multi-Attach") => (
                self.volume_field(pod, said),
                "another node has its claim",
                "make the claim `ReadWriteMany`, or use an `ephemeral_claim!`",
            ),
            _ => (
                self.volume_field(pod, said),
                "a volume cannot be mounted",
                "create what the message names, or correct its name",
            ),
        };
        self.of_pod(
            role,
            field,
            error(&subject(pod), cause, fix).quoting_from("an event", said),
        )
    }

    /// The field behind the volume that a message names, or else behind the pod's first claim.
    pub(super) fn volume_field(&self, pod: &Value, said: &str) -> &'static str {
        let volumes = || pod["spec"]["volumes"].items().iter();
        let is_named = |volume: &&Value| {
            let names = [
                &volume["name"],
                &volume["persistentVolumeClaim"]["claimName"],
            ];
            names
                .iter()
                .filter_map(|it| it.as_str())
                .any(|name| said.contains(&format!("{name}\"")))
        };
        let is_claim =
            |it: &&Value| !it["persistentVolumeClaim"].is_null() || !it["ephemeral"].is_null();
        let volume = volumes()
            .find(is_named)
            .or_else(|| volumes().find(is_claim));
        match volume.map_or("", |it| it["name"].text()) {
            "github-server-tls-cert" => "ca_certificate",
            "tool-cache" => "tool_cache",
            "docker-storage" => "docker",
            "buildkit-storage" => "buildkit",
            "work" | "job-pod" if self.pool.fields.contains_key("kubernetes") => "kubernetes",
            name if name.starts_with("cache-") => "caches",
            _ => "volumes",
        }
    }
}
