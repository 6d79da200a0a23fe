use std::cell::LazyCell;
use std::collections::HashMap;

use argosmith_argocd::Application;
use argosmith_argocd::glob::Glob;
use argosmith_model::Value;
use argosmith_model::install::Install;
use argosmith_plan::Plan;
use argosmith_plan::clusters::PlannedInstance;

use super::projects::Projects;
use super::{applications, known};
use crate::Report;

rule! {
    /// An Application or a set is in a namespace from which its Argo CD or its project takes none.
    ///
    /// Argo CD ignores an Application outside its own namespace, with no status and no event,
    /// unless `application.namespaces` has that namespace. It then refuses one whose project does
    /// not have it in `source_namespaces`. A set needs `applicationsetcontroller.namespaces` too.
    /// What another tool installs or manages is not judged, and nor is a `/regular expression/`.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     app_namespace = "team-web",
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(settings = settings!(params = [("application.namespaces", "team-*")])),
    ///     project = project!(source_namespaces = ["team-*"]),
    ///     ..ci()
    /// ),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     app_namespace = "team-web",
    /// )
    /// ```
    name = "application-namespace",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

/// A controller's list of namespaces.
struct Watch {
    /// Its key in argocd-cmd-params-cm.
    key: &'static str,
    /// The controller's section of the chart's values, and the flag and variable that override the key.
    section: &'static str,
    overrides: [&'static str; 2],
}

const APPLICATIONS: Watch = Watch {
    key: "application.namespaces",
    section: "controller",
    overrides: ["--application-namespaces", "ARGOCD_APPLICATION_NAMESPACES"],
};
const SETS: Watch = Watch {
    key: "applicationsetcontroller.namespaces",
    section: "applicationSet",
    overrides: [
        "--applicationset-namespaces",
        "ARGOCD_APPLICATIONSET_CONTROLLER_NAMESPACES",
    ],
};

fn check(plan: &Plan, report: &mut Report<'_>) {
    let projects = LazyCell::new(|| Projects::new(&plan.deployment));
    let mut ignored = HashMap::new();
    for application in applications(&plan.deployment) {
        let instance = plan.planned(&application.instance);
        let Some((value, namespace)) = foreign_namespace(instance, &application.object) else {
            continue;
        };
        let is_ignored = *ignored
            .entry((&instance.name, namespace))
            .or_insert_with(|| APPLICATIONS.ignores(plan, instance, namespace));
        let faults =
            is_ignored.then(|| APPLICATIONS.fault(instance, namespace, "Application", report));
        let faults =
            faults
                .into_iter()
                .chain(refusal(plan, &projects, application, namespace, report));
        let (messages, helps): (Vec<_>, Vec<_>) = faults.unzip();
        if !messages.is_empty() {
            report.add(
                &application.owner,
                value.origin,
                messages.join("; and "),
                helps.join("; and "),
            );
        }
    }
    for set in plan.deployment.objects_of("ApplicationSet") {
        if let Some((value, namespace)) =
            foreign_namespace(plan.planned(&set.instance), &set.object)
            && SETS.ignores(plan, plan.planned(&set.instance), namespace)
        {
            let (message, help) = SETS.fault(plan.planned(&set.instance), namespace, "set", report);
            report.add(&set.owner, value.origin, message, help);
        }
    }
}

/// The namespace of an object, unless it is Argo CD's own.
fn foreign_namespace<'a>(
    instance: &PlannedInstance,
    object: &'a Value,
) -> Option<(&'a Value, &'a str)> {
    let value = &object["metadata"]["namespace"];
    let namespace = known(value).filter(|name| !name.is_empty() && instance.namespace != *name)?;
    Some((value, namespace))
}

impl Watch {
    /// Whether the controller is sure not to look in `namespace`.
    fn ignores(&self, plan: &Plan, instance: &PlannedInstance, namespace: &str) -> bool {
        let Some(settings) = plan.settings.instances.get(&instance.name) else {
            return false;
        };
        let (list, values) = (&settings.params[self.key], &settings.patched_values);
        let is_stock =
            instance.install() != Install::External && !instance.argocd.install_manifest.is_set();
        let controller = [&values[self.section], &values["global"]["env"]]
            .map(Value::to_string)
            .concat();
        let is_overridden = self.overrides.iter().any(|name| controller.contains(name))
            || values["configs"]["params"]["create"] == false;
        let may_match = |pattern: &str| {
            pattern.starts_with('/') && pattern.ends_with('/')
                || Glob::plain(pattern).matches(namespace)
        };
        (is_stock || !list.is_null())
            && !is_overridden
            && !list.text().split(',').map(str::trim).any(may_match)
    }

    fn fault(
        &self,
        instance: &PlannedInstance,
        namespace: &str,
        what: &str,
        report: &Report<'_>,
    ) -> (String, String) {
        let (key, cluster) = (self.key, &instance.name);
        (
            format!(
                "the Argo CD on `{cluster}` does not watch the namespace `{namespace}`, so it would ignore this {what}"
            ),
            report.advice(
                format!("list the namespace under \"{key}\" in the `params` of its `settings!`"),
                format!(
                    "put it in `{}`, or list its namespace under `{key}` in argocd-cmd-params-cm",
                    instance.namespace
                ),
            ),
        )
    }
}

/// Why the project would not take the Application, and the fix.
fn refusal<'a>(
    plan: &Plan,
    projects: &Projects<'a>,
    application: &'a Application,
    namespace: &str,
    report: &Report<'_>,
) -> Option<(String, String)> {
    let instance = plan.planned(&application.instance);
    let field = report.advice("source_namespaces", "sourceNamespaces");
    let (name, help) = match projects.of(application) {
        Some(project) if project.rules.permits_application_in(namespace) == Some(false) => {
            let place = project.place(report, "sourceNamespaces");
            (
                project.name,
                format!("add it to the project's `{field}`{place}"),
            )
        }
        // Argo CD creates `default` without source namespaces.
        None if application.object["spec"]["project"] == "default"
            && instance.install() != Install::External
            && !plan
                .apps
                .external_projects
                .contains(&(instance.name.clone(), "default".into())) =>
        {
            ("default", format!("use a project that has it in `{field}`"))
        }
        _ => return None,
    };
    let message = format!(
        "the project `{name}` accepts no Applications in the namespace `{namespace}`, so Argo CD would refuse this one"
    );
    Some((message, help))
}
