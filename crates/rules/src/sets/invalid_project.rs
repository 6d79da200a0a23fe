use std::collections::HashSet;

use argosmith_argocd::glob::Glob;
use argosmith_argocd::{Deployment, normalize_repo};
use argosmith_model::{Origin, Value};

use crate::Report;

rule! {
    /// A project has a pattern that is malformed or `!*`, lists something twice, or has a malformed
    /// role.
    ///
    /// Nothing checks a project that is applied from Git. A malformed pattern then matches nothing,
    /// a malformed role grants nothing, and every later edit through Argo CD's API or UI fails,
    /// such as issuing a token.
    ///
    /// # Example
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     roles = [project_role!(name = "dev", policies = ["p, dev, applications, sync, team/*, allow"])],
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     roles = [project_role!(name = "dev", grants = [Grant::Sync])],
    /// )
    /// ```
    name = "invalid-project",
    level = Error,
    deployment = check,
}

const RESOURCES: [&str; 6] = [
    "applications",
    "applicationsets",
    "repositories",
    "clusters",
    "logs",
    "exec",
];
const ACTIONS: [&str; 7] = ["get", "create", "update", "delete", "sync", "override", "*"];

/// Each fault's origin, what is wrong, and the help.
type Faults = Vec<(Origin, String, String)>;

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for project in deployment.objects_of("AppProject") {
        let (spec, mut faults) = (&project.object["spec"], Faults::new());
        patterns(spec, &mut faults);
        let target = |item: &Value| {
            let cluster = if item["server"].text().is_empty() {
                &item["name"]
            } else {
                &item["server"]
            };
            format!("{}/{}", cluster.text(), item["namespace"].text())
        };
        repeats(&spec["destinations"], target, &mut faults);
        repeats(&spec["destinationServiceAccounts"], target, &mut faults);
        repeats(
            &spec["roles"],
            |role| role["name"].text().into(),
            &mut faults,
        );
        let of_roles = spec["roles"]
            .items()
            .iter()
            .flat_map(|role| [&role["groups"], &role["policies"]]);
        for list in of_roles.chain([&spec["sourceRepos"], &spec["sourceNamespaces"]]) {
            repeats(list, |item| item.text().into(), &mut faults);
        }
        for role in spec["roles"].items() {
            check_role(project.object["metadata"]["name"].text(), role, &mut faults);
        }
        for (origin, fault, help) in faults {
            report.add(&project.owner, origin, fault, help);
        }
    }
}

/// Whether a project's patterns are malformed, which explains whatever it then denies.
pub(super) fn has_bad_pattern(spec: &Value) -> bool {
    let mut faults = Faults::new();
    patterns(spec, &mut faults);
    !faults.is_empty()
}

fn patterns(spec: &Value, faults: &mut Faults) {
    let targets = spec["destinations"]
        .items()
        .iter()
        .flat_map(|item| [&item["name"], &item["server"], &item["namespace"]]);
    let sources = spec["sourceRepos"]
        .items()
        .iter()
        .map(|pattern| (pattern, true));
    for (pattern, is_url) in targets.map(|pattern| (pattern, false)).chain(sources) {
        let (text, glob) = (pattern.text(), pattern.text().trim_start_matches('!'));
        let (fault, help) = if text == "!*" {
            (
                "denies everything, and Argo CD's API would refuse to edit the project",
                "remove it: a project denies whatever it does not allow",
            )
        } else if is_url && glob.contains('{') {
            (
                "would match nothing, because Argo CD encodes the braces of a URL",
                "give each alternative a pattern of its own",
            )
        } else if is_url && glob.contains("://") && normalize_repo(glob).is_empty() {
            (
                "would match nothing, because Argo CD cannot read it as a URL",
                "spell out the scheme and any port",
            )
        } else if !Glob::plain(glob).is_valid() {
            (
                "is not a glob, so it would match nothing",
                "close each `[`, and put one range or one list of characters in it",
            )
        } else {
            continue;
        };
        faults.push((pattern.origin, format!("`{text}` {fault}"), help.into()));
    }
}

fn repeats(list: &Value, identity: impl Fn(&Value) -> String, faults: &mut Faults) {
    let mut seen = HashSet::new();
    for item in list.items() {
        if let Some(repeated) = seen.replace(identity(item)) {
            let origin = item["namespace"]
                .origin
                .or(item["name"].origin)
                .or(item.origin);
            faults.push((
                origin,
                refused(&format!("`{repeated}` is listed twice")),
                "remove one".into(),
            ));
        }
    }
}

fn refused(fault: &str) -> String {
    format!("{fault}, so Argo CD's API would refuse to edit the project or issue its tokens")
}

fn check_role(project: &str, role: &Value, faults: &mut Faults) {
    let (name, is_edge) = (role["name"].text(), |c: char| c.is_ascii_alphanumeric());
    if !(name.starts_with(is_edge)
        && name.ends_with(is_edge)
        && name.chars().all(|c| is_edge(c) || "-_".contains(c)))
    {
        let help = "use letters, digits, `-` and `_`, with a letter or digit at each end";
        faults.extend((!name.is_empty()).then(|| {
            (
                role["name"].origin,
                refused(&format!("`{name}` is not a role's name")),
                help.into(),
            )
        }));
        return;
    }
    for group in role["groups"].items() {
        let text = group.text();
        let quoted = text
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        let bare = quoted.unwrap_or(text);
        if bare.is_empty()
            || text.trim() != text
            || bare.contains(['"', '\n', '\r', '\t'])
            || quoted.is_none() && text.contains(',')
        {
            let help =
                "leave out spaces at the ends, and put a group that has a comma in double quotes";
            faults.push((
                group.origin,
                refused(&format!("{text:?} is not a group's name")),
                help.into(),
            ));
        }
    }
    for policy in role["policies"].items() {
        if let Some(fault) = policy_fault(project, name, policy.text()) {
            let help = format!(
                "a line reads `p, proj:{project}:{name}, applications, sync, {project}/*, allow`"
            );
            faults.push((
                policy.origin.or(role.origin),
                refused(&format!("in `{}` {fault}", policy.text())),
                help,
            ));
        }
    }
}

fn policy_fault(project: &str, role: &str, policy: &str) -> Option<String> {
    let parts: Vec<_> = policy
        .split(',')
        .map(|part| part.trim_matches(' '))
        .collect();
    let ["p", subject, resource, action, object, effect] = parts[..] else {
        return Some("there must be six parts, of which the first is `p`".into());
    };
    let is_word = |word: &str| {
        !word.is_empty()
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "*_-.".contains(c))
    };
    let inside = object
        .strip_prefix(project)
        .and_then(|rest| rest.strip_prefix('/'));
    Some(if subject != format!("proj:{project}:{role}") {
        format!("the subject is not `proj:{project}:{role}`")
    } else if !RESOURCES.contains(&resource) {
        format!("the resource is none of {}", RESOURCES.join(", "))
    } else if !ACTIONS.contains(&action)
        && !["action/", "update/", "delete/"]
            .iter()
            .any(|verb| action.contains(verb))
    {
        format!("`{action}` is not an action")
    } else if !inside.is_some_and(|inside| inside.splitn(2, '/').all(is_word)) {
        format!("the object is not `{project}/` and a name or `*`")
    } else if !matches!(effect, "allow" | "deny") {
        "the effect is neither `allow` nor `deny`".into()
    } else {
        return None;
    })
}
