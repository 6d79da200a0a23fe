//! What `size` needs to know of a fleet: the answer to the query `sizing`.

use argosmith_model::Value;
use argosmith_plan::Plan;
use argosmith_plan::arc::Scope;
use argosmith_plan::arc::workflows::Site;
use serde::{Deserialize, Serialize};

pub use crate::arc::capacity::Limit;
use crate::arc::capacity::{Claim, hourly_price, limits};
use crate::arc::listener_never_returns::risky_strategy;
use crate::arc::runners::{Runners, was_hosted};

/// A fleet's scale sets, and what limits them.
#[derive(Serialize, Deserialize)]
pub struct Fleet {
    /// Each pool on each of its clusters.
    pub scale_sets: Vec<ScaleSet>,
    /// The nodes that they share.
    pub limits: Vec<Limit>,
    runners: Runners,
}

/// A pool on one cluster.
#[derive(Serialize, Deserialize)]
pub struct ScaleSet {
    /// The pool's name.
    pub name: String,
    /// The cluster's name.
    pub cluster: String,
    /// Where it is registered.
    pub github: Option<Scope>,
    /// What its runners' names begin with.
    pub object_name: String,
    /// The fewest and the most runners, from each minute of the week at which they change.
    pub week: Vec<(usize, (i64, Option<i64>))>,
    /// The zone of its schedule, if it has one.
    pub time_zone: Option<String>,
    /// Whether it has a schedule that is not in force.
    pub suspended: bool,
    /// Whether it or its cluster is drained.
    pub drained: bool,
    /// Whether its listener would not come back after a change of counts.
    pub must_not_idle: bool,
    /// How many of its runners the nodes hold, if that is limited.
    pub room: Option<u32>,
    /// What one runner costs for an hour.
    pub hourly_price: Option<f64>,
}

/// Who takes a job.
pub enum Taker {
    /// Any of the scale sets at these positions.
    ScaleSets(Vec<usize>),
    /// Runners that `external_runners!` declares.
    External,
    /// GitHub's own runners.
    Hosted,
    /// Nothing that the fleet knows.
    Nobody,
}

impl Fleet {
    pub(crate) fn of(plan: &Plan) -> Fleet {
        let sets = plan.arc.pools.iter().map(|pool| ScaleSet {
            name: pool.placed.workload.name.text().into(),
            cluster: pool.place().0.into(),
            github: Scope::parse(pool.values["githubConfigUrl"].text()),
            object_name: pool.object_name(),
            week: pool.weekly_counts(),
            time_zone: (pool.placed.workload.schedule.get()).map(|it| it.time_zone.text().into()),
            suspended: pool.placed.workload.schedule.get().is_some() && !pool.scheduled,
            drained: pool.drained,
            must_not_idle: (plan.arc.controllers.get(&pool.placed.cluster.name))
                .and_then(risky_strategy)
                .is_some(),
            room: None,
            hourly_price: hourly_price(pool),
        });
        let mut scale_sets: Vec<_> = sets.collect();
        let claims = Claim::all(plan);
        for claim in claims.iter().filter(|claim| claim.room.is_finite()) {
            let room = &mut scale_sets[claim.pool].room;
            *room = Some(room.unwrap_or(u32::MAX).min(claim.room as u32));
        }
        Fleet {
            scale_sets,
            limits: limits(plan, &claims),
            runners: Runners::of(plan),
        }
    }

    /// Who takes a job of `repository`, as the `runs-on` check judges it. `group` counts only for a
    /// job without labels.
    pub fn taker(&self, repository: Option<&str>, labels: &[String], group: &str) -> Taker {
        let site = Site {
            repository: repository.and_then(Scope::parse),
            enterprise: None,
        };
        let asked: Vec<_> = labels.iter().map(|it| Value::from(it.as_str())).collect();
        let takers = self.runners.takers(&site, &asked, Some(&group.into()));
        let (sets, outside): (Vec<_>, Vec<_>) =
            (takers.into_iter()).partition(|index| *index < self.scale_sets.len());
        match labels {
            _ if !sets.is_empty() => Taker::ScaleSets(sets),
            _ if !outside.is_empty() => Taker::External,
            [only] if was_hosted(only) && site.has_hosted_runners() => Taker::Hosted,
            _ => Taker::Nobody,
        }
    }
}
