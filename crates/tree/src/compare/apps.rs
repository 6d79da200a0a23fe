//! Changes to an Application that both versions have.

use argosmith_argocd::{RESOURCES_FINALIZER, Via};
use argosmith_model::{Value, object};

use super::change::{Change, Subject};
use super::comparer::{Comparer, Placed};
use super::diff::{Difference, differences};
use super::fate::Fate;
use super::objects::{Rest, changed_files};
use super::typed;
use super::unrendered::changes_unseen_objects;
use super::verdict::*;
use crate::state::{App, is_generated};

const SHARED_SCALE_SET: &str = "both namespaces register one scale set on GitHub, and deleting \
                                the old pool deletes it under the new one";

impl<'a> Comparer<'a> {
    pub(super) fn app(&mut self, placed: Placed<'a>, new: &'a App) {
        let old = placed.app;
        if (&old.object, &old.via, &old.inputs) == (&new.object, &new.via, &new.inputs) {
            return;
        }
        let subject = Subject::of(old);
        let (mut old_outline, mut new_outline) = (outline(old), outline(new));
        let (mut old_values, mut new_values) = (settings(old), settings(new));
        // What a verdict of its own explains is not listed again as a setting.
        let mut explained = self.relocation(placed, new, &subject);
        explained.extend(self.dropped_sources(placed, new, &subject));
        explained.extend(self.arc_version(old, new));
        explained.extend(self.pool(placed, new, &subject));
        for value in [
            &mut old_outline,
            &mut new_outline,
            &mut old_values,
            &mut new_values,
        ] {
            explained.iter().for_each(|key| drop(value.remove(key)));
        }

        let mut fields = match old.pool().and(new.pool()) {
            Some(_) => differences(typed::POOL, &old_values, &new_values),
            None => differences(typed::VALUES, &old_values, &new_values),
        };
        fields.extend(differences(typed::APPLICATION, &old_outline, &new_outline));
        fields.extend(changed_files(&old.inputs.opaque, &new.inputs.opaque));
        if old.source()["chart"].is_null() && !explained.contains(&"chart version") {
            fields.extend(changed_files(
                old.inputs.chart.as_slice(),
                new.inputs.chart.as_slice(),
            ));
        }
        let is_in_place = (&old.cluster, old.namespace()) == (&new.cluster, new.namespace());
        let rest = match old.cluster == new.cluster {
            true => self.objects(placed, new, &subject),
            false => Rest::default(),
        };
        // What a tool has just made is told object by object, and the app's line names its cause.
        let is_rendered = !old.inputs.rendered.is_empty() || !new.inputs.rendered.is_empty();
        let differs = !rest.fields.is_empty();
        fields.extend(rest.fields.into_iter().filter(|_| !is_rendered));
        if fields.is_empty() && explained.is_empty() && (differs || rest.has_noise) {
            let what = if differs {
                "an object"
            } else {
                "a version label or a checksum"
            };
            fields.push(Difference::opaque(what.into(), true, true));
        }
        let chart = |app: &App| app.chart().map(|(name, _)| name);
        // A wrapper chart's own templates go with it.
        let has_templates = old
            .inputs
            .opaque
            .iter()
            .any(|file| file.path.contains("/templates/"));
        let is_unwrapped = has_templates && new.source()["chart"] != old.source()["chart"];
        let is_replaced = (chart(old) != chart(new) || is_unwrapped)
            && !explained.contains(&"other sources")
            && !are_seen(old, new);
        if is_replaced && new.pool().is_none() && new.prunes(&Value::NULL) {
            self.leaving.push(placed);
        }
        if !is_replaced && !explained.contains(&"other sources") && is_in_place {
            self.unrendered_losses(placed, new, &subject);
        }
        let is_unseen = !is_replaced && changes_unseen_objects(old, new);
        let verdict = match new.is_automated() {
            _ if is_replaced => CHART_REPLACED,
            true if is_unseen => NOT_RENDERED,
            true => UPDATED,
            false => UPDATED_ON_SYNC,
        };
        let mut change = Change::of_fields(verdict, subject, fields);
        if let Some(change) = change.as_mut().filter(|_| new.pool().is_none()) {
            // A short summary has the images already.
            let images = rest
                .images
                .into_iter()
                .filter(|_| is_rendered || !change.details.is_empty());
            let lines = Vec::from_iter(images.chain(rest.restarts));
            change.details.splice(..0, lines);
        }
        (self.changes).extend(change.map(|it| if is_unseen { it.not_rendered() } else { it }));
    }

    /// Reports the charts and other unseen sources that go with nothing in their place, and
    /// returns the settings that this explains.
    fn dropped_sources(
        &mut self,
        placed: Placed<'a>,
        new: &'a App,
        subject: &Subject,
    ) -> Vec<&'static str> {
        let (before, after) = (&placed.app.inputs, &new.inputs);
        let mut dropped = before.unseen_names();
        for name in &after.unseen_names() {
            let Some(at) = dropped.iter().position(|other| other == name) else {
                return Vec::new();
            };
            dropped.remove(at);
        }
        // New plain manifests may be the same objects, rendered.
        if dropped.is_empty() || after.manifests.len() > before.manifests.len() {
            return Vec::new();
        }
        let prunes = new.prunes(&Value::NULL);
        self.leaving.extend(prunes.then_some(placed));
        let verdict = if prunes {
            OBJECTS_DELETED
        } else {
            LEFT_RUNNING
        };
        let change = |name| {
            Change::new(
                verdict,
                subject.clone(),
                format!("source {name} is removed"),
            )
        };
        self.changes.extend(dropped.iter().map(change));
        let mut explained = vec!["other sources"];
        if !new.inputs.sources.contains(placed.app.source()) && new.chart().is_none() {
            explained.extend([
                "repository",
                "chart",
                "chart version",
                "path",
                "release",
                "revision",
                "source",
            ]);
        }
        explained
    }

    /// Reports a move or a new release name, and returns the settings that this explains.
    fn relocation(
        &mut self,
        placed: Placed<'a>,
        new: &'a App,
        subject: &Subject,
    ) -> Vec<&'static str> {
        let old = placed.app;
        let change = |verdict, summary: String| Change::new(verdict, subject.clone(), summary);
        let prunes = new.prunes(&Value::NULL);

        if old.via != new.via {
            let summary = format!("moves from {} to {}", old.via, new.via);
            let by_set = matches!(old.via, Via::Set(_));
            let moved = match placed.versions.fate(old) {
                Fate::Deleted => {
                    self.leaving.push(placed);
                    change(SET_CHANGED, summary).with(self.cascade(old))
                }
                // A set keeps its claim on an Application that it does not delete.
                Fate::Kept if by_set => change(LEFT_RUNNING, summary),
                Fate::Kept | Fate::Released => change(HANDED_OVER, summary),
            };
            self.changes.push(moved);
        }

        if old.cluster != new.cluster {
            self.objects_leave(old, false);
            self.objects_arrive(new);
            let left = format!(
                "Argo CD deletes nothing on {}: it runs on there, unmanaged",
                old.cluster
            );
            let moved = change(CLUSTER_CHANGED, format!("moves to cluster {}", new.cluster));
            self.changes
                .push(moved.with([left]).with(self.secrets_left(old, new)));
            return vec!["namespace"];
        }
        if old.namespace() != new.namespace() && !stays_put(old, new) {
            let summary = format!("namespace {} → {}", old.namespace(), new.namespace());
            let mut moved = change(
                if prunes {
                    NAMESPACE_CHANGED
                } else {
                    LEFT_RUNNING
                },
                summary,
            );
            if prunes {
                self.leaving.push(placed);
                moved.details.extend(self.cascade(old));
                let identity = |app: &'a App| {
                    app.pool()
                        .map(|pool| (&pool.name, pool.scope(), &pool.values["runnerGroup"]))
                };
                if identity(old).is_some() && identity(old) == identity(new) {
                    moved.details.push(SHARED_SCALE_SET.into());
                }
            }
            self.changes.push(moved.with(self.secrets_left(old, new)));
            return vec!["namespace"];
        }
        // ARC's pool chart names its objects after the scale set instead.
        let pinned =
            |app: &App| app.pool().is_some() || !app.values()["fullnameOverride"].is_null();
        if let (Some(from), Some(to)) = (old.release(), new.release())
            && from != to
            && !are_seen(old, new)
            && old.inputs.unseen.len() == new.inputs.unseen.len()
            && !(pinned(old) && pinned(new))
        {
            let verdict = if prunes {
                RELEASE_RENAMED
            } else {
                LEFT_RUNNING
            };
            self.leaving.extend(prunes.then_some(placed));
            self.changes
                .push(change(verdict, format!("release {from} → {to}")));
            return vec!["release"];
        }
        Vec::new()
    }
}

/// Whether all objects of both versions are known, so that they can speak for themselves.
fn are_seen(old: &App, new: &App) -> bool {
    old.inputs.unseen.is_empty() && new.inputs.unseen.is_empty()
}

/// Whether every object names its own namespace, so that the Application's does not matter.
pub(super) fn stays_put(old: &App, new: &App) -> bool {
    old.inputs.unseen.is_empty()
        && !old.objects().is_empty()
        && old.objects().keys().eq(new.objects().keys())
}

/// An app's Helm values, out of the wrapper if it is a pool.
pub(super) fn settings(app: &App) -> Value {
    app.pool()
        .map_or_else(|| app.values(), |pool| pool.values.clone())
}

/// An Application's own settings under plain names, without its identity and its values.
pub(super) fn outline(app: &App) -> Value {
    let main = app.source();
    let mut source = main.clone();
    for key in ["repoURL", "chart", "path", "targetRevision"] {
        source.remove(key);
    }
    if let Some(mut helm) = source.remove("helm") {
        helm.entries_mut()
            .retain(|(key, _)| !["values", "valuesObject", "releaseName"].contains(&&**key));
        // The files that were found are compared by what they hold.
        if !app.inputs.values.is_empty() {
            helm.remove("valueFiles");
        }
        source.set("helm", helm.non_empty());
    }
    let is_chart = !main["chart"].is_null() || main["repoURL"].text().starts_with("oci://");
    let others = app
        .inputs
        .sources
        .iter()
        .filter(|other| *other != main && !is_generated(other));
    let mut outline = object! {
        "namespace": &app.destination()["namespace"],
        "release": app.release(),
        "repository": &main["repoURL"],
        "chart": &main["chart"],
        "path": &main["path"],
        "source": source.non_empty(),
        "other sources": Value::list(others).non_empty(),
    };
    outline.set(
        if is_chart {
            "chart version"
        } else {
            "revision"
        },
        &main["targetRevision"],
    );
    for (part, identity) in [
        ("metadata", &["name", "namespace"][..]),
        ("spec", &["source", "sources", "destination"]),
    ] {
        let rest = app.object[part]
            .entries()
            .iter()
            .filter(|(key, _)| !identity.contains(&&**key));
        outline.set(part, Value::map(rest.cloned()));
    }
    in_config_terms(&mut outline);
    outline
}

/// Turns the resources finalizer into `deletion`, and each sync option into a setting of its own.
fn in_config_terms(outline: &mut Value) {
    let mut deletion = "keep";
    let metadata = outline.entry("metadata");
    let mut finalizers = metadata.remove("finalizers").unwrap_or_default();
    finalizers.items_mut().retain(|name| {
        deletion = match name.text().strip_prefix(RESOURCES_FINALIZER) {
            Some("/background") => "cascade-in-background",
            Some(_) => "cascade",
            None => return true,
        };
        false
    });
    metadata.set("finalizers", finalizers.non_empty());
    outline.set("deletion", deletion);
    let options = outline
        .entry("spec")
        .entry("syncPolicy")
        .remove("syncOptions");
    for option in options.unwrap_or_default().items() {
        let (name, value) = option.text().split_once('=').unwrap_or((option.text(), ""));
        outline.set(&format!("sync option {name}"), value);
    }
}
