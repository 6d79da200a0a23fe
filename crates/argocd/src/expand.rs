//! From an ApplicationSet to its Applications (`applicationset/controllers/template`).

use std::collections::HashSet;

use argosmith_model::{Data, Value, object};

use crate::generator::{Generators, kinds};
use crate::template::{Params, Templater};
use crate::{Problem, Surroundings, template_patch};

/// The finalizer that makes deleting an Application delete what it runs.
pub const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

/// The most Applications that a matrix may give.
pub const MAX_APPLICATIONS: usize = 100_000;

/// What the ApplicationSet controller would make of a set.
#[derive(Clone, Debug, Default)]
pub struct Expansion {
    /// The Applications that can be worked out, in the order of their generators.
    ///
    /// Each has the origin of its list element or file. A string that is exactly one parameter has
    /// that parameter's origin, and any other has its template's.
    pub applications: Vec<Value>,
    /// At most one of each kind for each offending value.
    pub problems: Vec<Problem>,
}

/// Runs the generators of `set` and renders its template for each result.
pub fn expand(set: &Value, surroundings: &dyn Surroundings) -> Expansion {
    let spec = &set["spec"];
    let mut expansion = Expansion::default();
    let templater = match Templater::new(spec) {
        Ok(templater) => templater,
        Err(problem) => {
            expansion.problems.push(problem);
            return expansion;
        }
    };
    for template in [&spec["template"], &spec["templatePatch"]] {
        templater.check_syntax(template, &mut expansion.problems);
    }
    let mut generators = Generators {
        surroundings,
        templater,
    };
    if expansion.problems.is_empty() {
        for entry in spec["generators"].items() {
            let result = expand_entry(set, entry, &mut generators, &mut expansion);
            expansion.problems.extend(result.err());
        }
    }
    expansion.problems.append(&mut generators.templater.remarks);
    let mut seen = HashSet::new();
    expansion.problems.retain_mut(|problem| {
        problem.origin = problem.origin.or(set.origin);
        seen.insert((problem.kind, problem.origin))
    });
    expansion
}

fn expand_entry(
    set: &Value,
    entry: &Value,
    generators: &mut Generators<'_>,
    expansion: &mut Expansion,
) -> Result<(), Problem> {
    for (kind, body) in kinds(entry)? {
        let template = underlay(&body["template"], &set["spec"]["template"]);
        for params in generators.generate(kind, body, &entry["selector"], 0)? {
            match application(
                set,
                &template,
                &Params::new(params),
                &mut generators.templater,
            ) {
                Ok(application) => expansion.applications.push(application),
                Err(problem) => expansion.problems.push(problem),
            }
        }
    }
    Ok(())
}

fn application(
    set: &Value,
    template: &Value,
    params: &Params,
    templater: &mut Templater,
) -> Result<Value, Problem> {
    let spec = &set["spec"];
    // With no parameters Argo CD neither renders the template nor adds the finalizer.
    let has_params = !params.value.entries().is_empty();
    let rendered = match has_params {
        true => templater.render(template, params)?,
        false => template.clone(),
    };
    let mut application = object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": &rendered["metadata"],
        "spec": &rendered["spec"],
    };
    if has_params
        && spec["syncPolicy"]["preserveResourcesOnDeletion"] != true
        && rendered["metadata"]["finalizers"].items().is_empty()
    {
        application
            .entry("metadata")
            .set("finalizers", [RESOURCES_FINALIZER]);
    }
    if let Some(template) = spec.get("templatePatch").filter(|patch| !patch.is_null()) {
        let text = templater.render(template, params)?;
        template_patch::apply(
            &mut application,
            &text,
            &params.value,
            &mut templater.remarks,
        )?;
    }
    let metadata = application.entry("metadata");
    match set["metadata"].get("namespace") {
        Some(namespace) => metadata.set("namespace", namespace),
        None => drop(metadata.remove("namespace")),
    }
    Ok(application.at(params.value.origin.or(set.origin)))
}

/// A generator's own template, with the set's filling in what it leaves empty.
fn underlay(own: &Value, shared: &Value) -> Value {
    match &own.data {
        Data::Map(_) => {
            let mut merged = own.clone();
            for (key, value) in shared.entries() {
                // To Go, Helm values are one run of bytes.
                if key != "valuesObject" || own["valuesObject"].is_null() {
                    merged.set(key, underlay(&own[key.as_str()], value));
                }
            }
            merged
        }
        Data::Null | Data::Bool(false) | Data::Int(0) => shared.clone(),
        Data::Text(text) if text.is_empty() => shared.clone(),
        Data::List(items) if items.is_empty() => shared.clone(),
        _ => own.clone(),
    }
}
