//! The commands that move a live Argo CD over to the new workspace, and back.
//!
//! Argo CD prunes only what its tracking annotation assigns to the Application that syncs. So an
//! object changes hands safely if its old owner cannot prune until the new one has applied it.

use std::collections::BTreeMap;

use argosmith_argocd::sources;
use argosmith_model::{Value, object};

use super::proof::Generated;
use super::read::credentials;
use super::read::item::{Item, Pool, remote};
use super::read::object::Object;
use super::read::site::Site;
use super::read::tree::Parent;
use super::target::{Location, Target};

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// What to do, and the commands that do it.
pub struct Step {
    pub text: String,
    pub commands: Vec<String>,
}

/// The hand-over of one Argo CD.
pub struct Handover<'a> {
    pub site: &'a Site,
    /// The root as it is generated.
    pub root: &'a Value,
    /// All that it syncs.
    pub generated: &'a Generated,
    /// The path of `bootstrap.yaml` in the repository.
    pub bootstrap: String,
    /// The Application that takes over the root's other objects, if there are any.
    pub remainder: Option<&'a str>,
}

fn step(steps: &mut Vec<Step>, text: impl Into<String>, commands: Vec<String>) {
    if !commands.is_empty() {
        let text = text.into();
        steps.push(Step { text, commands });
    }
}

/// The patch that ends automated syncs. It leaves no empty `syncPolicy`: Argo CD removes one with a
/// patch of its own, which can arrive late and take the next step's policy with it.
fn pause(application: &Object) -> Value {
    let policy = &application.value["spec"]["syncPolicy"];
    let keeps_policy = !policy["syncOptions"].items().is_empty()
        || !policy["retry"].is_null()
        || !policy["managedNamespaceMetadata"].is_null();
    let policy = match keeps_policy {
        true => Value::map([("automated", Value::NULL)]),
        false => Value::NULL,
    };
    object! { "spec": Value::map([("syncPolicy", policy)]) }
}

/// A word for a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./=:@".contains(c);
    match word.chars().all(is_plain) && !word.is_empty() {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

/// What comes before any hand-over.
pub fn publish(target: &Target) -> Vec<Step> {
    let (url, branch) = (&target.url, &target.revision);
    let mut texts = Vec::new();
    if target.location == Location::Loose {
        texts.push(format!(
            "Copy the workspace's files to the root of {url}. For a subfolder, set `folder` in \
             `argocd!`, or import again with --into that subfolder."
        ));
    } else if !target.folder.is_empty() {
        texts.push(format!(
            "Move the workflow in .github and renovate.json from {} to the repository's root.",
            target.folder
        ));
    }
    texts.push(format!(
        "Read config/src, then commit the workspace and push it to `{branch}` of {url}. Nothing \
         syncs it yet. Keep the old files until you no longer want to roll back."
    ));
    let commands = Vec::new;
    (texts.into_iter().map(|text| Step {
        text,
        commands: commands(),
    }))
    .collect()
}

impl Handover<'_> {
    pub fn cut_over(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        step(
            &mut steps,
            "Check that all of these are live. If one is not found, stop: the new root would create \
             it. If an Application that is not listed tracks one, stop too: it would take it back. \
             Import again, with a --root for each file that this Argo CD has.",
            self.look(),
        );
        let parents = self.site.parents.iter();
        let paused = parents.filter(|it| self.is_converted(it) || self.site.is_root(it));
        let paused = paused.map(|it| &it.application);
        step(
            &mut steps,
            "Pause the Applications that sync others, so that they undo nothing below.",
            paused
                .map(|it| self.patch(it, "merge", &pause(it)))
                .collect(),
        );
        step(
            &mut steps,
            "Keep what changes hands from being pruned meanwhile.",
            self.annotate_movers(|_| format!("{SYNC_OPTIONS}=Prune=false")),
        );
        step(
            &mut steps,
            "Keep the Secrets that the chart made from inline credentials. Run this on the \
             pools' own cluster.",
            self.chart_secrets(),
        );
        let by_hand: Vec<_> = self
            .strays()
            .map(|it| format!("{} in {}", it.object, it.object.file()))
            .collect();
        if !by_hand.is_empty() {
            steps.push(Step {
                text: format!(
                    "These are synced by an Application that was not imported. Take them out of \
                     its folder, then commit and push: {}.",
                    by_hand.join("; ")
                ),
                commands: Vec::new(),
            });
        }

        match &self.site.root {
            Some(old) => {
                if self.site.root_syncs_itself {
                    let untrack = [
                        ("annotate", "argocd.argoproj.io/tracking-id-"),
                        ("label", "app.kubernetes.io/instance-"),
                    ];
                    let untrack = untrack.map(|(verb, key)| self.on(old, verb, key));
                    step(
                        &mut steps,
                        "Stop the root from tracking itself.",
                        untrack.into(),
                    );
                }
                let mut commands = vec![self.repoint(old, &old.value, self.root)];
                commands.extend(self.wait(self.root));
                let text = "Point the root at the generated manifests, without pruning, and wait. \
                            If it stays OutOfSync, it holds something that the import lacks: look \
                            before you go on.";
                step(&mut steps, text, commands);
                let text = "Give the root its generated form. Whatever created it (Terraform, a \
                            script) should apply this file from now on.";
                let no_finalizer =
                    object! { "metadata": Value::map([("finalizers", Value::NULL)]) };
                let commands = vec![
                    self.set_policy(old, &self.root["spec"]["syncPolicy"]),
                    self.patch(old, "merge", &no_finalizer),
                    self.apply_bootstrap(),
                ];
                step(&mut steps, text, commands);
            }
            None => {
                let mut commands = vec![self.apply_bootstrap()];
                let [_, synced] = self.wait(self.root);
                commands.push(synced);
                let text = "Create the root, which adopts the live objects by name, and wait.";
                step(&mut steps, text, commands);
            }
        }
        let pools = self
            .new_pools()
            .map(|it| self.wait_for(it, "status", "Synced"));
        let text = "Wait until the new Applications have taken over the scale sets. Sync by hand any \
                    that is not automated.";
        step(&mut steps, text, pools.collect());
        let lift = self.annotate_movers(|object| {
            let wanted = self.generated.twin(&object.value).unwrap_or(&object.value);
            match wanted["metadata"]["annotations"][SYNC_OPTIONS].as_str() {
                Some(options) => quote(&format!("{SYNC_OPTIONS}={options}")),
                None => format!("{SYNC_OPTIONS}-"),
            }
        });
        step(&mut steps, "Allow pruning again.", lift);
        steps
    }

    pub fn roll_back(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        // Neither the new root nor the remainder has a finalizer, so what they synced stays.
        let delete = |name: &str| {
            let arguments = format!("delete application/{} --ignore-not-found", quote(name));
            self.kubectl("", &arguments)
        };
        let new_pools = self.new_pools().map(delete);
        let Some(old) = &self.site.root else {
            let root = self.root["metadata"]["name"].text();
            let text = "Delete the new Applications. They have no finalizers, so all that they sync stays.";
            step(
                &mut steps,
                text,
                [delete(root)].into_iter().chain(new_pools).collect(),
            );
            step(
                &mut steps,
                "Give each converted object its old settings.",
                self.take_back(),
            );
            if self.strays().next().is_some() {
                let text = "Revert the commit that took objects out of their old folders.".into();
                let commands = Vec::new();
                steps.push(Step { text, commands });
            }
            return steps;
        };
        let [compared, synced] = self.wait(&old.value);
        let mut commands = vec![self.repoint(old, self.root, &old.value), compared];
        commands.extend(self.remainder.map(delete).into_iter().chain(new_pools));
        step(
            &mut steps,
            "Point the root at its old source, without pruning, and delete the new Applications. \
             They have no finalizers, so all that they sync stays.",
            commands,
        );
        step(
            &mut steps,
            "Give each converted object its old settings.",
            self.take_back(),
        );
        let commands = vec![
            synced,
            self.set_policy(old, &old.value["spec"]["syncPolicy"]),
        ];
        step(&mut steps, "Wait, then restore its sync policy.", commands);
        steps
    }

    /// Lists what the new root will sync, and fails if any of it is missing.
    fn look(&self) -> Vec<String> {
        let items = self.site.items.iter().filter(|it| it.is_converted());
        let objects = self.site.root.iter().chain(items.map(|it| &it.object));
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for object in objects.filter(|it| it.is_argocd()) {
            let namespace = Some(object.namespace()).filter(|it| *it != self.site.namespace);
            names
                .entry(namespace.unwrap_or_default())
                .or_default()
                .push(named(object));
        }
        let columns = r"custom-columns=NAME:.metadata.name,TRACKED:.metadata.annotations.argocd\.argoproj\.io/tracking-id";
        let get = |(namespace, names): (&str, Vec<String>)| {
            self.kubectl(
                namespace,
                &format!("get {} --output {}", names.join(" "), quote(columns)),
            )
        };
        names.into_iter().map(get).collect()
    }

    /// Gives each converted object its old spec. Applying its file would not do: that may hold the
    /// root too, which must not prune yet, and leaves the fields that a server-side apply added.
    fn take_back(&self) -> Vec<String> {
        let items = self.site.items.iter();
        let mut commands = Vec::new();
        for item in items.filter(|it| it.is_converted() && it.object.is_argocd()) {
            let (object, spec) = (&item.object, &item.object.value["spec"]);
            if item.parent.is_none() {
                commands.push(self.on(object, "annotate", "argocd.argoproj.io/tracking-id-"));
            }
            if credentials::find(&object.value).is_none() {
                let replace = object! { "op": "replace", "path": "/spec", "value": spec };
                commands.push(self.patch(object, "json", &Value::list([replace])));
                continue;
            }
            // A credential is not printed, so its file has to bring it back.
            if item.parent.is_none() {
                let file = quote(object.file());
                commands.push(self.kubectl("", &format!("apply --filename {file}")));
            }
            if object.is_application() && spec["sources"].items().is_empty() {
                let patch = object! { "spec": Value::map([("sources", Value::NULL)]) };
                commands.push(self.patch(object, "merge", &patch));
            }
        }
        commands
    }

    fn is_converted(&self, parent: &Parent) -> bool {
        self.site.item_of(parent).is_some_and(Item::is_converted)
    }

    /// The converted objects that an Application syncs which was not imported.
    fn strays(&self) -> impl Iterator<Item = &Item> {
        let is_foreign = |it: &Parent| !self.is_converted(it) && !self.site.is_root(it);
        (self.site.items.iter()).filter(move |it| self.site.holders(it).any(is_foreign))
    }

    /// The Applications that are made for scale sets.
    fn new_pools(&self) -> impl Iterator<Item = &str> {
        let pools = self.site.items.iter().filter_map(Item::written_pool);
        pools.map(|it| it.application["metadata"]["name"].text())
    }

    /// Annotates the objects that go from one Application to another.
    fn annotate_movers(&self, annotation: impl Fn(&Object) -> String) -> Vec<String> {
        let mut commands = Vec::new();
        for item in &self.site.items {
            let pool = item.written_pool();
            if pool.is_some() || self.site.holders(item).any(|it| !self.site.is_root(it)) {
                let names = Vec::from_iter(item.moving().iter().map(named)).join(" ");
                let annotation = annotation(&item.object);
                let arguments = format!("annotate --overwrite {names} {annotation}");
                let cluster = pool.map(on_its_cluster).unwrap_or_default();
                commands.push(self.kubectl(item.moving()[0].namespace(), &arguments) + &cluster);
            }
        }
        commands
    }

    fn chart_secrets(&self) -> Vec<String> {
        let pools = self.site.items.iter().flat_map(Item::pools);
        let keep = pools.filter_map(|pool| {
            let namespace = pool.application["spec"]["destination"]["namespace"].text();
            let command = format!(
                "annotate --overwrite secret/{} {SYNC_OPTIONS}=Prune=false \
                 argocd.argoproj.io/compare-options=IgnoreExtraneous",
                quote(pool.chart_secret.as_ref()?)
            );
            Some(self.kubectl(namespace, &command) + &on_its_cluster(pool))
        });
        keep.collect()
    }

    /// Gives the root the sources of `to` and its sync policy, automated but without pruning.
    fn repoint(&self, root: &Object, from: &Value, to: &Value) -> String {
        let key = |it: &Value| match it["spec"]["sources"].items() {
            [] => "source",
            _ => "sources",
        };
        let mut policy = to["spec"]["syncPolicy"].clone();
        policy.set("automated", object! { "selfHeal": true });
        let removal = (key(from) != key(to))
            .then(|| object! { "op": "remove", "path": format!("/spec/{}", key(from)) });
        let operations = [
            removal.into(),
            add(key(to), &to["spec"][key(to)]),
            add("syncPolicy", &policy),
        ];
        self.patch(root, "json", &Value::list(operations))
    }

    fn set_policy(&self, root: &Object, policy: &Value) -> String {
        let policy = policy.clone().or(Value::object([]));
        self.patch(root, "json", &Value::list([add("syncPolicy", &policy)]))
    }

    /// Waits until the root has been compared with its new source, and then until it is Synced.
    fn wait(&self, root: &Value) -> [String; 2] {
        let source = match root["spec"]["sources"].items() {
            [] => "source",
            _ => "sources[0]",
        };
        let first = sources(root).first().cloned().unwrap_or_default();
        let key = ["path", "chart", "ref"]
            .into_iter()
            .find(|key| !first[*key].is_null());
        let (name, key) = (root["metadata"]["name"].text(), key.unwrap_or_default());
        [
            self.wait_for(
                name,
                &format!("comparedTo.{source}.{key}"),
                first[key].text(),
            ),
            self.wait_for(name, "status", "Synced"),
        ]
    }

    fn wait_for(&self, application: &str, field: &str, value: &str) -> String {
        let condition = quote(&format!("jsonpath={{.status.sync.{field}}}={value}"));
        let name = quote(application);
        self.kubectl(
            "",
            &format!("wait application/{name} --for {condition} --timeout 10m"),
        )
    }

    fn apply_bootstrap(&self) -> String {
        format!("kubectl apply --filename {}", quote(&self.bootstrap))
    }

    fn patch(&self, object: &Object, kind: &str, patch: &Value) -> String {
        let arguments = format!("--type {kind} --patch {}", quote(&patch.to_string()));
        self.on(object, "patch", &arguments)
    }

    fn on(&self, object: &Object, verb: &str, arguments: &str) -> String {
        self.kubectl(
            object.namespace(),
            &format!("{verb} {} {arguments}", named(object)),
        )
    }

    fn kubectl(&self, namespace: &str, arguments: &str) -> String {
        let namespace = if namespace.is_empty() {
            &self.site.namespace
        } else {
            namespace
        };
        format!("kubectl --namespace {} {arguments}", quote(namespace))
    }
}

fn named(object: &Object) -> String {
    format!("{}/{}", object.kind().to_lowercase(), quote(object.name()))
}

fn on_its_cluster(pool: &Pool) -> String {
    let cluster = remote(&pool.application).map(|it| format!("  # on {}", quote(it)));
    cluster.unwrap_or_default()
}

fn add(key: &str, value: &Value) -> Value {
    object! { "op": "add", "path": format!("/spec/{key}"), "value": value }
}
