//! Where the objects of Helm and Kustomize come from, with the tools and without.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::{
    Application, Checkout, Deployment, Job, Prediction, Renderer, Rendering, Tool,
};
use argosmith_model::Origin;
use argosmith_plan::Noted;
use argosmith_plan::handover::{Remark, RemarkKind, Remarked, Tracer, without_secrets};

use crate::objects::{Id, id};
use crate::repository::render::{
    Capabilities, Context, Failure, Purpose, ToolRenderer, in_parallel,
};

/// Gives those of Argo CD's own objects that a kustomization is sure to make. A prediction of any
/// other is too rough to be judged, since it does not merge lists as Kustomize does.
pub struct Sure;

impl Renderer for Sure {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        jobs.iter().map(predicted).collect()
    }
}

fn predicted(job: &Job<'_>) -> Option<Rendering> {
    let mut inputs = job.source.inputs();
    if job.source.tool() != Some(Tool::Kustomize)
        || !inputs.any(|it| it.mentions("argoproj.io/v1alpha1"))
    {
        return None;
    }
    let all = Prediction::of(job.source).objects.into_iter();
    let sure = all.filter(|it| it.doubt.is_none() && argocd_kind(&it.object).is_some());
    Some(Rendering::Partial(sure.map(|it| it.object).collect()))
}

/// What rendering one Application has shown besides its objects.
#[derive(Default)]
struct Shown {
    remarks: Vec<(Origin, Remark)>,
    /// Why a source gave no objects, and whether this machine is the cause.
    gaps: Vec<(bool, String)>,
}

/// Runs the tools.
pub struct Tools<'a> {
    tools: ToolRenderer<'a>,
    capabilities: Capabilities,
    shown: Mutex<HashMap<Id, Shown>>,
}

impl Renderer for Tools<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let render = |job: &Job<'_>| job.source.needs_rendering().then(|| self.examine(job))?;
        in_parallel(jobs, |job| job.application.qualified_name(), render)
    }
}

impl<'a> Tools<'a> {
    pub fn new(context: &'a Context, checkout: &'a Checkout) -> Result<Self> {
        Ok(Tools {
            tools: ToolRenderer::new(context, checkout, &|_| Capabilities::default())?,
            capabilities: Capabilities {
                api_versions: argosmith_kube::own_apis("").collect(),
                ..Capabilities::default()
            },
            shown: Mutex::default(),
        })
    }

    fn examine(&self, job: &Job<'_>) -> Option<Rendering> {
        let made = (self.tools).examine(job, &self.capabilities, Purpose::Values(&[]));
        let (tracer, mut gap) = (Tracer::new(job.source), None);
        let asks_cluster = made.wanted_groups().next().is_some();
        let mut remarks = made.remarks;
        let mut remark = |kind| {
            let path = Vec::new();
            remarks.push(Remark { path, kind });
        };
        match made.objects.as_ref().err().cloned() {
            None => {}
            // The first has a finding already. The second may only miss a CRD that the cluster has.
            Some(Failure::Refused(said))
                if job.source.problems().next().is_some() || asks_cluster =>
            {
                gap = Some((false, said));
            }
            Some(Failure::Refused(said)) => remark(RemarkKind::Failed(said)),
            Some(Failure::NoChart(chart)) => remark(RemarkKind::NoChart(chart)),
            Some(Failure::Beyond(cause)) => gap = Some((false, cause)),
            Some(Failure::Unavailable(cause)) => gap = Some((true, cause)),
        }
        let rendering = made.objects.ok().map(|mut objects| {
            objects.iter_mut().for_each(|object| tracer.place(object));
            Rendering::Whole(objects.into())
        });
        let rendering = rendering.or_else(|| predicted(job));
        let mut all = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let shown = all.entry(id(job.application)).or_default();
        (shown.gaps)
            .extend(gap.map(|(failed, cause)| (failed, without_secrets(job.source, &cause))));
        (shown.remarks).extend(
            remarks
                .into_iter()
                .map(|mut it| (tracer.cause(&mut it), it)),
        );
        rendering
    }

    /// Why a source gave no objects, if one did not.
    pub fn first_failure(self) -> Option<String> {
        let all = self.shown.into_inner();
        all.unwrap_or_else(PoisonError::into_inner)
            .into_values()
            .find_map(|shown| {
                let refusals = shown
                    .remarks
                    .into_iter()
                    .filter_map(|(_, it)| match it.kind {
                        RemarkKind::Failed(said) => Some(said),
                        RemarkKind::NoChart(chart) => Some(Failure::NoChart(chart).to_string()),
                        _ => None,
                    });
                refusals.chain(shown.gaps.into_iter().map(|it| it.1)).next()
            })
    }

    /// The remarks on `deployment`. `gap` is told of each source that could not be rendered.
    pub fn finish(
        self,
        deployment: &Deployment,
        mut gap: impl FnMut(&Application, bool, String),
    ) -> Vec<Noted<Remarked>> {
        let mut all = self
            .shown
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        let mut remarks = Vec::new();
        for (application, one) in deployment.applications.iter().enumerate() {
            let shown = all.remove(&id(one)).unwrap_or_default();
            (shown.gaps.into_iter()).for_each(|(failed, cause)| gap(one, failed, cause));
            remarks.extend(shown.remarks.into_iter().map(|(origin, remark)| Noted {
                owner: one.owner.clone(),
                origin,
                what: Remarked {
                    application,
                    is_committed: false,
                    remark,
                },
            }));
        }
        remarks
    }
}
