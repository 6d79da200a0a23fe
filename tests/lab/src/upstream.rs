//! Upstream's CRDs, charts and install manifest, or our stand-ins for the last two.

use std::fs;
use std::path::{Path, PathBuf};

use argosmith_lab::{Chart, Charts, Lab, Mount};
use serde_json::json;

use crate::charts::{self, pack};
use crate::process::{copy_folder, new_folder};
use crate::tools::setting;

const STAND_INS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/stand-ins");
const ARC_VERSIONS: [&str; 4] = ["0.11.0", "0.12.1", "0.13.1", "0.14.2"];

/// Whether the lab serves upstream's own charts rather than stand-ins.
pub fn real_charts() -> bool {
    real("ARGOSMITH_E2E_CHARTS").is_some()
}

fn real(name: &str) -> Option<PathBuf> {
    Some(setting(name)).filter(|path| path != Path::new("stand-in"))
}

pub(crate) fn argocd_crds() -> Vec<PathBuf> {
    crds("ARGOSMITH_E2E_ARGOCD_CRDS")
}

pub(crate) fn arc_crds() -> Vec<PathBuf> {
    crds("ARGOSMITH_E2E_ARC_CRDS")
}

fn crds(name: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(setting(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| {
        file.extension().is_some_and(|it| it == "yaml") && !file.ends_with("kustomization.yaml")
    });
    files.sort();
    files
}

pub(crate) fn serve(lab: &Lab, root: &Path) {
    for url in [
        "https://argoproj.github.io/argo-helm",
        "oci://ghcr.io/actions/actions-runner-controller-charts",
    ] {
        lab.mount(url, Mount::Charts(charts(root))).unwrap();
    }
    let files = match real("ARGOSMITH_E2E_INSTALL_MANIFEST") {
        Some(file) => vec![file],
        None => [
            argocd_crds(),
            vec![Path::new(STAND_INS).join("install.yaml")],
        ]
        .concat(),
    };
    let documents: Vec<_> = files
        .iter()
        .map(|file| fs::read_to_string(file).unwrap())
        .collect();
    lab.mount(
        "https://raw.githubusercontent.com/argoproj/argo-cd/v3.4.3/manifests/install.yaml",
        Mount::File(documents.join("\n---\n").into()),
    )
    .unwrap();
}

pub(crate) fn charts(root: &Path) -> Charts {
    if let Some(folder) = real("ARGOSMITH_E2E_CHARTS") {
        return charts::read(&folder);
    }
    let mut charts = vec![stand_in(root, "argo-cd", "9.5.21", "files", argocd_crds())];
    for version in ARC_VERSIONS {
        charts.push(stand_in(
            root,
            "gha-runner-scale-set-controller",
            version,
            "crds",
            arc_crds(),
        ));
        charts.push(stand_in(
            root,
            "gha-runner-scale-set",
            version,
            "crds",
            Vec::new(),
        ));
    }
    Charts::new(charts)
}

/// Our chart of that name, given a version and upstream's CRDs.
fn stand_in(
    root: &Path,
    name: &'static str,
    version: &str,
    crd_folder: &'static str,
    crds: Vec<PathBuf>,
) -> Chart {
    let metadata =
        json!({"apiVersion": "v2", "name": name, "version": version, "appVersion": version});
    let root = root.to_owned();
    Chart::new(metadata.clone(), move || {
        let folder = new_folder(&root).join(name);
        copy_folder(&Path::new(STAND_INS).join(name), &folder);
        fs::write(
            folder.join("Chart.yaml"),
            serde_yaml::to_string(&metadata).unwrap(),
        )
        .unwrap();
        for crd in crds {
            fs::create_dir_all(folder.join(crd_folder)).unwrap();
            fs::copy(&crd, folder.join(crd_folder).join(crd.file_name().unwrap())).unwrap();
        }
        pack(&folder)
    })
}
