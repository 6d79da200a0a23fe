//! `from_git`. The build never asks Git: it takes the answer that `generate` recorded.

use std::sync::Arc;

use argosmith_model::Value;
use argosmith_model::apps::FromGit;

use super::{LOCK_FILE, Lock};
use crate::Plan;

/// Absent unless the fleet uses `from_git`; then, whether the lock file had the answer.
pub const GIT_FACT: &str = "from_git";

pub(crate) fn answer(plan: &mut Plan) {
    let asks =
        |repo: &Value, revision: &Value| *repo == FromGit::REPO || *revision == FromGit::REVISION;
    if !plan
        .instances
        .values()
        .any(|instance| asks(&instance.repo, &instance.revision))
    {
        return;
    }
    // `generate` reports a lock file that cannot be read, and can write it anew.
    let text = plan
        .files
        .text(&format!("manifests/{LOCK_FILE}"))
        .unwrap_or_default();
    let answer = Lock::parse(&text).ok().and_then(|lock| lock.git);
    plan.fact(GIT_FACT, &answer.is_some());
    let Some(answer) = answer else { return };
    for instance in plan.instances.values_mut().filter_map(Arc::get_mut) {
        let instance = Arc::make_mut(&mut instance.deployed);
        if instance.repo == FromGit::REPO {
            instance.repo = Value::from(&answer.repo).at(instance.repo.origin);
        }
        if instance.revision == FromGit::REVISION {
            instance.revision = Value::from(&answer.revision).at(instance.revision.origin);
        }
    }
}
