//! What one source of an Application syncs.

use argosmith_argocd::glob::Glob;
use argosmith_model::Value;

use super::kustomize::{self, Contents};
use super::repo::{Repo, inside, is_manifest};

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

/// The tool that Argo CD renders a source with, as far as it can be followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Directory,
    Kustomize,
    /// Helm, a plugin or another repository.
    Opaque,
}

/// A source's tool and objects.
pub fn contents(repo: &Repo, source: &Value) -> (Tool, Contents) {
    let opaque = Contents {
        has_more: !source["path"].is_null() || !source["chart"].is_null(),
        ..Contents::default()
    };
    let Some(folder) = repo.folder_of(source) else {
        return (Tool::Opaque, opaque);
    };
    let names = |tool: &str| !source[tool].is_null();
    let detects = !names("directory") && !names("kustomize");
    if names("helm") || names("plugin") || detects && repo.has(&inside(&folder, "Chart.yaml")) {
        return (Tool::Opaque, opaque);
    }
    if !names("directory") && kustomize::file_in(repo, &folder).is_some() {
        let contents = kustomize::build(repo, &folder, &source["kustomize"]);
        return (Tool::Kustomize, contents);
    }

    let options = &source["directory"];
    let [include, exclude] = ["include", "exclude"]
        .map(|key| (options[key].as_str().filter(|it| !it.is_empty())).map(Glob::plain));
    let start = inside(&folder, "").len();
    let mut contents = Contents::default();
    for file in repo.under(&folder) {
        let name = &file[start..];
        let is_selected = (options["recurse"] == true || !name.contains('/'))
            && include.as_ref().is_none_or(|glob| glob.matches(name))
            && exclude.as_ref().is_none_or(|glob| !glob.matches(name));
        let is_skipped = || (repo.text(file)).is_ok_and(|it| it.contains(SKIP_MARKER));
        if is_selected && is_manifest(name) && !is_skipped() {
            contents.add_file(repo, file);
        }
        contents.has_more |= is_selected && name.ends_with(".jsonnet");
    }
    (Tool::Directory, contents)
}
