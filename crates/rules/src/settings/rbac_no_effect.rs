use argosmith_argocd::glob::{Glob, is_pattern};
use argosmith_model::nearest;
use argosmith_plan::Plan;
use argosmith_plan::settings::{NAMED_BY_PROJECT, Permission, Statement};

use crate::Report;

rule! {
    /// A permission of the RBAC policy can match no request.
    ///
    /// Argo CD accepts any word as a resource, an action or an effect. A misspelt grant gives
    /// nothing, and a misspelt denial takes nothing away.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             rbac = rbac!(
    ///                 roles = [rbac_role!(name = "role:dev", grants = ["sync application web/*"])],
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(
    ///             rbac = rbac!(
    ///                 roles = [rbac_role!(name = "role:dev", grants = ["sync applications web/*"])],
    ///             ),
    ///         ),
    ///     ),
    /// )
    /// ```
    name = "rbac-no-effect",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

const CRUD: &str = "get create update delete";

/// Each resource, and the actions that Argo CD asks about.
const ACTIONS: [(&str, &str); 12] = [
    (
        "applications",
        "get create update delete sync override action",
    ),
    ("applicationsets", CRUD),
    ("clusters", CRUD),
    ("projects", CRUD),
    ("repositories", CRUD),
    ("write-repositories", CRUD),
    ("accounts", "get update"),
    ("certificates", CRUD),
    ("gpgkeys", "get create delete"),
    ("logs", "get"),
    ("exec", "create"),
    ("extensions", "invoke"),
];

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan
        .settings
        .instances
        .values()
        .filter(|settings| settings.rbac["policy.matchMode"] != "regex")
    {
        for line in &settings.policy {
            if let Ok(Statement::Permission(permission)) = Statement::parse(&line.text)
                && let Some((cause, help)) = fault(&permission)
            {
                report.add(
                    &settings.instance.owner,
                    line.origin,
                    format!("`{}` would have no effect: {cause}", line.text),
                    help,
                );
            }
        }
    }
}

fn fault(permission: &Permission) -> Option<(String, String)> {
    let Permission {
        subject,
        resource,
        action,
        object,
        effect,
    } = permission;
    if let Some(field) = [subject, resource, action, object]
        .into_iter()
        .find(|field| field.ends_with(' '))
    {
        return Some((
            format!("the space in {field:?} is part of the name"),
            "remove the space before the comma".into(),
        ));
    }
    if effect != "allow" && effect != "deny" {
        return Some((
            format!("`{effect}` is not an effect"),
            "end the line in `allow` or `deny`".into(),
        ));
    }
    if let Some(unknown) = unknown_request(resource, action) {
        return Some(unknown);
    }
    let lacks_project = NAMED_BY_PROJECT.contains(&resource.as_str())
        && !object.contains('/')
        && !is_pattern(object);
    lacks_project.then(|| {
        (
            format!("{resource} are named `<project>/<name>`"),
            format!("write `{object}/*` for a project, or `*/{object}` for an app"),
        )
    })
}

/// Says what is wrong if Argo CD never asks about this resource and action.
pub(super) fn unknown_request(resource: &str, action: &str) -> Option<(String, String)> {
    let advice = |word: &str, known: &[&str]| {
        nearest(word, known.iter().copied())
            .map_or(format!("use one of: {}", known.join(", ")), |near| {
                format!("did you mean `{near}`?")
            })
    };
    let matched = ACTIONS
        .iter()
        .filter(|(name, _)| Glob::plain(resource).matches(name));
    let mut actions: Vec<&str> = matched
        .flat_map(|(_, actions)| actions.split(' '))
        .collect();
    if actions.is_empty() {
        return Some((
            format!("`{resource}` is not a resource"),
            advice(resource, &ACTIONS.map(|(name, _)| name)),
        ));
    }
    actions.sort_unstable();
    actions.dedup();
    // `delete/*/Pod/*/*` and `action/apps/Deployment/restart` are about an app's objects.
    let verb = Glob::plain(action.split('/').next().unwrap_or_default());
    let is_known = !verb.is_valid() && Glob::plain(action).is_valid()
        || actions.iter().any(|known| verb.matches(known));
    (!is_known).then(|| {
        (
            format!("`{action}` is not an action on {resource}"),
            advice(action, &actions),
        )
    })
}
