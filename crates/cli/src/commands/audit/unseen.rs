//! What an audit could not see.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_argocd::{Application, Deployment, Refusal, Unseen};
use argosmith_kube::Validation;
use argosmith_model::{Str, Value, credential};
use serde::Serialize;

use super::by_hand::unreached;

/// How many names a person is shown for one cause.
const SHOWN: usize = 8;

/// Applications, sets or files that were not seen in full, for one cause.
#[derive(Serialize)]
pub struct Gap {
    pub names: BTreeSet<String>,
    pub cause: String,
    /// Whether something is missing on this machine, so that another run could see them.
    pub failed: bool,
}

impl Gap {
    pub fn text(&self) -> String {
        let names = Vec::from_iter(self.names.iter().take(SHOWN).map(String::as_str));
        let more = match self.names.len() - names.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        format!("not checked: {}{more}: {}", names.join(", "), self.cause)
    }
}

#[derive(Default)]
pub struct Gaps(BTreeMap<(bool, String), BTreeSet<String>>);

impl Gaps {
    pub fn add(&mut self, name: String, failed: bool, cause: &str) {
        let cause = credential::redacted(cause).into_owned();
        self.0.entry((failed, cause)).or_default().insert(name);
    }

    /// The sources and sets that were not read. Where the tools have run, they say why they failed.
    pub fn add_unread(&mut self, deployment: &Deployment, is_rendered: bool) {
        for (application, source) in deployment.sources() {
            let cause = match source.unseen() {
                None => continue,
                Some(_) if source.needs_rendering() && is_rendered => continue,
                Some(cause) if source.needs_rendering() => format!("{cause}; add `--render`"),
                Some(cause @ Unseen::Elsewhere) => {
                    format!("{cause}; if it is this one, add `--repo` or `--branch`")
                }
                Some(cause) => cause.to_string(),
            };
            self.add(application.qualified_name(), false, &cause);
        }
        for (application, source) in deployment.sources() {
            if !source.value_files.unseen.is_empty() && !is_rendered {
                let cause = "a values file is in its chart, another repository or another revision";
                self.add(application.qualified_name(), false, cause);
            }
        }
        for set in &deployment.sets {
            if let Some(problem) = set.unseen() {
                let name = format!("the set {}", set.object["metadata"]["name"].text());
                self.add(name, false, &problem.message);
            }
        }
    }

    /// The files whose Argo CD objects could not be had, unless an Application has them.
    pub fn add_closed(&mut self, deployment: &Deployment, closed: &[(String, &str)]) {
        for (path, cause) in unreached(deployment, closed) {
            self.add(path.clone(), false, cause);
        }
    }

    pub fn add_unvalidated(&mut self, applications: &[Application], validation: &Validation) {
        for (at, ..) in &validation.skipped_rules {
            let cause = "a rule of a CRD, which only the API server can run";
            self.add(applications[*at].qualified_name(), false, cause);
        }
        for (_, kind) in &validation.unknown_kinds {
            self.add(
                kind.clone(),
                false,
                "the schema of this kind is not at hand",
            );
        }
    }

    /// Takes from `refusals` what an object lacks if it only adds to one that is made elsewhere.
    pub fn without_partial(
        &mut self,
        applications: &[Application],
        mut refusals: Vec<Refusal>,
    ) -> Vec<Refusal> {
        refusals.retain(|refusal| {
            let application = &applications[refusal.application];
            let object = application
                .objects()
                .nth(refusal.object)
                .unwrap_or(&Value::NULL);
            let lacks = refusal.path.iter().fold(object, below).is_null();
            let is_excused = lacks && is_partial(application, object);
            if is_excused {
                let cause =
                    "it has a part of an object, which is refused unless that object is there";
                self.add(application.qualified_name(), false, cause);
            }
            !is_excused
        });
        refusals
    }

    pub fn list(self) -> Vec<Gap> {
        let gap = |((failed, cause), names)| Gap {
            names,
            cause,
            failed,
        };
        self.0.into_iter().map(gap).collect()
    }
}

/// Whether it is applied as Argo CD's docs advise for a part, or has the look of one.
fn is_partial(application: &Application, object: &Value) -> bool {
    let (spec, option) = (&object["spec"], |name| application.option(name, object));
    let mut containers = spec["template"]["spec"]["containers"].items().iter();
    option("ServerSideApply") == Some("true") && option("Validate") == Some("false")
        || object["apiVersion"] == "apps/v1"
            && spec["selector"].is_null()
            && containers.all(|it| it["image"].is_null())
}

fn below<'a>(value: &'a Value, key: &Str) -> &'a Value {
    match key.parse::<usize>() {
        Ok(at) if value.is_list() => &value[at],
        _ => &value[key.as_str()],
    }
}
