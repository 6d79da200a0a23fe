//! argocd-rbac-cm.

use argosmith_model::settings::{Permission, RbacRole, Settings};
use argosmith_model::{Kind, Origin, Owner, Value, object};

use super::argocd_cm::joined;
use super::policy::{PolicyLine, line};
use crate::Plan;

/// The keys of argocd-rbac-cm, and the lines of its policy.
pub(super) fn lower(
    plan: &mut Plan,
    owner: &Owner,
    settings: &Settings,
) -> (Value, Vec<PolicyLine>) {
    let rbac = settings.rbac.get().cloned().unwrap_or_default();
    let mut parts: Vec<Vec<PolicyLine>> = rbac
        .roles
        .items()
        .iter()
        .map(|role| role_lines(role))
        .collect();
    parts.push(split(rbac.policy.text(), |_| rbac.policy.origin()));
    parts.extend(
        plan.read_field(owner, &rbac.policy_file)
            .map(|file| split(&file.text, |number| file.line(number))),
    );
    let paragraphs = parts.iter().map(|part| {
        part.iter()
            .map(|line| format!("{}\n", line.text))
            .collect::<String>()
    });
    let paragraphs: Vec<_> = paragraphs
        .map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty())
        .collect();
    let scopes = joined(&rbac.scopes.value());
    let data = object! {
        "policy.default": &rbac.default_role,
        "scopes": scopes.as_str().map(|scopes| format!("[{scopes}]")),
        "policy.csv": (!paragraphs.is_empty()).then(|| Value::from(paragraphs.join("\n\n") + "\n").at(rbac.origin())),
    };
    (data, parts.concat())
}

/// The lines that count, once patches have replaced `policy.csv` or added `policy.<name>.csv`.
pub(super) fn patched_lines(
    declared: &Value,
    lines: Vec<PolicyLine>,
    patched: &Value,
) -> Vec<PolicyLine> {
    let policies = patched
        .entries()
        .iter()
        .filter(|(key, _)| key.starts_with("policy.") && key.ends_with(".csv"));
    let all = policies.flat_map(|(key, text)| {
        if declared[key.as_str()] == *text {
            lines.clone()
        } else {
            split(text.text(), |line| text.origin.below(line))
        }
    });
    all.filter(|line| !line.text.is_empty() && !line.text.starts_with('#'))
        .collect()
}

fn split(text: &str, origin: impl Fn(u32) -> Origin) -> Vec<PolicyLine> {
    text.lines()
        .zip(1..)
        .map(|(text, number)| PolicyLine {
            text: text.trim().into(),
            origin: origin(number),
        })
        .collect()
}

fn role_lines(role: &RbacRole) -> Vec<PolicyLine> {
    let name = role.name.text();
    let mut lines = Vec::new();
    let mut add = |fields: &[&str], origin| {
        lines.push(PolicyLine {
            text: line(fields),
            origin,
        })
    };
    for (grants, effect) in [(&role.grants, "allow"), (&role.denies, "deny")] {
        for grant in grants.items() {
            if let Some([action, resource, object]) = Permission::parts(grant) {
                add(&["p", name, resource, action, object, effect], grant.origin);
            }
        }
    }
    role.inherits
        .items()
        .iter()
        .for_each(|parent| add(&["g", name, parent], parent.origin));
    // The only fault of a member's line is an undefined role, which is in the role's name.
    role.members
        .items()
        .iter()
        .for_each(|member| add(&["g", member, name], role.name.origin()));
    lines
}
