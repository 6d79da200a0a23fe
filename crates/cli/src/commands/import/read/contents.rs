//! What one source of an Application syncs, as far as the repository's files tell.

use argosmith_argocd::{
    Job, Predicted, Prediction, ProblemKind, Renderer, Rendering, Source, Tool,
};
use argosmith_model::Value;

use super::object::Object;
use crate::commands::import::note::Note;

/// What a source yields.
#[derive(Clone)]
pub struct Contents {
    pub tool: Option<Tool>,
    pub objects: Vec<Object>,
    /// Patches, which are live although they are not objects of their own.
    pub patches: Vec<Value>,
    /// The files that are left out, and why.
    pub unreadable: Vec<Note>,
    /// The kustomization files that were read.
    pub kustomizations: Vec<String>,
    /// Whether it has more than `objects`: a chart, a remote base, a generator, Jsonnet.
    pub has_more: bool,
}

impl Contents {
    pub fn of(source: &Source) -> Contents {
        let resources = source.folder.iter().flat_map(|folder| &folder.resources);
        let problems = (source.problems()).chain(resources.flat_map(|file| file.problems()));
        let unreadable = problems.filter(|problem| problem.kind == ProblemKind::Unreadable);
        let unreadable = Vec::from_iter(unreadable.map(|it| Note::new(it.origin, &it.message)));
        let prediction = match source.tool() {
            Some(Tool::Kustomize) => Prediction::of(source),
            _ => Prediction {
                has_more: source.unseen().is_some(),
                ..Prediction::default()
            },
        };
        let plain = source.manifests().iter().flat_map(|file| file.objects());
        let predicted = |Predicted { object, doubt, .. }| Object {
            value: object,
            obstacle: doubt.map(|doubt| Note::new(doubt.origin, doubt.message)),
        };
        let predicted = prediction.objects.into_iter().map(predicted);
        Contents {
            tool: source.tool(),
            objects: plain.map(Object::new).chain(predicted).collect(),
            patches: prediction.patches,
            kustomizations: prediction.kustomizations,
            has_more: prediction.has_more || !unreadable.is_empty(),
            unreadable,
        }
    }
}

/// Follows a root through its kustomizations, without running a tool or fetching anything.
pub struct Predictor;

impl Renderer for Predictor {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let predict = |job: &Job<'_>| {
            let objects = Prediction::of(job.source).objects.into_iter();
            Some(Rendering::Partial(objects.map(|it| it.object).collect()))
        };
        jobs.iter().map(predict).collect()
    }
}
