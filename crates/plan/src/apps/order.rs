//! `after`, as sync waves of the root Application.

use std::collections::HashMap;

use argosmith_model::Origin;
use argosmith_model::apps::App;

use super::PlannedApp;
use crate::Plan;

/// Each app's wave. An app's wave follows from what it comes after, and from nothing else.
pub(super) fn waves(plan: &mut Plan, apps: &mut [PlannedApp]) -> Vec<i64> {
    link(plan, apps);
    let mut followers = vec![Vec::new(); apps.len()];
    for (index, app) in apps.iter().enumerate() {
        app.after
            .iter()
            .for_each(|(earlier, _)| followers[*earlier].push(index));
    }
    let mut waiting: Vec<usize> = apps.iter().map(|app| app.after.len()).collect();
    let mut ready: Vec<usize> = (0..apps.len())
        .filter(|index| waiting[*index] == 0)
        .collect();
    let mut waves = vec![0; apps.len()];
    while let Some(index) = ready.pop() {
        waves[index] = apps[index]
            .placed
            .workload
            .wave
            .number()
            .unwrap_or(waves[index]);
        for &follower in &followers[index] {
            waves[follower] = waves[follower].max(waves[index].saturating_add(1));
            waiting[follower] -= 1;
            if waiting[follower] == 0 {
                ready.push(follower);
            }
        }
    }
    plan.apps.cycles = cycles(apps, &waiting);
    for (app, _) in apps
        .iter_mut()
        .zip(waiting)
        .filter(|(_, waiting)| *waiting > 0)
    {
        // They have no wave, and the cycle is the one fault to report.
        app.after.clear();
    }
    waves
}

/// An app comes after the other's copy on its own cluster, or else after all that its Argo CD has.
fn link(plan: &Plan, apps: &mut [PlannedApp]) {
    let (mut on_cluster, mut in_instance) = (HashMap::new(), HashMap::<_, Vec<usize>>::new());
    for (index, PlannedApp { placed, .. }) in apps.iter().enumerate() {
        on_cluster.insert(
            (placed.cluster.name.clone(), placed.name.clone()),
            vec![index],
        );
        in_instance
            .entry((placed.cluster.instance.name.clone(), placed.name.clone()))
            .or_default()
            .push(index);
    }
    for PlannedApp {
        placed,
        after,
        after_absent,
        ..
    } in apps
    {
        let cluster = &placed.cluster;
        for other in placed.workload.after.items() {
            let name = other.name();
            // An environment can put all of its apps after one of them.
            if *name == placed.name
                && cluster
                    .environments
                    .iter()
                    .filter_map(|one| one.apps.get())
                    .any(|defaults| defaults.0.after.origin() == placed.workload.after.origin())
            {
                continue;
            }
            let found = on_cluster.get(&(cluster.name.clone(), name.clone()));
            match found.or(in_instance.get(&(cluster.instance.name.clone(), name.clone()))) {
                Some(found) => after.extend(found.iter().map(|index| (*index, other.origin))),
                None if plan.fleet.get::<App>(name).is_none() => {}
                None => {
                    after_absent.push((name.clone(), other.origin));
                }
            }
        }
    }
}

/// Whatever still waits is in a cycle or behind one, so following it leads to a cycle.
fn cycles(apps: &[PlannedApp], waiting: &[usize]) -> Vec<Vec<(usize, Origin)>> {
    let mut cycles = Vec::new();
    let mut seen = vec![false; apps.len()];
    for start in (0..apps.len()).filter(|index| waiting[*index] > 0) {
        let (mut path, mut here) = (Vec::new(), start);
        while !std::mem::replace(&mut seen[here], true) {
            let Some(&(next, origin)) = apps[here]
                .after
                .iter()
                .find(|(earlier, _)| waiting[*earlier] > 0)
            else {
                break;
            };
            path.push((here, origin));
            here = next;
        }
        if let Some(first) = path.iter().position(|(index, _)| *index == here) {
            cycles.push(path.split_off(first));
        }
    }
    cycles
}
