//! What each kind of source, and each setting, puts in an Application.

use argosmith::prelude::*;
use argosmith_tests::{ci, fleet};

use crate::{chart, spoke, yaml};

const CHART: &str = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
const MANIFEST: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

#[test]
fn a_published_chart_reads_its_values_from_the_repository() {
    let checked = fleet![
        spoke("edge"),
        app!(
            name = "web",
            clusters = [spoke("edge")],
            values = values!({ "replicas": 2 }),
            ..chart()
        ),
    ]
    .clean();
    let expected = "
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata:
          name: edge-web
          namespace: argocd
          finalizers: [resources-finalizer.argocd.argoproj.io]
        spec:
          project: edge
          sources:
            - repoURL: ghcr.io/acme/charts
              chart: web
              targetRevision: 1.4.0
              helm: {releaseName: web, valueFiles: [$values/manifests/ci/values/edge/web.yaml]}
            - {repoURL: 'https://github.com/acme/gitops', targetRevision: main, ref: values}
          destination: {name: edge, namespace: shop}
          syncPolicy:
            automated: {prune: true, selfHeal: true}
            syncOptions: [CreateNamespace=true]
            retry: {limit: 5, backoff: {maxDuration: 15s}, refresh: true}";
    assert_eq!(
        checked.yaml("ci/argocd/applications/edge-web.yaml"),
        yaml(expected)
    );
    assert_eq!(checked.yaml("ci/values/edge/web.yaml"), yaml("replicas: 2"));
}

#[test]
fn paths_start_at_the_workspace_wherever_that_is_in_the_repository() {
    let local = |name, path| {
        app!(
            name = name,
            clusters = [ci()],
            namespace = name,
            source = helm!(path = path),
            values = values!({ "a": 1 })
        )
    };
    let checked = fleet![
        cluster!(argocd = argocd!(folder = "infra/fleet"), ..ci()),
        local("beside", "charts/web"),
        local("above", "../shared/web"),
        local("rooted", "/infra/shared/web"),
    ]
    .file("charts/web/Chart.yaml", CHART)
    .file("../shared/web/Chart.yaml", CHART)
    .clean();
    let source = |name| &checked.application(name)["spec"]["source"];
    assert_eq!(source("beside")["path"], "infra/fleet/charts/web");
    assert_eq!(source("above")["path"], "infra/shared/web");
    assert_eq!(source("rooted")["path"], "infra/shared/web");
    assert_eq!(
        source("beside")["helm"]["valueFiles"],
        yaml("[/infra/fleet/manifests/ci/values/ci/beside.yaml]")
    );
}

#[test]
fn from_git_in_a_source_is_the_configs_repository() {
    let source = directory!(repo = from_git, revision = from_git, path = "web");
    let checked = fleet![app!(name = "web", source = source, ..chart())]
        .file("web/a.yaml", MANIFEST)
        .clean();
    let expected = "{repoURL: 'https://github.com/acme/gitops', targetRevision: main, path: web}";
    assert_eq!(checked.application("web")["spec"]["source"], yaml(expected));
}

#[test]
fn values_come_from_files_structs_and_literals() {
    #[derive(serde::Serialize)]
    struct Limits {
        memory: &'static str,
    }
    let limits = Limits { memory: "1Gi" };
    let values = |text: &str| {
        fleet![app!(
            name = "web",
            values = ["web.yaml", values!(limits), values!({ "a": { "c": null } })],
            ..chart()
        )]
        .file("config/web.yaml", text)
        .clean()
        .yaml("ci/values/ci/web.yaml")
    };
    let expected = yaml("{a: {b: 1, c: null}, memory: 1Gi}");
    assert_eq!(values("a: {b: 1, c: 2}\nmemory: 2Gi\n"), expected);
    assert_eq!(
        values("---\na: {b: 1}\n---\n# Helm merges documents.\na: {c: 2}\n"),
        expected
    );
}

#[test]
fn a_fault_in_a_values_file_names_its_line() {
    let check = |text| {
        fleet![app!(name = "web", values = "web.yaml", ..chart())]
            .file("config/web.yaml", text)
            .check()
    };
    let place = check("a: 1\nb: [\n")
        .only("unreadable-file")
        .data
        .clone()
        .unwrap();
    assert_eq!(place.file, "config/web.yaml");
    assert!(
        check("- a\n")
            .only("invalid-value")
            .message
            .contains("a list")
    );
    assert!(
        !check("# nothing yet\n")
            .tree()
            .contains_key("ci/values/ci/web.yaml")
    );
}

#[test]
fn several_sources() {
    let checked = fleet![app!(
        name = "web",
        sources = [
            helm!(
                repo = "https://charts.acme.dev",
                chart = "proxy",
                version = "2.0.0",
                release_name = "proxy",
                value_files = ["$values/proxy.yaml"],
                values = values!({ "port": 80 })
            ),
            git_ref!(
                name = "values",
                repo = "https://github.com/acme/values",
                revision = "v3.0.0"
            ),
            directory!(path = "extras", recurse = true, exclude = ["a/*", "b/*"]),
            kustomize!(
                repo = "https://github.com/acme/web",
                revision = "v1.0.0",
                path = "deploy",
                images = [("web", "ghcr.io/acme/web:1.0.0")],
                replicas = [("web", 2)]
            ),
        ],
        values = values!({ "shared": true }),
        ..chart()
    )]
    .file("extras/a.yaml", MANIFEST)
    .clean();
    let sources = &checked.application("web")["spec"]["sources"];
    assert_eq!(
        sources[1]["helm"]["valueFiles"],
        yaml("[$values/proxy.yaml, $generated-values/manifests/ci/values/ci/web.2.yaml]")
    );
    assert_eq!(
        sources[3]["directory"],
        yaml("{recurse: true, exclude: '{a/*,b/*}'}")
    );
    assert_eq!(
        sources[4]["kustomize"],
        yaml("{images: ['web=ghcr.io/acme/web:1.0.0'], replicas: [{name: web, count: 2}]}")
    );
    assert_eq!(sources[5]["ref"], "generated-values");
    assert_eq!(checked.yaml("ci/values/ci/web.yaml"), yaml("shared: true"));
    assert_eq!(
        checked.yaml("ci/values/ci/web.2.yaml"),
        yaml("{port: 80, shared: true}")
    );
}

#[test]
fn objects_become_a_folder() {
    let object = values!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "motd" }, "data": { "text": "{{ on }}" } });
    let checked = fleet![app!(
        name = "motd",
        clusters = [ci()],
        namespace = "shop",
        objects = [object]
    )]
    .clean();
    assert_eq!(
        checked.application("motd")["spec"]["source"]["path"],
        "manifests/ci/rendered/ci/motd"
    );
    assert_eq!(
        checked.yaml("ci/rendered/ci/motd/objects.yaml")["data"]["text"],
        "{{ on }}"
    );
}

#[test]
fn sync_options_are_sorted_and_an_inherited_one_can_be_dropped() {
    let all = app!(
        sync = sync!(
            validate = false,
            skip_dry_run_on_missing_resource = true,
            server_side_apply = true,
            respect_ignore_differences = true,
            replace = true,
            prune_propagation = Propagation::Orphan,
            prune_last = true,
            prune_guard = Guard::Confirm,
            fail_on_shared_resource = true,
            delete_guard = Guard::Never,
            client_side_apply_migration = false,
            apply_out_of_sync_only = true,
        ),
        name = "web",
        ..chart()
    );
    let options = |app: App| {
        let checked = fleet![app].check();
        let options = checked.application("web")["spec"]["syncPolicy"]["syncOptions"].items();
        options
            .iter()
            .map(|option| option.text().to_owned())
            .collect::<Vec<_>>()
    };
    let every = options(all.clone());
    assert_eq!(every.len(), 13);
    assert!(every.is_sorted_by_key(|option| option.split('=').next()));
    assert!(every.contains(&"Delete=false".into()) && every.contains(&"Prune=confirm".into()));
    let fewer = options(app!(
        sync = sync!(
            replace = false,
            prune_guard = unset,
            create_namespace = false
        ),
        ..all
    ));
    let dropped: Vec<_> = every
        .iter()
        .filter(|option| !fewer.contains(option))
        .collect();
    assert_eq!(
        dropped,
        ["CreateNamespace=true", "Prune=confirm", "Replace=true"]
    );
}

#[test]
fn what_has_no_field_joins_the_typed_options_and_its_own_source() {
    let checked = fleet![app!(
        name = "web",
        values = values!({ "replicas": 2 }),
        sources = [directory!(
            path = "web",
            repo = "https://github.com/acme/web",
            revision = "v1.0.0",
            patch = values!({ "ref": "values" })
        )],
        sync = sync!(extra_options = ["Force=true"]),
        ..chart()
    )]
    .check();
    let spec = &checked.application("web")["spec"];
    let options = spec["syncPolicy"]["syncOptions"].to_string();
    assert_eq!(options, r#"["CreateNamespace=true","Force=true"]"#);
    let refs = Vec::from_iter(spec["sources"].items().iter().map(|it| it["ref"].text()));
    assert_eq!(refs, ["", "values", "generated-values"]);
}

#[test]
fn the_settings_of_an_application() {
    let checked = fleet![app!(
        name = "web",
        app_prefix = "team-",
        app_labels = [("team", "shop")],
        sync = sync!(automated = false, retry = retry!(limit = 3, refresh = true)),
        deletion = Deletion::CascadeInBackground,
        finalizers = ["post-delete-finalizer.argocd.argoproj.io"],
        history_limit = 2,
        ignore_differences = [ignore_difference!(
            group = "apps",
            kind = "Deployment",
            json_pointers = ["/spec/replicas"]
        )],
        namespace = unset,
        ..chart()
    )]
    .clean();
    let application = checked.application("team-web");
    let metadata = "
        name: team-web
        namespace: argocd
        labels: {team: shop}
        annotations: {argocd.argoproj.io/ignore-healthcheck: 'true'}
        finalizers: [resources-finalizer.argocd.argoproj.io/background, post-delete-finalizer.argocd.argoproj.io]";
    assert_eq!(application["metadata"], yaml(metadata));
    let spec = &application["spec"];
    assert_eq!(
        spec["destination"],
        yaml("server: https://kubernetes.default.svc")
    );
    assert_eq!(
        spec["syncPolicy"],
        yaml("{syncOptions: [RespectIgnoreDifferences=true], retry: {limit: 3, refresh: true}}")
    );
    assert_eq!(
        spec["ignoreDifferences"],
        yaml("[{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]")
    );
    assert_eq!(spec["revisionHistoryLimit"], 2);
    assert_eq!(spec["source"]["helm"]["releaseName"], "web");
}

#[test]
fn an_app_without_a_namespace_must_say_so() {
    let source = helm!(
        repo = "https://charts.acme.dev",
        chart = "web",
        version = "1.0.0"
    );
    fleet![app!(name = "web", clusters = [ci()], source = source)]
        .check()
        .only("missing-field");
}

#[test]
fn each_fault_of_a_source_is_one_finding() {
    let with = |source| {
        fleet![app!(name = "web", source = source, ..chart())]
            .file("charts/web/Chart.yaml", CHART)
            .check()
    };
    with(helm!(path = "charts/web")).only("chart-location");
    with(helm!(version = unset)).only("chart-location");
    with(helm!(revision = "main")).only("chart-location");
    fleet![app!(name = "web", source = unset, ..chart())]
        .check()
        .only("app-without-source");
}
