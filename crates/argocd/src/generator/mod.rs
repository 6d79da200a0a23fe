//! From a generator to its sets of parameters (`applicationset/generators`).

mod clusters;
mod combine;
mod git;
mod list;

use argosmith_model::{Origin, Value, nearest};

use crate::problem::listed;
use crate::template::{Params, STRING_MAP, Templater, flatten};
use crate::{Cluster, Problem, ProblemKind, Selector};

/// Every kind of generator, in the order in which the controller runs them.
const KINDS: [&str; 9] = [
    "list",
    "clusters",
    "git",
    "scmProvider",
    "clusterDecisionResource",
    "pullRequest",
    "matrix",
    "merge",
    "plugin",
];

/// What generators read. `None` means that it cannot be known.
pub trait Surroundings {
    /// The clusters that have a Secret.
    fn clusters(&self) -> Option<&[Cluster]> {
        None
    }

    /// Every file in `folder` and below, as paths from the repository's root with `/`. The root
    /// is the empty folder. `git` is the generator, with its `repoURL` and `revision`.
    fn files(&self, git: &Value, folder: &str) -> Option<Vec<String>> {
        let _ = (git, folder);
        None
    }

    /// Whether a generator's `values` in a matrix see the first generator's parameters, as from 3.5.
    fn shares_parameters_with_values(&self) -> bool {
        true
    }

    /// The text of a file that [`files`](Self::files) has listed.
    fn read(&self, git: &Value, path: &str) -> Result<String, String> {
        let _ = git;
        Err(format!("{path} is not available"))
    }
}

/// Surroundings of which nothing is known: enough for list generators.
#[derive(Clone, Copy, Debug)]
pub struct Nowhere;

impl Surroundings for Nowhere {}

/// The generators of one set.
pub(crate) struct Generators<'a> {
    pub(crate) surroundings: &'a dyn Surroundings,
    pub(crate) templater: Templater,
}

/// The kinds that one entry of `generators` holds, with their settings. Usually there is one.
pub(crate) fn kinds(entry: &Value) -> Result<Vec<(&'static str, &Value)>, Problem> {
    let found = KINDS.map(|kind| (kind, &entry[kind]));
    let found: Vec<_> = found
        .into_iter()
        .filter(|(_, body)| !body.is_null())
        .collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let unknown = entry.entries().iter().find(|(key, _)| key != "selector");
    let message = match unknown {
        Some((key, _)) => format!("`{key}` is not a generator"),
        None => "a generator is empty".to_owned(),
    };
    let help = match unknown.and_then(|(key, _)| nearest(key, KINDS)) {
        Some(kind) => format!("write `{kind}` with a map of its settings"),
        None => format!("use one of {}", listed(KINDS)),
    };
    let origin = unknown.map_or(entry.origin, |(_, body)| body.origin.or(entry.origin));
    Err(Problem::generator(origin, message, help))
}

impl Generators<'_> {
    /// The parameters of one generator that pass the `selector` beside it. `depth` counts the
    /// matrix and merge generators around it.
    pub(crate) fn generate(
        &mut self,
        kind: &str,
        body: &Value,
        selector: &Value,
        depth: usize,
    ) -> Result<Vec<Value>, Problem> {
        let filter = Selector::new(selector)?;
        let mut sets = match kind {
            "list" => self.list(body)?,
            "clusters" => self.clusters(body)?,
            "git" => self.git(body)?,
            "matrix" | "merge" if depth > 1 => {
                return Err(Problem::generator(
                    body.origin,
                    format!("this {kind} is nested two deep, and Argo CD allows one level"),
                    "write the innermost combination out as a list",
                ));
            }
            "matrix" => self.matrix(body, depth + 1)?,
            "merge" => self.merge(body, depth + 1)?,
            _ => {
                let message = format!("only Argo CD can ask the `{kind}` generator");
                return Err(Problem::unknowable(body.origin, message));
            }
        };
        if !filter.is_empty() && !sets.is_empty() {
            sets.retain(|params| filter.matches(&flatten(params)));
            if sets.is_empty() {
                self.remark(
                    ProblemKind::NoMatch,
                    selector.origin.or(body.origin),
                    "the selector rejects everything that its generator gives".to_owned(),
                    "it tests parameters by their dotted names, such as `path.basename`".to_owned(),
                );
            }
        }
        Ok(sets)
    }

    fn remark(&mut self, kind: ProblemKind, origin: Origin, message: String, help: String) {
        self.templater
            .remarks
            .push(Problem::new(kind, origin, message, help));
    }

    /// Adds a generator's `values`, which are templates of its other parameters.
    fn with_values(&mut self, params: Value, values: &Value) -> Result<Value, Problem> {
        let params = Params::new(params);
        let mut rendered = Vec::new();
        for (key, value) in values.entries() {
            rendered.push((key, self.templater.render(value, &params)?));
        }
        let mut params = params.value;
        if !self.templater.is_go() {
            for (key, value) in rendered {
                params.set(&format!("values.{key}"), value);
            }
        } else if !rendered.is_empty() {
            params.set("values", Value::map(rendered).at(STRING_MAP));
        }
        Ok(params)
    }
}
