//! The plan of a repository of plain YAML: what a config would have said, as far as its files tell.

use std::collections::HashSet;
use std::sync::Arc;

use argosmith_argocd::{Application, Deployment, File, Instance, Repository, inline_values};
use argosmith_model::install::{ArgoCd, Install};
use argosmith_model::{Fleet, Origin, Owner, Str, Value};

use crate::clusters::{PlannedCluster, PlannedInstance};
use crate::handover::Remarked;
use crate::{Noted, Plan, Unreadable, arc, lower, settings};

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

/// What a repository holds that no Application need lead to.
#[derive(Default)]
pub struct Loose {
    /// Some of an Argo CD's settings each, as its chart takes them.
    pub settings: Vec<Value>,
    /// Files that are meant to hold objects or settings of Argo CD's, and are not YAML.
    pub broken: Vec<Arc<File>>,
}

/// The plan of `deployment`, of whose charts rendering has shown `remarks`.
pub fn of_plain(
    deployment: Deployment,
    remarks: Vec<Noted<Remarked>>,
    loose: &Loose,
    files: Arc<dyn Repository>,
) -> (Plan, Vec<Unread>) {
    let mut plan = lower(Fleet::default(), ".", files);
    let of_applications = deployment.applications.iter().map(|it| &it.instance);
    for instance in of_applications.chain(deployment.objects.iter().map(|it| &it.instance)) {
        plan.clusters
            .entry(instance.name.clone())
            .or_insert_with(|| cluster(&instance.name, instance, &instance.owner));
    }
    plan.unreadable = unreadable(&deployment, loose);
    (plan.deployment, plan.remarks) = (deployment, Some(remarks));
    let mut unread = arc::written::read(&mut plan);
    unread.extend(settings::written::read(&mut plan, &loose.settings));
    (plan, unread)
}

/// The values that Helm could not read, and the broken files that no other rule comes across.
fn unreadable(deployment: &Deployment, loose: &Loose) -> Vec<Noted<Unreadable>> {
    let (mut errors, mut files, mut synced) = (Vec::new(), Vec::new(), HashSet::new());
    for (_, source) in deployment.sources() {
        let manifests = source
            .folder
            .iter()
            .flat_map(|it| it.manifests.iter().chain(&it.resources));
        synced.extend(manifests.map(|it| &it.file.path));
        // A plugin may fill in or decrypt them first.
        if source.spec["plugin"].is_null() {
            let (helm, own) = (&source.spec["helm"], source.chart_file("values.yaml"));
            files.extend(source.value_files.found.iter().chain(own));
            let error = inline_values(helm).err();
            errors.extend(error.map(|mut error| {
                error.message += " of this string";
                (helm["values"].origin.below(error.line), error)
            }));
        }
    }
    files.extend(loose.broken.iter().filter(|it| !synced.contains(&it.path)));
    for file in files {
        // What is no text at all may be encrypted in Git.
        let error = file.documents().err().filter(|it| it.line > 0);
        errors.extend(error.map(|it| (file.line(it.line), it.clone())));
    }
    let noted = |(origin, error)| Noted::new(&Owner::default(), origin, Unreadable::Yaml(error));
    errors.into_iter().map(noted).collect()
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
pub fn is_placeholder(text: &str) -> bool {
    let marks = ["${", "%{", "{{", "{%", "<path:", "ref+", "ENC["];
    let is_name = |it: &str| it.len() > 2 && it.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let mut angled = text
        .split('<')
        .skip(1)
        .filter_map(|rest| rest.split_once('>'));
    marks.iter().any(|mark| text.contains(mark)) || angled.any(|(inside, _)| is_name(inside))
}
