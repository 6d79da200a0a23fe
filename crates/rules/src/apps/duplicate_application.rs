use std::collections::HashMap;

use argosmith_argocd::{Application, Deployment};

use crate::Report;

rule! {
    /// Two Applications of one Argo CD have the same name, generated ones included.
    ///
    /// They would be one object. An ApplicationSet skips the second, or two owners rewrite it in
    /// turn and each prunes what the other deployed.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "large", app_name = "linux", ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", ..standard()),
    /// runner_pool!(name = "large", ..standard()),
    /// ```
    name = "duplicate-application",
    level = Error,
    yields_to = ["duplicate-pool"],
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let mut first: HashMap<_, &Application> = HashMap::with_capacity(deployment.applications.len());
    for application in &deployment.applications {
        let name = application.name().text();
        let key = (
            &application.instance.name,
            application.object["metadata"]["namespace"].text(),
            name,
        );
        let earlier = *first.entry(key).or_insert(application);
        if std::ptr::eq(earlier, application) || name.is_empty() {
            continue;
        }
        // The finding goes where somebody wrote the name, and not to a default.
        let (here, there) = if application.name().origin.is_none() {
            (earlier, application)
        } else {
            (application, earlier)
        };
        let other = match there.name().origin {
            origin if origin.is_none() => format!(
                "a default name of the declaration at {}",
                report.place(there.owner.call)
            ),
            origin if origin == here.name().origin => "made twice from this value".into(),
            origin => format!("also declared at {}", report.place(origin)),
        };
        let effect = match report.is_plain && here.object == there.object {
            true => "and lose an edit to the other",
            false => "and prune what the other deploys",
        };
        let message = format!(
            "the Application `{name}` is {other}, so Argo CD would keep one of the two {effect}"
        );
        report.add(
            &here.owner,
            here.name().origin,
            message,
            report.advice(
                "give one of them another `name`, or its own `app_name`",
                "give one of them another `name`",
            ),
        );
    }
}
