//! Identity, isolation, shared services, and the objects that others put around a pool.

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{Checked, ci, fleet};

use crate::{job_of, linux, objects, on_arc, says, values, yaml};

const ROLE: &str = "arn:aws:iam::111122223333:role/ci";
const CLIENT: &str = "6f1c2a34-0b5d-4e7f-8a90-1b2c3d4e5f60";

#[test]
fn an_identity_goes_on_the_account_that_the_pool_has() {
    let google = "ci@acme.iam.gserviceaccount.com";
    for (pool, key, value) in [
        (
            runner_pool!(identity = aws_identity!(role_arn = ROLE), ..linux()),
            "eks.amazonaws.com/role-arn",
            ROLE,
        ),
        (
            runner_pool!(
                identity = gcp_identity!(service_account = google),
                ..linux()
            ),
            "iam.gke.io/gcp-service-account",
            google,
        ),
        (
            runner_pool!(identity = azure_identity!(client_id = CLIENT), ..linux()),
            "azure.workload.identity/client-id",
            CLIENT,
        ),
    ] {
        let annotations = Value::map([(key, value)]);
        let values = values(&fleet![pool.clone()].clean());
        assert!(values["template"]["spec"]["serviceAccountName"].is_null());
        assert_eq!(
            values["resourceMeta"]["noPermissionServiceAccount"]["annotations"],
            annotations
        );
        let label = &values["template"]["metadata"]["labels"]["azure.workload.identity/use"];
        assert_eq!(*label == "true", value == CLIENT);

        let named = fleet![runner_pool!(service_account = "ci", ..pool)].clean();
        let metadata = &objects(&named, "linux/accounts.yaml")[0]["metadata"];
        assert!(metadata["name"] == "ci" && metadata["annotations"] == annotations);
    }
}

#[test]
fn a_jobs_pod_gets_the_identity_and_not_the_runners_rights() {
    let pool = runner_pool!(
        identity = aws_identity!(role_arn = ROLE),
        service_account = "ci",
        kubernetes = kubernetes!(require_job_container = true),
        ..linux()
    );
    let checked = fleet![pool].clean();
    assert_eq!(job_of(&checked)["spec"]["serviceAccountName"], "linux-job");
    let [runner, job, _, binding] = &objects(&checked, "linux/accounts.yaml")[..] else {
        panic!("two accounts, a Role and its binding")
    };
    assert!(runner["metadata"]["annotations"].is_null() && job["metadata"]["annotations"].is_map());
    assert_eq!(binding["subjects"][0]["name"], runner["metadata"]["name"]);
}

#[test]
fn an_id_or_a_range_that_cannot_work_is_refused() {
    let policy = |policy: NetworkPolicy| runner_pool!(network_policy = policy, ..linux());
    for pool in [
        runner_pool!(
            identity = aws_identity!(role_arn = "arn:aws:iam::111122223333:user/ci"),
            ..linux()
        ),
        runner_pool!(identity = gcp_identity!(service_account = "ci"), ..linux()),
        runner_pool!(identity = azure_identity!(client_id = "ci"), ..linux()),
        policy(network_policy!(allow = ["cache.acme.example"])),
        policy(network_policy!(allow = ["10.1.2.3"])),
        policy(network_policy!(allow = ["10.1.2.3/8"])),
        policy(network_policy!(allow = ["10.0.0.0/33"])),
        policy(network_policy!(deny = ["0.0.0.0/0"])),
        policy(network_policy!(deny = ["fd00::/8"])),
    ] {
        fleet![pool].check().only("invalid-value");
    }
    fleet![policy(network_policy!(
        allow = ["::/0", "0.0.0.0/0", "10.1.2.3/32"]
    ))]
    .clean();
}

#[test]
fn a_network_policy_opens_only_what_the_pool_needs() {
    let opened = |pool: RunnerPool| {
        let cluster = cluster!(
            arc = arc!(registry_mirror = registry_mirror!(size = "1Gi")),
            ..ci()
        );
        let checked = fleet![
            cluster,
            runner_pool!(network_policy = network_policy!(), ..pool)
        ]
        .clean();
        let rules = &objects(&checked, "linux/network-policy.yaml")[0]["spec"]["egress"];
        assert!(
            rules[1]["to"][0]["ipBlock"]["except"]
                .items()
                .contains(&"169.254.0.0/16".into())
        );
        Value::list(&rules.items()[2..]).to_string()
    };
    assert_eq!(opened(linux()), "[]");
    let proxy = |url: &str| {
        runner_pool!(
            proxy = proxy!(https = url, no_proxy = ["10.96.0.0/12"]),
            ..linux()
        )
    };
    assert!(opened(proxy("http://10.1.2.3:3128")).contains("10.1.2.3/32"));
    assert!(opened(proxy("http://squid.egress.svc:3128")).contains(r#"name":"egress""#));
    assert!(opened(runner_pool!(docker = docker!(), ..linux())).contains("arc-registry-mirror"));
    let google = gcp_identity!(service_account = "ci@acme.iam.gserviceaccount.com");
    assert!(opened(runner_pool!(identity = google, ..linux())).contains("988"));
    let named = runner_pool!(
        network_policy = network_policy!(),
        ..proxy("http://proxy.acme.example")
    );
    says(
        fleet![named].check(),
        "isolated-runner",
        "proxy.acme.example",
    );
}

#[test]
fn a_quota_is_what_all_pools_of_the_namespace_need() {
    let hard = |version: &str, other: RunnerPool| {
        let pool = runner_pool!(quota = true, cpu = "2", memory = "4Gi", ..linux());
        let checked = fleet![
            on_arc(version),
            pool,
            runner_pool!(name = "other", runners = 0..=3, ..other)
        ]
        .clean();
        objects(&checked, "runners-arc-runners/quota.yaml")[1]["spec"]["hard"].clone()
    };
    let elsewhere = || runner_pool!(namespace = "elsewhere", ..linux());
    assert_eq!(
        hard("0.14.2", elsewhere()),
        yaml("{pods: '10', requests.cpu: '20', requests.memory: 40Gi}")
    );
    assert_eq!(hard("0.13.0", elsewhere())["pods"], "20");
    assert_eq!(
        hard(
            "0.14.2",
            runner_pool!(cpu = "500m", gpus = 1, drained = true, ..linux())
        ),
        yaml(
            "{pods: '13', requests.cpu: 21500m, requests.memory: 40Gi, requests.nvidia.com/gpu: '3'}"
        )
    );
}

#[test]
fn pools_that_share_a_tool_cache_get_one_claim() {
    let pool = runner_pool!(
        tool_cache = claim!(name = "tools", size = "50Gi"),
        docker = docker!(),
        ..linux()
    );
    let checked = fleet![runner_pool!(name = "other", ..pool.clone()), pool].clean();
    let claims = objects(&checked, "runners-arc-runners/claims.yaml");
    assert!(claims.len() == 1 && claims[0]["spec"]["accessModes"] == yaml("[ReadWriteMany]"));
    let pod = &values(&checked)["template"]["spec"];
    let folder = &pod["containers"][0]["env"].named("RUNNER_TOOL_CACHE")["value"];
    for container in [&pod["containers"][0], pod["initContainers"].named("dind")] {
        assert_eq!(
            container["volumeMounts"].named("tool-cache")["mountPath"],
            *folder
        );
    }
}

#[test]
fn monitors_carry_the_label_that_the_fleets_prometheus_selects() {
    let cluster = cluster!(arc = arc!(monitoring = monitoring!()), ..ci());
    let chart = helm!(
        repo = "https://prometheus-community.github.io/helm-charts",
        chart = "kube-prometheus-stack",
        version = "88.5.3"
    );
    let stack = app!(
        name = "metrics",
        clusters = [&cluster],
        namespace = "monitoring",
        source = chart
    );
    let checked = fleet![cluster, stack, linux()].clean();
    assert!(checked.yaml("ci/values/ci/arc-controller.yaml")["metrics"].is_map());
    for file in ["monitors", "alerts"] {
        for object in objects(&checked, &format!("arc-monitoring/{file}.yaml")) {
            assert_eq!(object["metadata"]["labels"], yaml("release: metrics"));
        }
    }
}

/// The findings of a pool beside an app with one object in its namespace.
fn beside(object: Values, pool: RunnerPool) -> Checked {
    let app = app!(
        name = "guard",
        clusters = [ci()],
        namespace = "arc-runners",
        objects = [object]
    );
    fleet![
        cluster!(api_versions = ["karpenter.sh/v1"], ..ci()),
        secret!(provider = Provider::Person, ..argosmith_tests::github()),
        app,
        pool
    ]
    .check()
}

#[test]
fn a_pool_is_held_to_the_level_of_its_namespace() {
    const LABEL: &str = "pod-security.kubernetes.io/enforce";
    let namespace = || values!({ "apiVersion": "v1", "kind": "Namespace", "metadata": { "name": "arc-runners", "labels": { (LABEL): "restricted" } } });
    says(
        beside(namespace(), linux()),
        "pod-security",
        "add `pod_security = PodSecurity::Restricted`",
    );
    let restricted = runner_pool!(pod_security = PodSecurity::Restricted, ..linux());
    assert_eq!(beside(namespace(), restricted).report(), "");
    let docker = || runner_pool!(docker = docker!(), ..linux());
    let labelled = runner_pool!(
        sync = sync!(
            create_namespace = true,
            namespace_labels = [(LABEL, "baseline")]
        ),
        ..docker()
    );
    says(
        fleet![labelled].check(),
        "pod-security",
        "`dind` is privileged",
    );
    let existing = existing!(
        kind = "Namespace",
        name = "arc-runners",
        labels = [(LABEL, "baseline")]
    );
    says(
        fleet![cluster!(existing = [existing], ..ci()), docker()].check(),
        "pod-security",
        "baseline level of `arc-runners`",
    );
}

#[test]
fn a_pool_is_held_to_the_other_objects_around_it() {
    let quota = |key: &str, most: &str| values!({ "apiVersion": "v1", "kind": "ResourceQuota", "metadata": { "name": "q" }, "spec": { "hard": { (key): most } } });
    let pool = || runner_pool!(cpu = "4", ..linux());
    assert_eq!(beside(quota("requests.cpu", "40"), pool()).report(), "");
    says(
        beside(quota("requests.cpu", "32"), pool()),
        "over-quota",
        "needs 40 CPUs",
    );
    says(
        beside(quota("pods", "9"), pool()),
        "over-quota",
        "needs 10 of pods",
    );
    says(
        beside(quota("limits.memory", "2Ti"), pool()),
        "over-quota",
        "`runner` of the pool `linux` lacks",
    );
    says(
        beside(
            quota("cpu", "40"),
            runner_pool!(docker = docker!(), ..pool()),
        ),
        "over-quota",
        "`dind`",
    );

    let claim = || {
        values!({ "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": { "name": "buildcache" },
        "spec": { "accessModes": ["ReadWriteMany"], "resources": { "requests": { "storage": "5Gi" } } } })
    };
    let using = |name: &str| runner_pool!(caches = [("/cache", claim!(name = name))], ..linux());
    says(
        beside(claim(), using("build-cache")),
        "wrong-pool-reference",
        "did you mean `buildcache`",
    );
    assert_eq!(beside(claim(), using("made-by-hand")).report(), "");

    let nodes = || {
        values!({ "apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": { "name": "ci" }, "spec": { "limits": { "cpu": 32 },
        "template": { "spec": { "requirements": [{ "key": "kubernetes.io/arch", "operator": "In", "values": ["amd64"] }] } } } })
    };
    assert_eq!(beside(nodes(), linux()).report(), "");
    says(beside(nodes(), pool()), "no-node-pool", "stop at 32 CPUs");
    let arm = runner_pool!(node_selector = [("kubernetes.io/arch", "arm64")], ..linux());
    says(beside(nodes(), arm), "no-node-pool", "kubernetes.io/arch");
}
