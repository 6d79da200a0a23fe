//! `rehearse`, which starts a lab of its own inside the test's. That one serves it the charts.

mod faults;
mod good;
mod safety;

use std::process::Command;

use argosmith_lab::Lab;
use argosmith_tests::{Ran, Workspace, cli};
use serde_json::Value;

/// A hub that reads its repository over SSH, and two clusters that it signs in to with a program.
const CLUSTERS: &str = r#"
#[declare]
pub fn ci() -> Cluster {
    let argocd = argocd!(repo = "git@github.com:acme/gitops.git", revision = "main", install = Install::External);
    cluster!(name = "ci", argocd, kubernetes_version = "1.34.1")
}

#[declare]
pub fn prod() -> Cluster {
    cluster!(name = "prod", managed_by = ci(), server = "https://rancher.acme.example/k8s/clusters/prod",
        auth = aws_auth!(cluster_name = "prod"), kubernetes_version = "1.31.2", api_versions = ["cert-manager.io/v1"])
}

#[declare]
pub fn other() -> Cluster {
    cluster!(name = "other", managed_by = ci(), server = "https://other.acme.example", auth = aws_auth!(cluster_name = "other"))
}"#;

struct Fleet<'lab> {
    lab: &'lab Lab,
    workspace: Workspace,
}

impl<'lab> Fleet<'lab> {
    /// With [`CLUSTERS`], and `apps` as the module of that name.
    fn new(lab: &'lab Lab, name: &str, apps: &str) -> Fleet<'lab> {
        let workspace = Workspace::new(name);
        workspace.only_apps(apps).module("clusters", CLUSTERS);
        workspace.git(&["init", "--quiet"]);
        Fleet { lab, workspace }
    }

    /// Writes the objects of the app whose source is `directory!(path = "apps/NAME")`.
    fn objects(&self, app: &str, documents: &[&str]) -> &Self {
        let path = format!("apps/{app}/objects.yaml");
        self.workspace.write(&path, &documents.join("\n---\n"));
        self
    }

    fn command(&self) -> Command {
        (self.workspace).prepare(self.lab.command(cli().get_program()))
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        self.command().args(arguments).output().unwrap().into()
    }

    fn commit(&self) {
        self.run(&["generate"]).exits(0);
        self.workspace.git(&["add", "--all"]);
        self.workspace.git(&["commit", "--quiet", "--message=Base"]);
    }
}

fn config_map(name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{rest}")
}

fn deployment(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec:\n  {spec}\n  \
         selector: {{matchLabels: {{app: {name}}}}}\n  template:\n    metadata: {{labels: {{app: {name}}}}}\n    \
         spec: {{containers: [{{name: app, image: 'acme/app:1'}}]}}"
    )
}

fn list<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().unwrap()
}

/// The changes to objects that are not Argo CD's own, as `kind/name happened planned`.
fn changes(report: &Value) -> Vec<String> {
    let line = |it: &Value| {
        let [kind, name, happened, planned] =
            ["kind", "name", "happened", "planned"].map(|key| it[key].as_str().unwrap_or("-"));
        format!("{kind}/{name} {happened} {planned}")
    };
    let changes = list(report, "changes").iter();
    changes
        .filter(|it| it["group"] != "argoproj.io")
        .map(line)
        .collect()
}
