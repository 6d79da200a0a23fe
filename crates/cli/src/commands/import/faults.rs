//! What the rules find in the new config: each is kept under an `allow`, and the real ones reported.

use anyhow::Result;
use argosmith_plan::{Cause, Finding};

use super::note::Note;
use super::read::site::Site;
use super::target::{Location, Target};
use super::workspace::{Built, Workspace};
use super::write::Draft;
use super::write::config::Id;
use crate::workspace::rust::Expr;

/// Keeps each finding under an `allow`. Silencing one can uncover another, so it builds again.
pub fn add_allows(
    workspace: &mut Workspace<'_>,
    draft: &mut Draft,
    mut built: Built,
    sites: &[Site],
    target: &Target,
) -> Result<Vec<Note>> {
    let mut faults = Vec::new();
    let mut allowed = Vec::new();
    loop {
        let before = allowed.len();
        for finding in &built.findings {
            let origin = workspace.origin(&draft.config, finding);
            let owners = workspace.owners(&draft.config, finding);
            let excuse = excuse(finding, &owners, draft, sites, target);
            if excuse.is_none() {
                faults.push(Note::new(origin, summary(finding, target)));
            }
            for owner in owners {
                if !allowed.contains(&(owner, finding.rule.clone())) {
                    allowed.push((owner, finding.rule.clone()));
                    let reason = match (excuse, origin.data()) {
                        (Some(excuse), _) => excuse.to_owned(),
                        (None, Some(at)) => format!("imported as it was from {at}"),
                        (None, None) => "imported as it was".to_owned(),
                    };
                    let entry = Expr::pair(&finding.rule, &reason);
                    let block = &mut draft.config.declarations[owner].block;
                    block.push("allow", entry, origin);
                }
            }
        }
        if allowed.len() == before {
            return Ok(faults);
        }
        built = workspace.build(&draft.config, false)?;
    }
}

/// Why a finding only shows what the new config cannot see, and is no fault of the repository.
fn excuse(
    finding: &Finding,
    owners: &[Id],
    draft: &Draft,
    sites: &[Site],
    target: &Target,
) -> Option<&'static str> {
    let is_outside = target.location != Location::Inside;
    let on_its_site = |holds: fn(&Site) -> bool| {
        let mut own = (draft.expectations.iter()).filter(|it| owners.contains(&it.declaration));
        own.any(|it| holds(&sites[it.site]))
    };
    let waits_for_apps = |site: &Site| {
        let mut checks = site.settings.checks.iter();
        checks.any(|it| it.group == "argoproj.io" && ["Application", "*"].contains(&&*it.kind))
    };
    Some(match finding.rule.as_str() {
        "no-manifests" if owners.iter().any(|it| draft.emptied.contains(it)) => {
            "what its folder holds is now declared in this config"
        }
        "missing-source-file" if is_outside => {
            "the workspace is not beside the imported files; remove this once it is"
        }
        "generator-matches-nothing" if is_outside || finding.cause == Some(Cause::NoCluster) => {
            "what it selects is not declared in this fleet"
        }
        "unknown-plugin" => "its plugin is not declared in this fleet",
        "missing-object" | "unknown-destination" => "what it needs is not declared in this fleet",
        "no-runner-for-job" if finding.cause == Some(Cause::UnknownRunner) => {
            "some of its runners are not declared in this fleet"
        }
        "kustomize-helm-disabled" | "kind-excluded" if !on_its_site(|it| it.has_settings) => {
            "the settings of its Argo CD are not declared in this fleet"
        }
        "argocd-cm-in-app" if !on_its_site(Site::has_install) => {
            "this fleet does not install Argo CD, so this app is the owner of argocd-cm"
        }
        "syncs-too-early"
            if finding.cause == Some(Cause::WaitsForApp) && !on_its_site(waits_for_apps) =>
        {
            "its Argo CD is not known to wait for the apps of a wave"
        }
        _ => return None,
    })
}

/// The finding in one line, with its paths from the repository's root.
pub fn summary(finding: &Finding, target: &Target) -> String {
    let to_root = "../".repeat(target.folder.split_terminator('/').count());
    let message = finding.message.replace(&format!(" {to_root}"), " ");
    format!("{} [{}]", message.replace('\n', "; "), finding.rule)
}
