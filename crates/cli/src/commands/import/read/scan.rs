//! Every object of interest in a repository, live or not, and what holds some that cannot be read.

use argosmith_model::nearest;

use super::object::{APPLICATION, Object, PROJECT, SET};
use super::repo::{Repo, inside, is_manifest};
use crate::commands::import::note::Note;

/// A file with none of these words is not worth parsing.
const WORDS: [&str; 3] = ["argoproj.io", "argocd-cm", "AutoscalingRunnerSet"];

#[derive(Default)]
pub struct Scan {
    /// Applications, sets, projects, argocd-cm and raw scale sets.
    pub objects: Vec<Object>,
    /// Files that hold such objects in a form that cannot be converted.
    pub skipped: Vec<Note>,
}

pub fn scan(repo: &Repo) -> Scan {
    let mut scan = Scan::default();
    for file in repo.under("") {
        let extension = file.rsplit_once('.').map_or("", |(_, end)| end);
        let maker = match extension {
            "tf" | "tofu" | "tftpl" => Some("Terraform"),
            "jsonnet" | "libsonnet" => Some("Jsonnet"),
            "yaml" | "yml" | "tpl" if is_helm_template(repo, file) => Some("a Helm template"),
            "tpl" | "tmpl" | "gotmpl" | "j2" => Some("a template"),
            _ if is_manifest(file) => None,
            _ => continue,
        };
        let text = match repo.text(file) {
            Ok(text) => text,
            Err(note) => {
                scan.skipped.push(note);
                continue;
            }
        };
        if let Some(maker) = maker {
            if let Some(index) = line_of_object(&text) {
                let reason = format!(
                    "Argo CD objects made by {maker} are not converted; render them to YAML and \
                     import that"
                );
                (scan.skipped).push(Note::in_file(file, index as u32 + 1, reason));
            }
        } else if WORDS.iter().any(|word| text.contains(word)) {
            match repo.documents(file) {
                Ok(documents) => {
                    let objects = documents.iter().filter_map(Object::new);
                    let (wanted, others): (Vec<_>, Vec<_>) = objects.partition(is_of_interest);
                    scan.objects.extend(wanted);
                    scan.skipped.extend(others.iter().filter_map(misspelt_kind));
                }
                Err(note) => scan.skipped.push(note),
            }
        }
    }
    scan
}

pub fn is_of_interest(object: &Object) -> bool {
    object.is_argocd() || object.is_settings() || object.kind() == "AutoscalingRunnerSet"
}

fn misspelt_kind(object: &Object) -> Option<Note> {
    let meant = nearest(object.kind(), [APPLICATION, SET, PROJECT])?;
    let is_argo = object.value["apiVersion"]
        .text()
        .starts_with("argoproj.io/");
    is_argo.then(|| object.note(&format!("is of no kind that Argo CD has; `{meant}` is one")))
}

fn line_of_object(text: &str) -> Option<usize> {
    let has_kind = text.contains("Application") || text.contains("AppProject");
    text.lines().position(|line| {
        let resources = [
            "\"argocd_application",
            "\"argocd_project\"",
            "\"argocd-apps\"",
        ];
        has_kind && line.contains("argoproj.io/v1alpha1")
            || resources.iter().any(|name| line.contains(name))
    })
}

fn is_helm_template(repo: &Repo, file: &str) -> bool {
    file.match_indices("templates/").any(|(index, _)| {
        let chart = file[..index].trim_end_matches('/');
        repo.has(&inside(chart, "Chart.yaml"))
    })
}
