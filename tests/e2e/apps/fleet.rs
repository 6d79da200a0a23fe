//! One Argo CD, two API servers.

use std::path::Path;
use std::process::{Child, Stdio};

use argosmith::prelude::*;
use argosmith_lab::{Cluster as ApiServer, Controller, Lab, Repo, Run};
use argosmith_tests::{Case, Checked, awkward_strings, fleet, github, standard};
use serde_json::{Value, json};

use super::{ECHO_CHART, context, render, rendered_tree, with_files, write, write_chart};

const REPO: &str = "https://github.com/acme/gitops";

fn hub() -> Cluster {
    let greeter = config_management_plugin!(
        name = "greeter",
        version = "v1",
        image = "busybox:1.37.0",
        generate = [
            "sh",
            "-c",
            r#"sed "s/WHO/$ARGOCD_ENV_WHO $PARAM_MOOD/" greeting.txt"#
        ],
        env = [("LITERAL", "{{ not a template }}")],
    );
    cluster!(
        name = "ci",
        argocd = argocd!(
            repo = REPO,
            revision = "main",
            self_managed = false,
            plugins = [greeter]
        )
    )
}

/// The second API server, which Argo CD reaches only through the generated cluster Secret.
fn edge(lab: &Lab, server: &ApiServer, repo: &Repo) -> Cluster {
    let config: Value = serde_json::from_str(&server.argocd_config()).unwrap();
    let authority = config["tlsClientConfig"]["caData"].as_str().unwrap();
    repo.write(
        "config/edge.pem",
        lab.command("base64").arg("--decode").run_with(authority),
    );
    let credential = json!({
        "apiVersion": "client.authentication.k8s.io/v1beta1",
        "kind": "ExecCredential",
        "status": {"token": config["bearerToken"]},
    });
    let folder = lab.folder();
    write(&folder, &[("credential.json", &credential.to_string())]);
    cluster!(
        name = "edge",
        managed_by = hub(),
        server = server.server(),
        ca = "edge.pem",
        auth = exec_auth!(
            command = "cat",
            args = [folder.join("credential.json").to_str().unwrap()]
        ),
        kubernetes_version = "1.34.0",
        arc = arc!(version = "0.14.2"),
    )
}

fn commit(lab: &Lab, repo: &Repo, case: Case) -> Checked {
    let checked = with_files(case, repo.path(), "").clean();
    let outcome = render(&checked, &context(lab, repo.path())).unwrap();
    assert_eq!(outcome.problems, []);
    let mut tree = checked.tree();
    tree.extend(rendered_tree(&outcome));
    repo.replace("manifests", tree).commit("Generate");
    checked
}

fn bootstrap(lab: &Lab, repo: &Repo) {
    lab.apply(&repo.read("manifests/ci/install/argocd-cm.yaml"));
    lab.apply(&repo.read("manifests/ci/bootstrap.yaml"));
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_fleet_comes_in_order_and_goes_without_orphans() {
    let lab = Lab::argocd();
    let server = lab.remote("edge");
    let repo = lab.repo(REPO);
    let charts = lab.folder();
    write_chart(&charts, "echo", ECHO_CHART);
    lab.serve_charts("https://charts.acme.example", &charts);
    lab.serve_charts("oci://registry.acme.example/charts", &charts);
    write_chart(repo.path(), "echo", ECHO_CHART);

    let edge = edge(&lab, &server, &repo);
    let shop = project!(
        name = "shop",
        clusters = [hub(), &edge],
        namespaces = ["shop"],
        sources = [
            "https://charts.acme.example",
            "oci://registry.acme.example/*"
        ],
        cluster_kinds = ["Namespace"],
        namespaced_kinds = ["ConfigMap", "apps/*"],
        roles = [project_role!(
            name = "dev",
            groups = ["acme:shop"],
            grants = [Grant::Sync]
        )],
    );
    let on_edge = |name| {
        app!(
            name = name,
            clusters = [&edge],
            namespace = "shop",
            project = &shop
        )
    };
    let published = |repo| helm!(repo = repo, chart = "echo", version = "1.0.0");
    let database = app!(
        source = published("https://charts.acme.example"),
        deletion = Deletion::Keep,
        ..on_edge("database")
    );
    let cache = app!(
        source = published("oci://registry.acme.example/charts"),
        values = values!({ "image": { "tag": "two" } }),
        ..on_edge("cache")
    );
    let web = app!(
        source = helm!(path = "echo"),
        render = true,
        after = [&database, &cache],
        ..on_edge("web")
    );
    let manual = app!(
        source = helm!(path = "echo"),
        clusters = [hub()],
        sync = sync!(automated = false),
        ..on_edge("manual")
    );
    let pool = runner_pool!(name = "linux", clusters = [&edge], ..standard());
    let secret = secret!(provider = Provider::Person, ..github());
    let rest = || {
        fleet![
            hub(),
            edge.clone(),
            shop.clone(),
            manual.clone(),
            pool.clone(),
            secret.clone()
        ]
    };
    commit(&lab, &repo, rest().declare(vec![database, cache, web]));

    bootstrap(&lab, &repo);
    lab.wait_healthy("edge-arc-controller");
    server.pause(Controller::Workloads);
    server.wait_for("Deployment", "shop/database");
    let cache = server.wait_for("Deployment", "shop/cache");
    assert_eq!(
        cache["spec"]["template"]["spec"]["containers"][0]["image"],
        "echo:two"
    );
    lab.wait_synced("edge-linux");
    assert_eq!(
        lab.wait_synced("edge-database")["status"]["health"]["status"],
        "Progressing"
    );
    assert!(
        lab.get("Application", "argocd/edge-web").is_none(),
        "web did not wait for the database"
    );
    server.resume(Controller::Workloads);
    lab.wait_healthy("edge-web");
    lab.wait_healthy("bootstrap");
    assert_eq!(
        server.wait_for("ConfigMap", "shop/web")["data"]["kubernetes"],
        "34"
    );
    assert!(
        server
            .get("AutoscalingRunnerSet", "arc-runners/linux")
            .is_some()
    );
    assert!(
        lab.list("Deployment").is_empty(),
        "only the manual app is for the hub"
    );

    // The apps of a shared project go first: without the cluster, it would no longer allow their deletion.
    commit(&lab, &repo, rest());
    for app in ["web", "cache", "database"] {
        lab.wait_gone("Application", &format!("argocd/edge-{app}"));
    }

    // One commit removes the cluster, its Secret, its own project, its controller and its pool.
    commit(
        &lab,
        &repo,
        fleet![hub(), project!(clusters = [hub()], ..shop.clone()), manual],
    );
    lab.wait_gone("Secret", "argocd/cluster-edge");
    lab.wait_gone("AppProject", "argocd/edge");
    lab.wait_synced("bootstrap");
    let names = |kind| {
        Vec::from_iter(
            server
                .list(kind)
                .iter()
                .map(|one| one["metadata"]["name"].clone()),
        )
    };
    assert_eq!(names("Deployment"), ["database"]);
    assert_eq!(server.removals().len(), 1);
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn argo_cd_makes_of_each_source_what_rendering_does() {
    let lab = Lab::argocd();
    let repo = lab.repo(REPO);
    write_chart(repo.path(), "echo", ECHO_CHART);
    write(
        repo.path(),
        &[
            (
                "site/kustomization.yaml",
                "resources: [site.yaml]\nimages: [{name: site, newTag: old}]\n",
            ),
            ("site/site.yaml", SITE),
            (
                "greeting/greeting.txt",
                "{apiVersion: v1, kind: ConfigMap, metadata: {name: greeting}, data: {to: WHO}}",
            ),
        ],
    );
    let strings = awkward_strings(100);
    let echo = app!(
        source = helm!(path = "echo", release_name = "echo"),
        values = values!({ "message": strings })
    );
    let site = app!(
        source = kustomize!(
            path = "site",
            name_prefix = "a-",
            name_suffix = "-z",
            images = [("site", "registry.acme.example:5000/site:2.0")],
            replicas = [("site", 3)],
            common_labels = [("team", "shop")],
            common_annotations = [("note", "on")],
            patches = [
                values!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "site" }, "spec": { "minReadySeconds": 7 } })
            ],
        )
    );
    let on_hub =
        |name: &str, app: App| app!(name = name, clusters = [hub()], namespace = name, ..app);
    let twins = |name: &str, app: App| {
        vec![
            on_hub(name, app.clone()),
            on_hub(&format!("{name}-rendered"), app!(render = true, ..app)),
        ]
    };
    let greeting = plugin!(
        name = "greeter",
        path = "greeting",
        env = [("WHO", "you")],
        parameters = values!({ "mood": "gladly" })
    );
    let object = values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "written" }, "data": { "yes": "no" } });
    let case = fleet![
        cluster!(
            kubernetes_version = "1.34.0",
            labels = [("tier", "hub")],
            destination_by = Destination::Name,
            ..hub()
        ),
        twins("echo", echo),
        twins("site", site),
        on_hub("mixed", app!(source = greeting, objects = [object])),
    ];
    let checked = commit(&lab, &repo, case);
    let _sidecar = sidecar(&lab, &checked, repo.path());
    bootstrap(&lab, &repo);
    lab.wait_healthy("bootstrap");

    let both = |kind, app: &str, name: &str| {
        [app.into(), format!("{app}-rendered")]
            .map(|namespace: String| lab.wait_for(kind, &format!("{namespace}/{name}")))
    };
    let [by_argo_cd, by_us] = both("ConfigMap", "echo", "echo");
    assert_eq!(
        (&by_argo_cd["data"], &by_argo_cd["metadata"]["labels"]),
        (&by_us["data"], &by_us["metadata"]["labels"])
    );
    let message = lab
        .command("base64")
        .arg("--decode")
        .run_with(by_us["data"]["message"].as_str().unwrap());
    assert_eq!(
        serde_json::from_str::<Vec<String>>(&message).unwrap(),
        strings
    );
    let [by_argo_cd, by_us] = both("Deployment", "site", "a-site-z");
    assert_eq!(by_argo_cd["spec"], by_us["spec"]);
    assert_eq!(
        (
            &by_us["spec"]["replicas"],
            &by_us["spec"]["minReadySeconds"]
        ),
        (&json!(3), &json!(7))
    );
    assert_eq!(
        lab.wait_for("ConfigMap", "mixed/greeting")["data"]["to"],
        "you gladly"
    );
    assert_eq!(
        lab.wait_for("ConfigMap", "mixed/written")["data"],
        json!({"yes": "no"})
    );
}

const SITE: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: site}
spec:
  selector: {matchLabels: {app: site}}
  template:
    metadata: {labels: {app: site}}
    spec: {containers: [{name: main, image: site}]}
";

struct Sidecar(Child);

impl Drop for Sidecar {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Runs Argo CD's plugin server, as the sidecar would, on the generated configuration.
fn sidecar(lab: &Lab, checked: &Checked, repo: &Path) -> Sidecar {
    let (mut config_map, _) =
        argosmith_plan::apps::plugin_objects(&checked.plan.instances["ci"]).unwrap();
    if argosmith_lab::real_charts() {
        let mut helm = lab.command("helm");
        helm.args([
            "template",
            "argocd",
            "argo-cd",
            "--repo",
            "https://argoproj.github.io/argo-helm",
            "--namespace",
            "argocd",
        ]);
        let objects = argosmith_yaml::read(
            &helm
                .arg("--values")
                .arg(repo.join("manifests/ci/install/values.yaml"))
                .run(),
        )
        .unwrap();
        let find = |kind, name| {
            objects
                .iter()
                .find(|one| one["kind"] == kind && one["metadata"]["name"] == name)
                .unwrap()
        };
        let deployment = find("Deployment", "argocd-repo-server");
        lab.validate(&argosmith_yaml::write(deployment)).unwrap();
        let container = deployment["spec"]["template"]["spec"]["containers"].named("cmp-greeter");
        assert_eq!(
            container["env"].named("LITERAL")["value"],
            "{{ not a template }}"
        );
        config_map = find("ConfigMap", "argocd-cmp-cm").clone();
    }
    let folder = lab.folder();
    write(
        &folder,
        &[("plugin.yaml", config_map["data"]["greeter.yaml"].text())],
    );
    let mut server = lab.command("argocd");
    server
        .env("ARGOCD_BINARY_NAME", "argocd-cmp-server")
        .env("ARGOCD_PLUGINSOCKFILEPATH", lab.plugin_sockets());
    let sidecar = Sidecar(
        server
            .arg("--config-dir-path")
            .arg(folder)
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    lab.wait("the plugin's socket", || {
        lab.plugin_sockets().join("greeter-v1.sock").exists()
    });
    sidecar
}
