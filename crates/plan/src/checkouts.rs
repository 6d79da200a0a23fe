//! The repository that holds the config, as Argo CD will see it once `manifests/` is committed.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use argosmith_argocd::{
    Checkout, Content, Entry, Instance, Kind, Overlay, Reader, Rendering, Repositories, Repository,
    Source, Via,
};
use argosmith_model::Str;

use crate::Plan;
use crate::clusters::PlannedInstance;
use crate::handover::OBJECTS_FACT;

/// The checkout of each Argo CD.
#[derive(Default)]
pub(crate) struct Checkouts(HashMap<Str, Arc<Checkout>>);

impl Checkouts {
    /// With the files that `plan` has generated so far.
    pub fn of(plan: &Plan) -> Checkouts {
        let mut generated = Overlay::default();
        for file in &plan.outputs {
            let content = match &file.content {
                crate::Content::Yaml(documents) => Content::Documents(documents.clone()),
                crate::Content::Text(text) => text.as_str().into(),
            };
            generated.insert(format!("manifests/{}", file.path), content);
        }
        let (generated, mut by_folder) = (Arc::new(generated), HashMap::new());
        let of_instance = |instance: &Arc<PlannedInstance>| {
            let checkout = by_folder.entry(instance.folder.clone()).or_insert_with(|| {
                let (instance, workspace) = (instance.clone(), plan.files.clone());
                let repository = FromTheTop {
                    instance: instance.clone(),
                    workspace,
                    generated: generated.clone(),
                };
                let checkout = Checkout::new(Arc::new(repository));
                Arc::new(checkout.naming(move |path| instance.local_path(path)))
            });
            (instance.name.clone(), checkout.clone())
        };
        Checkouts(plan.instances.values().map(of_instance).collect())
    }
}

impl Repositories for Checkouts {
    fn find(&self, instance: &Instance, url: &str, revision: &str) -> Option<&Checkout> {
        Repositories::find(&**self.0.get(&instance.name)?, instance, url, revision)
    }
}

/// Reads the sources of each Application. Runs once all that they can name has been generated.
pub(crate) fn read_sources(plan: &mut Plan) {
    plan.checkouts = Checkouts::of(plan);
    // What a root syncs is what lowering has made.
    let applications = plan.deployment.applications.iter_mut();
    let below_roots = applications.filter(|one| one.via != Via::Bootstrap);
    Reader::new(&plan.checkouts, None).read_sources(below_roots);
    // The first source is the app's generated folder, which may hold its `objects` already.
    for app in plan.apps.apps.iter().filter(|app| !app.rendered.is_empty()) {
        let sources = &mut plan.deployment.applications[app.application].sources;
        if let Some(folder) = sources.first_mut() {
            let cause = "it is rendered after the build";
            folder.rendering = Some(Rendering::Unavailable(cause.into()));
        }
    }
    let has_objects =
        |(_, source): (_, &Source)| !source.manifests().is_empty() || source.rendering.is_some();
    if plan.deployment.sources().any(has_objects) {
        plan.fact(OBJECTS_FACT, &true);
    }
}

/// The workspace and its surroundings, by paths from the repository's top.
struct FromTheTop {
    instance: Arc<PlannedInstance>,
    workspace: Arc<dyn Repository>,
    generated: Arc<Overlay>,
}

/// Who can answer for a path of the workspace.
enum Keeper {
    Workspace,
    /// The plan. To look at the last run's files would make each build depend on the one before.
    Generated,
    /// The plan, for what it knows: `generate` renders the rest after the build.
    Rendered,
    /// Nobody, for a folder that holds `target/` or generated folders.
    Nobody,
}

impl FromTheTop {
    fn place(&self, path: &str) -> (String, Keeper) {
        let local = self.instance.local_path(path);
        let mut parts = local.split('/');
        let keeper = match (parts.next(), parts.next(), parts.next()) {
            (Some("manifests"), _, Some("rendered")) => Keeper::Rendered,
            (Some("manifests"), _, below) => match (self.generated.kind(&local), below) {
                (Some(Kind::Folder), None) => Keeper::Nobody,
                (Some(_), _) => Keeper::Generated,
                (None, _) => Keeper::Workspace,
            },
            _ if local.split('/').all(|part| matches!(part, "." | "..")) => Keeper::Nobody,
            _ => Keeper::Workspace,
        };
        (local, keeper)
    }
}

impl Repository for FromTheTop {
    fn kind(&self, path: &str) -> Option<Kind> {
        match self.place(path) {
            (local, Keeper::Workspace) => self.workspace.kind(&local),
            (local, Keeper::Generated) => self.generated.kind(&local),
            (local, Keeper::Rendered) => self.generated.kind(&local).or(Some(Kind::Folder)),
            (_, Keeper::Nobody) => Some(Kind::Folder),
        }
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>, String> {
        match self.place(folder) {
            (local, Keeper::Workspace) => self.workspace.list(&local),
            (local, Keeper::Rendered) if self.generated.kind(&local).is_none() => {
                Err(format!("{local} is rendered after the build"))
            }
            (local, Keeper::Generated | Keeper::Rendered) => self.generated.list(&local),
            (local, Keeper::Nobody) => Err(format!("the build does not look into {local}")),
        }
    }

    fn read(&self, path: &str) -> io::Result<Content> {
        match self.place(path) {
            (local, Keeper::Workspace) => self.workspace.read(&local),
            (local, _) => self.generated.read(&local),
        }
    }
}
