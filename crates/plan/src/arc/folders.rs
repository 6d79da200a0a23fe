//! Keeps the folders above a mount writable. The container runtime makes a missing one as root.

use std::collections::BTreeSet;
use std::path::Path;

use argosmith_model::Value;

use super::container::mount;
use super::pod::{HOME, Pod, WORK};
use super::{security, volume};

pub(super) fn add(pod: &mut Pod<'_>) {
    let pool = pod.pool;
    if pod.is_windows || !pool.mounts.is_set() && !pool.caches.is_set() {
        return;
    }
    let mounted = |folder: &Path| {
        let mut paths = pod
            .mounts
            .iter()
            .map(|it| Path::new(it["mountPath"].text()));
        paths.any(|path| path == folder)
    };
    // The chart's modes mount the work volume later.
    let work_is_foreign = mounted(Path::new(WORK))
        && (pod.mounts.iter()).all(|it| it["name"] != "work" || it["mountPath"] != WORK);
    let (mut in_work, mut in_home) = (BTreeSet::new(), BTreeSet::new());
    for path in pod
        .mounts
        .iter()
        .map(|it| Path::new(it["mountPath"].text()))
    {
        let Some(parent) = path.parent() else {
            continue;
        };
        let is_between = |folder: &&Path| folder.starts_with(HOME) && *folder != Path::new(HOME);
        let folders = Vec::from_iter(parent.ancestors().filter(is_between));
        if parent.starts_with(WORK) {
            // Below another mount, the folders are that volume's.
            let is_in_work = |it: &&Path| *it == Path::new(WORK) || !mounted(it);
            if !work_is_foreign && folders.iter().all(is_in_work) {
                in_work.insert(parent.to_string_lossy().into_owned());
            }
        } else if !folders.iter().any(|it| mounted(it))
            && !mounted(Path::new(HOME))
            && folders.last().is_some_and(|top| is_new_in_home(pod, top))
        {
            in_home.extend(folders.iter().map(|it| it.to_string_lossy().into_owned()));
        }
    }
    for folder in in_home {
        let name = volume::name_for("parent", &folder);
        pod.volumes.push(volume::empty(&name));
        pod.mounts.push(mount(name, folder));
    }
    if !in_work.is_empty() {
        pod.add_work_volume();
        in_work.remove(WORK);
    }
    // A daemon or a job's pod must see these too, so they are made in the work volume itself.
    if !in_work.is_empty() {
        let words = ["mkdir", "-p"].map(String::from).into_iter().chain(in_work);
        let mounts = vec![mount("work", WORK)];
        let maker = pod.helper("init-folders", Value::list(words), mounts, &pod.resources);
        pod.init_containers.insert(0, maker);
    }
}

/// Whether an empty volume here hides nothing. Only GitHub's image is known to have no such folder.
fn is_new_in_home(pod: &Pod<'_>, folder: &Path) -> bool {
    let own = ["bin", "externals", "k8s", "k8s-novolume"];
    security::is_githubs_image(pod.pool.image.text())
        && own.iter().all(|name| !folder.ends_with(name))
}
