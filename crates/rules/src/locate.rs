//! Where the config says what a running Argo CD has stumbled over.

use argosmith_argocd::Application;
use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;
use argosmith_plan::handover::{Located, Sought};

use crate::findings::{data_place, place};

/// The field if it is written as such, or else its object, or else its Application or set.
pub fn locate(plan: &Plan, sought: &Sought, package: &str) -> Located {
    let origins = origins(plan, sought);
    let in_config = |origin: &Origin| place(*origin, package, &plan.config_folder);
    Located {
        source: origins.iter().find_map(in_config),
        data: origins.first().copied().and_then(data_place),
    }
}

/// The nearest first.
fn origins(plan: &Plan, sought: &Sought) -> Vec<Origin> {
    let deployment = &plan.deployment;
    let is_subject = |one: &&Application| {
        one.instance.name == *sought.argocd && one.qualified_name() == sought.subject
    };
    let application = deployment.applications.iter().find(is_subject);
    let others = (deployment.objects.iter()).filter(|it| it.instance.name == *sought.argocd);
    let set = others.clone().find(|it| {
        it.object["kind"] == "ApplicationSet"
            && it.instance.qualified_name(&it.object) == sought.subject
    });
    // What a root syncs is not among its objects.
    let children = (deployment.applications.iter())
        .filter(|it| it.instance.name == *sought.argocd)
        .map(|it| &it.object);
    let mut objects = (application.into_iter().flat_map(Application::objects))
        .chain(children.chain(others.map(|it| &it.object)));
    let is_it =
        |it: &&Value| it["kind"] == &*sought.kind && it["metadata"]["name"] == &*sought.name;

    let mut origins = Vec::new();
    if let Some(object) = objects.find(is_it) {
        let parts = sought
            .field
            .split(['.', '[', ']'])
            .filter(|it| !it.is_empty());
        let field = parts.fold(object, |value, part| match part.parse::<usize>() {
            Ok(index) => &value[index],
            Err(_) => &value[part],
        });
        origins.extend((!sought.field.is_empty()).then_some(field.origin));
        origins.extend([object["metadata"]["name"].origin, object.origin]);
    }
    origins.extend(application.map(|it| it.name().origin));
    origins.extend(set.map(|it| it.object["metadata"]["name"].origin));
    let owner = application.map(|it| &it.owner).or(set.map(|it| &it.owner));
    origins.extend(owner.into_iter().flat_map(|it| [it.call, it.declare]));
    origins.retain(|origin| !origin.is_none());
    origins
}
