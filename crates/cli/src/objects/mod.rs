//! Checks the objects that a fleet deploys, and compares those of two versions.
//!
//! They are rendered and validated here, and judged by the rules in the build stage, which knows
//! who wrote what.

mod clusters;
mod committed;
mod comparing;
mod rendering;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context as _, Result};
use argosmith_argocd::Checkout;
use argosmith_plan::handover::{Examined, INVENTORY, Inventory, JUDGE, OBJECTS_FACT};
use argosmith_plan::{Finding, OutputFile};
pub use clusters::Clusters;
pub use committed::on_disk;
pub use comparing::{Id, compare, compare_through, id};
use serde::Serialize;

use crate::project::Evaluation;

/// Where the objects of Helm and Kustomize come from.
pub enum Depth<'a> {
    /// From these files of the apps with `render = true`. Other charts are not looked into.
    Committed(&'a [OutputFile]),
    /// From the tools, for every app, with the files of this checkout.
    Rendered(&'a Checkout),
}

/// What checking the objects gave.
#[derive(Default)]
pub struct Checked {
    /// Those that the build has not made already.
    pub findings: Vec<Finding>,
    /// How many sources Helm and Kustomize have rendered, now or in an earlier run.
    pub rendered: usize,
    /// What was not seen.
    pub unchecked: Vec<Unchecked>,
}

/// Applications whose objects are not all known, for one cause.
#[derive(Serialize)]
pub struct Unchecked {
    /// Their names, or those of their sets.
    pub applications: Vec<String>,
    pub cause: String,
    /// Whether something is missing on this machine, so that another run could see them.
    pub failed: bool,
}

/// The names of what was not seen, by [`Unchecked::failed`] and by cause.
type Gaps = BTreeMap<(bool, String), Vec<String>>;

/// Checks the objects of a fleet that has compiled.
pub fn check(evaluation: &Evaluation, depth: Depth<'_>) -> Result<Checked> {
    let is_rendered = matches!(depth, Depth::Rendered(_));
    if !is_rendered && !evaluation.output.fact::<bool>(OBJECTS_FACT)? {
        return Ok(Checked::default());
    }
    let inventory = Inventory::decode(&evaluation.ask(&[INVENTORY])?)?;
    let (mut deployment, mut gaps) = (inventory.deployment(), Gaps::new());
    let made = match depth {
        Depth::Committed(files) => committed::made(&inventory, &deployment, files, &mut gaps)?,
        Depth::Rendered(checkout) => {
            rendering::made(evaluation, checkout, &inventory, &deployment, &mut gaps)?
        }
    };
    let rendered = made.iter().filter(|it| it.objects.is_some()).count();
    let mut examined = Examined {
        is_rendered,
        made,
        refusals: Vec::new(),
    };
    examined.add_objects(&mut deployment);
    let validation = argosmith_kube::validate(&deployment);
    let mut note = |at: usize, cause: String| {
        let name = deployment.applications[at].qualified_name();
        gaps.entry((false, cause)).or_default().push(name);
    };
    for (at, kind, rule) in validation.skipped_rules {
        note(
            at,
            format!("a rule of the CRD for {kind}, which only the API server can run: `{rule}`"),
        );
    }
    // Without rendering, most CRDs are not at hand.
    for (at, kind) in validation.unknown_kinds.into_iter().filter(|_| is_rendered) {
        note(
            at,
            format!("the fields of each {kind}, whose schema is not at hand"),
        );
    }
    examined.refusals = validation.refusals;
    let unchecked = gaps.into_iter().map(|((failed, cause), mut applications)| {
        applications.sort();
        applications.dedup();
        Unchecked {
            applications,
            cause,
            failed,
        }
    });
    Ok(Checked {
        findings: judge(evaluation, &examined)?,
        rendered,
        unchecked: unchecked.collect(),
    })
}

/// What the config says of its clusters.
pub fn clusters(evaluation: &Evaluation) -> Result<Clusters> {
    let inventory = Inventory::decode(&evaluation.ask(&[INVENTORY])?)?;
    Ok(Clusters::of(&inventory.deployment(), &inventory.settings))
}

fn judge(evaluation: &Evaluation, examined: &Examined) -> Result<Vec<Finding>> {
    // The build has judged the plain objects already.
    if !examined.is_rendered && examined.made.is_empty() && examined.refusals.is_empty() {
        return Ok(Vec::new());
    }
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, examined.encode()?)?;
    let path = file
        .path()
        .to_str()
        .context("the temporary folder's path is not UTF-8")?;
    Ok(serde_json::from_slice(&evaluation.ask(&[JUDGE, path])?)?)
}

impl Unchecked {
    /// One sentence that names them.
    pub fn text(&self) -> String {
        format!(
            "not checked: {}: {}",
            self.applications.join(", "),
            self.cause
        )
    }
}
