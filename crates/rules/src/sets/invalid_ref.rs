use argosmith_argocd::Deployment;
use argosmith_model::{Value, nearest};

use super::{applications, known};
use crate::Report;

rule! {
    /// A value file names a `$ref` that no source has, or a `ref` is malformed, repeated or on a
    /// chart.
    ///
    /// Argo CD produces no manifests.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(
    ///         repo = "https://charts.example.com", chart = "web", version = "1.2.3",
    ///         value_files = ["$team/web.yaml"],
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(
    ///         repo = "https://charts.example.com", chart = "web", version = "1.2.3",
    ///         value_files = ["$team/web.yaml"],
    ///     ),
    ///     sources = [git_ref!(name = "team", repo = "https://github.com/acme/team", revision = "v1.0.0")],
    /// )
    /// ```
    name = "invalid-ref",
    level = Error,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let is_plain = report.is_plain;
    for application in applications(deployment) {
        let mut add = |at: &Value, fault: String, help: &str| {
            report.add(
                &application.owner,
                at.origin,
                format!("{fault}, so Argo CD would have no manifests to sync"),
                help,
            );
        };
        let all = application.written_sources();
        let mut names = Vec::new();
        for value in all.iter().map(|source| &source["ref"]) {
            let Some(name) = known(value).filter(|name| !name.is_empty()) else {
                continue;
            };
            if !name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
            {
                add(
                    value,
                    format!("`{name}` is not a name for a ref"),
                    "use letters, digits, `_` and `-`, without the `$`",
                );
            } else if names.contains(&name) {
                add(
                    value,
                    format!("two sources have the ref `{name}`"),
                    "rename one",
                );
            }
            names.push(name);
        }
        for helm in all.iter().map(|source| &source["helm"]) {
            let parameters = helm["fileParameters"]
                .items()
                .iter()
                .map(|parameter| &parameter["path"]);
            for file in helm["valueFiles"].items().iter().chain(parameters) {
                let Some(name) =
                    known(file).and_then(|path| path.strip_prefix('$')?.split('/').next())
                else {
                    continue;
                };
                match all
                    .iter()
                    .find(|source| source["ref"].text().trim_start_matches('$') == name)
                {
                    Some(source) if !source["chart"].text().is_empty() => {
                        add(
                            file,
                            format!(
                                "`${name}` is a chart, and only a Git repository can be referred to"
                            ),
                            "put the ref on a source without `chart`",
                        );
                    }
                    Some(_) => {}
                    // With one source, Argo CD takes it for a variable of its build environment.
                    None if all.len() == 1
                        && name.trim_start_matches('{').starts_with("ARGOCD_") => {}
                    None => {
                        let help = match nearest(name, names.iter().copied()) {
                            Some(near) => format!("did you mean `${near}`?"),
                            None => match is_plain {
                                true => format!("add a source with `ref: {name}`"),
                                false => format!(
                                    "add `git_ref!(name = \"{name}\")` to the app's `sources`"
                                ),
                            },
                        };
                        add(file, format!("no source has the ref `{name}`"), &help);
                    }
                }
            }
        }
    }
}
