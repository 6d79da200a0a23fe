//! Rules about each object alone. They word what `argosmith-kube` has found.

mod invalid_object;
mod unknown_field;
mod unknown_kind;

use argosmith_argocd::{Deployment, RefusalKind};
use argosmith_model::{Origin, Str, Value};

use crate::{Report, Rule};

pub(crate) static RULES: &[&Rule] = &[
    &invalid_object::RULE,
    &unknown_field::RULE,
    &unknown_kind::RULE,
];

/// Reports the refusals of one kind, each followed by `outcome`.
fn word(deployment: &Deployment, kind: RefusalKind, outcome: &str, report: &mut Report<'_>) {
    for refusal in deployment.refusals.iter().filter(|it| it.kind == kind) {
        let application = deployment.applications.get(refusal.application);
        let object = application.and_then(|it| it.objects().nth(refusal.object));
        let (Some(application), Some(object)) = (application, object) else {
            continue;
        };
        let message = format!("{}: {}{outcome}", application.key(object), refusal.message);
        report.add(
            &application.owner,
            origin(object, &refusal.path),
            message,
            &refusal.help,
        );
    }
}

/// Where the value at `path` was written or, if nobody wrote it, the nearest one around it.
fn origin(value: &Value, path: &[Str]) -> Origin {
    let Some((step, rest)) = path.split_first() else {
        return value.origin;
    };
    let below = match step.parse::<usize>() {
        Ok(index) if value.is_list() => &value[index],
        _ => &value[step.as_str()],
    };
    origin(below, rest).or(value.origin)
}
