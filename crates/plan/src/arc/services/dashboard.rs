//! The Grafana dashboard of a cluster's pools.

use argosmith_model::{Value, object};

use super::alerts::per_pool;

const CHOSEN: &str = r#"{pool=~"$pool"}"#;

pub(super) fn json() -> String {
    let gauge = |metric: &str| per_pool(&format!("gha_{metric}{CHOSEN}"));
    let rate = |metric: &str| format!("rate(gha_{metric}{CHOSEN}[$__rate_interval])");
    let slowest = |metric: &str| {
        let buckets = rate(&format!("job_{metric}_duration_seconds_bucket"));
        format!("histogram_quantile(0.95, sum by (pool, le) ({buckets}))")
    };
    let waiting = format!("{} - {}", gauge("assigned_jobs"), gauge("running_jobs"));
    let used = format!("{} / ({} > 0)", gauge("busy_runners"), gauge("max_runners"));
    let finished = format!("3600 * sum by (pool) ({})", rate("completed_jobs_total"));
    let charts = [
        ("Jobs waiting", "short", waiting),
        ("Jobs running", "short", gauge("running_jobs")),
        ("Busy share of the maximum", "percentunit", used),
        ("Idle runners", "short", gauge("idle_runners")),
        (
            "Pending runners",
            "short",
            gauge("controller_pending_ephemeral_runners"),
        ),
        (
            "Failed runners",
            "short",
            gauge("controller_failed_ephemeral_runners"),
        ),
        (
            "Time to start a job, 95th percentile",
            "s",
            slowest("startup"),
        ),
        (
            "Time to run a job, 95th percentile",
            "s",
            slowest("execution"),
        ),
        ("Jobs finished in an hour", "short", finished),
    ];
    let source = object! { "type": "prometheus", "uid": "${datasource}" };
    let panels = charts
        .into_iter()
        .zip(0..)
        .map(|((title, unit, expr), index)| {
            object! {
                "id": index + 1,
                "type": "timeseries",
                "title": title,
                "datasource": &source,
                "gridPos": object! { "x": index % 3 * 8, "y": index / 3 * 8, "w": 8, "h": 8 },
                "fieldConfig": object! { "defaults": object! { "unit": unit, "min": 0 } },
                "targets": [object! { "refId": "A", "expr": expr, "legendFormat": "{{pool}}" }],
            }
        });
    let variables = [
        object! { "name": "datasource", "type": "datasource", "query": "prometheus" },
        object! {
            "name": "pool",
            "type": "query",
            "datasource": &source,
            "query": "label_values(gha_max_runners, pool)",
            "refresh": 2,
            "multi": true,
            "includeAll": true,
            "allValue": ".+",
        },
    ];
    let dashboard = object! {
        "uid": "argosmith-runner-pools",
        "title": "Runner pools",
        "schemaVersion": 39,
        "time": object! { "from": "now-24h", "to": "now" },
        "templating": object! { "list": variables },
        "panels": Value::list(panels),
    };
    serde_json::to_string_pretty(&dashboard).unwrap_or_default() + "\n"
}
