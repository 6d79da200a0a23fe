use std::collections::HashSet;

use argosmith_argocd::{Deployment, Instance, Problem, ProblemKind, Via, shape};
use argosmith_model::Owner;

use crate::Report;

rule! {
    /// An Application, AppProject or ApplicationSet has a field that Argo CD's CRD does not, lacks
    /// one that it requires, or has one of the wrong type.
    ///
    /// The API server refuses a missing or mistyped field. An unknown one it refuses or silently
    /// drops, and the setting is then absent. Only strings can hold a set's parameters. Allow this
    /// rule for a field that a newer Argo CD has added.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(
    ///     name = "linux",
    ///     patch = patch!(application = values!({ "spec": { "retry": { "limit": 3 } } })),
    ///     ..standard()
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(
    ///     name = "linux",
    ///     patch = patch!(application = values!({ "spec": { "syncPolicy": { "retry": { "limit": 3 } } } })),
    ///     ..standard()
    /// )
    /// ```
    name = "invalid-argocd-field",
    level = Error,
    allowable = true,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    let mut reported = HashSet::new();
    // A set that is derived from its Applications, as that of pools is, was not run. They speak for it.
    let applications = deployment.applications.iter();
    let mut derived: HashSet<_> = applications
        .filter_map(|one| match &one.via {
            Via::Set(name) => Some((&one.instance.name, name.as_str())),
            _ => None,
        })
        .collect();
    for set in &deployment.sets {
        derived.remove(&(
            &set.template.instance.name,
            set.object["metadata"]["name"].text(),
        ));
    }
    for one in &deployment.objects {
        let key = (&one.instance.name, one.object["metadata"]["name"].text());
        let shape = match one.object["kind"].text() {
            "AppProject" => &shape::PROJECT,
            "ApplicationSet" if !derived.contains(&key) => &shape::APPLICATION_SET,
            _ => continue,
        };
        let mut problems = shape.check(&one.object);
        problems.retain(|problem| stands(problem, &one.owner, &one.instance, report));
        for problem in problems {
            if one.object["kind"] == "ApplicationSet" {
                reported.insert(key);
            }
            report.add(&one.owner, problem.origin, problem.message, problem.help);
        }
    }
    // What a `templatePatch` gives is checked as it is applied.
    for set in &deployment.sets {
        let is_field = |one: &&Problem| one.kind.is_about_a_field();
        for problem in set.problems.iter().filter(is_field) {
            report.add(
                &set.template.owner,
                problem.origin,
                &problem.message,
                &problem.help,
            );
        }
    }
    for one in &deployment.applications {
        if matches!(&one.via, Via::Set(name) if reported.contains(&(&one.instance.name, name.as_str())))
        {
            continue;
        }
        for problem in shape::APPLICATION.check(&one.object) {
            if stands(&problem, &one.owner, &one.instance, report) {
                report.add(&one.owner, problem.origin, problem.message, problem.help);
            }
        }
    }
}

fn stands(problem: &Problem, owner: &Owner, instance: &Instance, report: &Report<'_>) -> bool {
    match problem.kind {
        ProblemKind::Missing => !report.is_incomplete(owner),
        ProblemKind::Since((major, minor)) => !instance.is_at_least(major, minor),
        _ => true,
    }
}
