//! Apps on a real Argo CD, and rendering with the real Helm and Kustomize.

mod check;
mod fleet;
mod rendering;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use argosmith_cli::repository::render::{self, Context, Outcome};
use argosmith_cli::tree::{self, Tree};
use argosmith_lab::Lab;
use argosmith_plan::apps::{RENDERS_FACT, Render};
use argosmith_tests::{Case, Checked};

/// Files by path.
type Files<'a> = &'a [(&'a str, &'a str)];

/// Copies its values into a ConfigMap, byte for byte, beside a Deployment.
const ECHO_CHART: Files = &[
    (
        "values.yaml",
        "message: hello\nresources: {}\nimage:\n  tag: one\n# nodeName: a\n",
    ),
    (
        "templates/all.yaml",
        r#"apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {twice: a, twice: b}
data:
  message: {{ toJson .Values.message | b64enc | quote }}
  kubernetes: {{ quote .Capabilities.KubeVersion.Minor }}
  pullPolicy: {{ .Values.image.pullPolicy | default "Always" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      containers: [{name: main, image: "echo:{{ .Values.image.tag }}"}]
"#,
    ),
];

fn write(folder: &Path, files: Files) {
    for (path, text) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

fn write_chart(folder: &Path, name: &str, files: Files) {
    let chart = format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n");
    write(&folder.join(name), &[("Chart.yaml", &chart)]);
    write(&folder.join(name), files);
}

/// Lets the fleet read the files under `root`.
fn with_files(mut case: Case, root: &Path, folder: &str) -> Case {
    for entry in root.join(folder).read_dir().unwrap() {
        let path = format!("{folder}{}", entry.unwrap().file_name().to_str().unwrap());
        case = match fs::read_to_string(root.join(&path)) {
            _ if [".git", "manifests"].contains(&path.as_str()) => case,
            Ok(text) => case.file(&path, &text),
            Err(_) if root.join(&path).is_dir() => with_files(case, root, &format!("{path}/")),
            Err(_) => case,
        };
    }
    case
}

/// Rendering in `workspace`, with tools that see only the lab.
pub fn context(lab: &Lab, workspace: &Path) -> Context {
    let folder = lab.folder();
    let wrapper = |tool: &str| {
        let command = lab.command(tool);
        let variables = command
            .get_envs()
            .filter_map(|(name, value)| Some(format!("'{}={}'", name.display(), value?.display())));
        let variables: Vec<String> = variables.collect();
        let path = folder.join(tool);
        fs::write(
            &path,
            format!(
                "#!/bin/sh\nexec env -i \"TZ=$TZ\" {} {tool} \"$@\"\n",
                variables.join(" ")
            ),
        )
        .unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    };
    Context {
        helm: wrapper("helm"),
        kustomize: wrapper("kustomize"),
        ..Context::new(workspace, &folder)
    }
}

fn render(checked: &Checked, context: &Context) -> anyhow::Result<Outcome> {
    let renders: Vec<Render> = checked.fact(RENDERS_FACT);
    render::run(&renders, None, context)
}

fn rendered_tree(outcome: &Outcome) -> Tree {
    tree::render(&Vec::from_iter(
        outcome.files.iter().cloned().map(Into::into),
    ))
}
