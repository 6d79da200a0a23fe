use argosmith_argocd::Deployment;

use super::applications;
use crate::Report;

rule! {
    /// An Application names its cluster both by name and by server, or not at all.
    ///
    /// Argo CD reports an invalid spec and syncs nothing.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(
    ///     name = "linux",
    ///     patch = patch!(application = values!({ "spec": { "destination": { "name": "in-cluster" } } })),
    ///     ..standard()
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(
    ///     name = "linux",
    ///     patch = patch!(application = values!({ "spec": { "destination": { "name": "in-cluster", "server": null } } })),
    ///     ..standard()
    /// )
    /// ```
    name = "invalid-destination",
    level = Error,
    yields_to = ["invalid-argocd-field"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in applications(deployment) {
        let destination = application.destination();
        let (name, server) = (&destination["name"], &destination["server"]);
        let (origin, fault, help) = match (name.text(), server.text()) {
            _ if !destination.is_map() => continue,
            ("", "") => (
                name.origin.or(server.origin),
                "neither a `name` nor a `server`",
                "give it one of them",
            ),
            ("", _) | (_, "") => continue,
            // What a patch adds comes last.
            _ => {
                let last = destination
                    .entries()
                    .iter()
                    .rfind(|(key, _)| key == "name" || key == "server");
                let origin = last.map_or(name.origin, |(_, value)| value.origin);
                (
                    origin,
                    "both a `name` and a `server`",
                    "keep one; in a patch, `null` removes the other",
                )
            }
        };
        report.add(
            &application.owner,
            origin,
            format!("the destination has {fault}, so Argo CD would refuse the Application"),
            help,
        );
    }
}
