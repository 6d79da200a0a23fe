//! The values that an Application hands to Helm, from every place that it can take them.

use std::collections::HashMap;

use argosmith_model::{Origin, Value};

use crate::sets::own_value_file;
use crate::{Application, Content, Plan};

/// The most items that Helm lets a parameter's index make.
const MAX_INDEX: usize = 65_536;

pub(super) struct Reader<'a> {
    plan: &'a Plan,
    /// Each file's documents, by its path from the workspace's folder.
    files: HashMap<String, Vec<Value>>,
}

impl<'a> Reader<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let generated = plan.outputs.iter().filter_map(|file| match &file.content {
            Content::Yaml(all) => Some((format!("manifests/{}", file.path), all.clone())),
            Content::Text(_) => None,
        });
        let files = generated.collect();
        Reader { plan, files }
    }

    /// Merges them in Argo CD's order: files, then inline values, then parameters.
    pub fn values(&mut self, application: &Application, sources: &[Value]) -> Value {
        let mut values = Value::NULL;
        for source in sources {
            let helm = &source["helm"];
            for file in helm["valueFiles"].items() {
                if let Some(path) = own_value_file(application, source, file) {
                    let documents = self.file(path, file.origin);
                    documents.iter().for_each(|one| values.merge(one));
                }
            }
            let inline = match helm["valuesObject"].is_map() {
                true => vec![helm["valuesObject"].clone()],
                false => argosmith_yaml::read(helm["values"].text()).unwrap_or_default(),
            };
            inline.iter().for_each(|one| values.merge(one));
            for parameter in helm["parameters"].items() {
                if let Some(place) = place(&mut values, parameter["name"].text()) {
                    *place = typed(parameter).at(parameter["value"].origin);
                }
            }
        }
        values
    }

    fn file(&mut self, path: String, named_by: Origin) -> &[Value] {
        let files = &self.plan.files;
        self.files.entry(path).or_insert_with_key(|path| {
            let text = files.read(path).unwrap_or_default();
            argosmith_yaml::read_located(&text, path, named_by).unwrap_or_default()
        })
    }
}

/// What a name such as `hosts[0].labels.a\.b` means to `helm --set`.
fn place<'v>(mut values: &'v mut Value, name: &str) -> Option<&'v mut Value> {
    for step in name.replace("\\.", "\0").split('.') {
        let mut parts = step.split('[');
        values = values.entry(&parts.next()?.replace('\0', "."));
        for index in parts {
            let index = index.strip_suffix(']')?.parse::<usize>().ok();
            let (index, items) = (index.filter(|at| *at <= MAX_INDEX)?, values.items_mut());
            items.resize(items.len().max(index + 1), Value::NULL);
            values = &mut items[index];
        }
    }
    Some(values)
}

/// A parameter's value as `helm --set` types it.
fn typed(parameter: &Value) -> Value {
    let text = parameter["value"].text();
    match &*text.to_ascii_lowercase() {
        _ if parameter["forceString"] == true => text.into(),
        "true" => true.into(),
        "false" => false.into(),
        "null" => Value::NULL,
        padded if padded.starts_with('0') && padded != "0" => text.into(),
        _ => text
            .parse::<i64>()
            .map_or_else(|_| text.into(), Value::from),
    }
}
