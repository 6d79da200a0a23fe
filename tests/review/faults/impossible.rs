//! Mistakes that no field can say, because the output is derived.

use argosmith::prelude::*;
use argosmith_model::Value;
use argosmith_tests::{Checked, ci, fleet};

use crate::support::{edge, pool};

const HOOK_TEMPLATE: &str = "ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE";

fn values(checked: &Checked) -> Value {
    checked.yaml("ci/values/ci/linux.yaml")
}

fn runner(values: &Value) -> &Value {
    values["template"]["spec"]["containers"].named("runner")
}

fn settings(checked: &Checked) -> Value {
    checked.yaml("ci/install/argocd-cm.yaml")
}

fn has_option(application: &Value, option: &str) -> bool {
    application["spec"]["syncPolicy"]["syncOptions"]
        .items()
        .iter()
        .any(|one| *one == option)
}

fn terraform(checked: &Checked) -> String {
    let files = checked
        .tree()
        .into_iter()
        .filter(|(path, _)| path.ends_with(".tf"));
    files.map(|(_, text)| text).collect()
}

fn by_terraform() -> Checked {
    fleet![cluster!(
        argocd = argocd!(install = Install::Terraform),
        ..ci()
    )]
    .clean()
}

fn in_kubernetes() -> RunnerPool {
    let mode = kubernetes!(
        require_job_container = true,
        work = ephemeral_claim!(size = "10Gi")
    );
    runner_pool!(kubernetes = mode, memory = "8Gi", ..pool("linux"))
}

#[test]
fn the_runner_container_is_always_whole() {
    let values = values(&fleet![runner_pool!(cpu = "2", ..pool("linux"))].clean());
    assert_eq!(runner(&values)["command"][0], "/home/runner/run.sh");
    assert_eq!(
        runner(&values)["image"],
        "ghcr.io/actions/actions-runner:2.330.0"
    );
}

#[test]
fn docker_is_written_out_without_the_charts_mode() {
    let values = values(
        &fleet![runner_pool!(
            docker = docker!(image = "docker:28-dind"),
            ..pool("linux")
        )]
        .clean(),
    );
    assert!(values["containerMode"].is_null());
    assert!(values["template"].to_string().contains("docker:28-dind"));
}

#[test]
fn a_work_claim_comes_with_a_group_that_can_write_it() {
    let values = values(&fleet![in_kubernetes()].clean());
    assert!(
        values["template"]["spec"]["securityContext"]["fsGroup"]
            .as_i64()
            .is_some()
    );
}

#[test]
fn a_pools_size_goes_to_whichever_pod_runs_the_job() {
    let checked = fleet![in_kubernetes()].clean();
    let own = values(&checked);
    assert!(!runner(&own)["env"].named(HOOK_TEMPLATE).is_null());
    // The job's pod follows the runner to its node, where only the runner can hold room.
    assert_eq!(runner(&own)["resources"]["requests"]["memory"], "8Gi");

    let apart = kubernetes!(work = unset);
    let checked = fleet![runner_pool!(kubernetes = apart, ..in_kubernetes())].clean();
    assert!(runner(&values(&checked))["resources"].is_null());
    assert!(
        checked
            .tree()
            .values()
            .any(|text| text.contains("$job") && text.contains("8Gi"))
    );

    let plain = values(&fleet![runner_pool!(kubernetes = unset, ..in_kubernetes())].clean());
    assert_eq!(runner(&plain)["resources"]["requests"]["memory"], "8Gi");
}

#[test]
fn one_switch_turns_on_both_sides_of_metrics() {
    let checked = fleet![
        cluster!(arc = arc!(version = "0.11.0", metrics = true), ..ci()),
        pool("linux")
    ]
    .clean();
    assert!(checked.yaml("ci/values/ci/arc-controller.yaml")["metrics"].is_map());
    assert!(values(&checked)["listenerMetrics"].is_map());
}

#[test]
fn a_pool_names_the_account_that_its_controller_has() {
    let arc = arc!(
        version = "0.14.2",
        release_name = "runners",
        namespace = "system"
    );
    let checked = fleet![cluster!(arc = arc, ..ci()), pool("linux")].clean();
    let account = &values(&checked)["controllerServiceAccount"];
    assert_eq!(account["name"], "runners-gha-rs-controller");
    assert_eq!(account["namespace"], "system");
    assert_eq!(
        checked.yaml("ci/values/ci/arc-controller.yaml")["serviceAccount"]["name"],
        account["name"]
    );
}

#[test]
fn listeners_are_never_claimed_by_argo_cd() {
    let by_default = settings(&fleet![pool("linux")].clean());
    let method = &by_default["data"]["application.resourceTrackingMethod"];
    assert!(method.is_null() || *method == "annotation");

    let by_label = argocd!(settings = settings!(tracking = Tracking::Label));
    let checked = fleet![cluster!(argocd = by_label, ..ci()), pool("linux")].clean();
    let excluded = &checked.yaml("ci/values/ci/arc-controller.yaml")["flags"]["excludeLabelPropagationPrefixes"];
    assert!(
        excluded
            .items()
            .contains(&settings(&checked)["data"]["application.instanceLabelKey"]),
        "{excluded}"
    );
}

#[test]
fn a_scale_set_is_deleted_before_its_permissions() {
    let values = values(&fleet![pool("linux")].clean());
    assert_eq!(
        values["resourceMeta"]["autoscalingRunnerSet"]["annotations"]["argocd.argoproj.io/sync-wave"],
        "1"
    );
}

#[test]
fn a_pools_set_defines_every_parameter_for_every_element() {
    let labelled = runner_pool!(
        app_labels = [("team", "web")],
        sync = sync!(prune = false),
        ..pool("web")
    );
    let set = fleet![pool("linux"), labelled]
        .clean()
        .yaml("ci/argocd/applicationsets/github-runners.yaml");
    assert_eq!(set["spec"]["goTemplateOptions"][0], "missingkey=error");
    let expansion = argosmith_argocd::expand(&set, &argosmith_argocd::Nowhere);
    assert_eq!(
        (expansion.applications.len(), expansion.problems),
        (2, vec![])
    );
}

#[test]
fn an_ignored_field_is_also_left_alone_by_a_sync() {
    let ignored = ignore_difference!(kind = "ServiceAccount", json_pointers = ["/secrets"]);
    let checked = fleet![runner_pool!(
        ignore_differences = [ignored],
        ..pool("linux")
    )]
    .clean();
    assert!(has_option(
        checked.application("linux"),
        "RespectIgnoreDifferences=true"
    ));
}

#[test]
fn a_wildcard_health_check_goes_in_the_combined_key() {
    let data = &settings(
        &fleet![health_check!(
            group = "*.example.com",
            kind = "*",
            shipped = ShippedCheck::Ready
        )]
        .clean(),
    )["data"];
    assert!(data.entries().iter().all(|(key, _)| !key.contains('*')));
    let combined = argosmith_yaml::read(data["resource.customizations"].text()).unwrap();
    assert!(!combined[0]["*.example.com/*"]["health.lua"].is_null());
}

#[test]
fn argo_cds_own_objects_carry_their_labels_and_namespace() {
    let remote = cluster!(
        server = "https://edge.example.com",
        auth = Auth::Gcp,
        ..edge("edge")
    );
    let checked = fleet![
        cluster!(argocd = argocd!(namespace = "gitops"), ..ci()),
        remote
    ]
    .clean();
    let secret = &checked
        .plan
        .deployment
        .objects_of("Secret")
        .next()
        .unwrap()
        .object["metadata"];
    assert_eq!(
        secret["labels"]["argocd.argoproj.io/secret-type"],
        "cluster"
    );
    assert_eq!(secret["namespace"], "gitops");
    assert_eq!(
        settings(&checked)["metadata"]["labels"]["app.kubernetes.io/part-of"],
        "argocd"
    );
    assert_eq!(settings(&checked)["metadata"]["namespace"], "gitops");
}

#[test]
fn a_fleet_with_pools_has_a_health_check_for_them() {
    let data = &settings(&fleet![pool("linux")].clean())["data"];
    assert!(
        !data["resource.customizations.health.actions.github.com_AutoscalingRunnerSet"].is_null()
    );
}

#[test]
fn terraform_applies_the_root_after_the_crds_without_planning_against_them() {
    let module = terraform(&by_terraform());
    let root = module
        .split_once("resource \"kubectl_manifest\" \"root\" {")
        .unwrap()
        .1;
    assert!(root.contains("time_sleep.crds") && !root.contains("count"));
    assert!(!module.contains("resource \"kubernetes_manifest\""));
}

#[test]
fn terraform_takes_a_cluster_and_pins_its_providers() {
    let module = terraform(&by_terraform());
    assert!(module.contains("var.kubeconfig_path") && module.contains("var.wait_for_pods"));
    let mut resources = module
        .lines()
        .filter_map(|line| line.strip_prefix("resource \""));
    assert!(resources.all(|kind| {
        ["helm_", "kube", "time_"]
            .iter()
            .any(|provider| kind.starts_with(provider))
    }));
    let helm = module.split_once("\"hashicorp/helm\"").unwrap().1;
    assert!(helm.trim_start().starts_with("version = \"3.") && module.contains("kubernetes = {"));
}

#[test]
fn a_namespace_has_one_owner() {
    let checked = fleet![pool("linux")].clean();
    assert!(terraform(&checked).contains("\"arc-runners\""));
    assert!(!has_option(
        checked.application("linux"),
        "CreateNamespace=true"
    ));
}

#[test]
fn one_deletion_policy_writes_the_set_and_the_finalizer() {
    let checked = fleet![runner_pool!(deletion = Deletion::Keep, ..pool("linux"))].clean();
    let set = checked.yaml("ci/argocd/applicationsets/github-runners.yaml");
    assert_eq!(
        set["spec"]["syncPolicy"]["preserveResourcesOnDeletion"],
        true
    );
    assert!(set["spec"]["template"]["metadata"]["finalizers"].is_null());
}

#[test]
fn the_chart_is_given_each_setting_as_a_string() {
    let numeric =
        argocd!(values = values!({"configs": {"cm": {"server.maxPodLogsToRender": 20000000}}}));
    let values = fleet![cluster!(argocd = numeric, ..ci())]
        .clean()
        .yaml("ci/install/values.yaml");
    assert_eq!(
        values["configs"]["cm"]["server.maxPodLogsToRender"],
        "20000000"
    );
}
