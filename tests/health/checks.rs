//! Scripts, cases and the shipped checks.

use argosmith::prelude::*;
use argosmith_tests::{Checked, ci, fleet};

use crate::fleets::{data, with};

const PREFIX: &str = "resource.customizations.health.";

fn widget() -> HealthCheck {
    health_check!(group = "example.com", kind = "Widget", lua = "widget.lua")
}

fn script(lua: &str) -> Checked {
    fleet![widget()].file("config/widget.lua", lua).check()
}

fn checked_kinds(checked: &Checked, cluster: &str) -> Vec<String> {
    let data = &checked.plan.settings.argocd_cm[cluster];
    data.entries()
        .iter()
        .filter_map(|(key, _)| key.strip_prefix(PREFIX).map(str::to_owned))
        .collect()
}

#[test]
fn each_fault_is_one_error_at_its_line() {
    for (second_line, rule) in [
        ("if then", "lua-syntax"),
        ("return {", "lua-syntax"),
        (
            "hs.message = string.format('%d', 1) return hs",
            "lua-closed-library",
        ),
        (
            "hs.message = obj.kind:match('W') return hs",
            "lua-closed-library",
        ),
        (
            "if obj.never then hs.message = obj.never:upper() end return hs",
            "lua-closed-library",
        ),
        ("hs.message = obj.status.phase return hs", "lua-error"),
        (
            "if obj.status then for _ in ipairs(obj.status.conditions) do end end return hs",
            "lua-error",
        ),
        ("return { status = 'Ready' }", "health-result"),
        (
            "if obj.never then hs.status = 'Degarded' end return hs",
            "health-result",
        ),
        ("if obj.status then return hs end", "health-result"),
        ("hs.message = 3 return hs", "health-result"),
        (
            "while true do pcall(function() while true do end end) end",
            "lua-limit",
        ),
        ("local s = 'x' while true do s = s .. s end", "lua-limit"),
        ("pcall(dofile, 'x') return hs", "lua-untestable"),
    ] {
        let checked = script(&format!(
            "local hs = {{ status = 'Healthy' }}\n{second_line}\n"
        ));
        assert_eq!(
            checked.rules(),
            [rule],
            "{second_line}: {}",
            checked.report()
        );
        assert!(
            checked.report().contains("config/widget.lua:2: "),
            "{}",
            checked.report()
        );
    }
    script("").only("health-result");
}

#[test]
fn an_inline_script_is_unindented_and_its_bad_line_is_quoted() {
    let inline = |lua: &str| fleet![health_check!(lua = lua, ..widget())].check();
    let checked = inline("\n    if obj then\n      return { status = 'Healthy' }\n    end\n  ");
    assert_eq!(
        data(&checked)[&*format!("{PREFIX}example.com_Widget")],
        "if obj then\n  return { status = 'Healthy' }\nend\n"
    );
    let checked = inline("local a = 1\nreturn obj.status.x");
    assert!(
        checked
            .only("lua-error")
            .message
            .ends_with("line 2 of the script: return obj.status.x")
    );
}

#[test]
fn a_failed_case_names_the_line_that_returned() {
    let lua = "if obj.status then\n  return { status = 'Healthy', message = 'up' }\nend\nreturn { status = 'Progressing' }";
    let run = |case: HealthCase| {
        fleet![health_check!(cases = [case], ..widget())]
            .file("config/widget.lua", lua)
            .check()
    };
    let case = || health_case!(name = "broken", object = values!({ "status": {} }));
    let text = run(health_case!(expect = Health::Degraded, ..case()))
        .only("health-case")
        .text();
    assert!(
        text.contains(
            "config/widget.lua:2: Argo CD would show `broken` as Healthy (\"up\"), not as Degraded"
        ),
        "{text}"
    );
    run(health_case!(
        expect = Health::Healthy,
        message = "down",
        ..case()
    ))
    .only("health-case");
    assert!(
        run(health_case!(
            expect = Health::Healthy,
            message = "up",
            ..case()
        ))
        .findings
        .is_empty()
    );
}

#[test]
fn the_first_case_lends_its_spec_to_the_bare_objects() {
    let lua = "return { status = 'Healthy', message = obj.spec.engine.name }";
    script(lua).only("lua-error");
    let case = health_case!(
        object = values!({ "spec": { "engine": { "name": "pg" } } }),
        expect = Health::Healthy
    );
    fleet![health_check!(cases = [case], ..widget())]
        .file("config/widget.lua", lua)
        .clean();
}

#[test]
fn a_case_file_may_hold_a_list_but_only_of_the_checks_kind() {
    let run = |text: &str| {
        let cases = [health_case!(file = "up.yaml", expect = Health::Healthy)];
        fleet![health_check!(
            lua = unset,
            phases = phases!(healthy = ["Up"]),
            cases = cases,
            ..widget()
        )]
        .file("config/up.yaml", text)
        .check()
    };
    let list = |second: &str| {
        run(&format!(
            "kind: List\nitems:\n- status: {{phase: Up}}\n- {second}\n"
        ))
    };
    assert!(list("status: {phase: Up}").findings.is_empty());
    assert!(
        list("status: {phase: Down}")
            .only("health-case")
            .message
            .contains("up.yaml, object 2")
    );
    assert!(
        list("kind: Gadget")
            .only("health-case")
            .text()
            .contains("config/up.yaml:4")
    );
    run("# Nothing yet\n").only("health-case");
    run("a: [").only("unreadable-file");
}

#[test]
fn shipped_checks_come_when_needed_and_yield_to_the_users() {
    let plain = cluster!(name = "plain", arc = unset, ..ci());
    let checked = fleet![plain.clone(), health_check!(clusters = [plain], ..widget())]
        .file("config/widget.lua", "return { status = 'Healthy' }")
        .clean();
    let always = [
        "apps_DaemonSet",
        "apps_StatefulSet",
        "argoproj.io_Application",
        "batch_Job",
    ]
    .map(String::from);
    assert_eq!(
        checked_kinds(&checked, "plain"),
        [&always[..], &["example.com_Widget".to_owned()]].concat()
    );
    let arc = [
        "AutoscalingRunnerSet",
        "EphemeralRunner",
        "EphemeralRunnerSet",
    ]
    .map(|kind| format!("actions.github.com_{kind}"));
    assert_eq!(checked_kinds(&checked, "ci"), [&arc[..], &always].concat());
    assert!(!data(&checked).to_string().contains("---@"));

    let own = "return { status = 'Healthy' }\n";
    let checked = fleet![health_check!(
        group = "argoproj.io",
        kind = "Application",
        lua = own
    )]
    .clean();
    assert_eq!(
        data(&checked)[&*format!("{PREFIX}argoproj.io_Application")],
        own
    );
    assert!(
        checked_kinds(
            &fleet![with(settings!(shipped_health_checks = false))].check(),
            "ci"
        )
        .is_empty()
    );
}

#[test]
fn a_kind_has_one_check() {
    let check = || {
        health_check!(
            group = "example.com",
            kind = "Widget",
            shipped = ShippedCheck::Ready
        )
    };
    fleet![check(), check()].check().only("duplicate-setting");
    fleet![health_check!(
        lua = "return { status = 'Healthy' }",
        ..check()
    )]
    .check()
    .only("health-check-form");
    fleet![health_check!(shipped = unset, ..check())]
        .check()
        .only("health-check-form");
}

#[test]
fn replacing_a_built_in_check_is_a_warning() {
    let replaces = |group: &str, kind: &str| {
        !fleet![health_check!(
            group = group,
            kind = kind,
            shipped = ShippedCheck::Ready
        )]
        .check()
        .findings
        .is_empty()
    };
    for (group, kind) in [
        ("apps", "Deployment"),
        ("", "Pod"),
        ("s3.aws.upbound.io", "Bucket"),
        ("*.aws.crossplane.io", "*"),
        ("*", "*"),
    ] {
        assert!(replaces(group, kind), "{group}/{kind}");
    }
    for (group, kind) in [
        ("apps", "Widget"),
        ("example.com", "Pod"),
        ("*.example.com", "*"),
    ] {
        assert!(!replaces(group, kind), "{group}/{kind}");
    }
}
