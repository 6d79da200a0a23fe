//! A pool, for the commands that look at it on a cluster.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::arc::RunnerPool;
use argosmith_model::{Kind, nearest};
use serde::{Deserialize, Serialize};

use crate::Plan;
use crate::arc::{Pool, Release};

/// One pool on one cluster.
#[derive(Serialize, Deserialize)]
pub struct SitePool {
    /// Its name in the config.
    pub name: String,
    /// Its cluster's.
    pub cluster: String,
    /// Its Application's.
    pub application: String,
    /// Its AutoscalingRunnerSet's.
    pub scale_set: String,
    /// The namespace of that and of its runners.
    pub namespace: String,
    /// The namespace of the controller and of its listener.
    pub controller_namespace: String,
    /// Its GitHub URL.
    pub github: String,
    /// Its runner group; empty for the default one.
    pub runner_group: String,
    /// Whether it or its cluster is drained.
    pub drained: bool,
    /// Whether CronJobs change its counts.
    pub scheduled: bool,
    /// Whether a change takes its listener away until its running jobs have ended.
    pub waits_for_jobs: bool,
    /// Where it is declared.
    pub place: String,
    /// Where each field that it has is written, and its cluster's `arc` and `drained`.
    pub fields: BTreeMap<String, String>,
}

impl SitePool {
    pub(super) fn of(plan: &Plan, pool: &Pool) -> SitePool {
        let (placed, cluster) = (&pool.placed, &pool.placed.cluster.cluster);
        let application = &plan.deployment.applications[pool.application];
        let controller = plan.arc.controllers.get(&placed.cluster.name);
        let of_cluster = ["arc", "drained"].map(|name| (name, cluster.given_at(name)));
        let own = RunnerPool::info().fields.iter();
        let own = own.map(|it| (it.name, placed.workload.given_at(it.name)));
        let fields = (of_cluster.into_iter().chain(own))
            .filter_map(|(name, origin)| Some((name.into(), plan.place(origin?))));
        let namespace = pool.values["namespaceOverride"].as_str();
        let controller_namespace = controller.map(|it| it.service_account()["namespace"].clone());
        SitePool {
            name: placed.name.to_string(),
            cluster: placed.cluster.name.to_string(),
            application: application.name().text().into(),
            scale_set: pool.object_name(),
            namespace: namespace.unwrap_or(application.namespace()).into(),
            controller_namespace: controller_namespace.unwrap_or_default().text().into(),
            github: pool.values["githubConfigUrl"].text().into(),
            runner_group: pool.values["runnerGroup"].text().into(),
            drained: pool.drained,
            scheduled: pool.scheduled,
            waits_for_jobs: pool.version >= Release::UPDATES_IN_PLACE
                || controller.is_some_and(|it| it.values["flags"]["updateStrategy"] == "eventual"),
            place: plan.place(placed.owner.call),
            fields: fields.collect(),
        }
    }

    /// The pool of that name on each of its clusters, or a message that says which pools there are.
    pub fn named(plan: &Plan, name: &str) -> Result<Vec<SitePool>, String> {
        let copies = plan.arc.pools.iter().filter(|it| it.placed.name == name);
        let copies = Vec::from_iter(copies.map(|it| SitePool::of(plan, it)));
        if !copies.is_empty() {
            return Ok(copies);
        }
        let names = BTreeSet::from_iter(plan.arc.pools.iter().map(|it| it.placed.name.as_str()));
        let help = match nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`cargo xtask graph` shows those that it has".into(),
        };
        Err(format!("the fleet has no pool `{name}`: {help}"))
    }

    /// Its scale set, as `namespace/name`.
    pub fn qualified_name(&self) -> String {
        format!("{}/{}", self.namespace, self.scale_set)
    }
}
