//! The export fits its own schema.

use argosmith::prelude::*;
use argosmith_tests::{ci, fleet, standard};
use serde_json::Value;

/// Knows just the keywords that our schema uses, which saves every test run a validator's long build.
fn fits(value: &Value, schema: &Value, root: &Value) -> bool {
    let members = || value.as_object().into_iter().flatten();
    let list = |value: &'_ Value| value.as_array().cloned().unwrap_or_default();
    schema
        .as_object()
        .unwrap()
        .iter()
        .all(|(keyword, rule)| match keyword.as_str() {
            "$schema" | "$defs" | "title" | "description" => true,
            "$ref" => fits(
                value,
                root.pointer(&rule.as_str().unwrap()[1..]).unwrap(),
                root,
            ),
            "anyOf" => list(rule).iter().any(|form| fits(value, form, root)),
            "const" => value == rule,
            "enum" => list(rule).contains(value),
            "minimum" => value.as_i64() >= rule.as_i64(),
            "maximum" => value.as_i64() <= rule.as_i64(),
            "required" => list(rule)
                .iter()
                .all(|key| value.get(key.as_str().unwrap()).is_some()),
            "items" => list(value).iter().all(|item| fits(item, rule, root)),
            "properties" => members().all(|(key, member)| {
                rule.get(key)
                    .is_none_or(|schema| fits(member, schema, root))
            }),
            "additionalProperties" => members().all(|(key, member)| {
                schema["properties"].get(key).is_some()
                    || rule.is_object() && fits(member, rule, root)
            }),
            "type" => match rule.as_str().unwrap() {
                "object" => value.is_object(),
                "array" => value.is_array(),
                "string" => value.is_string(),
                "boolean" => value.is_boolean(),
                _ => value.is_i64(),
            },
            other => panic!("the test does not know `{other}`"),
        })
}

fn schema() -> Value {
    argosmith_cli::commands::export::schema().to_value()
}

#[test]
fn an_export_fits_and_a_damaged_one_does_not() {
    let pool = runner_pool!(
        name = "linux",
        clusters = [ci(), selector!(labels = [("tier", "ci")])],
        set = standalone,
        docker = docker!(mtu = 1400),
        on = [(ci(), runner_pool!(runners = 1..=2))],
        patch = patch!(pod = values!({ "spec": { "hostNetwork": true } })),
        ..standard()
    );
    let export = argosmith_plan::answer(&fleet![pool].check().plan, &["export".into()]).unwrap();
    let (mut export, schema) = (serde_json::to_value(export).unwrap(), schema());
    assert!(fits(&export, &schema, &schema), "{export}");
    export["declarations"]["runner_pool"][0]["docker"]["mtu"] = "1400".into();
    assert!(!fits(&export, &schema, &schema));
}

#[test]
fn the_export_of_each_committed_fleet_fits() {
    let examples = argosmith_tests::repository()
        .join("examples")
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let schema = schema();
    for fleet in examples.chain([argosmith_tests::repository().into()]) {
        let ran = argosmith_tests::Ran::from(
            argosmith_tests::cli()
                .arg("export")
                .current_dir(&fleet)
                .output()
                .unwrap(),
        )
        .exits(0);
        assert!(
            fits(
                &serde_json::from_str(&ran.stdout).unwrap(),
                &schema,
                &schema
            ),
            "{}",
            fleet.display()
        );
    }
}
