//! What Kubernetes' API server would refuse in an object, or drop from it, told without a cluster.
//!
//! Everything here is a pure function. Each module names the Go code that it imitates.

mod apply;
mod at;
mod builtin;
mod cel;
mod cluster;
mod custom;
mod forms;
mod schema;
mod update;

use std::collections::{BTreeSet, HashMap};

use argosmith_argocd::hook::Step;
use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::{Deployment, Refusal, Rendering, Source};
use argosmith_model::Value;

use crate::apply::Apply;
use crate::at::{At, Fault, Faults, Sort};
use crate::cel::Cel;
use crate::cluster::{Clusters, Served};
use crate::schema::Walker;
pub use crate::update::{Answer, Update, stored};

/// What came of validating a deployment's objects. An Application is given by its place.
#[derive(Default)]
pub struct Validation {
    /// What the API servers would refuse.
    pub refusals: Vec<Refusal>,
    /// Each Application, with a kind and a CEL rule or a pattern of its CRD that cannot be run here.
    pub skipped_rules: BTreeSet<(usize, String, String)>,
    /// Each Application, with a kind whose schema is not at hand.
    pub unknown_kinds: BTreeSet<(usize, String)>,
}

/// Validates the objects that `deployment` is known to hold.
pub fn validate(deployment: &Deployment) -> Validation {
    let (clusters, cel) = (Clusters::of(deployment), Cel::default());
    // An app gives mostly the same objects to each of its clusters.
    let mut judged = HashMap::<_, Vec<(&Value, Served<'_>, Vec<Fault>, BTreeSet<String>)>>::new();
    let mut found = Validation::default();
    for (index, application) in deployment.applications.iter().enumerate() {
        let sources = application.sources.iter();
        let objects = sources.flat_map(|source| source.objects().map(move |it| (source, it)));
        for (at, (source, object)) in objects.enumerate() {
            if is_guessed(source) || Step::of(object).is_none() {
                continue;
            }
            let (apply, served) = (
                Apply::of(application, object),
                clusters.serve(application, object),
            );
            let kind = object["kind"].text();
            // Argo CD's own kinds have rules of their own.
            if served == Served::Unknown && argocd_kind(object).is_none() {
                found.unknown_kinds.insert((index, kind.into()));
            }
            let key = (kind, object["metadata"]["name"].text(), apply);
            let alike = judged.entry(key).or_default();
            let known = alike.iter().position(|it| it.0 == object && it.1 == served);
            let known = known.unwrap_or_else(|| {
                let faults = judge(object, &served, apply, &cel);
                alike.push((object, served, faults, cel.take_skipped()));
                alike.len() - 1
            });
            let (_, _, faults, skipped) = &alike[known];
            (found.refusals).extend(faults.iter().map(|fault| fault.refusal(index, at)));
            (found.skipped_rules).extend(
                skipped
                    .iter()
                    .map(|rule| (index, kind.into(), rule.clone())),
            );
        }
    }
    found
}

/// Each `group/version/Kind` that Kubernetes of this version serves by itself; the newest's if it is none.
pub fn own_apis(version: &str) -> impl Iterator<Item = String> + use<> {
    let (oldest, newest) = (builtin::OLDEST, builtin::newest());
    let minor =
        argosmith_model::Version::parse(version).map_or(newest, |it| it.1.clamp(oldest, newest));
    let kinds = builtin::kinds().iter();
    let served = kinds.filter(move |it| it.minors.contains(&minor) && it.is_on_by_default());
    served.map(|it| format!("{}/{}", it.api, it.kind))
}

/// Whether its objects are only a prediction, which the tool's patches may yet complete.
fn is_guessed(source: &Source) -> bool {
    matches!(source.rendering, Some(Rendering::Partial(_)))
}

fn judge(object: &Value, served: &Served<'_>, apply: Apply, cel: &Cel) -> Vec<Fault> {
    let walk = |minor, check: &dyn Fn(&Walker<'_>, &At<'_>)| {
        let faults = Faults::of(object);
        check(&Walker { minor, apply, cel }, &faults.root());
        faults.finish(apply)
    };
    let mut faults = match served {
        Served::Builtin {
            name,
            minors,
            is_newer,
        } => {
            let each = minors.clone().rev();
            let mut faults =
                fewest(each.map(|minor| walk(minor, &|walker, at| walker.builtin(name, at))));
            // A field that is like no other may have come with that version.
            faults.retain(|it| !is_newer || it.sort != Sort::UnknownField(Vec::new()));
            faults
        }
        Served::Custom(versions) => {
            let judge = |version: &&Value| {
                walk(builtin::newest(), &|walker, at| walker.custom(version, at))
            };
            fewest(versions.iter().map(judge))
        }
        Served::Unknown => walk(builtin::newest(), &|walker, at| walker.metadata(at)),
        Served::Not(fault) => return vec![fault.clone()],
    };
    faults.extend(apply.size_fault(object));
    faults.extend(apply.force_fault(object));
    faults
}

/// Where it is not known which of several schemas holds, the kindest one does.
fn fewest(verdicts: impl Iterator<Item = Vec<Fault>>) -> Vec<Fault> {
    let mut found = Vec::new();
    for faults in verdicts {
        if faults.is_empty() {
            return faults;
        }
        found.push(faults);
    }
    found.into_iter().min_by_key(Vec::len).unwrap_or_default()
}
