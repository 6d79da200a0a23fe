use argosmith_argocd::glob::is_pattern;
use argosmith_argocd::object::group;
use argosmith_argocd::{Application, Deployment};
use argosmith_model::{Origin, Value};

use crate::Report;

rule! {
    /// An ignored difference has the wrong group for its kind, or a JSON pointer in another notation.
    ///
    /// Argo CD accepts it, ignores nothing, and undoes whatever changes the field. No group means the core
    /// group, and a pointer has neither wildcards nor brackets.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ignore_differences = [ignore_difference!(kind = "Role", json_pointers = ["/rules[0]"])], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ignore_differences = [ignore_difference!(group = "rbac.authorization.k8s.io", kind = "Role", json_pointers = ["/rules/0"])], ..standard()),
    /// ```
    name = "ignore-matches-nothing",
    level = Warning,
    deployment = check,
}

const CORE_KINDS: &str = "ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume \
    PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount";

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in deployment.applications.iter().chain(deployment.templates()) {
        for ignored in application.object["spec"]["ignoreDifferences"].items() {
            let pointers = ignored["jsonPointers"]
                .items()
                .iter()
                .filter_map(wrong_pointer);
            for (origin, cause, help) in wrong_group(application, ignored)
                .into_iter()
                .chain(pointers)
            {
                let message = format!("{cause}, so Argo CD would ignore nothing");
                report.add(&application.owner, origin, message, help);
            }
        }
    }
}

fn wrong_group(application: &Application, ignored: &Value) -> Option<(Origin, String, String)> {
    let (written, kind) = (ignored["group"].text(), ignored["kind"].text());
    if kind.is_empty() || is_pattern(written) || is_pattern(kind) {
        return None;
    }
    let held = Vec::from_iter(
        application
            .objects()
            .filter(|it| it["kind"] == kind)
            .map(group),
    );
    let is_whole = application.sources.iter().all(|it| it.unseen().is_none());
    let is_core = CORE_KINDS.split(' ').any(|core| core == kind);
    let (cause, help) = match (written, held.first()) {
        ("", _) if !is_core => (
            format!("without a group this means the core group, which has no {kind}"),
            format!("set `group` to {:?}", held.first().unwrap_or(&"…")),
        ),
        ("core" | "v1", _) => (
            format!("there is no group `{written}`"),
            "leave `group` out for the core group".into(),
        ),
        _ if written.contains('/') => (
            format!("`{written}` is a group with a version"),
            "leave the version out".into(),
        ),
        (_, Some(own)) if is_whole && !held.contains(&written) => (
            format!("this app has no {kind} of the group `{written}`"),
            format!("set `group` to {own:?}"),
        ),
        _ => return None,
    };
    Some((
        ignored["group"].origin.or(ignored["kind"].origin),
        cause,
        help,
    ))
}

fn wrong_pointer(pointer: &Value) -> Option<(Origin, String, String)> {
    let parts = Vec::from_iter(pointer.text().split('/').skip(1));
    let is_map_of_text =
        |parts: &[&str]| matches!(parts, ["metadata", "annotations" | "labels", _, _]);
    let (cause, help) = if parts
        .iter()
        .any(|part| *part == "*" || part.ends_with("[*]") || part.ends_with("[]"))
    {
        (
            "a JSON pointer has no wildcard",
            "use a jq path, where `[]` means every item",
        )
    } else if parts.iter().any(|part| part.ends_with(']')) {
        (
            "a JSON pointer has no brackets",
            "write an index as a step of its own, as in `/spec/rules/0/host`",
        )
    } else if parts.windows(4).any(is_map_of_text) {
        ("a `/` in a key ends that key", "write it as `~1`")
    } else if parts
        .first()
        .is_some_and(|it| it.starts_with("spec.") || it.starts_with("metadata."))
    {
        (
            "a JSON pointer has no dots between keys",
            "write `/` between them",
        )
    } else {
        return None;
    };
    Some((pointer.origin, cause.into(), help.into()))
}
