//! The ways to say which clusters a pool or an app runs on.

use super::cluster::Cluster;
use super::environment::Environment;
use crate::{LabelKey, LabelValue, Map, Origin, Ref, Seen, Setting, Shape, Value};

kind! {
    /// Every cluster that has some labels. `selector!()` is every cluster.
    block Selector = selector {
        /// The labels that a cluster must all have.
        labels: Map<LabelKey, LabelValue>,
        /// Labels, any one of which rules a cluster out.
        except: Map<LabelKey, LabelValue>,
    }
}

/// One or more clusters.
#[derive(Clone)]
pub enum Target {
    /// That cluster.
    Cluster(Ref<Cluster>),
    /// Every cluster in that environment or one below it.
    Environment(Ref<Environment>),
    /// Every cluster that matches.
    Selector(Selector),
}

impl Setting for Target {
    fn shape() -> Shape {
        Shape::Either(vec![
            Ref::<Cluster>::shape(),
            Ref::<Environment>::shape(),
            Selector::shape(),
        ])
    }

    fn export(&self) -> Value {
        match self {
            Target::Cluster(cluster) => cluster.tagged(),
            Target::Environment(environment) => environment.tagged(),
            Target::Selector(selector) => selector.export(),
        }
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        match self {
            Target::Cluster(cluster) => cluster.visit(origin, see),
            Target::Environment(environment) => environment.visit(origin, see),
            Target::Selector(selector) => selector.visit(origin, see),
        }
    }
}

converts!(Target:
    Cluster => |cluster| Target::Cluster(Ref::to(&cluster)),
    &Cluster => |cluster| Target::Cluster(Ref::to(cluster)),
    Environment => |environment| Target::Environment(Ref::to(&environment)),
    &Environment => |environment| Target::Environment(Ref::to(environment)),
    Selector => |selector| Target::Selector(selector),
);
