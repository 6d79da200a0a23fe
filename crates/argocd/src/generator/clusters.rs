//! The cluster generator.

use argosmith_model::{Value, object};

use super::Generators;
use crate::problem::listed;
use crate::template::{STRING_MAP, sanitize_name};
use crate::{Cluster, IN_CLUSTER_SERVER, Problem, ProblemKind, Selector};

impl Generators<'_> {
    pub(super) fn clusters(&mut self, body: &Value) -> Result<Vec<Value>, Problem> {
        let selector = Selector::new(&body["selector"])?;
        let Some(all) = self.surroundings.clusters() else {
            return Err(Problem::unknowable(
                body.origin,
                "only Argo CD knows which clusters it has",
            ));
        };
        let mut sets = Vec::new();
        for cluster in all
            .iter()
            .filter(|cluster| selector.matches(&cluster.labels))
        {
            let mut params = identity(cluster);
            self.add_metadata(&mut params, cluster);
            sets.push(self.with_values(params.at(body.origin), &body["values"])?);
        }
        let local_has_secret = all
            .iter()
            .any(|cluster| cluster.server == IN_CLUSTER_SERVER);
        if selector.is_empty() && !local_has_secret {
            let params = identity(&Cluster::local()).at(body.origin);
            sets.push(self.with_values(params, &body["values"])?);
        }
        if sets.is_empty() {
            let mut help = match all {
                [] => "no cluster has a Secret to carry labels".to_owned(),
                _ => format!(
                    "compare it with the labels of {}",
                    listed(all.iter().map(|c| &*c.name))
                ),
            };
            if !local_has_secret {
                help.push_str(
                    "; Argo CD's own cluster has no Secret, so any selector leaves it out",
                );
            }
            let origin = body["selector"].origin.or(body.origin);
            self.remark(
                ProblemKind::NoCluster,
                origin,
                "the selector matches no cluster".to_owned(),
                help,
            );
        }
        if body["flatList"] == true {
            return Ok(vec![object! { "clusters": sets }.at(body.origin)]);
        }
        Ok(sets)
    }

    fn add_metadata(&self, params: &mut Value, cluster: &Cluster) {
        for (name, map) in [
            ("annotations", &cluster.annotations),
            ("labels", &cluster.labels),
        ] {
            // A fault in an Application belongs to the set, not to the cluster's label.
            let entries = map.entries().iter().map(|(key, value)| (key, value.text()));
            if self.templater.is_go() {
                let metadata = params.entry("metadata");
                metadata.entries_mut();
                metadata.set(name, Value::map(entries).at(STRING_MAP).non_empty());
            } else {
                entries.for_each(|(key, text)| params.set(&format!("metadata.{name}.{key}"), text));
            }
        }
    }
}

fn identity(cluster: &Cluster) -> Value {
    object! {
        "name": &cluster.name,
        "nameNormalized": sanitize_name(&cluster.name),
        "server": &cluster.server,
        "project": &cluster.project,
    }
}
