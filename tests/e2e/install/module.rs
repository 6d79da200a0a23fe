//! The Terraform module as a child module, with two clusters, a private repository and awkward text.

use argosmith::prelude::*;
use argosmith_lab::{Lab, Run};
use argosmith_tests::{awkward_strings, fleet, standard};
use serde_json::json;

use super::REPO;
use super::terraform::tofu;

const TEMPLATES: [&str; 4] = [
    "${file(\"x\")}",
    "%{ if true }a%{ endif }",
    "$${a} $$${b} %%{c} %$${d} $%{e}",
    "$",
];

const PARENT: &str = r#"
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
variable "kubeconfig_path" {}
variable "edge" {}
variable "token" { default = null }
provider "helm" { kubernetes = { config_path = var.kubeconfig_path } }
provider "kubectl" { config_path = var.kubeconfig_path }
provider "kubernetes" { config_path = var.kubeconfig_path }
provider "kubernetes" {
  alias       = "edge"
  config_path = var.edge
}
resource "terraform_data" "nodes" {}
module "argocd" {
  source     = "../manifests/ci/terraform"
  providers  = { helm = helm, kubectl = kubectl, kubernetes = kubernetes, kubernetes.edge = kubernetes.edge }
  depends_on = [terraform_data.nodes]

  crd_wait        = "2s"
  wait_for_pods   = false
  gitops_username = "bot"
  gitops_password = "hunter3"

  arc_org_github_secret_github_token               = var.token
  arc_org_github_secret_github_app_id              = 1
  arc_org_github_secret_github_app_installation_id = 123456789
  arc_org_github_secret_github_app_private_key     = "key"
}
"#;

#[test]
#[ignore = "needs Kubernetes and OpenTofu: cargo xtask e2e"]
fn a_parent_module_passes_its_providers_and_text_stays_text() {
    let lab = Lab::kubernetes();
    let remote = lab.remote("edge");
    let texts = awkward_strings(300)
        .into_iter()
        .chain(TEMPLATES.map(String::from))
        // The rule control-character refuses these.
        .filter(|text| !text.contains(['\u{7f}', '\u{85}', '\u{feff}']));
    let info: Vec<_> = texts
        .map(|text| json!({"name": "text", "value": text}))
        .collect();
    let root_patch = values!({ "spec": { "info": info } });
    let login = secret!(name = "gitops", provider = Provider::Terraform);
    let argocd = argocd!(
        repositories = [repository!(url = REPO, credentials = &login)],
        self_managed = false,
        repo = REPO,
        revision = "main",
        install = Install::Terraform,
        terraform_providers = false,
        root_patch
    );
    let ci = cluster!(name = "ci", argocd = argocd);
    let edge = cluster!(
        name = "edge",
        managed_by = &ci,
        arc = arc!(version = "0.14.2")
    );
    let pool = runner_pool!(name = "linux", clusters = [&edge], ..standard());
    let repo = lab.repo(REPO);
    repo.replace("manifests", fleet![ci, edge, pool, login].check().tree())
        .write("parent/main.tf", PARENT);

    tofu(&lab, &repo.path().join("manifests/ci/terraform"))
        .args(["fmt", "-check", "-diff"])
        .run();
    let parent = |arguments: &[&str]| {
        let mut parent = tofu(&lab, &repo.path().join("parent"));
        parent
            .env("TF_VAR_edge", remote.kubeconfig())
            .args(arguments)
            .try_run()
    };
    parent(&["init"]).unwrap();
    let both = parent(&["plan", "-var=token=hunter2"]).unwrap_err();
    assert!(
        both.contains("Set either arc_org_github_secret_github_token") && !both.contains("hunter2"),
        "{both}"
    );
    parent(&["apply", "-auto-approve"]).unwrap_or_else(|output| panic!("{output}"));
    parent(&["plan", "-detailed-exitcode"]).unwrap();

    let root = lab.wait_for("Application", "argocd/bootstrap");
    let changed: Vec<_> = info
        .iter()
        .enumerate()
        .filter(|(index, item)| root["spec"]["info"][index] != **item)
        .collect();
    assert!(changed.is_empty(), "{changed:?}");
    let secret = remote.wait_for("Secret", "arc-runners/arc-org-github-secret");
    let app = json!({"github_app_id": "MQ==", "github_app_installation_id": "MTIzNDU2Nzg5", "github_app_private_key": "a2V5"});
    assert_eq!(secret["data"], app);
    assert_eq!(lab.get("Namespace", "arc-runners"), None);

    repo.require_login("bot", "hunter3").commit("Add the fleet");
    lab.start_argocd();
    lab.wait_for("AppProject", "argocd/edge");
}
