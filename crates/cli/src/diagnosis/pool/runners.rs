//! The runners. Their scale set's own counts are stale, so each one is read.

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::Finding;
use argosmith_plan::arc::SCALE_SET_LABEL;

use super::pod::Role;
use super::{Path, RUNNER_SETS, RUNNERS, refusal, slow};
use crate::diagnosis::{Quoting, error, subject};
use crate::style::count;

fn has_job(runner: &Value) -> bool {
    let status = &runner["status"];
    !status["jobId"].text().is_empty() || status["jobRequestId"].as_i64() > Some(0)
}

fn is_in(runner: &Value, phase: &str) -> bool {
    runner["status"]["phase"] == phase
}

impl Path<'_> {
    pub(super) fn runners(&mut self) -> Result<Option<Finding>> {
        let (sets, mut runners) = (self.own(RUNNER_SETS)?, self.own(RUNNERS)?);
        runners.retain(|it| !is_in(it, "Succeeded"));
        self.has_running = runners.iter().any(|it| is_in(it, "Running"));
        if let Some(old) = sets.iter().chain(&runners).find(|it| is_in(it, "Outdated")) {
            return Ok(Some(self.outdated(old)));
        }
        let failed = Vec::from_iter(runners.iter().filter(|it| is_in(it, "Failed")));
        let newest = (failed.iter()).max_by_key(|it| it["metadata"]["creationTimestamp"].text());
        if let Some(newest) = newest {
            return Ok(Some(self.failed(newest, failed.len(), runners.len())));
        }
        let wanted = |set: &Value| set["spec"]["replicas"].as_i64().unwrap_or(0);
        if let Some(set) = sets.iter().find(|it| wanted(it) > 0 && runners.is_empty()) {
            let cause = format!(
                "it should have {}, and has none",
                count(wanted(set) as usize, "runner")
            );
            let fix = format!(
                "ARC should make them within seconds. {}",
                self.controller_log()
            );
            return Ok(Some(
                self.stalled(self.at("arc", error(&subject(set), cause, fix))),
            ));
        }
        let mut passing = None;
        for runner in &runners {
            match self.runner(runner)? {
                Some(found) if found.is_error() => return Ok(Some(found)),
                found => passing = passing.or(found),
            }
        }
        if passing.is_none() {
            let busy = runners.iter().filter(|it| has_job(it)).count();
            self.passed.push(format!(
                "Runners: {busy} busy, {} idle",
                runners.len() - busy
            ));
        }
        Ok(passing)
    }

    /// A failed runner counts towards the total, so ARC starts no other in its place.
    fn failed(&self, runner: &Value, failed: usize, all: usize) -> Finding {
        let said = runner["status"]["message"].text();
        let (field, cause, fix) = refusal::explain(said);
        let namespace = format!("--namespace={}", self.pool.namespace);
        let selector = format!("--selector={SCALE_SET_LABEL}={}", self.pool.scale_set);
        let delete = match failed == all {
            true => self
                .live
                .kubectl
                .call(&[&namespace, "delete", RUNNERS, &selector]),
            false => self.live.kubectl.on(runner, "delete", &[]),
        };
        let cause = format!("it has failed ({failed} of the pool's {all} have): {cause}");
        let fix = format!("{fix}. A failed runner keeps its place, so then delete each:\n{delete}");
        self.at(
            field,
            error(&subject(runner), cause, fix).quoting_from("ARC", said),
        )
    }

    fn runner(&self, runner: &Value) -> Result<Option<Finding>> {
        let (name, status) = (&runner["metadata"]["name"], &runner["status"]);
        let pods = self.live.list("pods", &self.pool.namespace)?;
        let failures = status["failures"].entries().len();
        let Some(pod) = pods.iter().find(|it| it["metadata"]["name"] == *name) else {
            return Ok(Some(self.without_pod(runner, failures)));
        };
        let own = self.pod(pod, Role::Runner);
        if own.as_ref().is_some_and(|it| !it.is_error()) && failures > 1 {
            return Ok(Some(self.keeps_failing(runner, failures)));
        }
        // The hook marks the pods that it makes for a job.
        let mut of_job = pods
            .iter()
            .filter(|it| it["metadata"]["labels"]["runner-pod"] == *name);
        Ok(own.or_else(|| of_job.find_map(|it| self.pod(it, Role::Job))))
    }

    fn without_pod(&self, runner: &Value, failures: usize) -> Finding {
        if failures > 0 {
            return self.keeps_failing(runner, failures);
        }
        if let Some(found) = self.over_quota(runner) {
            return found;
        }
        let fix = format!("see what ARC is told. {}", self.controller_log());
        self.stalled(match runner["status"]["runnerId"].as_i64() {
            Some(1..) => self.at("arc", slow(runner, "it has no pod", fix)),
            _ => self.at(
                "credentials",
                slow(runner, "GitHub has not registered it", fix),
            ),
        })
    }

    /// ARC deletes a pod that fails, and keeps only the pod's own reason, which an exit leaves empty.
    fn keeps_failing(&self, runner: &Value, failures: usize) -> Finding {
        let status = &runner["status"];
        let cause = format!("its pod has failed {}", count(failures, "time"));
        let (field, fix) = match status["reason"].text() {
            "Evicted" if status["message"].text().contains("ephemeral") => (
                "ephemeral_storage",
                "request the disk space that it uses".to_owned(),
            ),
            "Evicted" => (
                "memory",
                "request what it uses, so that its node is not overfilled".into(),
            ),
            "DeadlineExceeded" => ("deadline", "give it longer".into()),
            _ => {
                let namespace = format!("--namespace={}", self.pool.namespace);
                let name = runner["metadata"]["name"].text();
                let logs = (self.live.kubectl).call(&[
                    &namespace,
                    "logs",
                    name,
                    "--all-containers",
                    "--follow",
                ]);
                (
                    "image",
                    format!(
                        "a container exits as it starts. Read the next pod's log before ARC deletes it:\n{logs}"
                    ),
                )
            }
        };
        self.at(
            field,
            error(&subject(runner), cause, fix).quoting_from("ARC", status["message"].text()),
        )
    }

    pub(super) fn at_maximum(&self) -> Result<Option<Finding>> {
        let busy = self
            .own(RUNNERS)?
            .iter()
            .filter(|it| is_in(it, "Running") && has_job(it))
            .count();
        let is_full =
            (self.set["spec"]["maxRunners"].as_i64()).is_some_and(|most| busy as i64 >= most);
        let field = if self.pool.scheduled {
            "schedule"
        } else {
            "runners"
        };
        let cause = format!("it is at its maximum, with {} busy", count(busy, "runner"));
        let found = error(
            &subject(self.set),
            cause,
            "raise the maximum, or wait for a job to end",
        );
        Ok(is_full.then(|| self.at(field, found)))
    }
}
