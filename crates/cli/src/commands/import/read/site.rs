//! One Argo CD, and what holds across its objects.

use std::collections::BTreeMap;

use argosmith_model::Value;

use super::item::{Item, PLACEHOLDER, Role, has_placeholder, inline_credential, obstacle, remote};
use super::object::Object;
use super::repo::Repo;
use super::settings::Settings;
use super::tree::{Instance, Parent};
use super::{chart, credentials, fields};
use crate::commands::import::note::Note;

/// One Argo CD and all that it runs.
pub struct Site {
    /// The name given to its own cluster.
    pub name: String,
    pub namespace: String,
    pub root: Option<Object>,
    pub root_syncs_itself: bool,
    pub items: Vec<Item>,
    pub parents: Vec<Parent>,
    pub settings: Settings,
    /// AutoscalingRunnerSets that are written out in full, and stay where they are.
    pub scale_sets: Vec<Object>,
    /// Faults seen while reading, which no rule could see in the result.
    pub faults: Vec<Note>,
    pub skipped: Vec<Note>,
}

impl Site {
    pub fn new(repo: &Repo, name: String, instance: Instance) -> Site {
        let argocd = instance.members.iter().map(|it| &it.object);
        let mut namespaces = (instance
            .root
            .iter()
            .chain(argocd.filter(|it| it.is_argocd())))
        .map(Object::namespace)
        .filter(|it| !it.is_empty() && !has_placeholder(it));
        let mut site = Site {
            name,
            namespace: namespaces.next().unwrap_or("argocd").to_owned(),
            root: instance.root,
            root_syncs_itself: instance.root_syncs_itself,
            items: Vec::new(),
            parents: instance.parents,
            settings: Settings::default(),
            scale_sets: Vec::new(),
            faults: Vec::new(),
            skipped: Vec::new(),
        };
        if let Some(root) = &mut site.root {
            site.faults.extend(fields::drop_unknown(root));
            let credential = credentials::find(&root.value).map(inline_credential);
            if let Some(reason) = obstacle(root).or(credential) {
                let text = format!("{root} is not taken over as the root: {}", reason.text);
                site.skipped.push(Note::new(reason.at, text));
                site.root = None;
            }
        }

        let mut data = Value::NULL;
        for mut member in instance.members {
            if member.object.is_settings() {
                data.merge(&member.object.value["data"].clone().or(Value::object([])));
            } else if !member.object.is_argocd() {
                site.scale_sets.push(member.object);
            } else {
                site.faults.extend(fields::drop_unknown(&mut member.object));
                let release = chart::release(repo, &member.object.value);
                if let Some(release) = release.filter(|it| it.chart == chart::ARGOCD) {
                    let cm = release.values["configs"]["cm"].clone();
                    data.merge(&cm.or(Value::object([])));
                }
                site.items
                    .push(Item::new(repo, member.object, member.parent));
            }
        }
        site.read_settings(data);
        site.keep_one_of_each();
        site.keep_generated_children();
        site
    }

    /// Leaves Argo CD's install as a plain app, since the config would lack some of its settings.
    pub fn give_up_install(&mut self, reason: &Note) {
        let installs = self
            .items
            .iter_mut()
            .filter(|it| matches!(it.role, Role::Argocd(_)));
        installs.for_each(|item| item.demote(reason.clone()));
    }

    /// A set's template cannot leave out one Application's children.
    fn keep_generated_children(&mut self) {
        let generated = self.parents.iter().filter(|it| it.is_generated);
        let generated: Vec<_> = generated.map(|it| it.application.name()).collect();
        for item in &mut self.items {
            if item
                .parent
                .as_deref()
                .is_some_and(|it| generated.contains(&it))
            {
                let reason = "it is synced by an Application that a set generates";
                item.role = Role::Left;
                item.reason = Some(Note::new(item.object.value.origin, reason));
            }
        }
    }

    fn read_settings(&mut self, mut data: Value) {
        // It is the chart's switch, and no key of the ConfigMap.
        data.remove("create");
        data.remove("annotations");
        let mut reasons = Vec::new();
        data.entries_mut().retain(|(key, value)| {
            let is_script = key.starts_with("resource.customizations");
            let reason = match credentials::search(key, value) {
                Some(at) => inline_credential(at),
                None if !is_script && value.text().contains("${ARGOCD_ENV_") => {
                    Note::new(value.origin, PLACEHOLDER)
                }
                None => return true,
            };
            let text = format!("argocd-cm's `{key}` is not converted: {}", reason.text);
            self.skipped.push(Note::new(reason.at, text));
            reasons.push(reason);
            false
        });
        if let Some(reason) = reasons.first() {
            self.give_up_install(reason);
        }
        self.settings = Settings::read(&data);
    }

    /// A site has one Argo CD, and each of its clusters one controller and one ARC version.
    fn keep_one_of_each(&mut self) {
        let mut versions = BTreeMap::new();
        let mut has_argocd = false;
        for item in &mut self.items {
            let is_second = match &item.role {
                Role::Argocd(_) => std::mem::replace(&mut has_argocd, true),
                Role::Controller(release) => {
                    let cluster = remote(&item.object.value).map(str::to_owned);
                    let is_second = versions.contains_key(&cluster);
                    (versions.entry(cluster)).or_insert_with(|| release.version.clone());
                    is_second
                }
                _ => false,
            };
            if is_second {
                let reason = "the cluster has another release of its chart";
                item.demote(Note::new(item.object.value.origin, reason));
            }
        }
        for item in &mut self.items {
            let Role::Pools(pools) = &item.role else {
                continue;
            };
            let skew = pools.iter().find_map(|pool| {
                let (cluster, own) = (remote(&pool.application), &pool.release.version);
                let usual = versions.entry(cluster.map(str::to_owned));
                let usual = usual.or_insert_with(|| own.clone());
                (usual != own).then(|| {
                    let (own_text, usual) = (own.text(), usual.text());
                    let reason = format!(
                        "its chart is at {own_text} and the cluster's ARC at {usual}; the \
                         controller deletes a pool whose minor version differs from its own"
                    );
                    Note::new(own.origin, reason)
                })
            });
            if let Some(reason) = skew {
                item.demote(reason);
            }
        }
    }
}
