//! Finds the lines of a chart's templates that an object was printed from.

use std::collections::HashMap;
use std::sync::Arc;

use argosmith_argocd::{File, Source};
use argosmith_model::{Origin, Value};

use super::trace::leaves;

/// The YAML documents in the templates of a chart in the repository.
pub(super) struct Templates(Vec<Document>);

struct Document {
    file: Arc<File>,
    /// The numbers of its lines, by their key or, for a list's item, by nothing; with what follows.
    lines: HashMap<String, Vec<(u32, String)>>,
}

impl Templates {
    pub fn of(source: &Source) -> Templates {
        let mut documents = Vec::new();
        for file in source.inputs().filter(|it| it.path.contains("templates/")) {
            let mut lines = HashMap::<_, Vec<_>>::new();
            let text = file.text().unwrap_or_default().lines();
            for (line, number) in text.chain(["---"]).zip(1..) {
                if line.starts_with("---") {
                    let (file, lines) = (file.clone(), std::mem::take(&mut lines));
                    documents.push(Document { file, lines });
                }
                let line = line.split(" #").next().unwrap_or_default();
                let line = format!("{} ", line.trim().trim_start_matches("- "));
                let (key, rest) = line.split_once(": ").unwrap_or(("", &line));
                let bare = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
                lines
                    .entry(bare(key))
                    .or_default()
                    .push((number, bare(rest)));
            }
        }
        Templates(documents)
    }

    /// `object` with the line of each part, and a null for each scalar that its template fills in.
    /// It is null as a whole if no template is of its kind.
    pub fn written(&self, object: &Value) -> Value {
        let leaves = leaves(object);
        let score = |document: &&Document| {
            let is_there = |(path, leaf): &&(Vec<&str>, &Value)| {
                document.literal(path[path.len() - 1], leaf, 0).is_some()
            };
            leaves.iter().filter(is_there).count()
        };
        let alike = (self.0.iter()).filter(|it| it.literal("kind", &object["kind"], 0).is_some());
        let best = alike.rev().max_by_key(score);
        best.map_or(Value::NULL, |it| it.lined("kind", object, 0))
    }
}

impl Document {
    /// The first line after `start` that has this scalar as it is.
    fn literal(&self, key: &str, value: &Value, start: u32) -> Option<u32> {
        let text = value.scalar_text();
        let lines = [key, ""].into_iter().filter_map(|it| self.lines.get(it));
        let same = lines
            .flatten()
            .filter(|(number, rest)| *number >= start && *rest == text);
        same.map(|(number, _)| *number)
            .next()
            .filter(|_| !text.is_empty())
    }

    fn lined(&self, key: &str, value: &Value, start: u32) -> Value {
        let mut numbers = self.lines.get(key).into_iter().flatten().map(|it| it.0);
        let own = numbers.find(|number| *number >= start);
        let at = |number: Option<u32>| number.map_or(Origin::NONE, |it| self.file.line(it));
        // The object itself stands at its `kind`, and has keys above that.
        let inner = if start == 0 { 1 } else { own.unwrap_or(start) };
        if value.is_map() {
            let entries = value.entries().iter();
            Value::map(entries.map(|(key, it)| (key, self.lined(key, it, inner)))).at(at(own))
        } else if value.is_list() {
            let items = value.items().iter().map(|it| self.lined(key, it, inner));
            Value::from(Vec::from_iter(items)).at(at(own))
        } else {
            match self.literal(key, value, start) {
                Some(number) => value.clone().at(at(Some(number))),
                None => Value::NULL.at(at(own)),
            }
        }
    }
}
