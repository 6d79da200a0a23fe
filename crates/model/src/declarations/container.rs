//! Containers, their variables and their security settings.

use super::secret::Secret;
use super::volume::Mounts;
use crate::parts::provider::DataKey;
use crate::{Count, EnvName, Image, List, Map, Name, ObjectName, Ref, Text};

/// Environment variables, in the order written.
pub type Env = Map<EnvName, EnvValue>;

either! {
    /// The value of a variable.
    EnvValue, text: Text(Text) {
        Secret(SecretKey),
        ConfigMap(ConfigMapKey),
        Field(PodField),
    }
}

kind! {
    /// One key of a Secret: `secret_key!(secret = secrets::npm(), key = "token")`.
    block SecretKey = secret_key {
        /// The Secret.
        secret: Ref<Secret> [required],
        /// The key.
        key: DataKey [required],
    }
}

kind! {
    /// One key of a ConfigMap in the pod's namespace.
    block ConfigMapKey = config_map_key {
        /// The ConfigMap.
        config_map: ObjectName [required],
        /// The key.
        key: DataKey [required],
    }
}

kind! {
    /// A field of the pod itself: `pod_field!(path = "spec.nodeName")`.
    block PodField = pod_field {
        /// The field, as Kubernetes' `fieldPath` names it.
        path: PodFieldPath [required],
    }
}

text! {
    /// A field that Kubernetes can put in a variable, such as `"metadata.name"`.
    PodFieldPath => field_path;
}

/// The fields of a pod that a variable can hold, besides one label or annotation.
pub const VARIABLE_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

fn field_path(text: &str) -> crate::Checked {
    let keyed = ["metadata.labels['", "metadata.annotations['"];
    if VARIABLE_FIELDS.contains(&text)
        || text.ends_with("']") && keyed.iter().any(|start| text.starts_with(start))
    {
        return Ok(());
    }
    crate::invalid(
        format!("{text:?} is not a field that a variable can hold, so no pod would start"),
        match crate::nearest(text, VARIABLE_FIELDS) {
            Some(meant) => format!("write \"{meant}\""),
            None => format!(
                "use one of {}, or metadata.labels['KEY']",
                VARIABLE_FIELDS.join(", ")
            ),
        },
    )
}

sized_kind! {
    /// An init container or a sidecar.
    block Container = container {
        /// Its name in the pod.
        name: Name [required],
        /// Its image.
        image: Image [required],
        /// When the image is pulled.
        image_pull_policy: PullPolicy,
        /// Replaces the image's entry point.
        command: List<Text>,
        /// The arguments.
        args: List<Text>,
        /// Its variables.
        env: Env,
        /// The pool's volumes to mount, by path.
        mounts: Mounts,
        /// What it may do.
        security_context: SecurityContext,
        /// Among `init_containers`, makes it a native sidecar: it starts before the runner and runs
        /// beside it. Needs Kubernetes 1.29.
        keep_running: bool,
    }
}

sized_kind! {
    /// Requests and limits.
    block Resources = resources {}
}

kind! {
    /// What one container may do.
    block SecurityContext = security_context {
        /// Gives it root's powers on the node.
        privileged: bool,
        /// Its user id.
        run_as_user: Count,
        /// Its group id.
        run_as_group: Count,
        /// Refuses to start it as root.
        run_as_non_root: bool,
        /// Whether `sudo` and other setuid programs work.
        allow_privilege_escalation: bool,
        /// Makes the image's files read-only.
        read_only_root_filesystem: bool,
        /// Linux capabilities to add, such as `"NET_ADMIN"`.
        add_capabilities: List<Text>,
        /// Linux capabilities to drop, or `"ALL"`.
        drop_capabilities: List<Text>,
    }
}

kind! {
    /// What every container of a pod runs as.
    block PodSecurityContext = pod_security_context {
        /// The user id. GitHub's runner image uses 1001.
        run_as_user: Count,
        /// The group id.
        run_as_group: Count,
        /// Refuses to start a container as root.
        run_as_non_root: bool,
        /// The group that owns the pod's volumes. It is 123, a group of the runner's user, when the
        /// work volume is a claim.
        fs_group: Count,
        /// Further group ids.
        supplemental_groups: List<Count>,
        /// The system calls that are allowed.
        seccomp: Seccomp,
    }
}

choice! {
    /// A seccomp profile.
    Seccomp {
        /// The container runtime's own.
        RuntimeDefault = "RuntimeDefault",
        /// None.
        Unconfined = "Unconfined",
    }
}

choice! {
    /// A level of Kubernetes' Pod Security Standards.
    PodSecurity {
        /// Allows everything.
        Privileged = "privileged",
        /// Refuses privileged containers, host paths and the host's namespaces.
        Baseline = "baseline",
        /// Also demands a user other than root, a seccomp profile and no capabilities.
        Restricted = "restricted",
    }
}

choice! {
    /// When an image is pulled.
    PullPolicy {
        /// For every pod.
        Always = "Always",
        /// When the node lacks it.
        IfNotPresent = "IfNotPresent",
        /// Never: the node must have it.
        Never = "Never",
    }
}
