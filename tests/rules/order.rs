//! What a first sync would wait for in vain.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet};

use crate::together::{Together, crd, folder, object, reads, says, shop, web};

fn annotated(object: &str, annotations: &str) -> String {
    object.replacen(
        "metadata: {",
        &format!("metadata: {{annotations: {{{annotations}}}, "),
        1,
    )
}

fn in_wave(object: &str, wave: i64) -> String {
    annotated(object, &format!("argocd.argoproj.io/sync-wave: '{wave}'"))
}

/// `shop` in wave 0, and `other` in the given one.
fn two(own: &[&str], wave: i64, other: &[&str]) -> Case {
    shop(own)
        .declare(app!(wave, ..folder("other")))
        .file("other/all.yaml", &other.concat())
}

#[test]
fn phases_waves_and_weights_order_an_app() {
    let (pods, secret) = (reads("login", "a"), object("v1 Secret login", ""));
    let hook = |object, weight| {
        annotated(
            object,
            &format!("helm.sh/hook: 'pre-install, pre-upgrade', helm.sh/hook-weight: '{weight}'"),
        )
    };
    says(
        shop(&[&pods, &in_wave(&secret, 1)]),
        "syncs-too-early",
        "comes in wave 1",
    );
    says(
        shop(&[&hook(&pods, 0), &in_wave(&secret, -5)]),
        "syncs-too-early",
        "synced in PreSync",
    );
    says(
        shop(&[&hook(&pods, -2), &hook(&secret, -1)]),
        "syncs-too-early",
        "wave -1 of PreSync",
    );
    shop(&[&hook(&pods, 0), &hook(&secret, 0)]).fits();
    shop(&[&annotated(&pods, "helm.sh/hook: test")]).fits();
    shop(&[
        &annotated(&pods, "helm.sh/hook: pre-delete"),
        &in_wave(&secret, 1),
    ])
    .fits();
    let idle = pods.replace("spec: {selector", "spec: {replicas: 0, selector");
    shop(&[&idle, &in_wave(&secret, 1)]).fits();
}

#[test]
fn a_sync_moves_its_own_crds_and_namespaces_ahead() {
    let widget = object("acme.example/v1 Widget a, namespace: own", "");
    let namespace = object("v1 Namespace own", "");
    shop(&[
        &widget,
        &in_wave(&crd("Namespaced"), 1),
        &in_wave(&namespace, 1),
    ])
    .fits();
}

#[test]
fn an_app_comes_after_the_crds_and_namespaces_of_others() {
    let (widget, crd) = (object("acme.example/v1 Widget a", ""), crd("Namespaced"));
    two(&[&widget], -1, &[&crd]).fits();
    says(
        two(&[&widget], 0, &[&crd]),
        "unordered-apps",
        "does not wait",
    );
    says(
        two(&[&widget], 1, &[&crd]),
        "syncs-too-early",
        "`other` in wave 1",
    );
    let (settings, namespace) = (
        object("v1 ConfigMap a, namespace: x", ""),
        object("v1 Namespace x", ""),
    );
    two(&[&settings], 0, &[&namespace]).fits();
    says(
        two(&[&settings], 1, &[&namespace]),
        "syncs-too-early",
        "Namespace `x`",
    );
    let by_option = app!(wave = 1, namespace = "x", ..folder("other"));
    let case = shop(&[&settings])
        .declare(by_option)
        .file("other/all.yaml", &web("", ""));
    says(case, "unordered-apps", "Namespace `x`");
}

#[test]
fn nothing_waits_for_an_app_that_is_synced_by_hand() {
    let by_hand = app!(sync = sync!(automated = false), ..folder("shop"));
    let case = fleet![by_hand, app!(wave = 1, ..folder("other"))];
    let case = case.file("shop/all.yaml", &reads("login", "a"));
    case.file("other/all.yaml", &object("v1 Secret login", ""))
        .fits();
}

#[test]
fn a_pod_waits_for_the_store_of_its_secret() {
    let spec = "spec: {secretStoreRef: {name: s}, data: [{secretKey: a}]}";
    let secret = object("external-secrets.io/v1 ExternalSecret login", spec);
    let store = object("external-secrets.io/v1 SecretStore s", "");
    says(
        two(&[&secret], 1, &[&store]),
        "syncs-too-early",
        "SecretStore `s`",
    );
    two(&[&secret], 0, &[&store]).fits();
    let by_hand = app!(sync = sync!(automated = false), ..folder("login"));
    let case = two(&[&reads("login", "a")], 1, &[&store]).declare(by_hand);
    says(
        case.file("login/all.yaml", &secret),
        "syncs-too-early",
        "the Deployment `web`",
    );
}

#[test]
fn a_webhook_needs_its_pods_before_it_is_asked() {
    let case = |policy: &str, resource: &str| {
        let rules = format!("[{{operations: [CREATE], apiGroups: [''], resources: [{resource}]}}]");
        let client = "{service: {name: web, namespace: shop}}";
        let webhooks = format!(
            "webhooks: [{{name: a.b.c, failurePolicy: {policy}, clientConfig: {client}, rules: {rules}}}]"
        );
        shop(&[
            &object(
                "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration a",
                &webhooks,
            ),
            &object("v1 Service web", "spec: {selector: {app: web}}"),
            &in_wave(&object("v1 ConfigMap a", ""), 1),
            &in_wave(&web("", ""), 2),
        ])
    };
    says(
        case("Fail", "configmaps"),
        "syncs-too-early",
        "webhook `a.b.c`",
    );
    case("Ignore", "configmaps").fits();
    case("Fail", "secrets").fits();
}

#[test]
fn a_claim_may_wait_for_its_first_pod() {
    let case = |mode: &str| {
        shop(&[
            &object(
                "storage.k8s.io/v1 StorageClass fast",
                &format!("volumeBindingMode: {mode}"),
            ),
            &object(
                "v1 PersistentVolumeClaim data",
                "spec: {storageClassName: fast}",
            ),
            &in_wave(
                &web(
                    "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]",
                    "",
                ),
                1,
            ),
        ])
    };
    says(
        case("WaitForFirstConsumer"),
        "syncs-too-early",
        "its first user",
    );
    case("Immediate").fits();
}

#[test]
fn a_declared_secret_may_precede_its_store_since_nothing_waits_for_it() {
    let secret = secret!(
        name = "login",
        provider = external_secret!(store = "aws", entry = "login"),
        also_in = [(ci(), ["shop"])],
    );
    let store = object("external-secrets.io/v1 ClusterSecretStore aws", "");
    let checked = two(&[&reads("login", "a")], 1, &[&store])
        .declare(secret)
        .together();
    assert!(checked.findings.is_empty(), "{}", checked.report());
    let annotations = |name| &checked.application(name)["metadata"]["annotations"];
    assert_eq!(
        annotations("secret-shop-login")["argocd.argoproj.io/ignore-healthcheck"],
        "true"
    );
    assert_eq!(annotations("other")["argocd.argoproj.io/sync-wave"], "0");
}

#[test]
fn a_set_orders_its_apps_only_by_the_steps_of_a_rollout() {
    let case = |steps: &[&str]| {
        let step = |name: &&str| values!({ "matchExpressions": [{ "key": "part", "operator": "In", "values": [(*name)] }] });
        let strategy = match Vec::from_iter(steps.iter().map(step)) {
            steps if steps.is_empty() => values!({ "type": "AllAtOnce" }),
            steps => values!({ "type": "RollingSync", "rollingSync": { "steps": steps } }),
        };
        let elements = ["shop", "crds"].map(|part| values!({ "part": part }));
        let set = application_set!(
            name = "parts",
            managed_by = ci(),
            generators = [list_generator!(elements)],
            template = app!(
                name = param("part"),
                namespace = "shop",
                app_labels = [("part", param("part"))],
                source = directory!(path = param("part")),
                sync = sync!(automated = steps.is_empty()),
            ),
            patch = patch!(set = values!({ "spec": { "strategy": strategy } })),
        );
        let params = [("applicationsetcontroller.enable.progressive.syncs", "true")];
        let argocd = argocd!(settings = settings!(params));
        fleet![cluster!(argocd, ..ci()), set]
            .file("shop/all.yaml", &object("acme.example/v1 Widget a", ""))
            .file("crds/all.yaml", &crd("Namespaced"))
    };
    says(case(&[]), "unordered-apps", "`RollingSync` of `parts`");
    says(
        case(&["shop", "crds"]),
        "syncs-too-early",
        "`crds` in step 2",
    );
    case(&["crds", "shop"]).fits();
}
