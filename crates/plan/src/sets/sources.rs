//! Looks up in the checkout the folders and files that Applications name.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use argosmith_argocd::glob::{Glob, fixed_folder};
use argosmith_argocd::same_repo;
use argosmith_model::{RepoPath, Value, nearest};

use super::checkout::Checkout;
use super::{kustomization, manifests};
use crate::apps::{KUSTOMIZATION_FILES, join};
use crate::install::Instance;
use crate::{Application, Plan, Problem, Via};

const RULE: &str = "missing-source-file";

/// The sources of an Application. `sources` overrides `source`.
pub fn sources(application: &Value) -> &[Value] {
    let spec = &application["spec"];
    match (spec["sources"].items(), spec.get("source")) {
        ([], Some(source)) if source.is_map() => std::slice::from_ref(source),
        (sources, _) => sources,
    }
}

/// Whether this is the repository that holds the config, at the revision that is checked out.
///
/// `HEAD` is taken to be the branch that Argo CD follows.
pub fn is_own_repo(instance: &Instance, repo: &str, revision: &str) -> bool {
    (matches!(revision, "" | "HEAD") || instance.revision == revision)
        && same_repo(repo, instance.repo.text())
}

fn is_own(instance: &Instance, source: &Value) -> bool {
    source["chart"].text().is_empty()
        && is_own_repo(
            instance,
            source["repoURL"].text(),
            source["targetRevision"].text(),
        )
}

/// The source that holds a value file, the folder that its name starts at, and that name.
fn value_file<'a>(
    application: &'a Application,
    source: &'a Value,
    file: &'a Value,
) -> Option<(&'a Value, &'a str, &'a str)> {
    let by_ref = file.text().strip_prefix('$');
    let (holder, folder, name) = match by_ref.and_then(|rest| rest.split_once('/')) {
        Some((reference, name)) => {
            let mut all = sources(&application.object).iter();
            (all.find(|other| other["ref"] == reference)?, "", name)
        }
        None if file.text().starts_with('/') => (source, "", file.text()),
        None => (source, source["path"].text(), file.text()),
    };
    // Argo CD expands variables and fetches URLs.
    (!name.is_empty() && !name.contains('$') && !name.contains("://"))
        .then_some((holder, folder, name))
}

/// Where a value file is in the checkout, if it is in this repository.
pub(crate) fn own_value_file(
    application: &Application,
    source: &Value,
    file: &Value,
) -> Option<String> {
    let (holder, folder, name) = value_file(application, source, file)?;
    let path = join(folder, name).filter(|_| is_own(&application.instance, holder))?;
    Some(application.instance.local_path(&path))
}

pub(super) fn check(plan: &mut Plan) {
    let mut reader = Reader {
        plan,
        checkout: Checkout::new(plan),
        folders: HashMap::new(),
        problems: Vec::new(),
    };
    let mut found: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (index, application) in plan.applications.iter().enumerate() {
        if application.via == Via::Bootstrap {
            continue;
        }
        for source in sources(&application.object) {
            let has_folder =
                !source["path"].text().is_empty() && is_own(&application.instance, source);
            if has_folder && let Some(objects) = reader.folder(application, source) {
                found.entry(index).or_default().push(objects);
            }
            if source["helm"]["ignoreMissingValueFiles"] != true {
                for file in source["helm"]["valueFiles"].items() {
                    reader.value_file(application, source, file);
                }
            }
        }
    }
    let problems = reader.problems;
    plan.problems.extend(problems);
    plan.sets.manifests = found;
}

struct Reader<'a> {
    plan: &'a Plan,
    checkout: Checkout<'a>,
    /// The objects of each folder and `directory` block, so that many clusters share one reading.
    folders: HashMap<(String, String), manifests::Folder>,
    problems: Vec<Problem>,
}

impl Reader<'_> {
    fn report(
        &mut self,
        application: &Application,
        at: &Value,
        message: String,
        help: impl Into<String>,
    ) {
        let message = format!("{message}, so Argo CD would have no manifests to sync");
        self.problems.push(Problem::new(
            RULE,
            &application.owner,
            at.origin,
            message,
            help,
        ));
    }

    /// Checks a source's `path`, and gives its objects if they are plain manifests.
    fn folder(&mut self, application: &Application, source: &Value) -> Option<Arc<[Value]>> {
        let at = &source["path"];
        let path = join("", at.text()).filter(|_| !at.text().starts_with('/'))?;
        let folder = application.instance.local_path(&path);
        let files = self.checkout.files(&folder)?;
        if files.is_empty() {
            let help = self.advice(
                &folder,
                "create it with a file in it, since Git keeps no empty folder",
            );
            self.report(
                application,
                at,
                format!("the repository has no folder {}", at.text()),
                help,
            );
            return None;
        }
        let has = |name: &str| files.iter().any(|file| file == name);
        let kustomization = KUSTOMIZATION_FILES.into_iter().find(|name| has(name));
        let is_chart = has("Chart.yaml");
        for (tool, is_there, file) in [
            ("helm", is_chart, "Chart.yaml"),
            ("kustomize", kustomization.is_some(), "kustomization.yaml"),
        ] {
            if !source[tool].is_null() && !is_there {
                self.report(
                    application,
                    at,
                    format!("{} has no {file}", at.text()),
                    "add the file, or use another kind of source",
                );
            }
        }
        let explicit = ["helm", "plugin", "kustomize", "directory"]
            .into_iter()
            .find(|tool| !source[*tool].is_null());
        let kustomization = match explicit {
            Some("directory") => None,
            Some("kustomize") => Some(kustomization?),
            None if !is_chart => kustomization,
            _ => return None,
        };
        let read = self
            .folders
            .entry((folder.clone(), source["directory"].to_string()));
        let read = read.or_insert_with(|| match kustomization {
            Some(file) => {
                kustomization::read(self.plan, &mut self.checkout, &folder, file, at.origin)
            }
            None => manifests::read(self.plan, &self.checkout, &folder, &files, source),
        });
        for (rule, origin, message, help) in &read.faults {
            self.problems.push(Problem::new(
                rule,
                &application.owner,
                origin.or(at.origin),
                message,
                help,
            ));
        }
        Some(read.objects.clone())
    }

    fn value_file(&mut self, application: &Application, source: &Value, file: &Value) {
        let instance = &application.instance;
        let Some((holder, folder, name)) = value_file(application, source, file) else {
            return;
        };
        let Some(path) = join(folder, name) else {
            let help = "a file of another repository is named as `$name/path`, with a source whose `ref` is that name";
            return self.report(
                application,
                file,
                format!("the value file {} is outside its repository", file.text()),
                help,
            );
        };
        if !is_own(instance, holder) {
            return;
        }
        let local = instance.local_path(&path);
        let exists = match local.contains(['*', '?', '[']) {
            true => {
                let (glob, fixed) = (Glob::doublestar(&local), fixed_folder(&local));
                let files = self.checkout.files(&RepoPath::join([fixed]));
                files.is_none_or(|files| {
                    files
                        .iter()
                        .any(|file| glob.matches(&format!("{fixed}/{file}")))
                })
            }
            false => self.checkout.has_file(&local),
        };
        if !exists {
            let start = if folder.is_empty() {
                "the repository's root"
            } else {
                "the chart's folder"
            };
            let help = self.advice(
                &local,
                &format!("create it, or correct the path, which starts at {start}"),
            );
            self.report(
                application,
                file,
                format!("the repository has no value file {path}"),
                help,
            );
        }
    }

    /// Suggests a neighbour of the missing `path`, or else gives `otherwise`.
    fn advice(&self, path: &str, otherwise: &str) -> String {
        let near = path.rsplit_once('/').and_then(|(parent, name)| {
            let entries = self.plan.files.list(parent).ok()?;
            nearest(name, entries.iter().map(|entry| entry.name.as_str()))
                .filter(|near| *near != name)
                .map(str::to_owned)
        });
        near.map_or_else(
            || otherwise.to_owned(),
            |near| format!("did you mean `{near}`?"),
        )
    }
}
