//! One queue, served as ARC serves it.
//!
//! The listener asks for `min(minRunners + assigned jobs, maxRunners)` runners
//! (`setDesiredWorkerState` in cmd/ghalistener). The controller creates those that are missing, and
//! deletes only idle ones (`EphemeralRunnerSetReconciler`). A runner ends with its one job.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::counts::{Counts, Timeline};
use crate::history::Job;
use crate::time::{HOURS, Millis, Span};

/// A pool's jobs and circumstances, which stay the same whatever its counts.
#[derive(Clone, Copy)]
pub(crate) struct Queue<'a> {
    /// In the order in which they were created.
    pub jobs: &'a [Job],
    pub span: Span,
    /// When each hour of the week begins.
    pub hours: &'a [(Millis, usize)],
    /// From a runner's creation until it can take a job.
    pub startup: Millis,
    /// A job that waits longer is late.
    pub target: Millis,
}

/// What happened in one hour of the week, over all weeks. Times are summed over runners.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hour {
    /// How much of it the history covers.
    pub length: Millis,
    pub jobs: usize,
    pub late: usize,
    pub busy: f64,
    pub idle: f64,
    pub peak_busy: usize,
    /// The counts when it last began.
    pub counts: Option<Counts>,
}

pub(crate) struct Replay {
    /// Of each job that got a runner, in their order.
    pub waits: Vec<Millis>,
    /// Those that waited too long, or for ever.
    pub late: usize,
    pub busy: f64,
    pub starting: f64,
    pub idle: f64,
    pub peak_busy: usize,
    pub peak_runners: usize,
    pub hours: [Hour; HOURS],
}

/// The runners that have no job.
#[derive(Default)]
struct Spare {
    idle: usize,
    starting: usize,
    /// When each batch is ready, and its size.
    batches: VecDeque<(Millis, usize)>,
}

impl Spare {
    fn scale_to(&mut self, wanted: usize, ready_at: Millis) {
        let have = self.idle + self.starting;
        if wanted > have {
            self.batches.push_back((ready_at, wanted - have));
            self.starting += wanted - have;
        }
        let mut surplus = have.saturating_sub(wanted);
        while surplus > 0
            && let Some((at, size)) = self.batches.pop_back()
        {
            let dropped = size.min(surplus);
            self.batches
                .extend((size > dropped).then_some((at, size - dropped)));
            self.starting -= dropped;
            surplus -= dropped;
        }
        self.idle -= surplus;
    }

    fn wake(&mut self, now: Millis) {
        while let Some((_, size)) = self.batches.pop_front_if(|(at, _)| *at <= now) {
            self.starting -= size;
            self.idle += size;
        }
    }
}

/// Follows a list of changes through time.
struct Cursor<'a, T> {
    value: T,
    rest: &'a [(Millis, T)],
}

impl<'a, T: Copy> Cursor<'a, T> {
    fn new(changes: &'a [(Millis, T)]) -> Self {
        Cursor {
            value: changes[0].1,
            rest: &changes[1..],
        }
    }

    fn at(&mut self, now: Millis) -> T {
        while let [(from, value), rest @ ..] = self.rest
            && *from <= now
        {
            (self.value, self.rest) = (*value, rest);
        }
        self.value
    }

    fn next(&self) -> Millis {
        self.rest.first().map_or(Millis::MAX, |change| change.0)
    }
}

impl Queue<'_> {
    /// With a runner for every job at once, which shows the demand itself.
    pub fn unhindered(&self) -> Replay {
        Queue {
            startup: 0,
            ..*self
        }
        .replay(&vec![(self.span.from, Counts::UNLIMITED)])
    }

    pub fn replay(&self, timeline: &Timeline) -> Replay {
        let Queue { jobs, span, .. } = *self;
        let mut replay = Replay {
            waits: Vec::with_capacity(jobs.len()),
            late: 0,
            busy: 0.0,
            starting: 0.0,
            idle: 0.0,
            peak_busy: 0,
            peak_runners: 0,
            hours: [Hour::default(); HOURS],
        };
        let (mut counts, mut clock) = (Cursor::new(timeline), Cursor::new(self.hours));
        let (mut spare, mut running) = (Spare::default(), BinaryHeap::new());
        let (mut now, mut arrived) = (span.from, 0);
        loop {
            while running.peek().is_some_and(|Reverse(end)| *end <= now) {
                running.pop();
            }
            while arrived < jobs.len() && jobs[arrived].created <= now {
                arrived += 1;
            }
            let Counts { min, max } = counts.at(now);
            let max = max.map_or(usize::MAX, |max| max as usize);
            // The pool was there before the history begins, with its minimum ready.
            if now == span.from && replay.waits.is_empty() {
                spare.scale_to(max.min(min as usize), now);
            }
            let assigned = arrived - replay.waits.len() + running.len();
            let desired = max.min(min as usize + assigned);
            spare.scale_to(desired.saturating_sub(running.len()), now + self.startup);
            spare.wake(now);
            while spare.idle > 0 && replay.waits.len() < arrived {
                let job = &jobs[replay.waits.len()];
                spare.idle -= 1;
                running.push(Reverse(now + job.completed - job.started));
                replay.waits.push(now - job.created);
            }
            let mut next = counts.next();
            if arrived < jobs.len() {
                next = next.min(jobs[arrived].created);
            }
            if let Some(Reverse(end)) = running.peek() {
                next = next.min(*end);
            }
            if let Some((ready, _)) = spare.batches.front() {
                next = next.min(*ready);
            }
            let is_inside = now < span.to;
            let hour = &mut replay.hours[clock.at(now)];
            if is_inside {
                next = next.min(clock.next()).min(span.to);
            } else if next == Millis::MAX || running.is_empty() && replay.waits.len() == jobs.len()
            {
                break;
            }
            let passed = (next - now) as f64;
            replay.busy += running.len() as f64 * passed;
            replay.starting += spare.starting as f64 * passed;
            replay.peak_busy = replay.peak_busy.max(running.len());
            replay.peak_runners = replay.peak_runners.max(desired);
            if is_inside {
                hour.length += next - now;
                hour.busy += running.len() as f64 * passed;
                hour.idle += spare.idle as f64 * passed;
                hour.peak_busy = hour.peak_busy.max(running.len());
                hour.counts = Some(counts.value);
            }
            now = next;
        }
        let mut clock = Cursor::new(self.hours);
        for (index, job) in jobs.iter().enumerate() {
            let hour = &mut replay.hours[clock.at(job.created)];
            hour.jobs += 1;
            hour.late += usize::from(
                replay
                    .waits
                    .get(index)
                    .is_none_or(|wait| *wait > self.target),
            );
        }
        replay.late = replay.hours.iter().map(|hour| hour.late).sum();
        replay.idle = replay.hours.iter().map(|hour| hour.idle).sum();
        replay
    }
}
