use argosmith_argocd::Deployment;
use argosmith_argocd::jq::{self, Fault};
use argosmith_model::{Owner, Value};
use argosmith_plan::settings::{Customization, parse};

use crate::Report;

rule! {
    /// An ignored difference has a path that is not jq.
    ///
    /// Argo CD then cannot compare the app at all or, if the path is in its settings, any app.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ignore_differences = [ignore_difference!(kind = "ServiceAccount", jq_paths = [".secrets[*].name"])], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ignore_differences = [ignore_difference!(kind = "ServiceAccount", jq_paths = [".secrets[].name"])], ..standard()),
    /// ```
    name = "invalid-jq-path",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in deployment.applications.iter().chain(deployment.templates()) {
        for ignored in application.object["spec"]["ignoreDifferences"].items() {
            judge(&application.owner, ignored, &Value::NULL, report);
        }
    }
    for (name, argocd) in &deployment.settings {
        let mut applications = deployment.applications.iter();
        let one = applications.find(|one| one.instance.name == *name);
        let owner = one
            .map(|one| one.instance.owner.clone())
            .unwrap_or_default();
        for (key, text) in argocd.settings.entries() {
            if Customization::split_key(key).is_some_and(|(name, _)| name.starts_with("ignore"))
                && text.text().contains("jqPathExpressions")
                && let Ok(ignored) = parse(text)
            {
                judge(&owner, &ignored, text, report);
            }
        }
    }
}

fn judge(owner: &Owner, ignored: &Value, within: &Value, report: &mut Report<'_>) {
    for path in ignored["jqPathExpressions"].items() {
        if let Some(fault) = jq::fault(path.text()).filter(|_| !path.text().contains("{{")) {
            let help = match (notation(path.text()), fault) {
                (Some(help), _) => help.into(),
                (_, Fault::Unknown(name)) => {
                    format!(
                        "jq has no function `{name}`: start a field with a dot, and put a string in double quotes"
                    )
                }
                (_, Fault::At("")) => "it ends too soon: finish it".into(),
                (_, Fault::At(rest)) => format!("correct it at `{rest}`"),
            };
            let message = format!(
                "`{}` is not jq, so Argo CD could not compare anything with it",
                path.text()
            );
            report.add(owner, within.origin.or(path.origin), message, help);
        }
    }
}

/// How to put it right, if it has one of the mistakes that other notations lead to.
fn notation(path: &str) -> Option<&'static str> {
    let unescaped = path.replace("\\\\", "").replace("\\\"", "");
    let code = Vec::from_iter(unescaped.split('"').step_by(2)).join("\"");
    let is_unpaired =
        |[open, close]: [char; 2]| code.matches(open).count() != code.matches(close).count();
    let start = code.trim_start();
    let first_word = start.split(['.', '[']).next().unwrap_or_default();
    let is_field = matches!(
        first_word,
        "data" | "metadata" | "rules" | "spec" | "status" | "webhooks"
    );
    let runs_on = |field: &str| {
        let rest = field.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let next = rest.strip_prefix(['-', '/']);
        rest.len() < field.len() && next.is_some_and(|it| it.starts_with(char::is_alphabetic))
    };
    Some(if code.contains("[*]") || code.contains(".*") {
        "write `[]` for every item"
    } else if code.contains("[?(") {
        "choose items with `[] | select(.name == \"…\")`"
    } else if is_field
        || start.starts_with("$.")
        || start.starts_with("{.")
        || start.starts_with('/')
    {
        "start it with a dot, as in `.spec.replicas`"
    } else if code.contains('\'') {
        "put strings in double quotes"
    } else if code.split('.').skip(1).any(runs_on) || code.contains('\\') {
        "put a key with `-`, `/` or `.` in quotes, as in `.metadata.labels[\"app.kubernetes.io/name\"]`"
    } else if unescaped.matches('"').count() % 2 == 1
        || [['(', ')'], ['[', ']']].into_iter().any(is_unpaired)
    {
        "close each bracket and each string"
    } else {
        return None;
    })
}
