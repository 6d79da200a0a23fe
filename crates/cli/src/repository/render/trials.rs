//! Values that do not do what they seem to.
//!
//! A chart's files only raise a suspicion. It is confirmed by rendering the chart once more with
//! that value changed, so values that raise none cost no run of Helm.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use argosmith_model::{Data, Value};
use argosmith_plan::handover::{Remark, RemarkKind, leaves};

use super::contents::{Contents, asked_apis, has_path};
use super::unknown_keys;

/// Renders the chart with other values and further APIs; none if it fails.
pub type Template<'a> = dyn Fn(&Value, &[&str]) -> Option<Vec<Value>> + 'a;

/// A chart that has rendered.
pub struct Trials<'a> {
    pub contents: &'a Contents,
    /// Whether it is in the repository, so that its `values.yaml` is the user's too.
    pub is_local: bool,
    pub values: &'a Value,
    pub extra_keys: &'a [String],
    /// The APIs that it was told of.
    pub apis: &'a [&'a str],
    pub objects: &'a [Value],
    pub template: &'a Template<'a>,
    /// A second run with the same values, which shows what the chart makes up each time.
    pub again: OnceCell<Option<Vec<Value>>>,
}

impl Trials<'_> {
    pub fn remarks(&self) -> Vec<Remark> {
        let mut remarks = Vec::new();
        let mut add = |path: &[&str], kind| {
            let path = path.iter().map(|key| (*key).to_owned()).collect();
            remarks.push(Remark { path, kind });
        };
        self.unknown(&mut add);
        self.unnested_defaults(&mut add);
        self.mistyped(&mut Vec::new(), &mut add);
        self.left_out(&mut add);
        remarks
    }

    fn is_same(&self, values: &Value) -> bool {
        let Some(other) = (self.template)(values, &[]) else {
            return false;
        };
        other == self.objects
            || (self
                .again
                .get_or_init(|| (self.template)(self.values, &[]))
                .as_ref())
            .is_some_and(|again| all_agree(self.objects, again, &other))
    }

    /// The values, with the one at `path` replaced, or taken out.
    fn with(&self, path: &[&str], value: Option<Value>) -> Value {
        let mut values = self.values.clone();
        if let Some((key, parents)) = path.split_last() {
            let parent = parents.iter().fold(&mut values, |it, key| it.entry(key));
            match value {
                Some(value) => *parent.entry(key) = value,
                None => drop(parent.remove(key)),
            }
        }
        values
    }

    fn is_known(&self, path: &str) -> bool {
        self.extra_keys.iter().any(|key| key == path) || self.contents.names(path)
    }

    /// The dependency that has a default for this key of the top chart's.
    fn reader(&self, key: &str) -> Option<String> {
        let mut subcharts = self.contents.subcharts.iter();
        let (keys, _) = subcharts.find(|(_, it)| it.defaults.values.get(key).is_some())?;
        // A library's templates read the values of the chart that includes them.
        let has_library =
            (self.contents.subcharts.iter()).any(|(_, it)| it.chart["type"] == "library");
        keys.first().filter(|_| !has_library).cloned()
    }

    fn unknown(&self, add: &mut impl FnMut(&[&str], RemarkKind)) {
        let (is_known, is_same) = (|it: &str| self.is_known(it), |it: &Value| self.is_same(it));
        for one in unknown_keys::find(self.values, &self.contents.defaults, is_known, is_same) {
            let reader = self
                .reader(one.path[0])
                .filter(|_| one.path.len() == 1 && self.is_local);
            let unread = || RemarkKind::Unread(one.nearest().map(String::from));
            add(&one.path, reader.map_or_else(unread, RemarkKind::NotNested));
        }
    }

    /// The keys of a wrapper's own `values.yaml` that belong under a dependency.
    fn unnested_defaults(&self, add: &mut impl FnMut(&[&str], RemarkKind)) {
        let Contents {
            defaults,
            subcharts,
            own_values,
            ..
        } = self.contents;
        for (key, _) in defaults.values.entries().iter().filter(|_| self.is_local) {
            let is_dependency = subcharts
                .iter()
                .any(|(keys, _)| keys.iter().any(|it| key == it));
            let is_anchor = own_values.contains(&format!("{key}: &"));
            if let Some(dependency) = self.reader(key)
                && !(*key == "global" || is_dependency || is_anchor || self.is_known(key))
                && self.is_same(&self.with(&[key], Some(Value::NULL)))
            {
                add(&[key], RemarkKind::NotNested(dependency));
            }
        }
    }

    fn mistyped<'a>(&'a self, path: &mut Vec<&'a str>, add: &mut impl FnMut(&[&str], RemarkKind)) {
        let at = |values: &'a Value| path.iter().fold(values, |it, key| &it[*key]);
        let (value, default) = (at(self.values), at(&self.contents.defaults.values));
        if value.is_map() && default.is_map() {
            for (key, _) in value.entries() {
                path.push(key);
                self.mistyped(path, add);
                path.pop();
            }
            return;
        }
        let acts_as = |other: Value| self.is_same(&self.with(path, Some(other)));
        let text = value.text().to_lowercase();
        let is_word = !text.is_empty() && !text.contains(|c: char| c.is_ascii_digit() || c == '{');
        let (wanted, taken_for) = match default.data {
            Data::Bool(_)
                if matches!(&*text, "false" | "no" | "off" | "0" | "disabled")
                    && acts_as(true.into())
                    && !acts_as(false.into()) =>
            {
                ("`true` or `false`, without quotes", "true")
            }
            Data::Int(_) if is_word && acts_as(0.into()) && !acts_as(7.into()) => ("a number", "0"),
            _ => return,
        };
        add(path, RemarkKind::Mistyped(wanted.into(), taken_for.into()));
    }

    /// The switches whose objects come only with an API that the chart was not told of.
    fn left_out(&self, add: &mut impl FnMut(&[&str], RemarkKind)) {
        let own = match self.is_local {
            // Helm gives a subchart what its wrapper's values.yaml has for it.
            true => argosmith_yaml::read(&self.contents.own_values).unwrap_or_default(),
            false => Vec::new(),
        };
        let for_subcharts = own.iter().flat_map(leaves).filter(|(path, _)| {
            (self.contents.subcharts.iter()).any(|(keys, _)| keys.iter().any(|key| key == path[0]))
        });
        let mut switches = leaves(self.values);
        switches.extend(for_subcharts);
        switches.retain(|(_, value)| **value == true);
        let mut suspects = BTreeSet::new();
        for (prefix, text) in self
            .contents
            .all_templates()
            .iter()
            .filter(|_| !switches.is_empty())
        {
            for api in asked_apis(text).filter(|api| !self.apis.contains(api) && is_added(api)) {
                let is_named = |path: &&Vec<&str>| {
                    let tail = path[path.len().saturating_sub(2)..].join(".");
                    let dotted = path.join(".");
                    let own = dotted.strip_prefix(prefix.as_str());
                    own.is_some_and(|own| has_path(text, own) || has_path(text, &tail))
                };
                let named = switches.iter().map(|(path, _)| path).filter(is_named);
                suspects.extend(named.map(|path| (api, path.clone())));
            }
        }
        let mut found = BTreeSet::new();
        // The longest path is the nearest switch: `metrics.serviceMonitor.enabled`, not `metrics.enabled`.
        let mut suspects = Vec::from_iter(suspects);
        suspects.sort_by_key(|(_, path)| usize::MAX - path.len());
        for (api, path) in suspects {
            let version = Vec::from_iter(api.split('/').take(2)).join("/");
            let kinds = |objects: &[Value]| {
                let of_api = objects
                    .iter()
                    .filter(|it| it["apiVersion"] == version.as_str());
                BTreeSet::from_iter(of_api.map(|it| {
                    (
                        it["kind"].text().to_owned(),
                        it["metadata"]["name"].text().to_owned(),
                    )
                }))
            };
            let with_api =
                |values: &Value| (self.template)(values, &[api, &version]).map(|it| kinds(&it));
            // A chart may fall back on another version of the kind.
            let is_absent = |(kind, name): &&(String, String)| {
                !(self.objects.iter()).any(|it| {
                    it["kind"] == kind.as_str() && it["metadata"]["name"] == name.as_str()
                })
            };
            let on = with_api(self.values).unwrap_or_default();
            let new = Vec::from_iter(
                on.iter()
                    .filter(is_absent)
                    .filter(|it| !found.contains(*it)),
            );
            if !new.is_empty()
                && let Some(off) = with_api(&self.with(&path, Some(false.into())))
                && let Some(object) = new.into_iter().find(|it| !off.contains(*it))
            {
                add(
                    &path,
                    RemarkKind::NeedsApi(version.clone(), object.0.clone()),
                );
                found.extend(on.difference(&off).cloned());
            }
        }
    }
}

/// Whether it is an API that is not Kubernetes' own.
fn is_added(api: &str) -> bool {
    api.split_once('/')
        .is_some_and(|(group, _)| group.contains('.'))
}

/// Whether `other` is like `first` wherever two runs with the same values are alike.
fn all_agree(first: &[Value], again: &[Value], other: &[Value]) -> bool {
    first.len() == other.len()
        && (first.iter().zip(again).zip(other)).all(|((a, b), c)| agrees(a, b, c))
}

fn agrees(first: &Value, again: &Value, other: &Value) -> bool {
    if first == again {
        return first == other;
    }
    first.entries().len() == other.entries().len()
        && (first.entries().iter())
            .all(|(key, it)| agrees(it, &again[key.as_str()], &other[key.as_str()]))
        && all_agree(first.items(), again.items(), other.items())
}
