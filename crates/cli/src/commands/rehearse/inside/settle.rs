//! Waits until the outcome of an act is certain.
//!
//! One failure proves nothing: the CRD or the namespace that an app lacks may be on its way. Nor
//! does a time without news, on a busy machine. So this goes in steps, each of which asks something
//! of Argo CD and waits for every answer. The outcome is certain once [`STEPS`] have brought no news.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use argosmith_lab::{REFRESH, items, text};
use serde_json::{Value, json};

use super::super::script::{Act, Ending, Fault, FaultKind, Help, Key};
use super::absent::{self, Absent};
use super::standing::{self, CONFIRMED, LONG_AGO, Observed, Standing, resources};
use super::{Plane, is_deleted};

/// The pause between two looks at the cluster.
pub const ROUND: Duration = Duration::from_millis(400);
/// Time for a controller to notice what the last step did.
const SHORTEST_STEP: Duration = Duration::from_secs(1);
/// The most that is allowed for Argo CD's cache to catch up.
const LONGEST_LAG: Duration = Duration::from_secs(60);
/// For what no step can decide: how long nothing at all may move.
const PATIENCE: Duration = Duration::from_secs(600);

/// The annotation that wakes a set's controller.
pub const LOOK: &str = "argosmith/look";

const APPLICATIONS: &str = "applications";
const SETS: &str = "applicationsets";

#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// Each that is not done compares itself with Git and the cluster again.
    Look,
    /// All do.
    LookAtAll,
    /// Each that is not done syncs again, without its backoff.
    Try,
}

const STEPS: [Step; 4] = [Step::Look, Step::Try, Step::Look, Step::Look];

/// An Application or a set: its plural and its qualified name.
type Id = (&'static str, String);
type Seen = BTreeMap<Id, (Value, Standing)>;

/// Something that has been true at some time in the act. News is a fact that was not known.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Exists,
    Done,
    Synced(Key),
    Healthy(Key),
    Applied(Key),
    Leaving(Key),
    Fault(FaultKind, Option<Key>),
}

struct Watch<'a> {
    plane: &'a Plane<'a>,
    act: &'a Act,
    absent: &'a mut Absent,
    progress: &'a dyn Fn(String),
    /// When each Application's last sync before the act began.
    earlier: BTreeMap<String, Value>,
    facts: BTreeSet<(Id, Fact)>,
    last_news: Instant,
    /// The longest time between two pieces of news, which shows how slow the machine is.
    longest_gap: Duration,
    /// Argo CD's words about objects that two Applications hold. It shows them only now and then.
    shared: BTreeSet<String>,
    helped: BTreeSet<(Help, String)>,
    seen: Seen,
}

/// What one step came to.
struct Answers {
    standings: BTreeMap<Id, Standing>,
    /// Whether nothing was synced or stuck at any time in it.
    is_calm: bool,
}

pub fn settle(
    plane: &Plane<'_>,
    act: &Act,
    absent: &mut Absent,
    progress: &dyn Fn(String),
) -> Result<Ending> {
    let mut watch = Watch {
        plane,
        act,
        absent,
        progress,
        earlier: BTreeMap::new(),
        facts: BTreeSet::new(),
        last_news: Instant::now(),
        longest_gap: Duration::ZERO,
        shared: BTreeSet::new(),
        helped: BTreeSet::new(),
        seen: Seen::new(),
    };
    // As a webhook would.
    for (id, object) in watch.list()? {
        watch.look(&id, &object);
        if id.0 == APPLICATIONS {
            watch.earlier.insert(id.1, started(&object).clone());
        }
    }
    let faults = watch.outcome()?;
    let done =
        (watch.seen.iter()).filter(|(id, it)| id.0 == APPLICATIONS && it.1 == Standing::Done);
    let synced = done.map(|(id, (object, _))| (id.1.clone(), health(object).into()));
    Ok(Ending {
        faults,
        synced: synced.collect(),
        present: plane.list(APPLICATIONS)?.into_keys().collect(),
        helped: watch.helped,
    })
}

impl Watch<'_> {
    fn outcome(&mut self) -> Result<Vec<Fault>> {
        let (mut quiet, mut is_done) = (0, false);
        loop {
            let known = self.facts.len();
            let step = match is_done {
                true => Step::LookAtAll,
                false => STEPS[quiet % STEPS.len()],
            };
            let Some(Answers { standings, is_calm }) = self.step(step)? else {
                return Ok(self.stalled());
            };
            is_done = standings.values().all(|it| *it == Standing::Done);
            if self.facts.len() > known {
                quiet = 0;
            } else if step != Step::LookAtAll {
                quiet += 1;
            } else if is_done && is_calm {
                return Ok(Vec::new());
            }
            let causes = causes(standings.into_values());
            // These rest on Argo CD's cache of the cluster, which falls behind while it reads CRDs.
            let is_cached = |it: &Fault| matches!(it.kind, FaultKind::Drifts | FaultKind::Waits);
            let may_lag = causes.iter().any(is_cached)
                && self.last_news.elapsed() < LONGEST_LAG.min(self.longest_gap * 2);
            if quiet > 0 && quiet % STEPS.len() == 0 && !causes.is_empty() && !may_lag {
                return Ok(causes);
            }
        }
    }

    /// None if nothing moves any more.
    fn step(&mut self, step: Step) -> Result<Option<Answers>> {
        let (begun, known, mut asked) = (Instant::now(), self.facts.len(), BTreeSet::new());
        let (mut standings, mut is_calm) = (BTreeMap::new(), true);
        while self.last_news.elapsed() < PATIENCE {
            self.observe()?;
            let seen = std::mem::take(&mut self.seen);
            for (id, (object, standing)) in &seen {
                is_calm &= matches!(standing, Standing::Done | Standing::Asked);
                if matches!(standing, Standing::Busy | Standing::Asked) {
                    // One that was done has been given new work. One that was stuck only retries.
                    if standings.get(id) == Some(&Standing::Done) {
                        standings.remove(id);
                    }
                    continue;
                }
                // What has just turned up may not last, and a sync is costly.
                let has_news = step == Step::Try && self.facts.len() > known;
                let step = if has_news { Step::Look } else { step };
                let request = (!asked.contains(id)).then(|| self.ask(step, id, object, standing));
                match request.flatten() {
                    Some(true) => drop(asked.insert(id.clone())),
                    Some(false) => {}
                    None => drop(standings.insert(id.clone(), standing.clone())),
                }
            }
            standings.retain(|id, _| seen.contains_key(id));
            let is_answered = standings.len() == seen.len();
            self.seen = seen;
            if is_answered && begun.elapsed() >= SHORTEST_STEP {
                return Ok(Some(Answers { standings, is_calm }));
            }
            thread::sleep(ROUND);
        }
        Ok(None)
    }

    /// Whether the request was taken. None if the step has none for it.
    fn ask(&mut self, step: Step, id: &Id, object: &Value, standing: &Standing) -> Option<bool> {
        let is_well = id.0 == SETS || matches!(health(object), "Healthy" | "Suspended");
        let mut patch = match (step, standing) {
            (Step::Try, Standing::Needs(Help::Confirm)) => {
                self.helped.insert((Help::Confirm, id.1.clone()));
                // It counts only if it is later than the deletion.
                json!({"metadata": {"annotations": {CONFIRMED: "2999-01-01T00:00:00Z"}}})
            }
            _ if is_deleted(object) => return None,
            (Step::Look, Standing::Done) if is_well => return None,
            (Step::Look | Step::LookAtAll, _) => return Some(self.look(id, object)),
            _ if standing::awaits_retry(object) => {
                json!({"status": {"operationState": {"finishedAt": LONG_AGO}}})
            }
            (_, Standing::Needs(help)) => {
                self.helped.insert((*help, id.1.clone()));
                sync(object)
            }
            (_, Standing::Stuck(_)) if standing::has_given_up(object) => {
                if standing::is_automated(object) {
                    self.helped.insert((Help::SyncAgain, id.1.clone()));
                }
                sync(object)
            }
            (_, Standing::Stuck(faults))
                if faults.iter().all(|it| it.kind == FaultKind::Drifts) =>
            {
                sync(object)
            }
            _ => return None,
        };
        patch["metadata"]["resourceVersion"] = object["metadata"]["resourceVersion"].clone();
        Some(self.plane.patch(id.0, object, &patch))
    }

    fn look(&self, id: &Id, object: &Value) -> bool {
        let annotate = |annotations: Value| {
            let patch = json!({"metadata": {"annotations": annotations}});
            self.plane.patch(id.0, object, &patch)
        };
        if id.0 == APPLICATIONS {
            return annotate(json!({REFRESH: "normal"}));
        }
        // After its own annotation for this, the controller writes the whole set back with empty
        // fields filled in, which its parent takes for drift. Any other annotation wakes it too,
        // and it has answered when the conditions are back.
        let path = format!("{}/status", Plane::path(SETS, object));
        let forgotten = json!({"status": {"conditions": null}});
        self.plane.own().api().patch(&path, &forgotten)
            && annotate(json!({LOOK: object["metadata"]["resourceVersion"]}))
    }

    /// The Applications and sets that are rehearsed, after a round of what is absent.
    fn list(&mut self) -> Result<BTreeMap<Id, Value>> {
        let (script, mut all) = (self.plane.script, BTreeMap::new());
        self.plane.check()?;
        // The sets come first: one that has answered has written its Applications.
        for (name, set) in self.plane.list(SETS)? {
            all.extend((!script.unseen_sets.contains(&name)).then_some(((SETS, name), set)));
        }
        let applications = self.plane.list(APPLICATIONS)?;
        self.absent.play(self.plane, &applications)?;
        for (name, it) in applications {
            all.extend((script.rehearsed.contains(&name)).then_some(((APPLICATIONS, name), it)));
        }
        Ok(all)
    }

    fn observe(&mut self) -> Result<()> {
        let (all, known) = (self.list()?, self.facts.len());
        let mut fights = self.fights(&all);
        self.seen.clear();
        for (id, object) in all {
            let mut facts = vec![Fact::Exists];
            let standing = match (id.0, fights.remove(&id.1)) {
                (SETS, _) => standing::of_set(&id.1, &object),
                // They may never both be at rest.
                (_, Some(faults)) if !standing::is_asked(&object) => Standing::Stuck(faults),
                _ => {
                    let observed = self.observed(&id.1, &object)?;
                    facts.extend(facts_of(&observed));
                    observed.standing()
                }
            };
            if let Standing::Stuck(faults) = &standing {
                let fact = |it: &Fault| Fact::Fault(it.kind.clone(), it.object.clone());
                facts.extend(faults.iter().map(fact));
            }
            (self.facts).extend(facts.into_iter().map(|fact| (id.clone(), fact)));
            if standing == Standing::Done
                && self.facts.insert((id.clone(), Fact::Done))
                && id.0 == APPLICATIONS
            {
                (self.progress)(format!("  {}", id.1));
            }
            self.seen.insert(id, (object, standing));
        }
        if self.facts.len() > known {
            self.longest_gap = self.longest_gap.max(self.last_news.elapsed());
            self.last_news = Instant::now();
        }
        Ok(())
    }

    fn observed<'b>(&self, name: &'b str, object: &'b Value) -> Result<Observed<'b>> {
        let (cluster, mut leaving) = (self.plane.cluster_of(self.act, name), Vec::new());
        let may_leave = |it: &&Value| is_deleted(object) || it["requiresPruning"] == true;
        for key in resources(object).filter(may_leave).map(Key::of) {
            if let Some(found) = self
                .plane
                .get(cluster, &key)?
                .filter(|it| is_deleted(&it.1))
            {
                let finalizers = absent::release(self.plane, cluster, &found)?;
                // An Application speaks for itself.
                let is_own = key.kind == "Application" && key.object_key().is_argo_cd();
                leaving.push((key, if is_own { Vec::new() } else { finalizers }));
            }
        }
        let own = items(&object["metadata"]["finalizers"]).iter().map(text);
        let own = Vec::from_iter(
            own.filter(|it| !absent::is_looked_after(it))
                .map(String::from),
        );
        if is_deleted(object) && !own.is_empty() {
            let key = Key {
                kind: "Application".into(),
                group: "argoproj.io".into(),
                ..Key::of(&object["metadata"])
            };
            leaving.push((key, own));
        }
        Ok(Observed {
            name,
            object,
            is_untried: self.earlier.get(name).unwrap_or(&Value::Null) == started(object),
            leaving,
        })
    }

    /// By Application: each object that another holds too, where Argo CD has warned of that.
    fn fights(&mut self, all: &BTreeMap<Id, Value>) -> BTreeMap<String, Vec<Fault>> {
        let conditions = all
            .values()
            .flat_map(|it| items(&it["status"]["conditions"]));
        let warnings = conditions.filter(|it| it["type"] == "SharedResourceWarning");
        (self.shared).extend(warnings.map(|it| text(&it["message"]).to_owned()));
        let mut holders = BTreeMap::<_, Vec<&String>>::new();
        let is_staying = |(id, it): &(&Id, &Value)| id.0 == APPLICATIONS && !is_deleted(it);
        for ((_, name), object) in all.iter().filter(is_staying) {
            let cluster = self.plane.cluster_of(self.act, name);
            let held = resources(object).filter(|it| it["requiresPruning"] != true);
            for resource in held.filter(|_| !self.shared.is_empty()) {
                let place = (cluster, Key::of(resource));
                holders.entry(place).or_default().push(name);
            }
        }
        let mut fights = BTreeMap::<_, Vec<_>>::new();
        for ((_, key), names) in holders.into_iter().filter(|(_, it)| it.len() > 1) {
            let start = format!("{}/{} is part of", key.kind, key.name);
            let Some(said) = self.shared.iter().find(|it| it.starts_with(&start)) else {
                continue;
            };
            for (at, name) in names.iter().enumerate() {
                fights.entry((*name).clone()).or_default().push(Fault {
                    subject: names[at.max(1)].clone(),
                    kind: FaultKind::Fights(names[0].clone()),
                    object: Some(key.clone()),
                    said: said.clone(),
                });
            }
        }
        fights
    }

    /// What is wrong when no step could decide.
    fn stalled(&self) -> Vec<Fault> {
        let open = self.seen.iter().filter(|it| it.1.1 != Standing::Done);
        let stall = |((_, name), (object, _)): (&Id, &(Value, Standing))| Fault {
            subject: name.clone(),
            kind: FaultKind::Stalls(PATIENCE.as_secs()),
            object: None,
            said: text(&object["status"]["operationState"]["message"]).into(),
        };
        let mut stalls = Vec::from_iter(open.map(stall));
        if stalls.is_empty() {
            // Each is done just now, and none has stayed so.
            stalls.extend(self.seen.iter().take(1).map(stall));
        }
        stalls
    }
}

/// The faults, without those of a parent that only follow from a child's.
fn causes(standings: impl Iterator<Item = Standing>) -> Vec<Fault> {
    let faults = standings.flat_map(|standing| match standing {
        Standing::Stuck(faults) => faults,
        _ => Vec::new(),
    });
    let faults = BTreeSet::from_iter(faults);
    let is_about_a_child = |fault: &Fault| {
        matches!(fault.kind, FaultKind::Waits | FaultKind::Failed)
            && (fault.object.as_ref()).is_some_and(|it| it.object_key().is_argo_cd())
    };
    let (parents, own): (Vec<_>, Vec<_>) = faults.into_iter().partition(is_about_a_child);
    // A child may be Synced and never Healthy. One that is being deleted has no health to quote,
    // and may only be waiting for the garbage collector.
    let is_certain = |it: &Fault| !it.said.is_empty() && !it.said.starts_with("waiting for");
    match own.is_empty() {
        true => parents.into_iter().filter(is_certain).collect(),
        false => own,
    }
}

fn facts_of(observed: &Observed<'_>) -> Vec<Fact> {
    let mut facts = Vec::from_iter(
        observed
            .leaving
            .iter()
            .map(|it| Fact::Leaving(it.0.clone())),
    );
    for resource in resources(observed.object) {
        let is_healthy = resource["health"]["status"] == "Healthy";
        facts.extend((resource["status"] == "Synced").then(|| Fact::Synced(Key::of(resource))));
        facts.extend(is_healthy.then(|| Fact::Healthy(Key::of(resource))));
    }
    let results = items(&observed.object["status"]["operationState"]["syncResult"]["resources"]);
    facts.extend(results.iter().map(|it| Fact::Applied(Key::of(it))));
    facts
}

/// The patch that starts a sync, as `argocd app sync` does.
fn sync(application: &Value) -> Value {
    let policy = &application["spec"]["syncPolicy"];
    let prune = !standing::is_automated(application) || policy["automated"]["prune"] == true;
    let sync = json!({"prune": prune, "syncOptions": policy["syncOptions"]});
    json!({
        "operation": {"initiatedBy": {"username": "rehearsal"}, "sync": sync},
        "status": {"operationState": null},
    })
}

fn started(application: &Value) -> &Value {
    &application["status"]["operationState"]["startedAt"]
}

fn health(application: &Value) -> &str {
    text(&application["status"]["health"]["status"])
}
