//! `--render`, with scripts in the place of Helm and Kustomize.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{Repo, SETTINGS, URL, application};

#[test]
fn with_render_the_applications_of_a_chart_are_audited_and_planned() {
    let (repo, tools) = (Repo::new(), Repo(tempfile::tempdir().unwrap()));
    let helm = tools.0.path().join("helm");
    let made = application("web", "web") + "---\n" + &application("db", "nowhere");
    let script =
        format!("#!/bin/sh\n[ $1 = version ] && echo v3.19.0 && exit\ncat <<'END'\n{made}END\n");
    tools.write("helm", &script);
    fs::set_permissions(helm, fs::Permissions::from_mode(0o755)).unwrap();
    let chart = "apiVersion: v2\nname: apps\nversion: 1.0.0\n";
    repo.write("apps/Chart.yaml", chart)
        .write("apps/web.yaml", "")
        .commit();
    repo.write(
        "web/settings.yaml",
        &SETTINGS.replace("settings", "renamed"),
    );
    (repo.audit(&["--base", "main"]).exits(0)).says("this plan lacks them");

    let rendered = |flags: &[&str]| repo.with_tools(&tools, &[&["--render"], flags].concat());
    rendered(&[])
        .exits(1)
        .says("no folder nowhere")
        .says("--> root.yaml:");
    // With its template at hand, a finding is at that.
    let template = made.replace("name: db", "name: {{ .Values.name }}");
    repo.write("apps/templates/all.yaml", &template);
    (rendered(&[]).exits(1)).says("--> apps/templates/all.yaml:23");
    fs::remove_dir_all(repo.0.path().join("apps/templates")).unwrap();
    (rendered(&["--base", "main"]).exits(0)).says("- ConfigMap argocd/settings");

    // A person installs the chart. Beside other values or roots, its own may be only an example.
    repo.write("root.yaml", "")
        .write("apps/templates/all.yaml", &template);
    (rendered(&["--repo", URL]).exits(1)).says("2 Applications and 0 sets: 1 error");
    repo.write("apps/values-prod.yaml", "");
    (rendered(&["--repo", URL]).exits(0)).says("not checked: apps/Chart.yaml");
    fs::remove_file(repo.0.path().join("apps/values-prod.yaml")).unwrap();
    repo.write("lone.yaml", &application("lone", "web"));
    (rendered(&["--repo", URL]).exits(0)).says("not checked: apps/Chart.yaml");
    (rendered(&["--repo", URL, "--root", "apps"]).exits(1))
        .says("2 Applications and 0 sets: 1 error");
}

#[test]
fn a_patch_that_cannot_be_fetched_is_no_finding_and_no_success() {
    let (repo, tools) = (Repo::new(), Repo(tempfile::tempdir().unwrap()));
    let url = "https://git.example.com/patch.yaml";
    let script = format!(
        "#!/bin/sh\n[ $1 = version ] && echo v5.7.1 && exit\n\
         echo 'Error: failed to get the patch file: Get \"{url}\": no such host' >&2\nexit 1\n"
    );
    tools.write("kustomize", &script);
    let program = tools.0.path().join("kustomize");
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    let kustomization = format!("resources: [settings.yaml]\npatches: [{{path: '{url}'}}]\n");
    repo.write("web/kustomization.yaml", &kustomization);
    let ran = repo.with_tools(&tools, &["--render"]).exits(2);
    ran.says("not checked: web").says("0 errors");
}
