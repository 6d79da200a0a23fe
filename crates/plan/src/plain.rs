//! The plan of a repository of plain YAML: what a config would have said, as far as its files tell.

use std::sync::Arc;

use argosmith_argocd::{Application, Deployment, Instance, Repository};
use argosmith_model::install::{ArgoCd, Install};
use argosmith_model::{Fleet, Origin, Owner, Str, Value};

use crate::clusters::{PlannedCluster, PlannedInstance};
use crate::{Plan, arc, lower, settings};

/// Something that the rules would read, and that the files do not tell.
pub struct Unread {
    /// The qualified name of its Application.
    pub application: String,
    /// What it is, and why.
    pub cause: String,
}

impl Unread {
    pub(crate) fn values(application: &Application, chart: &str, cause: &str) -> Unread {
        Unread {
            application: application.qualified_name(),
            cause: format!("the values of the chart {chart}: {cause}"),
        }
    }
}

/// The plan of `deployment`. Each of `settings` has some of an Argo CD's, as its chart takes them.
pub fn of_plain(
    deployment: Deployment,
    settings: &[Value],
    files: Arc<dyn Repository>,
) -> (Plan, Vec<Unread>) {
    let mut plan = lower(Fleet::default(), ".", files);
    let of_applications = deployment.applications.iter().map(|it| &it.instance);
    for instance in of_applications.chain(deployment.objects.iter().map(|it| &it.instance)) {
        plan.clusters
            .entry(instance.name.clone())
            .or_insert_with(|| cluster(&instance.name, instance, &instance.owner));
    }
    plan.deployment = deployment;
    let mut unread = arc::written::read(&mut plan);
    unread.extend(settings::written::read(&mut plan, settings));
    (plan, unread)
}

/// An Argo CD of which nothing is declared.
pub(crate) fn instance(deployed: Arc<Instance>) -> Arc<PlannedInstance> {
    Arc::new(PlannedInstance {
        deployed,
        argocd: ArgoCd::default().install(Install::External, Origin::NONE),
        folder: ".".into(),
    })
}

/// A cluster of which nothing is declared.
pub(crate) fn cluster(name: &Str, of: &Arc<Instance>, owner: &Owner) -> Arc<PlannedCluster> {
    Arc::new(PlannedCluster {
        name: name.clone(),
        cluster: Default::default(),
        owner: owner.clone(),
        instance: instance(of.clone()),
        environments: Vec::new(),
        labels: Default::default(),
        project: Default::default(),
        project_name: Value::NULL,
    })
}

/// Whether another tool is to put something in the place of this text, or of a part of it.
pub fn is_placeholder(value: &Value) -> bool {
    let marks = ["${", "{{", "<path:", "ref+", "ENC["];
    marks.iter().any(|mark| value.text().contains(mark))
}
