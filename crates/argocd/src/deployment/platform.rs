//! What a cluster offers to the objects that are deployed to it, and what it would refuse.

use argosmith_model::{Str, Value};
use serde::{Deserialize, Serialize};

/// What is known of a cluster without asking it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Platform {
    /// Its version of Kubernetes; null if that is not known.
    pub kubernetes_version: Value,
    /// The APIs that it is said to serve besides Kubernetes' own: `group/version`, or with `/Kind`.
    pub api_versions: Vec<Str>,
    /// The objects that it is said to have and that no Application holds, as far as they are known.
    pub existing: Vec<Value>,
}

/// Something in one object that the API server would refuse, or drop without a word.
#[derive(Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// The place of the object's Application in [`Deployment::applications`](super::Deployment).
    pub application: usize,
    /// The object's place among that Application's objects.
    pub object: usize,
    /// The keys and indices that lead from the object to the offending value.
    pub path: Vec<Str>,
    /// What sort of refusal it is.
    pub kind: RefusalKind,
    /// What is wrong, without the object's name.
    pub message: String,
    /// How to put it right.
    pub help: String,
}

/// The sorts of [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RefusalKind {
    /// The cluster serves no such kind in that version.
    UnknownKind,
    /// The kind has no such field.
    UnknownField,
    /// A value fails its schema, a CEL rule or the API server's own validation.
    Invalid,
}
