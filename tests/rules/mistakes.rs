//! Mistakes that users of Argo CD and ARC have reported, in the forms that the rules' docs leave out.

use argosmith::prelude::*;
use argosmith_tests::{ci, fleet, standard};

use crate::together::says;

fn pool() -> RunnerPool {
    runner_pool!(name = "linux", ..standard())
}

#[test]
fn a_jq_path_in_another_notation_is_refused() {
    let case = |path: &str| {
        let ignored = ignore_difference!(kind = "Pod", jq_paths = [path]);
        fleet![runner_pool!(ignore_differences = [ignored], ..pool())]
    };
    for (path, help) in [
        ("$.spec.replicas", "a dot"),
        ("spec.replicas", "a dot"),
        (".spec.containers[?(@.name==\"a\")]", "select"),
        (".spec.containers[] | select(.name == 'a')", "double quotes"),
        (".metadata.labels.app.kubernetes.io/name", "in quotes"),
        (".spec.containers[] | select(.name == \"a\"", "close"),
        (".spec.containers[] | selcet(.name)", "no function `selcet`"),
        (".spec.containers[] | select(.name == web)", "double quotes"),
        (".spec.replicas |", "ends too soon"),
        (".spec.ports.0", "at `0`"),
        (".spec | select(.a && .b)", "at `&& .b)`"),
        (".spec # all of it", "at `# all"),
    ] {
        says(case(path), "invalid-jq-path", help);
    }
    for path in [
        ".webhooks[]?.clientConfig.caBundle",
        ".metadata.labels.\"app.kubernetes.io/name\"",
        ".spec.containers[] | select(.name | test(\"^it's-[*].*\\\\.\\\"\")) | .env[-1]",
        ".. | .image?",
        ". as {a: [$b]} | def f($c; g): g; if .a then f(1; .b[1:]) elif .c.[0] then .d else empty end",
        ".a[] | select(reduce .b[] as $c (0; . + $c) > 1e-3 or \"\\(.d)\" == ({e: 1, f} | @json))",
    ] {
        case(path).clean();
    }
    let key = "resource.customizations.ignoreDifferences.Pod";
    let settings = settings!(keys = [(key, "jqPathExpressions: ['.spec.volumes[*]']")]);
    let cluster = cluster!(argocd = argocd!(settings), ..ci());
    says(fleet![cluster], "invalid-jq-path", "every item");
}

#[test]
fn an_ignored_difference_must_be_able_to_match() {
    let case = |group: &str, kind: &str, pointer: &str| {
        let ignored = ignore_difference!(group, kind, json_pointers = [pointer]);
        fleet![runner_pool!(ignore_differences = [ignored], ..pool())]
    };
    for (group, kind, pointer, words) in [
        ("", "Ingress", "/spec", "core group"),
        ("", "Pod", "/spec/volumes/*/name", "wildcard"),
        ("", "Pod", "/metadata/labels/acme.example/team", "`~1`"),
    ] {
        says(case(group, kind, pointer), "ignore-matches-nothing", words);
    }
    case("*", "Ingress", "/metadata/labels/acme.example~1team").clean();
    case("", "ConfigMap", "/data/policy.csv").clean();
}

#[test]
fn an_underscore_stands_for_the_core_group_where_argocd_splits_the_key() {
    let key = "resource.customizations.ignoreDifferences._PersistentVolumeClaim";
    let settings = settings!(keys = [(key, "jsonPointers: [/spec/volumeName]")]);
    fleet![cluster!(argocd = argocd!(settings), ..ci())].clean();
}

#[test]
fn one_release_of_arc_breaks_init_containers() {
    let first = container!(name = "prepare", image = "busybox:1.37.0");
    let case = |version: &str| {
        let pool = runner_pool!(init_containers = [first.clone()], ..pool());
        fleet![cluster!(arc = arc!(version), ..ci()), pool].check()
    };
    assert!(case("0.12.0").rules().contains(&"arc-bug"));
    assert!(!case("0.12.1").rules().contains(&"arc-bug"));
}

#[test]
fn docker_host_must_be_the_daemons_or_outside_the_pod() {
    let case = |host: &str| {
        fleet![runner_pool!(
            docker = docker!(),
            env = [("DOCKER_HOST", host)],
            ..pool()
        )]
    };
    says(
        case("tcp://localhost:2376"),
        "docker-host-mismatch",
        "/var/run/docker.sock",
    );
    case("unix:///run/docker.sock").clean();
    case("tcp://docker.builders:2375").clean();
}
