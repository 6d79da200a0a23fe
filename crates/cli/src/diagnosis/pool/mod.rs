//! Follows a job from a pool's scale set to its pod, as ARC's controllers would take it there.

mod listener;
mod live;
mod pod;
mod refusal;
mod runners;
mod scheduling;

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::Finding;
use argosmith_plan::arc::SCALE_SET_LABEL;
use argosmith_plan::install::{Site, SitePool};
pub use live::Live;

use super::{clock, error, secrets, subject, warning};

pub const SCALE_SETS: &str = "autoscalingrunnersets.actions.github.com";
const LISTENERS: &str = "autoscalinglisteners.actions.github.com";
const RUNNER_SETS: &str = "ephemeralrunnersets.actions.github.com";
const RUNNERS: &str = "ephemeralrunners.actions.github.com";
pub const ARC_CRDS: [&str; 4] = [SCALE_SETS, LISTENERS, RUNNER_SETS, RUNNERS];

/// For how many seconds something may be starting before that counts as a fault.
const PATIENCE: i64 = 5 * 60;

/// One walk along the path. It ends at the first thing that blocks a job.
pub struct Path<'a> {
    live: &'a Live<'a>,
    site: &'a Site,
    pool: &'a SitePool,
    /// The live scale set.
    set: &'a Value,
    /// What was found in order, so far.
    pub passed: Vec<String>,
    /// Whether one of its runners is running.
    pub has_running: bool,
}

impl<'a> Path<'a> {
    pub fn new(live: &'a Live<'a>, site: &'a Site, pool: &'a SitePool, set: &'a Value) -> Self {
        Path {
            live,
            site,
            pool,
            set,
            passed: Vec::new(),
            has_running: false,
        }
    }

    /// What keeps a job that arrives now from starting: a fault, or else a limit of the pool's.
    pub fn block(&mut self) -> Result<Option<Finding>> {
        if let Some(found) = self.scale_set() {
            return Ok(Some(found));
        }
        let fault = self.fault()?;
        if fault.as_ref().is_some_and(Finding::is_error) {
            return Ok(fault);
        }
        // The runners that there are would not show these, but the next one would.
        let hidden = self.controller().or_else(|| self.credentials());
        Ok(hidden.or(self.at_maximum()?).or(fault))
    }

    /// What is wrong with the listener or the runners.
    pub fn fault(&mut self) -> Result<Option<Finding>> {
        let of_listener = self.listener()?;
        if of_listener.as_ref().is_some_and(Finding::is_error) {
            return Ok(of_listener);
        }
        Ok(match self.runners()? {
            Some(found) if found.is_error() => Some(found),
            other => of_listener.or(other),
        })
    }

    /// Whether ARC has begun to make anything for the scale set.
    pub fn is_begun(&self) -> Result<bool> {
        Ok(!self.own(RUNNER_SETS)?.is_empty() || !self.own(RUNNERS)?.is_empty())
    }

    fn scale_set(&mut self) -> Option<Finding> {
        let (set, subject) = (self.set, &subject(self.set));
        let (spec, phase) = (&set["spec"], &set["status"]["phase"]);
        if is_leaving(set) {
            let fix = "wait for its running jobs; Argo CD then creates it again. If this lasts, run `doctor`";
            return Some(error(subject, "it is being deleted", fix));
        }
        if *phase == "Outdated" {
            return Some(self.outdated(set));
        }
        if spec["maxRunners"] == 0 {
            let (field, fix) = match (self.pool.drained, self.pool.scheduled) {
                (true, _) => ("drained", "remove `drained` from the pool or its cluster"),
                (_, true) => (
                    "schedule",
                    "give the present period a maximum above zero, or wait for its CronJob",
                ),
                _ => (
                    "runners",
                    "give it a maximum above zero, or sync the commit that does",
                ),
            };
            return Some(self.at(field, error(subject, "its maximum is zero runners", fix)));
        }
        if set["metadata"]["annotations"]["runner-scale-set-id"].is_null() && *phase != "Running" {
            let fix = format!(
                "check that `credentials` may manage the runners of `github`, and that `runner_group` exists there. {}",
                self.controller_log()
            );
            let found = error(subject, "it has not registered with GitHub", fix);
            return Some(self.stalled(self.at("credentials", found)));
        }
        let most = spec["maxRunners"]
            .as_i64()
            .map_or("any number of".into(), |it| it.to_string());
        let fewest = spec["minRunners"].as_i64().unwrap_or(0);
        self.pass(set, format!("registered, for {fewest} to {most} runners"));
        None
    }

    fn outdated(&self, object: &Value) -> Finding {
        let cause = "GitHub refuses its runner as too old, so it takes no jobs";
        self.at(
            "image",
            error(&subject(object), cause, "give the pool a newer `image`"),
        )
    }

    /// Why ARC has not done its next step. Its status never tells, so `otherwise` is a guess.
    fn stalled(&self, otherwise: Finding) -> Finding {
        (self.controller().or_else(|| self.credentials())).unwrap_or(otherwise)
    }

    fn controller(&self) -> Option<Finding> {
        let all = (self.live).try_list("deployments.apps", &self.pool.controller_namespace)?;
        let is_it = |it: &&Value| {
            it["metadata"]["labels"]["app.kubernetes.io/part-of"] == "gha-rs-controller"
        };
        let controller = all.iter().find(is_it)?;
        if controller["status"]["availableReplicas"].as_i64() > Some(0) {
            return None;
        }
        let describe = self.live.kubectl.on(controller, "describe", &[]);
        let fix = format!("see why its pod does not run:\n{describe}");
        let cause = "ARC's controller is not running, so no listener or runner is started";
        Some(self.at("arc", error(&subject(controller), cause, fix)))
    }

    fn credentials(&self) -> Option<Finding> {
        let mut all = self.site.secrets.iter();
        let own = all.find(|it| {
            it.namespace == self.pool.namespace
                && self.set["spec"]["githubConfigSecret"] == it.name.as_str()
        });
        let found = secrets::examine(
            self.live.kubectl,
            self.site,
            own.map(std::slice::from_ref).unwrap_or_default(),
        );
        // One who may not read Secrets can still be told the rest.
        let found = found
            .inspect_err(|_| self.live.not_seen("secrets"))
            .unwrap_or_default();
        found
            .into_iter()
            .next()
            .map(|it| self.at("credentials", it))
    }

    fn controller_log(&self) -> String {
        let namespace = format!("--namespace={}", self.pool.controller_namespace);
        let selector = "--selector=app.kubernetes.io/part-of=gha-rs-controller";
        let logs = self
            .live
            .kubectl
            .call(&[&namespace, "logs", selector, "--tail=200"]);
        format!("The controller's log has the cause:\n{logs}")
    }

    /// The scale set's objects of one kind in its namespace, less those that are being deleted.
    fn own(&self, kind: &'static str) -> Result<Vec<Value>> {
        let all = self.live.list(kind, &self.pool.namespace)?;
        let is_own =
            |it: &&Value| it["metadata"]["labels"][SCALE_SET_LABEL] == self.pool.scale_set.as_str();
        Ok(all
            .iter()
            .filter(is_own)
            .filter(|it| !is_leaving(it))
            .cloned()
            .collect())
    }

    fn pass(&mut self, object: &Value, state: impl AsRef<str>) {
        self.passed
            .push(format!("{}: {}", subject(object), state.as_ref()));
    }

    fn at(&self, field: &str, finding: Finding) -> Finding {
        at(self.pool, field, finding)
    }
}

/// Names the field of the config that a finding leads to, and where it is written or would be.
pub fn at(pool: &SitePool, field: &str, mut finding: Finding) -> Finding {
    finding.message += &match pool.fields.get(field) {
        Some(place) => format!("\nfield: `{field}`, at {place}"),
        None => format!(
            "\nfield: `{field}`, which the pool at {} does not set",
            pool.place
        ),
    };
    finding
}

fn is_leaving(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

/// How many seconds ago it was created.
fn age(object: &Value) -> i64 {
    clock::parse(object["metadata"]["creationTimestamp"].text()).map_or(0, |it| clock::now() - it)
}

/// A finding about an object that shows no fault, and has not got as far as it should.
fn slow(object: &Value, cause: &str, fix: String) -> Finding {
    match age(object) > PATIENCE {
        true => error(
            &subject(object),
            format!("after {} minutes, {cause}", age(object) / 60),
            fix,
        ),
        false => warning(
            &subject(object),
            cause,
            format!("wait; if this lasts, {fix}"),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_slow_becomes_a_fault_with_age() {
        let made = |time: &str| {
            let text = format!("{{kind: Pod, metadata: {{name: a, creationTimestamp: '{time}'}}}}");
            slow(
                &argosmith_yaml::read(&text).unwrap()[0],
                "it is starting",
                "look".into(),
            )
        };
        assert!(made("2020-01-01T00:00:00Z").is_error());
        assert!(!made("2999-01-01T00:00:00Z").is_error());
    }
}
