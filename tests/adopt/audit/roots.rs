//! Which roots an audit starts from, and which of them it takes for one Argo CD's.

use std::process::Command;

use argosmith_tests::{Ran, cli};

use super::{Repo, SETTINGS, URL, application};

fn in_wave(text: &str, wave: i32) -> String {
    let annotations = format!("  annotations: {{argocd.argoproj.io/sync-wave: '{wave}'}}\nspec:");
    text.replace("spec:", &annotations)
}

#[test]
fn roots_in_one_folder_can_clash_and_those_of_two_environments_cannot() {
    for (second, found) in [
        (
            "prod/copy.yaml",
            &["shared-object: metadata: {name: settings}"][..],
        ),
        ("test/copy.yaml", &[]),
    ] {
        let repo = Repo(tempfile::tempdir().unwrap());
        repo.write("prod/web.yaml", &application("web", "web"))
            .write(second, &application("copy", "web"))
            .write("web/settings.yaml", SETTINGS)
            .write("web/zone.yaml", &SETTINGS.replace("settings", "zone"));
        assert_eq!(repo.quoted(), found, "{second}");
    }
}

#[test]
fn a_project_holds_for_the_applications_of_other_roots() {
    let project = "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {name: team}\nspec:\n  \
                   sourceRepos: ['*']\n  destinations: [{name: in-cluster, namespace: team}]\n";
    let repo = Repo::new();
    repo.write("projects/team.yaml", project).write(
        "apps/web.yaml",
        &application("web", "web").replace("default", "team"),
    );
    assert_eq!(
        repo.found(&[]),
        ["project-denies-destination apps/web.yaml:11"]
    );
}

#[test]
fn waves_block_only_below_a_parent_and_with_a_health_check_for_applications() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: user}\nspec:\n  containers:\n    \
               - {name: a, image: 'a:1', envFrom: [{configMapRef: {name: settings}}]}\n";
    let check = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata:\n  \
                 resource.customizations.health.argoproj.io_Application: return {status = 'Healthy'}\n";
    let in_web = |name| application(name, name).replace("namespace: argocd", "namespace: web");
    let repo = Repo::new();
    repo.write("apps/web.yaml", &in_wave(&in_web("web"), 1))
        .write("apps/user.yaml", &in_web("user"))
        .write("user/pod.yaml", pod);
    assert_eq!(repo.found(&[]), [""; 0]);
    repo.write("setup/cm.yaml", check);
    assert_eq!(repo.found(&[]), ["syncs-too-early user/pod.yaml:6"]);
    assert_eq!(repo.write("root.yaml", "").found(&[]), [""; 0]);
}

#[test]
fn root_starts_from_one_file_or_folder() {
    let repo = Repo::new();
    repo.write("attic/old.yaml", &application("old", "gone"));
    assert_eq!(repo.found(&[]), ["missing-source-file attic/old.yaml:10"]);
    let report = repo.json(&["--root", "./root.yaml"]);
    assert_eq!(report["applications"], 2);
    assert_eq!(report["findings"], serde_json::json!([]));
    assert_eq!(repo.found(&["--root", "attic/", "--repo", URL]).len(), 1);
    repo.audit(&["--root", "atic"]).exits(2).says("has no atic");
    repo.audit(&["--root", "web"])
        .exits(2)
        .says("holds no Application");
}

#[test]
fn a_project_allows_what_it_inherits_from_argocds_default_or_a_global_one() {
    let project = |name: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: AppProject\nmetadata: {{name: {name}, labels: {{kind: team}}}}\nspec: {{description: Ours}}\n"
        )
    };
    let repo = Repo::new();
    assert_eq!(
        repo.write("apps/project.yaml", &project("default"))
            .found(&[]),
        [""; 0]
    );
    repo.write("apps/project.yaml", &project("team")).write(
        "apps/web.yaml",
        &application("web", "web").replace("default", "team"),
    );
    repo.audit(&[])
        .exits(1)
        .says("does not allow the cluster `in-cluster`");
    let global = "data: {globalProjects: '[{projectName: all, labelSelector: {matchLabels: {kind: team}}}]'}\n";
    repo.write(
        "setup/cm.yaml",
        &(SETTINGS.replace("settings", "argocd-cm") + global),
    );
    assert_eq!(repo.found(&[]), [""; 0]);
}

#[test]
fn a_mirror_of_the_repository_is_the_repository() {
    for (url, found) in [
        ("http://git.local:8080/gitops.git", &[][..]),
        (
            "http://git.local:8080/other.git",
            &["floating-revision apps/web.yaml:9"],
        ),
    ] {
        let repo = Repo::new();
        repo.write(
            "apps/web.yaml",
            &application("web", "web").replace(URL, url),
        );
        assert_eq!(repo.found(&["--repo", URL]), found);
    }
}

#[test]
fn a_folder_inside_the_repository_is_not_taken_for_its_top() {
    let repo = Repo::new();
    repo.commit();
    let mut git = Command::new("git");
    git.current_dir(&repo.0)
        .args(["remote", "add", "origin", URL]);
    Ran::from(git.output().unwrap()).exits(0);
    let ran = cli().arg("audit").arg(repo.0.path().join("apps")).output();
    Ran::from(ran.unwrap()).exits(2).says("with `--root`");
}
