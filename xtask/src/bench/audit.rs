//! `audit` of a root with 500 Applications, each with a folder of three objects.

use std::fs;

use anyhow::Result;

use super::measure::{Bench, Job};

const APPLICATIONS: usize = 500;

const APPLICATION: &str = "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME, namespace: argocd}
spec:
  project: default
  source: {repoURL: 'https://git.example.com/acme/gitops', targetRevision: HEAD, path: FOLDER}
  destination: {name: in-cluster, namespace: NAME}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true]}
";

const OBJECTS: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      containers:
        - name: web
          image: images.example.com/NAME:1.2.3
          ports: [{name: http, containerPort: 8080}]
          envFrom: [{configMapRef: {name: NAME}}]
---
apiVersion: v1
kind: Service
metadata: {name: NAME}
spec: {selector: {app: NAME}, ports: [{port: 80, targetPort: http}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: NAME}
data: {LEVEL: info}
";

pub fn job(bench: &Bench) -> Result<Job<'_>> {
    // What users run is a release's binary.
    bench.shell(
        &bench.root,
        "cargo build --release --locked --package argosmith-cli --target-dir target",
    )?;
    let folder = bench.folder.join("audit");
    let application =
        |name: &str, path: &str| APPLICATION.replace("NAME", name).replace("FOLDER", path);
    fs::create_dir_all(folder.join("apps"))?;
    fs::write(folder.join("root.yaml"), application("root", "apps"))?;
    for number in 0..APPLICATIONS {
        let name = format!("app-{number}");
        let path = format!("objects/{name}");
        fs::create_dir_all(folder.join(&path))?;
        let objects = OBJECTS.replace("NAME", &name);
        fs::write(folder.join(&path).join("all.yaml"), objects)?;
        let text = application(&name, &path);
        fs::write(folder.join(format!("apps/{name}.yaml")), text)?;
    }
    bench.shell(&folder, "git init --quiet")?;
    Ok(Job {
        label: format!("{APPLICATIONS} Applications | `audit`"),
        folder,
        script: "../../release/argosmith audit . | grep '^501 Applications and 0 sets: 0 errors, 0 warnings'",
        edit: Box::new(|_| Ok(())),
        shows_in: None,
    })
}
