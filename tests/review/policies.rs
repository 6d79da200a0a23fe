//! A team's own rules, and levels.

use argosmith::prelude::*;
use argosmith_plan::Level;
use argosmith_tests::{ci, fleet};

use crate::support::*;

fn unprivileged(app: &Deployed, objections: &mut Objections) {
    for container in app.containers() {
        let privileged = &container["securityContext"]["privileged"];
        if app.is_in("production") && *privileged == true {
            objections.add(
                app,
                privileged,
                format!("`{}` is privileged on {}", app.name(), app.cluster()),
            );
        }
    }
}

fn pins_revision(app: &Deployed, objections: &mut Objections) {
    for source in app
        .sources()
        .iter()
        .filter(|source| source["targetRevision"] == "main")
    {
        objections.add(app, &source["targetRevision"], "this follows a branch");
    }
}

fn budget(apps: &[Deployed], objections: &mut Objections) {
    let most = |app: &Deployed| app.values()["maxRunners"].as_i64().unwrap_or(0);
    let total: i64 = apps.iter().map(most).sum();
    if let Some(largest) = apps
        .iter()
        .max_by_key(|app| most(app))
        .filter(|_| total > 30)
    {
        objections.add(
            largest,
            &largest.values()["maxRunners"],
            format!("{total} runners are over budget"),
        );
    }
}

/// `ci` in an environment below production, under the policy `unprivileged`.
fn in_production(pool: RunnerPool) -> argosmith_tests::Case {
    let production = environment!(name = "production");
    let europe = environment!(name = "europe", parent = &production);
    fleet![
        cluster!(environment = &europe, ..ci()),
        production,
        europe,
        policy!(
            name = "unprivileged",
            check = unprivileged,
            help = "use another cluster"
        ),
        pool,
    ]
}

fn with_docker() -> RunnerPool {
    runner_pool!(docker = docker!(image = "docker:28-dind"), ..pool("linux"))
}

#[test]
fn a_policy_fails_the_build_with_its_own_words() {
    in_production(pool("linux")).clean();
    let checked = in_production(with_docker()).check();
    let finding = checked.only("unprivileged");
    assert_eq!(
        (finding.level, &*finding.message, &*finding.help),
        (
            Level::Error,
            "`linux` is privileged on ci",
            "use another cluster"
        )
    );
}

#[test]
fn a_policy_sees_through_a_patch_and_points_at_it() {
    let line = line!() + 1;
    let container = values!({"name": "runner", "securityContext": {"privileged": true}});
    let patched = runner_pool!(
        patch = patch!(pod = values!({"spec": {"containers": [container]}})),
        ..pool("linux")
    );
    let checked = in_production(patched).check();
    assert!(checked.only("unprivileged").source.as_ref().unwrap().line >= line);
}

#[test]
fn one_offending_value_is_one_finding_at_that_value() {
    let line = line!() + 1;
    let argocd = argocd!(revision = "main");
    let pinning = policy!(name = "pins-revision", check = pins_revision);
    let checked = fleet![
        cluster!(argocd = argocd, ..ci()),
        pool("a"),
        pool("b"),
        pinning
    ]
    .check();
    assert_eq!(
        checked.only("pins-revision").source.as_ref().unwrap().line,
        line
    );
}

#[test]
fn a_policy_can_look_at_the_whole_fleet() {
    let with = |most| {
        fleet![
            pool("a"),
            runner_pool!(runners = 0..=most, ..pool("b")),
            policy!(name = "budget", check_all = budget)
        ]
    };
    with(20).clean();
    assert_eq!(
        with(21).check().only("budget").message,
        "31 runners are over budget"
    );
}

#[test]
fn allow_and_levels_take_a_policys_name() {
    in_production(runner_pool!(
        allow = [("unprivileged", "builds images")],
        ..with_docker()
    ))
    .clean();
    in_production(runner_pool!(
        allow = [("unprivileged", "builds images")],
        ..pool("linux")
    ))
    .check()
    .only("unused-allow");
    let lowered = in_production(with_docker())
        .declare(levels!(warning = ["unprivileged"]))
        .check();
    assert_eq!(lowered.only("unprivileged").level, Level::Warning);
    in_production(with_docker())
        .declare(levels!(off = [("unprivileged", "until June")]))
        .clean();
}

#[test]
fn a_policy_that_panics_fails_the_build() {
    fn careless(app: &Deployed, _: &mut Objections) {
        app.values()["absent"].as_i64().unwrap();
    }
    let checked = fleet![policy!(name = "careless", check = careless)].check();
    assert!(
        checked
            .only("config-panic")
            .message
            .starts_with("the policy `careless` panicked on `")
    );
}

#[test]
fn a_policy_cannot_take_a_rules_name() {
    fleet![policy!(name = "duplicate-pool", check = unprivileged)]
        .check()
        .only("invalid-policy");
}

#[test]
fn a_warning_can_be_raised_or_switched_off() {
    let needless = || {
        runner_pool!(
            allow = [("release-name-differs", "adopted")],
            ..pool("linux")
        )
    };
    let raised = fleet![needless(), levels!(error = ["unused-allow"])].check();
    assert_eq!(raised.only("unused-allow").level, Level::Error);
    fleet![needless(), levels!(off = [("unused-allow", "migrating")])].clean();
}

#[test]
fn a_rule_that_no_working_fleet_breaks_stays_an_error() {
    let checked = fleet![
        runner_pool!(cpu = "lots", ..pool("linux")),
        levels!(off = [("invalid-value", "noisy")])
    ]
    .check();
    assert_eq!(checked.rules(), ["invalid-value", "invalid-level"]);
    assert!(
        checked
            .findings
            .iter()
            .all(|finding| finding.level == Level::Error)
    );
}

#[test]
fn a_level_needs_one_known_rule() {
    assert_eq!(
        fleet![levels!(error = ["unused-alow"])]
            .check()
            .only("invalid-level")
            .help,
        "did you mean \"unused-allow\"?"
    );
    let twice = fleet![
        levels!(error = ["unused-allow"]),
        levels!(warning = ["unused-allow"])
    ]
    .check();
    assert!(
        twice
            .only("invalid-level")
            .message
            .contains("has another level")
    );
}

/// What a policy is shown of the app `web`, as the message of its one finding.
fn shown(case: argosmith_tests::Case, look: fn(&Deployed) -> String) -> String {
    let check = move |app: &Deployed, objections: &mut Objections| {
        if app.name() == "web" {
            objections.add(app, app.application(), look(app));
        }
    };
    let checked = case.declare(policy!(name = "look", check = check)).check();
    checked.only("look").message.clone()
}

#[test]
fn a_policy_sees_the_labels_that_a_cluster_inherits() {
    let labels = [("tier", "production"), ("region", "any"), ("team", "all")];
    let production = environment!(name = "production", labels = labels);
    let europe = environment!(
        name = "europe",
        parent = &production,
        labels = [("region", "eu")]
    );
    let cluster = cluster!(environment = &europe, labels = [("team", "ci")], ..ci());
    let look = |app: &Deployed| {
        let labels = ["tier", "region", "team"].map(|key| app.cluster_label(key).unwrap_or("-"));
        labels.join(" ")
    };
    for web in [fleet![chart("web")], fleet![pool("web")]] {
        let case = web
            .declare(vec![production.clone(), europe.clone()])
            .declare(cluster.clone());
        assert_eq!(shown(case, look), "production eu ci");
    }
}

#[test]
fn a_policy_sees_the_chart_and_the_values_of_an_app_that_its_environment_renders() {
    let apps = app!(render = true, values = values!({ "debug": true }));
    let production = environment!(name = "production", apps = apps);
    let case = fleet![
        cluster!(
            environment = &production,
            kubernetes_version = "1.34.1",
            ..ci()
        ),
        production,
        app!(values = values!({ "replicas": 1 }), ..chart("web")),
    ];
    let look = |app: &Deployed| format!("{} {}", app.sources()[1]["chart"], app.values());
    assert_eq!(shown(case, look), r#""web" {"debug":true,"replicas":1}"#);
}

#[test]
fn a_policy_sees_value_files_and_parameters_in_argo_cds_order() {
    let source = helm!(
        path = "web",
        value_files = ["live.yaml"],
        parameters = [("c", "3"), (r"d[1].x\.y", "true")],
    );
    let web = app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source = source,
        values = values!({ "b": 2, "c": 2 }),
    );
    let case = fleet![web]
        .file("web/Chart.yaml", "name: web")
        .file("web/live.yaml", "{a: 1, b: 1}");
    assert_eq!(
        shown(case, |app| app.values().to_string()),
        r#"{"a":1,"b":2,"c":3,"d":[null,{"x.y":true}]}"#
    );
}
