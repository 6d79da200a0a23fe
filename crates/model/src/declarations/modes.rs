//! How jobs run containers: with a Docker daemon in the pod, or as pods of their own.

use super::container::{Container, Env, Resources};
use super::volume::{EphemeralClaim, Mounts, Volume};
use crate::{Image, Int, List, ObjectName, Patches, Text, Url};

sized_kind! {
    /// A privileged Docker daemon in each runner's pod. `docker!()` is the chart's own `dind` mode;
    /// with any field set, the whole pod is written out, since that mode takes no settings.
    block Docker = docker {
        /// The daemon's image. Default: `docker:dind`, or `docker:dind-rootless`.
        image: Image,
        /// `true` runs the daemon as the runner's user, in a container that is still privileged. Default:
        /// whether the tag of `image` says `rootless`.
        rootless: bool,
        /// The MTU of Docker's networks. Set it to the pod network's if that is below 1500.
        mtu: Int<68, 65535>,
        /// Mirrors to try before Docker Hub.
        registry_mirrors: List<Url>,
        /// Further flags for `dockerd`.
        args: List<Text>,
        /// The volume for images and layers, which no two daemons can share.
        storage: Volume,
        /// The daemon's variables. It is given the pool's `proxy` and `ca_certificate` by itself.
        env: Env,
        /// The pool's volumes to mount in the daemon. `docker run -v` sees only these and the work
        /// folder.
        mounts: Mounts,
        /// A daemon that you define in full, in place of every other field. Nothing is added to the
        /// pod for it, so the pool must set `DOCKER_HOST` and share what it needs.
        daemon: Container,
    }
}

sized_kind! {
    /// A rootless BuildKit daemon in each runner's pod, at `BUILDKIT_HOST`. It is not privileged, but
    /// runs without seccomp and AppArmor profiles, which the baseline Pod Security level refuses.
    block BuildKit = buildkit {
        /// A rootless image of BuildKit. Default: `moby/buildkit:rootless`.
        image: Image,
        /// Mirrors to try before Docker Hub.
        registry_mirrors: List<Url>,
        /// Further flags for `buildkitd`.
        args: List<Text>,
        /// The volume for its cache, which no two daemons can share. Default: `empty_dir!()`.
        storage: Volume,
        /// The daemon's variables. It is given the pool's `proxy` and `ca_certificate` by itself.
        env: Env,
    }
}

kind! {
    /// Kubernetes mode: a job's containers run in a pod of their own, with no privileged daemon.
    ///
    /// The pool's `cpu`, `memory`, `ephemeral_storage`, `gpus` and their limits describe the job, so
    /// they go to that pod, as do its caches, identity, labels, annotations, security contexts,
    /// pull secrets, proxy, CA and what steers it to a node.
    block Kubernetes = kubernetes {
        /// `true` refuses a job that names no `container`. `false` runs it in the runner, where it can
        /// use the runner's right to create pods and read the namespace's Secrets.
        require_job_container: bool [required],
        /// The work folder that the runner shares with the job's pod. With neither this nor a volume
        /// named `work`, files are copied between the two, which needs ARC 0.13.
        work: EphemeralClaim,
        /// The size of the runner itself. By default it has none if every job is in a container, and
        /// the job's size otherwise. With `work` it also makes the job's requests, to hold room on its node.
        runner: Resources,
        /// The service account of the job's pod.
        job_service_account: ObjectName,
        /// The variables of the job's container. The pool's `env` reaches only the runner.
        job_env: Env,
        /// `true` adds nothing to the chart's own mode: no template for the job's pod, and no Role for a
        /// `service_account`. It is for a pool that brings its own, as an imported one does.
        chart_only: bool,
        /// Patches the template of the job's pod, whose main container is named `$job`.
        job_patch: Patches,
    }
}
