//! The root never waits for a Secret before it has made the Secret's operator and store.

use argosmith::prelude::*;
use argosmith_argocd::object::sync_wave;
use argosmith_plan::apps::IGNORE_HEALTH;
use argosmith_tests::{Case, Checked, ci, fleet, standard};

const STORE: &str =
    "apiVersion: external-secrets.io/v1\nkind: ClusterSecretStore\nmetadata: {name: vault}\n";

fn chart(name: &str, chart: &str, cluster: &Cluster) -> App {
    let source = helm!(
        repo = "https://charts.acme.example",
        chart = chart,
        version = "1.0.0"
    );
    app!(
        name = name,
        namespace = name,
        clusters = [cluster],
        source = source
    )
}

/// Three apps in a chain, which take the waves 0, 1 and 2 unless something needs them sooner.
fn with_suppliers(case: Case, cluster: &Cluster) -> Case {
    let first = chart("certs", "cert-manager", cluster);
    let operator = app!(
        after = [&first],
        ..chart("eso", "external-secrets", cluster)
    );
    let source = kustomize!(path = "store");
    let store = app!(
        name = "store",
        namespace = "eso",
        clusters = [cluster],
        source = source,
        after = [&operator]
    );
    case.declare(vec![first, operator, store])
        .file("store/kustomization.yaml", "resources: [store.yaml]")
        .file("store/store.yaml", STORE)
}

fn from_store(name: &str) -> Secret {
    secret!(
        name = name,
        provider = external_secret!(store = "vault", entry = name)
    )
}

fn waves<const N: usize>(checked: &Checked, names: [&str; N]) -> [i64; N] {
    names.map(|name| sync_wave(checked.application(name)))
}

#[test]
fn the_root_does_not_wait_for_a_secrets_own_application() {
    let secret = secret!(also_in = [(ci(), ["monitoring"])], ..from_store("admin"));
    let checked = with_suppliers(fleet![secret], &ci()).clean();
    let annotations = &checked.application("secret-monitoring-admin")["metadata"]["annotations"];
    assert_eq!(annotations[IGNORE_HEALTH], "true");
    assert_eq!(waves(&checked, ["certs", "eso", "store"]), [0, 1, 2]);
}

#[test]
fn the_store_is_no_later_than_an_app_or_pool_that_reads_its_secret() {
    let secret = secret!(also_in = [(ci(), ["web"])], ..from_store("admin"));
    let pool = runner_pool!(
        name = "linux",
        set = standalone,
        credentials = from_store("github"),
        ..standard()
    );
    for case in [
        fleet![secret, chart("web", "web", &ci())],
        fleet![from_store("github"), pool],
    ] {
        let checked = with_suppliers(case, &ci()).clean();
        assert_eq!(waves(&checked, ["certs", "eso", "store"]), [-2, -1, 0]);
    }
}

#[test]
fn credentials_and_projects_go_forward_with_the_apps_that_need_them() {
    let login = from_store("edge-login");
    let edge = cluster!(
        name = "edge",
        managed_by = ci(),
        server = "https://edge.example",
        auth = &login
    );
    let secret = secret!(also_in = [(&edge, ["web"])], ..from_store("admin"));
    let web = app!(wave = -1, ..chart("web", "web", &edge));
    let case = with_suppliers(fleet![edge.clone(), login, secret, web], &edge);
    let checked = case.clean();
    assert_eq!(
        waves(&checked, ["edge-certs", "edge-eso", "edge-store"]),
        [-3, -2, -1]
    );
    assert_eq!(waves(&checked, ["edge-secret-web-admin"]), [-3]);
    let credentials = checked
        .plan
        .deployment
        .objects_of("ExternalSecret")
        .next()
        .unwrap();
    assert_eq!(sync_wave(&credentials.object), -4);

    let login = from_store("edge-login");
    let checked = with_suppliers(fleet![edge.clone(), login], &ci()).clean();
    assert_eq!(waves(&checked, ["certs", "eso", "store"]), [-4, -3, -2]);
    let projects = checked.plan.deployment.objects_of("AppProject");
    assert_eq!(projects.map(|one| sync_wave(&one.object)).max(), Some(-5));
}
