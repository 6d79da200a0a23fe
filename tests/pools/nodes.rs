//! Pools against a cluster's nodes and storage.

use argosmith::prelude::*;
use argosmith_tests::{Checked, ci, fleet};

use crate::{linux, objects, says, values, yaml};

const RULE: &str = "unschedulable-pod";

fn cluster() -> Cluster {
    let general = node!(
        name = "general",
        cpu = "8",
        memory = "32Gi",
        labels = [("pool", "general")],
        max_count = 10
    );
    let gpu = node!(
        name = "gpu",
        gpus = 1,
        labels = [("pool", "gpu")],
        taints = ["gpu=yes:NoSchedule"],
        ..general.clone()
    );
    cluster!(
        nodes = [general, gpu],
        storage_classes = [storage_class!(name = "fast", max_size = "100Gi")],
        ..ci()
    )
}

fn check(pool: RunnerPool) -> Checked {
    fleet![cluster(), pool].check()
}

#[track_caller]
fn fits(pool: RunnerPool) {
    fleet![cluster(), pool].clean();
}

#[test]
fn every_container_that_runs_at_once_counts() {
    fits(runner_pool!(
        cpu = "7900m",
        docker = docker!(cpu = "100m"),
        ..linux()
    ));
    says(
        check(runner_pool!(
            cpu = "7901m",
            docker = docker!(cpu = "100m"),
            ..linux()
        )),
        RULE,
        "8.001 CPUs in all",
    );
    says(
        check(runner_pool!(memory_limit = "33Gi", ..linux())),
        RULE,
        "33Gi of memory",
    );
    let init = |cpu: &str| container!(name = "init", image = "busybox:1", cpu = cpu);
    fits(runner_pool!(
        cpu = "8",
        init_containers = [init("8")],
        ..linux()
    ));
    says(
        check(runner_pool!(init_containers = [init("9")], ..linux())),
        RULE,
        "9 CPUs",
    );
}

#[test]
fn a_job_shares_the_runners_node_only_with_a_work_volume() {
    let mode = || kubernetes!(require_job_container = true, runner = resources!(cpu = "1"));
    fits(runner_pool!(
        cpu = "8",
        runners = 0..=5,
        kubernetes = mode(),
        ..linux()
    ));
    let shared = kubernetes!(
        work = ephemeral_claim!(size = "1Gi", storage_class = "fast"),
        ..mode()
    );
    says(
        check(runner_pool!(cpu = "8", kubernetes = shared, ..linux())),
        RULE,
        "9 CPUs",
    );
}

#[test]
fn selectors_affinity_and_taints_decide_the_shape() {
    says(
        check(runner_pool!(
            node_selector = [("pool", "genral")],
            ..linux()
        )),
        RULE,
        "`pool` = general, gpu",
    );
    says(
        check(runner_pool!(
            affinity = affinity!(exclude = [("pool", ["general", "gpu"])]),
            ..linux()
        )),
        RULE,
        "affinity",
    );
    says(
        check(runner_pool!(gpus = 1, ..linux())),
        RULE,
        r#"add "gpu=yes:NoSchedule""#,
    );
    says(
        check(runner_pool!(gpus = 1, tolerations = ["gpu=no"], ..linux())),
        RULE,
        "has the taint",
    );
    for toleration in ["gpu", "gpu=yes", "gpu:NoSchedule", "*"] {
        fits(runner_pool!(
            gpus = 1,
            tolerations = [toleration],
            ..linux()
        ));
    }
    fits(runner_pool!(
        node_selector = [("kubernetes.io/os", "linux")],
        ..linux()
    ));
}

#[test]
fn capacity_counts_whole_pods_all_pools_and_the_schedules_peak() {
    let pool =
        |name: &str, most: u32| runner_pool!(name = name, cpu = "4", runners = 0..=most, ..linux());
    says(
        check(runner_pool!(cpu = "4100m", ..pool("a", 11))),
        "over-capacity",
        "hold 10 of this pool's 11",
    );
    fleet![cluster(), pool("a", 10), pool("b", 10)].clean();
    says(
        fleet![cluster(), pool("a", 10), pool("b", 11)].check(),
        "over-capacity",
        "need 84 CPUs",
    );
    fleet![
        cluster(),
        pool("a", 10),
        runner_pool!(drained = true, ..pool("b", 11))
    ]
    .clean();
    let schedule = schedule!(
        time_zone = "UTC",
        periods = [period!(days = "mon", runners = 0..=21)]
    );
    says(
        check(runner_pool!(schedule = schedule, ..pool("a", 1))),
        "over-capacity",
        "pool's 21",
    );
}

#[test]
fn a_claim_needs_a_class_that_can_provide_it() {
    let with =
        |claim: EphemeralClaim| check(runner_pool!(docker = docker!(storage = claim), ..linux()));
    says(
        with(ephemeral_claim!(size = "1Gi")),
        "unsuitable-storage-class",
        "no default storage class",
    );
    says(
        with(ephemeral_claim!(size = "1Ti", storage_class = "fast")),
        "unsuitable-storage-class",
        "at most 100Gi",
    );
    assert!(
        with(ephemeral_claim!(size = "100Gi", storage_class = "fast"))
            .findings
            .is_empty()
    );
}

#[test]
fn a_managed_cluster_tolerates_what_a_pod_asks_for() {
    let with = |taint: &str, pool: RunnerPool| {
        let node = node!(
            name = "n",
            cpu = "8",
            memory = "32Gi",
            gpus = 1,
            taints = [taint]
        );
        fleet![cluster!(nodes = [node], ..ci()), pool].check()
    };
    let gpu = "nvidia.com/gpu=present:NoSchedule";
    for (taint, pool) in [
        (gpu, runner_pool!(gpus = 1, ..linux())),
        (
            "kubernetes.io/arch=arm64:NoSchedule",
            runner_pool!(node_selector = [("kubernetes.io/arch", "arm64")], ..linux()),
        ),
        (
            "sandbox.gke.io/runtime=gvisor:NoSchedule",
            runner_pool!(runtime_class = "gvisor", ..linux()),
        ),
    ] {
        assert_eq!(with(taint, pool).report(), "");
        says(with(taint, linux()), RULE, "has the taint");
    }
    // Here only the job's pod requests it.
    let mode = kubernetes!(require_job_container = true);
    says(
        with(gpu, runner_pool!(gpus = 1, kubernetes = mode, ..linux())),
        RULE,
        "has the taint",
    );
}

#[test]
fn spot_capacity_is_known_by_any_clouds_label() {
    let plain = node!(name = "n", cpu = "8", memory = "32Gi");
    let karpenter = karpenter!(node_class = "default", instance_types = ["m7i.2xlarge"]);
    let with = |node: &Node, spot: bool| {
        fleet![
            cluster!(nodes = [node], api_versions = ["karpenter.sh/v1"], ..ci()),
            runner_pool!(spot = spot, ..linux())
        ]
        .check()
    };
    for spot in [
        node!(spot = true, ..plain.clone()),
        node!(spot = true, karpenter = &karpenter, ..plain.clone()),
        node!(
            labels = [("cloud.google.com/gke-spot", "true")],
            ..plain.clone()
        ),
        node!(
            spot = true,
            taints = ["kubernetes.azure.com/scalesetpriority=spot:NoSchedule"],
            ..plain.clone()
        ),
    ] {
        assert_eq!(with(&spot, true).report(), "");
        with(&spot, false).only(RULE);
    }
    for steady in [node!(karpenter = karpenter, ..plain.clone()), plain] {
        assert_eq!(with(&steady, false).report(), "");
        says(with(&steady, true), RULE, "`n` is not spot capacity");
    }
}

#[test]
fn a_shape_with_karpenter_is_deployed_and_has_its_labels() {
    let node = node!(
        name = "arm",
        cpu = "8",
        memory = "32Gi",
        labels = [("pool", "ci"), ("kubernetes.io/arch", "arm64")],
        spot = true,
        max_count = 7,
        karpenter = karpenter!(node_class = "default", instance_types = ["m7g.2xlarge"]),
    );
    let with = |key: &str, value: &str| {
        let cluster = cluster!(nodes = [&node], api_versions = ["karpenter.sh/v1"], ..ci());
        fleet![
            cluster,
            runner_pool!(node_selector = [(key, value)], ..linux())
        ]
        .check()
    };
    for (key, right, wrong) in [
        ("karpenter.sh/nodepool", "arm", "amd"),
        ("karpenter.sh/capacity-type", "spot", "on-demand"),
        (
            "node.kubernetes.io/instance-type",
            "m7g.2xlarge",
            "m7i.2xlarge",
        ),
    ] {
        assert_eq!(with(key, right).report(), "");
        with(key, wrong).only(RULE);
    }
    let checked = with("karpenter.k8s.aws/instance-family", "m7g");
    let spec = &objects(&checked, "arc-node-pools/node-pools.yaml")[0]["spec"];
    assert_eq!(spec["template"]["metadata"], yaml("labels: {pool: ci}"));
    assert_eq!(
        spec["template"]["spec"]["requirements"][3],
        yaml("{key: kubernetes.io/arch, operator: In, values: [arm64]}")
    );
    assert_eq!(spec["limits"]["nodes"], 7);
}

#[test]
fn where_a_cluster_has_windows_nodes_each_pool_keeps_to_its_own() {
    let plain = node!(name = "linux", cpu = "8", memory = "32Gi");
    let windows = node!(
        name = "windows",
        labels = [("kubernetes.io/os", "windows")],
        ..plain.clone()
    );
    let checked = fleet![cluster!(nodes = [plain, windows.clone()], ..ci()), linux()].clean();
    assert_eq!(
        values(&checked)["template"]["spec"]["nodeSelector"],
        yaml("kubernetes.io/os: linux")
    );
    says(
        fleet![cluster!(nodes = [windows], ..ci()), linux()].check(),
        RULE,
        "kubernetes.io/os=linux",
    );
}
