use argosmith_argocd::Deployment;
use argosmith_model::nearest;

use super::{applications, known};
use crate::Report;

rule! {
    /// An Application deploys to a cluster that its Argo CD does not have.
    ///
    /// Argo CD syncs nothing, and a set does not create the Application. Allow this rule for a
    /// cluster that is registered but not declared.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    ///     destination = "production",
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    ///     destination = "in-cluster",
    /// )
    /// ```
    name = "unknown-destination",
    level = Error,
    allowable = true,
    yields_to = ["invalid-destination"],
    plain = false,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in applications(deployment) {
        let destination = application.destination();
        let Some(all) = deployment.clusters.get(&application.instance.name) else {
            continue;
        };
        let by_server = !destination["server"].text().is_empty();
        let value = &destination[if by_server { "server" } else { "name" }];
        let Some(wanted) = known(value).filter(|text| !text.is_empty()) else {
            continue;
        };
        let may_be_known = by_server && all.all().iter().any(|cluster| !cluster.is_server_known);
        if all.find(destination).is_some() || may_be_known {
            continue;
        }
        let names = all.all().iter().map(|one| {
            if by_server {
                &*one.argocd.server
            } else {
                &*one.argocd.name
            }
        });
        let in_fleet = all
            .all()
            .iter()
            .find(|one| one.name == wanted)
            .map(|one| &*one.argocd.name);
        let help = match in_fleet.or_else(|| nearest(wanted, names)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!(
                "declare that cluster, with `managed_by` the cluster `{}`",
                application.instance.name
            ),
        };
        let message = format!(
            "the Argo CD on `{}` has no cluster `{wanted}`, so it would deploy nothing",
            application.instance.name
        );
        report.add(&application.owner, value.origin, message, help);
    }
}
