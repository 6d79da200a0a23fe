//! Delivery through a chart in the repository that depends on ARC's.

use std::collections::HashMap;

use argosmith_model::arc::{RunnerPool, WrapperChart};
use argosmith_model::{RepoPath, Value, object};

use super::POOL_CHART as CHART;
use crate::apps::Placed;
use crate::{Noted, Plan};

/// ARC's entry in the `dependencies` of each wrapper, by the path of its `Chart.yaml`.
pub(super) type Dependencies = HashMap<String, Value>;

/// ARC's entry in the chart's `dependencies`; null if it cannot be found.
pub(super) fn dependency(
    plan: &mut Plan,
    placed: &Placed<RunnerPool>,
    chart: &WrapperChart,
    known: &mut Dependencies,
) -> Value {
    let instance = &placed.cluster.instance;
    let Some(folder) = plan.source_path(instance, &placed.owner, &chart.path, chart.path.text())
    else {
        return Value::NULL;
    };
    let path = instance.local_path(&format!("{folder}/Chart.yaml"));
    let mut read = |path: &String| {
        let file = plan.read(&placed.owner, path, chart.path.origin())?;
        let documents = Value::from(plan.parse_yaml(&placed.owner, &file)?);
        let all = documents[0]["dependencies"].items().iter();
        let found = Vec::from_iter(all.filter(|dependency| dependency["name"] == CHART));
        plan.arc
            .wrappers
            .push(Noted::new(&placed.owner, file.line(0), found.len()));
        (found.len() == 1).then(|| found[0].clone())
    };
    known
        .entry(path)
        .or_insert_with_key(|path| read(path).unwrap_or_default())
        .clone()
}

/// The values as the wrapper takes them: under its name for the dependency.
pub(super) fn nest(dependency: &Value, values: Value) -> Value {
    Value::map([(dependency["alias"].as_str().unwrap_or(CHART), values)])
}

pub(super) fn source(
    placed: &Placed<RunnerPool>,
    chart: &WrapperChart,
    release: Value,
    values_file: &str,
) -> Value {
    let instance = &placed.cluster.instance;
    let folder = instance.source_path(chart.path.text());
    // Argo CD looks for a values file from the chart's folder.
    let values_file = RepoPath::between(&folder, values_file);
    object! {
        "repoURL": &instance.repo,
        "targetRevision": &instance.revision,
        "path": Value::from(&folder).at(chart.path.origin()),
        "helm": object! { "releaseName": release, "valueFiles": [Value::from(values_file).at(chart.path.origin())] },
    }
}
