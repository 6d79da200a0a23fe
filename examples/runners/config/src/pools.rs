use argosmith::prelude::*;

use crate::{clusters, secrets};

pub const RUNNER_IMAGE: &str = "ghcr.io/actions/actions-runner:latest";

fn standard() -> RunnerPool {
    runner_pool!(
        clusters = [clusters::east()],
        github = "https://github.com/acme",
        credentials = secrets::github_app(),
        namespace = "arc-runners",
        image = RUNNER_IMAGE,
        runners = 0..=10,
        cpu = "2",
        memory = "4Gi",
        memory_limit = "8Gi",
        node_selector = [("pool", "ci")],
        tolerations = ["dedicated=ci:NoSchedule"],
        listener = listener!(
            node_selector = [("pool", "system")],
            cpu = "10m",
            memory = "64Mi"
        ),
    )
}

/// The everyday pool: on both clusters, and warm in working hours.
#[declare]
pub fn linux() -> RunnerPool {
    runner_pool!(
        name = "acme-linux",
        labels = ["linux", "x64"],
        clusters = [clusters::east(), clusters::west()],
        runner_group = "east",
        on = [(clusters::west(), runner_pool!(runner_group = "west"))],
        runners = 0..=20,
        schedule = schedule!(
            time_zone = "Europe/Berlin",
            periods = [period!(
                days = "mon-fri",
                from = "08:00",
                to = "18:00",
                runners = 5..=40
            )],
        ),
        env = [
            ("NODE_OPTIONS", "--max-old-space-size=6144"),
            (
                "NPM_TOKEN",
                secret_key!(secret = secrets::npm(), key = "token")
            ),
            ("NODE_NAME", pod_field!(path = "spec.nodeName")),
        ],
        caches = [("/home/runner/.cache", claim!(name = "build-cache"))],
        job_started_hook = include_str!("../hooks/started.sh"),
        spread = ["topology.kubernetes.io/zone"],
        ..standard()
    )
}

/// Two sizes, with the chart's own Docker.
#[declare]
pub fn sizes() -> Vec<RunnerPool> {
    let pool = |(size, cpu)| {
        runner_pool!(
            name = format!("acme-{size}"),
            cpu = cpu,
            docker = docker!(),
            ..standard()
        )
    };
    [("small", "1"), ("large", "8")].map(pool).into()
}

/// Image builds, which are long and should not be evicted.
#[declare]
pub fn builds() -> RunnerPool {
    runner_pool!(
        name = "acme-docker",
        docker = docker!(
            cpu = "4",
            memory = "8Gi",
            mtu = 1450,
            registry_mirrors = ["https://mirror.gcr.io"],
            args = ["--max-concurrent-downloads=10"],
            storage = ephemeral_claim!(size = "100Gi", storage_class = "fast"),
        ),
        ephemeral_storage = "20Gi",
        evictable = false,
        priority_class = "ci-builds",
        volumes = [("tools", empty_dir!(size_limit = "1Gi"))],
        mounts = [("/opt/tools", mount!(volume = "tools", read_only = true))],
        init_containers = [container!(
            name = "fetch-tools",
            image = "registry.acme.example/ci-tools:3.1.0",
            command = ["cp", "-r", "/tools/.", "/target"],
            mounts = [("/target", "tools")],
        )],
        sidecars = [container!(
            name = "cache-proxy",
            image = "registry.acme.example/cache-proxy:1.4.0",
            cpu = "100m"
        )],
        ..standard()
    )
}

/// Jobs in containers, with nothing privileged. The size is the job's, not the runner's.
#[declare]
pub fn containers() -> RunnerPool {
    runner_pool!(
        name = "acme-containers",
        namespace = "arc-containers",
        pod_security = PodSecurity::Baseline,
        kubernetes = kubernetes!(
            require_job_container = true,
            work = ephemeral_claim!(size = "20Gi"),
            runner = resources!(cpu = "100m", memory = "512Mi"),
        ),
        ..standard()
    )
}

/// GPU jobs for the whole enterprise, without a work volume.
#[declare]
pub fn gpu() -> RunnerPool {
    runner_pool!(
        name = "acme-gpu",
        github = "https://github.com/enterprises/acme",
        credentials = secrets::enterprise_token(),
        runner_group = "gpu",
        namespace = "arc-gpu",
        image = "registry.acme.example/runner:latest",
        pull_secrets = [secrets::registry()],
        runners = 0..=4,
        gpus = 1,
        kubernetes = kubernetes!(require_job_container = true),
        node_selector = unset,
        affinity = affinity!(require = [("pool", ["gpu"])]),
        tolerations = ["nvidia.com/gpu:NoSchedule"],
        ..standard()
    )
}

/// Releases of one repository, locked down, and delivered through the team's own chart.
#[declare]
pub fn release() -> RunnerPool {
    runner_pool!(
        name = "acme-release",
        github = "https://github.com/acme/app",
        credentials = secrets::release_token(),
        namespace = "arc-release",
        runners = 0..=2,
        wrapper_chart = wrapper_chart!(path = "charts/runners"),
        service_account = "release",
        pod_security = PodSecurity::Restricted,
        pod_security_context = pod_security_context!(
            run_as_user = 1001,
            run_as_non_root = true,
            seccomp = Seccomp::RuntimeDefault
        ),
        security_context = security_context!(
            allow_privilege_escalation = false,
            drop_capabilities = ["ALL"]
        ),
        patch = patch!(pod = values!({ "spec": { "activeDeadlineSeconds": 7200 } })),
        ..standard()
    )
}
