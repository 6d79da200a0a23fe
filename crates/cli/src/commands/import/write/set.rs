//! ApplicationSets, as `application_set!`.

use argosmith_model::sets::{Piece, pieces};
use argosmith_model::{Value, object};

use super::app::{self, Defaults};
use super::pod::whole;
use super::{Writer, project};
use crate::commands::import::canonical::WAVE;
use crate::commands::import::proof::Form;
use crate::commands::import::read::free_name;
use crate::commands::import::read::item::remote;
use crate::commands::import::read::object::Object;
use crate::commands::import::read::template::written;
use crate::commands::import::target::Target;
use crate::workspace::rust::{Block, Expr};

impl Writer<'_> {
    /// `typed` is the set with parameters. Without it, its template goes into `patch` as it is.
    pub(super) fn set(&mut self, item: usize, set: &Object, typed: Option<&Value>) {
        let name = self.free_name("sets", set.name());
        let mut block = Block::new("application_set").with("name", &name);
        if name != set.name() {
            block.set("set_name", set.name());
        }
        let hub = self.cluster(&Value::NULL);
        block.set("managed_by", self.draft.config.call(hub));
        let spec = &typed.unwrap_or(&set.value)["spec"];
        whole(&mut block, "generators", &spec["generators"], |it| {
            Some(generator(it, self.target))
        });
        if typed.is_some() {
            self.template(&mut block, spec);
        }
        block.take("template_patch", &spec["templatePatch"]);
        let wave = set.value["metadata"]["annotations"][WAVE].scalar_text();
        let wave = wave.parse::<i64>().ok().filter(|wave| *wave != 0);
        block.take("wave", &wave.into());
        project::metadata(&mut block, &set.value);
        // The rules check what it generates, so they must know of those clusters and projects.
        for application in self.repo.generated_by(&set.value) {
            self.cluster(&application);
            self.project(&application["spec"]["project"]);
        }
        let id = self.declare("sets", &name, block, set.value.origin);
        let expected = typed.map_or_else(|| set.value.clone(), written);
        self.expect(id, Some(item), &expected, Form::Same);
    }

    fn template(&mut self, set: &mut Block, spec: &Value) {
        let template = &spec["template"];
        let (metadata, destination) = (&template["metadata"], &template["spec"]["destination"]);
        let mut block = Block::new("app");
        let name = match has_parameter(&metadata["name"]) {
            true => metadata["name"].text().to_owned(),
            false => free_name(metadata["name"].text(), |_| false),
        };
        block.set_at("name", &name, metadata["name"].origin);
        if has_parameter(&destination["name"]) {
            set.take("destination", &destination["name"]);
        } else if has_parameter(&destination["server"]) {
            set.take("server", &destination["server"]);
        } else {
            let cluster = self.cluster(template);
            block.set("clusters", vec![self.draft.config.call(cluster)]);
        }
        if metadata["name"] != name.as_str()
            || block.get("clusters").is_some() && remote(template).is_some()
        {
            block.take("app_name", &metadata["name"]);
        }
        block.take("namespace", &destination["namespace"]);
        let project = &template["spec"]["project"];
        let declared = (!has_parameter(project)).then(|| self.project(project));
        match declared.flatten() {
            Some(id) => block.set_at("project", self.draft.config.call(id), project.origin),
            None if *project == "default" && block.get("clusters").is_some() => {}
            None => drop(block.take("project", project)),
        }
        app::add_sources(&mut block, template, &name, self.target, self.repo);
        app::delivery(&mut block, template, Defaults::App);
        // In a template the wave is only an annotation, and the set decides what deletion does.
        let keeps = spec["syncPolicy"]["preserveResourcesOnDeletion"] == true;
        let has_finalizer = !metadata["finalizers"].items().is_empty();
        (block.fields)
            .retain(|it| it.name != "wave" && (it.name != "deletion" || keeps || has_finalizer));
        block.take("app_annotations", &metadata["annotations"]);
        set.set_at("template", block, template.origin);
    }
}

fn has_parameter(value: &Value) -> bool {
    (pieces(value.text()).iter()).any(|it| matches!(it, Piece::Parameter(_)))
}

fn generator(entry: &Value, target: &Target) -> Expr {
    typed_generator(entry, target).map_or_else(|| Expr::Values(entry.clone()), Expr::from)
}

fn has_only(value: &Value, keys: &[&str]) -> bool {
    (value.entries().iter()).all(|(key, _)| keys.contains(&key.as_str()))
}

/// A typed generator, if it can say all that `entry` does.
fn typed_generator(entry: &Value, target: &Target) -> Option<Block> {
    let mut rest = entry.clone();
    let filter = rest.remove("selector").unwrap_or(object! {});
    let [(kind, body)] = rest.entries() else {
        return None;
    };
    let children = body["generators"].items();
    let mut block = match (kind.as_str(), children) {
        ("list", _) => exactly(
            "list_generator",
            body,
            &[("elements", "elements"), ("elements_yaml", "elementsYaml")],
            &[],
        )?,
        ("clusters", _) => {
            let mut block = exactly(
                "cluster_generator",
                body,
                &[("values", "values")],
                &["selector"],
            )?;
            take_labels(&mut block, "labels", &body["selector"])?;
            block
        }
        ("git", _) => git(body, target)?,
        ("matrix", [first, second]) if has_only(body, &["generators"]) => {
            Block::new("matrix_generator")
                .with("first", generator(first, target))
                .with("second", generator(second, target))
        }
        ("merge", [base, overrides @ ..]) if !overrides.is_empty() => {
            let overrides = overrides.iter().map(|it| generator(it, target));
            exactly(
                "merge_generator",
                body,
                &[("keys", "mergeKeys")],
                &["generators"],
            )?
            .with("base", generator(base, target))
            .with("overrides", Vec::from_iter(overrides))
        }
        _ => return None,
    };
    take_labels(&mut block, "filter", &filter)?;
    block.is_whole().then_some(block)
}

/// A block of `fields`, if each fits and `body` has no keys but theirs and `others`.
fn exactly(
    name: &'static str,
    body: &Value,
    fields: &[(&'static str, &str)],
    others: &[&str],
) -> Option<Block> {
    let block = Block::of(name, body, fields);
    let is_taken = |(key, value): &(argosmith_model::Str, Value)| {
        value.clone().non_empty().is_null()
            || others.contains(&key.as_str())
            || (fields.iter()).any(|(field, it)| key == it && block.get(field).is_some())
    };
    body.entries().iter().all(is_taken).then_some(block)
}

fn take_labels(block: &mut Block, field: &'static str, selector: &Value) -> Option<()> {
    let labels = &selector["matchLabels"];
    let fits = labels.entries().is_empty() || block.take(field, labels);
    (fits && has_only(selector, &["matchLabels"])).then_some(())
}

fn git(body: &Value, target: &Target) -> Option<Block> {
    let fields = [("path_prefix", "pathParamPrefix"), ("values", "values")];
    let others = ["repoURL", "revision", "directories", "files"];
    let mut block = exactly("git_generator", body, &fields, &others)?;
    let is_own = argosmith_argocd::same_repo(body["repoURL"].text(), &target.url);
    let root = if is_own && !target.folder.is_empty() {
        "/"
    } else {
        ""
    };
    for key in ["directories", "files"] {
        for pattern in body[key].items() {
            let field = if pattern["exclude"] == true {
                "exclude"
            } else {
                key
            };
            let path = format!("{root}{}", pattern["path"].text());
            block.push(field, &path, pattern.origin);
        }
    }
    if body["repoURL"] != target.url.as_str() {
        block.take("repo", &body["repoURL"]);
    }
    if !is_own || body["revision"] != target.revision.as_str() {
        block.take("revision", &body["revision"]);
    }
    Some(block)
}
