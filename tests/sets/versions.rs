//! What depends on the version of Argo CD.

use argosmith::prelude::*;
use argosmith_tests::{Case, ci, fleet};

/// `case` is clean on Argo CD 3.5, and breaks only `rule` on 3.4.
#[track_caller]
fn needs_3_5(rule: &str, argocd: ArgoCd, case: impl Fn() -> Case) {
    let on = |version| {
        case().declare(cluster!(
            argocd = argocd!(version = version, ..argocd.clone()),
            ..ci()
        ))
    };
    on("3.5.1").clean();
    let checked = on("3.4.7").check();
    let mut rules = checked.rules();
    rules.dedup();
    assert_eq!(rules, [rule], "{}", checked.report());
}

fn web() -> App {
    let source = helm!(
        repo = "https://charts.example.com",
        chart = "web",
        version = "1.0.0"
    );
    app!(name = "web", namespace = "web", source = source)
}

#[test]
fn the_fields_of_3_5_need_3_5() {
    let prefix = values!({ "spec": { "source": { "tagPrefix": "web/" } } });
    needs_3_5("invalid-argocd-field", argocd!(), || {
        fleet![app!(
            clusters = [ci()],
            patch = patch!(application = prefix.clone()),
            ..web()
        )]
    });
}

#[test]
fn the_settings_of_3_5_need_3_5() {
    for settings in [
        settings!(keys = [("webhook.refresh.jitter", "1s")]),
        settings!(params = [("server.glob.cache.size", "100")]),
    ] {
        needs_3_5("unknown-setting", argocd!(settings = settings), || fleet![]);
    }
}

#[test]
fn a_check_replaces_one_of_3_5_only_there() {
    let on = |version| {
        let check = health_check!(
            group = "karpenter.sh",
            kind = "NodeClaim",
            shipped = ShippedCheck::Ready
        );
        fleet![check, cluster!(argocd = argocd!(version = version), ..ci())]
    };
    on("3.4.3").clean();
    on("3.5.1").check().only("built-in-health-check-replaced");
}

#[test]
fn values_in_a_matrix_read_the_first_generator_from_3_5() {
    let matrix = values!({ "matrix": { "generators": [
        { "list": { "elements": [{ "team": "web" }] } },
        { "clusters": { "values": { "team": param("team"), "place": param("name") } } },
    ] } });
    let name = format!("{}-{}", param("values.team"), param("values.place"));
    needs_3_5("invalid-template", argocd!(), || {
        fleet![application_set!(
            name = "teams",
            managed_by = ci(),
            generators = [matrix.clone()],
            template = app!(name = &name, clusters = [ci()], ..web()),
        )]
    });
}
