//! Running `kustomize build` as Argo CD does.

use anyhow::Result;
use argosmith_argocd::{Kustomized, remote_parts};
use argosmith_model::{Origin, RepoPath, Value, object};
use argosmith_plan::apps::{KustomizeStep, Render};

use super::inputs::{self, Inputs};
use super::work_tree::WorkTree;
use super::{Context, objects};
use crate::tools::{self, fault};

/// A kustomization with every file that it reaches.
pub struct Kustomize<'a> {
    folder: &'a str,
    tree: &'a WorkTree,
    inputs: Inputs<'a>,
}

impl<'a> Kustomize<'a> {
    pub fn gather(step: &'a KustomizeStep, tree: &'a WorkTree) -> Result<Kustomize<'a>> {
        let (checkout, folder) = (&tree.checkout, RepoPath::join([step.path.as_str()]));
        let read = Kustomized::read(checkout, &folder, &step.options, Origin::NONE);
        let mut inputs = tree.inputs(read.inputs.values())?;
        let Some(top) = read.top else {
            let file = Kustomized::file_in(checkout, &folder);
            file.map(|it| inputs::document(checkout, &it.path))
                .transpose()?;
            return Err(fault(format!("{folder} has no kustomization.yaml")));
        };
        let mut edited = top.body.clone();
        edit(&mut edited, &step.options);
        for file in read.inputs.values().filter(|it| it.is_kustomization()) {
            let body = match file.path == top.path {
                true => edited.clone(),
                false => inputs::document(checkout, &file.path)?,
            };
            if let Some(name) = remote_parts(&body).next() {
                return Err(fault(format!(
                    "{} takes {name} from the network, which the lock file cannot pin\n\
                     Copy it into the repository, or set `render = false` on this app.",
                    file.path
                )));
            }
        }
        let text = argosmith_yaml::write(&edited);
        inputs.files.insert(top.path.clone(), text.into_bytes());
        Ok(Kustomize {
            folder: &step.path,
            tree,
            inputs,
        })
    }

    pub fn digests(&self) -> String {
        self.inputs.digests()
    }

    pub fn render(&self, render: &Render, context: &Context) -> Result<Vec<Value>> {
        let scratch = tempfile::tempdir()?;
        self.tree.stage(&self.inputs, scratch.path())?;
        let folder = scratch.path().join(self.folder);
        let text =
            tools::kustomize::build(&context.kustomize, &folder, &[])?.map_err(|message| {
                let message = message.replace(&format!("{}/", scratch.path().display()), "");
                self.tree.failure(
                    &self.inputs,
                    format!("Kustomize cannot build it: {message}"),
                )
            })?;
        let rendered = objects::parse(&text)?;
        objects::refuse_secret_data(&rendered, &render.public_secrets)?;
        Ok(rendered)
    }
}

/// Makes the changes that Argo CD makes with `kustomize edit` (util/kustomize/kustomize.go).
pub(super) fn edit(kustomization: &mut Value, options: &Value) {
    for key in ["namePrefix", "nameSuffix", "namespace"] {
        kustomization.set(key, &options[key]);
    }
    for key in ["commonLabels", "commonAnnotations"] {
        if !options[key].is_null() {
            kustomization.entry(key).merge(&options[key]);
        }
    }
    for key in ["patches", "components"] {
        for item in options[key].items() {
            kustomization.entry(key).items_mut().push(item.clone());
        }
    }
    let images = options["images"]
        .items()
        .iter()
        .map(|text| ("images", image(text.text())));
    let replicas = options["replicas"]
        .items()
        .iter()
        .map(|count| ("replicas", count.clone()));
    for (key, item) in images.chain(replicas) {
        let items = kustomization.entry(key).items_mut();
        items.retain(|old| old["name"] != item["name"]);
        items.push(item);
    }
}

/// Reads `[name=]image[:tag][@digest]`.
fn image(text: &str) -> Value {
    let (name, new) = text
        .split_once('=')
        .map_or((None, text), |(name, new)| (Some(name), new));
    let (new, digest) = new
        .split_once('@')
        .map_or((new, None), |(new, digest)| (new, Some(digest)));
    let (new, tag) = match new.rsplit_once(':') {
        Some((new, tag)) if !tag.contains('/') => (new, Some(tag)),
        _ => (new, None),
    };
    object! {
        "name": name.unwrap_or(new),
        "newName": name.map(|_| new),
        "newTag": tag,
        "digest": digest,
    }
}
