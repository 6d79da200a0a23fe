//! Pools, judged by Helm, the API server and Argo CD.

mod charts;
mod fields;
mod monitoring;
mod schedule;

fn documents(text: &str) -> Vec<serde_json::Value> {
    let documents = argosmith_yaml::read(text).unwrap();
    documents
        .iter()
        .map(|document| serde_json::to_value(document).unwrap())
        .collect()
}
