//! Renders every source of every Application for its cluster.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use argosmith_argocd::object::{PROJECT, argocd_kind};
use argosmith_argocd::{Application, Checkout, Deployment, Job, Reader, Tool, Unseen};
use argosmith_model::Value;
use argosmith_plan::handover::{Inventory, Made, Remark, RemarkKind};

use super::Gaps;
use crate::project::Evaluation;
use crate::repository::render::{
    Capabilities, Context, Examination, Failure, ToolRenderer, in_parallel,
};

/// The APIs that the fleet's objects add to each cluster.
type Added<'a> = BTreeMap<&'a str, BTreeSet<String>>;

/// One source that needs Helm or Kustomize.
struct Task<'a> {
    /// The places of its Application and of itself.
    at: (usize, usize),
    job: Job<'a>,
    /// Whether `generate` renders it, which tells it only of the APIs that the cluster declares.
    is_committed: bool,
}

pub(super) fn made(
    evaluation: &Evaluation,
    checkout: &Checkout,
    inventory: &Inventory,
    deployment: &Deployment,
    gaps: &mut Gaps,
) -> Result<Vec<Made>> {
    let both = inventory.applications.iter().zip(&deployment.applications);
    let mut written = Vec::from_iter(both.map(|(listed, one)| listed.as_written(one)));
    // A root has no sources here: what it syncs is the fleet itself.
    let below_roots = written.iter_mut().filter(|one| !one.sources.is_empty());
    Reader::new(checkout, None).read_sources(below_roots);
    let tasks = tasks(inventory, deployment, &written, gaps);

    let context = Context::new(&evaluation.project.root, &evaluation.project.target);
    let declared = |application: &Application| {
        let platform = deployment.platforms.get(&application.cluster);
        let apis = platform.iter().flat_map(|it| &it.api_versions);
        Capabilities {
            kubernetes_version: platform
                .map_or("", |it| it.kubernetes_version.text())
                .into(),
            api_versions: apis.map(ToString::to_string).collect(),
            settings: inventory.settings.get(&application.instance.name).cloned(),
        }
    };
    let renderer = ToolRenderer::new(&context, checkout, &declared)?;
    let run = |task: &Task<'_>, added: &Added<'_>| {
        let application = task.job.application;
        let mut capabilities = declared(application);
        if !task.is_committed {
            capabilities
                .api_versions
                .extend(argosmith_kube::own_apis(&capabilities.kubernetes_version));
            let more = added
                .get(application.cluster.as_str())
                .into_iter()
                .flatten();
            capabilities.api_versions.extend(more.cloned());
        }
        let extra_keys = &inventory.applications[task.at.0].extra_keys;
        renderer.examine(&task.job, &capabilities, Some(extra_keys))
    };
    let title = |task: &Task<'_>| task.job.application.qualified_name();

    // The charts bring the CRDs, so those that look for one of them are rendered a second time.
    let mut known = Added::new();
    for application in &deployment.applications {
        let apis = known.entry(application.cluster.as_str()).or_default();
        apis.extend(application.objects().flat_map(apis_of));
    }
    for (cluster, platform) in &deployment.platforms {
        known
            .entry(cluster.as_str())
            .or_default()
            .extend(platform.existing.iter().flat_map(apis_of));
    }
    let mut done = in_parallel(&tasks, title, |task| run(task, &known));
    let mut added = known.clone();
    for (task, examination) in tasks.iter().zip(&done) {
        let apis = added
            .entry(task.job.application.cluster.as_str())
            .or_default();
        apis.extend(examination.objects.iter().flatten().flat_map(apis_of));
    }
    let is_affected = |(task, first): (&Task<'_>, &Examination)| {
        let application = task.job.application;
        let (cluster, told) = (
            application.cluster.as_str(),
            declared(application).api_versions,
        );
        let mut new = added[cluster]
            .difference(&known[cluster])
            .filter(|api| !told.contains(api));
        !task.is_committed && new.any(|api| first.depends_on(api))
    };
    let again =
        Vec::from_iter((0..tasks.len()).filter(|at| is_affected((&tasks[*at], &done[*at]))));
    let redone = in_parallel(
        &again,
        |at| title(&tasks[*at]),
        |at| run(&tasks[*at], &added),
    );
    for (at, examination) in again.into_iter().zip(redone) {
        done[at] = examination;
    }
    let results = tasks.iter().zip(done);
    Ok(results
        .map(|(task, examination)| result(task, examination, gaps))
        .collect())
}

/// What can be rendered. The rest goes into `gaps`.
fn tasks<'a>(
    inventory: &Inventory,
    deployment: &Deployment,
    written: &'a [Application],
    gaps: &mut Gaps,
) -> Vec<Task<'a>> {
    let mut tasks = Vec::new();
    for (at, application) in written.iter().enumerate() {
        let own = &deployment.applications[at];
        let is_committing = !inventory.applications[at].committed.is_empty();
        // The folder of its committed files is made of the sources that follow its own.
        for (index, source) in application
            .sources
            .iter()
            .enumerate()
            .skip(is_committing.into())
        {
            match source.unseen() {
                None => {}
                Some(Unseen::NotRendered(Tool::Helm | Tool::Kustomize)) => tasks.push(Task {
                    at: (at, index),
                    job: Job {
                        application,
                        source,
                    },
                    is_committed: index >= own.sources.len(),
                }),
                Some(cause) => note(gaps, false, cause.to_string(), application),
            }
        }
        note_children(gaps, own, own.objects());
    }
    for (_, name, cause) in &inventory.unseen_sets {
        gaps.entry((false, cause.clone()))
            .or_default()
            .push(format!("the set {name}"));
    }
    tasks
}

fn result(task: &Task<'_>, examination: Examination, gaps: &mut Gaps) -> Made {
    let (application, mut remarks) = (task.job.application, examination.remarks);
    let mut remark = |kind| {
        remarks.push(Remark {
            path: Vec::new(),
            kind,
        })
    };
    match examination.objects.clone() {
        Ok(objects) => note_children(gaps, application, objects.iter()),
        // The build has reported these, or the fleet has allowed them.
        Err(Failure::Refused(said))
            if task.job.source.problems().next().is_some()
                || said.contains("must specify --enable-helm") =>
        {
            note(gaps, false, said, application);
        }
        Err(Failure::Refused(said)) => remark(RemarkKind::Failed(said)),
        Err(Failure::NoChart(chart)) => remark(RemarkKind::NoChart(chart)),
        Err(Failure::Beyond(cause)) => note(gaps, false, cause, application),
        Err(Failure::Unavailable(cause)) => note(gaps, true, cause, application),
    }
    Made {
        application: task.at.0,
        source: task.at.1,
        objects: examination.objects.ok(),
        remarks,
    }
}

fn note(gaps: &mut Gaps, failed: bool, cause: String, application: &Application) {
    let cause = argosmith_model::credential::redacted(&cause).into_owned();
    gaps.entry((failed, cause))
        .or_default()
        .push(application.qualified_name());
}

fn note_children<'a>(
    gaps: &mut Gaps,
    application: &Application,
    mut objects: impl Iterator<Item = &'a Value>,
) {
    if objects.any(|it| argocd_kind(it).is_some_and(|kind| kind != PROJECT)) {
        note(
            gaps,
            false,
            "what the Applications and sets among its objects deploy".into(),
            application,
        );
    }
}

/// What a CRD or an APIService adds to `.Capabilities.APIVersions`.
fn apis_of(object: &Value) -> Vec<String> {
    let (spec, mut apis) = (&object["spec"], Vec::new());
    let group = spec["group"].text();
    match object["kind"].text() {
        "CustomResourceDefinition" => {
            for version in spec["versions"]
                .items()
                .iter()
                .filter(|it| it["served"] != false)
            {
                let api = format!("{group}/{}", version["name"].text());
                apis.extend([format!("{api}/{}", spec["names"]["kind"].text()), api]);
            }
        }
        "APIService" => apis.push(format!("{group}/{}", spec["version"].text())),
        _ => {}
    }
    apis
}
