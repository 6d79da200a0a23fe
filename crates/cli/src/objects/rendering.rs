//! Renders every source of every Application for its cluster.

use std::collections::BTreeMap;

use anyhow::Result;
use argosmith_argocd::object::{PROJECT, argocd_kind};
use argosmith_argocd::{Application, Checkout, Deployment, Job, Reader};
use argosmith_model::Value;
use argosmith_plan::handover::{Inventory, Made, Remark, RemarkKind};

use super::Gaps;
use super::clusters::{Apis, Clusters};
use crate::project::Evaluation;
use crate::repository::render::{
    Context, Examination, Failure, Purpose, ToolRenderer, in_parallel,
};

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
    let clusters = Clusters::of(deployment, &inventory.settings);
    let declared = |application: &Application| clusters.declared(application);
    let renderer = ToolRenderer::new(&context, checkout, &declared)?;
    let run = |task: &Task<'_>, added: &BTreeMap<&str, Apis>| {
        let application = task.job.application;
        let capabilities = match task.is_committed {
            true => clusters.declared(application),
            false => clusters.served(application, &added[application.cluster.as_str()]),
        };
        let extra_keys = &inventory.applications[task.at.0].extra_keys;
        renderer.examine(&task.job, &capabilities, Purpose::Values(extra_keys))
    };
    let title = |task: &Task<'_>| task.job.application.qualified_name();

    // The charts bring the CRDs, so those that look for one of them are rendered a second time.
    let mut known = BTreeMap::<&str, Apis>::new();
    for application in &deployment.applications {
        let apis = known.entry(application.cluster.as_str()).or_default();
        apis.learn(application.objects());
    }
    let mut done = in_parallel(&tasks, title, |task| run(task, &known));
    let mut added = known.clone();
    for (task, examination) in tasks.iter().zip(&done) {
        let apis = added.entry(task.job.application.cluster.as_str());
        apis.or_default()
            .learn(examination.objects.iter().flatten());
    }
    let is_affected = |(task, first): (&Task<'_>, &Examination)| {
        let (application, cluster) = (task.job.application, task.job.application.cluster.as_str());
        !task.is_committed
            && clusters.is_outdated(application, first, &known[cluster], &added[cluster])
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
                Some(_) if source.needs_rendering() => tasks.push(Task {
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
