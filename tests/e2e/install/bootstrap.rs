//! `bootstrap`, by Helm and by Kustomize.

use argosmith_lab::{Lab, Run};

use super::{BETA, Team};

/// The lab starts Argo CD's processes itself, where a cluster would start the installed pods.
fn install_and_follow(team: &Team) {
    team.reach("bootstrap", &["--timeout=1s"])
        .exits(1)
        .says("You must still create the Secret arc-runners/arc-org-github-secret")
        .says("--from-file=github_token=FILE")
        .says("cargo xtask doctor ci --context=lab");
    team.lab.start_argocd();
    team.reach("bootstrap", &[])
        .exits(0)
        .says("Applications are Synced and Healthy");
    team.lab.wait_healthy("bootstrap");
    assert!(team.lab.get("AutoscalingRunnerSet", BETA).is_some());
    team.replace_health_check();
}

#[test]
#[ignore = "needs Kubernetes, Argo CD and Helm: cargo xtask e2e"]
fn helm_installs_from_a_mirror_and_argocd_takes_over() {
    let lab = Lab::kubernetes();
    lab.mirror_charts("oci://registry.example/charts");
    let team = Team::new(&lab, "install-helm")
        .with_argocd(r#"chart_repo = "oci://registry.example/charts""#);
    team.push("Add the fleet");
    team.run(&["bootstrap", "ci", "--context", "lob"])
        .exits(2)
        .says("did you mean `lab`?");
    assert_eq!(lab.get("Namespace", "argocd"), None);
    install_and_follow(&team);

    let releases = || {
        lab.command("helm")
            .args(["history", "argocd", "--namespace=argocd"])
            .run()
    };
    let before = releases();
    team.reach("bootstrap", &["--no-wait"])
        .exits(0)
        .says("manages itself");
    assert_eq!(releases(), before);

    let team = team.with_argocd(r#"folder = "other""#);
    team.workspace.run(&["generate"]).exits(0);
    team.reach("bootstrap", &[])
        .exits(2)
        .says("syncs `manifests/ci/argocd`, not `other/manifests/ci/argocd`");
}

#[test]
#[ignore = "needs Kubernetes, Argo CD and Kustomize: cargo xtask e2e"]
fn kustomize_installs_and_argocd_takes_over() {
    let lab = Lab::kubernetes();
    let team = Team::new(&lab, "install-kustomize").with_argocd(r#"install = Install::Kustomize, namespace = "cd", settings = settings!(params = [("server.insecure", "true")])"#);
    team.push("Add the fleet in another namespace");
    let built = lab
        .command("kustomize")
        .arg("build")
        .arg(team.workspace.path("manifests/ci/install"))
        .run();
    assert!(built.contains("namespace: cd\n") && !built.contains("namespace: argocd\n"));
    let objects = argosmith_yaml::read(&built).unwrap();
    let settings = objects
        .iter()
        .find(|object| object["metadata"]["name"] == "argocd-cm")
        .unwrap();
    let whole =
        argosmith_yaml::read(&team.workspace.read("manifests/ci/install/argocd-cm.yaml")).unwrap();
    assert_eq!(settings["data"], whole[0]["data"]);
    assert!(built.contains("server.insecure: \"true\""));
    let server = objects.iter().find(|object| {
        object["kind"] == "Deployment" && object["metadata"]["name"] == "argocd-repo-server"
    });
    let pod = &server.unwrap()["spec"]["template"]["metadata"];
    assert!(
        pod.to_string().contains("server.insecure"),
        "a new parameter must restart it"
    );

    let team = team.with_argocd("install = Install::Kustomize");
    team.push("Move to the usual namespace");
    install_and_follow(&team);
}
