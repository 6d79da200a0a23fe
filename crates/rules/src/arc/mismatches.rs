//! Holds the final values of pools and controllers against the charts' fields, once for all rules.

use argosmith_model::{Origin, Owner};
use argosmith_plan::Plan;
use argosmith_plan::arc::fields::{self, Fault, Mismatch};
use argosmith_plan::arc::{Pool, Release};

/// A value that does not fit its chart.
pub(crate) struct Mismatched<'a> {
    pub owner: &'a Owner,
    pub origin: Origin,
    pub version: Release,
    pub path: String,
    pub fault: Fault,
}

impl Mismatched<'_> {
    /// Whether it is an unknown field that its release may have though the table lacks it.
    pub fn may_be_new(&self) -> bool {
        matches!(self.fault, Fault::Unknown(None))
            && (self.version.is_unknown() || self.version >= Release::KNOWN_IN_PART)
    }
}

pub(crate) fn mismatches(plan: &Plan) -> Vec<Mismatched<'_>> {
    let mut all = Vec::new();
    let mut add = |found: Vec<Mismatch>, owner, version, patch| {
        all.extend(found.into_iter().map(|one| Mismatched {
            owner,
            origin: one.origin.or(patch),
            version,
            path: one.path,
            fault: one.fault,
        }));
    };
    for one in plan
        .arc
        .controllers
        .values()
        .filter(|one| !one.arc.external.is(false))
    {
        let found = fields::check(&one.values, "ControllerValues", one.version);
        add(
            found,
            &one.cluster.owner,
            one.version,
            one.arc.patch.origin(),
        );
    }
    for pool in &plan.arc.pools {
        let typed = &pool.placed.workload;
        if pool.is_patched() || typed.labels.is_set() {
            add(
                of_pool(pool),
                &pool.placed.owner,
                pool.version,
                typed.patch.origin(),
            );
        }
    }
    all
}

fn of_pool(pool: &Pool) -> Vec<Mismatch> {
    let (values, typed) = (&pool.values, &pool.placed.workload);
    let mut found = fields::check(values, "PoolValues", pool.version);
    let in_job = fields::check(&pool.job_pod, "PodTemplate", pool.version).into_iter();
    found.extend(in_job.filter(|one| one.path != "spec.containers"));
    for (key, was_set) in [
        ("githubConfigUrl", typed.github.is_set()),
        ("githubConfigSecret", typed.credentials.is_set()),
    ] {
        if (was_set || pool.written.is_some())
            && (values[key].is_null() || values[key] == "" && key == "githubConfigSecret")
        {
            found.push(Mismatch {
                path: key.into(),
                origin: values[key].origin,
                fault: Fault::Missing,
            });
        }
    }
    found
}
