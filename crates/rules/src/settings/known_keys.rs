//! The keys that Argo CD reads.

use argosmith_plan::settings::Customization;

/// What a key of argocd-cm holds.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Text,
    OneOf(&'static [&'static str]),
    Number,
    Duration,
    /// YAML: a list of maps with these fields. With none listed, any will do.
    List(&'static [&'static str]),
    /// YAML: a map, likewise.
    Map(&'static [&'static str]),
}

const BOOLEAN: Shape = Shape::OneOf(&["true", "false"]);
const IGNORED_FIELDS: Shape =
    Shape::Map(&["jsonPointers", "jqPathExpressions", "managedFieldsManagers"]);

/// A `*` stands for a name of the user's. The first match counts.
const KEYS: [(Shape, &str); 14] = [
    (
        BOOLEAN,
        "accounts.*.enabled admin.enabled application.sync.impersonation.enabled \
         application.sync.impersonation.enforced application.sync.requireOverridePrivilegeForRevisionSync \
         cluster.inClusterEnabled exec.enabled ga.anonymizeusers helm.enable jsonnet.enable kustomize.enable \
         oidc.tls.insecure.skip.verify resource.customizations.useOpenLibs.* \
         resource.ignoreResourceUpdatesEnabled server.rbac.disableApplicationFineGrainedRBACInheritance \
         statusbadge.enabled ui.bannerpermanent users.anonymous.enabled",
    ),
    (
        Shape::Text,
        "accounts.* application.allowedNodeLabels application.instanceLabelKey commit.author.email \
         commit.author.name exec.shells ga.trackingid helm.valuesFileSchemes help.chatText help.chatUrl \
         help.download.* installationID kustomize.buildOptions kustomize.buildOptions.* kustomize.path.* \
         kustomize.version.* passwordPattern resource.customLabels resource.customizations.health.* \
         resource.excludeEventLabelKeys resource.includeEventLabelKeys resource.sensitive.mask.annotations \
         sourceHydrator.commitMessageTemplate sourceHydrator.readmeMessageTemplate statusbadge.url \
         ui.bannercontent ui.bannerurl ui.cssurl url webhook.refresh.jitter webhook.refresh.jitter.threshold",
    ),
    (
        Shape::OneOf(&["annotation", "label", "annotation+label"]),
        "application.resourceTrackingMethod",
    ),
    (Shape::OneOf(&["normal", "strict"]), "resource.respectRBAC"),
    (
        Shape::OneOf(&["top", "bottom", "both"]),
        "ui.bannerposition",
    ),
    (
        Shape::Number,
        "server.maxPodLogsToRender webhook.maxPayloadSizeMB",
    ),
    (
        Shape::Duration,
        "timeout.hard.reconciliation timeout.reconciliation timeout.reconciliation.jitter users.session.duration",
    ),
    (
        Shape::List(&["apiGroups", "kinds", "clusters"]),
        "resource.exclusions resource.inclusions",
    ),
    (
        Shape::List(&["url", "title", "description", "icon.class", "if"]),
        "application.links project.links resource.links",
    ),
    (
        Shape::List(&[]),
        "additionalUrls globalProjects resource.customizations.knownTypeFields.*",
    ),
    (
        IGNORED_FIELDS,
        "resource.customizations.ignoreDifferences.* resource.customizations.ignoreResourceUpdates.*",
    ),
    (
        Shape::Map(&["discovery.lua", "definitions", "mergeBuiltinActions"]),
        "resource.customizations.actions.*",
    ),
    (
        Shape::Map(&[
            "ignoreAggregatedRoles",
            "ignoreResourceStatusField",
            "ignoreDifferencesOnResourceUpdates",
        ]),
        "resource.compareoptions",
    ),
    (
        Shape::Map(&[]),
        "dex.config extension.config extension.config.* oidc.config resource.customizations",
    ),
];

fn keys() -> impl Iterator<Item = (Shape, &'static str)> {
    KEYS.into_iter()
        .flat_map(|(shape, keys)| keys.split(' ').map(move |key| (shape, key)))
}

/// What a key of argocd-cm holds, if Argo CD reads it.
pub(super) fn shape(key: &str) -> Option<Shape> {
    let matches = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => key
            .strip_prefix(start)
            .is_some_and(|rest| rest.ends_with(end)),
        None => pattern == key,
    };
    // An account's name has no dot, so anything after one is a misspelt `.enabled`.
    if key
        .strip_prefix("accounts.")
        .and_then(|rest| rest.split_once('.'))
        .is_some_and(|(_, end)| end != "enabled")
    {
        return None;
    }
    let known = keys()
        .find(|(_, pattern)| matches(pattern))
        .map(|(shape, _)| shape);
    // An unknown type of customization is read, with a worse result than being ignored.
    known.or(Customization::split_key(key).map(|_| Shape::Text))
}

/// The key of argocd-cm that `key` is probably meant to be.
pub(super) fn nearest(key: &str) -> Option<String> {
    let candidates = keys().flat_map(|(_, pattern)| {
        let parts = pattern.split('.').count();
        let count = if pattern.ends_with('*') {
            parts
        } else {
            usize::MAX
        };
        let own = pattern
            .split('.')
            .position(|part| part == "*")
            .map(|at| key.splitn(count, '.').nth(at));
        own.unwrap_or(Some("")).map(|own| pattern.replace('*', own))
    });
    let candidates: Vec<String> = candidates.filter(|candidate| candidate != key).collect();
    argosmith_model::nearest(key, candidates.iter().map(String::as_str)).map(str::to_owned)
}

/// The keys of argocd-cm that only Argo CD 3.5 and later read.
pub(super) const FROM_3_5: [&str; 4] = [
    "application.sync.impersonation.enforced",
    "sourceHydrator.readmeMessageTemplate",
    "webhook.refresh.jitter",
    "webhook.refresh.jitter.threshold",
];

/// The keys of argocd-cmd-params-cm.
pub(super) fn params(has_3_5: bool) -> impl Iterator<Item = &'static str> {
    listed(include_str!("params.txt"), has_3_5)
}

/// The lines of a list whose last part is what Argo CD 3.5 adds.
pub(super) fn listed(list: &str, has_3_5: bool) -> impl Iterator<Item = &str> {
    list.lines()
        .take_while(move |line| has_3_5 || *line != "# From 3.5:")
        .filter(|line| !line.starts_with('#'))
}
