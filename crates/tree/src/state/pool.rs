//! A runner pool, as its chart's values describe it.

use std::collections::BTreeSet;

use argosmith_model::Value;
use argosmith_model::credential::Address;

/// One AutoscalingRunnerSet.
pub struct Pool {
    /// The scale set's name, which is also a `runs-on` label.
    pub name: String,
    /// The values of ARC's chart, out of any wrapper.
    pub values: Value,
    /// The chart's version.
    pub version: String,
    /// Whether something other than Git sets its counts.
    pub scheduled: bool,
}

impl Pool {
    /// The pool that these values configure, directly or under a wrapper chart's dependency.
    pub(super) fn in_values(values: &Value, release: &str, version: &str) -> Option<Pool> {
        let nested = values.entries().iter().map(|(_, value)| value);
        let mut candidates = std::iter::once(values).chain(nested);
        let values = candidates.find(|values| !values["githubConfigUrl"].is_null())?;
        Some(Pool {
            name: values["runnerScaleSetName"]
                .as_str()
                .unwrap_or(release)
                .into(),
            values: values.clone(),
            version: version.into(),
            scheduled: false,
        })
    }

    /// Where on GitHub it registers, such as `github.com/acme`.
    pub fn scope(&self) -> String {
        let url = Address::widest(self.values["githubConfigUrl"].text()).place;
        let url = url.split_once('?').map_or(url, |(rest, _query)| rest);
        url.trim_end_matches('/').to_lowercase()
    }

    /// The labels besides its name.
    pub fn extra_labels(&self) -> BTreeSet<&str> {
        let labels = self.values["scaleSetLabels"].items().iter();
        labels
            .map(Value::text)
            .filter(|label| *label != self.name)
            .collect()
    }

    /// Everything that `runs-on` can say to reach it.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.extra_labels())
    }

    /// The fewest runners.
    pub fn min(&self) -> i64 {
        self.values["minRunners"].as_i64().unwrap_or(0)
    }

    /// The most runners, if there is a limit.
    pub fn max(&self) -> Option<i64> {
        self.values["maxRunners"].as_i64()
    }

    /// Whether it takes no jobs.
    pub fn is_drained(&self) -> bool {
        self.max() == Some(0) && !self.scheduled
    }

    /// How jobs get containers: `none`, `docker`, `kubernetes` and so on.
    pub fn mode(&self) -> String {
        let (pod, chart_mode) = (self.pod(), self.values["containerMode"]["type"].text());
        let docker = chart_mode == "dind"
            || ["containers", "initContainers"]
                .iter()
                .any(|list| !pod[*list].named("dind").is_null());
        let hooks =
            pod["containers"].named("runner")["env"].named("ACTIONS_RUNNER_CONTAINER_HOOKS");
        let kubernetes = match chart_mode {
            "kubernetes" | "kubernetes-novolume" => Some(chart_mode),
            _ => (!hooks.is_null()).then_some("kubernetes"),
        };
        match (docker, kubernetes) {
            (false, None) => "none".into(),
            (true, None) => "docker".into(),
            (false, Some(mode)) => mode.into(),
            (true, Some(mode)) => format!("docker and {mode}"),
        }
    }

    /// The ServiceAccount that the chart makes for it and protects with a finalizer, if any.
    pub fn chart_account(&self) -> Option<String> {
        let kubernetes = self.values["containerMode"]["type"]
            .text()
            .starts_with("kubernetes");
        let suffix = if kubernetes {
            "kube-mode"
        } else {
            "no-permission"
        };
        let own_account = self.pod()["serviceAccountName"].text();
        own_account
            .is_empty()
            .then(|| format!("{}-gha-rs-{suffix}", self.name))
    }

    /// The Secret with which ARC calls GitHub.
    pub fn credentials(&self) -> Option<&str> {
        self.values["githubConfigSecret"].as_str()
    }

    /// Every Secret that it needs in its namespace.
    pub fn secrets(&self) -> BTreeSet<&str> {
        let mut names: BTreeSet<&str> = self.credentials().into_iter().collect();
        secrets_in(&self.values["template"], &mut names);
        secrets_in(&self.values["proxy"], &mut names);
        names
    }

    fn pod(&self) -> &Value {
        &self.values["template"]["spec"]
    }
}

/// Collects the Secrets that the pods in `value` refer to.
pub(super) fn secrets_in<'a>(value: &'a Value, names: &mut BTreeSet<&'a str>) {
    for (key, member) in value.entries() {
        match key.as_str() {
            "secretName" | "credentialSecretRef" | "existingSecret" => {
                names.extend(member.as_str().filter(|name| !name.is_empty()));
            }
            "secretKeyRef" | "secretRef" => names.extend(member["name"].as_str()),
            "imagePullSecrets" => {
                names.extend(
                    member
                        .items()
                        .iter()
                        .filter_map(|item| item["name"].as_str()),
                );
            }
            _ => secrets_in(member, names),
        }
    }
    for item in value.items() {
        secrets_in(item, names);
    }
}
