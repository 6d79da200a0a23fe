//! How a failed sync is tried again.
//!
//! Argo CD starts no sync beside one that is still retrying, and deletes nothing either. `refresh`
//! moves a retry to the newest commit, but the sync keeps its own copy of the sources and options.
//! So only an Application whose sources never change may retry without limit.

use argosmith_model::apps::{Retry, SyncPolicy};
use argosmith_model::{Kind, Origin};

use crate::clusters::PlannedInstance;

const NONE: Origin = Origin::NONE;

/// How often a sync is tried again unless the user says otherwise, as in Argo CD.
pub const USUAL_LIMIT: i64 = 5;

/// The longest wait between those tries. They are then spent in 70 seconds, after which a corrected
/// chart version is synced, or a removed Application deleted.
pub const USUAL_WAIT: &str = "15s";

/// The CRD has `refresh` from 3.2. The root cannot sync a field that the CRD lacks, and the commit
/// that upgrades Argo CD is synced under the old one, so what the root holds gets it a release later.
fn refreshing(instance: &PlannedInstance) -> Retry {
    Retry::default().refresh(instance.is_at_least(3, 3), NONE)
}

/// `sync` with the usual retries. A `retry` of the user's keeps Argo CD's own waits.
pub fn with_usual_retry(sync: SyncPolicy, instance: &PlannedInstance) -> SyncPolicy {
    let retry = refreshing(instance).limit(USUAL_LIMIT, NONE);
    let retry = match (sync.retry.is_set(), sync.automated.is(true)) {
        (true, _) => retry,
        (false, true) => retry.max_duration(USUAL_WAIT, NONE),
        (false, false) => return sync,
    };
    sync.over(&SyncPolicy::default().retry(retry, NONE))
}

/// The root fails whenever a wave is unwell, and must go on once it is well or has been corrected.
pub fn root_retry(instance: &PlannedInstance) -> Retry {
    let retry = Retry::default().max_duration(USUAL_WAIT, NONE);
    match instance.is_at_least(3, 2) {
        true => retry.limit(-1, NONE).refresh(true, NONE),
        // Without `refresh`, it takes a new commit only by giving the old one up.
        false => retry.limit(USUAL_LIMIT, NONE),
    }
}

/// A Secret's object is refused until its operator runs, however long that takes.
pub fn secret_retry(instance: &PlannedInstance) -> Retry {
    const AN_HOUR: i64 = 120;
    let retry = refreshing(instance);
    let limit = if retry.refresh.is(false) { -1 } else { AN_HOUR };
    retry.limit(limit, NONE).max_duration("30s", NONE)
}
