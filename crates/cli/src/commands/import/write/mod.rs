//! The writing half of `import`: from live objects to declarations.

mod app;
mod argocd;
pub mod config;
mod pod;
mod pool;
mod project;
mod prototypes;
mod runners;
mod set;
mod typed;

use std::collections::BTreeMap;

use argosmith_argocd::object::{APPLICATION_SET, PROJECT};
use argosmith_argocd::{Project, Tool, sources};
use argosmith_model::{Origin, Value, object};

use self::app::Defaults;
use self::config::{Config, Id};
use super::proof::{Expectation, Form};
use super::read::free_name;
use super::read::item::{Item, Role, remote};
use super::read::object::Object;
use super::read::repo::Repo;
use super::read::site::Site;
use super::remainder::{Remainder, with_sources};
use super::target::Target;
use crate::workspace::rust::{Block, Expr};

/// A config, and what it must generate.
#[derive(Default)]
pub struct Draft {
    pub config: Config,
    pub expectations: Vec<Expectation>,
    /// For each site, its root's name and that of the app which syncs the root's other objects.
    pub roots: Vec<(String, Option<String>)>,
    /// The apps that lost objects, so that a source of theirs may have none left.
    pub emptied: Vec<Id>,
}

struct Writer<'a> {
    repo: &'a Repo,
    sites: &'a [Site],
    target: &'a Target,
    draft: Draft,
    /// The site that is being written.
    site: usize,
    /// By site and address; Argo CD's own cluster has none.
    clusters: BTreeMap<(usize, Option<String>), Id>,
    projects: BTreeMap<String, Id>,
}

pub fn draft(repo: &Repo, sites: &[Site], target: &Target) -> Draft {
    let mut writer = Writer {
        repo,
        sites,
        target,
        draft: Draft::default(),
        site: 0,
        clusters: BTreeMap::new(),
        projects: BTreeMap::new(),
    };
    // Apps refer to clusters and projects, which any site may be the first to declare.
    for stage in [
        Writer::own_cluster,
        Writer::projects,
        Writer::workloads,
        Writer::health_checks,
        Writer::scale_sets,
    ] {
        for site in 0..sites.len() {
            writer.site = site;
            stage(&mut writer);
        }
    }
    writer.workflows();
    writer.draft
}

impl<'a> Writer<'a> {
    fn site(&self) -> &'a Site {
        &self.sites[self.site]
    }

    fn items(&self) -> impl Iterator<Item = (usize, &'a Item)> + use<'a> {
        (self.site().items.iter().enumerate()).filter(|(_, item)| item.is_converted())
    }

    fn block(&mut self, id: Id) -> &mut Block {
        &mut self.draft.config.declarations[id].block
    }

    fn expect(&mut self, declaration: Id, item: Option<usize>, object: &Value, form: Form) {
        self.draft.expectations.push(Expectation {
            site: self.site,
            item,
            declaration,
            object: object.clone(),
            form,
        });
    }

    /// Declares what `item` becomes, under its own name or else with its cluster's before it.
    fn declare(&mut self, module: &'static str, name: &str, block: Block, origin: Origin) -> Id {
        let qualified = format!("{}-{name}", self.site().name);
        self.draft
            .config
            .declare(module, &[name, &qualified], block, origin)
    }

    /// A `name` that no other declaration in `module` has.
    fn free_name(&self, module: &str, wanted: &str) -> String {
        let is_taken = |name: &str| {
            let mut others = self
                .draft
                .config
                .declarations
                .iter()
                .filter(|it| it.module == module);
            others.any(|it| {
                it.block
                    .get("name")
                    .is_some_and(|it| it.value == name.into())
            })
        };
        match is_taken(wanted) {
            true => free_name(&format!("{}-{wanted}", self.site().name), is_taken),
            false => free_name(wanted, is_taken),
        }
    }

    fn own_cluster(&mut self) {
        let site = self.site();
        let is_taken = |name: &str| site.items.iter().any(|it| it.object.name() == name);
        // Should two sites be one Argo CD after all, roots of one name would prune each other.
        let wanted = match self.sites {
            [_] => "bootstrap".to_owned(),
            _ => format!("bootstrap-{}", site.name),
        };
        let root = (site.root.as_ref())
            .map_or_else(|| free_name(&wanted, is_taken), |it| it.name().to_owned());
        let install = self.items().find_map(|(index, item)| match &item.role {
            Role::Argocd(release) => Some((index, &item.object, release)),
            _ => None,
        });
        let origin = install.map(|(_, it, _)| it).or(site.root.as_ref());
        let origin = origin.map_or(Origin::NONE, |it| it.value.origin);
        let argocd = argocd::argocd(site, &root, install.map(|(_, a, b)| (a, b)), self.target);
        let mut block = Block::new("cluster").with("name", &site.name);
        block.set_at("argocd", argocd, origin);
        let id = self.add_cluster(None, &site.name, block);
        if let Some(root) = &site.root {
            self.expect(id, None, &root.value, Form::Root);
        }
        if let Some((index, application, release)) = install {
            self.expect(
                id,
                Some(index),
                &application.value,
                Form::Release(release.clone().into()),
            );
        }
        self.draft.roots.push((root, None));
    }

    fn add_cluster(&mut self, address: Option<&str>, name: &str, mut block: Block) -> Id {
        // Without this the cluster would get a new project of its own.
        let project = Block::new("project")
            .with("name", "default")
            .with("external", true);
        block.set("project", project);
        let id = self.declare("clusters", name, block, Origin::NONE);
        self.clusters
            .insert((self.site, address.map(str::to_owned)), id);
        id
    }

    /// The cluster that `application` deploys to, which is declared on its first use.
    fn cluster(&mut self, application: &Value) -> Id {
        let address = remote(application);
        if let Some(id) = self.clusters.get(&(self.site, address.map(str::to_owned))) {
            return *id;
        }
        let address = address.unwrap_or_default();
        let host = address
            .split_once("://")
            .map(|(_, rest)| rest.split([':', '/']).next());
        let name = self.free_name("clusters", host.flatten().unwrap_or(address));
        let hub = &self.draft.config.declarations[self.clusters[&(self.site, None)]];
        let mut block = Block::new("cluster").with("name", &name);
        block.set("managed_by", Expr::code(format!("{}()", hub.function)));
        if host.is_some() {
            block.set("server", address);
            block.set("auth", Expr::code("Auth::External"));
            block.set("destination_by", Expr::code("Destination::Server"));
        } else if name != address {
            block.set("argocd_name", address);
        }
        self.add_cluster(Some(address), &name, block)
    }

    fn projects(&mut self) {
        for (index, item) in self.items().filter(|(_, it)| it.object.kind() == PROJECT) {
            let (name, project) = (item.object.name(), self.widened(&item.object));
            let id = self.projects.get(name).copied().unwrap_or_else(|| {
                let mut block = Block::new("project").with("name", name);
                block.set("clusters", Expr::List(Vec::new()));
                project::project_fields(&mut block, &project);
                self.declare("projects", name, block, project.origin)
            });
            self.projects.insert(name.to_owned(), id);
            let destinations = project["spec"]["destinations"].items().iter();
            let is_plain = |it: &Value| remote(it).is_none_or(|it| !it.contains(['*', '!', '?']));
            let applications =
                destinations.map(|it| object! { "spec": object! { "destination": it } });
            let mut clusters: Vec<_> = applications
                .filter(is_plain)
                .map(|it| self.cluster(&it))
                .collect();
            if clusters.is_empty() {
                clusters.push(self.cluster(&Value::NULL));
            }
            clusters.sort();
            clusters.dedup();
            for cluster in clusters {
                let call = self.draft.config.call(cluster);
                self.block(id).push("clusters", call, Origin::NONE);
            }
            self.expect(id, Some(index), &project, Form::Project);
        }
    }

    /// `project`, also allowing the repositories that its releases now come from.
    fn widened(&self, project: &Object) -> Value {
        let mut value = project.value.clone();
        for (application, release) in self.items().flat_map(|(_, item)| item.releases()) {
            for url in release.new_repositories(self.target) {
                if application["spec"]["project"] == project.name()
                    && !Project::new(&value).permits_source(url)
                {
                    let sources = value.entry("spec").entry("sourceRepos");
                    sources.items_mut().push(url.into());
                }
            }
        }
        value
    }

    /// Adds where `application` runs, and in which project.
    fn place(&mut self, block: &mut Block, application: &Value) {
        let cluster = self.cluster(application);
        block.set("clusters", vec![self.draft.config.call(cluster)]);
        let (spec, name) = (&application["spec"], &application["metadata"]["name"]);
        if !block.take("namespace", &spec["destination"]["namespace"]) {
            block.set_at("namespace", Expr::code("unset"), spec["destination"].origin);
        }
        let is_derived = block
            .get("name")
            .is_some_and(|it| it.value == name.text().into());
        if !is_derived || remote(application).is_some() {
            block.take("app_name", name);
        }
        if let Some(id) = self.project(&spec["project"]) {
            block.set_at(
                "project",
                self.draft.config.call(id),
                spec["project"].origin,
            );
        }
    }

    /// The project of that name, unless it is `default`. One that was not converted is external.
    fn project(&mut self, name: &Value) -> Option<Id> {
        if ["", "default"].contains(&name.text()) {
            return None;
        }
        let id = self.projects.get(name.text()).copied().unwrap_or_else(|| {
            let block = Block::new("project")
                .with("name", name.text())
                .with("external", true);
            self.declare("projects", name.text(), block, name.origin)
        });
        self.projects.insert(name.text().to_owned(), id);
        Some(id)
    }

    fn workloads(&mut self) {
        for (index, item) in self.items() {
            if let Role::Controller(release) = &item.role {
                self.controller(index, &item.object, release);
            }
        }
        for (index, item) in self.items() {
            match (&item.role, item.object.kind()) {
                (Role::Pools(pools), _) => self.pools(index, &item.object, pools),
                (Role::Set(typed), _) => self.set(index, &item.object, Some(typed)),
                (Role::Plain, APPLICATION_SET) => self.set(index, &item.object, None),
                (Role::Plain, kind) if kind != PROJECT => {
                    let (application, is_empty) = self.remainder(&item.object);
                    let id = self.app(&application, Some(index));
                    let doc = match is_empty {
                        true => EMPTY_PARENT,
                        false if application != item.object.value => PARENT,
                        false => "",
                    };
                    self.draft.config.declarations[id].doc = doc.to_owned();
                    self.draft.emptied.extend((!doc.is_empty()).then_some(id));
                }
                _ => {}
            }
        }
        self.root_remainder();
    }

    /// `application` without the converted objects that it syncs, and whether none is left.
    fn remainder(&mut self, application: &Object) -> (Value, bool) {
        let Some(parent) = self.site().parent(application.name()) else {
            return (application.value.clone(), false);
        };
        let remainder = Remainder::of(self.site(), parent, self.target);
        self.draft
            .config
            .data
            .extend(remainder.files.iter().cloned());
        let is_untouched = remainder.sources == sources(&application.value);
        match is_untouched {
            true => (application.value.clone(), false),
            false => (
                with_sources(&application.value, &remainder.sources),
                remainder.is_empty,
            ),
        }
    }

    fn root_remainder(&mut self) {
        let Some(root) = &self.site().root else {
            return;
        };
        let (mut application, is_empty) = self.remainder(root);
        if is_empty {
            return;
        }
        let is_taken = |name: &str| self.site().items.iter().any(|it| it.object.name() == name);
        let name = free_name(&format!("{}-resources", root.name()), is_taken);
        *application.entry("metadata") = object! { "name": &name };
        // A release is named after its Application.
        let mut all = sources(&application).to_vec();
        for source in &mut all {
            let is_chart = self.repo.source(source).tool() == Some(Tool::Helm);
            if is_chart && source["helm"]["releaseName"].text().is_empty() {
                source.entry("helm").set("releaseName", root.name());
            }
        }
        let application = with_sources(&application, &all);
        let id = self.app(&application, None);
        self.draft.config.declarations[id].doc =
            format!("What else `{}` synced from its old folder.", root.name());
        self.draft.emptied.push(id);
        self.draft.roots[self.site].1 = Some(name);
    }

    fn app(&mut self, application: &Value, item: Option<usize>) -> Id {
        let metadata = &application["metadata"];
        let name = free_name(metadata["name"].text(), |_| false);
        let mut block = Block::new("app");
        block.set_at("name", &name, metadata["name"].origin);
        self.place(&mut block, application);
        if !["", &self.site().namespace].contains(&metadata["namespace"].text()) {
            block.take("app_namespace", &metadata["namespace"]);
        }
        app::add_sources(&mut block, application, &name, self.target, self.repo);
        app::delivery(&mut block, application, Defaults::App);
        let id = self.declare("apps", &name, block, application.origin);
        self.expect(id, item, application, Form::Same);
        id
    }

    fn health_checks(&mut self) {
        let site = self.site();
        for check in &site.settings.checks {
            let has_it = |other: &Site| other.settings.checks.contains(check);
            if self.sites[..self.site].iter().any(has_it) {
                continue;
            }
            let id = argocd::health_check(&mut self.draft.config, check);
            if !self.sites.iter().all(has_it) {
                for index in (0..self.sites.len()).filter(|index| has_it(&self.sites[*index])) {
                    let call = self.draft.config.call(self.clusters[&(index, None)]);
                    self.block(id).push("clusters", call, Origin::NONE);
                }
            }
        }
    }
}

const PARENT: &str = "It leaves out the objects of its folder that this config now declares. Once \
                      their files are deleted, it no longer needs to.";
const EMPTY_PARENT: &str = "All that it synced is now declared in this config. Once the cut-over \
                            is done, remove it, and then its folder.";
