use argosmith_argocd::{Deployment, sources};
use argosmith_model::Value;

use super::generators::of_type;
use crate::Report;

rule! {
    /// A set puts a branch's name or a pull request's title into a name or a label as it is.
    ///
    /// It works until somebody pushes `fix/Cart`. That is no valid name, so the branch gets no Application.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "previews",
    ///     managed_by = ci(),
    ///     generators = [values!({ "pullRequest": { "github": { "owner": "acme", "repo": "shop" } } })],
    ///     template = app!(
    ///         name = format!("shop-{}", param("branch")),
    ///         namespace = "previews",
    ///         source = directory!(repo = "https://github.com/acme/shop", revision = param("head_sha"), path = "deploy"),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "previews",
    ///     managed_by = ci(),
    ///     generators = [values!({ "pullRequest": { "github": { "owner": "acme", "repo": "shop" } } })],
    ///     template = app!(
    ///         name = format!("shop-{}", param("number")),
    ///         namespace = "previews",
    ///         source = directory!(repo = "https://github.com/acme/shop", revision = param("head_sha"), path = "deploy"),
    ///     ),
    /// )
    /// ```
    name = "branch-in-name",
    level = Warning,
    deployment = check,
}

/// Functions that leave a `/` where it is.
const HARMLESS: [&str; 6] = ["lower", "toString", "trim", "trimSuffix", "trunc", "upper"];

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for set in deployment.objects_of("ApplicationSet") {
        let spec = &set.object["spec"];
        // Filters may admit only branches that make good names.
        let is_open = |it: &&Value| {
            it["filters"]
                .items()
                .iter()
                .all(|it| it["branchMatch"].is_null())
        };
        let scans_branches = |it: &&Value| {
            is_open(it) && it.entries().iter().any(|(_, it)| it["allBranches"] == true)
        };
        let (free, help): (&[&str], _) = if of_type(spec, "pullRequest").iter().any(is_open) {
            (&["branch", "title"], "use `number`, or `branch_slug`")
        } else if of_type(spec, "scmProvider").iter().any(scans_branches) {
            (&["branch"], "use `branchNormalized`")
        } else {
            continue;
        };
        let (metadata, inner) = (&spec["template"]["metadata"], &spec["template"]["spec"]);
        let labels = metadata["labels"].entries().iter().map(|(_, value)| value);
        let releases = sources(&spec["template"])
            .iter()
            .map(|it| &it["helm"]["releaseName"]);
        for name in [&metadata["name"], &inner["destination"]["namespace"]]
            .into_iter()
            .chain(labels)
            .chain(releases)
        {
            let actions = name
                .text()
                .split("{{")
                .skip(1)
                .filter_map(|it| it.split_once("}}"));
            if let Some(parameter) = actions
                .filter_map(|(action, _)| printed(action))
                .find(|it| free.contains(it))
            {
                let message = format!(
                    "`{parameter}` may be `fix/Cart`, which makes no valid name, so that one would not be deployed"
                );
                report.add(&set.owner, name.origin, message, help);
            }
        }
    }
}

/// The parameter that an action prints, if it does nothing to make a name of it.
fn printed(action: &str) -> Option<&str> {
    let mut stages = action.trim_matches(['-', ' ']).split('|').map(str::trim);
    let parameter = stages.next()?.trim_start_matches('.');
    let is_harmless = |stage: &str| HARMLESS.contains(&stage.split(' ').next().unwrap_or_default());
    stages.all(is_harmless).then_some(parameter)
}
