//! The tables in `answers/`, which both the offline tests and the e2e tests run.

use argosmith_argocd::{Cluster, Surroundings};
use argosmith_model::{Value, object};

pub fn yaml(text: &str) -> Value {
    argosmith_yaml::read(text).unwrap().remove(0)
}

pub fn templates() -> Value {
    yaml(include_str!("answers/templates.yaml"))
}

/// The repository of the Application that `answers/projects.yaml` judges.
pub const REPO: &str = "https://github.com/acme/gitops";

pub fn projects() -> Value {
    yaml(include_str!("answers/projects.yaml"))
}

/// The AppProject of one case, which allows whatever the case does not speak of.
pub fn project_of(case: &Value, name: &str) -> Value {
    let mut spec = yaml("{sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}");
    spec.merge(case);
    spec.remove("permits");
    object! {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "AppProject",
        "metadata": object! { "name": name, "namespace": "argocd" },
        "spec": spec,
    }
}

/// The sets of `answers/generators.yaml`, and the clusters and files that they read.
pub struct Generators {
    pub table: Value,
    clusters: Vec<Cluster>,
}

impl Generators {
    /// The clusters are paths of `server`.
    pub fn read(server: &str) -> Generators {
        let table = yaml(&include_str!("answers/generators.yaml").replace("SERVER", server));
        let mut cases = Generators {
            table,
            clusters: Vec::new(),
        };
        cases.clusters = cases
            .secrets()
            .iter()
            .filter_map(Cluster::from_secret)
            .collect();
        cases
    }

    pub fn secrets(&self) -> Vec<Value> {
        let secret = |(index, cluster): (usize, &Value)| {
            let mut labels = cluster["labels"].clone();
            labels.set("argocd.argoproj.io/secret-type", "cluster");
            object! {
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": object! {
                    "name": format!("cluster-{index}"),
                    "namespace": "argocd",
                    "labels": labels,
                    "annotations": &cluster["annotations"],
                },
                "stringData": object! { "name": &cluster["name"], "server": &cluster["server"], "config": "{}" },
            }
        };
        self.table["clusters"]
            .items()
            .iter()
            .enumerate()
            .map(secret)
            .collect()
    }

    /// The ApplicationSet of one case.
    pub fn set(&self, name: &str, case: &Value) -> Value {
        let mut spec = self.table["base"].clone();
        spec.merge(&case["spec"]);
        let metadata = spec.entry("template").entry("metadata");
        metadata.set("name", format!("{name}.{}", case["name"].text()));
        object! {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "ApplicationSet",
            "metadata": object! { "name": name, "namespace": "argocd" },
            "spec": spec,
        }
    }
}

impl Surroundings for Generators {
    fn clusters(&self) -> Option<&[Cluster]> {
        Some(&self.clusters)
    }

    fn files(&self, _: &Value, folder: &str) -> Option<Vec<String>> {
        let paths = self.table["files"]
            .entries()
            .iter()
            .map(|(path, _)| path.to_string());
        Some(paths.filter(|path| path.starts_with(folder)).collect())
    }

    fn read(&self, _: &Value, path: &str) -> Result<String, String> {
        Ok(self.table["files"][path].text().to_owned())
    }
}
