//! A Docker daemon in the runner's pod, laid out as the chart's own `dind` mode does it.

use argosmith_model::arc::Docker;
use argosmith_model::{Image, Kind, Setting, Value, object};

use super::container::{self, mount, offer, variable};
use super::pod::{HOME, Pod, TOOLS, WORK};
use super::security::{DOCKER_GROUP, RUNNER_USER};
use super::services::mirror;
use super::volume;

const STORAGE: &str = "docker-storage";

/// Whether the daemon runs as the runner's user.
pub fn is_rootless(docker: &Docker) -> bool {
    let tag = Image::parts(docker.image.text()).1;
    (docker.rootless).is(tag.is_some_and(|tag| tag.contains("rootless")))
}

pub(super) fn add(pod: &mut Pod<'_>, docker: &Docker) {
    if let Some(daemon) = docker.daemon.get() {
        let list = if daemon.keep_running.is(false) {
            &mut pod.init_containers
        } else {
            &mut pod.sidecars
        };
        return list.insert(0, container::container(daemon));
    }
    let is_rootless = is_rootless(docker);
    if !is_rootless {
        join_sockets_group(pod);
    }
    if chart_mode_suffices(pod, docker) {
        pod.mode = object! { "type": "dind" }.at(docker.origin());
        return;
    }
    let sockets = match is_rootless {
        true => format!("/run/user/{}", pod.user()),
        false => "/var/run".into(),
    };
    let host = variable("DOCKER_HOST", format!("unix://{sockets}/docker.sock"));
    offer(&mut pod.env, host.clone());
    offer(
        &mut pod.env,
        variable("RUNNER_WAIT_FOR_DOCKER_IN_SECONDS", "120"),
    );
    pod.add_work_volume();
    offer(&mut pod.mounts, mount("dind-sock", &sockets));
    offer(&mut pod.volumes, volume::empty("dind-sock"));
    offer(&mut pod.volumes, volume::empty("dind-externals"));
    let storage = docker.storage.get();
    let storage = storage.map(|it| volume::volume(STORAGE, it, docker.storage.origin()));
    pod.volumes
        .extend(storage.or_else(|| is_rootless.then(|| volume::empty(STORAGE))));
    add_daemon(pod, docker, host, &sockets);
    if is_rootless {
        add_user(pod, docker);
    }
    // Container jobs mount the runner's tools from the daemon's file system.
    let copy = [
        "cp",
        "-r",
        "/home/runner/externals/.",
        "/home/runner/tmpDir/",
    ];
    let must_prove_user =
        pod.pod_security["runAsNonRoot"] == true && pod.pod_security["runAsUser"].is_null();
    let copy = object! {
        "name": "init-dind-externals",
        "image": &pod.pool.image,
        "imagePullPolicy": &pod.pool.image_pull_policy,
        "command": copy,
        "securityContext": must_prove_user.then(|| object! { "runAsUser": pod.user() }),
        "volumeMounts": [mount("dind-externals", "/home/runner/tmpDir")],
    };
    pod.init_containers.insert(0, copy);
}

/// The socket belongs to a group of which the image makes only its own user a member.
fn join_sockets_group(pod: &mut Pod<'_>) {
    if ![0, RUNNER_USER].contains(&pod.user()) {
        let groups = pod.pod_security.entry("supplementalGroups").items_mut();
        if !groups.contains(&DOCKER_GROUP.into()) {
            groups.push(DOCKER_GROUP.into());
        }
    }
}

/// The chart's daemon takes no settings, not even those of the pool that it would need.
fn chart_mode_suffices(pod: &Pod<'_>, docker: &Docker) -> bool {
    let pool = pod.pool;
    // That mode also trims each variable, and so loses blank lines at the end of one.
    let is_trimmed = |text: &str| {
        text.contains('\n') && text.strip_suffix('\n').unwrap_or(text) != text.trim_end()
            || text == "\n"
    };
    docker.export().entries().is_empty()
        && !pod
            .env
            .iter()
            .any(|variable| is_trimmed(variable["value"].text()))
        && pod.mode.is_null()
        && pod.mirror.is_none()
        && !pool.proxy.is_set()
        && !pool.ca_certificate.is_set()
        && !pool.tool_cache.is_set()
        && !drops_root(pod)
}

fn drops_root(pod: &Pod<'_>) -> bool {
    !pod.pod_security["runAsUser"].is_null() || pod.pod_security["runAsNonRoot"] == true
}

fn image(docker: &Docker) -> Value {
    docker.image.value().or(match is_rootless(docker) {
        true => "docker:dind-rootless",
        false => "docker:dind",
    })
}

fn add_daemon(pod: &mut Pod<'_>, docker: &Docker, host: Value, sockets: &str) {
    let mut env = container::env(&docker.env);
    let mut mounts = container::mounts(&docker.mounts);
    let mut flags = vec!["dockerd".into(), format!("--host={}", host["value"].text())];
    let mut security = object! { "privileged": Value::from(true).at(docker.origin()) };
    // A container job mounts these from the daemon's file system.
    let tools = (pod.pool.tool_cache.is_set()).then_some((volume::TOOL_CACHE, TOOLS));
    let shared = [
        ("work", WORK),
        ("dind-sock", sockets),
        ("dind-externals", "/home/runner/externals"),
    ];
    for (volume, path) in shared.into_iter().chain(tools) {
        offer(&mut mounts, mount(volume, path));
    }
    if is_rootless(docker) {
        offer(&mut env, host);
        offer(&mut env, variable("HOME", HOME));
        mounts.extend([mount(STORAGE, HOME), mount("dind-etc", "/etc")]);
        security.set("runAsUser", pod.user());
        security.set("runAsGroup", pod.user());
    } else {
        offer(
            &mut env,
            variable("DOCKER_GROUP_GID", DOCKER_GROUP.to_string()),
        );
        flags.push("--group=$(DOCKER_GROUP_GID)".into());
        mounts.extend((docker.storage.get()).map(|_| mount(STORAGE, "/var/lib/docker")));
        if drops_root(pod) {
            security.set("runAsUser", 0);
            security.set("runAsNonRoot", false);
        }
    }
    pod.connect_daemon(&mut env, &mut mounts);
    flags.extend(network_flags(pod, docker));
    let own = docker.args.items().iter().map(Value::from);
    let daemon = object! {
        "name": "dind",
        "image": image(docker),
        "args": Value::list(flags.into_iter().map(Value::from).chain(own)),
        "env": env,
        "resources": container::resources(docker),
        "securityContext": security,
    };
    pod.add_daemon(daemon, ["docker", "info"].into(), mounts);
}

/// Makes the runner's user known to the rootless image, and gives it a home for its images.
///
/// Root in a job's container is the daemon's user, so as any other it could not write the job's files.
fn add_user(pod: &mut Pod<'_>, docker: &Docker) {
    let id = pod.user();
    let script = [
        "cp -a /etc/. /new/etc".to_owned(),
        "cd /new/etc".into(),
        format!("echo runner:x:{id}:{id}::{HOME}:/bin/sh >> passwd"),
        format!("echo runner:x:{id}: >> group"),
        format!("echo {id}:100000:65536 | tee -a subuid >> subgid"),
        format!("chown {id}:{id} /new/home"),
        "chmod 755 /new/etc /new/home".into(),
        "chmod g-s /new/home\n".into(),
    ];
    let container = object! {
        "name": "init-dind-rootless",
        "image": image(docker),
        "command": ["sh", "-ec", &script.join("\n")],
        "resources": container::resources(docker),
        "securityContext": object! { "runAsUser": 0, "runAsNonRoot": false },
        "volumeMounts": [mount("dind-etc", "/new/etc"), mount(STORAGE, "/new/home")],
    };
    offer(&mut pod.volumes, volume::empty("dind-etc"));
    pod.init_containers.insert(0, container);
}

fn network_flags(pod: &Pod<'_>, docker: &Docker) -> Vec<String> {
    let mut flags = Vec::new();
    if let Some(mtu) = docker.mtu.number() {
        flags.push(format!("--mtu={mtu}"));
        // That covers only the default bridge, and jobs make networks of their own. Before Docker 24
        // this flag is unknown, and the daemon would not start.
        let tag = Image::parts(docker.image.text()).1.unwrap_or_default();
        let major = tag
            .split(['.', '-'])
            .next()
            .and_then(|major| major.parse::<u32>().ok());
        if !major.is_some_and(|major| (17..24).contains(&major)) {
            flags.push(format!(
                "--default-network-opt=bridge=com.docker.network.driver.mtu={mtu}"
            ));
        }
    }
    let mirrors = pod.mirrors(&docker.registry_mirrors).into_iter();
    flags.extend(mirrors.map(|url| format!("--registry-mirror={url}")));
    let plain = pod.mirror.iter();
    flags.extend(plain.map(|host| format!("--insecure-registry={host}:{}", mirror::PORT)));
    flags
}
