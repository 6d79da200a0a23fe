//! What one source of an Application reads and gives (`reposerver/repository/repository.go`).

mod directory;
mod folder;
mod helm;
mod jsonnet;
mod kustomize;
mod manifest;
mod parameters;
mod prediction;
mod release;
mod tool;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use argosmith_model::{RepoPath, Value, nearest};
pub use directory::is_manifest_name;
pub use folder::Folder;
pub use helm::{ValueFiles, chart_files, inline_values};
pub use kustomize::{Kustomization, Kustomized, Part, remote_parts};
pub use manifest::Manifest;
pub use parameters::set_parameter;
pub use prediction::{Predicted, Prediction};
pub use release::{Chart, Doubt, HelmRelease};
pub use tool::{KUSTOMIZATION_FILES, Tool};

use self::helm::Place;
use crate::Problem;
use crate::repository::{Checkout, File};

/// One source of an Application.
#[derive(Clone, Default)]
pub struct Source {
    /// What it says, after any `.argocd-source.yaml`.
    pub spec: Value,
    /// Its `path`, if its repository is at hand.
    pub folder: Option<Arc<Folder>>,
    /// Its Helm `valueFiles`.
    pub value_files: ValueFiles,
    /// The files of its Helm `fileParameters`.
    pub parameter_files: ValueFiles,
    /// What a [`Renderer`](crate::Renderer) made of it.
    pub rendering: Option<Rendering>,
    /// Why Argo CD would refuse what the source itself names.
    own_problems: Vec<Problem>,
}

/// What a tool made of a source.
#[derive(Clone)]
pub enum Rendering {
    /// All of its objects.
    Whole(Arc<[Value]>),
    /// Those that can be told without running the tool.
    Partial(Arc<[Value]>),
    /// Nothing: the tool refuses the source with this message, as it would for Argo CD.
    Refused(String),
    /// Nothing: the tool, a chart or the network is missing here.
    Unavailable(String),
}

/// Why a source may give more objects than are known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// Only this tool can make them.
    NotRendered(Tool),
    /// It is in another repository, or at another revision.
    Elsewhere,
    /// Its files, or the tool's answer, cannot be had, for this cause.
    Unavailable(String),
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Unseen::NotRendered(tool) => write!(f, "only {tool} can make its objects"),
            Unseen::Elsewhere => f.write_str("it is in another repository, or at another revision"),
            Unseen::Unavailable(cause) => f.write_str(cause),
        }
    }
}

impl Source {
    /// Whether it gives objects at all, and is not only there for its `ref`.
    pub fn renders(&self) -> bool {
        self.published_chart().is_some() || !self.spec["path"].text().is_empty()
    }

    /// The name of the chart that it takes from a Helm repository or an OCI registry.
    pub fn published_chart(&self) -> Option<&str> {
        let named = self.spec["chart"].as_str().filter(|name| !name.is_empty());
        let artifact = self.spec["repoURL"].text().strip_prefix("oci://");
        named.or_else(|| artifact?.trim_end_matches('/').rsplit('/').next())
    }

    /// Whether it is a chart that is known to make no class, store or namespace, and nothing of use
    /// outside its own namespace.
    pub fn is_contained(&self) -> bool {
        matches!(
            self.published_chart(),
            Some("argo-cd" | "gha-runner-scale-set" | "gha-runner-scale-set-controller")
        )
    }

    /// Whether only Helm or Kustomize stands between it and its objects.
    pub fn needs_rendering(&self) -> bool {
        matches!(
            self.unseen(),
            Some(Unseen::NotRendered(Tool::Helm | Tool::Kustomize))
        )
    }

    /// What makes its objects, if that can be told.
    pub fn tool(&self) -> Option<Tool> {
        match &self.folder {
            Some(folder) => Some(folder.tool),
            None if self.published_chart().is_some() => Some(Tool::Helm),
            None => Tool::named_by(&self.spec).next(),
        }
    }

    /// Its files of plain manifests.
    pub fn manifests(&self) -> &[Arc<Manifest>] {
        self.folder.as_ref().map_or(&[], |it| &it.manifests)
    }

    /// The objects that a renderer made.
    pub fn rendered(&self) -> &[Value] {
        match &self.rendering {
            Some(Rendering::Whole(objects) | Rendering::Partial(objects)) => objects,
            _ => &[],
        }
    }

    /// The objects that it is known to give. See [`unseen`](Self::unseen) for whether that is all.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        let plain = self.manifests().iter().flat_map(|file| file.objects());
        plain.chain(self.rendered())
    }

    /// Why it may give more than [`objects`](Self::objects).
    pub fn unseen(&self) -> Option<Unseen> {
        match (&self.rendering, &self.folder) {
            (Some(Rendering::Whole(_)), _) => None,
            (Some(Rendering::Refused(cause) | Rendering::Unavailable(cause)), _) => {
                Some(Unseen::Unavailable(cause.clone()))
            }
            (_, Some(folder)) => folder.unseen.clone(),
            _ if self.published_chart().is_some() => Some(Unseen::NotRendered(Tool::Helm)),
            _ => self.renders().then_some(Unseen::Elsewhere),
        }
    }

    /// Why Argo CD would get no objects from it, and so leave its Application as it is.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        let of_folder = self.folder.iter().flat_map(|folder| &folder.problems);
        let of_files = self.manifests().iter().flat_map(|file| file.problems());
        self.own_problems.iter().chain(of_folder).chain(of_files)
    }

    /// Like [`problems`](Self::problems), without parsing a file for it.
    pub fn problems_met(&self) -> impl Iterator<Item = &Problem> {
        let of_folder = self.folder.iter().flat_map(|folder| &folder.problems);
        let of_files = self.manifests().iter().flat_map(|file| file.problems_met());
        self.own_problems.iter().chain(of_folder).chain(of_files)
    }

    /// Every file at hand that its tool would read, apart from plain manifests and value files.
    pub fn inputs(&self) -> impl Iterator<Item = &Arc<File>> {
        let of_folder = self.folder.iter().flat_map(|folder| &folder.inputs);
        of_folder.chain(&self.parameter_files.found)
    }

    /// The file at the top of its chart's folder that has this name.
    pub fn chart_file(&self, name: &str) -> Option<&Arc<File>> {
        let folder = self.folder.as_ref().filter(|it| it.tool == Tool::Helm)?;
        let path = RepoPath::join([folder.path.as_str(), name]);
        folder.inputs.iter().find(|file| file.path == path)
    }

    /// The words that the data of argocd-cm adds to its `kustomize build`.
    pub fn build_options<'a>(
        &self,
        settings: &'a Value,
    ) -> impl Iterator<Item = &'a str> + use<'a> {
        let key = match self.spec["kustomize"]["version"].text() {
            "" => "kustomize.buildOptions".into(),
            version => format!("kustomize.buildOptions.{version}"),
        };
        settings[key.as_str()].text().split_whitespace()
    }

    /// Its value files and then its inline values, merged over `values`. Parameters come later still.
    pub fn values_over(&self, mut values: Value) -> Value {
        let files = self.value_files.found.iter().map(|file| file.value());
        let layers = files.chain(inline_values(&self.spec["helm"]).ok());
        (layers.filter(|layer| !layer.is_null())).for_each(|layer| values.merge(&layer));
        values
    }
}

/// The sources of an Application object. `sources` overrides `source`.
pub fn sources(application: &Value) -> &[Value] {
    let spec = &application["spec"];
    match (spec["sources"].items(), spec.get("source")) {
        ([], Some(source)) if source.is_map() => std::slice::from_ref(source),
        (sources, _) => sources,
    }
}

/// Reads sources. Those that name one folder in one way share a reading.
#[derive(Default)]
pub(crate) struct Sources {
    folders: HashMap<(*const Checkout, String), Arc<Folder>>,
}

impl Sources {
    /// The sources of `application`, whose instance name is given. `at_hand` finds a source's
    /// repository.
    pub(crate) fn read<'a>(
        &mut self,
        application: &Value,
        instance_name: &dyn Fn() -> String,
        at_hand: &dyn Fn(&Value) -> Option<&'a Checkout>,
    ) -> Vec<Source> {
        let all = sources(application);
        let is_lone = application["spec"]["sources"].items().is_empty();
        let referred = |name: &str| {
            let holder = all.iter().find(|other| other["ref"] == name)?;
            Some(Place {
                checkout: at_hand(holder),
                folder: ".",
            })
        };
        let read = |spec: &Value| {
            let mut source = Source {
                spec: match is_lone {
                    true => tool::normalized(spec),
                    false => spec.clone(),
                },
                ..Source::default()
            };
            let is_folder = source.renders() && source.published_chart().is_none();
            let checkout = is_folder.then(|| at_hand(spec)).flatten();
            if let Some(checkout) = checkout {
                self.add_folder(checkout, &mut source, &instance_name());
            }
            let own = Place {
                checkout,
                folder: spec["path"].text(),
            };
            let (helm, problems) = (&source.spec["helm"], &mut source.own_problems);
            let entries = Vec::from_iter(helm["valueFiles"].items());
            let is_lenient = helm["ignoreMissingValueFiles"] == true;
            source.value_files = helm::value_files(&entries, &own, &referred, is_lenient, problems);
            let parameters = helm["fileParameters"].items().iter();
            let entries = Vec::from_iter(parameters.map(|parameter| &parameter["path"]));
            source.parameter_files = helm::value_files(&entries, &own, &referred, false, problems);
            source
        };
        all.iter().map(read).collect()
    }

    fn add_folder(&mut self, checkout: &Checkout, source: &mut Source, instance_name: &str) {
        let path = source.spec["path"].text().to_owned();
        let entries = checkout.list(&RepoPath::join([path.as_str()]));
        let is_there = |name: &String| entries.iter().flatten().any(|entry| entry.name == *name);
        for name in tool::override_names(instance_name)
            .into_iter()
            .filter(is_there)
        {
            let applied = tool::apply_override(checkout, (&path, &name), &mut source.spec);
            source.own_problems.extend(applied.err());
        }
        let spec = &source.spec;
        let tools = Vec::from_iter(Tool::named_by(spec));
        let way = format!("{path}{tools:?}{}{}", spec["directory"], spec["kustomize"]);
        let shared = self.folders.entry((checkout, way));
        let folder = shared.or_insert_with(|| Arc::new(Folder::read(checkout, spec)));
        source.folder = Some(folder.clone());
    }
}

/// Suggests a neighbour of the missing `path`, or else gives `otherwise`.
fn advice(checkout: &Checkout, path: &str, otherwise: &str) -> String {
    let entries = checkout.list(RepoPath::parent(path)).unwrap_or_default();
    let (name, names) = (RepoPath::name(path), entries.iter().map(|it| &*it.name));
    match nearest(name, names).filter(|near| *near != name) {
        Some(near) => format!("did you mean `{near}`?"),
        None => otherwise.into(),
    }
}
