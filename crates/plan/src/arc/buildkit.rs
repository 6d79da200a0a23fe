//! A rootless BuildKit daemon in the runner's pod.

use argosmith_model::arc::BuildKit;
use argosmith_model::{Kind, Value, object};

use super::container::{self, mount, offer, variable};
use super::pod::Pod;
use super::volume;

/// The user and the group of the rootless image, which works as no other.
pub(super) const USER: i64 = 1000;
/// The pod's own loopback, since the daemon and the runner are different users.
const ADDRESS: &str = "tcp://127.0.0.1:1234";
const NAME: &str = "buildkit";
const STORAGE: &str = "buildkit-storage";

pub(super) fn add(pod: &mut Pod<'_>, buildkit: &BuildKit) {
    let host = || variable("BUILDKIT_HOST", ADDRESS);
    offer(&mut pod.env, host());
    pod.volumes.push(match buildkit.storage.get() {
        Some(storage) => volume::volume(STORAGE, storage, buildkit.storage.origin()),
        None => volume::empty(STORAGE),
    });
    let mut env = container::env(&buildkit.env);
    offer(&mut env, host());
    let mut mounts = vec![mount(STORAGE, "/home/user/.local/share/buildkit")];
    pod.connect_daemon(&mut env, &mut mounts);
    let mut flags = vec![
        Value::from(format!("--addr={ADDRESS}")),
        // A sandbox for each step would need a privileged container.
        "--oci-worker-no-process-sandbox".into(),
    ];
    let mirrors = pod.mirrors(&buildkit.registry_mirrors);
    if !mirrors.is_empty() {
        let file = ("buildkitd.toml", configuration(&mirrors));
        let settings = pod.add_config_map(NAME, None, vec![file]);
        flags.push(format!("--config={}/buildkitd.toml", settings["mountPath"].text()).into());
        mounts.push(settings);
    }
    flags.extend(buildkit.args.items().iter().map(Value::from));
    let unconfined = object! { "type": Value::from("Unconfined").at(buildkit.origin()) };
    let has_field = pod.kubernetes_version.is_none_or(|it| it >= (1, 30, 0));
    if !has_field {
        let key = format!("container.apparmor.security.beta.kubernetes.io/{NAME}");
        pod.annotations.set(&key, "unconfined");
    }
    let daemon = object! {
        "name": NAME,
        "image": buildkit.image.value().or("moby/buildkit:rootless"),
        "args": flags,
        "env": env,
        "resources": container::resources(buildkit),
        "securityContext": object! {
            "runAsUser": USER,
            "runAsGroup": USER,
            "seccompProfile": &unconfined,
            "appArmorProfile": has_field.then_some(&unconfined),
        },
    };
    pod.add_daemon(daemon, ["buildctl", "debug", "workers"].into(), mounts);
}

/// BuildKit takes a mirror without its scheme, and is told apart which ones have no TLS.
fn configuration(mirrors: &[String]) -> String {
    let bare = |url: &String| {
        let place = url.split_once("://").map_or(&**url, |(_, place)| place);
        // JSON's strings are TOML's too.
        Value::from(place.trim_end_matches('/')).to_string()
    };
    let names = Vec::from_iter(mirrors.iter().map(bare));
    let mut text = format!(
        "[registry.\"docker.io\"]\nmirrors = [{}]\n",
        names.join(", ")
    );
    for url in mirrors.iter().filter(|url| url.starts_with("http://")) {
        let host = Value::from(url.split('/').nth(2));
        let table = format!("\n[registry.{host}]\nhttp = true\n");
        if !text.contains(&table) {
            text += &table;
        }
    }
    text
}
