//! The runners that a repository's jobs can reach, and why a request finds none.

use std::collections::{BTreeSet, HashMap};

use argosmith_model::arc::ExternalRunners;
use argosmith_model::{Origin, Value, nearest};
use argosmith_plan::Plan;
use argosmith_plan::arc::Scope;
use argosmith_plan::arc::workflows::{Request, Site};
use serde::{Deserialize, Serialize};

/// GitHub's own labels, for suggestions. [`is_hosted`] also knows the images still to come.
const HOSTED: [&str; 5] = [
    "ubuntu-latest",
    "ubuntu-24.04",
    "ubuntu-slim",
    "windows-latest",
    "macos-latest",
];

/// A pool, or runners outside the fleet.
#[derive(Serialize, Deserialize)]
struct Runner {
    /// `None` serves every repository.
    scope: Option<Scope>,
    group: String,
    /// A pool's name comes first.
    labels: Vec<String>,
}

impl Runner {
    fn has(&self, label: &Value) -> bool {
        self.labels.contains(&label.text().to_lowercase())
    }
}

/// Every runner, by label and by group. GitHub ignores case in both.
#[derive(Serialize, Deserialize)]
pub(crate) struct Runners {
    /// The plan's pools in their order, then the runners outside the fleet.
    all: Vec<Runner>,
    by_label: HashMap<String, Vec<usize>>,
    by_group: HashMap<String, Vec<usize>>,
}

/// Why no runner takes a request.
pub(super) struct Refusal {
    pub origin: Origin,
    pub cause: String,
    pub help: String,
}

impl Runners {
    pub fn of(plan: &Plan) -> Self {
        let pools = plan.arc.pools.iter().map(|pool| Runner {
            scope: Scope::parse(pool.values["githubConfigUrl"].text()),
            group: pool.values["runnerGroup"]
                .as_str()
                .unwrap_or("default")
                .to_lowercase(),
            labels: pool.labels().map(str::to_lowercase).collect(),
        });
        let outside = plan.fleet.all::<ExternalRunners>().map(|runners| Runner {
            scope: Scope::parse(runners.github.text()),
            group: runners.runner_group.text_or("default").to_lowercase(),
            labels: runners
                .labels
                .items()
                .iter()
                .map(|label| label.to_lowercase())
                .collect(),
        });
        let mut runners = Runners {
            all: pools.chain(outside).collect(),
            by_label: HashMap::new(),
            by_group: HashMap::new(),
        };
        for (index, runner) in runners.all.iter().enumerate() {
            runners
                .by_group
                .entry(runner.group.clone())
                .or_default()
                .push(index);
            for label in &runner.labels {
                runners
                    .by_label
                    .entry(label.clone())
                    .or_default()
                    .push(index);
            }
        }
        runners
    }

    fn find<'a>(
        &'a self,
        index: &'a HashMap<String, Vec<usize>>,
        key: &Value,
    ) -> impl Iterator<Item = &'a Runner> + use<'a> {
        index
            .get(&key.text().to_lowercase())
            .into_iter()
            .flatten()
            .map(|index| &self.all[*index])
    }

    /// The positions of the runners that `site` reaches and that have all the labels, or with no
    /// label, are in the group.
    pub fn takers(&self, site: &Site, labels: &[Value], group: Option<&Value>) -> Vec<usize> {
        let known = match labels.first() {
            Some(first) => self.by_label.get(&first.text().to_lowercase()),
            None => group.and_then(|group| self.by_group.get(&group.text().to_lowercase())),
        };
        let takes = |index: &usize| {
            let runner = &self.all[*index];
            site.reaches(runner.scope.as_ref()) && labels.iter().all(|label| runner.has(label))
        };
        known.into_iter().flatten().copied().filter(takes).collect()
    }

    /// `None` if some runner takes the request.
    pub(super) fn refusal(&self, site: &Site, request: &Request) -> Option<Refusal> {
        let Request { group, labels, .. } = request;
        if let (None, [only]) = (group, &labels[..])
            && is_hosted(only.text())
            && site.has_hosted_runners()
        {
            return None;
        }
        let in_group = |runner: &Runner| {
            group
                .as_ref()
                .is_none_or(|group| runner.group == group.text().to_lowercase())
        };
        let with = |label: &Value| {
            self.find(&self.by_label, label)
                .filter(|runner| site.reaches(runner.scope.as_ref()))
        };
        if labels.is_empty() && group.is_none() {
            return None;
        }
        let takers = self.takers(site, labels, group.as_ref());
        let takers: Vec<_> = takers.iter().map(|index| &self.all[*index]).collect();
        if takers.iter().any(|runner| in_group(runner)) {
            return None;
        }
        // Of several unknown labels, the misspelt one says more than a generic one.
        let unknown = labels.iter().filter(|label| with(label).next().is_none());
        if let Some(label) = unknown.min_by_key(|label| is_generic(label.text())) {
            return Some(self.unknown_label(site, label));
        }
        if let Some(group) = group
            .as_ref()
            .filter(|_| labels.is_empty() || !takers.is_empty())
        {
            return Some(self.wrong_group(site, group, &takers));
        }
        let best = labels
            .iter()
            .flat_map(with)
            .max_by_key(|runner| labels.iter().filter(|label| runner.has(label)).count())?;
        Some(Refusal {
            origin: labels.iter().find(|label| !best.has(label))?.origin,
            cause: "no one runner has all of these labels".into(),
            help: format!(
                "the nearest has `{}`; ask for those only, or add the rest to its `labels`",
                best.labels.join("`, `")
            ),
        })
    }

    fn unknown_label(&self, site: &Site, label: &Value) -> Refusal {
        let (text, origin) = (label.text(), label.origin);
        if let Some(scope) = self
            .find(&self.by_label, label)
            .find_map(|runner| runner.scope.as_ref())
        {
            let cause = format!("the runners with the label `{text}` serve only {scope}");
            return Refusal {
                origin,
                cause,
                help: "use a pool of this repository, its organization or its enterprise".into(),
            };
        }
        let reachable = self
            .all
            .iter()
            .filter(|runner| site.reaches(runner.scope.as_ref()));
        let known: BTreeSet<_> = reachable
            .flat_map(|runner| &runner.labels)
            .map(String::as_str)
            .collect();
        let hosted = HOSTED.into_iter().filter(|_| site.has_hosted_runners());
        let help = if is_hosted(text) && site.has_hosted_runners() {
            "a GitHub-hosted label must stand alone; declare larger runners with `external_runners!`"
                .into()
        } else if hosted_image(text) == Some(Offer::Retired) && site.has_hosted_runners() {
            "GitHub has retired this image: name a newer one".into()
        } else if is_generic(text) {
            format!(
                "a pool answers only to its name and its `labels`: remove `{text}` here, or add it to them"
            )
        } else if let Some(meant) = nearest(text, known.iter().copied().chain(hosted)) {
            format!("did you mean `{meant}`?")
        } else {
            let closest = known
                .iter()
                .min_by_key(|known| strsim::osa_distance(known, &text.to_lowercase()));
            let closest = closest
                .map(|label| format!("the nearest label is `{label}`; "))
                .unwrap_or_default();
            format!(
                "{closest}add a pool of this name, or declare runners that run elsewhere with `external_runners!`"
            )
        };
        Refusal {
            origin,
            cause: format!("no runner has the label `{text}`"),
            help,
        }
    }

    fn wrong_group(&self, site: &Site, group: &Value, takers: &[&Runner]) -> Refusal {
        let groups = self
            .all
            .iter()
            .filter(|runner| site.reaches(runner.scope.as_ref()))
            .map(|runner| runner.group.as_str());
        let help = match (takers.first(), nearest(group.text(), groups)) {
            (Some(taker), _) => format!(
                "the runners with these labels are in the group `{}`",
                taker.group
            ),
            (None, Some(meant)) => format!("did you mean `{meant}`?"),
            (None, None) => {
                "give a pool this `runner_group`, or declare its runners with `external_runners!`"
                    .into()
            }
        };
        Refusal {
            origin: group.origin,
            cause: format!("no such runner is in the group `{}`", group.text()),
            help,
        }
    }
}

/// The labels that other self-hosted runners have by default, and a scale set does not.
fn is_generic(label: &str) -> bool {
    [
        "self-hosted",
        "linux",
        "windows",
        "macos",
        "x64",
        "arm",
        "arm64",
    ]
    .contains(&label.to_lowercase().as_str())
}

/// Whether `label` has the form of a GitHub-hosted image, and that image is not retired.
fn is_hosted(label: &str) -> bool {
    hosted_image(label) == Some(Offer::Current)
}

/// The same, though it may have been retired since.
pub(crate) fn was_hosted(label: &str) -> bool {
    hosted_image(label).is_some()
}

#[derive(PartialEq)]
enum Offer {
    Current,
    Retired,
}

/// Reads a label as a system, a version, then variants.
fn hosted_image(label: &str) -> Option<Offer> {
    let label = label.to_lowercase();
    let number =
        |text: &str, digits: usize| text.parse::<u32>().ok().filter(|_| text.len() == digits);
    let parts: Vec<_> = label.split('-').collect();
    let [system, version, variants @ ..] = &parts[..] else {
        return None;
    };
    let is_current = match (*system, *version) {
        ("ubuntu" | "windows" | "macos", "latest") | ("ubuntu", "slim") => true,
        ("ubuntu", _) => number(version.strip_suffix(".04")?, 2)? >= 22,
        ("windows", _) if version.len() == 2 => number(version, 2)? >= 11,
        ("windows", _) => number(version, 4)? >= 2022,
        ("macos", "10.15") => false,
        ("macos", _) => number(version, 2)? >= 14,
        ("xcode", _) if number(version, 2)? >= 27 => true,
        _ => return None,
    };
    let is_studio = |word: &str| {
        word.strip_prefix("vs")
            .and_then(|year| number(year, 4))
            .is_some()
    };
    let machine = match variants {
        [studio, rest @ ..] if is_studio(studio) => rest,
        all => all,
    };
    let is_machine = match machine {
        [] | ["arm" | "intel" | "large" | "xlarge"] => true,
        [count, "cores"] => count.parse::<u8>().is_ok(),
        _ => false,
    };
    is_machine.then_some(if is_current {
        Offer::Current
    } else {
        Offer::Retired
    })
}
