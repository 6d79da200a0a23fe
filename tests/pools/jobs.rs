//! The pod of a job in Kubernetes mode.

use argosmith::prelude::*;
use argosmith_tests::fleet;

use crate::{job_of, linux, objects, pod_of, values, yaml};

fn with_work() -> Kubernetes {
    kubernetes!(
        require_job_container = true,
        work = ephemeral_claim!(size = "5Gi")
    )
}

#[test]
fn the_runner_holds_room_for_a_job_that_must_share_its_node() {
    let sizes = |mode: Kubernetes| {
        let checked = fleet![runner_pool!(
            cpu = "2",
            memory_limit = "8Gi",
            kubernetes = mode,
            ..linux()
        )]
        .clean();
        let job = &job_of(&checked)["spec"]["containers"][0]["resources"];
        assert_eq!(
            *job,
            yaml("{requests: {cpu: '0', memory: '0'}, limits: {memory: 8Gi}}")
        );
        values(&checked)["template"]["spec"]["containers"][0]["resources"].clone()
    };
    assert_eq!(
        sizes(with_work()),
        yaml("requests: {cpu: '2', memory: 8Gi}")
    );
    let runner = resources!(cpu = "100m", memory_limit = "512Mi");
    assert_eq!(
        sizes(kubernetes!(runner = runner, ..with_work())),
        yaml("{requests: {cpu: 2100m, memory: 8704Mi}, limits: {memory: 8704Mi}}")
    );
    assert_eq!(
        sizes(kubernetes!(require_job_container = false, ..with_work())),
        yaml("{requests: {cpu: '2'}, limits: {memory: 8Gi}}")
    );
}

#[test]
fn the_pools_settings_reach_the_job() {
    let registry = secret!(
        name = "registry",
        kind = SecretKind::Registry,
        provider = Provider::Person
    );
    for mode in [with_work(), kubernetes!(require_job_container = true)] {
        let has_work = mode.work.is_set();
        let pool = runner_pool!(
            kubernetes = kubernetes!(job_env = [("no_proxy", "*")], ..mode),
            pod_labels = [("team", "web")],
            pod_annotations = [("owner", "web")],
            pod_security_context = pod_security_context!(run_as_non_root = true),
            security_context = security_context!(
                add_capabilities = ["NET_ADMIN"],
                drop_capabilities = ["ALL"]
            ),
            pull_secrets = [&registry],
            proxy = proxy!(https = "http://proxy:3128", no_proxy = ["10.96.0.0/12"]),
            ca_certificate = config_map_key!(config_map = "ca", key = "ca.crt"),
            caches = [("/home/runner/_work/_tool", claim!(name = "tools"))],
            ..linux()
        );
        let job = job_of(&fleet![registry.clone(), pool].clean());
        assert_eq!(
            job["metadata"],
            yaml("{labels: {team: web}, annotations: {owner: web}}")
        );
        let (spec, container) = (&job["spec"], &job["spec"]["containers"][0]);
        assert_eq!(spec["imagePullSecrets"], yaml("[{name: registry}]"));
        assert_eq!(spec["securityContext"]["runAsUser"], 1001);
        assert_eq!(
            spec["securityContext"]["fsGroup"],
            if has_work { 123 } else { 1001 }
        );
        assert_eq!(
            container["securityContext"]["capabilities"],
            yaml("drop: [ALL]")
        );
        assert_eq!(container["volumeMounts"][0]["mountPath"], "/__w/_tool");
        for (name, value) in [
            ("https_proxy", "http://proxy:3128"),
            ("no_proxy", "*"),
            ("NODE_EXTRA_CA_CERTS", "/etc/arc/ca/ca.crt"),
        ] {
            assert_eq!(container["env"].named(name)["value"], value);
        }
        // They would replace the container that brings the runner's tools.
        assert_eq!(spec["initContainers"].is_list(), has_work);
    }
}

#[test]
fn an_account_of_ones_own_gets_the_role_that_the_chart_leaves_out() {
    let pool = runner_pool!(service_account = "ci", kubernetes = with_work(), ..linux());
    let rights = objects(&fleet![pool.clone()].clean(), "linux/accounts.yaml");
    assert_eq!(rights.len(), 2);
    assert_eq!(rights[1]["roleRef"]["name"], rights[0]["metadata"]["name"]);
    assert_eq!(
        rights[1]["subjects"],
        yaml("[{kind: ServiceAccount, name: ci, namespace: arc-runners}]")
    );
    let bare = runner_pool!(
        kubernetes = kubernetes!(chart_only = true),
        pod_labels = [("a", "b")],
        ..pool
    );
    assert!(
        fleet![bare]
            .clean()
            .tree()
            .keys()
            .all(|path| !path.contains("rendered"))
    );
}

#[test]
fn the_hook_is_told_of_a_work_claim_that_has_a_name() {
    let pod = pod_of(runner_pool!(
        runners = 0..=1,
        volumes = [("work", claim!(name = "shared"))],
        kubernetes = kubernetes!(require_job_container = true),
        ..linux()
    ));
    assert_eq!(
        pod["containers"][0]["env"].named("ACTIONS_RUNNER_CLAIM_NAME")["value"],
        "shared"
    );
}
