use std::io;

use argosmith_plan::arc::workflows::{Folder, Unread};
use argosmith_plan::{IgnoredFile, Plan, Unreadable};

use crate::Report;

rule! {
    /// A file that the config names is missing, is ignored by Git, is not UTF-8 text, is over 64 MiB,
    /// or is not the YAML that it should be.
    ///
    /// What it holds cannot be checked or deployed, and what an ignored file holds must not be
    /// committed. A path is relative to the config crate's folder, unless its field says that it is a
    /// path in the repository. An audit reports Helm values, roots, settings and workflows that are not YAML.
    ///
    /// # Example
    /// ```rust
    /// health_check!(group = "example.com", kind = "Widget", lua = "health/widget.lua")
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(group = "example.com", kind = "Widget", lua = "health/widget.lua")
    /// ```
    /// ```lua config/health/widget.lua
    /// return { status = obj.status and "Healthy" or "Progressing" }
    /// ```
    name = "unreadable-file",
    level = Error,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for file in &plan.unreadable {
        let (message, help) = match &file.what {
            Unreadable::File(path, error) => not_read(path, error),
            Unreadable::Yaml(error) => not_yaml(error),
        };
        report.add(&file.owner, file.origin, message, help);
    }
    workflows(&plan.arc.workflows, report);
}

pub(crate) fn workflows(folders: &[Folder], report: &mut Report<'_>) {
    for folder in folders {
        for (origin, unread) in &folder.unread {
            let (message, help) = match unread {
                Unread::Folder(path, cause) => {
                    let cause = cause.as_deref().unwrap_or("there is no such folder");
                    (
                        format!("cannot list {path}: {cause}"),
                        "name the folder that holds the workflow files",
                    )
                }
                Unread::File(error) => (
                    format!("cannot read this workflow: {error}"),
                    "save it as UTF-8 text",
                ),
                Unread::Yaml(error) => not_yaml(error),
            };
            report.add(&folder.owner, *origin, message, help);
        }
    }
}

fn not_yaml(error: &argosmith_yaml::Error) -> (String, &'static str) {
    (
        format!("this cannot be read as YAML: {error}"),
        "correct the file",
    )
}

fn not_read(path: &str, error: &io::Error) -> (String, &'static str) {
    let (cause, help) = match error.kind() {
        io::ErrorKind::NotFound => (
            "there is no such file".into(),
            "create it, or correct the path",
        ),
        io::ErrorKind::InvalidData => ("it is not UTF-8 text".into(), "save it as UTF-8"),
        _ if error.get_ref().is_some_and(|it| it.is::<IgnoredFile>()) => (
            error.to_string(),
            "keep a secret in a Secret; if the file holds none, commit it with `git add --force`",
        ),
        _ => (
            error.to_string(),
            "name a text file that the build can read",
        ),
    };
    (format!("cannot read {path}: {cause}"), help)
}
