//! Rendering one app on one cluster.

use anyhow::Result;
use argosmith_plan::apps::{Render, Step};
use argosmith_plan::{Finding, Level, Place};

use super::charts::{Charts, sha256};
use super::helm::HelmChart;
use super::kustomize::Kustomize;
use super::stamp::Rendered;
use super::work_tree::WorkTree;
use super::{Context, File, Outcome, objects};
use crate::tools::Fault;

enum Source<'a> {
    Helm(HelmChart<'a>),
    Kustomize(Kustomize<'a>),
}

/// The app's files, or its fault as a problem. An error is a failure to run.
pub fn render(
    render: &Render,
    tree: &WorkTree,
    charts: &Charts,
    context: &Context,
) -> Result<Outcome> {
    let app = format!("`{}` on `{}`", render.app, render.cluster);
    let problem = |level, message: &str| Finding {
        source: Some(Place::file(&render.source)),
        ..Finding::new(level, format!("{app}: {message}"), "")
    };
    let mut outcome = Outcome::default();
    match current(render, tree, charts, context, &mut outcome.rendered) {
        Ok((rendered, inputs)) => {
            outcome.problems.extend(
                rendered
                    .warnings
                    .iter()
                    .map(|warning| problem(Level::Warning, warning)),
            );
            outcome.files = files(render, rendered, &inputs);
        }
        Err(error) => match error.downcast::<Fault>() {
            Ok(Fault(message)) => outcome.problems.push(problem(Level::Error, &message)),
            Err(error) => return Err(error.context(format!("cannot render {app}"))),
        },
    }
    Ok(outcome)
}

/// The app's committed files, if they are current.
pub fn committed(
    render: &Render,
    tree: &WorkTree,
    charts: &Charts,
    context: &Context,
) -> Option<Vec<File>> {
    let (_, inputs) = gather(render, tree, charts).ok()?;
    let rendered = Rendered::committed(&context.manifests.join(&render.folder), &inputs)?;
    Some(files(render, rendered, &inputs))
}

fn files(render: &Render, rendered: Rendered, inputs: &str) -> Vec<File> {
    let file = |(name, body)| File {
        path: format!("{}/{name}", render.folder),
        source: render.source.clone(),
        body,
    };
    rendered.stamped(inputs).into_iter().map(file).collect()
}

/// The app's sources, and the digest of all that goes into them.
fn gather<'a>(
    render: &'a Render,
    tree: &'a WorkTree,
    charts: &Charts,
) -> Result<(Vec<Source<'a>>, String)> {
    let sources = render.steps.iter().map(|step| match step {
        Step::Helm(step) => HelmChart::gather(step, tree).map(Source::Helm),
        Step::Kustomize(step) => Kustomize::gather(step, tree).map(Source::Kustomize),
    });
    let sources: Vec<Source> = sources.collect::<Result<_>>()?;

    let mut inputs = serde_json::to_string(&(
        &render.namespace,
        &render.kubernetes_version,
        &render.api_versions,
        &render.public_secrets,
        &render.argocd_namespace,
        render.applies_whole,
        &render.steps,
    ))?;
    for source in &sources {
        inputs += &match source {
            Source::Helm(helm) => helm.digests(charts)?,
            Source::Kustomize(kustomize) => kustomize.digests(),
        };
    }
    Ok((sources, sha256(inputs.as_bytes())))
}

/// The result and the digest of its inputs. `runs` counts it if the tools had to run.
fn current(
    render: &Render,
    tree: &WorkTree,
    charts: &Charts,
    context: &Context,
    runs: &mut usize,
) -> Result<(Rendered, String)> {
    let (sources, inputs) = gather(render, tree, charts)?;
    if !context.rerender
        && let Some(rendered) =
            Rendered::committed(&context.manifests.join(&render.folder), &inputs)
    {
        return Ok((rendered, inputs));
    }

    *runs += 1;
    let (mut all, mut warnings) = (Vec::new(), Vec::new());
    for source in &sources {
        all.extend(match source {
            Source::Helm(helm) => helm.render(render, charts, context, &mut warnings)?,
            Source::Kustomize(kustomize) => kustomize.render(render, context)?,
        });
    }
    objects::refuse_argocd_cm(&all, render)?;
    let files = objects::files(all, &render.namespace);
    warnings.extend(objects::size_warning(&files));
    Ok((Rendered { files, warnings }, inputs))
}
