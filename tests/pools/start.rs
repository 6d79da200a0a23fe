//! What a runner needs to start, by its image and its `run.sh`.

use argosmith::prelude::*;
use argosmith_tests::{fleet, github};

use crate::{linux, names, objects, pod_of, says, values, yaml};

const OWN_IMAGE: &str = "registry.acme.example/runner:2.336.0";

#[test]
fn a_user_that_must_not_be_root_gets_its_number() {
    let context = pod_security_context!(run_as_non_root = true);
    let pod = pod_of(runner_pool!(
        pod_security_context = &context,
        docker = docker!(),
        ..linux()
    ));
    for container in [&pod["containers"][0], &pod["initContainers"][0]] {
        assert_eq!(container["securityContext"], yaml("runAsUser: 1001"));
    }
    let own = runner_pool!(image = OWN_IMAGE, pod_security_context = context, ..linux());
    says(fleet![own].check(), "unproven-user", "1001");
}

#[test]
fn the_restricted_level_supplies_what_it_demands() {
    let sidecar = container!(name = "cache", image = "acme/cache:1");
    let pool = runner_pool!(
        pod_security = PodSecurity::Restricted,
        sidecars = [sidecar],
        ..linux()
    );
    let context = &pod_of(pool.clone())["containers"][1]["securityContext"];
    assert_eq!(
        *context,
        yaml("{allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}")
    );
    for (refused, cause) in [
        (
            runner_pool!(
                security_context = security_context!(allow_privilege_escalation = true),
                ..pool.clone()
            ),
            "lacks",
        ),
        (
            runner_pool!(buildkit = buildkit!(), ..pool.clone()),
            "Unconfined",
        ),
        (
            runner_pool!(
                kubernetes = kubernetes!(require_job_container = true),
                ..pool
            ),
            "without a work volume",
        ),
    ] {
        says(fleet![refused].check(), "pod-security", cause);
    }
}

#[test]
fn a_certificate_is_trusted_where_run_sh_could_not_install_it() {
    let with = |key: &str, context: Option<SecurityContext>| {
        let ca = config_map_key!(config_map = "ca", key = key);
        pod_of(runner_pool!(
            ca_certificate = ca,
            security_context = context,
            ..linux()
        ))
    };
    assert!(with("ca.crt", None)["initContainers"].is_null());
    for pod in [
        with("ca.pem", None),
        with(
            "ca.crt",
            Some(security_context!(allow_privilege_escalation = false)),
        ),
        with(
            "ca.crt",
            Some(security_context!(drop_capabilities = ["ALL"])),
        ),
        with("ca.crt", Some(security_context!(run_as_user = 2000))),
    ] {
        let (env, script) = (
            &pod["containers"][0]["env"],
            &pod["initContainers"][0]["command"][2],
        );
        assert!(
            script
                .text()
                .ends_with(env.named("SSL_CERT_FILE")["value"].as_str().unwrap())
        );
        assert_eq!(env.named("RUNNER_UPDATE_CA_CERTS")["value"], "");
    }
}

#[test]
fn the_folders_above_a_cache_stay_writable() {
    let with = |path: &str, pool: RunnerPool| {
        pod_of(runner_pool!(
            caches = [(path, claim!(name = "tools"))],
            ..pool
        ))
    };
    let pod = with("/home/runner/_work/_tool", linux());
    assert_eq!(
        pod["volumes"].named("work"),
        &yaml("{name: work, emptyDir: {}}")
    );
    assert!(pod["initContainers"].is_null());
    for pool in [linux(), runner_pool!(docker = docker!(), ..linux())] {
        let pod = with("/home/runner/_work/_tool/node", pool);
        assert_eq!(
            pod["initContainers"][0]["command"],
            yaml("[mkdir, -p, /home/runner/_work/_tool]")
        );
    }
    let mounts =
        |pool| with("/home/runner/go/pkg/mod", pool)["containers"][0]["volumeMounts"].clone();
    assert_eq!(
        names(&mounts(linux()))[1..],
        ["parent-home-runner-go", "parent-home-runner-go-pkg"]
    );
    // An empty volume could hide what another image has there.
    assert_eq!(
        mounts(runner_pool!(image = OWN_IMAGE, ..linux()))
            .items()
            .len(),
        1
    );
}

#[test]
fn a_new_volume_belongs_to_the_runners_group() {
    let with = |volume: RunnerPool| pod_of(volume)["securityContext"].clone();
    let own = runner_pool!(
        caches = [("/cache", ephemeral_claim!(size = "5Gi"))],
        ..linux()
    );
    assert_eq!(with(own), yaml("fsGroup: 123"));
    let shared = runner_pool!(tool_cache = claim!(name = "tools", size = "5Gi"), ..linux());
    assert_eq!(
        with(shared),
        yaml("{fsGroup: 123, fsGroupChangePolicy: OnRootMismatch}")
    );
    // Its files are somebody's already.
    assert!(
        with(runner_pool!(
            caches = [("/cache", claim!(name = "old"))],
            ..linux()
        ))
        .is_null()
    );
}

#[test]
fn any_user_can_reach_docker() {
    let other = security_context!(run_as_user = 2000);
    let pod = pod_of(runner_pool!(
        docker = docker!(),
        security_context = other,
        ..linux()
    ));
    assert_eq!(pod["securityContext"], yaml("supplementalGroups: [123]"));

    for docker in [
        docker!(rootless = true),
        docker!(image = "docker:28-dind-rootless"),
    ] {
        let pod = pod_of(runner_pool!(docker = docker, ..linux()));
        let (daemon, runner) = (pod["initContainers"].named("dind"), &pod["containers"][0]);
        assert_eq!(
            daemon["args"],
            yaml("[dockerd, '--host=unix:///run/user/1001/docker.sock']")
        );
        assert_eq!(daemon["securityContext"]["runAsUser"], 1001);
        assert_eq!(
            daemon["env"].named("DOCKER_HOST"),
            runner["env"].named("DOCKER_HOST")
        );
        assert_eq!(
            daemon["volumeMounts"].named("dind-sock"),
            runner["volumeMounts"].named("dind-sock")
        );
    }
}

#[test]
fn what_cannot_be_supplied_is_an_error() {
    let mode = || kubernetes!(require_job_container = true);
    let shared = || claim!(name = "shared");
    let token = || secret_key!(secret = github(), key = "github_token");
    let windows = || runner_pool!(os = Os::Windows, image = OWN_IMAGE, ..linux());
    for (rule, pool) in [
        (
            "shared-runner-state",
            runner_pool!(
                volumes = [("work", shared())],
                kubernetes = mode(),
                ..linux()
            ),
        ),
        (
            "shared-runner-state",
            runner_pool!(caches = [("/home/runner/_work", shared())], ..linux()),
        ),
        (
            "shared-runner-state",
            runner_pool!(
                docker = docker!(storage = host_path!(path = "/layers")),
                ..linux()
            ),
        ),
        (
            "shared-runner-state",
            runner_pool!(buildkit = buildkit!(storage = shared()), ..linux()),
        ),
        (
            "runner-as-root",
            runner_pool!(
                pod_security_context = pod_security_context!(run_as_user = 0),
                ..linux()
            ),
        ),
        (
            "missing-run-script",
            runner_pool!(command = ["/runner/run.sh"], ..linux()),
        ),
        (
            "missing-run-script",
            runner_pool!(
                volumes = [("home", empty_dir!())],
                mounts = [("/home", "home")],
                ..linux()
            ),
        ),
        (
            "unusable-path",
            runner_pool!(env = [("PATH", "$(PATH):/opt/bin")], ..linux()),
        ),
        (
            "runner-too-old",
            runner_pool!(
                image = "acme/runner:2.328.0-4",
                kubernetes = mode(),
                ..linux()
            ),
        ),
        (
            "exposed-credentials",
            runner_pool!(env = [("TOKEN", token())], ..linux()),
        ),
        (
            "exposed-credentials",
            runner_pool!(
                volumes = [("key", github())],
                mounts = [("/key", "key")],
                ..linux()
            ),
        ),
        (
            "exposed-credentials",
            runner_pool!(
                kubernetes = kubernetes!(job_env = [("TOKEN", token())], ..mode()),
                ..linux()
            ),
        ),
        (
            "impossible-node-label",
            runner_pool!(
                affinity = affinity!(require = [("kubernetes.io/arch", ["aarch64"])]),
                ..linux()
            ),
        ),
        (
            "impossible-node-label",
            runner_pool!(
                listener = listener!(node_selector = [("kubernetes.io/os", "Linux")]),
                ..linux()
            ),
        ),
        (
            "container-mode-mismatch",
            runner_pool!(
                docker = docker!(rootless = true, image = "docker:28-dind"),
                ..linux()
            ),
        ),
        (
            "container-mode-mismatch",
            runner_pool!(buildkit = buildkit!(), kubernetes = mode(), ..linux()),
        ),
        (
            "container-mode-mismatch",
            runner_pool!(
                cpu = "2",
                kubernetes = kubernetes!(chart_only = true, ..mode()),
                ..linux()
            ),
        ),
        (
            "container-mode-mismatch",
            runner_pool!(
                env = [("ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE", "/own/job.yaml")],
                network_policy = network_policy!(),
                kubernetes = mode(),
                ..linux()
            ),
        ),
        (
            "invalid-pod",
            runner_pool!(
                docker = docker!(),
                caches = [("/home/runner/_work", empty_dir!())],
                ..linux()
            ),
        ),
        ("invalid-pod", runner_pool!(deadline = "0s", ..linux())),
        (
            "unsupported-on-windows",
            runner_pool!(node_selector = [("kubernetes.io/os", "windows")], ..linux()),
        ),
        (
            "unsupported-on-windows",
            runner_pool!(docker = docker!(), ..windows()),
        ),
        (
            "unsupported-on-windows",
            runner_pool!(kubernetes = mode(), ..windows()),
        ),
        (
            "unsupported-on-windows",
            runner_pool!(
                security_context = security_context!(run_as_user = 1001),
                ..windows()
            ),
        ),
    ] {
        assert!(fleet![pool].check().only(rule).is_error(), "{rule}");
    }
}

#[test]
fn what_only_looks_like_that_compiles() {
    let fetch = container!(
        name = "token",
        image = "acme/token:1",
        env = [("KEY", secret_key!(secret = github(), key = "github_token"))]
    );
    for pool in [
        runner_pool!(init_containers = [fetch], ..linux()),
        runner_pool!(command = ["./run.sh"], ..linux()),
        runner_pool!(image = OWN_IMAGE, command = ["/runner/run.sh"], ..linux()),
        runner_pool!(
            image = "acme/runner:2.1.0",
            kubernetes = kubernetes!(require_job_container = true),
            ..linux()
        ),
        runner_pool!(
            runners = 0..=1,
            docker = docker!(storage = claim!(name = "layers")),
            ..linux()
        ),
    ] {
        fleet![pool].clean();
    }
}

#[test]
fn a_pool_on_windows_starts_and_runs_its_hooks_the_windows_way() {
    let pool = runner_pool!(
        image = OWN_IMAGE,
        node_selector = [("kubernetes.io/os", "windows")],
        job_started_hook = "echo hi",
        caches = [("/cache", ephemeral_claim!(size = "5Gi"))],
        ..linux()
    );
    let checked = fleet![pool].clean();
    let pod = &values(&checked)["template"]["spec"];
    let runner = &pod["containers"][0];
    assert_eq!(runner["command"], yaml("[cmd.exe, /c, run.cmd]"));
    assert_eq!(
        runner["env"][0]["value"],
        r"C:\etc\arc\job-hooks\started.ps1"
    );
    assert_eq!(
        objects(&checked, "linux/job-hooks.yaml")[0]["data"]["started.ps1"],
        "echo hi"
    );
    assert!(pod["os"]["name"] == "windows" && pod["securityContext"].is_null());
}
