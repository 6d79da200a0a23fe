use argosmith::prelude::*;

use crate::{clusters, environments, projects};

fn shop() -> App {
    app!(clusters = [environments::all()], namespace = "shop")
}

#[declare]
pub fn database() -> App {
    app!(
        name = "database",
        source = helm!(
            repo = "https://charts.acme.example",
            chart = "postgres",
            version = "3.2.0"
        ),
        values = "values/database.yaml",
        // Its volumes outlive both a change to the chart and its removal from this file.
        sync = sync!(prune_guard = Guard::Confirm),
        deletion = Deletion::Keep,
        on = [(
            clusters::staging(),
            app!(values = values!({ "replicas": 1, "storage": { "size": "10Gi" } }))
        )],
        ..shop()
    )
}

#[declare]
pub fn cache() -> App {
    app!(
        name = "cache",
        source = helm!(
            repo = "oci://ghcr.io/acme/charts",
            chart = "valkey",
            version = "2.1.0"
        ),
        values = values!({ "maxMemory": "512mb" }),
        ..shop()
    )
}

/// Rendered, so that a pull request shows each object that it changes.
#[declare]
pub fn web() -> App {
    app!(
        name = "web",
        source = helm!(path = "charts/web"),
        render = true,
        values = values!({ "image": { "tag": "1.4.0" }, "replicas": 3 }),
        after = [database(), cache()],
        on = [(
            clusters::staging(),
            app!(values = values!({ "image": { "tag": "1.5.0-rc.1" }, "replicas": 1 }))
        )],
        ..shop()
    )
}

#[declare]
pub fn quota() -> App {
    app!(
        name = "quota",
        clusters = [selector!(labels = [("tier", "production")])],
        objects = [values!({
            "apiVersion": "v1",
            "kind": "ResourceQuota",
            "metadata": { "name": "shop" },
            "spec": { "hard": { "requests.cpu": "40", "requests.memory": "160Gi" } },
        })],
        ..shop()
    )
}

#[declare]
pub fn status_page() -> App {
    app!(
        name = "status-page",
        clusters = [clusters::hub()],
        namespace = "support-status",
        project = projects::support(),
        source = kustomize!(
            path = "kustomize/status-page",
            images = [("status-page", "ghcr.io/acme/status-page:0.9.2")],
        ),
        ignore_differences = [ignore_difference!(
            group = "apps",
            kind = "Deployment",
            json_pointers = ["/spec/replicas"]
        )],
    )
}

#[declare]
pub fn dashboards() -> App {
    app!(
        name = "dashboards",
        clusters = [clusters::hub()],
        namespace = "support-dashboards",
        project = projects::support(),
        source = plugin!(
            name = "tanka",
            repo = "https://github.com/acme/dashboards",
            revision = "v2.3.0",
            path = "environments/default",
        ),
    )
}
