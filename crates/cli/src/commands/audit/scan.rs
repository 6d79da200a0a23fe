//! Every Application, set and project that a repository's files hold, live or not.

use std::collections::HashSet;
use std::sync::Arc;

use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::{
    Application, Checkout, File, KUSTOMIZATION_FILES, Manifest, Prediction, Reader, Via,
    is_manifest_name,
};
use argosmith_model::{Origin, RepoPath, Value, object};
use argosmith_plan::is_placeholder;
use argosmith_plan::settings::CONFIG_MAPS;

use super::by_hand::syncs;
use super::settings;
use crate::repository::is_among;

/// Why the objects of a file are not known, unless an Application leads to them.
const CHART: &str = "only Helm can make the Argo CD objects in it, and no Application that was read has this chart; if you install it, add `--render` and its folder as a `--root`";
const TEMPLATE: &str = "another tool makes or fills in the Argo CD objects in it";
const SETTINGS: &str = "another tool fills in what it says of Argo CD's settings";
const UNREADABLE: &str = "it seems to hold Argo CD objects, and cannot be read as manifests";
const UNPREDICTED: &str = "only Kustomize can make the Argo CD objects in it, and no Application that was read has this folder; add `--render`";

#[derive(Default)]
pub struct Scan {
    /// Each with the file that holds or makes it.
    pub objects: Vec<(String, Value)>,
    /// The settings of Argo CD's in each file that has some.
    pub settings: Vec<(String, Vec<Value>)>,
    /// The files that are meant to hold objects or settings, are no template, and are not YAML.
    pub broken: Vec<Arc<File>>,
    /// The files that hold more objects, each with why those cannot be had.
    pub closed: Vec<(String, &'static str)>,
}

pub fn scan(checkout: &Checkout) -> Result<Scan, String> {
    let (mut scan, entries) = (Scan::default(), checkout.walk(".")?);
    let paths = || entries.iter().map(|entry| entry.name.as_str());
    let kustomized = scan.add_kustomized(checkout, paths());
    let names = CONFIG_MAPS.map(|name| format!("name: {name}"));
    let manifests = paths().filter(|path| is_manifest_name(path));
    for file in manifests.filter_map(|path| checkout.file(path)) {
        let is_meant = may_hold_some(&file) || names.iter().any(|it| file.mentions(it));
        if is_meant && file.documents().is_err() {
            match file.text().is_ok_and(|text| !is_placeholder(text)) {
                true => scan.broken.push(file.clone()),
                false if may_hold_some(&file) => {}
                false => scan.closed.push((file.path.clone(), SETTINGS)),
            }
        }
        let found = settings::in_file(checkout, &file);
        (scan.settings).extend((!found.is_empty()).then(|| (file.path.clone(), found)));
    }
    for path in paths().filter(|path| !kustomized.contains(*path)) {
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_template = "tf tofu tftpl tpl tmpl gotmpl j2 jsonnet libsonnet cue"
            .split(' ')
            .any(|it| it == ending);
        let file = (is_template || is_manifest_name(path)).then(|| checkout.file(path));
        let Some(file) = file.flatten().filter(|file| may_hold_some(file)) else {
            continue;
        };
        if let Some(chart) = chart_of(checkout, path) {
            scan.closed.push((chart, CHART));
        } else if is_template {
            scan.closed.push((path.into(), TEMPLATE));
        } else {
            let manifest = Manifest::new(file, Origin::NONE);
            if !manifest.problems().is_empty() {
                scan.closed.push((path.into(), UNREADABLE));
            }
            manifest.objects().iter().for_each(|it| scan.add(it, path));
        }
    }
    Ok(scan)
}

impl Scan {
    /// Keeps only the objects that are among `paths`, and gives the others.
    pub fn narrow(&mut self, paths: &[String]) -> Vec<Value> {
        self.closed.retain(|(file, _)| is_among(paths, file));
        self.broken.retain(|file| is_among(paths, &file.path));
        let others = self
            .objects
            .extract_if(.., |(file, _)| !is_among(paths, file));
        others.map(|(_, object)| object).collect()
    }

    /// Takes what a tool has `made` of `folder`, if anything, for all that is in it.
    pub fn replace(&mut self, folder: &str, made: &[Value]) {
        if made.is_empty() {
            return;
        }
        (self.objects).retain(|(file, _)| !RepoPath::is_within(file, folder));
        (self.closed).retain(|(file, _)| !RepoPath::is_within(file, folder));
        // An Application that syncs the folder leads to all others.
        match made.iter().find(|it| syncs(it, folder)) {
            Some(own) => self.add(own, folder),
            None => made.iter().for_each(|object| self.add(object, folder)),
        }
    }

    /// Adds an object that is in the file `path`, or that it makes.
    fn add(&mut self, object: &Value, path: &str) {
        if argocd_kind(object).is_none() {
            return;
        }
        match is_unfinished(object) {
            true => self.closed.push((path.into(), TEMPLATE)),
            false => self.objects.push((path.into(), object.clone())),
        }
    }

    /// Adds what the outermost kustomizations make, and returns the files that any of them reads.
    /// On its own, such a file may be only a patch, or lack one.
    fn add_kustomized<'a>(
        &mut self,
        checkout: &Checkout,
        paths: impl Iterator<Item = &'a str>,
    ) -> HashSet<String> {
        let paths = paths.filter(|path| KUSTOMIZATION_FILES.contains(&RepoPath::name(path)));
        let mut applied =
            Vec::from_iter(paths.map(|it| applied(RepoPath::parent(it), Origin::NONE)));
        Reader::new(checkout, None).read_sources(&mut applied);
        let (mut read, mut made) = (HashSet::new(), Vec::new());
        for source in applied.iter().flat_map(|it| &it.sources) {
            read.extend(source.inputs().map(|file| file.path.clone()));
            if source.inputs().any(|file| may_hold_some(file)) {
                made.push(Prediction::of(source));
            }
        }
        let inner = made.iter().flat_map(|it| it.kustomizations.iter().skip(1));
        let inner = HashSet::<_>::from_iter(inner);
        for prediction in &made {
            let top = prediction.kustomizations.first();
            let Some(top) = top.filter(|top| !inner.contains(top)) else {
                continue;
            };
            for predicted in &prediction.objects {
                if predicted.doubt.is_none() {
                    self.add(&predicted.object, top);
                } else if argocd_kind(&predicted.object).is_some() {
                    self.closed.push((top.clone(), UNPREDICTED));
                }
            }
        }
        read
    }
}

/// The Application that stands for a person who applies or installs `folder`.
pub fn applied(folder: &str, origin: Origin) -> Application {
    let instance = Arc::new(argosmith_argocd::Instance {
        repo: ".".into(),
        ..Default::default()
    });
    let source = object! { "repoURL": ".", "path": folder }.at(origin);
    let object = object! {
        "metadata": object! { "name": "root" },
        "spec": object! { "source": source, "destination": object! { "namespace": "argocd" } },
    };
    Application::new(instance, object, Via::Bootstrap)
}

fn may_hold_some(file: &File) -> bool {
    let says = |word| {
        let is_live = |line: &str| line.contains(word) && !line.trim_start().starts_with('#');
        file.mentions(word) && file.text().is_ok_and(|text| text.lines().any(is_live))
    };
    // The last two are Terraform's resources, and the chart that makes nothing else.
    says("argoproj.io/v1alpha1") && (says("Application") || says("AppProject"))
        || says("\"argocd_application")
        || says("argocd-apps") && RepoPath::name(&file.path) == "Chart.yaml"
}

/// Whether it waits for `envsubst`, Terraform or the like.
fn is_unfinished(object: &Value) -> bool {
    let (metadata, spec) = (&object["metadata"], &object["spec"]);
    let of_sources = argosmith_argocd::sources(object).iter();
    let of_sources = of_sources.flat_map(|it| [&it["repoURL"], &it["path"], &it["targetRevision"]]);
    let own = [&metadata["name"], &metadata["namespace"], &spec["project"]];
    let places = spec["destination"].entries().iter().map(|(_, it)| it);
    (own.into_iter().chain(places).chain(of_sources)).any(|it| {
        it.is_map()
            || is_placeholder(it.text())
            || it.text().contains(['$', '<']) && !it.text().starts_with(['<', '>'])
    })
}

/// The Chart.yaml of the chart that has the file among its templates or values, or is that file.
fn chart_of(checkout: &Checkout, path: &str) -> Option<String> {
    let above = path.match_indices("templates/").map(|(at, _)| &path[..at]);
    let beside = (RepoPath::name(path).starts_with("values")
        || RepoPath::name(path) == "Chart.yaml")
        .then(|| RepoPath::parent(path));
    let mut charts = above
        .chain(beside)
        .map(|it| RepoPath::join([it, "Chart.yaml"]));
    charts.find(|chart| checkout.file(chart).is_some())
}
