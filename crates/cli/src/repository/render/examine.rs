//! What came of rendering one source, and how that is kept.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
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
        }
    }

    /// Whether it could come out otherwise on a cluster that also serves `api`.
    pub fn depends_on(&self, api: &str) -> bool {
        let group = api.split('/').next().unwrap_or(api);
        self.asked_groups.contains(group) || self.asked_groups.contains(ANY_GROUP)
    }

    /// The one that was kept at `path`. A half-written file is no JSON, and so only costs another run.
    pub(super) fn kept(path: &Path) -> Option<Examination> {
        let text = fs::read_to_string(path).ok()?;
        let (head, objects) = text.split_once('\n')?;
        let (remarks, asked_groups) = serde_json::from_str(head).ok()?;
        let objects = Value::from_json(objects.as_bytes()).ok()?;
        Some(Examination {
            objects: Ok(objects.items().to_vec()),
            remarks,
            asked_groups,
        })
    }

    /// Keeps it at `path`, if it has objects.
    pub(super) fn keep(&self, path: &Path) -> Result<()> {
        let Ok(objects) = &self.objects else {
            return Ok(());
        };
        let head = serde_json::to_string(&(&self.remarks, &self.asked_groups))?;
        inputs::write(
            path,
            format!("{head}\n{}", Value::from(objects.clone())).as_bytes(),
        )
    }
}
