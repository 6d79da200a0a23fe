//! The settings of each sort of document that hold a name, a choice or an address, and no secret.

use crate::harmless::Typed;

/// A chart's values mean what the chart likes.
pub(super) const VALUES: Typed = &[];

/// An Application, as `outline` gives it.
pub(super) const APPLICATION: Typed = &[
    "chart",
    "deletion",
    "metadata.finalizers",
    "namespace",
    "path",
    "release",
    "repository",
    "revision",
    "source.directory.exclude",
    "source.directory.include",
    "source.helm.valueFiles",
    "source.kustomize.components",
    "source.kustomize.images",
    "source.kustomize.namePrefix",
    "source.kustomize.nameSuffix",
    "source.kustomize.namespace",
    "source.plugin.name",
    "spec.ignoreDifferences",
    "spec.project",
    "sync option",
];

/// The values of ARC's chart for a pool.
pub(super) const POOL: Typed = &[
    "containerMode.kubernetesModeWorkVolumeClaim.storageClassName",
    "containerMode.type",
    "controllerServiceAccount",
    "githubConfigSecret$",
    "githubConfigUrl",
    "runnerGroup",
    "runnerScaleSetName",
    "scaleSetLabels",
    "template.spec.imagePullSecrets.name",
    "template.spec.nodeSelector",
    "template.spec.priorityClassName",
    "template.spec.runtimeClassName",
    "template.spec.serviceAccountName",
    "template.spec.tolerations",
];

/// A project, a set or a plain manifest.
pub(super) const OBJECT: Typed = &[
    "metadata.finalizers",
    "roleRef",
    "spec.clusterResourceBlacklist",
    "spec.clusterResourceWhitelist",
    "spec.namespaceResourceBlacklist",
    "spec.namespaceResourceWhitelist",
    "spec.schedule",
    "spec.serviceName",
    "spec.sourceNamespaces",
    "spec.sourceRepos",
    "spec.storageClassName",
    "spec.syncPolicy.applicationsSync",
    "spec.syncWindows.kind",
    "spec.syncWindows.schedule",
    "spec.template.metadata.name",
    "spec.template.spec.destination",
    "spec.template.spec.project",
    "spec.template.spec.serviceAccountName",
    "spec.timeZone",
    "spec.volumeClaimTemplates.spec.storageClassName",
];
