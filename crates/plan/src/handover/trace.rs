//! Leads what a tool printed back to the value that a user wrote.
//!
//! A template leaves no trail, so this goes by likeness, and falls back on the source.

use std::cell::OnceCell;
use std::collections::HashMap;

use argosmith_argocd::Source;
use argosmith_model::{Data, Origin, Value, credential};

use super::templates::Templates;
use super::{Remark, RemarkKind};

/// Two keys that start alike this far are taken for one, as `replicas` and `replicaCount` are.
const SHARED_START: usize = 5;

/// What a user gave one source.
pub struct Tracer<'a> {
    source: &'a Source,
    values: Value,
    templates: OnceCell<Templates>,
    /// The keys and origins of each scalar among the values, by its text.
    scalars: HashMap<String, Vec<(String, Origin)>>,
}

/// Each scalar and each empty map or list in `values`, with the keys that lead to it.
pub fn leaves(values: &Value) -> Vec<(Vec<&str>, &Value)> {
    let (mut found, mut pending) = (Vec::new(), vec![(Vec::new(), values)]);
    while let Some((path, value)) = pending.pop() {
        if value.entries().is_empty() && value.items().is_empty() {
            found.extend((!path.is_empty()).then_some((path, value)));
            continue;
        }
        for (key, inner) in value.entries().iter().rev() {
            pending.push(([&path[..], &[key.as_str()]].concat(), inner));
        }
        pending.extend(value.items().iter().rev().map(|item| (path.clone(), item)));
    }
    found
}

/// A tool's message about `source`, without any secret that it quotes from the values.
pub fn without_secrets(source: &Source, message: &str) -> String {
    Tracer::new(source).without_secrets(message)
}

impl<'a> Tracer<'a> {
    /// Reads the values of `source`.
    pub fn new(source: &'a Source) -> Self {
        let (values, _) = source.values();
        let (mut scalars, options) = (HashMap::<_, Vec<_>>::new(), &source.spec["kustomize"]);
        for (path, leaf) in leaves(&values).into_iter().chain(leaves(options)) {
            let key = path.last().copied().unwrap_or_default();
            if !leaf.origin.is_none() {
                let same = scalars.entry(leaf.scalar_text()).or_default();
                same.push((key.into(), leaf.origin));
            }
        }
        scalars.remove("");
        Tracer {
            source,
            values,
            scalars,
            templates: OnceCell::new(),
        }
    }

    fn origin(&self) -> Origin {
        let spec = &self.source.spec;
        spec.origin.or(spec["chart"].origin).or(spec["path"].origin)
    }

    /// Gives each part of a rendered object an origin.
    pub fn place(&self, object: &mut Value) {
        let resources = self.source.folder.iter().flat_map(|it| &it.resources);
        // Kustomize may add a prefix or a suffix, so the longest name within this one is taken.
        let name = |object: &Value| object["metadata"]["name"].text().to_owned();
        let own_name = name(object);
        let written = (resources.flat_map(|file| file.objects()))
            .filter(|it| it["kind"] == object["kind"] && own_name.contains(&name(it)))
            .max_by_key(|it| name(it).len());
        // A schema is large, and none of a user's values.
        let is_crd = object["kind"] == "CustomResourceDefinition";
        let written = match written {
            Some(written) => written.clone(),
            None if is_crd => Value::NULL,
            None => (self.templates.get_or_init(|| Templates::of(self.source))).written(object),
        };
        let depth = if is_crd { 3 } else { usize::MAX };
        self.mark(("", object), &written, self.origin(), depth);
    }

    /// Returns the origin that a user's value gave to it or to all that it holds, if one did.
    fn mark(
        &self,
        (key, value): (&str, &mut Value),
        written: &Value,
        around: Origin,
        depth: usize,
    ) -> Option<Origin> {
        value.origin = written.origin.or(around);
        let (around, depth) = (value.origin, depth.checked_sub(1)?);
        let inner: Vec<_> = match value.data {
            Data::Map(_) => (value.entries_mut().iter_mut())
                .map(|(key, it)| self.mark((key, it), &written[key.as_str()], around, depth))
                .collect(),
            Data::List(_) => (value.items_mut().iter_mut().enumerate())
                .map(|(at, it)| self.mark((key, it), &written[at], around, depth))
                .collect(),
            _ if *written == *value => Vec::new(),
            _ => vec![self.scalar(key, value)],
        };
        let traced = (*inner.first()?).filter(|_| inner.iter().all(Option::is_some))?;
        value.origin = traced;
        Some(traced)
    }

    fn scalar(&self, key: &str, value: &Value) -> Option<Origin> {
        if self.scalars.is_empty() {
            return None;
        }
        let same = self.scalars.get(&value.scalar_text())?;
        let is_alike = |other: &str| {
            let shared = key.bytes().zip(other.bytes()).take_while(|(a, b)| a == b);
            shared.count() >= SHARED_START
        };
        // Any `true` or `1` is like any other.
        let is_telling =
            same.len() == 1 && value.text().len() > 3 && *value != "true" && *value != "false";
        let found = (same.iter().find(|(other, _)| other == key))
            .or_else(|| same.iter().find(|(other, _)| is_telling || is_alike(other)));
        found.map(|(_, origin)| *origin)
    }

    /// The value that a remark is about. A tool's message loses any secret that it quotes.
    pub fn cause(&self, remark: &mut Remark) -> Origin {
        let at = |values: &Value| {
            (remark.path.iter())
                .fold(values, |it, key| &it[key.as_str()])
                .origin
        };
        let origin = match &mut remark.kind {
            RemarkKind::NoChart(_) => self.source.spec["targetRevision"].origin,
            RemarkKind::Failed(message) => {
                *message = self.without_secrets(message);
                self.named_in(message)
            }
            _ => at(&self.values),
        };
        origin.or(self.origin())
    }

    /// The value whose path is the longest that a message of Helm's has.
    fn named_in(&self, message: &str) -> Origin {
        let mut best = (0, Origin::NONE);
        for (path, leaf) in leaves(&self.values) {
            // A subchart's message lacks the first key.
            for (start, end) in
                (0..2).flat_map(|start| (start + 1..=path.len()).map(move |end| (start, end)))
            {
                let (dotted, slashed) = (path[start..end].join("."), path[start..end].join("/"));
                let forms = [
                    format!(".Values.{dotted}"),
                    format!("'/{slashed}'"),
                    format!("- {dotted}:"),
                    format!("'{dotted}'"),
                    format!("property {dotted} "),
                ];
                let is_named = forms.iter().any(|form| message.contains(form))
                    || end > start + 1 && message.contains(&dotted);
                if is_named && end > best.0 {
                    let named = path[..end].iter().fold(&self.values, |it, key| &it[*key]);
                    best = (end, named.origin.or(leaf.origin));
                }
            }
        }
        best.1
    }

    fn without_secrets(&self, message: &str) -> String {
        let mut message = credential::redacted(message).into_owned();
        for (path, leaf) in leaves(&self.values) {
            let mut words = path
                .iter()
                .flat_map(|key| key.split(|c: char| !c.is_alphabetic()));
            let text = leaf.scalar_text();
            if text.len() > 3
                && credential::is_literal(&text)
                && words.any(|word| credential::is_hint(&word.to_lowercase()))
            {
                message = message.replace(&text, "…");
            }
        }
        message
    }
}
