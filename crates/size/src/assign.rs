//! Gives each job to its pool.

use std::collections::{BTreeMap, HashMap};

use argosmith_rules::sizing::{Fleet, Taker};

use crate::history::{Group, Job, SLOWEST, Slow};

/// The jobs that share one queue.
#[derive(Default)]
pub(crate) struct Load {
    /// In the order in which they were created.
    pub jobs: Vec<Job>,
    /// How many more asked, and have not run to their end.
    pub others: usize,
    pub slowest: Vec<Slow>,
}

impl Load {
    fn add(&mut self, group: Group) {
        if self.jobs.is_empty() {
            self.jobs = group.jobs;
        } else {
            self.jobs.extend(group.jobs);
        }
        self.others += group.others;
        self.slowest.extend(group.slowest);
        self.slowest
            .sort_by(|a, b| b.wait_seconds.total_cmp(&a.wait_seconds));
        self.slowest.truncate(SLOWEST);
    }
}

#[derive(Default)]
pub(crate) struct Assigned {
    /// The positions of each pool's scale sets, and its jobs.
    pub pools: Vec<(Vec<usize>, Load)>,
    /// By label.
    pub hosted: BTreeMap<String, Load>,
    /// How many asked for these labels, and a repository that did.
    pub unmatched: BTreeMap<Vec<String>, (usize, Option<String>)>,
    /// How many ran on declared runners outside the fleet.
    pub external: usize,
}

pub(crate) fn assign(fleet: &Fleet, groups: Vec<Group>) -> Assigned {
    let (sets, mut assigned) = (&fleet.scale_sets, Assigned::default());
    let (mut by_name, mut pool_of) = (HashMap::new(), Vec::new());
    for (index, set) in sets.iter().enumerate() {
        let pool = *by_name
            .entry((&set.name, &set.github))
            .or_insert(assigned.pools.len());
        if pool == assigned.pools.len() {
            assigned.pools.push(Default::default());
        }
        assigned.pools[pool].0.push(index);
        pool_of.push(pool);
    }
    for group in groups {
        let asked = group.jobs.len() + group.others;
        let mut labels: Vec<_> = group.labels.iter().map(|it| it.to_lowercase()).collect();
        labels.sort_unstable();
        match fleet.taker(
            group.repository.as_deref(),
            &group.labels,
            &group.runner_group,
        ) {
            _ if asked == 0 => {}
            Taker::ScaleSets(takers) => {
                let rank =
                    |set: &usize| (sets[*set].drained, sets[*set].object_name != group.ran_on);
                if let Some(set) = takers.into_iter().min_by_key(rank) {
                    assigned.pools[pool_of[set]].1.add(group);
                }
            }
            Taker::External => assigned.external += group.jobs.len(),
            Taker::Hosted => assigned
                .hosted
                .entry(labels.concat())
                .or_default()
                .add(group),
            Taker::Nobody => {
                assigned
                    .unmatched
                    .entry(labels)
                    .or_insert((0, group.repository))
                    .0 += asked
            }
        }
    }
    let loads = assigned.pools.iter_mut().map(|(_, load)| load);
    loads
        .chain(assigned.hosted.values_mut())
        .for_each(|load| load.jobs.sort_unstable());
    assigned
}
