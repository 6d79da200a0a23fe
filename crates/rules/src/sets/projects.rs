//! The projects that Applications are checked against.

use std::collections::HashMap;

use argosmith_argocd::{Application, Deployment, Object, Project};
use argosmith_model::Origin;

use crate::Report;

/// The projects of the fleet, by Argo CD and name. Argo CD's own `default` allows everything.
pub(super) struct Projects<'a>(HashMap<(&'a str, &'a str), KnownProject<'a>>);

pub(super) struct KnownProject<'a> {
    pub(super) name: &'a str,
    pub(super) rules: Project,
    /// If not, no kind needs to be looked up.
    pub(super) restricts_kinds: bool,
    /// If so, what it allows is not what was meant, and `invalid-project` says so.
    pub(super) has_bad_pattern: bool,
    object: &'a Object,
}

impl<'a> Projects<'a> {
    pub(super) fn new(deployment: &'a Deployment) -> Self {
        let planned = |object: &'a Object| {
            let (name, spec) = (
                object.object["metadata"]["name"].text(),
                &object.object["spec"],
            );
            let limits = [
                "clusterResourceBlacklist",
                "namespaceResourceBlacklist",
                "namespaceResourceWhitelist",
            ];
            let is_everything = |item: &argosmith_model::Value| {
                item["group"] == "*" && item["kind"] == "*" && item["name"].is_null()
            };
            let restricts_kinds = limits.iter().any(|key| !spec[*key].is_null())
                || !spec["clusterResourceWhitelist"]
                    .items()
                    .iter()
                    .any(is_everything);
            let project = KnownProject {
                name,
                rules: Project::new(&object.object),
                restricts_kinds,
                has_bad_pattern: super::invalid_project::has_bad_pattern(spec),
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
