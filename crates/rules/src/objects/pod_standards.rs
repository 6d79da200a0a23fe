//! Kubernetes' Pod Security Standards.

use argosmith_model::review::containers;
use argosmith_model::{Origin, Value};

const CAPABILITIES: &str = "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE \
    SETFCAP SETGID SETPCAP SETUID SYS_CHROOT";
const SYSCTLS: &str = "kernel.shm_rmid_forced net.ipv4.ip_local_port_range \
    net.ipv4.ip_local_reserved_ports net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range \
    net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes \
    net.ipv4.tcp_keepalive_time net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem";
const RESTRICTED_VOLUMES: &str = "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The security contexts of a pod and of its containers.
fn contexts(spec: &Value) -> impl Iterator<Item = &Value> {
    ([spec].into_iter().chain(containers(spec))).map(|it| &it["securityContext"])
}

/// What the baseline level refuses in a pod's spec.
pub(super) fn beyond_baseline(spec: &Value) -> Vec<(Origin, String)> {
    let mut faults = Vec::new();
    for key in ["hostNetwork", "hostPID", "hostIPC"] {
        if spec[key] == true {
            faults.push((spec[key].origin, format!("the pod uses `{key}`")));
        }
    }
    for path in spec["volumes"].items().iter().map(|it| &it["hostPath"]) {
        if !path.is_null() {
            faults.push((path.origin, "this is a path on the node".into()));
        }
    }
    for container in containers(spec) {
        let (security, name) = (&container["securityContext"], container["name"].text());
        if security["privileged"] == true {
            faults.push((
                security["privileged"].origin,
                format!("`{name}` is privileged"),
            ));
        }
        for added in security["capabilities"]["add"].items() {
            if !lists(CAPABILITIES, added.text()) {
                faults.push((
                    added.origin,
                    format!("this adds the capability {}", added.text()),
                ));
            }
        }
        for port in container["ports"].items().iter().map(|it| &it["hostPort"]) {
            if port.as_i64() > Some(0) {
                faults.push((port.origin, format!("`{name}` takes a port of the node")));
            }
        }
    }
    for context in contexts(spec) {
        for key in ["seccompProfile", "appArmorProfile"] {
            if context[key]["type"] == "Unconfined" {
                faults.push((
                    context[key]["type"].origin,
                    format!("the `{key}` is Unconfined"),
                ));
            }
        }
        for name in context["sysctls"].items().iter().map(|it| &it["name"]) {
            if !lists(SYSCTLS, name.text()) {
                faults.push((name.origin, format!("this sets the sysctl {}", name.text())));
            }
        }
    }
    faults
}

/// What the restricted level refuses besides, other than what a container [`lacks`].
pub(super) fn beyond_restricted(spec: &Value) -> Vec<(Origin, String)> {
    let mut faults = Vec::new();
    for (key, source) in spec["volumes"].items().iter().flat_map(Value::entries) {
        if !lists(RESTRICTED_VOLUMES, key) && !source.is_null() {
            faults.push((
                source.origin,
                format!("this is a volume of the type `{key}`"),
            ));
        }
    }
    for context in contexts(spec) {
        if context["runAsUser"] == 0 && spec["hostUsers"] != false {
            faults.push((context["runAsUser"].origin, "this user is root".into()));
        }
        for added in context["capabilities"]["add"].items() {
            if *added != "NET_BIND_SERVICE" {
                faults.push((
                    added.origin,
                    format!("this adds the capability {}", added.text()),
                ));
            }
        }
    }
    faults
}

/// The settings that the restricted level demands and a container lacks: each as a pool writes it,
/// and as a manifest does.
pub(super) fn lacks(spec: &Value, container: &Value) -> Vec<[&'static str; 2]> {
    let own = &container["securityContext"];
    let either = |key: &str| own[key].clone().or(&spec["securityContext"][key]);
    let is_windows = spec["os"]["name"] == "windows";
    let demands = [
        (
            either("runAsNonRoot") == true || spec["hostUsers"] == false,
            ["`run_as_non_root = true`", "`runAsNonRoot: true`"],
        ),
        (
            is_windows
                || matches!(
                    either("seccompProfile")["type"].text(),
                    "RuntimeDefault" | "Localhost"
                ),
            [
                "`seccomp = Seccomp::RuntimeDefault`",
                "`seccompProfile: {type: RuntimeDefault}`",
            ],
        ),
        (
            is_windows || own["allowPrivilegeEscalation"] == false,
            [
                "`allow_privilege_escalation = false`",
                "`allowPrivilegeEscalation: false`",
            ],
        ),
        (
            is_windows || own["capabilities"]["drop"].items().contains(&"ALL".into()),
            [
                "`drop_capabilities = [\"ALL\"]`",
                "`capabilities: {drop: [ALL]}`",
            ],
        ),
    ];
    let unmet = demands.into_iter().filter(|(is_met, _)| !is_met);
    unmet.map(|(_, demand)| demand).collect()
}
