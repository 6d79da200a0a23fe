//! No sync outlasts the commit that corrects it. `tests/e2e/revert.rs` has Argo CD show that.

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{Checked, ci, fleet, standard};

use crate::base;

fn web() -> App {
    let source = helm!(
        repo = "https://charts.acme.example",
        chart = "web",
        version = "1.0.0"
    );
    app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source = source
    )
}

fn everything(argocd: ArgoCd) -> Checked {
    let provider = external_secret!(store = "vault", entry = "admin");
    let template = app!(name = param("team"), clusters = unset, ..web());
    let generator = list_generator!(elements = [values!({ "team": "a" })]);
    fleet![
        cluster!(argocd = argocd, ..ci()),
        runner_pool!(name = "linux", ..standard()),
        web(),
        application_set!(
            name = "teams",
            managed_by = ci(),
            generators = [generator],
            template = template
        ),
        secret!(
            name = "admin",
            provider = provider,
            also_in = [(ci(), ["web"])]
        ),
    ]
    .check()
}

fn retry<'a>(checked: &'a Checked, name: &str) -> &'a Value {
    &checked.application(name)["spec"]["syncPolicy"]["retry"]
}

/// The seconds that Argo CD waits in all, before it gives a sync up.
fn window(retry: &Value) -> f64 {
    let longest = retry["backoff"]["maxDuration"].as_str().unwrap_or("3m");
    let longest = argosmith_model::Duration::seconds(longest).unwrap();
    let limit = retry["limit"].as_i64().unwrap();
    assert!(limit > 0, "{retry}");
    (1..=limit as i32)
        .map(|attempt| longest.min(5.0 * 2f64.powi(attempt)))
        .sum()
}

#[test]
fn whatever_names_a_chart_version_gives_up_well_within_two_minutes() {
    let checked = everything(base());
    for name in ["web", "a", "linux", "arc-controller", "argocd"] {
        assert_eq!(window(retry(&checked, name)), 70.0, "{name}");
        assert_eq!(retry(&checked, name)["refresh"], true, "{name}");
    }
}

#[test]
fn only_a_sync_that_takes_the_newest_commit_retries_without_limit() {
    for (argocd, root, others) in [
        (base(), true, true),
        (argocd!(version = "3.3.0", ..base()), true, true),
        (argocd!(version = "3.2.6", ..base()), true, false),
        (argocd!(version = "3.1.9", ..base()), false, false),
        (argocd!(chart_version = "9.0.6", ..base()), false, false),
        (argocd!(chart_version = "9.1.0", ..base()), true, false),
        (
            argocd!(version = "2.14.11", install = Install::External, ..base()),
            false,
            false,
        ),
    ] {
        let checked = everything(argocd);
        for (name, refreshes) in [("bootstrap", root), ("secret-web-admin", others)] {
            let retry = retry(&checked, name);
            assert_eq!(retry.get("refresh").is_some(), refreshes, "{name}");
            assert_eq!(retry["limit"] == -1, refreshes, "{name}");
        }
        let tree = checked.tree();
        let mut synced = tree
            .iter()
            .filter(|(path, _)| path.starts_with("ci/argocd/"));
        assert_eq!(synced.any(|(_, text)| text.contains("refresh:")), others);
    }
}

#[test]
fn a_users_retry_keeps_argo_cds_waits() {
    for (sync, expected) in [
        (
            sync!(retry = retry!(limit = 10)),
            r#"{"limit":10,"refresh":true}"#,
        ),
        (
            sync!(retry = retry!(factor = 3, refresh = false)),
            r#"{"limit":5,"backoff":{"factor":3}}"#,
        ),
        (sync!(retry = unset), "null"),
        (sync!(automated = false), "null"),
    ] {
        let checked = fleet![app!(sync = sync, ..web())].clean();
        assert_eq!(retry(&checked, "web").to_string(), expected);
    }
}
