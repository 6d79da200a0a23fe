use argosmith_model::arc::PodSecurity;
use argosmith_model::review::containers;
use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;
use argosmith_plan::arc::Pool;

use crate::Report;

rule! {
    /// A runner's pod breaks the Pod Security level that its namespace enforces.
    ///
    /// The scale set syncs, and every runner fails to be created. Docker needs the privileged level.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", pod_security = PodSecurity::Baseline, docker = docker!(), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", pod_security = PodSecurity::Baseline, kubernetes = kubernetes!(require_job_container = true), ..standard())
    /// ```
    name = "pod-security",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let field = &pool.placed.workload.pod_security;
        let Some(level) = field
            .get()
            .filter(|level| **level != PodSecurity::Privileged)
        else {
            continue;
        };
        let mut faults = beyond_baseline(pool);
        if faults.is_empty() && *level == PodSecurity::Restricted {
            faults.extend(
                containers(pool.pod())
                    .filter_map(|one| beyond_restricted(pool.pod(), one))
                    .map(|cause| (field.origin(), cause)),
            );
        }
        for (origin, cause) in faults {
            let message = format!(
                "{cause}, which the {} level refuses, so every runner would fail",
                level.as_ref()
            );
            report.add(
                &pool.placed.owner,
                origin,
                message,
                "change the pod, or use a namespace of a laxer level and say so in `pod_security`",
            );
        }
    }
}

fn beyond_baseline(pool: &Pool) -> Vec<(Origin, String)> {
    const CAPABILITIES: [&str; 13] = [
        "AUDIT_WRITE",
        "CHOWN",
        "DAC_OVERRIDE",
        "FOWNER",
        "FSETID",
        "KILL",
        "MKNOD",
        "NET_BIND_SERVICE",
        "SETFCAP",
        "SETGID",
        "SETPCAP",
        "SETUID",
        "SYS_CHROOT",
    ];
    let spec = pool.pod();
    let mut faults = Vec::from_iter((pool.mode() == "dind").then(|| {
        (
            pool.values["containerMode"].origin,
            "Docker is privileged".to_owned(),
        )
    }));
    for key in ["hostNetwork", "hostPID", "hostIPC"]
        .into_iter()
        .filter(|key| spec[*key] == true)
    {
        faults.push((spec[key].origin, format!("the pod uses `{key}`")));
    }
    for volume in spec["volumes"]
        .items()
        .iter()
        .filter(|volume| !volume["hostPath"].is_null())
    {
        faults.push((
            volume["hostPath"].origin,
            "this is a path on the node".into(),
        ));
    }
    for container in containers(spec) {
        let security = &container["securityContext"];
        if security["privileged"] == true {
            faults.push((
                security["privileged"].origin,
                format!("`{}` is privileged", container["name"].text()),
            ));
        }
        for added in security["capabilities"]["add"]
            .items()
            .iter()
            .filter(|added| !CAPABILITIES.contains(&added.text()))
        {
            faults.push((
                added.origin,
                format!("this adds the capability {}", added.text()),
            ));
        }
    }
    faults
}

fn beyond_restricted(spec: &Value, container: &Value) -> Option<String> {
    let own = &container["securityContext"];
    let either = |key: &str| own[key].clone().or(&spec["securityContext"][key]);
    let demands = [
        (either("runAsNonRoot") == true, "`run_as_non_root = true`"),
        (
            matches!(
                either("seccompProfile")["type"].text(),
                "RuntimeDefault" | "Localhost"
            ),
            "`seccomp = Seccomp::RuntimeDefault`",
        ),
        (
            own["allowPrivilegeEscalation"] == false,
            "`allow_privilege_escalation = false`",
        ),
        (
            own["capabilities"]["drop"].items().contains(&"ALL".into()),
            "`drop_capabilities = [\"ALL\"]`",
        ),
    ];
    let lacks: Vec<_> = demands
        .into_iter()
        .filter(|(met, _)| !met)
        .map(|(_, demand)| demand)
        .collect();
    (!lacks.is_empty())
        .then(|| format!("`{}` lacks {}", container["name"].text(), lacks.join(", ")))
}
