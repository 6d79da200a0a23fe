//! The process in isolation: it starts the control plane, and plays each script on it.

mod absent;
mod changes;
mod settings;
mod settle;
mod standing;

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow};
use argosmith_lab::door::{self, Door};
use argosmith_lab::session::Inside;
use argosmith_lab::tools::run as run_program;
use argosmith_lab::{Api, ArgoCd, ArgoCdOptions, Chart, Charts, Cluster, Lab, Lens, Mount, text};
use serde_json::{Value, json};

use self::absent::Absent;
use super::script::{Access, Act, Event, Key, Played, Script, Supplies};

/// Those of Kubernetes' controllers that need no node, and that change what Argo CD sees.
const CONTROLLERS: [&str; 3] = ["clusterrole-aggregation", "pvc-protection", "pv-protection"];
const ARGOPROJ: &str = "/apis/argoproj.io/v1alpha1";

pub fn run() -> Result<()> {
    let line = Inside::join()?;
    if let Err(error) = serve(&line) {
        line.send(&Event::Broke(format!("{error:#}")));
    }
    Ok(())
}

fn serve(line: &Inside) -> Result<()> {
    let folder = env::current_dir()?;
    let lab = Lab::start(&folder, &folder.join("bin"))?;
    while let Some(script) = line.receive::<Script>()? {
        mount(&lab, &script.supplies)?;
        let mut plane = Plane::start(&lab, &script)?;
        let mut absent = Absent::default();
        let mut played = play(&plane, &mut absent, line)?;
        let Some(port) = script.door else {
            // Ended here, and not by the kernel, its processes count in `time`.
            drop(plane);
            line.send(&Event::Ended(played));
            continue;
        };
        let (_door, access) = plane.open(line, port, &folder)?;
        played.access = Some(access);
        line.send(&Event::Ended(played));
        loop {
            absent.play(&plane, &plane.list("applications")?)?;
            thread::sleep(settle::ROUND * 4);
        }
    }
    Ok(())
}

fn mount(lab: &Lab, supplies: &Supplies) -> Result<()> {
    for url in &supplies.urls {
        lab.mount(url, Mount::Git(supplies.clone.clone(), None))?;
    }
    for (url, archives) in &supplies.charts {
        let mut charts = Vec::new();
        for (path, metadata) in archives {
            let archive = fs::read(path)?;
            charts.push(Chart::new(metadata.clone(), move || archive));
        }
        lab.mount(url, Mount::Charts(Charts::new(charts)))?;
    }
    for (url, path) in &supplies.files {
        lab.mount(url, Mount::File(fs::read(path)?))?;
    }
    Ok(())
}

fn play(plane: &Plane<'_>, absent: &mut Absent, line: &Inside) -> Result<Played> {
    let (acts, mut played) = (&plane.script.acts, Played::default());
    let mut before = None;
    for (index, act) in acts.iter().enumerate() {
        let is_base = index + 1 < acts.len();
        let what = if is_base { "base" } else { "work tree" };
        line.send(&Event::Progress(format!("Syncing the {what}")));
        absent.begin(plane, act)?;
        let progress = |text| line.send(&Event::Progress(text));
        let ending = settle::settle(plane, act, absent, &progress)?;
        played.endings.push(ending);
        match &before {
            None if is_base => before = Some(changes::Objects::read(plane, act)?),
            None => {}
            Some(before) => played.changes = before.changes(plane, act)?,
        }
    }
    Ok(played)
}

/// One Argo CD and its clusters.
struct Plane<'a> {
    script: &'a Script,
    // Fields drop in this order.
    argocd: ArgoCd,
    _lenses: Vec<Lens>,
    /// As in the script.
    clusters: Vec<Cluster>,
}

impl<'a> Plane<'a> {
    fn start(lab: &Lab, script: &'a Script) -> Result<Plane<'a>> {
        let clusters = thread::scope(|scope| {
            let start = |name: &'a String| scope.spawn(move || lab.cluster(name, &CONTROLLERS));
            let starting = Vec::from_iter(script.clusters.iter().map(start));
            let started = starting.into_iter().map(|it| it.join());
            (started.map(|it| it.map_err(|_| anyhow!("a cluster did not start"))?))
                .collect::<Result<Vec<_>>>()
        })?;
        let (own, act) = (clusters.first().zip(script.acts.first())).context("nothing to play")?;
        own.install_crds(&script.crds)?;
        own.api().namespace(&script.namespace)?;
        write_settings(own.api(), &script.namespace, act)?;

        let (mut lenses, mut configs) = (Vec::new(), BTreeMap::new());
        for (server, name) in &script.servers {
            if let Some(cluster) = clusters.iter().find(|it| it.name() == name) {
                let (lens, config) = Lens::standing_in(cluster, server)?;
                lenses.push(lens);
                configs.insert(server.clone(), config);
            }
        }
        let view = settings::View::new(script, configs);
        let lens = Lens::editing(own, &settings::EDITED, move |plural, object| {
            view.edit(plural, object)
        })?;
        let options = ArgoCdOptions {
            namespace: &script.namespace,
            variables: settings::variables(script),
            lens: Some(&lens),
        };
        let argocd = ArgoCd::start(own, options)?;
        lenses.push(lens);
        Ok(Plane {
            script,
            argocd,
            _lenses: lenses,
            clusters,
        })
    }

    fn own(&self) -> &Cluster {
        &self.clusters[0]
    }

    fn api(&self, cluster: &str) -> Option<&Api> {
        let found = self.clusters.iter().find(|it| it.name() == cluster);
        found.map(|it| &**it.api())
    }

    /// The cluster of an Application, which may have left with an earlier act.
    fn cluster_of<'b>(&'b self, act: &'b Act, application: &str) -> &'b str {
        let mut acts = [act].into_iter().chain(&self.script.acts);
        (acts.find_map(|act| act.applications.get(application))).map_or("", String::as_str)
    }

    fn get(&self, cluster: &str, key: &Key) -> Result<Option<(String, Value)>> {
        let found = self.api(cluster).and_then(|api| {
            let path = api.path(&key.group, &key.kind, &key.namespace, &key.name)?;
            Some((api, path))
        });
        let Some((api, path)) = found else {
            return Ok(None);
        };
        Ok(api.get(&path)?.map(|object| (path, object)))
    }

    /// Argo CD's Applications or sets, by qualified name.
    fn list(&self, plural: &str) -> Result<BTreeMap<String, Value>> {
        let list = self.own().api().get(&format!("{ARGOPROJ}/{plural}"))?;
        let Some(Value::Array(items)) = list.map(|mut it| it["items"].take()) else {
            return Ok(BTreeMap::new());
        };
        let named = |it: Value| (qualified_name(&self.script.namespace, &it), it);
        Ok(items.into_iter().map(named).collect())
    }

    /// The path of an Application or a set.
    fn path(plural: &str, object: &Value) -> String {
        let [namespace, name] = ["namespace", "name"].map(|key| text(&object["metadata"][key]));
        format!("{ARGOPROJ}/namespaces/{namespace}/{plural}/{name}")
    }

    /// Patches one. Says whether that was taken.
    fn patch(&self, plural: &str, object: &Value, patch: &Value) -> bool {
        self.own().api().patch(&Plane::path(plural, object), patch)
    }

    /// Makes the act's commit the one that is served.
    fn push(&self, act: &Act) -> Result<()> {
        let Supplies {
            clone, references, ..
        } = &self.script.supplies;
        let git = |arguments: [&str; 3]| {
            let mut git = self.own().command("git");
            run_program(git.current_dir(clone).args(arguments), &[])
        };
        for reference in references.iter().rev() {
            git(["update-ref", reference, &act.commit])?;
            git(["symbolic-ref", "HEAD", reference])?;
        }
        Ok(())
    }

    /// Fails if one of its processes has ended.
    fn check(&self) -> Result<()> {
        self.clusters.iter().try_for_each(Cluster::check)?;
        self.argocd.check()
    }

    fn open(&mut self, line: &Inside, port: u16, folder: &Path) -> Result<(Door, Access)> {
        let (server, has_page) = self.argocd.start_server(&self.clusters[0])?;
        let clusters = Vec::from_iter(&self.clusters);
        let kubeconfig = folder.join("kubeconfig");
        fs::write(&kubeconfig, door::kubeconfig(port, &clusters).to_string())?;
        let access = Access {
            kubeconfig,
            has_page,
        };
        Ok((Door::open(line.door()?, &clusters, server), access))
    }
}

/// Writes argocd-cm, as Argo CD's installer would.
fn write_settings(api: &Api, namespace: &str, act: &Act) -> Result<()> {
    let maps = format!("/api/v1/namespaces/{namespace}/configmaps");
    let metadata = json!({"name": "argocd-cm", "labels": {"app.kubernetes.io/part-of": "argocd"}});
    let settings = json!({"metadata": metadata, "data": act.settings});
    api.create(&maps, &settings)?;
    (api.send("PUT", &format!("{maps}/argocd-cm"), Some(&settings))).map(drop)
}

/// An object's name; `namespace/name` outside Argo CD's `own` namespace.
fn qualified_name(own: &str, object: &Value) -> String {
    match ["namespace", "name"].map(|key| text(&object["metadata"][key])) {
        [namespace, name] if namespace == own => name.into(),
        [namespace, name] => format!("{namespace}/{name}"),
    }
}

fn is_deleted(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}
