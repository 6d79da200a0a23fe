//! The Helm values of an app's chart.

use std::collections::HashMap;

use argosmith_model::apps::{App, HelmSource, ValuesLayer};
use argosmith_model::{File, Located, Origin, Owner, RepoPath, Value};

use crate::{Noted, Plan};

/// The values files that were read, by path and by the token that names them.
pub(super) type Files = HashMap<(String, Origin), Vec<Value>>;

impl Plan {
    /// The chart's values under the app's, with the app's patch applied; null if there are none.
    pub(super) fn helm_values(&mut self, owner: &Owner, app: &App, chart: &HelmSource) -> Value {
        let mut values = Value::NULL;
        let layers = [&chart.values, &app.values]
            .into_iter()
            .filter_map(|field| field.get());
        for layer in layers.flat_map(|values| values.layers()) {
            for document in self.documents(owner, layer) {
                if document.is_map() {
                    values.merge(&document);
                } else {
                    let origin = document.origin.or(layer.origin);
                    self.apps
                        .stray_values
                        .push(Noted::new(owner, origin, document));
                }
            }
        }
        if let Some(patch) = app.patch.get() {
            patch.values.apply(&mut values);
        }
        values.non_empty()
    }

    fn documents(&mut self, owner: &Owner, layer: &Located<ValuesLayer>) -> Vec<Value> {
        let path = match &layer.value {
            // What could not be serialized is null here, and is reported as an invalid value.
            ValuesLayer::Literal(values) => {
                return Vec::from_iter(
                    Some(values.value().clone()).filter(|value| !value.is_null()),
                );
            }
            ValuesLayer::File(file) if File::CHECK(file).is_err() => return Vec::new(),
            ValuesLayer::File(file) => RepoPath::join([self.config_folder.as_str(), file]),
        };
        let key = (path, layer.origin);
        if let Some(documents) = self.apps.values_files.get(&key) {
            return documents.clone();
        }
        let file = self.read(owner, &key.0, layer.origin);
        let documents = file
            .and_then(|file| self.parse_yaml(owner, &file))
            .unwrap_or_default();
        self.apps.values_files.insert(key, documents.clone());
        documents
    }
}
