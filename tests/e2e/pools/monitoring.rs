//! The example's alerts and dashboard, judged by promtool.

use std::fs;
use std::process::Command;

use argosmith_lab::Run;
use argosmith_tests::repository;
use serde_json::{Value, json};

use super::documents;

fn generated(file: &str) -> Value {
    let folder = repository().join("examples/runners/manifests/east/rendered/east/arc-monitoring");
    documents(&fs::read_to_string(folder.join(file)).unwrap()).remove(0)
}

/// Half an hour in which every listener is up and `acme-linux` has two jobs running, but for `changes`.
fn history(rules: &[Value], changes: &[(&str, &str)]) -> Vec<Value> {
    let listener = |pool: &str, namespace: &str| {
        format!(r#"job="arc-systems/arc-listeners", pool="{pool}", pool_namespace="{namespace}""#)
    };
    let controller = r#"job="arc-systems/arc-controller""#;
    let linux = listener("acme-linux", "arc-runners");
    let failed = |pool| {
        format!(
            r#"gha_controller_failed_ephemeral_runners{{{controller}, pool="{pool}", pool_namespace="arc-runners"}}"#
        )
    };
    let mut series = vec![
        ("controller", format!("up{{{controller}}}"), "1x30"),
        ("failed", failed("acme-linux"), "0x30"),
        ("removed", failed("retired"), "3x30"),
        ("assigned", format!("gha_assigned_jobs{{{linux}}}"), "2x30"),
        ("running", format!("gha_running_jobs{{{linux}}}"), "2x30"),
        ("busy", format!("gha_busy_runners{{{linux}}}"), "2x30"),
        ("most", format!("gha_max_runners{{{linux}}}"), "20x30"),
    ];
    for labels in rules
        .iter()
        .filter(|it| it["record"].is_string())
        .map(|it| &it["labels"])
    {
        let [pool, namespace] = ["pool", "pool_namespace"].map(|key| labels[key].as_str().unwrap());
        series.push((pool, format!("up{{{}}}", listener(pool, namespace)), "1x30"));
    }
    let one = |(name, series, usual): (&str, String, &str)| {
        let values = changes
            .iter()
            .find(|it| it.0 == name)
            .map_or(usual, |it| it.1);
        (!values.is_empty()).then(|| json!({"series": series, "values": values}))
    };
    series.into_iter().filter_map(one).collect()
}

#[test]
#[ignore = "needs promtool: cargo xtask e2e"]
fn each_alert_fires_on_its_fault_and_on_nothing_else() {
    let spec = generated("alerts.yaml")["spec"].take();
    let rules = spec["groups"][0]["rules"].as_array().unwrap();
    let cases: [(&[(&str, &str)], &str); 10] = [
        (&[], ""),
        (&[("assigned", "2x20 9x9")], ""),
        (&[("most", "0x30"), ("busy", "0x30")], ""),
        (&[("acme-linux", "1x26 0x3")], ""),
        (&[("assigned", "5x30")], "ArcJobsWaiting"),
        (&[("busy", "20x30")], "ArcPoolAtMaximum"),
        (&[("failed", "0x20 1x9")], "ArcRunnersFailed"),
        (&[("acme-linux", "1x10 0x19")], "ArcListenerDown"),
        (&[("acme-linux", "")], "ArcListenerDown"),
        (&[("controller", "1x10 stale")], "ArcControllerDown"),
    ];
    let tests = cases.map(|(changes, alert)| {
        let pool = if alert == "ArcControllerDown" { "" } else { r#", pool="acme-linux""# };
        let firing = (!alert.is_empty()).then(|| json!({"labels": format!(r#"{{alertname="{alert}"{pool}}}"#), "value": 1}));
        let expr = r#"count by (alertname, pool) (ALERTS{alertstate="firing"})"#;
        let check = json!({"expr": expr, "eval_time": "30m", "exp_samples": Vec::from_iter(firing)});
        json!({"interval": "1m", "input_series": history(rules, changes), "promql_expr_test": [check]})
    });
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, content: Value| {
        fs::write(folder.path().join(name), content.to_string()).unwrap()
    };
    write("rules.yaml", spec.clone());
    write(
        "tests.yaml",
        json!({"rule_files": ["rules.yaml"], "tests": tests}),
    );
    Command::new("promtool")
        .current_dir(&folder)
        .args(["test", "rules", "tests.yaml"])
        .run();

    let dashboard: Value = serde_json::from_str(
        generated("dashboard.yaml")["data"]["arc.json"]
            .as_str()
            .unwrap(),
    )
    .unwrap();
    let queries = dashboard["panels"].as_array().unwrap().iter().map(|panel| {
        let expr = panel["targets"][0]["expr"].as_str().unwrap();
        json!({"record": format!("panel:{}", panel["id"]), "expr": expr.replace("$__rate_interval", "5m")})
    });
    write(
        "panels.yaml",
        json!({"groups": [{"name": "panels", "rules": Vec::from_iter(queries)}]}),
    );
    let said = Command::new("promtool")
        .current_dir(&folder)
        .args(["check", "rules", "panels.yaml"])
        .run();
    assert!(said.contains("9 rules found"), "{said}");
}
