use argosmith_model::review::containers;
use argosmith_plan::Plan;
use argosmith_plan::arc::security::{effective, is_githubs_image};

use crate::Report;

rule! {
    /// A container must not run as root, and the kubelet could not tell that it does not.
    ///
    /// The user of GitHub's image is a name, which images that are built on it keep, and the kubelet takes only
    /// a number. The pod would stay in `CreateContainerConfigError`. GitHub's own image is given its number.
    /// Allow this for an image whose `USER` is a number.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", image = "registry.acme.example/runner:2.336.0", pod_security = PodSecurity::Restricted, ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", image = "registry.acme.example/runner:2.336.0", pod_security = PodSecurity::Restricted, security_context = security_context!(run_as_user = 1001), ..standard())
    /// ```
    name = "unproven-user",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let (owner, pod) = (&pool.placed.owner, pool.pod());
        for container in containers(pod) {
            let setting =
                |key| effective(&container["securityContext"], &pod["securityContext"], key);
            let demand = setting("runAsNonRoot");
            if *demand != true || pod["os"]["name"] == "windows" {
                continue;
            }
            let (user, name) = (setting("runAsUser"), container["name"].text());
            if *user == 0 {
                let message = format!(
                    "`{name}` is root and may not be, so the kubelet would refuse to start it"
                );
                report.add(owner, user.origin, message, "remove one of the two");
            } else if user.is_null()
                && container["image"] == pool.runner()["image"]
                && (!report.is_plain || is_githubs_image(container["image"].text()))
            {
                let message = "the kubelet cannot tell that the user of the runner's image is not root, so no runner would start";
                let help = report.advice("give `pod_security_context!` that user's `run_as_user`, which is 1001 in an image built on GitHub's", "set `runAsUser` to that user's id, which is 1001 in an image built on GitHub's");
                report.add(owner, demand.origin, message, help);
            }
        }
    }
}
