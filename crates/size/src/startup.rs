//! How long a pool's runners take to start, from when its jobs did.

use crate::counts::{self, Timeline};
use crate::history::Job;
use crate::time::Millis;

/// A ready runner takes a job within this time.
const PICK_UP: Millis = 10_000;
const FEWEST_SAMPLES: usize = 10;

/// The median time from a runner's creation to its job, among jobs that waited for their runner.
///
/// Runners take jobs in order. So under a minimum of `min` and a maximum of `max`, the runner of
/// job `n` was created once job `n - min` had arrived and `n - max` jobs had ended.
pub(crate) fn estimate(jobs: &[Job], timeline: &Timeline) -> Option<Millis> {
    let waited = |job: &Job| job.started - job.created > PICK_UP;
    // If nearly all waited, the history was made without the minimum that the config has now.
    let had_minimum = jobs.iter().filter(|job| waited(job)).count() * 10 < jobs.len() * 9;
    let mut ends: Vec<_> = jobs.iter().map(|job| job.completed).collect();
    ends.sort_unstable();
    let sample = |(index, job): (usize, &Job)| {
        let counts = counts::at(timeline, job.created);
        let min = if had_minimum { counts.min as usize } else { 0 };
        let asked = jobs[index.checked_sub(min)?].created;
        let freed = counts
            .max
            .and_then(|max| ends.get(index.checked_sub(max as usize)?));
        let took = job.started - freed.map_or(asked, |freed| asked.max(*freed));
        (took >= 0 && (min == 0 || waited(job))).then_some(took)
    };
    let mut samples: Vec<_> = jobs.iter().enumerate().filter_map(sample).collect();
    let middle = samples.len() / 2;
    (samples.len() >= FEWEST_SAMPLES).then(|| *samples.select_nth_unstable(middle).1)
}
