//! What an act has really done to the objects, from the API servers before and after it.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use argosmith_lab::{REFRESH, text};
use serde_json::Value;

use super::super::script::{Act, Change, Key};
use super::settle::LOOK;
use super::standing::{CONFIRMED, resources};
use super::{Plane, is_deleted};

/// Annotations that record who wrote an object, or that the rehearsal itself sets.
const BOOKKEEPING: [&str; 5] = [
    "argocd.argoproj.io/tracking-id",
    "kubectl.kubernetes.io/last-applied-configuration",
    CONFIRMED,
    LOOK,
    REFRESH,
];

/// The objects that the rehearsed Applications hold, by cluster and key.
pub struct Objects(BTreeMap<(String, Key), Held>);

struct Held {
    application: String,
    /// Whether it has left Git, and was not pruned.
    is_extra: bool,
    uid: String,
    /// Of its content, which is never kept: it may be a Secret.
    digest: u64,
}

impl Objects {
    pub fn read(plane: &Plane<'_>, act: &Act) -> Result<Objects> {
        let mut all = BTreeMap::new();
        for (name, application) in plane.list("applications")? {
            let cluster = plane.cluster_of(act, &name);
            for resource in resources(&application) {
                let (key, is_extra) = (Key::of(resource), resource["requiresPruning"] == true);
                if let Some((_, object)) = plane.get(cluster, &key)? {
                    let held = Held {
                        application: name.clone(),
                        is_extra,
                        uid: text(&object["metadata"]["uid"]).into(),
                        digest: digest(object),
                    };
                    all.entry((cluster.into(), key)).or_insert(held);
                }
            }
        }
        Ok(Objects(all))
    }

    /// What differs now that `act` has been played.
    pub fn changes(&self, plane: &Plane<'_>, act: &Act) -> Result<Vec<Change>> {
        let (now, mut changes) = (Objects::read(plane, act)?, Vec::new());
        let mut add = |(cluster, object): &(String, Key), held: &Held, action: &str| {
            changes.push(Change {
                cluster: cluster.clone(),
                application: held.application.clone(),
                object: object.clone(),
                action: action.into(),
            })
        };
        for (place, new) in &now.0 {
            let action = match self.0.get(place) {
                None => "create",
                Some(old) if new.is_extra && !old.is_extra => "leave",
                Some(old) if old.uid != new.uid => "replace",
                Some(old) if old.application != new.application => "move",
                Some(old) if old.digest != new.digest => "update",
                Some(_) => continue,
            };
            add(place, new, action);
        }
        for (place, old) in self.0.iter().filter(|it| !now.0.contains_key(it.0)) {
            let stays = (plane.get(&place.0, &place.1)?).is_some_and(|it| !is_deleted(&it.1));
            add(place, old, if stays { "leave" } else { "delete" });
        }
        Ok(changes)
    }
}

fn digest(mut object: Value) -> u64 {
    let mut metadata = object["metadata"].take();
    let mut annotations = metadata["annotations"]
        .as_object()
        .cloned()
        .unwrap_or_default();
    annotations.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
    for key in ["status", "operation"] {
        object[key] = Value::Null;
    }
    let mut hasher = DefaultHasher::new();
    let deleted = metadata["deletionTimestamp"].take();
    (object, metadata["labels"].take(), annotations, deleted).hash(&mut hasher);
    hasher.finish()
}
