//! The checks that come with Argosmith. Their scripts and cases are in `lua/`.

use std::sync::LazyLock;

use argosmith_model::settings::ShippedCheck;
use argosmith_model::{Origin, Owner};

use super::check::complete;
use super::{Case, Check, Script, Selector, Source, declarative};

macro_rules! shipped {
    ($selector:expr, $name:literal) => {
        shipped!($selector, $name, $name)
    };
    ($selector:expr, $script:literal, $cases:literal) => {
        check(
            $selector,
            include_str!(concat!("lua/", $script, ".lua")),
            include_str!(concat!("lua/", $cases, ".cases.json")),
        )
    };
}

/// Every root syncs Applications in waves, which wait only if Applications have a check.
pub(super) fn by_default(has_arc: bool, is_shared: bool) -> impl Iterator<Item = Check> {
    static ARC: LazyLock<[Check; 3]> = LazyLock::new(|| {
        let arc = |kind| Selector::new("actions.github.com", kind);
        [
            shipped!(arc("AutoscalingRunnerSet"), "autoscaling_runner_set"),
            shipped!(arc("EphemeralRunnerSet"), "ephemeral_runner_set"),
            shipped!(arc("EphemeralRunner"), "ephemeral_runner"),
        ]
    });
    static APPLICATION: LazyLock<Check> =
        LazyLock::new(|| shipped!(Selector::new("argoproj.io", "Application"), "application"));
    let arc_checks = has_arc.then(|| ARC.iter()).into_iter().flatten();
    static DEADLINES: LazyLock<[Check; 3]> = LazyLock::new(|| {
        [
            shipped!(Selector::new("apps", "DaemonSet"), "rollout", "daemon_set"),
            shipped!(
                Selector::new("apps", "StatefulSet"),
                "rollout",
                "stateful_set"
            ),
            shipped!(Selector::new("batch", "Job"), "job"),
        ]
    });
    // They would change the health of other teams' workloads too.
    let deadlines = (!is_shared).then(|| DEADLINES.iter()).into_iter().flatten();
    arc_checks.chain([&*APPLICATION]).chain(deadlines).cloned()
}

pub(super) fn on_request(name: ShippedCheck, selector: &Selector) -> Check {
    if name == ShippedCheck::CronJob {
        return shipped!(selector.clone(), "cron_job");
    }
    let lua = declarative::from_conditions(&["Ready"], &["Stalled"], &[]);
    check(selector.clone(), &lua, include_str!("lua/ready.cases.json"))
}

fn check(selector: Selector, lua: &str, cases: &str) -> Check {
    // Type annotations are for our own tools, and would only clutter argocd-cm.
    let text: String = lua
        .lines()
        .filter(|line| !line.starts_with("---@"))
        .map(|line| format!("{line}\n"))
        .collect();
    let cases: Vec<Case> = serde_json::from_str(cases).expect("a test reads every shipped case");
    let cases = cases
        .into_iter()
        .map(|case| Case {
            object: complete(&selector, case.object.clone()),
            ..case
        })
        .collect();
    let script = Script::new(text, Origin::NONE);
    Check {
        selector,
        script,
        open_libs: false,
        source: Source::Shipped,
        cases,
        origin: Origin::NONE,
        owner: Owner::default(),
    }
}
