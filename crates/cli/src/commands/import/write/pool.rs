//! The values of ARC's charts, as `runner_pool!` and `arc!`.

use argosmith_model::{Value, object};

use super::config::Config;
use super::pod::{self, leading, whole};
use crate::commands::import::canonical::{self, RUNNER_COMMAND};
use crate::commands::import::read::chart::Release;
use crate::commands::import::read::item::Pool;
use crate::workspace::rust::{Block, Expr};

const EXTERNALS: &str = "init-dind-externals";

/// The name under which GitHub knows a pool.
pub fn name(release: &Release) -> Value {
    let given = Some(&release.values["runnerScaleSetName"]).filter(|it| !it.text().is_empty());
    Value::from(given).or(Value::from(&release.name).at(release.values.origin))
}

/// Adds what the pool's values say.
pub fn fields(config: &mut Config, block: &mut Block, pool: &Pool) {
    let values = canonical::values(&pool.release);
    block.take("github", &values["githubConfigUrl"]);
    if let Some(secret) = config.secret(&values["githubConfigSecret"]) {
        block.set_at("credentials", secret, values["githubConfigSecret"].origin);
    }
    let fields = [
        ("runner_group", "runnerGroup"),
        ("labels", "scaleSetLabels"),
    ];
    block.take_all(&values, &fields);
    let (min, max) = (&pool.release.values["minRunners"], &values["maxRunners"]);
    let range = match (min.as_i64(), max.as_i64()) {
        (None, None) => None,
        (min, None) => Some(format!("{}..", min.unwrap_or(0))),
        (min, Some(max)) => Some(format!("{}..={max}", min.unwrap_or(0))),
    };
    if let Some(range) = range {
        block.set_at("runners", Expr::code(range), max.origin.or(min.origin));
    }

    let mut spec = values["template"]["spec"].clone();
    let mode = &values["containerMode"];
    let docker = match mode["type"].text() {
        "dind" => Some(Block::new("docker")),
        _ => take_docker(config, &mut spec, pool.has_own_docker),
    };
    let runner = spec["containers"].named("runner");
    let fields = [("image", "image"), ("image_pull_policy", "imagePullPolicy")];
    block.take_all(runner, &fields);
    if runner["command"] != Value::from([RUNNER_COMMAND]) {
        block.take("command", &runner["command"]);
    }
    let kubernetes = mode["type"].text().starts_with("kubernetes");
    if !kubernetes {
        pod::resources(block, &runner["resources"]);
    }
    pod::container_fields(config, block, runner);
    whole(block, "env_from", &runner["envFrom"], |it| {
        config
            .secret(&it["secretRef"]["name"])
            .filter(|_| it.entries().len() == 1)
    });
    pod::volumes(config, block, spec["volumes"].items());
    if let Some(docker) = docker {
        let origin = docker.fields.first().map_or(mode.origin, |it| it.origin);
        block.set_at("docker", docker, origin);
    }
    if kubernetes {
        let mut settings = kubernetes_mode(mode, runner);
        if would_gain_objects(&values) {
            settings.set("chart_only", true);
        }
        block.set_at("kubernetes", settings, mode.origin);
    }
    let init = spec["initContainers"].items();
    leading(block, "init_containers", init, |it| {
        pod::container(config, it)
    });
    let mut sidecars = spec["containers"].items().to_vec();
    sidecars.retain(|container| container["name"] != "runner");
    leading(block, "sidecars", &sidecars, |it| {
        pod::container(config, it)
    });
    pod_fields(config, block, &spec);
    let fields = [("pod_labels", "labels"), ("pod_annotations", "annotations")];
    block.take_all(&values["template"]["metadata"], &fields);
    surroundings(block, &values);
}

/// Whether `kubernetes!` would add a Role or a template for the job's pod, which the live pool lacks.
fn would_gain_objects(values: &Value) -> bool {
    let (template, spec) = (&values["template"], &values["template"]["spec"]);
    let of_pod =
        ["serviceAccountName", "securityContext", "imagePullSecrets"].map(|key| &spec[key]);
    let runner = spec["containers"].named("runner");
    let others = [
        &template["metadata"],
        &runner["securityContext"],
        &values["proxy"],
    ];
    of_pod.iter().chain(&others).any(|it| !it.is_null())
}

fn kubernetes_mode(mode: &Value, runner: &Value) -> Block {
    let required = &runner["env"].named("ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER")["value"];
    let mut block = Block::new("kubernetes").with("require_job_container", *required != "false");
    let claim = pod::claim(&mode["kubernetesModeWorkVolumeClaim"]);
    if claim.is_whole() {
        block.nest("work", claim);
    }
    // The pool's own size would go to the job's pod, which had none.
    let mut size = Block::new("resources");
    pod::resources(&mut size, &runner["resources"]);
    block.nest("runner", size);
    block
}

fn pod_fields(config: &mut Config, block: &mut Block, spec: &Value) {
    pod::placement(block, spec);
    let fields = [
        ("runtime_class", "runtimeClassName"),
        ("service_account", "serviceAccountName"),
    ];
    block.take_all(spec, &fields);
    let secrets = &spec["imagePullSecrets"];
    whole(block, "pull_secrets", secrets, |it| {
        config.secret(&it["name"])
    });
    let fields = [
        ("run_as_user", "runAsUser"),
        ("run_as_group", "runAsGroup"),
        ("run_as_non_root", "runAsNonRoot"),
        ("fs_group", "fsGroup"),
        ("supplemental_groups", "supplementalGroups"),
    ];
    let context = &spec["securityContext"];
    let mut security = Block::of("pod_security_context", context, &fields);
    security.take("seccomp", &context["seccompProfile"]["type"]);
    let work = spec["volumes"].named("work");
    let has_claim = (spec["volumes"].items().iter()).any(|it| !it["ephemeral"].is_null())
        || !work["persistentVolumeClaim"].is_null()
        || matches!(block.get("kubernetes").map(|it| &it.value),
            Some(Expr::Block(mode)) if mode.get("work").is_some());
    if has_claim && context["fsGroup"].is_null() {
        security.set("fs_group", Expr::code("unset"));
    }
    block.nest("pod_security_context", security);
    block.nest("affinity", affinity(&spec["affinity"]["nodeAffinity"]));
}

/// One required term of `In` and `NotIn` is what `affinity!` writes.
fn affinity(nodes: &Value) -> Block {
    let mut block = Block::new("affinity");
    let required = &nodes["requiredDuringSchedulingIgnoredDuringExecution"];
    let [term] = required["nodeSelectorTerms"].items() else {
        return block;
    };
    let expressions = term["matchExpressions"].items();
    if expressions
        .iter()
        .all(|it| it["operator"] == "In" || it["operator"] == "NotIn")
    {
        for (field, operator) in [("require", "In"), ("exclude", "NotIn")] {
            let matching = expressions.iter().filter(|it| it["operator"] == operator);
            let pairs = Value::map(matching.map(|it| (it["key"].text(), &it["values"])));
            block.take(field, &pairs.at(term.origin));
        }
    }
    block
}

fn surroundings(block: &mut Block, values: &Value) {
    let template = &values["listenerTemplate"];
    let mut listener = Block::new("listener");
    pod::placement(&mut listener, &template["spec"]);
    listener.take("pod_annotations", &template["metadata"]["annotations"]);
    let container = template["spec"]["containers"].named("listener");
    pod::resources(&mut listener, &container["resources"]);
    block.nest("listener", listener);

    let given = &values["proxy"];
    let mut proxy = Block::new("proxy");
    proxy.take("http", &given["http"]["url"]);
    proxy.take("https", &given["https"]["url"]);
    proxy.take("no_proxy", &given["noProxy"]);
    block.nest("proxy", proxy);
}

/// Takes a hand-written Docker daemon out of `spec`.
///
/// A pod copied from the chart's documentation becomes `docker!` with a few fields, unless that
/// has been found not to give it back. Any other daemon is kept whole.
fn take_docker(config: &mut Config, spec: &mut Value, keep_whole: bool) -> Option<Block> {
    let is_daemon = |container: &Value| {
        let words = container["command"]
            .items()
            .iter()
            .chain(container["args"].items());
        let starts_it = words.take(1).any(|word| word.text().starts_with("dockerd"));
        container["name"] != "runner" && (starts_it || container["image"].text().contains("dind"))
    };
    let (list, index) = ["containers", "initContainers"]
        .into_iter()
        .find_map(|list| {
            let is_running = |it: &Value| list == "containers" || it["restartPolicy"] == "Always";
            let mut containers = spec[list].items().iter();
            Some((
                list,
                containers.position(|it| is_daemon(it) && is_running(it))?,
            ))
        })?;
    let daemon = spec[list][index].clone();
    let mut block = Block::new("docker");
    if keep_whole || spec["initContainers"].named(EXTERNALS).is_null() {
        // A whole daemon goes right after the runner, or first among the init containers.
        if index != usize::from(list == "containers") {
            return None;
        }
        block.set_at("daemon", pod::container(config, &daemon)?, daemon.origin);
        spec.entry(list).items_mut().remove(index);
        return Some(block);
    }

    spec.entry(list).items_mut().remove(index);
    (spec.entry("initContainers").items_mut()).retain(|it| it["name"] != EXTERNALS);
    block.take("image", &daemon["image"]);
    let mut flags = daemon["args"].items().to_vec();
    let stock = ["dockerd", "--host=unix:", "--group="];
    flags.retain(|flag| !stock.iter().any(|start| flag.text().starts_with(start)));
    block.take("args", &Value::from(flags));
    pod::resources(&mut block, &daemon["resources"]);
    let mut variables = daemon["env"].clone();
    (variables.items_mut()).retain(|it| it["name"] != "DOCKER_GROUP_GID");
    pod::env(config, &mut block, &variables);
    let shared = ["work", "dind-sock", "dind-externals"];
    let mut mounts = daemon["volumeMounts"].items().to_vec();
    mounts.retain(|mount| !shared.contains(&mount["name"].text()));
    pod::mounts(&mut block, &mounts);

    let volumes = shared.map(|name| object! { "name": name, "emptyDir": object! {} });
    drop_last(spec.entry("volumes"), &volumes);
    let mut containers = spec.entry("containers").items_mut().iter_mut();
    if let Some(runner) = containers.find(|it| it["name"] == "runner") {
        let variables = [
            object! { "name": "DOCKER_HOST", "value": "unix:///var/run/docker.sock" },
            object! { "name": "RUNNER_WAIT_FOR_DOCKER_IN_SECONDS", "value": "120" },
        ];
        drop_last(runner.entry("env"), &variables);
        let mounts = [
            object! { "name": "work", "mountPath": "/home/runner/_work" },
            object! { "name": "dind-sock", "mountPath": "/var/run" },
        ];
        drop_last(runner.entry("volumeMounts"), &mounts);
    }
    Some(block)
}

/// Drops the items at the end of `list` that `docker!` would append by itself.
fn drop_last(list: &mut Value, appended: &[Value]) {
    for item in appended.iter().rev() {
        list.items_mut().pop_if(|last| last == item);
    }
}

/// Adds what the controller's values say.
pub fn controller_fields(config: &mut Config, block: &mut Block, release: &Release) {
    let values = &release.values;
    block.take("service_account", &values["serviceAccount"]["name"]);
    let fields = [
        ("replicas", "replicaCount"),
        ("pod_annotations", "podAnnotations"),
    ];
    block.take_all(values, &fields);
    let (image, tag) = (
        values["image"]["repository"].text(),
        values["image"]["tag"].text(),
    );
    if !image.is_empty() && !tag.is_empty() {
        let image = Value::from(format!("{image}:{tag}"));
        block.take("image", &image.at(values["image"].origin));
    }
    let flags = [
        ("log_level", "logLevel"),
        ("update_strategy", "updateStrategy"),
        ("watch_namespace", "watchSingleNamespace"),
        ("concurrent_reconciles", "runnerMaxConcurrentReconciles"),
    ];
    block.take_all(&values["flags"], &flags);
    if values["flags"]["logFormat"] == "json" {
        block.set("json_logs", true);
    }
    if !values["metrics"].entries().is_empty() {
        block.set("metrics", true);
    }
    let secrets = &values["imagePullSecrets"];
    whole(block, "pull_secrets", secrets, |it| {
        config.secret(&it["name"])
    });
    pod::env(config, block, &values["env"]);
    pod::placement(block, values);
    pod::resources(block, &values["resources"]);
}
