//! Which projects each Argo CD has, and which clusters each covers.
//!
//! Nothing here looks at apps. A project derived from them would shrink in the commit that removes
//! one, and Argo CD would then drop the Application and leave its objects running.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use argosmith_argocd::{Object, Via};
use argosmith_model::apps::Project;
use argosmith_model::{Declared, Kind, Origin, Owner, Setting, Str, Value};

use super::project_object;
use crate::clusters::PlannedCluster;
use crate::{Noted, Patched, Plan};

/// One project in one Argo CD.
pub(super) struct PlannedProject {
    pub name: Value,
    pub project: Project,
    pub owner: Owner,
    /// By name.
    pub clusters: BTreeMap<Str, Arc<PlannedCluster>>,
}

/// By Argo CD and name.
type Projects = BTreeMap<(Str, Str), PlannedProject>;

pub(super) fn lower(plan: &mut Plan) {
    let mut projects = Projects::new();
    defaults(plan, &mut projects);
    declared(plan, &mut projects);
    for (key, planned) in projects {
        let Some(instance) = planned
            .clusters
            .values()
            .next()
            .map(|cluster| cluster.instance.clone())
        else {
            continue;
        };
        if planned.project.external.is(false) {
            plan.apps.external_projects.insert(key);
            continue;
        }
        let mut object = project_object::object(plan, &instance, &planned);
        plan.patch(
            &planned.owner,
            &planned.project.patch,
            Patched::Project,
            &["project"],
        )
        .project
        .apply(&mut object);
        for cluster in planned
            .clusters
            .values()
            .filter(|cluster| cluster.project_name == planned.name)
        {
            plan.patch(
                &cluster.owner,
                &cluster.cluster.patch,
                Patched::Cluster,
                &["project"],
            )
            .project
            .apply(&mut object);
        }
        plan.deployment.objects.push(Object {
            instance: instance.deployed.clone(),
            via: Via::Root,
            object,
            owner: planned.owner,
        });
    }
}

fn defaults(plan: &mut Plan, projects: &mut Projects) {
    for cluster in plan.clusters.clone().into_values() {
        let name = &cluster.project_name;
        // A cluster may be given a declared project, which then stands as it is declared.
        let declared = plan.fleet.get::<Project>(name.text()).cloned();
        let is_given =
            |declared: &&Declared<Project>| declared.origin() == cluster.project.origin();
        let (project, owner) = match declared.as_ref().filter(is_given) {
            Some(declared) => (declared.value.clone(), declared.owner.clone()),
            None => (cluster.project.clone(), default_owner(&cluster)),
        };
        let planned = entry(projects, &cluster, name, &project, &owner);
        if planned.project.export() != project.export() {
            conflict(
                plan,
                &owner,
                project.origin().or(name.origin),
                name,
                planned.project.origin().or(planned.name.origin),
            );
        }
    }
}

/// The `project!` call, if there is one: it may be in an environment's file, and not the cluster's.
fn default_owner(cluster: &PlannedCluster) -> Owner {
    let call = cluster.project.origin();
    Owner {
        call: call.or(cluster.owner.call),
        declare: call.or(cluster.owner.declare),
        allow: cluster.project.allow.over(&cluster.owner.allow),
    }
}

fn declared(plan: &mut Plan, projects: &mut Projects) {
    let fleet = plan.fleet.clone();
    let chosen: HashSet<Str> = projects.keys().map(|(_, name)| name.clone()).collect();
    for declared in fleet
        .all::<Project>()
        .filter(|declared| declared.name.is_set())
    {
        let name = declared.name.value();
        // One that has no clusters counts too, so that its apps are not reported as well.
        if declared.external.is(false)
            || !declared.clusters.is_set() && !chosen.contains(name.text())
        {
            plan.apps.external_projects.extend(
                plan.instances
                    .keys()
                    .map(|instance| (instance.clone(), name.text().into())),
            );
        }
        for cluster in plan.targets(&declared.clusters) {
            entry(projects, &cluster, &name, declared, &declared.owner);
        }
        let in_each_instance = plan
            .instances
            .keys()
            .filter_map(|instance| projects.get(&(instance.clone(), name.text().into())));
        // A second declaration of the name is another rule's to report.
        let is_first = fleet
            .get::<Project>(name.text())
            .is_some_and(|first| std::ptr::eq(first, declared));
        let other = in_each_instance
            .into_iter()
            .find(|planned| is_first && planned.project.origin() != declared.origin());
        if let Some(other) = other.map(|other| other.project.origin().or(other.name.origin)) {
            conflict(plan, &declared.owner, name.origin, &name, other);
        }
    }
    // A default project can list further clusters too.
    for ((instance, _), planned) in projects {
        let listed = plan
            .targets(&planned.project.clusters)
            .into_iter()
            .filter(|cluster| cluster.instance.name == *instance);
        planned
            .clusters
            .extend(listed.map(|cluster| (cluster.name.clone(), cluster)));
    }
}

/// Adds `cluster` to the project of that name in its Argo CD.
fn entry<'a>(
    projects: &'a mut Projects,
    cluster: &Arc<PlannedCluster>,
    name: &Value,
    project: &Project,
    owner: &Owner,
) -> &'a PlannedProject {
    let planned = projects
        .entry((cluster.instance.name.clone(), name.text().into()))
        .or_insert_with(|| PlannedProject {
            name: name.clone(),
            project: project.clone(),
            owner: owner.clone(),
            clusters: BTreeMap::new(),
        });
    planned
        .clusters
        .insert(cluster.name.clone(), cluster.clone());
    planned
}

fn conflict(plan: &mut Plan, owner: &Owner, origin: Origin, name: &Value, other: Origin) {
    let what = (name.text().into(), other);
    plan.apps
        .rival_projects
        .push(Noted::new(owner, origin, what));
}
