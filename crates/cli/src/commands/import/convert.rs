//! Refines a config until it builds, and generates what the repository said.
//!
//! Typed fields come first. What they miss becomes a patch, and each finding an `allow`. An
//! object for which that is not enough gets a plainer role, and the config is drafted anew.

use anyhow::{Result, bail};
use argosmith_model::RepoPath;
use argosmith_plan::{Finding, Level};

use super::canonical::leaves;
use super::faults::{add_allows, summary};
use super::note::Note;
use super::proof::{Expectation, Form, Generated, Verdict};
use super::read::item::Role;
use super::read::repo::Repo;
use super::read::site::Site;
use super::remainder::leave_held;
use super::rendered;
use super::target::Target;
use super::workspace::{Built, Workspace};
use super::write::{self, Draft};
use crate::repository::render::Context;
use crate::workspace::rust::Expr;
use crate::workspace::source::Source;

/// A config that builds.
pub struct Converted<'a> {
    pub workspace: Workspace<'a>,
    pub draft: Draft,
    /// What each site's root is and syncs.
    pub generated: Vec<Generated>,
    /// For each expectation, what still differs.
    pub verdicts: Vec<Verdict>,
    /// For each expectation, how many of its Helm values are in a patch.
    pub patched: Vec<usize>,
    /// The findings that are kept under an `allow`.
    pub faults: Vec<Note>,
}

pub fn convert<'a>(
    repo: &mut Repo,
    sites: &mut [Site],
    target: &'a Target,
    source: &Source,
) -> Result<Converted<'a>> {
    sites.iter_mut().for_each(leave_held);
    let mut draft = write::draft(repo, sites, target);
    let mut workspace = Workspace::create(target, source, &draft.config)?;
    repo.tools = Some(Context::new(
        &workspace.project.root,
        &workspace.project.target,
    ));
    repo.add_revision(&target.revision);
    anstream::eprintln!(
        "Building the new config to check it. The first build takes a few minutes."
    );
    // Each round that does not end the loop makes something plainer, so there is a last one.
    loop {
        let mut built = workspace.build(&draft.config, false)?;
        let (mut generated, mut verdicts) = compare(repo, sites, target, &draft, &built);
        if !keep_docker_whole(sites, &draft, &verdicts) {
            let patched = add_patches(&mut draft, &verdicts);
            if verdicts
                .iter()
                .flat_map(|it| &it.patches)
                .any(|(_, it)| !it.is_empty())
            {
                built = workspace.build(&draft.config, false)?;
                (generated, verdicts) = compare(repo, sites, target, &draft, &built);
            }
            render(repo, sites, &draft, &generated, &mut verdicts);
            if !drop_refused(sites, &workspace, &draft, &built.findings, target)?
                && !drop_changed(sites, &draft, &verdicts)
            {
                let faults = add_allows(&mut workspace, &mut draft, built, sites, target)?;
                let built = workspace.build(&draft.config, true)?;
                let (generated, mut verdicts) = compare(repo, sites, target, &draft, &built);
                render(repo, sites, &draft, &generated, &mut verdicts);
                workspace.generate(&built.manifests)?;
                return Ok(Converted {
                    workspace,
                    draft,
                    generated,
                    verdicts,
                    patched,
                    faults,
                });
            }
        }
        sites.iter_mut().for_each(leave_held);
        draft = write::draft(repo, sites, target);
    }
}

fn compare(
    repo: &mut Repo,
    sites: &[Site],
    target: &Target,
    draft: &Draft,
    built: &Built,
) -> (Vec<Generated>, Vec<Verdict>) {
    let manifests = RepoPath::join([&*target.folder, "manifests"]);
    let outputs = built
        .manifests
        .iter()
        .map(|(path, text)| (RepoPath::join([&*manifests, path]), text.clone()));
    let data = draft
        .config
        .data
        .iter()
        .map(|(path, text)| (RepoPath::join([&*target.folder, path]), text.clone()));
    repo.pretend(outputs.chain(data));
    repo.add_url(&target.url);
    let generated: Vec<_> = sites
        .iter()
        .map(|it| Generated::read(repo, &manifests, it))
        .collect();
    let check = |it: &Expectation| it.check(repo, &sites[it.site], &generated[it.site]);
    let verdicts = draft.expectations.iter().map(check).collect();
    (generated, verdicts)
}

fn render(
    repo: &Repo,
    sites: &[Site],
    draft: &Draft,
    generated: &[Generated],
    verdicts: &mut [Verdict],
) {
    for (index, site) in sites.iter().enumerate() {
        let checks = draft.expectations.iter().zip(verdicts.iter_mut());
        let own = checks.filter(|(it, _)| it.site == index);
        rendered::prove(repo, site, &generated[index], own);
    }
}

/// Marks the pools whose containers `docker!`'s fields did not give back, if there are any.
fn keep_docker_whole(sites: &mut [Site], draft: &Draft, verdicts: &[Verdict]) -> bool {
    let mut found = false;
    for (expectation, verdict) in draft.expectations.iter().zip(verdicts) {
        let block = &draft.config.declarations[expectation.declaration].block;
        let is_expanded = matches!(block.get("docker").map(|it| &it.value),
            Some(Expr::Block(docker)) if !docker.fields.is_empty() && docker.get("daemon").is_none());
        let differs = |line: &String| {
            let lists = ["containers", "initContainers", "volumes"];
            lists
                .iter()
                .any(|it| line.starts_with(&format!("values.template.spec.{it}")))
        };
        let item = expectation
            .item
            .map(|index| &mut sites[expectation.site].items[index].role);
        if let Some(Role::Pools(pools)) = item
            && is_expanded
            && verdict.redeploys.iter().any(differs)
        {
            let mut own = pools
                .iter_mut()
                .filter(|it| it.application == expectation.object);
            found |= own.any(|pool| !std::mem::replace(&mut pool.has_own_docker, true));
        }
    }
    found
}

fn add_patches(draft: &mut Draft, verdicts: &[Verdict]) -> Vec<usize> {
    let add = |(expectation, verdict): (&Expectation, &Verdict)| {
        let block = draft
            .config
            .block_mut(expectation.declaration, expectation.block())?;
        let mut count = 0;
        for (target, patches) in &verdict.patches {
            match (&expectation.form, patches.last()) {
                (Form::Root, Some(patch)) => drop(block.take("root_patch", patch)),
                _ => block.add_patches(target, patches),
            }
            // It replaces the destinations whole, so editing this field would do nothing.
            if *target == "project"
                && patches
                    .iter()
                    .any(|it| it["spec"].get("destinations").is_some())
            {
                block.fields.retain(|it| it.name != "namespaces");
            }
            if *target == "values" {
                count = patches.last().map_or(0, leaves);
            }
        }
        Some(count)
    };
    let counts = draft.expectations.iter().zip(verdicts).map(add);
    counts.map(Option::unwrap_or_default).collect()
}

/// Gives up what has an error that no `allow` can silence, and says whether there was any.
fn drop_refused(
    sites: &mut [Site],
    workspace: &Workspace<'_>,
    draft: &Draft,
    findings: &[Finding],
    target: &Target,
) -> Result<bool> {
    let refusals = findings
        .iter()
        .filter(|it| it.level == Level::Error && it.allowed_at.is_empty());
    let refusals: Vec<_> = refusals.collect();
    let mut demoted = Vec::new();
    let mut dropped_setting = false;
    for finding in &refusals {
        let Some(spot) = finding
            .source
            .as_ref()
            .and_then(|at| workspace.locate(&draft.config, at))
        else {
            continue;
        };
        let reason = Note::new(
            workspace.origin(&draft.config, finding),
            summary(finding, target),
        );
        let declaration = &draft.config.declarations[spot.declaration];
        if declaration.block.name == "workflows" {
            let text = format!("the workflows' `runs-on` is not checked: {}", reason.text);
            sites[0].skipped.push(Note::new(reason.at, text));
            (sites[0].omits_workflows, dropped_setting) = (true, true);
        }
        for site in sites.iter_mut() {
            let checks = site
                .settings
                .checks
                .extract_if(.., |it| it.lua.origin == declaration.origin);
            let checks: Vec<_> = checks
                .map(|it| format!("the health check for {}", it.id()))
                .collect();
            let keys = site
                .settings
                .keys
                .entries_mut()
                .extract_if(.., |(_, it)| it.origin == spot.origin);
            let keys: Vec<_> = keys
                .map(|(key, _)| format!("argocd-cm's `{key}`"))
                .collect();
            for what in checks.into_iter().chain(keys) {
                let text = format!("{what} is not converted: {}", reason.text);
                site.skipped.push(Note::new(reason.at, text));
                site.give_up_install(&reason);
                dropped_setting = true;
            }
        }
        let is_meant = |it: &&Expectation| {
            it.declaration == spot.declaration
                && !matches!(it.form, Form::PoolSet)
                && it.block().is_none_or(|block| Some(block) == spot.field)
        };
        for expectation in draft.expectations.iter().filter(is_meant) {
            let item = expectation.item.map(|item| (expectation.site, item));
            if let Some((site, item)) = item.filter(|it| !demoted.contains(it) && !dropped_setting)
            {
                sites[site].items[item].demote(reason.clone());
                demoted.push((site, item));
            }
        }
    }
    if !refusals.is_empty() && demoted.is_empty() && !dropped_setting {
        let describe = |it: &&Finding| {
            let place = it
                .source
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default();
            format!("\n  {place}: {}", summary(it, target))
        };
        let lines: String = refusals.iter().map(describe).collect();
        bail!("the workspace is written, but has errors that you must settle by hand:{lines}");
    }
    Ok(!refusals.is_empty())
}

/// Gives up what would be redeployed even with its patches, and says whether there was any.
fn drop_changed(sites: &mut [Site], draft: &Draft, verdicts: &[Verdict]) -> bool {
    let mut demoted = Vec::new();
    for (expectation, verdict) in draft.expectations.iter().zip(verdicts) {
        let (Some(item), Some(line)) = (expectation.item, verdict.redeploys.first()) else {
            continue;
        };
        if !demoted.contains(&(expectation.site, item)) {
            let reason = format!("the config would not give it back ({line})");
            sites[expectation.site].items[item]
                .demote(Note::new(expectation.object.origin, reason));
            demoted.push((expectation.site, item));
        }
    }
    !demoted.is_empty()
}
