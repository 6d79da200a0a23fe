//! An Argo CD instance.

use super::argocd_cm::Settings;
use super::repository::Repository;
use crate::parts::plugin::ConfigManagementPlugin;
use crate::{
    Checked, Duration, List, Name, ObjectName, Patch, Patches, RepoPath, RepoUrl, Revision, Url,
    Values, Version, WorkspacePath, check_name, invalid,
};

kind! {
    /// The Argo CD that runs on a cluster.
    block ArgoCd = argocd {
        /// The Git repository that holds `manifests/`, or `from_git`.
        repo: RepoUrl [required],
        /// The branch, tag or commit that Argo CD follows, or `from_git`.
        revision: Revision [required],
        /// The folder of the repository that holds `config/` and `manifests/`. Default: its root.
        folder: RepoPath,
        /// How it gets onto the cluster. Default: `Install::Helm`.
        install: Install,
        /// The version of Argo CD, which chooses that of its chart. Default: `"3.4.3"`.
        version: Version,
        /// Argo CD's namespace. Default: `argocd`.
        namespace: Name,
        /// What goes in argocd-cm.
        settings: Settings,
        /// Credentials for private repositories, the config's own among them.
        repositories: List<Repository>,
        /// Config management plugins, each of which gets a sidecar.
        plugins: List<ConfigManagementPlugin>,
        /// The name of the root Application. Default: `bootstrap`.
        root_name: ObjectName,
        /// The project of the root Application and of Argo CD's own. It must exist before the root
        /// syncs. Default: `default`.
        root_project: ObjectName,
        /// Changes the root Application: `values!({ "spec": { "revisionHistoryLimit": 3 } })`.
        root_patch: Patches,
        /// Whether an Application takes the install over, so that a commit changes Argo CD's settings
        /// and version. Default: `true`.
        self_managed: bool,
        /// The name of that Application. Default: `argocd`.
        app_name: ObjectName,
        /// The name of the Helm release. Default: `argocd`.
        release_name: ArgoCdRelease,
        /// The version of the argo-cd chart, in place of the one that `version` chooses.
        chart_version: Version,
        /// A mirror of the argo-cd chart. Default: `"https://argoproj.github.io/argo-helm"`.
        chart_repo: ChartMirror,
        /// More values for the argo-cd chart. `null` removes one of the chart's defaults.
        values: Values,
        /// Where `Install::Kustomize` finds Argo CD's manifest. Default: upstream's `install.yaml`
        /// for `version`.
        install_manifest: ManifestLocation,
        /// How long Terraform waits between the chart and the root Application. Default: `"30s"`.
        crd_wait: Duration,
        /// `false` leaves the `provider` blocks out of the Terraform module, so that a parent module
        /// can pass its own and use `depends_on`. Default: `true`.
        terraform_providers: bool,
        /// Changes Argo CD's own `application`, or the `values` of the argo-cd chart.
        patch: Patch,
    }
}

choice! {
    /// How Argo CD gets onto its cluster.
    Install {
        /// By the Terraform or OpenTofu module in `terraform/`.
        Terraform = "terraform",
        /// By `cargo xtask bootstrap`, from the argo-cd chart.
        Helm = "helm",
        /// From upstream's manifest, by the kustomization in `install/`.
        Kustomize = "kustomize",
        /// It is managed elsewhere. Only the root, what that syncs, and the keys to add to argocd-cm
        /// are written.
        External = "external",
    }
}

text! {
    /// The name of a Helm release: a DNS label of at most 53 characters.
    ArgoCdRelease => |text| check_name(text, 53, "Helm");
    /// A Helm repository (`https://…`) or the path of an OCI registry (`oci://…`), without the
    /// chart's name.
    ChartMirror => chart_mirror;
    /// A URL, or a path relative to the folder that holds `config/` and `manifests/`.
    ManifestLocation => |text| if text.contains("://") { Url::CHECK(text) } else { WorkspacePath::CHECK(text) };
}

fn chart_mirror(text: &str) -> Checked {
    let Some(path) = text.strip_prefix("oci://") else {
        return Url::CHECK(text);
    };
    Url::CHECK(&format!("https://{path}"))?;
    if path.trim_end_matches('/').ends_with("/argo-cd") {
        return invalid(
            "this names the chart too, so Helm would look for `argo-cd/argo-cd`",
            "leave out the last part of the path",
        );
    }
    Ok(())
}
