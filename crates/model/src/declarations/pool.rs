//! Runner pools.

use super::container::{
    ConfigMapKey, Container, Env, PodSecurity, PodSecurityContext, PullPolicy, SecurityContext,
};
use super::modes::{BuildKit, Docker, Kubernetes};
use super::secret::Secret;
use super::surroundings::{Listener, Proxy, WrapperChart};
use super::volume::{AbsolutePath, Mounts, Volume};
use crate::parts::identity::Identity;
use crate::parts::network::NetworkPolicy;
use crate::parts::placement::{Affinity, NodeLabels, Os, Toleration};
use crate::parts::pool_set::PoolSet;
use crate::parts::schedule::Schedule;
use crate::parts::source::Source;
use crate::{
    Bytes, Checked, Count, CountRange, Duration, GitHubUrl, Image, LabelKey, LabelValue, List, Map,
    Name, ObjectName, Quantity, Ref, Text, check_name, invalid, reads_as_plain_text,
};

workload! {
    /// A pool of GitHub Actions runners: one ARC scale set on each of its clusters.
    RunnerPool = runner_pool, defaults in pools {
        /// What workflows put in `runs-on`. It also names the Application, the Helm release and the
        /// scale set.
        name: PoolName [required],
        /// The organization, repository or enterprise whose jobs it takes.
        github: GitHubUrl [required],
        /// The Secret with which it signs in to GitHub.
        credentials: Ref<Secret> [required],
        /// The runner group, which must exist on GitHub. Default: GitHub's default group.
        runner_group: RunnerGroup,
        /// Further labels for `runs-on`. GitHub reads them only when the pool is created. Needs ARC 0.14.
        labels: List<RunnerLabel>,
        /// The fewest idle runners and the most runners: `5..=25`.
        runners: CountRange,
        /// Other counts for parts of the week.
        schedule: Schedule,
        /// `true` keeps the scale set and takes it to zero runners, whatever its schedule. Running jobs
        /// finish.
        drained: bool,
        /// The runner's image, such as `"ghcr.io/actions/actions-runner:latest"`. GitHub refuses a runner
        /// about 30 days after the next release, so a pinned one needs bumping.
        image: Image [required],
        /// When the image is pulled.
        image_pull_policy: PullPolicy,
        /// The operating system of the image, and so of the nodes. Default: what `node_selector` or
        /// `affinity` asks for, or else Linux.
        os: Os,
        /// What starts the runner. Default: `["/home/runner/run.sh"]`, and on Windows the `run.cmd` in the
        /// image's working folder.
        command: List<Text>,
        /// Secrets for pulling the pod's images.
        pull_secrets: List<Ref<Secret>>,
        /// The CPU that each job requests.
        cpu: Quantity,
        /// The CPU at which a job is throttled.
        cpu_limit: Quantity,
        /// The memory that each job requests.
        memory: Bytes,
        /// The memory at which a job is killed.
        memory_limit: Bytes,
        /// The disk space on the node that each job requests.
        ephemeral_storage: Bytes,
        /// The disk space on the node at which a job is evicted.
        ephemeral_storage_limit: Bytes,
        /// The `nvidia.com/gpu` devices that each job gets.
        gpus: Count,
        /// Other devices that each job gets, such as `("amd.com/gpu", "1")`.
        extended_resources: Map<LabelKey, Quantity>,
        /// The runner's variables: text, or a `secret_key!`, `config_map_key!` or `pod_field!`.
        env: Env,
        /// Secrets whose every key becomes a variable.
        env_from: List<Ref<Secret>>,
        /// The pod's volumes, by name. One named `work` holds the jobs' files in Docker and Kubernetes mode.
        volumes: Map<Name, Volume>,
        /// The volumes to mount in the runner, by path: `[("/tools", "tools")]`.
        mounts: Mounts,
        /// A volume and its mount in one: `[("/home/runner/.cache", claim!(name = "build-cache"))]`.
        caches: Map<AbsolutePath, Volume>,
        /// Where `setup-node` and its like keep the tools that they download:
        /// `claim!(name = "tools", size = "50Gi")`.
        tool_cache: Volume,
        /// Gives jobs a Docker daemon.
        docker: Docker,
        /// Gives jobs a BuildKit daemon, to build images with no privileged container.
        buildkit: BuildKit,
        /// Runs jobs' containers as pods.
        kubernetes: Kubernetes,
        /// Containers that run before the runner.
        init_containers: List<Container>,
        /// Containers that run beside the runner.
        sidecars: List<Container>,
        /// A Bash script, or on Windows a PowerShell one, that runs before each job. If it fails, so does
        /// the job.
        job_started_hook: Text,
        /// The same, after each job.
        job_completed_hook: Text,
        /// How long a runner's pod may live, idle time included, such as `"2h"`.
        deadline: Duration,
        /// The labels of the nodes that its runners may use.
        node_selector: NodeLabels,
        /// The taints that its runners tolerate: `["dedicated=ci:NoSchedule"]`.
        tolerations: List<Toleration>,
        /// Nodes to require, exclude or prefer.
        affinity: Affinity,
        /// `true` runs it only on spot nodes, and `false` never. It knows the labels of Karpenter, EKS,
        /// GKE and AKS.
        spot: bool,
        /// Node labels over whose values its runners are spread where possible:
        /// `["topology.kubernetes.io/zone"]`.
        spread: List<LabelKey>,
        /// The PriorityClass of its pods.
        priority_class: ObjectName,
        /// The RuntimeClass of its pods.
        runtime_class: ObjectName,
        /// `false` tells the Cluster Autoscaler and Karpenter not to evict its pods, idle ones
        /// included. A node drain still does.
        evictable: bool,
        /// A service account in its namespace, which must exist unless the pool has an `identity`.
        /// Default: the chart's. Either gets only the rights that Kubernetes mode needs.
        service_account: ObjectName,
        /// Who its jobs are to a cloud: an `aws_identity!`, a `gcp_identity!` or an `azure_identity!`.
        identity: Identity,
        /// Keeps its jobs from the cluster and the metadata address: `network_policy!()`.
        network_policy: NetworkPolicy,
        /// `true` gives its namespace a quota: what the pools there need at their maximum.
        quota: bool,
        /// What the runner container may do.
        security_context: SecurityContext,
        /// What the pod's containers run as.
        pod_security_context: PodSecurityContext,
        /// The Pod Security level that its namespace enforces. Its pods are checked against it, and get
        /// the settings that `Restricted` demands. The namespace is not labelled.
        pod_security: PodSecurity,
        /// Labels on its pods.
        pod_labels: Map<LabelKey, LabelValue>,
        /// Annotations on its pods.
        pod_annotations: Map<LabelKey, Text>,
        /// The proxy to reach GitHub through.
        proxy: Proxy,
        /// The certificate of a private CA, for the controller, the listener, the runner, its daemons and
        /// its jobs to trust.
        ca_certificate: ConfigMapKey,
        /// Where its listener runs, and its size.
        listener: Listener,
        /// Delivers it through a chart of your own. Default: ARC's chart and a values file.
        wrapper_chart: WrapperChart,
        /// Further sources of its Application, after its chart: `[directory!(path = "pools/extras")]`.
        extra_sources: List<Source>,
        /// The ApplicationSet that delivers it, or `standalone`. Default: `github-runners`.
        set: PoolSet,
        /// The Helm release. Default: `name`.
        release_name: Name,
    }
}

text! {
    /// A DNS label of at most 45 characters, which YAML does not read as a number or a boolean.
    PoolName => |text| check_name(text, 45, "ARC's chart").and_then(|()| unquoted(text));
    /// The name of a runner group on GitHub.
    RunnerGroup => unquoted;
    /// A label for `runs-on`, of 1 to 255 bytes.
    RunnerLabel => runner_label;
}

fn unquoted(text: &str) -> Checked {
    if reads_as_plain_text(text) {
        return Ok(());
    }
    invalid(
        format!(
            "ARC's chart prints {text:?} without quotes, so YAML would read something else and the scale set would be refused or misnamed"
        ),
        "choose a name that starts with a letter, is not a word like `no` or `true`, and has no `: ` or ` #`",
    )
}

fn runner_label(text: &str) -> Checked {
    if text.trim() != text || text.contains(char::is_control) {
        return invalid(
            format!("no `runs-on` would match the label {text:?}"),
            "remove its line breaks and the spaces around it",
        );
    }
    if (1..=255).contains(&text.len()) {
        return Ok(());
    }
    invalid(
        format!(
            "this label has {} bytes, so ARC's chart would fail to render",
            text.len()
        ),
        "use 1 to 255 bytes",
    )
}
