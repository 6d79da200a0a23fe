//! Each kind of fault, in an app of its own.

use argosmith_lab::Lab;
use serde_json::Value;

use super::{Fleet, changes, config_map, deployment, list};

const APPS: &str = r#"
#[declare]
fn apps() -> Vec<App> {
    let app = |name: &str| app!(name, clusters = [crate::clusters::ci()], namespace = "shop",
        source = directory!(path = format!("apps/{name}")), allow = [("shared-object", "a test")]);
    ["edited", "drifting", "first", "second", "hanging", "waiting"].map(app).into()
}"#;

const AGGREGATED: &str = "\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: readers}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}]}
rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]";

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn each_fault_is_named_with_its_words_and_its_place() {
    let lab = Lab::kubernetes();
    let fleet = Fleet::new(&lab, "rehearse-faults", APPS);
    let plain = |name| config_map(name, "");
    let frozen = |value| config_map("frozen", &format!("immutable: true\ndata: {{a: {value}}}"));
    let held = config_map("held", "  finalizers: [acme.example/backup]");
    for app in ["drifting", "first", "second", "waiting"] {
        fleet.objects(app, &[&plain(app)]);
    }
    fleet.objects("edited", &[&frozen("old")]);
    fleet.objects("hanging", &[&plain("hanging"), &held]);
    fleet.commit();

    let late = config_map("late", "  annotations: {argocd.argoproj.io/sync-wave: '1'}");
    fleet
        .objects("edited", &[&frozen("new")])
        .objects("drifting", &[&plain("drifting"), AGGREGATED])
        .objects("second", &[&plain("second"), &plain("first")])
        .objects("hanging", &[&plain("hanging")])
        .objects(
            "waiting",
            &[
                &deployment("idle", "paused: true"),
                &plain("waiting"),
                &late,
            ],
        );
    let ran = fleet
        .run(&["rehearse", "--base=HEAD", "--format=json"])
        .exits(1);
    let report: Value = ran.stdout.parse().unwrap();

    let findings = list(&report, "findings");
    let expected = [
        ("drifting on ci: ClusterRole readers is OutOfSync again", ""),
        (
            "edited on ci: ConfigMap shop/frozen is refused",
            "field is immutable when `immutable` is set",
        ),
        (
            "hanging on ci: the deletion of ConfigMap shop/held hangs",
            "acme.example/backup",
        ),
        (
            "second on ci: it fights with first over ConfigMap shop/first",
            "is part of applications",
        ),
        (
            "waiting on ci: its sync cannot finish: it waits for Deployment shop/idle",
            "Suspended",
        ),
    ];
    assert_eq!(findings.len(), expected.len(), "{findings:#?}");
    for (finding, (start, words)) in findings.iter().zip(expected) {
        let message = finding["message"].as_str().unwrap();
        assert!(
            message.starts_with(start) && message.contains(words),
            "{message}"
        );
        assert_eq!(finding["place"]["file"], "config/src/apps.rs", "{message}");
    }
    let place = &findings[1]["data_place"];
    assert_eq!(
        (&place["file"], &place["line"]),
        (&"apps/edited/objects.yaml".into(), &6.into())
    );
    let changes = changes(&report);
    for line in ["ConfigMap/frozen - refuse", "ConfigMap/late - create"] {
        assert!(changes.contains(&line.into()), "{changes:#?}");
    }
}
