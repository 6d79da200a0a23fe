use argosmith_plan::Plan;
use argosmith_plan::arc::security::is_githubs_image;

use crate::Report;

rule! {
    /// The runner's container has no command.
    ///
    /// GitHub's runner image then starts a shell and exits at once, and jobs queue. Allow this for an image
    /// whose entry point starts the runner.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", command = Vec::<String>::new(), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", command = ["/home/runner/run.sh"], ..standard())
    /// ```
    name = "missing-runner-command",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (runner, typed) = (pool.runner(), &pool.placed.workload);
        // Another image may have an entrypoint, and only a config would have put a command there.
        let is_in_doubt = report.is_plain && !is_githubs_image(runner["image"].text());
        if !runner["image"].is_null()
            && !is_in_doubt
            && runner["command"].items().is_empty()
            && runner["args"].items().is_empty()
        {
            let message =
                "the runner has no command, so GitHub's image would start a shell and exit at once";
            report.add(
                &pool.placed.owner,
                typed
                    .command
                    .origin()
                    .or(typed.patch.origin())
                    .or(runner.origin),
                message,
                report.advice(
                    "leave `command` out, for `/home/runner/run.sh`",
                    "add `command: [/home/runner/run.sh]`",
                ),
            );
        }
    }
}
