//! A good change to a fleet that leans on all that is absent.

use std::fs;
use std::path::Path;

use argosmith_lab::{Lab, Run};
use serde_json::Value;

use super::{Fleet, changes, config_map, deployment, list};

const APPS: &str = r#"
use crate::clusters::{other, prod};

fn named(name: &str) -> App {
    app!(name, clusters = [prod(), other()], namespace = "shop", source = directory!(path = format!("apps/{name}")))
}

#[declare]
fn token() -> Secret {
    secret!(name = "token", keys = ["value"], provider = Provider::Person, also_in = [(prod(), ["shop"])])
}

#[declare]
fn operator() -> App {
    named("operator")
}

#[declare]
fn web() -> App {
    app!(after = [operator()], ..named("web"))
}

#[declare]
fn rest() -> Vec<App> {
    vec![
        app!(sync = sync!(automated = false), ..named("manual")),
        app!(source = directory!(repo = "https://github.com/acme/unreachable", revision = "main", path = "x"), ..named("foreign")),
        named("leaving"),
    ]
}"#;

const OPERATOR: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  names: {kind: ScaledObject, plural: scaledobjects}
  scope: Namespaced
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: shop, name: hooks}}}
  versions:
    - {name: v1alpha1, served: true, storage: false, schema: &any {openAPIV3Schema: {type: object}}}
    - {name: v1, served: true, storage: true, schema: *any}
---
apiVersion: v1
kind: Service
metadata: {name: hooks}
spec: {type: LoadBalancer, selector: {app: operator}, ports: [{port: 443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: everything}
webhooks:
  - name: everything.keda.sh
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig: {service: {namespace: shop, name: hooks}}
    rules: [{apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['*']}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io}
spec: {group: external.metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100,
  insecureSkipTLSVerify: true, service: {namespace: shop, name: hooks}}";

/// Argo CD has a health check for each of these, and the last wave waits for them all.
const WEB: &str = "\
apiVersion: batch/v1
kind: Job
metadata: {name: migrate, annotations: {argocd.argoproj.io/hook: PreSync}}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: job, image: 'acme/app:1'}]}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: web}
spec: {secretName: web-tls}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: last, annotations: {argocd.argoproj.io/sync-wave: '1'}}";

const SCALED: &str = "\
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: queue, finalizers: [finalizer.keda.sh]}";

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn a_good_change_to_one_cluster_passes_as_planned_and_can_be_kept() {
    let lab = Lab::kubernetes();
    let fleet = Fleet::new(&lab, "rehearse-good", APPS);
    let web = deployment("web", "paused: false");
    let data = |name, value| config_map(name, &format!("data: {{a: {value}}}"));
    fleet
        .objects(
            "operator",
            &[OPERATOR, &deployment("operator", "replicas: 1")],
        )
        .objects("web", &[WEB, &web, SCALED])
        .objects("manual", &[&data("manual", "old")])
        .objects("leaving", &[&data("leaving", "old")])
        .commit();

    fleet
        .objects("web", &[WEB, &web, &data("new", "new")])
        .objects("manual", &[&data("manual", "new")]);
    (fleet.workspace).edit("config/src/apps.rs", "named(\"leaving\"),", "");
    let flags = [
        "rehearse",
        "--base=HEAD",
        "--cluster=prod",
        "--keep",
        "--format=json",
    ];
    let ran = fleet.run(&flags).exits(0);
    let ran = (ran.says("prod has Kubernetes 1.31.2, and 1.34.3 ran"))
        .says("were synced as by a person: prod-manual");
    let report: Value = ran.stdout.parse().unwrap();

    let applications = list(&report, "applications");
    assert!(
        applications
            .iter()
            .all(|it| it["synced"] == true && it["cluster"] != "other")
    );
    assert_eq!(applications.len(), 4, "{applications:#?}");
    assert_eq!(report["unchecked"][0]["applications"][0], "prod-foreign");
    assert_eq!(
        changes(&report),
        [
            "ConfigMap/leaving delete delete",
            "ConfigMap/manual update update",
            "ConfigMap/new create create",
            "ScaledObject/queue delete delete",
        ]
    );

    let kubeconfig = Path::new(report["kept"]["kubeconfig"].as_str().unwrap());
    let kubectl = || {
        let mut kubectl = lab.command("kubectl");
        kubectl.arg("--kubeconfig").arg(kubeconfig);
        kubectl.args([
            "--context=prod",
            "--namespace=shop",
            "get",
            "secret",
            "token",
        ]);
        kubectl
    };
    assert!(kubectl().run().contains("Opaque"));
    let stranger = kubectl().arg("--token=guessed").output().unwrap();
    assert!(String::from_utf8_lossy(&stranger.stderr).contains("logged in"));
    let api = format!(
        "{}/api/v1/applications",
        report["kept"]["url"].as_str().unwrap()
    );
    let answer = lab.command("curl").args(["--silent", &api]).run();
    assert!(answer.contains("no session information"), "{answer}");

    let end = format!("kill {}", report["kept"]["pid"]);
    lab.command("sh").args(["-c", &end]).run();
    lab.wait("its folder to go", || {
        !fs::exists(kubeconfig.parent().unwrap()).unwrap()
    });
}
