//! Which faults of Applications and objects plain YAML can show, and which it cannot.

use argosmith_tests::cli;
use serde_json::Value;

use super::{Repo, SETTINGS, URL, application, release};

#[test]
fn what_the_repository_does_not_hold_is_no_finding_and_is_named() {
    let repo = Repo::new();
    let elsewhere = application("far", "web")
        .replace("project: default", "project: made-elsewhere")
        .replace("in-cluster", "registered-elsewhere")
        .replace("    path", "    plugin: {name: tanka}\n    path");
    let pinned = application("old", "gone").replace("    path", "    targetRevision: v1\n    path");
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, namespace: web}\nspec:\n  containers:\n    \
               - {name: web, image: 'web:1', envFrom: [{configMapRef: {name: web-made-by-hand}}]}\n";
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: each}\nspec:\n  \
               generators: [{clusters: {selector: {matchLabels: {tier: edge}}}}]\n  template:\n    \
               metadata: {name: '{{name}}'}\n    spec:\n      project: default\n      \
               source: {repoURL: 'https://charts.example.com', chart: a, targetRevision: 1.0.0}\n      \
               destination: {server: '{{server}}'}\n";
    repo.write("apps/far.yaml", &elsewhere)
        .write("apps/old.yaml", &pinned)
        .write("apps/set.yaml", set)
        .write("web/pod.yaml", pod)
        .write("terraform/app.yaml", &application("${name}", "x"))
        .write("starter/app.yaml", &application("<CLUSTER>-web", "x"))
        // It is for another cluster, for all that the files say.
        .write("other/web.yaml", &application("web", "web"));
    assert_eq!(repo.found(&[]), [""; 0]);
    let unchecked = repo.json(&[])["unchecked"].to_string();
    for name in ["far", "old", "the set each", "terraform/app.yaml"] {
        assert!(unchecked.contains(&format!("{name:?}")), "{unchecked}");
    }
}

#[test]
fn faults_between_the_children_of_one_root_are_found() {
    let repo = Repo::new();
    repo.write("apps/copy.yaml", &application("copy", "web"))
        .write("apps/twin.yaml", &application("web", "web"))
        .write("apps/self.yaml", &application("root", "apps"));
    let found = repo.found(&[]);
    assert_eq!(
        found,
        [
            "duplicate-application apps/twin.yaml:4",
            "shared-object web/settings.yaml:3"
        ]
    );
}

#[test]
fn a_kustomization_is_followed_and_its_patch_is_no_application() {
    let repo = Repo::new();
    let patch = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\nspec:\n  source: {path: nowhere}\n";
    let kustomization = "resources: [web.yaml]\npatches: [{path: patch.yaml}]\n";
    repo.write("apps/patch.yaml", patch)
        .write("apps/kustomization.yaml", kustomization);
    assert_eq!(
        repo.found(&["--repo", URL]),
        ["missing-source-file apps/patch.yaml:5"]
    );
    assert_eq!(repo.json(&["--repo", URL])["applications"], 2);
}

#[test]
fn a_source_that_only_lends_its_values_needs_no_manifests() {
    let repo = Repo::new();
    let sources = format!(
        "  sources:\n    - {{repoURL: 'https://charts.example.com', chart: db, targetRevision: 1.0.0, \
         helm: {{valueFiles: [$own/db/values.yaml]}}}}\n    - ref: own\n      repoURL: {URL}\n      path"
    );
    let source = format!("  source:\n    repoURL: {URL}\n    path");
    repo.write(
        "apps/db.yaml",
        &application("db", "db").replace(&source, &sources),
    )
    .write("db/values.yaml", "image:\n  tag: 1.10\n");
    assert_eq!(repo.found(&[]), ["tag-read-as-number db/values.yaml:2"]);
    let apart = sources.replace(
        "own\n      repoURL",
        &format!("own\n      repoURL: {URL}\n    - repoURL"),
    );
    repo.write(
        "apps/db.yaml",
        &application("db", "db").replace(&source, &apart),
    );
    assert_eq!(repo.found(&[]), ["tag-read-as-number db/values.yaml:2"]);
}

#[test]
fn a_service_is_faulted_only_where_its_own_pods_show_that() {
    let objects = |selector: &str, port: &str| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: shop, labels: {{app: shop}}}}\nspec:\n  \
             containers: [{{name: web, image: 'web:1', ports: [{{name: http, containerPort: 80}}]}}]\n---\n\
             apiVersion: v1\nkind: Service\nmetadata: {{name: front}}\nspec:\n  \
             selector: {{{selector}}}\n  ports: [{{port: 80, targetPort: {port}}}]\n"
        )
    };
    let repo = Repo::new();
    repo.write(
        "apps/web.yaml",
        &application("web", "web").replace("namespace: argocd", "namespace: web"),
    );
    for (selector, port, found) in [
        (
            "app: shpo",
            "http",
            &["selects-nothing: selector: {app: shpo}"][..],
        ),
        (
            "app: shop",
            "htpp",
            &["selects-nothing: ports: [{port: 80, targetPort: htpp}]"],
        ),
        // An operator may make such pods, and a pod may listen on a port that it does not list.
        ("cluster: db", "http", &[]),
        ("app: shop", "8080", &[]),
    ] {
        assert_eq!(
            repo.write("web/shop.yaml", &objects(selector, port))
                .quoted(),
            found
        );
    }
}

#[test]
fn a_part_of_an_object_that_is_made_elsewhere_is_not_refused() {
    let part = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  \
                template: {spec: {containers: [{name: web, args: [--debug]}]}}\n";
    let repo = Repo::new();
    assert_eq!(repo.write("web/part.yaml", part).found(&[]), [""; 0]);
    assert!(repo.unchecked().contains("a part of an object"));
    repo.write(
        "web/part.yaml",
        &part.replace("args: [--debug]", "image: 'web:1'"),
    );
    assert_eq!(repo.found(&[]), ["invalid-object web/part.yaml:4"]);
}

#[test]
fn what_argosmith_generates_draws_no_finding() {
    let mut audit = cli();
    audit.current_dir(argosmith_tests::repository());
    audit
        .args("audit --format=json --branch=main --repo=https://github.com/acme/gitops".split(' '));
    for fleet in [".", "examples/platform", "examples/runners"] {
        audit.arg(format!("--root={fleet}/manifests"));
    }
    let report: Value = serde_json::from_slice(&audit.output().unwrap().stdout).unwrap();
    assert_eq!(report["findings"], serde_json::json!([]));
    assert!(report["applications"].as_u64() > Some(30), "{report}");
}

#[test]
fn a_file_that_is_not_yaml_is_a_finding_unless_it_is_a_template() {
    let (root, tab) = (application("lone", "web"), "a:\n\tb: 1\n");
    let settings = SETTINGS.replace("settings", "argocd-cm");
    for (file, start, rule) in [
        ("values/db.yaml", "", "unreadable-file"),
        ("lone.yaml", &root, "unreadable-file"),
        ("setup/cm.yaml", &settings, "unreadable-file"),
        ("apps/lone.yaml", &root, "invalid-manifest"),
    ] {
        let repo = Repo::new();
        repo.write("apps/db.yaml", &release("db", "db", "1.0.0", "db"))
            .write("values/db.yaml", "")
            .write(file, &format!("{start}{tab}"));
        assert_eq!(repo.quoted(), [format!("{rule}: b: 1")], "{file}");
    }
    for start in [root, settings] {
        let repo = Repo::new();
        repo.write("setup/made.yaml", &format!("{start}{{{{- end }}}}\n{tab}"));
        assert_eq!(repo.quoted(), [""; 0]);
        assert!(repo.unchecked().contains("setup/made.yaml"));
    }
}
