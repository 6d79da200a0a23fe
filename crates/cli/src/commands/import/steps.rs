//! The commands that move a live Argo CD over to the new workspace, and back.
//!
//! Argo CD prunes only what its tracking annotation assigns to the Application that syncs. So an
//! object changes hands safely if its old owner cannot prune until the new one has applied it.

use std::collections::BTreeSet;

use argosmith_argocd::sources;
use argosmith_model::{Value, object};

use super::read::item::{Item, Role, remote};
use super::read::object::Object;
use super::read::site::Site;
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
        let paused = (self.site.parents.iter().map(|it| &it.application))
            .filter(|it| self.is_converted(it.name()) || self.is_root(it.name()));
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
            self.annotate_movers(&format!("{SYNC_OPTIONS}=Prune=false")),
        );
        step(
            &mut steps,
            "Keep the Secrets that the chart made from inline credentials. Run this on the \
             pools' own cluster.",
            self.chart_secrets(),
        );
        let by_hand = self.movers().filter(|it| !self.is_converted(parent(it)));
        let by_hand: Vec<_> = by_hand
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
                commands.extend(self.wait(self.root).pop());
                let text = "Create the root, which adopts the live objects by name, and wait.";
                step(&mut steps, text, commands);
            }
        }
        let lift = self.annotate_movers(&format!("{SYNC_OPTIONS}-"));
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
        let by_hand =
            (self.site.items.iter()).filter(|it| it.is_converted() && it.parent.is_none());
        let files: BTreeSet<_> = by_hand.map(|it| it.object.file()).collect();
        let apply = |file| self.kubectl("", &format!("apply --filename {}", quote(file)));
        let reapply: Vec<_> = files.into_iter().map(apply).collect();
        let Some(old) = &self.site.root else {
            let text = "Delete the new root. It has no finalizer, so all that it syncs stays.";
            step(
                &mut steps,
                text,
                vec![delete(self.root["metadata"]["name"].text())],
            );
            step(
                &mut steps,
                "Apply the old files as you did before.",
                reapply,
            );
            if self.movers().next().is_some() {
                let text = "Revert the commit that took objects out of their old folders.".into();
                let commands = Vec::new();
                steps.push(Step { text, commands });
            }
            return steps;
        };
        let mut commands = vec![self.repoint(old, self.root, &old.value)];
        commands.extend(self.remainder.map(delete));
        step(
            &mut steps,
            "Point the root at its old folder, without pruning.",
            commands,
        );
        let untrack =
            |item: &Item| self.on(&item.object, "annotate", "argocd.argoproj.io/tracking-id-");
        let by_hand =
            (self.site.items.iter()).filter(|it| it.is_converted() && it.parent.is_none());
        let commands = reapply.into_iter().chain(by_hand.map(untrack)).collect();
        step(&mut steps, "Take back what you applied by hand.", commands);
        let mut commands = self.wait(&old.value);
        commands.push(self.set_policy(old, &old.value["spec"]["syncPolicy"]));
        step(&mut steps, "Wait, then restore its sync policy.", commands);
        steps
    }

    fn is_root(&self, name: &str) -> bool {
        self.site.root.as_ref().is_some_and(|it| it.name() == name)
    }

    fn is_converted(&self, name: &str) -> bool {
        let mut items = self.site.items.iter().filter(|it| it.is_converted());
        items.any(|it| it.object.is_application() && it.object.name() == name)
    }

    /// The converted objects that another Application than the root syncs today.
    fn movers(&self) -> impl Iterator<Item = &Item> {
        (self.site.items.iter())
            .filter(|it| it.is_converted() && it.parent.is_some() && !self.is_root(parent(it)))
    }

    fn annotate_movers(&self, annotation: &str) -> Vec<String> {
        let annotate = |it: &Item| self.on(&it.object, "annotate --overwrite", annotation);
        self.movers().map(annotate).collect()
    }

    fn chart_secrets(&self) -> Vec<String> {
        let pools = self.site.items.iter().flat_map(|item| match &item.role {
            Role::Pools(pools) => pools.as_slice(),
            _ => &[],
        });
        let keep = pools.filter_map(|pool| {
            let namespace = pool.application["spec"]["destination"]["namespace"].text();
            let command = format!(
                "annotate --overwrite secret/{} {SYNC_OPTIONS}=Prune=false \
                 argocd.argoproj.io/compare-options=IgnoreExtraneous",
                quote(pool.chart_secret.as_ref()?)
            );
            let cluster = remote(&pool.application).map(|it| format!("  # on {}", quote(it)));
            Some(self.kubectl(namespace, &command) + &cluster.unwrap_or_default())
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
    fn wait(&self, root: &Value) -> Vec<String> {
        let compared = match root["spec"]["sources"].items() {
            [] => "comparedTo.source.path",
            _ => "comparedTo.sources[0].path",
        };
        let path = sources(root).first().map_or("", |it| it["path"].text());
        let wait = |(field, value): (&str, &str)| {
            let condition = quote(&format!("jsonpath={{.status.sync.{field}}}={value}"));
            let name = quote(root["metadata"]["name"].text());
            self.kubectl(
                "",
                &format!("wait application/{name} --for {condition} --timeout 10m"),
            )
        };
        [(compared, path), ("status", "Synced")].map(wait).into()
    }

    fn apply_bootstrap(&self) -> String {
        format!("kubectl apply --filename {}", quote(&self.bootstrap))
    }

    fn patch(&self, object: &Object, kind: &str, patch: &Value) -> String {
        let arguments = format!("--type {kind} --patch {}", quote(&patch.to_string()));
        self.on(object, "patch", &arguments)
    }

    fn on(&self, object: &Object, verb: &str, arguments: &str) -> String {
        let (kind, name) = (object.kind().to_lowercase(), quote(object.name()));
        self.kubectl(
            object.namespace(),
            &format!("{verb} {kind}/{name} {arguments}"),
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

fn parent(item: &Item) -> &str {
    item.parent.as_deref().unwrap_or_default()
}

fn add(key: &str, value: &Value) -> Value {
    object! { "op": "add", "path": format!("/spec/{key}"), "value": value }
}
