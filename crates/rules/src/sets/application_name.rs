use argosmith_argocd::{Application, Deployment};
use argosmith_model::{Checked, LabelKey, LabelValue, Name, ObjectName, Value, invalid};

use super::{applications, known};
use crate::Report;

rule! {
    /// A name or label of an Application, generated or patched, is malformed or too long.
    ///
    /// An Application's name has at most 253 characters, and 63 where Argo CD tracks objects by
    /// label. A Helm release has at most 53, and takes the Application's name unless it is given
    /// one.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "Web_Shop" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web-shop" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "application-name",
    level = Error,
    yields_to = ["control-character"],
    deployment = check,
}

const LONGEST_LABEL: usize = 63;
const LONGEST_RELEASE: usize = 53;

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    for application in applications(deployment) {
        if report.is_incomplete(&application.owner) {
            continue;
        }
        let (metadata, name) = (&application.object["metadata"], application.name());
        let mut faults = Vec::new();
        let mut judge = |value: &Value, check: &dyn Fn(&str) -> Checked| {
            if let Some(Err(fault)) = known(value).map(check) {
                faults.push((value.origin, fault));
            }
        };
        judge(name, &|name| {
            application_name(deployment, application, name)
        });
        judge(
            &application.destination()["namespace"],
            &|namespace| match namespace {
                "" => Ok(()),
                _ => Name::CHECK(namespace),
            },
        );
        for source in application.written_sources() {
            if !source["helm"].is_null() || !source["chart"].text().is_empty() {
                let release = &source["helm"]["releaseName"];
                judge(
                    if release.text().is_empty() {
                        name
                    } else {
                        release
                    },
                    &release_name,
                );
            }
        }
        for (key, value) in metadata["labels"]
            .entries()
            .iter()
            .chain(metadata["annotations"].entries())
        {
            judge(&Value::from(key).at(value.origin), &LabelKey::CHECK);
            if value.as_str().is_none() {
                judge(&Value::from(key).at(value.origin), &|key| {
                    invalid(
                        format!(
                            "the value of `{key}` is {}, so Kubernetes would refuse the object",
                            value.type_name()
                        ),
                        "write it as a string",
                    )
                });
            }
        }
        for (_, value) in metadata["labels"].entries() {
            judge(value, &LabelValue::CHECK);
        }
        // A name that is wrong for the Application is wrong for its release too.
        faults.dedup_by_key(|(origin, _)| *origin);
        for (origin, fault) in faults {
            report.add(&application.owner, origin, fault.message, fault.help);
        }
    }
}

fn application_name(deployment: &Deployment, application: &Application, name: &str) -> Checked {
    ObjectName::CHECK(name)?;
    let namespace = application.object["metadata"]["namespace"].text();
    let is_elsewhere = !namespace.is_empty() && application.instance.namespace != namespace;
    let length = name.len() + if is_elsewhere { namespace.len() + 1 } else { 0 };
    let installed = deployment.settings.get(&application.instance.name);
    let by_label = || {
        installed
            .is_some_and(|argocd| argocd.settings["application.resourceTrackingMethod"] == "label")
    };
    if length > LONGEST_LABEL && by_label() {
        return invalid(
            format!(
                "Argo CD would put {length} characters for `{name}` in its tracking label, which holds {LONGEST_LABEL}, so every sync would fail"
            ),
            format!(
                "shorten the name by {}, or track by annotation",
                length - LONGEST_LABEL
            ),
        );
    }
    Ok(())
}

fn release_name(name: &str) -> Checked {
    if name.is_empty() {
        return Ok(());
    }
    ObjectName::CHECK(name)?;
    if name.len() <= LONGEST_RELEASE {
        return Ok(());
    }
    invalid(
        format!(
            "the Helm release `{name}` has {} characters, and Helm renders nothing for more than {LONGEST_RELEASE}",
            name.len()
        ),
        format!(
            "shorten it by {}, or give the release a name of its own",
            name.len() - LONGEST_RELEASE
        ),
    )
}
