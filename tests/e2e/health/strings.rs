//! Argo CD reads any string out of generated Lua and RBAC lines as it was written.

use std::fs;

use argosmith::prelude::*;
use argosmith_lab::{Lab, Run};
use argosmith_model::object;
use argosmith_tests::{Case, awkward_strings, fleet};

use super::fleets::with;
use super::oracle::{Oracle, differences};

/// The strings that `fleet` takes without a finding.
fn accepted(fleet: fn(&[String]) -> Case) -> Vec<String> {
    let mut strings = awkward_strings(40);
    strings.retain(|text| {
        fleet(std::slice::from_ref(text))
            .check()
            .findings
            .is_empty()
    });
    assert!(strings.len() > 60, "{strings:?}");
    strings
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn any_phase_reaches_argo_cds_lua() {
    let fleet: fn(&[String]) -> Case = |phases| {
        let object = values!({ "status": { "phase": &phases[0] } });
        fleet![health_check!(
            group = "example.com",
            kind = "Widget",
            phases = phases!(healthy = phases.to_vec()),
            cases = [health_case!(object = object, expect = Health::Healthy)],
        )]
    };
    let (lab, phases) = (Lab::kubernetes(), accepted(fleet));
    let oracle = Oracle::new(
        &lab,
        &fleet(&phases).clean().tree()["ci/install/argocd-cm.yaml"],
    );
    let is_healthy = |phase: &str| {
        let object = object! {
            "apiVersion": "example.com/v1",
            "kind": "Widget",
            "metadata": object! { "name": "a" },
            "status": object! { "phase": phase },
        };
        oracle
            .health(&object)
            .is_some_and(|(status, _)| status == "Healthy")
    };
    assert!(!is_healthy("another"));
    let lost = differences(&phases, |phase| (!is_healthy(phase)).then(|| phase.clone()));
    assert!(lost.is_empty(), "{lost:?}");
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn any_member_reaches_argo_cds_policy() {
    let fleet: fn(&[String]) -> Case = |members| {
        let role = rbac_role!(name = "role:admin", members = members.to_vec());
        fleet![with(settings!(rbac = rbac!(roles = [role])))]
    };
    let (lab, members) = (Lab::kubernetes(), accepted(fleet));
    let values = fleet(&members).clean().yaml("ci/install/values.yaml");
    let config_map = object! {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": object! { "name": "argocd-rbac-cm" },
        "data": object! { "policy.csv": &values["configs"]["rbac"]["policy.csv"] },
    };
    let file = lab.folder().join("argocd-rbac-cm.yaml");
    fs::write(&file, argosmith_yaml::write(&config_map)).unwrap();
    let says = |subject: &str, word: &str| {
        let mut can = lab.command("argocd");
        can.args(["admin", "settings", "rbac", "can", "--policy-file"])
            .arg(&file)
            .args(["--", subject, "sync", "applications", "web/shop"]);
        let answer = can.try_run().unwrap_or_else(|output| output);
        answer.lines().any(|line| line == word)
    };
    assert!(says("stranger", "No"));
    let lost = differences(&members, |member| {
        (!says(member, "Yes")).then(|| member.clone())
    });
    assert!(lost.is_empty(), "{lost:?}");
}
