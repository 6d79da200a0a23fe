use argosmith_model::Value;
use argosmith_model::review::containers;
use argosmith_plan::Plan;
use argosmith_plan::arc::Pool;

use crate::Report;

rule! {
    /// A runner's `DOCKER_HOST` names a socket or a port on which the pod's daemon does not listen.
    ///
    /// The runner waits for Docker in vain, and every step that uses it fails.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(image = "docker:28-dind"), env = [("DOCKER_HOST", "unix:///run/docker/docker.sock")], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", docker = docker!(image = "docker:28-dind"), ..standard()),
    /// ```
    name = "docker-host-mismatch",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let host = &pool.runner()["env"].named("DOCKER_HOST")["value"];
        if host.is_null() || host.text().contains("$(") {
            continue;
        }
        let (daemon, served) = served(pool);
        let is_reached =
            |served: &&str| match (host.text().split_once("://"), served.split_once("://")) {
                (Some(("unix", own)), Some(("unix", other))) => {
                    is_same_path(own, other)
                        || volume(pool.runner(), own)
                            .is_some_and(|it| Some(it) == volume(daemon, other))
                }
                (Some(("tcp", own)), Some(("tcp", other))) => port(own) == port(other),
                _ => false,
            };
        let is_in_pod = ["unix://", "tcp://localhost", "tcp://127.0.0.1"]
            .iter()
            .any(|it| host.text().starts_with(it));
        if is_in_pod && !served.is_empty() && !served.iter().any(is_reached) {
            let message = format!(
                "the pod's daemon listens on `{}`, so the runner would not find Docker here",
                served.join("` and `")
            );
            let help = format!("write `{}`", served[0]);
            report.add(&pool.placed.owner, host.origin, message, help);
        }
    }
}

/// The daemon's container and its addresses; none where its image decides them.
fn served(pool: &Pool) -> (&Value, Vec<&str>) {
    if pool.mode() == "dind" {
        return (&Value::NULL, vec!["unix:///var/run/docker.sock"]);
    }
    let is_daemon = |it: &&Value| it["args"][0] == "dockerd" && it["command"].is_null();
    let daemon = containers(pool.pod())
        .find(is_daemon)
        .unwrap_or(&Value::NULL);
    let words = daemon["args"]
        .items()
        .iter()
        .filter_map(|it| it.text().rsplit('=').next());
    let addresses = words.filter(|it| it.starts_with("unix://") || it.starts_with("tcp://"));
    (daemon, addresses.collect())
}

/// `/var/run` is a link to `/run`.
fn is_same_path(one: &str, other: &str) -> bool {
    one.trim_start_matches("/var") == other.trim_start_matches("/var")
}

/// The volume that holds a container's path, and the path in it.
fn volume<'a>(container: &'a Value, path: &'a str) -> Option<(&'a str, &'a str)> {
    let inside = |mount: &'a Value| {
        Some((
            mount["name"].text(),
            path.strip_prefix(mount["mountPath"].as_str()?)?,
        ))
    };
    let mounts = container["volumeMounts"].items().iter().filter_map(inside);
    mounts.min_by_key(|(_, rest)| rest.len())
}

fn port(address: &str) -> &str {
    address.split_once(':').map_or("2375", |(_, port)| port)
}
