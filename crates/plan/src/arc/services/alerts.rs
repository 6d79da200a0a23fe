//! Prometheus' rules for a cluster's pools.

use argosmith_model::{Value, object};

use super::monitoring::{CONTROLLER, LISTENERS};
use crate::arc::Pool;

/// One series for each pool that should exist. No metric of ARC tells of a listener that never
/// started, and the controller goes on reporting a pool that was removed.
const DECLARED: &str = "arc:pool:declared";
const BY_POOL: &str = "(pool, pool_namespace)";

/// A metric with one series for each pool, though a listener is replaced or a controller has a twin.
pub(super) fn per_pool(metric: &str) -> String {
    format!("max by {BY_POOL} ({metric})")
}

/// `namespace` is the controller's, from which the operator names a monitor's `job`.
pub(super) fn groups<'a>(
    pools: impl Iterator<Item = &'a Pool>,
    namespace: &str,
    minutes: i64,
) -> Value {
    let declared = pools.map(|pool| {
        let labels = object! { "pool": pool.object_name(), "pool_namespace": pool.namespace() };
        object! { "record": DECLARED, "expr": "vector(1)", "labels": labels }
    });
    let is_up = |monitor: &str| format!("up{{job=\"{namespace}/{monitor}\"}} == 1");
    let [assigned, running, busy, most, failed] = [
        "gha_assigned_jobs",
        "gha_running_jobs",
        "gha_busy_runners",
        "gha_max_runners",
        "gha_controller_failed_ephemeral_runners",
    ]
    .map(per_pool);
    let why = "Run `cargo xtask why {{ $labels.pool }} --context CONTEXT` for the cause.";
    let alert =
        |name: &str, severity: &str, minutes: i64, expr: String, [summary, fix]: [&str; 2]| {
            object! {
                "alert": name,
                "expr": expr,
                "for": format!("{minutes}m"),
                "labels": object! { "severity": severity },
                "annotations": object! { "summary": summary, "description": fix },
            }
        };
    let alerts = [
        alert(
            "ArcJobsWaiting",
            "warning",
            minutes,
            format!("{assigned} - {running} > 0"),
            ["Jobs wait for a runner of {{ $labels.pool }}.", why],
        ),
        alert(
            "ArcPoolAtMaximum",
            "warning",
            minutes,
            format!("{busy} >= ({most} > 0)"),
            [
                "Every runner that {{ $labels.pool }} may have is busy.",
                "Further jobs wait. Raise the maximum in its `runners`.",
            ],
        ),
        alert(
            "ArcRunnersFailed",
            "warning",
            5,
            format!("{failed} > 0 and on {BY_POOL} {DECLARED}"),
            [
                "{{ $labels.pool }} has failed runners, each of which holds a job's place.",
                why,
            ],
        ),
        alert(
            "ArcListenerDown",
            "critical",
            5,
            format!("{DECLARED} unless on {BY_POOL} {}", is_up(LISTENERS)),
            [
                "{{ $labels.pool }} has no listener, and so takes no jobs.",
                why,
            ],
        ),
        alert(
            "ArcControllerDown",
            "critical",
            5,
            format!("absent({})", is_up(CONTROLLER)),
            [
                "ARC's controller is down, so no runner starts.",
                "Run `cargo xtask doctor` on the cluster.",
            ],
        ),
    ];
    // Rules of one group run in order.
    [object! { "name": "arc", "rules": Value::list(declared.chain(alerts)) }].into()
}
