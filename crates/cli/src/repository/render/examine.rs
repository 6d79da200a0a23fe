//! What came of rendering one source, and how that is kept.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, fs};

use anyhow::Result;
use argosmith_argocd::object::is_built_in_group;
use argosmith_model::Value;
use argosmith_plan::handover::Remark;

use super::charts::Unfetched;
use super::contents::ANY_GROUP;
use super::inputs;
use crate::tools::Fault;

/// One source, rendered.
pub struct Examination {
    /// Its objects.
    pub objects: Result<Vec<Value>, Failure>,
    /// What is wrong with its values.
    pub remarks: Vec<Remark>,
    /// The API groups that its chart looks for.
    pub(super) asked_groups: BTreeSet<String>,
    /// Whether its chart can make up a value, or read the clock.
    pub(super) may_vary: bool,
    /// The keys that were left out when its values were tried; none if they were not.
    pub(super) tried_without: Option<Vec<String>>,
}

/// What a source is rendered for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'a> {
    /// For its objects.
    Objects,
    /// Also to try its values, but for these keys.
    Values(&'a [String]),
    /// A second time and at another date, which shows what the chart makes up.
    Again,
}

/// Why a source gave no objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    /// The tool refuses it with this message, as it would for Argo CD.
    Refused(String),
    /// The repository answers that it lacks this chart.
    NoChart(String),
    /// Only Argo CD can render it, for this cause.
    Beyond(String),
    /// A tool, a chart or the network is missing here.
    Unavailable(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::NoChart(chart) => write!(f, "there is no chart {chart}"),
            Failure::Refused(cause) | Failure::Beyond(cause) | Failure::Unavailable(cause) => {
                f.write_str(cause)
            }
        }
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Failure {
        match (
            error.downcast_ref::<Fault>(),
            error.downcast_ref::<Unfetched>(),
        ) {
            (Some(Fault(message)), _) => Failure::Refused(message.clone()),
            (_, Some(unfetched)) if unfetched.is_absent() => Failure::NoChart(unfetched.name()),
            (_, Some(it)) => {
                Failure::Unavailable(format!("cannot download {}: {}", it.name(), it.said))
            }
            _ => Failure::Unavailable(format!("{error:#}")),
        }
    }
}

impl Examination {
    pub(super) fn of(objects: Result<Vec<Value>, Failure>) -> Examination {
        Examination {
            objects,
            remarks: Vec::new(),
            asked_groups: BTreeSet::new(),
            may_vary: false,
            tried_without: None,
        }
    }

    /// Whether it could come out otherwise on a cluster that also serves `api`.
    pub fn depends_on(&self, api: &str) -> bool {
        let group = api.split('/').next().unwrap_or(api);
        self.asked_groups.contains(group) || self.asked_groups.contains(ANY_GROUP)
    }

    /// The groups that its chart looks for and that an app may add. An empty one stands for any.
    pub fn wanted_groups(&self) -> impl Iterator<Item = &str> {
        let groups = self.asked_groups.iter().map(String::as_str);
        let added =
            groups.filter(|it| *it == ANY_GROUP || it.contains('.') && !is_built_in_group(it));
        added.map(|it| if it == ANY_GROUP { "" } else { it })
    }

    /// The one that was kept at `path`. A half-written file is no JSON, and so only costs another run.
    pub(super) fn kept(path: &Path) -> Option<Examination> {
        let text = fs::read_to_string(path).ok()?;
        let (head, objects) = text.split_once('\n')?;
        let (remarks, asked_groups, may_vary, tried_without) = serde_json::from_str(head).ok()?;
        let objects = Value::from_json(objects.as_bytes()).ok()?;
        Some(Examination {
            objects: Ok(objects.items().to_vec()),
            remarks,
            asked_groups,
            may_vary,
            tried_without,
        })
    }

    /// Keeps it at `path`, if it has objects.
    pub(super) fn keep(&self, path: &Path) -> Result<()> {
        let Ok(objects) = &self.objects else {
            return Ok(());
        };
        let head = serde_json::to_string(&(
            &self.remarks,
            &self.asked_groups,
            self.may_vary,
            &self.tried_without,
        ))?;
        inputs::write(
            path,
            format!("{head}\n{}", Value::from(objects.clone())).as_bytes(),
        )
    }
}
