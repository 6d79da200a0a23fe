//! Volumes.

use argosmith_model::arc::{AbsolutePath, Claim, EphemeralClaim, RunnerPool, Volume};
use argosmith_model::{Kind, Located, Origin, Value, object};

use super::container::mount;

pub(super) const TOOL_CACHE: &str = "tool-cache";

pub(super) fn volume(name: impl Into<Value>, source: &Volume, origin: Origin) -> Value {
    let (key, source) = match source {
        Volume::EmptyDir(dir) => (
            "emptyDir",
            object! { "medium": dir.in_memory.is(false).then_some("Memory"), "sizeLimit": &dir.size_limit },
        ),
        Volume::HostPath(host) => (
            "hostPath",
            object! { "path": &host.path, "type": host.create.is(false).then_some("DirectoryOrCreate") },
        ),
        Volume::Claim(claim) => (
            "persistentVolumeClaim",
            object! { "claimName": &claim.name, "readOnly": &claim.read_only },
        ),
        Volume::EphemeralClaim(claim) => (
            "ephemeral",
            object! { "volumeClaimTemplate": object! { "spec": claim_spec(claim) } },
        ),
        Volume::ConfigMap(map) => ("configMap", object! { "name": &map.name }),
        Volume::Secret(secret) => (
            "secret",
            object! { "secretName": Value::from(secret.name()).at(origin) },
        ),
    };
    Value::map([("name", name.into()), (key, source.at(origin))]).at(origin)
}

pub(super) fn empty(name: &str) -> Value {
    object! { "name": name, "emptyDir": object! {} }
}

pub(super) fn claim_spec(claim: &EphemeralClaim) -> Value {
    object! {
        "accessModes": claim.access_modes.value().non_empty().or(["ReadWriteOnce"]),
        "storageClassName": &claim.storage_class,
        "resources": object! { "requests": object! { "storage": &claim.size } },
    }
    .at(claim.origin())
}

/// The volumes and the mounts of a pool's caches.
pub(super) fn caches(pool: &RunnerPool) -> (Vec<Value>, Vec<Value>) {
    let cache = |(path, source): (&Located<AbsolutePath>, &Located<Volume>)| {
        let name = Value::from(name_for("cache", path)).at(path.origin);
        (volume(&name, source, source.origin), mount(name, path))
    };
    pool.caches.entries().map(cache).unzip()
}

/// The volume of a pool's tool cache.
pub(super) fn tool_cache(pool: &RunnerPool) -> Option<Value> {
    Some(volume(
        TOOL_CACHE,
        pool.tool_cache.get()?,
        pool.tool_cache.origin(),
    ))
}

/// The volumes that follow a job to its own pod.
pub(super) fn of_jobs(pool: &RunnerPool) -> impl Iterator<Item = &Volume> {
    let caches = pool.caches.entries().map(|(_, it)| &it.value);
    caches.chain(pool.tool_cache.get())
}

/// Each `claim!` among a pool's fields.
pub(super) fn claims(pool: &RunnerPool) -> Vec<Claim> {
    let of_docker = pool.docker.get().and_then(|it| it.storage.get());
    let of_buildkit = pool.buildkit.get().and_then(|it| it.storage.get());
    let volumes = pool.volumes.entries().map(|(_, it)| &it.value);
    let volumes = volumes.chain(of_jobs(pool)).chain(of_docker);
    let claim = |volume: &Volume| match volume {
        Volume::Claim(claim) => Some(claim.clone()),
        _ => None,
    };
    volumes.chain(of_buildkit).filter_map(claim).collect()
}

/// Whether it is made for the pool, and only root could then write to it.
pub(super) fn comes_as_roots(volume: &Volume) -> bool {
    match volume {
        Volume::Claim(claim) => claim.size.is_set(),
        other => matches!(other, Volume::EphemeralClaim(_)),
    }
}

/// Spares each pod's start a walk through all the files of a shared claim.
pub(super) fn group_policy(pool: &RunnerPool) -> Option<&'static str> {
    let mut volumes = of_jobs(pool).chain(pool.volumes.entries().map(|(_, it)| &it.value));
    (volumes.any(|it| matches!(it, Volume::Claim(_)))).then_some("OnRootMismatch")
}

/// A volume's name has at most 63 characters, and a path's end says the most about it.
pub(super) fn name_for(purpose: &str, path: &str) -> String {
    let lower = path.to_ascii_lowercase();
    let words: Vec<_> = lower
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let words = words.join("-");
    let start = words.len().saturating_sub(62 - purpose.len());
    format!("{purpose}-{}", &words[start..])
        .trim_end_matches('-')
        .to_owned()
}
