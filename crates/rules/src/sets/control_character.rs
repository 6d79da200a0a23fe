use argosmith_argocd::{Deployment, Via};
use argosmith_model::install::Install;
use argosmith_model::{Owner, Value};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A text holds an invisible character that a tool on its way would refuse or change.
    ///
    /// U+007F to U+009F, U+FFFE and U+FFFF do not survive in an Application, a project, a set or
    /// the values of ARC. Nor do U+2028 and U+2029 in those values, or U+FEFF in a root that
    /// Terraform applies. They usually come from text that was decoded with the wrong encoding.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", app_annotations = [("note", "it\u{92}s ours")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", app_annotations = [("note", "it’s ours")], ..standard())
    /// ```
    name = "control-character",
    level = Error,
    check = check,
    deployment = check_synced,
}

/// A tool that text passes through.
struct Reader {
    /// What it loses besides the characters that all of them do.
    also_loses: &'static [char],
    harm: &'static str,
}

const API_SERVER: Reader = Reader {
    also_loses: &[],
    harm: "which the API server would refuse or change as the root syncs it",
};
const TERRAFORM: Reader = Reader {
    also_loses: &['\u{feff}'],
    harm: "which Terraform would refuse or change as it applies the root Application",
};
/// `toYaml` gives up without a word, and `nindent` does not indent after these line breaks.
const HELM: Reader = Reader {
    also_loses: &['\u{2028}', '\u{2029}'],
    harm: "on which Helm drops or garbles the values around it",
};

fn check_synced(deployment: &Deployment, report: &mut Report<'_>) {
    for one in deployment
        .applications
        .iter()
        .filter(|one| one.via == Via::Root)
    {
        API_SERVER.search(&one.object, &one.owner, report);
    }
    for one in &deployment.objects {
        API_SERVER.search(&one.object, &one.owner, report);
    }
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for one in &plan.deployment.applications {
        if one.via == Via::Bootstrap && plan.planned(&one.instance).install() == Install::Terraform
        {
            TERRAFORM.search(&one.object, &one.owner, report);
        }
    }
    let mut clean = &Value::NULL;
    for pool in &plan.arc.pools {
        if HELM.search_beside(&pool.values, clean, &pool.placed.owner, report) {
            clean = &pool.values;
        }
    }
    for controller in plan.arc.controllers.values() {
        HELM.search(&controller.values, &controller.cluster.owner, report);
    }
}

impl Reader {
    fn search(&self, value: &Value, owner: &Owner, report: &mut Report<'_>) {
        self.search_beside(value, &Value::NULL, owner, report);
    }

    /// Says whether `value` is clean. It skips each map that is the very one of a `clean` value, as
    /// most of a pool's are.
    fn search_beside(
        &self,
        value: &Value,
        clean: &Value,
        owner: &Owner,
        report: &mut Report<'_>,
    ) -> bool {
        let (entries, known) = (value.entries(), clean.entries());
        if !entries.is_empty() && std::ptr::eq(entries, known) {
            return true;
        }
        let mut is_clean = self.check_text(value.text(), value, owner, report);
        for (index, (key, child)) in entries.iter().enumerate() {
            let known = known.get(index).map_or(&Value::NULL, |(_, it)| it);
            is_clean &= self.check_text(key, child, owner, report);
            is_clean &= self.search_beside(child, known, owner, report);
        }
        for (index, item) in value.items().iter().enumerate() {
            is_clean &= self.search_beside(item, &clean[index], owner, report);
        }
        is_clean
    }

    fn check_text(&self, text: &str, at: &Value, owner: &Owner, report: &mut Report<'_>) -> bool {
        if text.is_ascii() && !text.as_bytes().contains(&0x7f) {
            return true;
        }
        let is_lost = |c: &char| {
            matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
                || self.also_loses.contains(c)
        };
        let lost = text.chars().find(is_lost);
        if let Some(lost) = lost {
            report.add(
                owner,
                at.origin,
                format!(
                    "this holds the invisible character U+{:04X}, {}",
                    u32::from(lost),
                    self.harm
                ),
                "remove the character, or check the encoding of the text's source",
            );
        }
        lost.is_none()
    }
}
