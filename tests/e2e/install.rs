//! From an empty cluster to running pools.

mod bootstrap;
mod doctor;
mod lab;
mod module;
mod terraform;
mod why;

use argosmith_lab::{Lab, Repo};
use argosmith_tests::{Ran, Workspace, cli};
use serde_json::Value;

const REPO: &str = "https://github.com/acme/gitops";
const BETA: &str = "arc-runners/arc-beta-runners";

/// A copy of the reference fleet, whose `manifests/` the lab serves.
struct Team<'lab> {
    lab: &'lab Lab,
    repo: Repo<'lab>,
    workspace: Workspace,
}

impl<'lab> Team<'lab> {
    fn new(lab: &'lab Lab, name: &str) -> Team<'lab> {
        Team {
            lab,
            repo: lab.repo(REPO),
            workspace: Workspace::new(name),
        }
    }

    /// Gives the cluster's `argocd!` these fields, and leaves the GitHub Secret to a person.
    fn with_argocd(self, fields: &str) -> Team<'lab> {
        let argocd = format!("argocd!(repo = {REPO:?}, revision = \"main\", {fields})");
        let cluster =
            format!("cluster!(name = \"ci\", argocd = {argocd}, arc = arc!(version = \"0.14.2\"))");
        self.workspace.module(
            "clusters",
            &format!("#[declare] pub fn ci() -> Cluster {{ {cluster} }}"),
        );
        let secret = r#"secret!(name = "arc-org-github-secret", provider = Provider::Person)"#;
        self.workspace.module(
            "secrets",
            &format!("#[declare] pub fn github() -> Secret {{ {secret} }}"),
        );
        self
    }

    /// Runs the command line with the lab's tools and kubeconfig.
    fn run(&self, arguments: &[&str]) -> Ran {
        let mut command = self
            .workspace
            .prepare(self.lab.command(cli().get_program()));
        let ran = Ran::from(command.args(arguments).output().unwrap());
        println!(
            "$ argosmith {}\n{}{}",
            arguments.join(" "),
            ran.stderr,
            ran.stdout
        );
        ran
    }

    /// Runs a command that reaches the cluster.
    fn reach(&self, command: &str, flags: &[&str]) -> Ran {
        self.run(&[&[command, "ci", "--context", self.lab.name()], flags].concat())
    }

    fn push(&self, message: &str) {
        self.workspace.run(&["generate"]).exits(0);
        self.repo
            .copy(self.workspace.path("manifests"), "manifests")
            .commit(message);
    }

    /// Replaces a health check of the first install, and sees the live argocd-cm follow.
    fn replace_health_check(&self) {
        const KEY: &str = "resource.customizations.health.ci.acme.example_BuildCache";
        let has_key = |settings: &Value| settings["data"][KEY].is_string();
        assert!(has_key(&self.lab.wait_for("ConfigMap", "argocd/argocd-cm")));
        let original = self.workspace.read("config/src/health.rs");
        self.workspace.write(
            "config/src/health.rs",
            &original.replace("\"BuildCache\"", "\"Mirror\""),
        );
        self.push("Check another kind");
        let settings = self
            .lab
            .wait_until("ConfigMap", "argocd/argocd-cm", |settings| {
                settings["data"][KEY.replace("BuildCache", "Mirror")].is_string()
            });
        assert!(
            !has_key(&settings),
            "a key from the first install outlived its removal"
        );
        self.lab.wait_healthy("argocd");
    }
}
