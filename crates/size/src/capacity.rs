//! Shares out nodes that cannot hold every proposed maximum.

use std::collections::HashMap;

use argosmith_rules::sizing::{Fleet, Limit};

/// The maximum that a scale set needs, and the one that it would like.
#[derive(Clone, Copy)]
pub(crate) struct Wish {
    pub needed: u32,
    pub wanted: u32,
}

/// The room of each scale set that must take less than it would like. Headroom goes first, and then
/// all give up the same share. Those without a wish keep their maximum.
pub(crate) fn share(
    fleet: &Fleet,
    limit: &Limit,
    wishes: &HashMap<usize, Wish>,
) -> Vec<(usize, u32)> {
    let today = |set: usize| {
        let week = fleet.scale_sets[set].week.iter();
        week.filter_map(|(_, (_, max))| *max).max().unwrap_or(0) as f64
    };
    let total = |count: &dyn Fn(usize, Wish) -> f64| {
        limit.needed(|set| wishes.get(&set).map_or(0.0, |wish| count(set, *wish)))
    };
    let held = total(&|set, _| today(set));
    let kept = limit.needed(today) - held;
    // Nodes that are overcommitted today are no reason to starve the pools that have jobs.
    let free = (limit.there - kept).max(held.min(limit.there)) * (1.0 + 1e-9);
    let needed = total(&|_, wish| wish.needed.into());
    let wanted = total(&|_, wish| wish.wanted.into());
    if wanted <= free {
        return Vec::new();
    }
    let room = |wish: &Wish| match needed <= free {
        true => {
            wish.needed
                + (f64::from(wish.wanted - wish.needed) * (free - needed) / (wanted - needed))
                    as u32
        }
        false => (f64::from(wish.needed) * free / needed) as u32,
    };
    let users = limit.users.iter().filter(|(_, amount)| *amount > 0.0);
    users
        .filter_map(|(set, _)| Some((*set, room(wishes.get(set)?).max(1))))
        .collect()
}
