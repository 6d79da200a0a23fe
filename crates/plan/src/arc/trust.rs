//! Has a pool's containers trust a private CA.

use argosmith_model::arc::{ConfigMapKey, RunnerPool};
use argosmith_model::{Value, object};

use super::container::{mount, offer, variable};
use super::pod::Pod;
use super::{security, volume};

/// The volume with the certificate, which the chart adds to the runner's pod.
pub(super) const VOLUME: &str = "github-server-tls-cert";
const FOLDER: &str = "/etc/arc/ca";
const BUNDLE: &str = "ca-bundle";
const BUNDLE_FOLDER: &str = "/etc/arc/ca-bundle";

/// `run.sh` installs the certificate, but only with `sudo` and only from a file named `*.crt`.
/// Where that cannot work, the runner is given a bundle.
pub(super) fn add(pod: &mut Pod<'_>) {
    let Some(ca) = pod.pool.ca_certificate.get().filter(|_| !pod.is_windows) else {
        return;
    };
    if ca.key.text().ends_with(".crt") && security::can_sudo(&pod.security, &pod.pod_security) {
        return;
    }
    let maker = bundle_maker(pod, ca, &pod.resources);
    pod.init_containers.insert(0, maker);
    pod.volumes.push(volume::empty(BUNDLE));
    pod.mounts.push(mount(BUNDLE, BUNDLE_FOLDER));
    offer(&mut pod.env, variable("RUNNER_UPDATE_CA_CERTS", ""));
    bundle_variables().for_each(|it| offer(&mut pod.env, it));
}

/// Adds the certificate to a job's pod, whose image is not known.
///
/// A template's init containers replace the hook's, so only a pod that has none can get a bundle.
/// The other gets the variables that add to the image's own authorities.
pub(super) fn add_to_job(pod: &Pod<'_>, spec: &mut Value, job: &mut Value, takes_init: bool) {
    let Some(ca) = pod.pool.ca_certificate.get() else {
        return;
    };
    let items = [object! { "key": &ca.key, "path": &ca.key }];
    let source = object! { "name": &ca.config_map, "items": items };
    let mut volumes = vec![object! { "name": VOLUME, "configMap": source }];
    let mut mounts = vec![mount(VOLUME, FOLDER)];
    let file = format!("{FOLDER}/{}", ca.key.text());
    let mut env = vec![variable("NODE_EXTRA_CA_CERTS", file)];
    if takes_init {
        spec.set("initContainers", [bundle_maker(pod, ca, &job["resources"])]);
        volumes.push(volume::empty(BUNDLE));
        mounts.push(mount(BUNDLE, BUNDLE_FOLDER));
        env.extend(bundle_variables());
    } else {
        env.push(variable("SSL_CERT_DIR", format!("/etc/ssl/certs:{FOLDER}")));
        env.push(variable("GIT_SSL_CAPATH", FOLDER));
    }
    spec.entry("volumes").items_mut().extend(volumes);
    job.entry("volumeMounts").items_mut().extend(mounts);
    (env.into_iter()).for_each(|it| offer(job.entry("env").items_mut(), it));
}

/// The mount for a daemon that is written in Go, which trusts every file in that folder.
pub(super) fn daemon_mount(pool: &RunnerPool) -> Option<Value> {
    let ca = pool.ca_certificate.get()?;
    Some(
        object! { "name": VOLUME, "mountPath": "/etc/ssl/certs/private-ca.pem", "subPath": &ca.key },
    )
}

/// Joins the authorities of the runner's image, in Debian's or Red Hat's place, and the private one.
fn bundle_maker(pod: &Pod<'_>, ca: &ConfigMapKey, size: &Value) -> Value {
    let script = format!(
        "cat /etc/ssl/certs/ca-*.crt {FOLDER}/{} > {BUNDLE_FOLDER}/bundle.crt",
        ca.key.text()
    );
    let mounts = vec![mount(VOLUME, FOLDER), mount(BUNDLE, BUNDLE_FOLDER)];
    pod.helper("init-ca-bundle", ["sh", "-c", &script].into(), mounts, size)
}

/// For OpenSSL, .NET and Go; for Git; for curl; and for Python.
fn bundle_variables() -> impl Iterator<Item = Value> {
    let names = [
        "SSL_CERT_FILE",
        "GIT_SSL_CAINFO",
        "CURL_CA_BUNDLE",
        "REQUESTS_CA_BUNDLE",
    ];
    (names.into_iter()).map(|name| variable(name, format!("{BUNDLE_FOLDER}/bundle.crt")))
}
