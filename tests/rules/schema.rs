//! Each object alone. `tests/e2e/objects` holds the same checks to the real API server.

use argosmith::prelude::*;
use argosmith_tests::{Case, Checked, ci, fleet};

const QUEUES: &str = include_str!("../e2e/objects/custom.yaml");
const WORKLOADS: &str = include_str!("../e2e/objects/workloads.yaml");
const SURROUNDINGS: &str = include_str!("../e2e/objects/surroundings.yaml");

/// A cluster that runs only what a test gives it.
fn edge() -> Cluster {
    cluster!(name = "edge", managed_by = ci())
}

fn web() -> App {
    app!(
        name = "web",
        clusters = [edge()],
        namespace = "web",
        source = directory!(path = "web")
    )
}

fn holding(cluster: Cluster, app: App, objects: &str) -> Case {
    fleet![cluster, app].file("web/all.yaml", objects)
}

/// What the rules of this area say.
fn said(checked: &Checked) -> Vec<String> {
    let ours = ["invalid-object", "unknown-field", "unknown-kind"];
    let findings = checked
        .findings
        .iter()
        .filter(|it| ours.contains(&it.rule.as_str()));
    findings.map(|it| it.text()).collect()
}

#[track_caller]
fn accepts(case: Case) {
    let checked = case.check();
    assert!(
        checked
            .plan
            .deployment
            .applications
            .iter()
            .any(|it| it.objects().next().is_some())
    );
    assert_eq!(said(&checked), [""; 0]);
}

/// There must be one finding, with each of `words` in it.
#[track_caller]
fn refuses(case: Case, words: &[&str]) -> String {
    let said = said(&case.check());
    assert!(
        said.len() == 1 && words.iter().all(|it| said[0].contains(it)),
        "{words:?}: {said:#?}"
    );
    said[0].clone()
}

fn on(version: &str, objects: &str) -> Case {
    holding(
        cluster!(kubernetes_version = version, ..edge()),
        web(),
        objects,
    )
}

#[track_caller]
fn changed(objects: &str, from: &str, to: &str) -> Case {
    assert!(objects.contains(from), "no {from}");
    on("1.34.0", &objects.replacen(from, to, 1))
}

fn bare(api: &str, kind: &str) -> String {
    format!("apiVersion: {api}\nkind: {kind}\nmetadata: {{name: web}}\n")
}

#[test]
fn valid_objects_draw_nothing() {
    for objects in [QUEUES, WORKLOADS, SURROUNDINGS] {
        accepts(on("1.34.0", objects));
        accepts(holding(edge(), web(), objects));
    }
}

#[test]
fn one_slip_is_one_finding_that_names_the_object_the_line_and_the_cure() {
    let cases: [(&str, &str, &[&str]); 10] = [
        (
            "replicas: 3",
            "replicas: '3'",
            &["web/all.yaml:5", "Deployment web/shop", "remove the quotes"],
        ),
        (
            "readinessProbe",
            "readynessProbe",
            &["drop it", "did you mean `readinessProbe`?"],
        ),
        (
            "scaleTargetRef",
            "scaleTarget",
            &["did you mean `scaleTargetRef`?"],
        ),
        (
            "kind: Deployment",
            "kind: Deploymnet",
            &["did you mean `Deployment`?"],
        ),
        (
            "  minReadySeconds: 5",
            "  rollingUpdate: {}",
            &["move it under `strategy`"],
        ),
        (
            "memory: 256Mi",
            "memory: 2Gi",
            &["requests.memory", "above its limit of 1Gi"],
        ),
        ("memory: 256Mi", "memory: 1GB", &["write \"1Gi\""]),
        (
            "{app: shop, tier: web}",
            "{app: store, tier: web}",
            &["matchLabels.app", "does not match"],
        ),
        (
            "{name: scratch, mountPath",
            "{name: scrach, mountPath",
            &["did you mean `scratch`?"],
        ),
        (
            "restartPolicy: OnFailure, ",
            "",
            &["CronJob web/report", "`Never` or `OnFailure`"],
        ),
    ];
    for (from, to, words) in cases {
        refuses(changed(WORKLOADS, from, to), words);
    }
}

#[test]
fn kinds_and_fields_follow_the_version() {
    let spec = "spec: {maxReplicas: 2, scaleTargetRef: {kind: Deployment, name: web}}";
    let old = bare("autoscaling/v2beta2", "HorizontalPodAutoscaler") + spec;
    accepts(on("1.25.3", &old));
    accepts(holding(edge(), web(), &old));
    for version in ["1.26.0", "1.99.0"] {
        refuses(
            on(version, &old),
            &["Kubernetes 1.26", "use `autoscaling/v2`"],
        );
    }
    refuses(
        holding(edge(), web(), &bare("extensions/v1beta1", "Ingress")),
        &["use `networking.k8s.io/v1`"],
    );

    let new = bare("v1", "Service") + "spec: {clusterIP: None, trafficDistribution: PreferClose}";
    refuses(on("1.29.0", &new), &["spec.trafficDistribution"]);
    accepts(on("1.31.0", &new));
    accepts(on(
        "1.99.0",
        &(bare("v1", "Service") + "spec: {clusterIP: None, yetToCome: true}"),
    ));

    let beta = bare("storage.k8s.io/v1beta1", "VolumeAttributesClass") + "driverName: a";
    refuses(on("1.32.0", &beta), &["switched on"]);
    let switched_on = cluster!(api_versions = ["storage.k8s.io/v1beta1"], ..edge());
    accepts(holding(switched_on, web(), &beta));
}

#[test]
fn a_crd_is_missing_only_where_nothing_could_bring_it() {
    let certificate = bare("cert-manager.io/v1", "Certificate");
    refuses(
        holding(edge(), web(), &certificate),
        &["no app on edge", "api_versions"],
    );
    for api in ["cert-manager.io/v1", "cert-manager.io/v1/Certificate"] {
        accepts(holding(
            cluster!(api_versions = [api], ..edge()),
            web(),
            &certificate,
        ));
    }
    let chart = helm!(
        repo = "oci://ghcr.io/acme/charts",
        chart = "any",
        version = "1.0.0"
    );
    accepts(holding(edge(), web(), &certificate).declare(app!(
        name = "any",
        source = chart,
        ..web()
    )));
    refuses(
        changed(QUEUES, "kind: Queue\nmetadata", "kind: Qeue\nmetadata"),
        &["did you mean `Queue`?"],
    );
    refuses(
        changed(QUEUES, "example.com/v1\n", "example.com/v1beta1\n"),
        &["use `example.com/v1`"],
    );
}

#[test]
fn a_custom_resource_is_held_to_its_crd_after_defaulting() {
    let small = "spec: {engine: memory, ";
    let with = |more: &str| changed(QUEUES, small, &format!("{small}{more}, "));
    refuses(
        with("least: 11"),
        &["Queue web/mail", "least must not be above most"],
    );
    refuses(
        with("routes: [{name: a}, {name: a, protocol: amqp}]"),
        &["routes[1].name", "repeats"],
    );
    refuses(
        with("routes: [{name: a_b}]"),
        &["routes[0].name", "self.contains"],
    );
    refuses(
        with("properties: {type: 1}"),
        &["spec.properties.type", "quotes"],
    );
    refuses(with("tag: [a]"), &["did you mean `tags`?"]);
    let unguarded = changed(QUEUES, "self.least <= self.most", "self.ratio < 1.0");
    refuses(unguarded, &["Queue web/mail", "self.ratio < 1.0"]);
    accepts(with("least: null, tags: null, extra: null"));
    let unsupported = "cel.bind(least, self.least, least < 0)";
    let case = || {
        changed(
            QUEUES,
            "self.least <= self.most",
            &format!("{unsupported:?}"),
        )
    };
    accepts(case());
    let skipped = argosmith_kube::validate(&case().check().plan.deployment).skipped_rules;
    assert!(
        skipped.iter().map(|it| &it.2).eq([unsupported]),
        "{skipped:?}"
    );
}

#[test]
fn the_way_of_applying_decides_some_faults() {
    let server_side = || app!(sync = sync!(server_side_apply = true), ..web());
    let twice = WORKLOADS.replace("name: POD,", "name: MODE,");
    accepts(holding(edge(), web(), &twice));
    refuses(
        holding(edge(), server_side(), &twice),
        &["env[1].name", "server-side apply"],
    );

    let large = bare("v1", "ConfigMap") + "data: {a: " + &"x".repeat(300_000) + "}";
    refuses(
        holding(edge(), web(), &large),
        &["client-side apply", "server_side_apply = true"],
    );
    accepts(holding(edge(), server_side(), &large));

    let forced = |options: &str| {
        let annotations = format!("{{argocd.argoproj.io/sync-options: '{options}'}}");
        let map = format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a, annotations: {annotations}}}}}"
        );
        holding(edge(), server_side(), &map)
    };
    refuses(forced("Force=true"), &["`Force=true`", "`Replace=true`"]);
    accepts(forced("Force=true,Replace=true"));

    let part = |annotation: &str| {
        let metadata = format!("{{name: web, annotations: {{{annotation}}}}}");
        format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {metadata}, spec: {{replicas: 2}}}}"
        )
    };
    accepts(holding(
        edge(),
        server_side(),
        &part("argocd.argoproj.io/sync-options: Validate=false"),
    ));
    accepts(holding(edge(), web(), &part("helm.sh/hook: test")));
    assert!(!said(&holding(edge(), server_side(), &part("")).check()).is_empty());
}

#[test]
fn no_message_shows_what_may_be_a_secret() {
    for (case, secret) in [
        (
            changed(SURROUNDINGS, "tls.crt: aGVsbG8=", "tls.crt: hunter2"),
            "hunter2",
        ),
        (
            changed(SURROUNDINGS, "tls.key: placeholder", "tls.key: 271828"),
            "271828",
        ),
        (
            changed(SURROUNDINGS, "theme: dark", "theme: 271828"),
            "271828",
        ),
        (changed(WORKLOADS, "value: live", "value: 271828"), "271828"),
        (
            changed(WORKLOADS, "args: [serve]", "args: hunter2"),
            "hunter2",
        ),
        (
            changed(
                QUEUES,
                "https://example.com/orders",
                "http://a:hunter2@example.com",
            ),
            "hunter2",
        ),
        (changed(QUEUES, "type: classic", "dsn: 271828"), "271828"),
    ] {
        assert!(!refuses(case, &[]).contains(secret), "{secret}");
    }
}
