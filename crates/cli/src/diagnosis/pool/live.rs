//! The objects on a job's way to a runner, each kind read once for each namespace.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;
use argosmith_model::Value;

use crate::tools::kubectl::Kubectl;

/// Objects by kind and namespace.
type Lists = HashMap<(&'static str, String), Rc<[Value]>>;

/// A cluster, which is only ever read.
pub struct Live<'a> {
    pub kubectl: &'a Kubectl,
    lists: RefCell<Lists>,
    unseen: RefCell<BTreeSet<&'static str>>,
}

impl<'a> Live<'a> {
    pub fn new(kubectl: &'a Kubectl) -> Self {
        Live {
            kubectl,
            lists: RefCell::default(),
            unseen: RefCell::default(),
        }
    }

    /// The objects of a kind in a namespace, or with an empty one those in none.
    pub fn list(&self, kind: &'static str, namespace: &str) -> Result<Rc<[Value]>> {
        let key = (kind, namespace.to_owned());
        if let Some(known) = self.lists.borrow().get(&key) {
            return Ok(known.clone());
        }
        let scope = format!("--namespace={namespace}");
        let found = Rc::<[Value]>::from(self.kubectl.get(&[kind, &scope])?);
        self.lists.borrow_mut().insert(key, found.clone());
        Ok(found)
    }

    /// The same for what only sharpens a diagnosis, and which this user may not be allowed to read.
    pub fn try_list(&self, kind: &'static str, namespace: &str) -> Option<Rc<[Value]>> {
        let found = self.list(kind, namespace);
        found.inspect_err(|_| self.not_seen(kind)).ok()
    }

    pub fn not_seen(&self, kind: &'static str) {
        self.unseen.borrow_mut().insert(kind);
    }

    /// The kinds that could not be read.
    pub fn unseen(&self) -> Vec<&'static str> {
        self.unseen.borrow().iter().copied().collect()
    }

    /// The latest event of an object that has one of these reasons.
    pub fn event(&self, object: &Value, reasons: &[&str]) -> Option<Value> {
        self.latest_event(object, |it| reasons.contains(&it["reason"].text()))
    }

    /// The latest one whose message starts so.
    pub fn event_saying(&self, object: &Value, start: &str) -> Option<Value> {
        self.latest_event(object, |it| it["message"].text().starts_with(start))
    }

    fn latest_event(&self, object: &Value, matches: impl Fn(&Value) -> bool) -> Option<Value> {
        let metadata = &object["metadata"];
        let events = self.try_list("events", metadata["namespace"].text())?;
        let is_wanted = |event: &&Value| {
            let about = &event["involvedObject"];
            // A runner's pods all have its name, one after the other.
            about["name"] == metadata["name"]
                && about["kind"] == object["kind"]
                && (about["uid"].is_null() || about["uid"] == metadata["uid"])
                && matches(event)
        };
        let time = |event: &&Value| {
            let times = [
                &event["lastTimestamp"],
                &event["metadata"]["creationTimestamp"],
            ];
            times.map(|it| it.text().to_owned()).into_iter().max()
        };
        events.iter().filter(is_wanted).max_by_key(time).cloned()
    }
}
