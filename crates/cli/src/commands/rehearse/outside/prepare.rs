//! Writes the script of each Argo CD, from what the repository deploys.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use argosmith_argocd::object::{PROJECT, is_built_in_group};
use argosmith_argocd::{
    Application, Deployment, IN_CLUSTER_SERVER, Instance, Job, Platform, ProblemKind, Reader,
    Renderer, Rendering, Repository, Via,
};
use argosmith_model::{Value, object};
use argosmith_plan::install::{Installation, Installer};
use argosmith_tree::Snapshot;
use serde_json::to_value;

use super::super::script::{Act, Operator, Script, domain};
use super::clone::{self, Rewrites};
use super::given::{self, CRD};
use super::supplies::{Gap, Supplier};
use crate::objects::{self, Clusters};
use crate::project::Evaluation;
use crate::repository::render::{Context, ToolRenderer};
use crate::site;

/// Each API server takes about half a gigabyte.
const MOST_CLUSTERS: usize = 8;

/// What the config says of the fleet.
pub struct Fleet<'a> {
    evaluation: &'a Evaluation,
    pub clusters: Clusters,
    /// The one cluster that is asked for, and that of its Argo CD.
    only: Option<[String; 2]>,
}

/// One Argo CD, ready to be played.
pub struct Prepared {
    /// The cluster that it runs on.
    pub name: String,
    pub installation: Installation,
    pub script: Script,
    /// The Applications and sets that are not rehearsed, by cause.
    pub gaps: BTreeMap<Gap, BTreeSet<String>>,
    /// The kinds that get a CRD without a schema.
    pub schemaless: BTreeSet<String>,
}

/// One version of the repository, read.
struct Version<'a> {
    snapshot: &'a Snapshot,
    tools: ToolRenderer<'a>,
    deployment: Deployment,
    commit: String,
}

/// Renders only for the clusters that are asked for.
struct Choosy<'a>(&'a Fleet<'a>, &'a ToolRenderer<'a>);

impl Renderer for Choosy<'_> {
    fn render(&self, jobs: &[Job<'_>]) -> Vec<Option<Rendering>> {
        let is_wanted = |job: &Job<'_>| self.0.is_wanted(job.application);
        let wanted = jobs.iter().filter(|it| is_wanted(it));
        let wanted = Vec::from_iter(wanted.map(|it| Job { ..*it }));
        let mut made = self.1.render(&wanted).into_iter();
        Vec::from_iter(jobs.iter().map(|it| is_wanted(it).then(|| made.next()?)?))
    }
}

impl<'a> Fleet<'a> {
    pub fn of(evaluation: &'a Evaluation, only: Option<&str>) -> Result<Fleet<'a>> {
        let only = only.map(|it| site::of(evaluation, it)).transpose()?;
        Ok(Fleet {
            evaluation,
            clusters: objects::clusters(evaluation)?,
            only: only.map(|it| [it.cluster, it.manager]),
        })
    }

    pub fn platform(&self, cluster: &str) -> Platform {
        self.clusters
            .platform_of(cluster)
            .cloned()
            .unwrap_or_default()
    }

    fn cluster_of<'b>(&'b self, application: &'b Application) -> &'b str {
        self.clusters.name(application)
    }

    fn is_wanted(&self, application: &Application) -> bool {
        self.only.as_ref().is_none_or(|[cluster, manager]| {
            application.instance.name == **manager
                && [&**cluster, manager, ""].contains(&self.cluster_of(application))
        })
    }

    /// `snapshots` ends with the work tree. Their commits go into `folder`.
    pub fn prepare(&self, snapshots: &[&Snapshot], folder: &Path) -> Result<Vec<Prepared>> {
        let project = &self.evaluation.project;
        let context = Context::new(&project.root, &project.target);
        let declared = |application: &Application| self.clusters.declared(application);
        let (mut versions, mut rewrites) = (Vec::new(), Rewrites::default());
        for snapshot in snapshots {
            self.refuse_too_many(&snapshot.deployment())?;
            let tools = ToolRenderer::new(&context, &snapshot.checkout, &declared)?;
            let deployment = snapshot.rendered_by(Some(&Choosy(self, &tools)));
            for root in roots(&deployment) {
                rewrites.add_url(root.instance.repo.text());
                rewrites.references(&root.instance);
            }
            versions.push(Version {
                snapshot,
                tools,
                deployment,
                commit: String::new(),
            });
        }
        let files = snapshots.iter().map(|it| &**it.checkout.repository());
        let (clone, files) = (
            folder.join("clone"),
            Vec::<&dyn Repository>::from_iter(files),
        );
        for (version, id) in versions
            .iter_mut()
            .zip(clone::write(&clone, &files, &rewrites)?)
        {
            version.commit = id;
        }
        let last = versions.last().into_iter();
        let wanted = last.flat_map(|it| roots(&it.deployment));
        let mut all = Vec::new();
        for root in wanted.filter(|it| self.is_wanted(it)) {
            let mut prepared = self.one(&root.instance.name, &versions, &mut rewrites)?;
            prepared.script.supplies.clone = clone.clone();
            all.push(prepared);
        }
        Ok(all)
    }

    fn refuse_too_many(&self, deployment: &Deployment) -> Result<()> {
        let mut clusters = BTreeMap::<_, BTreeSet<_>>::new();
        for one in deployment
            .applications
            .iter()
            .filter(|it| self.is_wanted(it))
        {
            let of_argocd = clusters.entry(&one.instance.name).or_default();
            of_argocd.insert(self.cluster_of(one));
            ensure!(
                of_argocd.len() <= MOST_CLUSTERS,
                "the Argo CD of {} deploys to more than {MOST_CLUSTERS} clusters, and each takes an \
                 API server: choose one with `--cluster`",
                one.instance.name
            );
        }
        Ok(())
    }

    fn one(
        &self,
        name: &str,
        versions: &[Version<'_>],
        rewrites: &mut Rewrites,
    ) -> Result<Prepared> {
        let installation = site::of(self.evaluation, name)?.argocd;
        let installation = installation.with_context(|| format!("{name} runs no Argo CD"))?;
        let params = installation.params.entries().iter();
        let script = Script {
            namespace: installation.namespace.clone(),
            clusters: vec![name.into()],
            params: params
                .map(|(key, it)| (key.to_string(), it.scalar_text()))
                .collect(),
            ..Script::default()
        };
        let mut prepared = Prepared {
            name: name.into(),
            installation,
            script,
            gaps: BTreeMap::new(),
            schemaless: BTreeSet::new(),
        };
        // The base may lack this Argo CD, or have it somewhere that no merge moves it from.
        let is_it = |it: &&Application| {
            it.instance.name == *name && it.instance.namespace == *prepared.installation.namespace
        };
        let rooted = Vec::from_iter(versions.iter().filter_map(|version| {
            Some((version, &roots(&version.deployment).find(is_it)?.instance))
        }));
        let mut supplier = Supplier::new(&self.evaluation.project.target);
        self.choose(&mut prepared, &rooted, &mut supplier);
        prepared.script.supplies = supplier.supplies;
        let supplies = &mut prepared.script.supplies;
        supplies.urls = supplies.urls.iter().map(|it| rewrites.apply(it)).collect();
        for (_, instance) in rooted.iter().rev() {
            supplies.references.extend(rewrites.references(instance));
        }
        for (version, instance) in &rooted {
            let act = self.act(&mut prepared, version, instance, rewrites)?;
            prepared.script.acts.push(act);
        }
        let (version, instance) = rooted.first().context("no root")?;
        let mut crds = argocd_crds(&prepared.installation, version, instance);
        if crds.is_empty() {
            crds = given::argocd_crds();
            prepared.schemaless.extend(crds.iter().map(defined_kind));
        }
        prepared.script.crds = crds.iter().map(to_value).collect::<Result<_, _>>()?;
        Ok(prepared)
    }

    /// Decides which Applications are rehearsed: those that can be in every version that has them.
    fn choose(
        &self,
        Prepared { script, gaps, .. }: &mut Prepared,
        rooted: &[(&Version<'_>, &Arc<Instance>)],
        supplier: &mut Supplier,
    ) {
        let mut left_out = BTreeSet::new();
        let mut note = |gap, name: String| gaps.entry(gap).or_default().insert(name);
        for (
            Version {
                deployment, tools, ..
            },
            instance,
        ) in rooted
        {
            for one in of(deployment, instance) {
                let name = one.qualified_name();
                let supplied = match deployment.destination(instance, &one.object) {
                    _ if !self.is_wanted(one) => Err(None),
                    None => Err(Some(Gap::beyond(
                        "its destination is no cluster of the fleet",
                    ))),
                    Some(known) => supplier.supply(one, tools).map(|()| known).map_err(Some),
                };
                let known = match supplied {
                    Ok(known) => known,
                    Err(gap) => {
                        gap.map(|gap| note(gap, name.clone()));
                        left_out.insert(name);
                        continue;
                    }
                };
                let (cluster, server) = (
                    self.cluster_of(one),
                    known.argocd.server.trim_end_matches('/'),
                );
                if !script.clusters.iter().any(|it| it == cluster) {
                    script.clusters.push(cluster.into());
                }
                if server != IN_CLUSTER_SERVER {
                    script.servers.insert(server.into(), cluster.into());
                }
                script.rehearsed.insert(name);
            }
            for (set, problem) in deployment.set_problems(ProblemKind::Unknowable) {
                if set.template.instance.name == instance.name {
                    let name = instance.qualified_name(&set.object);
                    note(Gap::beyond(&problem.message), format!("the set {name}"));
                    script.unseen_sets.insert(name);
                }
            }
        }
        for name in left_out {
            let is_noted = gaps.values().any(|names| names.contains(&name));
            if script.rehearsed.remove(&name) && !is_noted {
                let gap = Gap::beyond("it moves to or from another cluster");
                gaps.entry(gap).or_default().insert(name);
            }
        }
    }

    fn act(
        &self,
        prepared: &mut Prepared,
        Version {
            snapshot,
            deployment,
            commit,
            ..
        }: &Version<'_>,
        instance: &Instance,
        rewrites: &Rewrites,
    ) -> Result<Act> {
        let Prepared {
            name,
            script,
            installation,
            schemaless,
            ..
        } = prepared;
        let all = Vec::from_iter(of(deployment, instance));
        let mut given = Vec::new();
        for cluster in script.clusters.clone() {
            let here = all
                .iter()
                .copied()
                .filter(|it| self.cluster_of(it) == cluster);
            let (rehearsed, left_out): (Vec<_>, Vec<_>) =
                here.partition(|it| script.rehearsed.contains(&it.qualified_name()));
            let platform = self.platform(&cluster);
            let has_gaps = !left_out.is_empty() || !script.unseen_sets.is_empty();
            let crds = given::crds(&platform, &rehearsed, has_gaps);
            let kinds = crds.iter().map(defined_kind);
            schemaless.extend(kinds.filter(|it| it != "Placeholder"));
            let mut objects = Vec::from_iter(given::existing(&platform).chain(crds));
            let places = left_out.iter().map(|it| it.namespace());
            objects.extend(places.filter(|it| !it.is_empty()).map(given::namespace));
            learn(script, &cluster, &Vec::from_iter(&objects), None);
            for one in rehearsed {
                learn(script, &cluster, &Vec::from_iter(one.objects()), Some(one));
            }
            given.extend(objects.into_iter().map(|it| (cluster.clone(), it)));
        }
        given.extend(given::secrets(snapshot, name));
        let is_external = matches!(installation.installer, Installer::External);
        let is_synced = |project: &str| {
            let mut projects = deployment.objects_of(PROJECT);
            projects
                .any(|it| it.instance.name == **name && it.object["metadata"]["name"] == project)
        };
        let projects = (all.iter())
            .filter(|it| it.via == Via::Bootstrap || is_external && !is_synced(it.project()))
            .map(|it| it.project());
        let projects = BTreeSet::from_iter(projects).into_iter();
        let own = projects.map(|it| given::project(instance, it));
        let own = own.chain(given::cluster_secrets(deployment, instance));
        given.extend(own.map(|it| (name.clone(), it)));

        let file = |path: &str| snapshot.generated(&format!("{name}/{path}"));
        let bootstrap = file("bootstrap.yaml").and_then(|it| Some(rewrites.apply(it.text().ok()?)));
        let settings = file("install/argocd-cm.yaml").map_or(Value::NULL, |it| it.value());
        let placed = |it: &&Application| (it.qualified_name(), self.cluster_of(it).into());
        let plain = |(cluster, it): (String, Value)| Ok((cluster, to_value(it)?));
        Ok(Act {
            commit: commit.clone(),
            bootstrap: bootstrap.context("cannot read bootstrap.yaml")?,
            settings: to_value(&settings["data"])?,
            is_self_managed: (installation.own_application.iter())
                .any(|it| script.rehearsed.contains(it)),
            applications: all.iter().map(placed).collect(),
            given: given.into_iter().map(plain).collect::<Result<_>>()?,
        })
    }
}

fn roots(deployment: &Deployment) -> impl Iterator<Item = &Application> {
    (deployment.applications.iter()).filter(|it| it.via == Via::Bootstrap)
}

fn of<'a>(
    deployment: &'a Deployment,
    instance: &Instance,
) -> impl Iterator<Item = &'a Application> {
    (deployment.applications.iter()).filter(|it| it.instance.name == instance.name)
}

fn defined_kind(crd: &Value) -> String {
    crd["spec"]["names"]["kind"].text().into()
}

/// Notes the custom kinds and the operators among the objects of `holder`, or of nobody's.
fn learn(script: &mut Script, cluster: &str, objects: &[&Value], holder: Option<&Application>) {
    let is_workload = |it: &&&Value| matches!(it["kind"].text(), "Deployment" | "StatefulSet");
    let workload = holder.zip(objects.iter().find(is_workload));
    for object in objects {
        let key = argosmith_argocd::object::ObjectKey::of(object, "");
        if !is_built_in_group(&key.group) && !key.is_argo_cd() {
            script
                .custom_kinds
                .insert(format!("{}_{}", key.group, key.kind));
        }
        if key.kind != CRD {
            continue;
        }
        if object["spec"]["conversion"]["strategy"] == "Webhook" {
            script.converted.insert(key.name);
        }
        if holder.is_none() || workload.is_some() {
            script.operators.insert(Operator {
                cluster: cluster.into(),
                domain: domain(object["spec"]["group"].text()).into(),
                workload: workload.map(|(holder, it)| holder.key(it).into()),
            });
        }
    }
}

/// Those that its own Application holds, or else those of its chart. None if neither is in reach.
fn argocd_crds(
    installation: &Installation,
    version: &Version<'_>,
    instance: &Arc<Instance>,
) -> Vec<Value> {
    let crds = |application: &Application| {
        let is_wanted = |it: &&Value| {
            it["kind"] == CRD && site::ARGOCD_CRDS.contains(&it["metadata"]["name"].text())
        };
        let found = Vec::from_iter(application.objects().filter(is_wanted).cloned());
        (found.len() == site::ARGOCD_CRDS.len()).then_some(found)
    };
    let of_chart = || {
        let chart = &installation.chart;
        let source = object! { "repoURL": chart.repository.trim_start_matches("oci://"), "chart": "argo-cd", "targetRevision": &chart.version };
        let object = object! { "metadata": object! { "name": "argocd" }, "spec": object! { "source": source } };
        let mut application = Application::new(instance.clone(), object, Via::Root);
        Reader::new(&version.snapshot.checkout, Some(&version.tools))
            .read_sources([&mut application]);
        crds(&application)
    };
    let own = of(&version.deployment, instance).find_map(crds);
    own.or_else(of_chart).unwrap_or_default()
}
