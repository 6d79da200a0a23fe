//! What a policy is shown.

use std::sync::Arc;

use crate::{Str, Value};

/// One Application on one cluster, after inheritance and patches: a pool, an app, a controller, or
/// what a set generates.
///
/// Its parts are read like YAML, as in `app.pod()["nodeSelector"]["pool"].text()`. What is absent
/// reads as null, so no path can panic.
#[derive(Clone)]
pub struct Deployed {
    pub(super) index: usize,
    name: Str,
    cluster: Arc<DeployedCluster>,
    application: Value,
    sources: Vec<Value>,
    values: Value,
    is_pool: bool,
}

/// What the Applications of one cluster share.
#[doc(hidden)]
#[derive(Default)]
pub struct DeployedCluster {
    pub name: Str,
    pub labels: Value,
    pub environments: Vec<Str>,
}

impl Deployed {
    #[doc(hidden)]
    pub fn new(
        index: usize,
        name: Str,
        cluster: Arc<DeployedCluster>,
        application: Value,
        sources: Vec<Value>,
        values: Value,
        is_pool: bool,
    ) -> Self {
        Deployed {
            index,
            name,
            cluster,
            application,
            sources,
            values,
            is_pool,
        }
    }

    /// Its name in the config.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of its cluster.
    pub fn cluster(&self) -> &str {
        &self.cluster.name
    }

    /// A label of its cluster: its own, or one of its environments'.
    pub fn cluster_label(&self, key: &str) -> Option<&str> {
        self.cluster.labels[key].as_str()
    }

    /// Whether its cluster is in this environment, or in one below it.
    pub fn is_in(&self, environment: &str) -> bool {
        self.cluster
            .environments
            .iter()
            .any(|name| name == environment)
    }

    /// Whether it is a runner pool.
    pub fn is_pool(&self) -> bool {
        self.is_pool
    }

    /// The Application object.
    pub fn application(&self) -> &Value {
        &self.application
    }

    /// The Application's sources, whether it has one or several, then those that `generate` renders.
    pub fn sources(&self) -> &[Value] {
        &self.sources
    }

    /// The Helm values that the config gives it, with its `value_files` in this repository and its
    /// `parameters`. A pool's are those of ARC's chart.
    pub fn values(&self) -> &Value {
        &self.values
    }

    /// The `spec` of a pool's runner pod.
    pub fn pod(&self) -> &Value {
        &self.values["template"]["spec"]
    }

    /// The containers of a pool's runner pod, init containers included.
    pub fn containers(&self) -> impl Iterator<Item = &Value> {
        containers(self.pod())
    }
}

/// The init containers and the containers of a pod's spec.
pub fn containers(spec: &Value) -> impl Iterator<Item = &Value> {
    spec["initContainers"]
        .items()
        .iter()
        .chain(spec["containers"].items())
}
