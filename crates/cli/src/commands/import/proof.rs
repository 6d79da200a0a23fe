//! Compares what a config generates with what the repository said.
//!
//! The generated files are read by the same code as the originals, so the comparison holds for
//! what Argo CD will really be given.

use std::collections::BTreeMap;

use argosmith_argocd::object::{APPLICATION, APPLICATION_SET};
use argosmith_argocd::{Manifest, Via};
use argosmith_model::{Origin, RepoPath, Value};

use super::canonical::{self, WAVE};
use super::read::chart::{self, Release};
use super::read::object::Object;
use super::read::repo::Repo;
use super::read::site::Site;
use super::residue;
use super::write::config::Id;

/// What one generated object should be.
pub struct Expectation {
    pub site: usize,
    /// The item of that site that it stands for; none for the root and its remainder.
    pub item: Option<usize>,
    pub declaration: Id,
    pub object: Value,
    pub form: Form,
}

/// Which parts of an object are meant to change.
pub enum Form {
    /// None.
    Same,
    /// Its sources and wave, as long as the same chart gets the same values.
    Release(Box<Release>),
    /// Its source, finalizers and retries.
    Root,
    /// Its wave and finalizer, which make it outlast its Applications.
    Project,
    /// Its generators and template, as long as its pools stay the same.
    PoolSet,
}

/// How a generated object differs from its expectation.
#[derive(Default)]
pub struct Verdict {
    /// By target, the patches that would remove the differences.
    pub patches: Vec<(&'static str, Vec<Value>)>,
    /// Differences that change what runs.
    pub redeploys: Vec<String>,
    /// Differences in how Argo CD treats it.
    pub others: Vec<String>,
    /// How many objects were rendered and compared, or why none could be.
    pub rendered: Option<Result<usize, String>>,
}

/// The objects that one Argo CD's root will be and sync, by kind and name.
pub struct Generated(pub BTreeMap<String, Object>);

impl Generated {
    /// `repo` has the generated files under `manifests`.
    pub fn read(repo: &Repo, manifests: &str, site: &Site) -> Generated {
        let bootstrap = RepoPath::join([manifests, &site.name, "bootstrap.yaml"]);
        let bootstrap = (repo.checkout.file(&bootstrap)).map(|it| Manifest::new(it, Origin::NONE));
        let mut applied = bootstrap.iter().flat_map(Manifest::objects);
        let root = applied.find(|it| it["kind"] == APPLICATION);
        let deployment = root.map(|root| repo.follow(root)).unwrap_or_default();
        // What lies below the root's own children is still in the old files.
        let sets = deployment.sets.iter().filter(|set| set.via == Via::Root);
        let mut parents = Vec::from_iter(sets.map(|set| &set.template.via));
        parents.extend([&Via::Bootstrap, &Via::Root]);
        let applications = deployment
            .applications
            .iter()
            .map(|it| (&it.via, &it.object));
        let all = applications.chain(deployment.objects.iter().map(|it| (&it.via, &it.object)));
        let objects = all
            .filter(|(via, _)| parents.contains(via))
            .map(|(_, it)| Object::new(it));
        Generated(objects.map(|it| (it.to_string(), it)).collect())
    }

    pub fn twin(&self, object: &Value) -> Option<&Value> {
        Some(&self.0.get(&Object::new(object).to_string())?.value)
    }
}

impl Expectation {
    /// The field of the declaration whose block stands for it, if not the whole call.
    pub fn block(&self) -> Option<&'static str> {
        match &self.form {
            Form::Release(release) if release.chart == chart::CONTROLLER => Some("arc"),
            Form::Release(release) if release.chart == chart::ARGOCD => Some("argocd"),
            Form::Root => Some("argocd"),
            _ => None,
        }
    }

    pub fn check(&self, repo: &Repo, site: &Site, generated: &Generated) -> Verdict {
        let mut verdict = Verdict::default();
        let Some(twin) = generated.twin(&self.object) else {
            verdict.redeploys.push("it is not generated".to_owned());
            return verdict;
        };
        let [old, new] = [&self.object, twin].map(|it| self.comparable(it, twin, site));
        let mut lines = Vec::new();
        residue::describe("", &old, &new, &mut lines);
        let changes_objects = |line: &String| {
            let parts = [
                "spec.source",
                "spec.destination",
                "spec.generators",
                "spec.template",
            ];
            !matches!(self.form, Form::Project) && parts.iter().any(|it| line.starts_with(it))
        };
        (verdict.redeploys, verdict.others) = lines.into_iter().partition(changes_objects);
        let target = match old["kind"].text() {
            "Application" => "application",
            APPLICATION_SET => "set",
            _ => "project",
        };
        if !matches!(self.form, Form::PoolSet) {
            verdict.patches.push((target, residue::patches(&new, &old)));
        }

        if let Some(item) = self
            .item
            .filter(|_| target == "set" && matches!(self.form, Form::Same))
        {
            let generated = |set| {
                let all = repo.generated_by(set).into_iter();
                Value::list(all.map(|it| canonical::object(&it, &site.namespace)))
            };
            let [old, new] = [&site.items[item].object.value, twin].map(generated);
            residue::describe("its Applications", &old, &new, &mut verdict.redeploys);
        }
        if let Form::Release(old) = &self.form {
            let Some(new) = chart::release(repo, twin) else {
                verdict
                    .redeploys
                    .push("its chart is not the same".to_owned());
                return verdict;
            };
            let identity = |it: &Release| {
                let parts = [
                    ("release", it.name.as_str()),
                    ("version", it.version.text()),
                ];
                Value::map(parts.into_iter().chain([("repository", &*it.repository)]))
            };
            residue::describe(
                "chart",
                &identity(old),
                &identity(&new),
                &mut verdict.redeploys,
            );
            let further = |it: &Release| {
                let name = &self.object["metadata"]["name"];
                Value::list(it.further.iter().map(|it| canonical::source(it, name)))
            };
            residue::describe(
                "sources",
                &further(old),
                &further(&new),
                &mut verdict.redeploys,
            );
            if old.wrapper.as_ref().is_some_and(|it| it.adds_objects) && new.wrapper.is_none() {
                let lost = "its wrapper chart has templates, and only a workspace inside the \
                            repository can keep that chart";
                verdict.redeploys.push(lost.to_owned());
            }
            let [old, new] = [&**old, &new].map(canonical::values);
            residue::describe("values", &old, &new, &mut verdict.redeploys);
            verdict
                .patches
                .push(("values", residue::patches(&new, &old)));
        }
        verdict
    }

    /// `object` without what is meant to change, laid out so that a patch fits `generated`.
    fn comparable(&self, object: &Value, generated: &Value, site: &Site) -> Value {
        let mut object = object.clone();
        let (dropped, keeps_wave): (&[&str], _) = match self.form {
            Form::Same => (&[], true),
            Form::Project => (&[], false),
            Form::Release(_) | Form::Root => (&["source", "sources"], false),
            Form::PoolSet => {
                let templating = &[
                    "generators",
                    "template",
                    "templatePatch",
                    "goTemplate",
                    "goTemplateOptions",
                ];
                (templating, false)
            }
        };
        (object.entry("spec").entries_mut()).retain(|(key, _)| !dropped.contains(&key.as_str()));
        if !keeps_wave {
            object.entry("metadata").entry("annotations").remove(WAVE);
        }
        // A generated project is pruned last, which only orders its deletion.
        let options = "argocd.argoproj.io/sync-options";
        if matches!(self.form, Form::Project) {
            let annotations = object.entry("metadata").entry("annotations");
            let given = annotations.remove(options).unwrap_or_default();
            let others = given.text().split(',').filter(|it| *it != "PruneLast=true");
            annotations.set(
                options,
                Some(others.collect::<Vec<_>>().join(",")).filter(|it| !it.is_empty()),
            );
        }
        if matches!(self.form, Form::Root | Form::Project) {
            object.entry("metadata").remove("finalizers");
        }
        if matches!(self.form, Form::Root) {
            object.entry("spec").entry("syncPolicy").remove("retry");
        }
        let mut object = canonical::object(&object, &site.namespace);
        match object["kind"] == APPLICATION_SET {
            true if object["spec"]["template"].is_map() => {
                lay_out(
                    object.entry("spec").entry("template"),
                    &generated["spec"]["template"],
                );
            }
            _ => lay_out(&mut object, generated),
        }
        object
    }
}

/// Gives `application` a `source` where `generated` has no `sources`.
fn lay_out(application: &mut Value, generated: &Value) {
    if let [only] = application["spec"]["sources"].clone().items()
        && generated["spec"]["sources"].is_null()
    {
        let spec = application.entry("spec");
        spec.remove("sources");
        spec.set("source", only);
    }
}
