//! What `--base` adds: the plan, and which findings are new.

use std::collections::HashMap;

use anyhow::Result;
use argosmith_plan::Finding;
use argosmith_tree::compare::{Comparison, Rendered, compare_rendered};

use super::rendering::Sure;
use super::version::{Audited, Version};
use crate::objects::{self, Clusters};
use crate::repository::render::Context;

/// What merging `after` over `before` would do.
pub fn plan(
    (before, was): (&Version, &Audited),
    (after, is): (&Version, &Audited),
    context: Option<&Context>,
) -> Result<Comparison> {
    let (old, new) = (before.beside(after), after.beside(before));
    let mut comparison = match context {
        Some(context) => {
            let parents = &was.parents | &is.parents;
            objects::compare_through(parents, &old, &new, &Clusters::default(), context)?
        }
        None => {
            let predicted = Rendered {
                before: &Sure,
                after: &Sure,
                existing: &|_| Vec::new(),
            };
            compare_rendered(&old, &new, predicted)
        }
    };
    comparison.is_rendered = context.is_some();
    if was.may_hide_some || is.may_hide_some {
        let note =
            "Some sources were not rendered. If those make Applications, this plan lacks them.";
        comparison.notes.push(note.into());
    }
    Ok(comparison)
}

/// Drops one of `findings` for each like it in `old`, and says how many those were.
pub fn keep_new(findings: &mut Vec<Finding>, old: &[Finding]) -> usize {
    let (before, mut known) = (findings.len(), HashMap::<_, usize>::new());
    (old.iter()).for_each(|finding| *known.entry(likeness(finding)).or_default() += 1);
    findings.retain(|finding| {
        let left = known.get_mut(&likeness(finding)).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_none()
    });
    before - findings.len()
}

/// What stays of a finding when lines move. Its message may name other lines too.
fn likeness(finding: &Finding) -> (String, Option<String>, String) {
    let parts = finding.message.split(':');
    let message = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    let file = finding.source.as_ref().map(|place| place.file.clone());
    (finding.rule.clone(), file, message.collect())
}
