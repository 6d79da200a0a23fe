//! An ApplicationSet, and the Applications that it would generate.

use std::sync::Arc;

use argosmith_argocd::{Cluster, ProblemKind, Surroundings, expand};
use argosmith_model::apps::Deletion;
use argosmith_model::sets::ApplicationSet;
use argosmith_model::{Declared, Owner, RepoPath, Str, Value, object};

use super::text::with_actions;
use super::{checkout, destinations, generator, is_own_repo, template};
use crate::install::Instance;
use crate::{Application, Object, Plan, Via, wave};

pub(crate) fn lower(plan: &mut Plan) {
    plan.sets.destinations = destinations::of(plan);
    for set in plan.fleet.clone().all::<ApplicationSet>() {
        let Some(cluster) = plan.clusters.get(set.managed_by.text()).cloned() else {
            continue;
        };
        if !cluster.is_local() {
            let message = format!(
                "`{}` runs no Argo CD, so it cannot hold a set",
                cluster.name
            );
            let help = format!(
                "name `{}`; `destination` says where the Applications deploy to",
                cluster.instance.name
            );
            plan.problem(
                "set-without-argocd",
                &set.owner,
                set.managed_by.origin(),
                message,
                help,
            );
            continue;
        }
        let template = template::lower(plan, set, &cluster);
        let object = object(plan, set, &cluster.instance, template);
        check_complete(plan, set, &object);
        predict(plan, &object, &cluster.instance, &owner(set));
        plan.objects.push(Object {
            instance: cluster.instance.clone(),
            object,
            owner: owner(set),
        });
    }
}

/// What the template allows holds for the set too.
fn owner(set: &Declared<ApplicationSet>) -> Owner {
    match set.template.get() {
        Some(template) => Owner {
            allow: set.allow.over(&template.0.allow),
            ..set.owner.clone()
        },
        None => set.owner.clone(),
    }
}

fn object(
    plan: &mut Plan,
    set: &Declared<ApplicationSet>,
    instance: &Instance,
    template: Value,
) -> Value {
    let mut annotations = set.annotations.value();
    let wave = set
        .wave
        .number()
        .map(|wave| Value::from(wave.to_string()).at(set.wave.origin()));
    if wave.is_some() {
        annotations.set(wave::ANNOTATION, wave);
    }
    let generators = set
        .generators
        .items()
        .iter()
        .map(|one| generator::lower(one, instance));
    let keeps = set
        .template
        .get()
        .is_some_and(|template| template.0.deletion.get() == Some(&Deletion::Keep));
    let mut object = object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": object! {
            "name": set.set_name.or(&set.name),
            "namespace": &instance.namespace,
            "labels": set.labels.value().non_empty(),
            "annotations": annotations.non_empty(),
        },
        "spec": object! {
            "goTemplate": true,
            "goTemplateOptions": ["missingkey=error"],
            "generators": set.generators.is_set().then(|| Value::list(generators).at(set.generators.origin())),
            "syncPolicy": keeps.then(|| object! { "preserveResourcesOnDeletion": true }),
            "template": template,
            "templatePatch": with_actions(&set.template_patch.value()),
        },
    };
    for patch in plan
        .patch(&set.owner, &set.patch, "an ApplicationSet", &["set"])
        .set
        .patches()
        .filter(|patch| patch.is_map())
    {
        object.patch(&with_actions(patch));
    }
    object
}

/// Neither field is required of the macro, because a patch may give it.
fn check_complete(plan: &mut Plan, set: &Declared<ApplicationSet>, object: &Value) {
    let needed = [
        (
            "generators",
            "`generators = [cluster_generator!()]`, or another generator",
        ),
        ("template", "`template = app!(…)`"),
    ];
    if let Some((field, example)) = needed
        .into_iter()
        .find(|(field, _)| object["spec"][*field].is_null())
    {
        let message = format!(
            "`application_set!` needs `{field}`: without it the API server would refuse the set"
        );
        plan.problem(
            "missing-field",
            &set.owner,
            set.owner.call,
            message,
            format!("add {example}"),
        );
    }
}

fn predict(plan: &mut Plan, set: &Value, instance: &Arc<Instance>, owner: &Owner) {
    if set["spec"]["template"].is_null() {
        return;
    }
    let expansion = expand(set, &Repository { plan, instance });
    let application = |object: Value| {
        let known = plan.sets.destinations.get(&instance.name);
        let cluster = known.and_then(|known| known.find(&object["spec"]["destination"]));
        Application {
            instance: instance.clone(),
            cluster: cluster.map_or_else(Str::default, |cluster| cluster.name.clone()),
            object,
            via: Via::Set(set["metadata"]["name"].text().into()),
            owner: owner.clone(),
        }
    };
    let is_unknown = expansion
        .problems
        .iter()
        .any(|problem| problem.kind == ProblemKind::Unknowable);
    // A patch may supply anything that the template lacks.
    let stands_alone = set["spec"]["templatePatch"].is_null();
    let template =
        (is_unknown && stands_alone).then(|| application(set["spec"]["template"].clone()));
    let applications: Vec<_> = expansion
        .applications
        .into_iter()
        .map(application)
        .collect();
    plan.sets.templates.extend(template);
    plan.applications.extend(applications);
    for problem in expansion.problems {
        let rule = match problem.kind {
            ProblemKind::Unknowable => continue,
            ProblemKind::Generator => "invalid-generator",
            ProblemKind::Template => "invalid-template",
            ProblemKind::JunkText => "unrendered-parameter",
            ProblemKind::ShadowedParameter => "shadowed-parameter",
            ProblemKind::NoMatch => "generator-matches-nothing",
            ProblemKind::DeepMatch => "pattern-crosses-folders",
            ProblemKind::Shape | ProblemKind::Missing | ProblemKind::Since(_) => {
                "invalid-argocd-field"
            }
        };
        let consequence = match problem.kind {
            ProblemKind::NoMatch => {
                ", so it gives no Application and Argo CD deletes any that it gave before"
            }
            kind if kind.stops_the_set() => {
                ", so Argo CD would create and update none of the set's Applications"
            }
            _ => "",
        };
        plan.problem(
            rule,
            owner,
            problem.origin,
            problem.message + consequence,
            problem.help,
        );
    }
}

/// What the generators of one Argo CD can be seen to read.
struct Repository<'a> {
    plan: &'a Plan,
    instance: &'a Instance,
}

impl Surroundings for Repository<'_> {
    fn shares_parameters_with_values(&self) -> bool {
        self.instance.is_at_least(3, 5)
    }

    fn clusters(&self) -> Option<&[Cluster]> {
        Some(
            &self
                .plan
                .sets
                .destinations
                .get(&self.instance.name)?
                .registered,
        )
    }

    fn files(&self, git: &Value, folder: &str) -> Option<Vec<String>> {
        if !is_own_repo(self.instance, git["repoURL"].text(), git["revision"].text()) {
            return None;
        }
        let files = checkout::walk(self.plan, &self.instance.local_path(folder))?;
        Some(
            files
                .iter()
                .map(|file| RepoPath::join([folder, file]))
                .collect(),
        )
    }

    fn read(&self, path: &str) -> Result<String, String> {
        let text = self.plan.files.read(&self.instance.local_path(path));
        text.map_err(|error| error.to_string())
    }
}
