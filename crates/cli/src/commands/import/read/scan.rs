//! Every object of interest in a repository, live or not, and what holds some that cannot be read.

use std::collections::BTreeSet;

use argosmith_argocd::object::{APPLICATION, APPLICATION_SET, PROJECT};
use argosmith_argocd::{Manifest, is_manifest_name};
use argosmith_model::{Origin, RepoPath, nearest};

use super::chart::APPS_CHART;
use super::object::{Object, SCALE_SET};
use super::repo::{Repo, unreadable};
use crate::commands::import::note::Note;

/// A file with none of these words is not worth parsing.
const WORDS: [&str; 3] = ["argoproj.io", "argocd-cm", SCALE_SET];

#[derive(Default)]
pub struct Scan {
    /// Applications, sets, projects, argocd-cm and raw scale sets.
    pub objects: Vec<Object>,
    /// Files that hold such objects in a form that cannot be converted.
    pub skipped: Vec<Note>,
    /// The folders of the charts whose templates make Argo CD's objects.
    pub charts: BTreeSet<String>,
}

pub fn scan(repo: &Repo) -> Scan {
    let mut scan = Scan::default();
    for path in repo.under(".") {
        let file = path.as_str();
        let extension = file.rsplit_once('.').map_or("", |(_, end)| end);
        let chart =
            chart_of_template(repo, file).filter(|_| ["yaml", "yml", "tpl"].contains(&extension));
        let maker = match extension {
            "tf" | "tofu" | "tftpl" => Some("Terraform"),
            "jsonnet" | "libsonnet" => Some("Jsonnet"),
            _ if chart.is_some() => None,
            "tpl" | "tmpl" | "gotmpl" | "j2" => Some("a template"),
            _ if is_manifest_name(file) => None,
            _ if is_manifest_name(&file.to_ascii_lowercase()) => {
                let reason = "is left out, since Argo CD reads only lower-case endings";
                scan.skipped.push(Note::in_file(file, 0, reason));
                continue;
            }
            _ => continue,
        };
        let Some(opened) = repo.checkout.file(file) else {
            continue;
        };
        let Ok(text) = opened.text() else {
            scan.skipped.extend(unreadable(&opened));
            continue;
        };
        if let Some(chart) = chart {
            scan.charts.extend(line_of_object(text).map(|_| chart));
        } else if RepoPath::name(file) == "Chart.yaml" && text.contains(APPS_CHART) {
            scan.charts.insert(RepoPath::parent(file).to_owned());
        } else if let Some(maker) = maker {
            if let Some(index) = line_of_object(text) {
                let reason = format!(
                    "Argo CD objects made by {maker} are not converted; render them to YAML and \
                     import that"
                );
                (scan.skipped).push(Note::in_file(file, index as u32 + 1, reason));
            }
        } else if WORDS.iter().any(|word| text.contains(word)) {
            scan.skipped.extend(unreadable(&opened));
            let manifest = Manifest::new(opened.clone(), Origin::NONE);
            let objects = manifest.objects().iter().map(Object::new);
            let (wanted, others): (Vec<_>, Vec<_>) = objects.partition(is_of_interest);
            scan.objects.extend(wanted);
            scan.skipped.extend(others.iter().filter_map(misspelt_kind));
        }
    }
    scan
}

pub fn is_of_interest(object: &Object) -> bool {
    object.is_argocd() || object.is_settings() || object.kind() == SCALE_SET
}

fn misspelt_kind(object: &Object) -> Option<Note> {
    let meant = nearest(object.kind(), [APPLICATION, APPLICATION_SET, PROJECT])?;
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

fn chart_of_template(repo: &Repo, file: &str) -> Option<String> {
    file.match_indices("templates/").find_map(|(index, _)| {
        let chart = RepoPath::join([file[..index].trim_end_matches('/')]);
        (repo.has(&RepoPath::join([&*chart, "Chart.yaml"]))).then_some(chart)
    })
}
