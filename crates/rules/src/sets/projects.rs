//! The projects that Applications are checked against.

use std::collections::HashMap;

use argosmith_argocd::{Application, Deployment, Object, Project};
use argosmith_model::{Origin, Value, object};

use crate::Report;

/// The projects of the fleet, by Argo CD and name. Argo CD's own `default` allows everything.
pub(super) struct Projects<'a>(HashMap<(&'a str, &'a str), KnownProject<'a>>);

pub(super) struct KnownProject<'a> {
    pub(super) name: &'a str,
    pub(super) rules: Project,
    /// If not, no kind needs to be looked up.
    pub(super) restricts_kinds: bool,
    /// If so, it may allow more than it says, through a global project; or it has a bad pattern,
    /// and `invalid-project` says so.
    pub(super) is_in_doubt: bool,
    object: &'a Object,
}

impl<'a> Projects<'a> {
    pub(super) fn new(deployment: &'a Deployment) -> Self {
        let mut settings = deployment.settings.values();
        let has_global_projects = settings.any(|it| !it.settings["globalProjects"].is_null());
        let planned = |object: &'a Object| {
            let (name, applied) = (
                object.object["metadata"]["name"].text(),
                applied(&object.object),
            );
            let spec = &applied["spec"];
            let limits = [
                "clusterResourceBlacklist",
                "namespaceResourceBlacklist",
                "namespaceResourceWhitelist",
            ];
            let is_everything = |item: &Value| {
                item["group"] == "*" && item["kind"] == "*" && item["name"].is_null()
            };
            let restricts_kinds = limits.iter().any(|key| !spec[*key].is_null())
                || !spec["clusterResourceWhitelist"]
                    .items()
                    .iter()
                    .any(is_everything);
            let inherits =
                has_global_projects && !applied["metadata"]["labels"].entries().is_empty();
            let project = KnownProject {
                name,
                rules: Project::new(&applied),
                restricts_kinds: restricts_kinds && !inherits,
                is_in_doubt: super::invalid_project::has_bad_pattern(spec) || inherits,
                object,
            };
            ((object.instance.name.as_str(), name), project)
        };
        Projects(deployment.objects_of("AppProject").map(planned).collect())
    }

    pub(super) fn of(&self, application: &'a Application) -> Option<&KnownProject<'a>> {
        // One that names none is refused for that.
        application.object["spec"]["project"].as_str()?;
        self.0
            .get(&(application.instance.name.as_str(), application.project()))
    }

    pub(super) fn names(&self, instance: &str) -> impl Iterator<Item = &'a str> {
        self.0
            .keys()
            .filter(move |(of, _)| *of == instance)
            .map(|(_, name)| *name)
    }
}

/// The project once it is applied. Argo CD has made a `default` before, whose other fields stay.
fn applied(project: &Value) -> Value {
    if project["metadata"]["name"] != "default" {
        return project.clone();
    }
    let mut stock = object! { "spec": object! {
        "sourceRepos": ["*"],
        "destinations": [object! { "server": "*", "namespace": "*" }],
        "clusterResourceWhitelist": [object! { "group": "*", "kind": "*" }],
    } };
    stock.merge(project);
    stock
}

impl KnownProject<'_> {
    pub(super) fn name_origin(&self) -> Origin {
        self.object.object["metadata"]["name"].origin
    }

    /// Where to change a field of its `spec`, for a help text: " (config/src/projects.rs:12)".
    pub(super) fn place(&self, report: &Report<'_>, key: &str) -> String {
        let list = &self.object.object["spec"][key];
        format!(
            " ({})",
            report.place(list.origin.or(list[0].origin).or(self.object.owner.call))
        )
    }
}
