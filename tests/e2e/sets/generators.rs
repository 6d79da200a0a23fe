//! What is predicted of each generator and template is what the controller does.

use argosmith_argocd::expand;
use argosmith_argocd::shape::{self, Shape};
use argosmith_lab::Lab;
use argosmith_model::{Value, object};

use super::cases::{Generators, templates};
use super::controller::{applications, comparable, create};
use super::projects::compare_projects;

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn generators_templates_and_projects_behave_as_predicted() {
    let lab = Lab::argocd();
    let cases = Generators::read(&lab.server());
    let repo = lab.repo("https://github.com/acme/gitops");
    for (path, text) in cases.table["files"].entries() {
        repo.write(path.as_str(), text.text());
    }
    repo.commit("Add what the generators read");
    create(&lab, cases.secrets());

    let all = cases.table["cases"].entries().iter();
    let mut sets: Vec<_> = all.map(|(name, case)| cases.set(name, case)).collect();
    sets.extend(template_sets(&cases));
    create(&lab, sets.clone());

    let mut wrong = Vec::new();
    for set in &sets {
        let name = set["metadata"]["name"].text();
        let expansion = expand(set, &cases);
        let predicted = match expansion
            .problems
            .iter()
            .find(|it| it.kind.hides_applications())
        {
            Some(problem) => Err(problem.message.clone()),
            None => Ok(comparable(expansion.applications)),
        };
        let real = applications(&lab, name);
        if predicted.as_ref().ok() != real.as_ref().ok() {
            wrong.push(format!(
                "{name}\n  predicted {predicted:?}\n  real      {real:?}"
            ));
        }
    }
    compare_projects(&lab, &mut wrong);
    for (plural, shape) in [
        ("applications", &shape::APPLICATION),
        ("appprojects", &shape::PROJECT),
        ("applicationsets", &shape::APPLICATION_SET),
    ] {
        let crd = lab.get("CustomResourceDefinition", &format!("{plural}.argoproj.io"));
        let crd: Value = serde_json::from_value(crd.unwrap()).unwrap();
        let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        compare(shape, spec, plural, &mut wrong);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// One set for all the templates that render, and one for each that fails.
fn template_sets(cases: &Generators) -> Vec<Value> {
    let table = templates();
    let set = |name: &str, templates: Vec<&str>| {
        let numbered = templates.into_iter().enumerate();
        let annotations = Value::map(numbered.map(|(index, text)| (format!("t{index}"), text)));
        let spec = object! {
            "generators": [object! { "list": object! { "elements": [&table["parameters"]] } }],
            "template": object! { "metadata": object! { "annotations": annotations } },
        };
        cases.set(name, &object! { "name": "a", "spec": spec })
    };
    let rendering = table["renders"].entries().iter().map(|(text, _)| &**text);
    let failing = table["fails"].items().iter().enumerate();
    let failing = failing.map(|(index, text)| set(&format!("fails-{index}"), vec![text.text()]));
    failing
        .chain([set("renders", rendering.collect())])
        .collect()
}

fn compare(shape: &Shape, schema: &Value, path: &str, wrong: &mut Vec<String>) {
    match (shape, schema["type"].text()) {
        (Shape::Any, _) if schema.is_null() => wrong.push(format!("the CRD lacks {path}")),
        (Shape::Any, _)
        | (Shape::Bool, "boolean")
        | (Shape::Int, "integer")
        | (Shape::Text, "string") => {}
        (Shape::Since(..), "") => {}
        (Shape::Required(shape) | Shape::Since(_, shape), _) => compare(shape, schema, path, wrong),
        (Shape::List(shape), "array") => compare(shape, &schema["items"], path, wrong),
        (Shape::Map(shape), "object") => {
            compare(shape, &schema["additionalProperties"], path, wrong)
        }
        (Shape::Fields(fields), "object")
            if schema["properties"]
                .entries()
                .iter()
                .all(|(key, _)| fields.iter().any(|(name, _)| key == name)) =>
        {
            for (name, shape) in *fields {
                let path = format!("{path}.{name}");
                if matches!(shape, Shape::Required(_))
                    != schema["required"].items().contains(&(*name).into())
                {
                    wrong.push(format!("the CRD differs on whether {path} is required"));
                }
                compare(shape, &schema["properties"][*name], &path, wrong);
            }
        }
        _ => wrong.push(format!("the CRD differs at {path}")),
    }
}
