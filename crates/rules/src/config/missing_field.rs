use std::collections::HashMap;

use argosmith_model::apps::{App, Workload};
use argosmith_model::arc::RunnerPool;
use argosmith_model::{
    AnyDeclared, AnyField, Declared, FieldInfo, KindInfo, Origin, Owner, Seen, Setting, doc_text,
};
use argosmith_plan::Plan;
use argosmith_plan::sets::PlannedSet;

use crate::{Report, Survey};

rule! {
    /// A required field is set by no layer: not the declaration, its prototype or an environment.
    ///
    /// There is no safe default for it. When several declarations lack the same field, the finding
    /// is at the prototype that they share.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(runners = 1..=4, ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", runners = 1..=4, ..standard())
    /// ```
    name = "missing-field",
    level = Error,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    let (plan, mut missing) = (survey.plan, Vec::new());
    for &(declared, origin, kind, field) in &survey.fields.unset {
        // An environment or `on` may still fill a workload in, so it is judged where it is placed.
        if declared.kind().field("on").is_none() {
            missing.push(Missing::new(declared, origin, kind, field));
        }
    }
    unplaced::<RunnerPool>(plan, &mut missing);
    unplaced::<App>(plan, &mut missing);
    for placed in plan.arc.pools.iter().map(|pool| &pool.placed) {
        let (value, owner) = (placed.workload.clone(), placed.owner.clone());
        find(&Declared { value, owner }, &mut missing);
    }
    for placed in plan.apps.apps.iter().map(|app| &app.placed) {
        let (mut value, owner) = (placed.workload.clone(), placed.owner.clone());
        // `namespace = unset` says that each object names its own.
        if value.namespace.written_at().is_some() && !value.namespace.is_set() {
            value = value.namespace("default", Origin::NONE);
        }
        find(&Declared { value, owner }, &mut missing);
    }
    report_each(missing, report);
    plan.sets.sets.iter().for_each(|set| check_set(set, report));
}

/// A required field that nothing sets.
struct Missing {
    owner: Owner,
    origin: Origin,
    prototype: Origin,
    kind: &'static KindInfo,
    field: &'static FieldInfo,
}

fn unplaced<W: Workload>(plan: &Plan, missing: &mut Vec<Missing>) {
    for declared in plan.fleet.all::<W>() {
        let delivery = declared.delivery();
        if delivery.enabled.is(true) && plan.targets(&delivery.clusters).is_empty() {
            find(declared, missing);
        }
    }
}

fn find(declared: &dyn AnyDeclared, missing: &mut Vec<Missing>) {
    declared.visit(&mut |seen| {
        if let Seen::Missing(origin, kind, field) = seen {
            missing.push(Missing::new(declared, origin, kind, field));
        }
    });
}

impl Missing {
    fn new(
        declared: &dyn AnyDeclared,
        origin: Origin,
        kind: &'static KindInfo,
        field: &'static FieldInfo,
    ) -> Self {
        let owner = declared.owner().clone();
        let inheritable = kind.name == declared.kind().name && field.name != "name";
        // Where an `unset` removed the field, that is the place to look.
        let is_unset = !declared.layer_origins().contains(&origin);
        let origin = if kind.name == declared.kind().name && !is_unset {
            owner.call
        } else {
            origin
        };
        let prototype = declared
            .layer_origins()
            .first()
            .copied()
            .filter(|_| inheritable && !is_unset);
        Missing {
            prototype: prototype.unwrap_or(origin),
            owner,
            origin,
            kind,
            field,
        }
    }
}

/// A field that several declarations lack is reported once, at the prototype that they share.
fn report_each(missing: Vec<Missing>, report: &mut Report<'_>) {
    let mut shared: HashMap<_, (Origin, bool)> = HashMap::new();
    for one in &missing {
        let (first, several) = shared
            .entry((one.prototype, one.field.name))
            .or_insert((one.origin, false));
        *several |= *first != one.origin;
    }
    for Missing {
        owner,
        origin,
        prototype,
        kind,
        field,
    } in missing
    {
        let origin = if shared[&(prototype, field.name)].1 {
            prototype
        } else {
            origin
        };
        let message = format!(
            "`{}!` needs `{}`: without it nothing can be deployed from this",
            kind.name, field.name
        );
        let help = format!(
            "add `{} = …`. {}",
            field.name,
            doc_text(field.docs).replace('\n', " ")
        );
        report.add(&owner, origin, message, help);
    }
}

fn check_set(set: &PlannedSet, report: &mut Report<'_>) {
    let owner = &set.declared.owner;
    if let Some(template) = set.declared.template.get() {
        template.0.visit(Origin::NONE, &mut |seen| match seen {
            // The set decides on the clusters.
            Seen::Missing(origin, kind, field) if field.name != "clusters" => {
                let (kind, field) = (kind.name, field.name);
                let message = format!(
                    "`{kind}!` needs `{field}`: without it the set can make no Application"
                );
                let help = format!("add `{field} = …`; it may hold `param(\"…\")`");
                report.add(owner, origin, message, help);
            }
            _ => {}
        });
    }
    // Neither field is required of the macro, because a patch may give it.
    let needed = [
        (
            "generators",
            "`generators = [cluster_generator!()]`, or another generator",
        ),
        ("template", "`template = app!(…)`"),
    ];
    let is_absent = |(field, _): &(&str, &str)| set.object["spec"][*field].is_null();
    if let Some((field, example)) = needed.into_iter().find(is_absent) {
        let message = format!(
            "`application_set!` needs `{field}`: without it the API server would refuse the set"
        );
        report.add(owner, owner.call, message, format!("add {example}"));
    }
}
