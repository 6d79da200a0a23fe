//! A missing or failing `git`, `helm` or `kubectl`. No real Helm or kubectl runs here.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{env, fs};

use argosmith_tests::{Ran, Workspace, cli};

/// A workspace whose PATH has every program of ours but those three.
pub struct Bare(pub Workspace);

impl Bare {
    pub fn new(name: &str) -> Bare {
        let workspace = Workspace::new(name);
        let bin = workspace.path("bin");
        fs::create_dir(&bin).unwrap();
        let path = env::var_os("PATH").unwrap();
        let folders = env::split_paths(&path).filter_map(|folder| folder.read_dir().ok());
        for program in folders.flatten().map(Result::unwrap) {
            let link = bin.join(program.file_name());
            let is_hidden = ["git", "helm", "kubectl"]
                .iter()
                .any(|name| link.ends_with(name));
            if !is_hidden && !link.is_symlink() {
                symlink(program.path(), link).unwrap();
            }
        }
        Bare(workspace)
    }

    pub fn mock(&self, program: &str, script: &str) -> &Bare {
        let path = format!("bin/{program}");
        self.0.write(&path, &format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.0.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        let mut command = self.0.prepare(cli());
        command.env("PATH", self.0.path("bin")).args(arguments);
        command.output().unwrap().into()
    }
}

#[test]
fn git_is_named_and_needed_only_where_it_is_asked() {
    let bare = Bare::new("no_git");
    bare.run(&["generate"]).exits(0);
    bare.run(&["plan"]).exits(2).says("`git`");
    bare.0
        .edit("config/src/clusters.rs", "\"main\"", "from_git");
    bare.run(&["generate"])
        .exits(2)
        .says("`git` is not installed, or not on PATH");

    bare.mock("git", "echo 'fatal: bad config line 7' >&2; exit 128");
    bare.run(&["generate"])
        .exits(2)
        .says("`git` says: fatal: bad config line 7");
    bare.0
        .edit("config/src/clusters.rs", "from_git", "\"main\"");
    bare.run(&["plan"])
        .exits(2)
        .says("git: fatal: bad config line 7");
}

#[test]
fn helm_is_named_with_its_own_error() {
    let bare = Bare::new("no_helm");
    let app = r#"#[declare]
fn web() -> App {
    app!(name = "web", clusters = [crate::clusters::ci()], namespace = "web", render = true, source = helm!(path = "chart"))
}"#;
    bare.0
        .module("web", app)
        .write(
            "chart/Chart.yaml",
            "apiVersion: v2\nname: web\nversion: 1.0.0\n",
        )
        .edit(
            "config/src/clusters.rs",
            "name = \"ci\",",
            "name = \"ci\", kubernetes_version = \"1.34.1\",",
        );
    bare.run(&["generate"])
        .exits(2)
        .says("`helm` is not installed, or not on PATH");
    bare.mock(
        "helm",
        "echo 'Error: parse error at web.yaml:3' >&2; exit 1",
    )
    .run(&["generate"])
    .exits(1)
    .says("Helm cannot render it: Error: parse error at web.yaml:3");
    bare.mock("helm", "exit 3")
        .run(&["generate"])
        .exits(1)
        .says("Helm cannot render it: exit status: 3");
    assert!(!bare.0.path("manifests").exists());
}

#[test]
fn kubectl_is_named_with_its_own_error() {
    let bare = Bare::new("no_kubectl");
    let doctor = ["doctor", "ci", "--context=lab"];
    bare.run(&doctor)
        .exits(2)
        .says("`kubectl` is not installed, or not on PATH");
    bare.mock(
        "kubectl",
        "echo 'error: the kubeconfig is broken' >&2; exit 1",
    )
    .run(&doctor)
    .exits(2)
    .says("`kubectl config get-contexts --output=name` failed:\nerror: the kubeconfig is broken");
    bare.mock("kubectl", "exec cat /dev/zero")
        .run(&doctor)
        .exits(2)
        .says("`kubectl` prints: it is larger than the limit of 512 MiB");
}
