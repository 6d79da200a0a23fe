//! Values that a chart does not know.
//!
//! Many keys are valid without a default, such as those under `resources`. So a key that the
//! defaults lack is only a suspect, and is reported if the chart renders the same without it.

use std::collections::HashSet;

use argosmith_model::{Value, nearest};

/// Each suspect can cost a run of Helm.
const MAX_TRIALS: usize = 40;

/// What a chart's `values.yaml` says.
#[derive(Default)]
pub struct Defaults {
    pub values: Value,
    /// Keys that it shows in a comment, which is how charts document a key without a default.
    commented: HashSet<String>,
}

impl Defaults {
    /// Adds all of the defaults of the dependency that reads `key`.
    pub fn nest(&mut self, key: &str, inner: &Defaults) {
        self.values.entry(key).merge(&inner.values);
        self.commented.extend(inner.commented.iter().cloned());
    }

    /// Adds a `values.yaml`: the chart's own, or that of the dependency that reads `key`.
    pub fn add(&mut self, key: Option<&str>, text: &str) {
        let documents = argosmith_yaml::read(text).unwrap_or_default();
        let values = match key {
            Some(key) => self.values.entry(key),
            None => &mut self.values,
        };
        documents.iter().for_each(|document| values.merge(document));
        let comments = text
            .lines()
            .filter_map(|line| line.trim_start().strip_prefix('#'));
        let keys = comments.filter_map(|comment| comment.split_once(':'));
        self.commented
            .extend(keys.map(|(key, _)| key.trim_start_matches(['#', ' ', '-']).to_owned()));
    }
}

/// A key that the defaults lack.
pub struct Suspect<'a> {
    pub path: Vec<&'a str>,
    siblings: &'a Value,
}

/// The unknown keys, of those that are not `is_known`. `is_same` says whether other values give the
/// same output.
pub fn find<'a>(
    values: &'a Value,
    defaults: &'a Defaults,
    is_known: impl Fn(&str) -> bool,
    is_same: impl Fn(&Value) -> bool,
) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    collect(values, &defaults.values, &mut Vec::new(), &mut suspects);
    suspects.retain(|suspect| {
        let is_documented = suspect
            .path
            .last()
            .is_some_and(|key| defaults.commented.contains(*key));
        // A map of keys such as `resource.exclusions` is passed on whole, and is not worth a trial.
        let is_data = suspect.path.last().is_some_and(|key| is_dotted(key))
            && suspect
                .siblings
                .entries()
                .iter()
                .any(|(key, _)| is_dotted(key));
        // Helm hands `global` to every chart, and teams share one block between many.
        !is_documented
            && !is_data
            && !suspect.path.contains(&"global")
            && !is_known(&suspect.path.join("."))
    });
    if suspects.len() > 1 && is_same(&without(values, &suspects)) {
        return suspects;
    }
    suspects.truncate(MAX_TRIALS);
    suspects.retain(|suspect| is_same(&without(values, std::slice::from_ref(suspect))));
    suspects
}

fn is_dotted(key: &str) -> bool {
    key.contains(['.', '/'])
}

fn collect<'a>(
    values: &'a Value,
    defaults: &'a Value,
    path: &mut Vec<&'a str>,
    suspects: &mut Vec<Suspect<'a>>,
) {
    for (key, value) in values.entries() {
        path.push(key);
        match defaults.get(key) {
            None => suspects.push(Suspect {
                path: path.clone(),
                siblings: defaults,
            }),
            // An empty default, such as `podLabels: {}`, takes any key.
            Some(default) if default.entries().is_empty() => {}
            Some(default) => collect(value, default, path, suspects),
        }
        path.pop();
    }
}

fn without(values: &Value, suspects: &[Suspect]) -> Value {
    let mut values = values.clone();
    for (key, parents) in suspects
        .iter()
        .filter_map(|suspect| suspect.path.split_last())
    {
        parents
            .iter()
            .fold(&mut values, |map, key| map.entry(key))
            .remove(key);
    }
    values
}

impl Suspect<'_> {
    /// The known key beside it that it is most like.
    pub fn nearest(&self) -> Option<&str> {
        let known = self.siblings.entries().iter().map(|(key, _)| key.as_str());
        nearest(self.path.last()?, known)
    }

    /// The warning for it.
    pub fn message(&self) -> String {
        let path = self.path.join(".");
        let fix = match self.nearest() {
            Some(key) => format!("Did you mean `{key}`?"),
            None => format!("Remove it, or add `extra_keys = [{path:?}]` to `helm!`."),
        };
        format!("the chart does not know the value `{path}`, so it has no effect\n{fix}")
    }
}
