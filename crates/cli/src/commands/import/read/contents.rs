//! What one source of an Application syncs, as far as the repository's files tell.

use argosmith_argocd::{
    Job, Predicted, Prediction, ProblemKind, Renderer, Rendering, Source, Tool,
};
use argosmith_model::{Origin, Value};
use argosmith_plan::handover::without_secrets;

use super::chart::APPS_CHART;
use super::object::Object;
use super::repo::Repo;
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
        let mut unreadable = Vec::from_iter(unreadable.map(|it| Note::new(it.origin, &it.message)));
        if let Some(Rendering::Refused(cause) | Rendering::Unavailable(cause)) = &source.rendering {
            let cause = without_secrets(source, cause);
            let text = format!("the Applications of this chart are not converted: {cause}");
            unreadable.push(Note::new(source.spec.origin, text));
        }
        let prediction = match source.tool() {
            Some(Tool::Kustomize) => Prediction::of(source),
            _ => Prediction {
                has_more: source.unseen().is_some(),
                ..Prediction::default()
            },
        };
        let plain = source.manifests().iter().flat_map(|file| file.objects());
        let charted = source
            .rendered()
            .iter()
            .filter(|_| source.tool() == Some(Tool::Helm));
        let plain = plain.chain(charted);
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

/// Follows a root through its kustomizations without a tool, and has Helm render only the charts
/// that make Argo CD's objects.
pub struct Predictor<'a>(pub &'a Repo);

impl Renderer for Predictor<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let predict = |job: &Job<'_>| {
            if job.source.tool() == Some(Tool::Kustomize) {
                let objects = Prediction::of(job.source).objects.into_iter();
                return Some(Rendering::Partial(objects.map(|it| it.object).collect()));
            }
            let origin = maker_of_applications(job.source)?;
            Some(
                match self.0.run_tools(std::slice::from_ref(job), None).pop()?? {
                    Rendering::Whole(objects) => {
                        Rendering::Whole(objects.iter().map(|it| made_at(it, origin)).collect())
                    }
                    failure => failure,
                },
            )
        };
        jobs.iter().map(predict).collect()
    }
}

/// Where a chart makes Applications, sets or projects, if it seems to.
fn maker_of_applications(source: &Source) -> Option<Origin> {
    if source.published_chart() == Some(APPS_CHART) {
        return Some(source.spec.origin);
    }
    source.chart_file("Chart.yaml")?;
    let maker = source
        .inputs()
        .find(|file| match file.path.contains("templates/") {
            true => {
                file.mentions("argoproj.io/v1alpha1")
                    && (file.mentions("Application") || file.mentions("AppProject"))
            }
            false => file.path.ends_with("Chart.yaml") && file.mentions(APPS_CHART),
        })?;
    Some(Origin::NONE.in_file(&maker.path, 1))
}

fn made_at(value: &Value, origin: Origin) -> Value {
    let mut value = value.clone().at(origin);
    if value.is_list() {
        (value.items_mut().iter_mut()).for_each(|it| *it = made_at(it, origin));
    } else if value.is_map() {
        (value.entries_mut().iter_mut()).for_each(|(_, it)| *it = made_at(it, origin));
    }
    value
}
