//! Declared sets and a discovered folder, from the committed files to the cluster.

use std::fs;

use argosmith_argocd::Via;
use argosmith_lab::Lab;

use super::cases::REPO;
use super::controller::{applications, comparable};
use super::fleets::{FILES, platform};

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn declared_sets_give_the_predicted_applications_and_discovered_apps_sync() {
    let lab = Lab::argocd();
    let charts = lab.folder();
    let chart = charts.join("cache");
    fs::create_dir_all(chart.join("templates")).unwrap();
    fs::write(
        chart.join("Chart.yaml"),
        "apiVersion: v2\nname: cache\nversion: 1.0.0\n",
    )
    .unwrap();
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }}}\ndata: {size: {{ quote .Values.size }}}\n";
    fs::write(chart.join("templates/settings.yaml"), settings).unwrap();
    lab.serve_charts("https://charts.example.com", charts);

    let checked = platform(&lab.server()).clean();
    let repo = lab.repo(REPO);
    repo.replace("platform/manifests", checked.tree());
    for (path, text) in FILES {
        repo.write(format!("platform/{path}"), text);
    }
    repo.commit("Add the fleet");
    lab.apply(&repo.read("platform/manifests/ci/bootstrap.yaml"));
    lab.wait_synced("bootstrap");

    for set in checked.plan.deployment.objects_of("ApplicationSet") {
        let name = set.object["metadata"]["name"].text();
        let of_set = checked
            .plan
            .deployment
            .applications
            .iter()
            .filter(|one| one.via == Via::Set(name.into()));
        let predicted = comparable(of_set.map(|one| one.object.clone()));
        assert!(!predicted.is_empty(), "{name}");
        assert_eq!(applications(&lab, name), Ok(predicted), "{name}");
    }
    lab.wait_for("ConfigMap", "motd/settings");
    assert_eq!(
        lab.wait_for("ConfigMap", "cache/cache")["data"]["size"],
        "2"
    );
}
