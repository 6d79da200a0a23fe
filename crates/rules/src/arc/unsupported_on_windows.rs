use argosmith_model::Kind;
use argosmith_model::review::containers;
use argosmith_plan::Plan;
use argosmith_plan::arc::placement::OS;
use argosmith_plan::arc::security::is_githubs_image;

use super::pods::run_script;
use crate::Report;

rule! {
    /// A pool on Windows has something that works only on Linux.
    ///
    /// GitHub's runner image, Docker, BuildKit and jobs in containers are all for Linux. The API server refuses
    /// Linux's security settings in a Windows pod, and `run.cmd` installs no certificate: allow this for one
    /// that the image trusts already.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "windows", os = Os::Windows, docker = docker!(), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "windows", os = Os::Windows, image = "registry.acme.example/windows-runner:2.336.0", ..standard())
    /// ```
    name = "unsupported-on-windows",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

/// What a security context may hold in a Windows pod.
const PORTABLE: [&str; 2] = ["runAsNonRoot", "windowsOptions"];

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (owner, typed, pod) = (&pool.placed.owner, &pool.placed.workload, pool.pod());
        if let (Some(os), Some(selected)) = (typed.os.get(), typed.node_selector.entry(OS))
            && os.as_ref() != selected.as_str()
        {
            let message = format!(
                "the pool's `os` is {}, so its runners could not start on these nodes",
                os.as_ref()
            );
            report.add(
                owner,
                selected.origin,
                message,
                "remove this label: `os` selects the nodes",
            );
        }
        if !pool.is_windows {
            continue;
        }
        let asked_at = (typed.node_selector.entry(OS).map(|it| it.origin)).unwrap_or(
            typed
                .os
                .origin()
                .or(typed.affinity.origin())
                .or(pod["nodeSelector"][OS].origin),
        );
        if is_githubs_image(pool.runner()["image"].text()) {
            let message = "GitHub's runner image is for Linux, so no Windows node could pull it";
            let help = "give the pool an `image` of your own, with the Windows runner in its working folder";
            report.add(owner, asked_at, message, help);
        }
        if let Some(script) = run_script(pool) {
            report.add(
                owner,
                script.origin,
                "Windows cannot run this script, so no runner would start",
                report.advice("write `command = unset`, for `run.cmd`", "start `run.cmd`"),
            );
        }
        let mut has_daemon = false;
        for (field, effect) in [
            (
                "docker",
                "its daemon is for Linux, so no runner would start",
            ),
            (
                "buildkit",
                "its daemon is for Linux, so no runner would start",
            ),
            ("kubernetes", "the runner refuses jobs in containers there"),
            (
                "ca_certificate",
                "`run.cmd` does not install it, so the runner would not trust it",
            ),
        ] {
            if let Some(origin) = typed.given_at(field) {
                has_daemon |= field != "ca_certificate";
                let message = format!("`{field}` does not work on Windows: {effect}");
                report.add(
                    owner,
                    origin,
                    message,
                    format!("remove it, or write `{field} = unset`"),
                );
            }
        }
        let contexts = containers(pod).chain([pod]).filter(|_| !has_daemon);
        for (key, value) in contexts.flat_map(|it| it["securityContext"].entries()) {
            if !PORTABLE.contains(&key.as_str()) {
                let message =
                    format!("`{key}` is for Linux, so the API server would refuse every pod");
                report.add(
                    owner,
                    value.origin,
                    message,
                    report.advice("remove it, or `unset` the context that has it", "remove it"),
                );
            }
        }
    }
}
