use std::path::Path;

use argosmith_plan::Plan;
use argosmith_plan::arc::{HOME, WORK};

use super::pods::run_script;
use crate::Report;

rule! {
    /// The runner's root file system is read-only and no volume holds its home, or its home or work
    /// folder is mounted read-only.
    ///
    /// GitHub's `run.sh` writes beside itself before it does anything else, so each runner exits at once.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", security_context = security_context!(read_only_root_filesystem = true), ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(
    ///     name = "linux",
    ///     security_context = security_context!(read_only_root_filesystem = true),
    ///     volumes = [("home", empty_dir!()), ("tmp", empty_dir!())],
    ///     mounts = [("/home/runner", "home"), ("/tmp", "tmp")],
    ///     init_containers = [container!(
    ///         name = "copy-home",
    ///         image = "ghcr.io/actions/actions-runner:latest",
    ///         command = ["cp", "-r", "/home/runner/.", "/copy"],
    ///         mounts = [("/copy", "home")],
    ///     )],
    ///     ..standard()
    /// )
    /// ```
    name = "read-only-home",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let runner = pool.runner();
        let flag = &runner["securityContext"]["readOnlyRootFilesystem"];
        let Some(home) = run_script(pool).and_then(|it| it.text().strip_suffix("/run.sh")) else {
            continue;
        };
        for mount in (runner["volumeMounts"].items().iter()).filter(|it| it["readOnly"] == true) {
            if let path @ (HOME | WORK) = mount["mountPath"].text() {
                let message = format!("the runner writes to `{path}`, so it could not run a job");
                report.add(
                    &pool.placed.owner,
                    mount["readOnly"].origin,
                    message,
                    "remove this",
                );
            }
        }
        let mut writable =
            (runner["volumeMounts"].items().iter()).filter(|it| it["readOnly"] != true);
        if *flag == true && !writable.any(|it| Path::new(home).starts_with(it["mountPath"].text()))
        {
            let message =
                format!("`run.sh` could not write to `{home}`, so each runner would exit at once");
            let help = format!(
                "mount a volume at `{home}`, and have an init container copy the image's folder into it"
            );
            report.add(&pool.placed.owner, flag.origin, message, help);
        }
    }
}
