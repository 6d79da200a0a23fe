//! Running `kustomize build` as Argo CD does.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use argosmith_argocd::KUSTOMIZATION_FILES;
use argosmith_model::{Value, object};
use argosmith_plan::apps::{KustomizeStep, Render};

use super::inputs::{Inputs, join};
use super::{Context, objects};
use crate::tools::{self, fault};

/// The fields that can name a URL in place of a path.
const MAY_BE_REMOTE: [&str; 3] = ["resources", "bases", "components"];

/// A kustomization with every file that it reaches.
pub struct Kustomize {
    folder: String,
    inputs: Inputs,
}

impl Kustomize {
    pub fn gather(step: &KustomizeStep, root: &Path) -> Result<Kustomize> {
        let mut inputs = Inputs::new(root);
        let file = kustomization_file(&mut inputs, &step.path)?
            .ok_or_else(|| inputs.failure(format!("{} has no kustomization.yaml", step.path)))?;
        inputs.add(&file)?;
        let mut kustomization = inputs.yaml(&file)?;
        edit(&mut kustomization, &step.options);
        let text = argosmith_yaml::write(&kustomization);
        inputs.files.insert(file, text.into_bytes());
        follow(&mut inputs, &step.path, &mut HashSet::new())?;
        Ok(Kustomize {
            folder: step.path.clone(),
            inputs,
        })
    }

    pub fn digests(&self) -> String {
        self.inputs.digests()
    }

    pub fn render(&self, render: &Render, context: &Context) -> Result<Vec<Value>> {
        let scratch = tempfile::tempdir()?;
        self.inputs.stage(scratch.path())?;
        let folder = scratch.path().join(&self.folder);
        let text =
            tools::kustomize::build(&context.kustomize, &folder, &[])?.map_err(|message| {
                let message = message.replace(&format!("{}/", scratch.path().display()), "");
                self.inputs
                    .failure(format!("Kustomize cannot build it: {message}"))
            })?;
        let rendered = objects::parse(&text)?;
        objects::refuse_secret_data(&rendered, &render.public_secrets)?;
        Ok(rendered)
    }
}

fn kustomization_file(inputs: &mut Inputs, folder: &str) -> Result<Option<String>> {
    for name in KUSTOMIZATION_FILES {
        if let Some(path) = join(folder, name)
            && inputs.is_file(&path)?
        {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// Adds what the kustomization in `folder` names, and what that names in turn.
fn follow(inputs: &mut Inputs, folder: &str, seen: &mut HashSet<String>) -> Result<()> {
    let Some(file) = kustomization_file(inputs, folder)?.filter(|file| seen.insert(file.clone()))
    else {
        return Ok(());
    };
    inputs.add(&file)?;
    for (field, value) in inputs.yaml(&file)?.entries() {
        for name in strings(value) {
            let is_remote =
                name.contains("://") || name.starts_with("git@") || name.starts_with("github.com/");
            if is_remote && MAY_BE_REMOTE.contains(&field.as_str()) {
                return Err(fault(format!(
                    "{file} takes {name} from the network, which the lock file cannot pin\n\
                     Copy it into the repository, or set `render = false` on this app."
                )));
            }
            // A generator's file may be written `key=path`.
            let names = [name, name.split_once('=').map_or(name, |(_, path)| path)];
            for path in names.into_iter().filter_map(|name| join(folder, name)) {
                if inputs.is_file(&path)? {
                    inputs.add(&path)?;
                } else if inputs.is_folder(&path)? && !name.starts_with('/') {
                    follow(inputs, &path, seen)?;
                }
            }
        }
    }
    Ok(())
}

fn strings(value: &Value) -> Vec<&str> {
    let children = value
        .items()
        .iter()
        .chain(value.entries().iter().map(|(_, child)| child));
    value
        .as_str()
        .into_iter()
        .chain(children.flat_map(strings))
        .collect()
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
