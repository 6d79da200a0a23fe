//! The rules on a cluster's objects together, in the cases that their docs leave out.

use crate::together::{Together, crd, folder, object, reads, says, shop, web};
use argosmith::prelude::*;
use argosmith_tests::{ci, fleet};

fn service(spec: &str) -> String {
    object("v1 Service web", &format!("spec: {{{spec}}}"))
}

fn ingress(service: &str, port: &str) -> String {
    let backend = format!("{{service: {{name: {service}, port: {{{port}}}}}}}");
    object(
        "networking.k8s.io/v1 Ingress web",
        &format!("spec: {{defaultBackend: {backend}}}"),
    )
}

#[test]
fn each_thing_that_a_pod_uses_must_exist() {
    let mount = "volumeMounts: [{name: v, mountPath: /v}]";
    for (pod, container, missing) in [
        ("serviceAccountName: x", "", "ServiceAccount `x` in `shop`"),
        ("priorityClassName: x", "", "PriorityClass `x`,"),
        ("imagePullSecrets: [{name: x}]", "", "Secret `x`"),
        ("", "envFrom: [{secretRef: {name: x}}]", "Secret `x`"),
        (
            "volumes: [{name: v, configMap: {name: x}}]",
            mount,
            "ConfigMap `x`",
        ),
        (
            "volumes: [{name: v, projected: {sources: [{secret: {name: x}}]}}]",
            mount,
            "Secret `x`",
        ),
        (
            "volumes: [{name: v, persistentVolumeClaim: {claimName: x}}]",
            mount,
            "Claim `x`",
        ),
    ] {
        says(shop(&[&web(pod, container)]), "missing-object", missing);
    }
    for (pod, container) in [
        (
            "serviceAccountName: default, priorityClassName: system-node-critical",
            "",
        ),
        ("", "envFrom: [{secretRef: {name: x, optional: true}}]"),
        (
            "volumes: [{name: v, configMap: {name: kube-root-ca.crt}}]",
            mount,
        ),
        ("volumes: [{name: v, secret: {secretName: unmounted}}]", ""),
    ] {
        shop(&[&web(pod, container)]).fits();
    }
}

#[test]
fn classes_stores_and_targets_must_exist() {
    for (head, rest, missing) in [
        (
            "v1 PersistentVolumeClaim a",
            "spec: {storageClassName: x}",
            "StorageClass `x`",
        ),
        (
            "networking.k8s.io/v1 Ingress a",
            "spec: {ingressClassName: x}",
            "IngressClass `x`",
        ),
        (
            "external-secrets.io/v1 ExternalSecret a",
            "spec: {secretStoreRef: {name: x}}",
            "SecretStore `x` in",
        ),
        (
            "cert-manager.io/v1 Certificate a",
            "spec: {issuerRef: {name: x, kind: ClusterIssuer}}",
            "ClusterIssuer `x`,",
        ),
        (
            "keda.sh/v1alpha1 ScaledObject a",
            "spec: {scaleTargetRef: {name: x}}",
            "Deployment `x`",
        ),
        (
            "gateway.networking.k8s.io/v1 HTTPRoute a",
            "spec: {rules: [{backendRefs: [{name: x}]}]}",
            "Service `x`",
        ),
    ] {
        says(shop(&[&object(head, rest)]), "missing-object", missing);
    }
}

#[test]
fn what_is_unseen_may_fill_the_namespaces_that_it_names_but_cannot_add_a_key() {
    let chart = helm!(
        repo = "https://charts.example.com",
        chart = "db",
        version = "1.0.0"
    );
    let near = app!(source = chart, ..folder("db"));
    let far = app!(namespace = "db", ..near.clone());
    let case = |other: &App| shop(&[&reads("login", "a")]).declare(other.clone());
    case(&near).fits();
    says(case(&far), "missing-object", "`login`");
    case(&app!(
        values = values!({ "copyTo": ["shop"] }),
        ..far.clone()
    ))
    .fits();
    shop(&[&web("priorityClassName: x", "")])
        .declare(far)
        .fits();
    let secret = object("v1 Secret login", "stringData: {b: ''}");
    says(
        shop(&[&reads("login", "a"), &secret]).declare(near),
        "wrong-reference",
        "key `a`",
    );
}

#[test]
fn what_only_the_fleet_would_make_is_an_error() {
    let map = web("", "envFrom: [{configMapRef: {name: web-config}}]");
    says(shop(&[&map]), "wrong-reference", "ConfigMap `web-config`");
    let listed = existing!(kind = "ConfigMap", name = "web-config");
    shop(&[&map])
        .declare(cluster!(existing = [listed], ..ci()))
        .fits();
    let stray = object("v1 ConfigMap a, namespace: x", "");
    says(shop(&[&stray]), "wrong-reference", "Namespace `x`");
    let guest = app!(sync = sync!(create_namespace = false), ..folder("shop"));
    says(
        fleet![guest].file("shop/all.yaml", &stray),
        "missing-object",
        "Namespace `x`",
    );
    let (login, sealed) = (
        reads("web-login", "a"),
        object("bitnami.com/v1alpha1 SealedSecret other", ""),
    );
    says(shop(&[&login]), "missing-object", "`web-login`");
    says(shop(&[&login, &sealed]), "wrong-reference", "`web-login`");
}

#[test]
fn only_a_runner_may_follow_latest() {
    let latest = web("", "").replace("web:1", "web:latest");
    says(shop(&[&latest]), "floating-revision", "`web:latest`");
    let pool = latest.replace(
        "apps/v1, kind: Deployment",
        "actions.github.com/v1alpha1, kind: AutoscalingRunnerSet",
    );
    shop(&[&pool]).fits();
}

#[test]
fn operators_make_secrets_with_known_keys() {
    let store = object("external-secrets.io/v1 SecretStore s", "");
    for (head, spec, key) in [
        (
            "external-secrets.io/v1 ExternalSecret x",
            "secretStoreRef: {name: s}, target: {name: db-app}, data: [{secretKey: a}]",
            "a",
        ),
        (
            "bitnami.com/v1alpha1 SealedSecret db-app",
            "encryptedData: {a: AgB}",
            "a",
        ),
        (
            "cert-manager.io/v1 Certificate x",
            "secretName: db-app",
            "tls.crt",
        ),
        ("postgresql.cnpg.io/v1 Cluster db", "instances: 1", "uri"),
    ] {
        let maker = object(head, &format!("spec: {{{spec}}}"));
        shop(&[&store, &maker, &reads("db-app", key)]).fits();
        says(
            shop(&[&store, &maker, &reads("db-app", "other")]),
            "wrong-reference",
            "key `other`",
        );
    }
    let unknown = object("acme.example/v1 Database db", "");
    shop(&[
        &unknown,
        &reads("db-login", "any"),
        &service("selector: {db: main}"),
    ])
    .fits();
}

#[test]
fn a_job_that_may_write_a_secret_and_is_told_its_name_provides_it() {
    let rules = "rules: [{apiGroups: [''], resources: [secrets], verbs: [create]}]";
    let role = object("rbac.authorization.k8s.io/v1 Role writer", rules);
    let pod = "{spec: {containers: [{name: a, image: 'a:1', args: [--secret-name=admission]}]}}";
    let job = object("batch/v1 Job write", &format!("spec: {{template: {pod}}}"));
    shop(&[&role, &job, &reads("admission", "a")]).fits();
    says(
        shop(&[&role, &job, &reads("login", "a")]),
        "missing-object",
        "`login`",
    );
    says(
        shop(&[&job, &reads("admission", "a")]),
        "missing-object",
        "`admission`",
    );
}

#[test]
fn a_slip_of_the_hand_is_an_error() {
    let beside = |has: &str, wants: &str| {
        shop(&[&object(&format!("v1 Secret {has}"), ""), &reads(wants, "a")])
    };
    says(
        beside("web-secrets", "web-secret"),
        "wrong-reference",
        "did you mean `web-secrets`?",
    );
    says(
        beside("web-login", "web-lgoin"),
        "wrong-reference",
        "did you mean `web-login`?",
    );
    says(
        beside("login-1", "login-2"),
        "missing-object",
        "did you mean `login-1`?",
    );
    says(beside("db-ro", "db-rw"), "missing-object", "`db-rw`");
}

#[test]
fn declared_secrets_count_with_their_keys() {
    let external = secret!(
        name = "login",
        keys = ["user"],
        provider = external_secret!(store = "aws", entry = "login"),
        also_in = [(ci(), ["shop"])],
    );
    let cluster = cluster!(
        existing = [existing!(kind = "ClusterSecretStore", name = "aws")],
        ..ci()
    );
    for secret in [
        external,
        secret!(name = "login", keys = ["user"], provider = Provider::Person),
    ] {
        let case = |key| {
            shop(&[&reads("login", key)])
                .declare(secret.clone())
                .declare(cluster.clone())
        };
        case("user").fits();
        says(case("users"), "wrong-reference", "did you mean `user`?");
    }
}

#[test]
fn a_cluster_has_what_it_and_its_environments_list() {
    let all = environment!(name = "all", existing = ["existing.yaml"]);
    let secret = existing!(kind = "Secret", name = "login", keys = ["a"]);
    let cluster = cluster!(environment = all.clone(), existing = [secret], ..ci());
    let case = |objects: &[&str]| {
        let listed = object("v1 Namespace other", "");
        shop(objects)
            .declare(all.clone())
            .declare(cluster.clone())
            .file("config/existing.yaml", &listed)
    };
    case(&[
        &reads("login", "a"),
        &object("v1 ConfigMap a, namespace: other", ""),
    ])
    .fits();
    says(case(&[&reads("login", "b")]), "wrong-reference", "key `b`");
}

#[test]
fn traffic_must_reach_a_port_of_a_pod() {
    let pods = web("", "ports: [{name: http, containerPort: 8080}]");
    let to = |target| {
        service(&format!(
            "selector: {{app: web}}, ports: [{{name: www, port: 80, targetPort: {target}}}]"
        ))
    };
    shop(&[&pods, &to("http"), &ingress("web", "number: 80")]).fits();
    shop(&[&pods, &to("8080"), &ingress("web", "name: www")]).fits();
    says(
        shop(&[&pods, &to("https")]),
        "unreachable-service",
        "port `https`",
    );
    says(
        shop(&[&pods, &to("8081")]),
        "selects-nothing",
        "port `8081`",
    );
    says(
        shop(&[&pods, &to("http"), &ingress("web", "number: 8080")]),
        "wrong-reference",
        "80, www",
    );
    says(
        shop(&[&pods, &to("http"), &ingress("web-svc", "number: 80")]),
        "wrong-reference",
        "`web-svc`",
    );
    says(
        shop(&[&pods, &service("selector: {app: web, tier: front}")]),
        "unreachable-service",
        "have `app=web`",
    );
    shop(&[
        &pods,
        &service("selector: {app: web, pod-template-hash: a}"),
    ])
    .fits();
    let monitor = |spec: &str| {
        object(
            "monitoring.coreos.com/v1 ServiceMonitor web",
            &format!("spec: {{{spec}}}"),
        )
    };
    says(
        shop(&[
            &pods,
            &to("http"),
            &monitor("selector: {matchLabels: {a: b}}"),
        ]),
        "selects-nothing",
        "no Service",
    );
    says(
        shop(&[&pods, &to("http"), &monitor("endpoints: [{port: http}]")]),
        "selects-nothing",
        "scrapes",
    );
}

#[test]
fn an_autoscaler_may_have_replicas_that_argocd_ignores() {
    let fixed = web("", "").replace("spec: {selector", "spec: {replicas: 2, selector");
    let keda = object(
        "keda.sh/v1alpha1 ScaledObject web",
        "spec: {scaleTargetRef: {name: web}}",
    );
    says(
        shop(&[&fixed, &keda]),
        "autoscaler-conflict",
        "fixed `replicas`",
    );
    let ignored = ignore_difference!(
        group = "apps",
        kind = "Deployment",
        json_pointers = ["/spec/replicas"]
    );
    let app = app!(ignore_differences = [ignored], ..folder("shop"));
    fleet![app].file("shop/all.yaml", &(fixed + &keda)).fits();
    let spec = "spec: {scaleTargetRef: {kind: Deployment, name: web}}";
    let second = object("autoscaling/v2 HorizontalPodAutoscaler web", spec);
    says(
        shop(&[&web("", ""), &keda, &second]),
        "autoscaler-conflict",
        "neither would work",
    );
}

#[test]
fn a_namespace_holds_its_pods_to_its_level() {
    let level = |level| {
        format!("v1 Namespace shop, labels: {{pod-security.kubernetes.io/enforce: {level}}}")
    };
    let (baseline, restricted) = (
        object(&level("baseline"), ""),
        object(&level("restricted"), ""),
    );
    shop(&[&baseline, &web("", "")]).fits();
    says(
        shop(&[&baseline, &web("hostNetwork: true", "")]),
        "pod-security",
        "`hostNetwork`",
    );
    says(
        shop(&[&restricted, &web("", "")]),
        "pod-security",
        "`runAsNonRoot: true`",
    );
    let labels = sync!(namespace_labels = [("pod-security.kubernetes.io/enforce", "baseline")]);
    let case = fleet![app!(sync = labels, ..folder("shop"))];
    says(
        case.file("shop/all.yaml", &web("hostPID: true", "")),
        "pod-security",
        "`hostPID`",
    );
}

#[test]
fn a_quota_counts_replicas_and_a_limit_ranges_defaults() {
    let quota = object("v1 ResourceQuota q", "spec: {hard: {limits.memory: 1Gi}}");
    let range = |rest| {
        object(
            "v1 LimitRange r",
            &format!("spec: {{limits: [{{type: Container, {rest}}}]}}"),
        )
    };
    let (default, three) = (
        range("default: {memory: 512Mi}"),
        web("", "").replace("spec: {sel", "spec: {replicas: 3, sel"),
    );
    says(
        shop(&[&quota, &web("", "")]),
        "over-quota",
        "demands `limits.memory`",
    );
    shop(&[&quota, &default, &web("", "")]).fits();
    says(
        shop(&[&quota, &default, &three]),
        "over-quota",
        "1.5Gi of memory",
    );
    let large = web("", "resources: {limits: {cpu: 4}}");
    says(
        shop(&[&range("max: {cpu: 2}"), &large]),
        "over-quota",
        "`max` of 2",
    );
}

#[test]
fn hooks_and_equal_crds_are_not_shared_and_a_crd_gives_the_scope() {
    let both = |text: &str| {
        let other = app!(
            namespace = "other",
            after = [folder("shop")],
            ..folder("other")
        );
        shop(&[text]).declare(other).file("other/all.yaml", text)
    };
    let widget = object("acme.example/v1 Widget a", "");
    both(&object(
        "v1 ConfigMap a, namespace: shop, annotations: {helm.sh/hook: pre-install}",
        "",
    ))
    .fits();
    both(&(crd("Namespaced") + &widget)).fits();
    says(
        both(&(crd("Cluster") + &widget)),
        "shared-object",
        "the Widget `a` on",
    );
}

#[test]
fn a_project_judges_what_is_applied_by_its_real_scope() {
    let case = |text: &str| {
        let team = project!(
            name = "team",
            clusters = [ci()],
            namespaces = ["shop"],
            cluster_kinds = ["Namespace"]
        );
        let app = app!(project = "team", after = [folder("crds")], ..folder("shop"));
        fleet![team, app, folder("crds")]
            .file("crds/all.yaml", &crd("Cluster"))
            .file("shop/all.yaml", text)
    };
    says(
        case(&object("acme.example/v1 Widget a, namespace: x", "")),
        "project-denies-kind",
        "`cluster_kinds`",
    );
    says(
        case(&object("networking.k8s.io/v1 ServiceCIDR a", "")),
        "project-denies-kind",
        "ServiceCIDR",
    );
    case(&object(
        "v1 Namespace a, annotations: {helm.sh/hook: test}",
        "",
    ))
    .fits();
    case(&object(
        "v1 Pod a, namespace: x, annotations: {helm.sh/hook: test}",
        "",
    ))
    .fits();
}

#[test]
fn a_probe_names_a_port_of_its_own_container() {
    let probing = |probe: &str, port: &str| {
        let ports = "ports: [{name: http, containerPort: 80}]";
        let container = format!("{ports}, {probe}: {{httpGet: {{port: {port}}}}}");
        shop(&[&web("", &container)])
    };
    for probe in ["readinessProbe", "startupProbe"] {
        says(probing(probe, "web"), "wrong-reference", "never be ready");
        probing(probe, "http").fits();
        probing(probe, "9090").fits();
    }
}

#[test]
fn an_autoscaler_needs_the_request_that_it_takes_a_share_of() {
    let scaler = |head: &str, rest: &str| {
        let target = "scaleTargetRef: {kind: Deployment, name: web}";
        object(head, &format!("spec: {{{target}, {rest}}}"))
    };
    let plain = |aim: &str| {
        let metrics = format!("metrics: [{{resource: {{name: cpu, target: {{type: {aim}}}}}}}]");
        scaler("autoscaling/v2 HorizontalPodAutoscaler web", &metrics)
    };
    let triggers = "triggers: [{type: cpu, metricType: Utilization}]";
    let keda = scaler("keda.sh/v1alpha1 ScaledObject web", triggers);
    let bare = web("", "resources: {requests: {memory: 1Gi}}");
    for scaler in [plain("Utilization"), keda] {
        says(
            shop(&[&bare, &scaler]),
            "autoscaler-without-request",
            "`cpu`",
        );
        shop(&[&web("", "resources: {limits: {cpu: 1}}"), &scaler]).fits();
        shop(&[&bare, &scaler, &object("v1 LimitRange a", "")]).fits();
    }
    shop(&[&bare, &plain("AverageValue")]).fits();
}

#[test]
fn a_scaled_objects_minimum_is_at_most_its_maximum() {
    let case = |counts: &str| {
        let spec = format!("spec: {{scaleTargetRef: {{name: web}}, {counts}}}");
        let scaler = object("keda.sh/v1alpha1 ScaledObject web", &spec);
        shop(&[&web("", ""), &scaler])
    };
    let inverted = case("minReplicaCount: 3, maxReplicaCount: 2");
    says(inverted, "autoscaler-conflict", "of 2");
    says(
        case("minReplicaCount: 101"),
        "autoscaler-conflict",
        "of 100",
    );
    case("minReplicaCount: 2, maxReplicaCount: 2").fits();
}
