use std::path::Path;

use argosmith_model::Value;
use argosmith_plan::Plan;
use argosmith_plan::arc::HOME;
use argosmith_plan::arc::security::is_githubs_image;

use super::pods::run_script;
use crate::Report;

rule! {
    /// The runner's command is not where GitHub's image has it, or a volume hides the runner's files.
    ///
    /// The container could not start. A volume at the runner's home is fine if an init container fills it.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", caches = [("/home/runner", empty_dir!())], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", caches = [("/home/runner/.cache", empty_dir!())], ..standard())
    /// ```
    name = "missing-run-script",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (owner, runner) = (&pool.placed.owner, pool.runner());
        let Some(script) = run_script(pool) else {
            continue;
        };
        let mounts = runner["volumeMounts"].items();
        if mounts.is_empty() && *script == "/home/runner/run.sh" {
            continue;
        }
        let path = Path::new(runner["workingDir"].as_str().unwrap_or(HOME)).join(script.text());
        let home = path.parent().unwrap_or(&path);
        let place = |mount: &'_ Value| Path::new(mount["mountPath"].text()).to_owned();
        if home != Path::new(HOME) {
            if is_githubs_image(runner["image"].text())
                && !mounts.iter().any(|it| path.starts_with(place(it)))
            {
                let message = format!(
                    "GitHub's image has no `{}`, so no runner would start",
                    script.text()
                );
                report.add(
                    owner,
                    script.origin,
                    message,
                    report.advice(
                        "leave `command` out, for `/home/runner/run.sh`",
                        "write `/home/runner/run.sh`",
                    ),
                );
            }
            continue;
        }
        let init = pool.pod()["initContainers"].items();
        let is_filled = |mount: &Value| {
            let volume = pool.pod()["volumes"].named(mount["name"].text());
            volume["emptyDir"].is_null()
                && volume["ephemeral"].is_null()
                && !mount["name"].text().starts_with("cache-")
                || init
                    .iter()
                    .any(|it| !it["volumeMounts"].named(mount["name"].text()).is_null())
        };
        let hides = |mount: &&Value| {
            ["bin", "externals"]
                .iter()
                .any(|part| home.join(part).starts_with(place(mount)))
        };
        for mount in mounts.iter().filter(hides).filter(|it| !is_filled(it)) {
            let message = format!(
                "a volume at `{}` hides the runner's own files, so it could not run a job",
                mount["mountPath"].text()
            );
            let help = "mount it at a folder of its own, such as `/home/runner/.cache`, or have an init container copy the image's files into it";
            report.add(owner, mount["mountPath"].origin, message, help);
        }
    }
}
