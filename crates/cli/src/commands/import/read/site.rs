//! One Argo CD, and what holds across its objects.

use std::collections::BTreeMap;

use argosmith_model::Value;

use super::item::{
    Item, PLACEHOLDER, Pool, Role, has_placeholder, inline_credential, obstacle, remote,
};
use super::object::Object;
use super::repo::Repo;
use super::settings::Settings;
use super::tree::{Instance, Member, Parent};
use super::{chart, credentials, fields, free_name, scale_set};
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
    /// Whether the repository holds its argocd-cm, or a part of it.
    pub has_settings: bool,
    /// Whether the config would not build with the repository's workflows.
    pub omits_workflows: bool,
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
            has_settings: false,
            omits_workflows: false,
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

        let (mut data, mut scale_sets) = (Value::NULL, Vec::new());
        for mut member in instance.members {
            if member.object.is_settings() {
                data.merge(&member.object.value["data"].clone().or(Value::object([])));
            } else if !member.object.is_argocd() {
                scale_sets.push(member);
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
        site.has_settings = data.is_map();
        site.read_settings(data);
        for member in scale_sets {
            site.add_scale_set(repo, member);
        }
        site.keep_one_of_each();
        site
    }

    /// The Application of that name, if it syncs objects of interest.
    pub fn parent(&self, name: &str) -> Option<&Parent> {
        self.parents.iter().find(|it| it.application.name() == name)
    }

    /// The item that is the Application `parent`.
    pub fn item_of(&self, parent: &Parent) -> Option<&Item> {
        (self.items.iter()).find(|it| it.object.is_same(&parent.application))
    }

    /// Whether the config installs its Argo CD.
    pub fn has_install(&self) -> bool {
        (self.items.iter()).any(|it| matches!(it.role, Role::Argocd(_)))
    }

    pub fn is_root(&self, parent: &Parent) -> bool {
        self.root.iter().any(|it| it.is_same(&parent.application))
    }

    /// The Applications that sync a converted item today. One may be the item itself.
    pub fn holders<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Parent> {
        let holds = |parent: &&Parent| parent.objects().any(|it| takes(item, parent, it));
        self.parents.iter().filter(holds)
    }

    /// Whether `object` leaves `parent` for the new root, or for a pool.
    pub fn moves(&self, parent: &Parent, object: &Object) -> bool {
        self.root.iter().any(|root| root.is_same(object))
            || self.items.iter().any(|item| takes(item, parent, object))
    }

    fn add_scale_set(&mut self, repo: &Repo, Member { object, parent }: Member) {
        let holder = parent.as_deref().and_then(|name| self.parent(name));
        let cluster = holder.and_then(|it| remote(&it.application.value));
        let is_twin = |it: &Item| {
            let holder = it.parent.as_deref().and_then(|name| self.parent(name));
            it.object.is_same(&object)
                && holder.and_then(|it| remote(&it.application.value)) == cluster
        };
        if self.items.iter().any(is_twin) {
            return;
        }
        let applications = self.items.iter().map(|it| &it.object.value);
        let controller = applications
            .filter(|it| remote(it) == cluster)
            .find_map(|it| {
                let release =
                    chart::release(repo, it).filter(|it| it.chart == chart::CONTROLLER)?;
                Some((it.clone(), release))
            });
        let is_taken = |name: &str| {
            let pools = self.items.iter().flat_map(Item::pools);
            let objects = self.items.iter().map(|it| &it.object).chain(&self.root);
            let objects = objects.filter(|it| it.is_application()).map(|it| &it.value);
            let mut applications = pools.map(|it| &it.application).chain(objects);
            applications.any(|it| it["metadata"]["name"] == name)
        };
        let name = match is_taken(object.name()) {
            true => free_name(&format!("{}-pool", object.name()), is_taken),
            false => object.name().to_owned(),
        };
        let pool = holder
            .ok_or_else(|| Note::new(object.value.origin, "no Application syncs it"))
            .and_then(|holder| scale_set::pool(&object, holder, &name, controller.as_ref()));
        let (role, reason) = match pool {
            Ok(pool) => (Role::Pools(vec![pool]), None),
            Err(reason) => (Role::Left, Some(reason)),
        };
        self.items.push(Item {
            object,
            parent,
            role,
            reason,
            faults: Vec::new(),
            as_set: None,
        });
    }

    /// Leaves Argo CD's install as a plain app, since the config would lack some of its settings.
    pub fn give_up_install(&mut self, reason: &Note) {
        let installs = self
            .items
            .iter_mut()
            .filter(|it| matches!(it.role, Role::Argocd(_)));
        installs.for_each(|item| item.demote(reason.clone()));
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

/// Whether `item` takes `object` away from `parent`. A scale set's name is only its cluster's.
fn takes(item: &Item, parent: &Parent, object: &Object) -> bool {
    let is_there = |pool: &Pool| remote(&pool.application) == remote(&parent.application.value);
    item.moving().iter().any(|it| it.is_same(object)) && item.written_pool().is_none_or(is_there)
}
