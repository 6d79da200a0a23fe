//! What the typed fields become.

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{ci, fleet};

use crate::{linux, names, objects, on_arc, says, values, yaml};

fn pod(cluster: Cluster, pool: RunnerPool) -> Value {
    values(&fleet![cluster, pool].clean())["template"]["spec"].clone()
}

#[test]
fn docker_without_settings_is_the_charts_own_mode() {
    let values = values(&fleet![runner_pool!(docker = docker!(), ..linux())].clean());
    assert_eq!(values["containerMode"], yaml("type: dind"));
    assert!(values["template"]["spec"]["initContainers"].is_null());
}

#[test]
fn the_daemon_is_a_native_sidecar_where_the_chart_would_make_one() {
    let pool = || runner_pool!(docker = docker!(mtu = 1450), ..linux());
    assert_eq!(
        names(&pod(ci(), pool())["initContainers"]),
        ["init-dind-externals", "dind"]
    );
    for cluster in [
        on_arc("0.11.0"),
        cluster!(kubernetes_version = "1.28.9", ..ci()),
    ] {
        let pod = pod(cluster, pool());
        assert_eq!(names(&pod["containers"]), ["runner", "dind"]);
        assert!(pod["containers"][1]["restartPolicy"].is_null());
    }
}

#[test]
fn an_old_daemon_gets_no_flag_that_it_would_die_on() {
    let flags = |image: &str| {
        let pod = pod(
            ci(),
            runner_pool!(docker = docker!(image = image, mtu = 1400), ..linux()),
        );
        pod["initContainers"].named("dind")["args"].to_string()
    };
    assert!(flags("docker:24-dind").contains("com.docker.network.driver.mtu=1400"));
    assert!(flags("docker:20.10-dind").ends_with(r#""--mtu=1400"]"#));
}

#[test]
fn the_daemon_stays_root_and_gets_the_proxy() {
    let pool = runner_pool!(
        docker = docker!(),
        proxy = proxy!(https = "http://proxy:3128", no_proxy = ["10.96.0.0/12"]),
        pod_security_context = pod_security_context!(run_as_user = 1001),
        ..linux()
    );
    let pod = pod(ci(), pool);
    let daemon = pod["initContainers"].named("dind");
    assert_eq!(daemon["securityContext"]["runAsUser"], 0);
    assert_eq!(
        daemon["env"].named("HTTPS_PROXY")["value"],
        "http://proxy:3128"
    );
}

#[test]
fn what_the_user_wrote_outranks_what_docker_adds() {
    let pool = runner_pool!(
        docker = docker!(mtu = 1450),
        env = [("DOCKER_HOST", "tcp://builder:2375")],
        volumes = [("work", ephemeral_claim!(size = "5Gi"))],
        ..linux()
    );
    let pod = pod(ci(), pool);
    assert_eq!(
        pod["containers"][0]["env"].named("DOCKER_HOST")["value"],
        "tcp://builder:2375"
    );
    assert_eq!(
        names(&pod["volumes"]),
        ["work", "dind-sock", "dind-externals"]
    );
    assert_eq!(pod["securityContext"]["fsGroup"], 123);
}

#[test]
fn in_kubernetes_mode_the_size_goes_to_the_job() {
    let mode = |required: bool| kubernetes!(require_job_container = required);
    let checked = fleet![runner_pool!(
        memory = "8Gi",
        gpus = 1,
        kubernetes = mode(true),
        ..linux()
    )]
    .clean();
    let config_map = &objects(&checked, "linux/job-pod.yaml")[0];
    let job = yaml(config_map["data"]["template.yaml"].text());
    let size = yaml("{requests: {memory: 8Gi}, limits: {nvidia.com/gpu: 1}}");
    assert_eq!(job["spec"]["containers"].named("$job")["resources"], size);
    let values = values(&checked);
    let (spec, runner) = (
        &values["template"]["spec"],
        &values["template"]["spec"]["containers"][0],
    );
    assert!(runner["resources"].is_null());
    assert_eq!(
        spec["volumes"].named("job-pod")["configMap"]["name"],
        config_map["metadata"]["name"]
    );
    let path = format!(
        "{}/template.yaml",
        runner["volumeMounts"].named("job-pod")["mountPath"].text()
    );
    assert_eq!(
        runner["env"].named("ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE")["value"],
        path.as_str()
    );
    assert_eq!(
        checked.application("linux")["spec"]["sources"][2]["path"],
        "manifests/ci/rendered/ci/linux"
    );

    let either = pod(
        ci(),
        runner_pool!(
            memory = "8Gi",
            gpus = 1,
            kubernetes = mode(false),
            ..linux()
        ),
    );
    assert_eq!(
        either["containers"][0]["resources"],
        yaml("requests: {memory: 8Gi}")
    );
    assert_eq!(
        either["containers"][0]["env"].named("ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER")["value"],
        "false"
    );
}

#[test]
fn kubernetes_mode_demands_a_choice_about_job_containers() {
    says(
        fleet![runner_pool!(kubernetes = kubernetes!(), ..linux())].check(),
        "missing-field",
        "require_job_container",
    );
}

#[test]
fn a_feature_that_the_version_lacks_names_the_version() {
    let no_volume = runner_pool!(
        kubernetes = kubernetes!(require_job_container = true),
        ..linux()
    );
    says(
        fleet![on_arc("0.12.1"), no_volume].check(),
        "arc-too-old",
        "needs ARC 0.13.0",
    );
    says(
        fleet![on_arc("0.13.1"), runner_pool!(labels = ["a"], ..linux())].check(),
        "arc-too-old",
        "needs ARC 0.14.0",
    );
}

#[test]
fn an_old_or_unknown_version_generates_with_a_warning() {
    for version in ["0.9.3", "0.16.0"] {
        let checked = fleet![on_arc(version), linux()].check();
        checked.only("unknown-arc-version");
        assert_eq!(values(&checked)["runnerScaleSetName"], "linux");
    }
    fleet![on_arc("0.14.3"), linux()].clean();
}

#[test]
fn one_switch_gives_metrics_on_each_version() {
    for (version, lists_them) in [("0.11.0", true), ("0.12.1", false)] {
        let checked = fleet![
            cluster!(arc = arc!(version = version, metrics = true), ..ci()),
            linux()
        ]
        .clean();
        assert_eq!(
            checked.yaml("ci/values/ci/arc-controller.yaml")["metrics"]["listenerAddr"],
            ":8080"
        );
        assert_eq!(values(&checked)["listenerMetrics"].is_map(), lists_them);
    }
}

#[test]
fn label_tracking_keeps_argo_cd_off_the_listener() {
    let argocd = argocd!(settings = settings!(tracking = Tracking::Label));
    let checked = fleet![cluster!(argocd = argocd, ..ci()), linux()].clean();
    let flags = &checked.yaml("ci/values/ci/arc-controller.yaml")["flags"];
    assert_eq!(
        flags["excludeLabelPropagationPrefixes"],
        yaml("[argocd.argoproj.io/instance]")
    );
}

#[test]
fn a_controller_that_is_managed_elsewhere_still_gives_its_account() {
    let arc = arc!(
        external = true,
        namespace = "arc",
        service_account = "manager"
    );
    let checked = fleet![cluster!(arc = arc, ..ci()), linux()].clean();
    assert_eq!(
        values(&checked)["controllerServiceAccount"],
        yaml("{namespace: arc, name: manager}")
    );
    assert!(
        checked
            .tree()
            .keys()
            .all(|path| !path.contains("arc-controller"))
    );
}

#[test]
fn a_hook_saved_on_windows_runs() {
    let checked = fleet![runner_pool!(
        job_completed_hook = "\u{feff}set -e\r\nrm -r x\r\n",
        ..linux()
    )]
    .clean();
    assert_eq!(
        objects(&checked, "linux/job-hooks.yaml")[0]["data"]["completed.sh"],
        "set -e\nrm -r x\n"
    );
}

#[test]
fn a_name_that_the_chart_would_turn_into_a_number_is_refused() {
    says(
        fleet![runner_pool!(service_account = "123", ..linux())].check(),
        "invalid-value",
        "without quotes",
    );
    says(
        fleet![runner_pool!(namespace = "no", ..linux())].check(),
        "invalid-value",
        "without quotes",
    );
}

#[test]
fn text_that_the_chart_would_garble_is_refused_or_kept_from_it() {
    says(
        fleet![runner_pool!(env = [("A", "a\u{7f}")], ..linux())].check(),
        "control-character",
        "U+007F",
    );
    let mode = |text: &str| {
        values(
            &fleet![runner_pool!(
                env = [("A", text)],
                docker = docker!(),
                ..linux()
            )]
            .clean(),
        )["containerMode"]
            .is_map()
    };
    assert_eq!(["a ", "a\nb\n", "a\n\n"].map(mode), [true, true, false]);
}

fn wrapped(dependency: &str) -> argosmith_tests::Checked {
    let cluster = cluster!(argocd = argocd!(folder = "infra"), ..ci());
    let pool = runner_pool!(
        wrapper_chart = wrapper_chart!(path = "/charts/runners/"),
        ..linux()
    );
    let chart =
        format!("name: runners\ndependencies:\n- {{name: gha-runner-scale-set, {dependency}}}");
    fleet![cluster, pool]
        .file("../charts/runners/Chart.yaml", &chart)
        .check()
}

#[test]
fn a_wrapper_is_found_from_the_workspace_like_any_source() {
    let at = |path| {
        let cluster = cluster!(argocd = argocd!(folder = "infra"), ..ci());
        let pool = runner_pool!(wrapper_chart = wrapper_chart!(path), ..linux());
        let chart = "dependencies: [{name: gha-runner-scale-set, version: 0.14.2}]";
        fleet![cluster, pool].file("runners/Chart.yaml", chart)
    };
    let checked = at("runners").clean();
    let source = &checked.application("linux")["spec"]["source"];
    assert_eq!(source["path"], "infra/runners");
    at("../../runners").check().only("invalid-value");
}

#[test]
fn a_wrapper_takes_nested_values_from_a_path_relative_to_itself() {
    let checked = wrapped("alias: arc, version: ~0.14.0");
    assert_eq!(values(&checked)["arc"]["runnerScaleSetName"], "linux");
    let files = &checked.application("linux")["spec"]["source"]["helm"]["valueFiles"];
    assert_eq!(files[0], "../../infra/manifests/ci/values/ci/linux.yaml");
    assert!(values(&wrapped("version: 0.14.x"))["gha-runner-scale-set"].is_map());
}

#[test]
fn a_wrapper_of_another_version_is_refused_at_its_line() {
    for version in ["0.13.1", "'>=0.14.0'", "'*'"] {
        says(
            wrapped(&format!("version: {version}")),
            "arc-version-skew",
            "Chart.yaml:3",
        );
    }
}
