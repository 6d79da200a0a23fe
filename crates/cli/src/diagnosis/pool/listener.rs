//! The listener, which asks GitHub for jobs and sets how many runners there should be.

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::Finding;

use super::pod::Role;
use super::{LISTENERS, PATIENCE, Path, RUNNER_SETS, age, is_leaving};
use crate::diagnosis::{error, subject, warning};

/// A listener that GitHub refuses ends within this many seconds, and ARC replaces its pod.
const FIRST_CALL: i64 = 30;

impl Path<'_> {
    pub(super) fn listener(&mut self) -> Result<Option<Finding>> {
        let (pool, kubectl) = (self.pool, self.live.kubectl);
        let all = self.live.list(LISTENERS, &pool.controller_namespace)?;
        let is_own = |it: &&Value| {
            it["spec"]["autoscalingRunnerSetName"] == pool.scale_set.as_str()
                && it["spec"]["autoscalingRunnerSetNamespace"] == pool.namespace.as_str()
        };
        let Some(listener) = all.iter().filter(is_own).find(|it| !is_leaving(it)) else {
            return self.without_listener().map(Some);
        };
        let (name, target) = (
            &listener["metadata"]["name"],
            &listener["spec"]["ephemeralRunnerSetName"],
        );
        if self
            .own(RUNNER_SETS)?
            .iter()
            .all(|it| it["metadata"]["name"] != *target)
        {
            let cause = format!(
                "it scales the EphemeralRunnerSet `{}`, which is gone",
                target.text()
            );
            let fix = format!(
                "delete it, and ARC makes a new one:\n{}",
                kubectl.on(listener, "delete", &[])
            );
            return Ok(Some(error(&subject(listener), cause, fix)));
        }
        let pods = self.live.list("pods", &pool.controller_namespace)?;
        let Some(pod) = pods.iter().find(|it| it["metadata"]["name"] == *name) else {
            let fix = format!(
                "its pod is refused, or keeps ending because GitHub refuses it. {}",
                self.controller_log()
            );
            let found = error(
                &subject(listener),
                "it has no pod, so no job is fetched",
                fix,
            );
            return Ok(Some(self.stalled(self.at("listener", found))));
        };
        if let Some(found) = self.pod(pod, Role::Listener) {
            return Ok(Some(found));
        }
        if age(pod) < FIRST_CALL && age(listener) > PATIENCE {
            let fix = format!(
                "if it always has, read why it ends:\n{}",
                kubectl.on(pod, "logs", &["--follow"])
            );
            return Ok(Some(warning(
                &subject(pod),
                "the listener has just been started again",
                fix,
            )));
        }
        self.pass(listener, "its pod is running");
        Ok(None)
    }

    fn without_listener(&self) -> Result<Finding> {
        let subject = &subject(self.set);
        let is_busy = |it: &Value| it["status"]["runningEphemeralRunners"].as_i64() > Some(0);
        let found = if self.pool.waits_for_jobs && self.own(RUNNER_SETS)?.iter().any(is_busy) {
            let cause = "it has changed, and has no listener until its running jobs end";
            let fix = "wait for them. Before ARC 0.15, `UpdateStrategy::Immediate` avoids this";
            self.at("arc", error(subject, cause, fix))
        } else {
            let fix = format!(
                "ARC should make one within seconds. {}",
                self.controller_log()
            );
            self.at(
                "arc",
                error(subject, "it has no listener, so no job is fetched", fix),
            )
        };
        Ok(self.stalled(found))
    }
}
