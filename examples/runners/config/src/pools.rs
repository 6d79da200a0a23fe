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
        identity = aws_identity!(role_arn = "arn:aws:iam::111122223333:role/ci"),
        on = [(
            clusters::west(),
            runner_pool!(
                runner_group = "west",
                identity = gcp_identity!(service_account = "ci@acme-west.iam.gserviceaccount.com")
            )
        )],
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
        tool_cache = claim!(name = "tools", size = "50Gi", storage_class = "shared"),
        job_started_hook = include_str!("../hooks/started.sh"),
        spread = ["topology.kubernetes.io/zone"],
        ..standard()
    )
}

/// Two sizes with Docker, on spot nodes.
#[declare]
pub fn sizes() -> Vec<RunnerPool> {
    let pool = |(size, cpu)| {
        runner_pool!(
            name = format!("acme-{size}"),
            cpu = cpu,
            docker = docker!(),
            spot = true,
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
        spot = false,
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

/// Docker whose daemon is not root.
#[declare]
pub fn rootless() -> RunnerPool {
    runner_pool!(
        name = "acme-rootless",
        docker = docker!(rootless = true),
        ..standard()
    )
}

/// Image builds with no privileged container.
#[declare]
pub fn images() -> RunnerPool {
    runner_pool!(
        name = "acme-images",
        buildkit = buildkit!(cpu = "2", memory = "4Gi"),
        network_policy = network_policy!(),
        ..standard()
    )
}

/// Pull requests from forks: sandboxed, and cut off from the cluster.
#[declare]
pub fn untrusted() -> RunnerPool {
    runner_pool!(
        name = "acme-untrusted",
        namespace = "arc-untrusted",
        pod_security = PodSecurity::Restricted,
        runtime_class = "gvisor",
        network_policy = network_policy!(),
        quota = true,
        ..standard()
    )
}

/// Windows, with an image of the team's own.
#[declare]
pub fn windows() -> RunnerPool {
    runner_pool!(
        name = "acme-windows",
        os = Os::Windows,
        image = "registry.acme.example/windows-runner:latest",
        runners = 0..=4,
        job_started_hook = "Write-Output \"Starting on $env:COMPUTERNAME\"",
        ..standard()
    )
}

/// Jobs in containers, with nothing privileged. The size is the job's, not the runner's.
#[declare]
pub fn containers() -> RunnerPool {
    runner_pool!(
        name = "acme-containers",
        namespace = "arc-containers",
        pod_security = PodSecurity::Restricted,
        identity = aws_identity!(role_arn = "arn:aws:iam::111122223333:role/ci"),
        network_policy = network_policy!(allow_namespaces = ["test-databases"]),
        quota = true,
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
        pod_security = PodSecurity::Baseline,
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
        identity = aws_identity!(role_arn = "arn:aws:iam::111122223333:role/release"),
        deadline = "2h",
        ..standard()
    )
}
