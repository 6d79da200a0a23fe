//! What Argo CD's error messages mean.

use argosmith_model::Value;
use argosmith_plan::Finding;

use super::{Quoting, error};

const PUSH: &str = "run `cargo xtask generate`, then commit and push manifests/. If the workspace is a \
    subfolder of the repository, check `folder` in `argocd!`";

/// The cause of a condition's or a failed sync's message, if it is one that we know.
pub fn explain(subject: &str, application: &Value, message: &str) -> Option<Finding> {
    let has = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
    let (cause, fix): (String, String) = if let Some(revision) =
        between(message, "unable to resolve '", "'")
    {
        (
            format!("the revision `{revision}` is not in the repository"),
            "push that branch or tag, or correct `revision`".into(),
        )
    } else if has(&["failed to get git client for repo"]) {
        (
            "the revision that holds its values is not in the repository, or the repository cannot be read".into(),
            "push that branch or tag, or correct `revision`; a private repository needs `repositories` in `argocd!`".into(),
        )
    } else if let Some(path) = word_before(message, ": app path does not exist") {
        (
            format!("the path {path} is not in the repository at that revision"),
            PUSH.into(),
        )
    } else if let Some(file) = word_before(message, ": no such file or directory")
        && message.contains("helm template")
    {
        let file = declared_values_file(application, file).unwrap_or(file);
        (
            format!("the values file {file} is not in the repository at that revision"),
            PUSH.into(),
        )
    } else if has(&[
        "authentication required",
        "Repository not found",
        "repository not found",
        "authorization failed",
        "SSH agent requested",
        "ssh: handshake failed",
    ]) {
        (
            "Argo CD cannot read the repository: it does not exist, or it is private".into(),
            "check its URL; for a private one, add it with its credentials to `repositories` in `argocd!`".into(),
        )
    } else if has(&[
        "helm pull",
        "error fetching chart",
        "failed to fetch chart",
        "helm dependency build",
    ]) {
        (
            "its chart could not be fetched".into(),
            "check the chart's name and version, and that the cluster can reach its repository or your mirror".into(),
        )
    } else if has(&["helm template", "failed to execute helm"]) {
        (
            "its chart fails to render".into(),
            "correct the values that Helm's message names; `helm template` with the values file shows the same error".into(),
        )
    } else if has(&["kustomize build"]) {
        (
            "its kustomization fails to build".into(),
            "run `kustomize build` on its path, and correct what that names".into(),
        )
    } else if has(&[
        "Make sure the \"",
        "no matches for kind",
        "could not find the requested resource",
        "failed to discover server resources",
    ]) {
        (
            "it holds a kind whose CRD the cluster lacks".into(),
            "let the app that installs the CRD sync first; `after` orders the two".into(),
        )
    } else if has(&["retry.refresh"]) {
        (
            "the cluster's Argo CD is older than the config says, and lacks `retry.refresh`".into(),
            "set `version` in `argocd!` to the one that runs; an upgrade from before 3.2 must stop at 3.2 first".into(),
        )
    } else if has(&["metadata.annotations: Too long"]) {
        (
            "an object is too large for client-side apply".into(),
            "turn on server-side apply in the app's sync options".into(),
        )
    } else if has(&["auto-sync will wipe out all resources"]) {
        (
            "its source is now empty, and Argo CD will not prune everything by itself".into(),
            "restore the source, or remove the app from the config".into(),
        )
    } else if has(&["which does not exist"]) && has(&["project"]) {
        (
            "its project does not exist".into(),
            "declare the project, or let the root Application sync".into(),
        )
    } else if has(&[
        "not permitted in project",
        "do not match any of the allowed destinations",
    ]) {
        (
            "its project does not allow it".into(),
            "widen the project, and let the root Application sync".into(),
        )
    } else if has(&[
        "no clusters with this name",
        "unable to find destination server",
        "error getting cluster",
    ]) {
        (
            "Argo CD does not know its destination cluster".into(),
            "create the cluster's Secret in Argo CD's namespace".into(),
        )
    } else {
        return None;
    };
    Some(error(subject, cause, fix).quoting(message))
}

/// Whether a running sync's message says that it waits, and so has not failed yet.
pub fn is_waiting(message: &str) -> bool {
    message.starts_with("waiting for")
}

/// Whether it says that a person must confirm the pruning.
pub fn awaits_confirmation(message: &str) -> bool {
    message.to_lowercase().contains("pruning confirmation")
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn word_before<'a>(text: &'a str, end: &str) -> Option<&'a str> {
    text.split_once(end)?.0.rsplit(' ').next()
}

/// The file as the Application names it. Argo CD gives its place in a temporary checkout.
fn declared_values_file<'a>(application: &'a Value, place: &str) -> Option<&'a str> {
    let files = argosmith_argocd::sources(application)
        .iter()
        .flat_map(|source| source["helm"]["valueFiles"].items())
        .map(Value::text);
    let mut files = files.map(|file| {
        file.strip_prefix('$')
            .and_then(|rest| rest.split_once('/'))
            .map_or(file, |(_, path)| path)
    });
    files.find(|file| place.ends_with(file.trim_start_matches("../")))
}
