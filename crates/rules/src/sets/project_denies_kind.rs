use argosmith_argocd::hook::Step;
use argosmith_argocd::object::group;
use argosmith_argocd::{Application, Via};
use argosmith_model::Origin;
use argosmith_plan::Plan;

use super::projects::{KnownProject, Projects};
use crate::{Inventory, Report};

rule! {
    /// An Application holds a kind of object that its project does not allow.
    ///
    /// The whole sync fails. This is checked for the Namespace that Argo CD creates, for plain
    /// manifests in the repository, and for the charts of ARC and Argo CD. What another chart holds
    /// is known once it is rendered.
    ///
    /// # Example
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     cluster_kinds = [],
    /// ),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     project = "team",
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// project!(
    ///     name = "team",
    ///     clusters = [ci()],
    ///     cluster_kinds = ["Namespace"],
    /// ),
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     project = "team",
    /// )
    /// ```
    name = "project-denies-kind",
    level = Error,
    allowable = true,
    check = check,
    objects = check_objects,
}

const RBAC: &str = "rbac.authorization.k8s.io";
const CRD: Kind = ("apiextensions.k8s.io", "CustomResourceDefinition", true);

/// A group, a kind, and whether it is cluster-scoped.
type Kind = (&'static str, &'static str, bool);

/// What a chart holds whatever its values are.
fn chart_kinds(chart: &str) -> &'static [Kind] {
    match chart {
        "gha-runner-scale-set" => &[
            ("actions.github.com", "AutoscalingRunnerSet", false),
            (RBAC, "Role", false),
            (RBAC, "RoleBinding", false),
        ],
        "gha-runner-scale-set-controller" => &[
            CRD,
            ("apps", "Deployment", false),
            (RBAC, "Role", false),
            (RBAC, "RoleBinding", false),
        ],
        "argo-cd" => &[
            ("apps", "Deployment", false),
            ("", "ConfigMap", false),
            ("", "Service", false),
        ],
        _ => &[],
    }
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let projects = Projects::new(&plan.deployment);
    for application in &plan.deployment.applications {
        let Some(project) = projects
            .of(application)
            .filter(|project| project.restricts_kinds)
        else {
            continue;
        };
        let spec = &application.object["spec"];
        let mut judge = Judge {
            application,
            project,
            report,
        };
        let creates = spec["syncPolicy"]["syncOptions"]
            .items()
            .iter()
            .any(|option| *option == "CreateNamespace=true");
        let namespace = &spec["destination"]["namespace"];
        if creates && !namespace.text().is_empty() {
            judge.object(
                ("", "Namespace", Some(true)),
                namespace.text(),
                namespace.origin,
                ", or say `sync!(create_namespace = false)`",
            );
        }
        let mut kinds: Vec<Kind> = Vec::new();
        for source in application.written_sources() {
            let skips_crds = source["helm"]["skipCrds"] == true;
            kinds.extend(
                chart_kinds(source["chart"].text())
                    .iter()
                    .filter(|kind| !(skips_crds && **kind == CRD)),
            );
        }
        if kinds.contains(&CRD) && has_cluster_role(plan, application) {
            kinds.extend([
                (RBAC, "ClusterRole", true),
                (RBAC, "ClusterRoleBinding", true),
            ]);
        }
        if application.via == Via::Bootstrap {
            kinds.extend([
                ("argoproj.io", "AppProject", false),
                ("argoproj.io", "Application", false),
            ]);
        }
        for (group, kind, is_cluster_scoped) in kinds {
            judge.object((group, kind, Some(is_cluster_scoped)), "", Origin::NONE, "");
        }
    }
}

fn check_objects(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    let projects = Projects::new(inventory.deployment);
    for application in &inventory.deployment.applications {
        let Some(project) = projects.of(application).filter(|it| it.restricts_kinds) else {
            continue;
        };
        let mut judge = Judge {
            application,
            project,
            report,
        };
        for object in application.objects().filter(|it| Step::of(it).is_some()) {
            let (kind, scope) = (
                &object["kind"],
                inventory.is_cluster_scoped(application, object),
            );
            let name = object["metadata"]["name"].text();
            judge.object((group(object), kind.text(), scope), name, kind.origin, "");
        }
    }
}

/// ARC's controller does, unless it watches one namespace.
fn has_cluster_role(plan: &Plan, application: &Application) -> bool {
    let controller = plan.arc.controllers.get(&application.cluster);
    controller.is_some_and(|controller| {
        controller.values["flags"]["watchSingleNamespace"]
            .text()
            .is_empty()
    })
}

struct Judge<'a, 'r> {
    application: &'a Application,
    project: &'a KnownProject<'a>,
    report: &'a mut Report<'r>,
}

impl Judge<'_, '_> {
    /// `name` is empty if it is not known, and the scope is `None` for a custom kind that may have either.
    fn object(
        &mut self,
        (group, kind, is_cluster_scoped): (&str, &str, Option<bool>),
        name: &str,
        origin: Origin,
        alternative: &str,
    ) {
        let rules = &self.project.rules;
        let spec = &rules.object()["spec"];
        let names_objects = || {
            spec["clusterResourceWhitelist"]
                .items()
                .iter()
                .any(|item| !item["name"].is_null())
        };
        let as_cluster_object = || {
            rules.permits_cluster_object(group, kind, name) || name.is_empty() && names_objects()
        };
        let (is_permitted, field, key) = match is_cluster_scoped {
            Some(true) => (
                as_cluster_object(),
                "cluster_kinds",
                "clusterResourceWhitelist",
            ),
            Some(false) => (
                rules.permits_namespaced_kind(group, kind),
                "namespaced_kinds",
                "namespaceResourceWhitelist",
            ),
            None => (
                rules.permits_namespaced_kind(group, kind) || as_cluster_object(),
                "namespaced_kinds",
                "namespaceResourceWhitelist",
            ),
        };
        if !is_permitted {
            let spelt = if group.is_empty() {
                kind.to_owned()
            } else {
                format!("{group}/{kind}")
            };
            let place = self.project.place(self.report, key);
            let help = self.report.advice(
                format!("allow \"{spelt}\" in the project's `{field}` and `denied_{field}`{place}{alternative}"),
                format!("allow it in the project's `{key}`, and deny it nowhere{place}"),
            );
            self.report.add(
                &self.application.owner,
                origin,
                format!("the project `{}` does not allow the kind {spelt}, which this needs, so the sync would fail", self.project.name),
                help,
            );
        }
    }
}
