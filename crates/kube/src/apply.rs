//! How Argo CD sends an object to the API server (`applyObject` in `gitops-engine/pkg/sync`).

use argosmith_argocd::Application;
use argosmith_argocd::object::own_option;
use argosmith_model::Value;

use crate::at::{Fault, Sort};

/// What Kubernetes allows for all of an object's annotations.
pub const MAX_ANNOTATION_BYTES: usize = 256 << 10;
/// What etcd stores for one object.
const MAX_OBJECT_BYTES: usize = 3 << 19;

/// A way to send an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Apply {
    ClientSide,
    ServerSide,
    /// Server-side with `Validate=false`, which is how to change some fields of an existing object.
    Patch,
    Replace,
}

impl Apply {
    pub fn of(application: &Application, object: &Value) -> Apply {
        let is = |option, value| application.option(option, object) == Some(value);
        match (is("ServerSideApply", "true"), is("Validate", "false")) {
            _ if is("Replace", "true") => Apply::Replace,
            (true, true) => Apply::Patch,
            (true, false) => Apply::ServerSide,
            (false, _) => Apply::ClientSide,
        }
    }

    pub fn is_server_side(self) -> bool {
        matches!(self, Apply::ServerSide | Apply::Patch)
    }

    /// Its fault, if `object` asks for `Force`, which kubectl refuses to send server-side.
    pub fn force_fault(self, object: &Value) -> Option<Fault> {
        (self.is_server_side() && own_option("Force", object) == Some("true")).then(|| Fault {
            path: Vec::new(),
            sort: Sort::Invalid,
            message: "it has `Force=true`, which cannot be used with server-side apply".into(),
            help: "add `Replace=true` to its sync options, or take `Force=true` off".into(),
        })
    }

    /// Its fault, if `object` is too large to send this way.
    pub fn size_fault(self, object: &Value) -> Option<Fault> {
        let is_definition = object["kind"] == "CustomResourceDefinition";
        // A built-in kind is stored as protobuf, which is smaller than its JSON.
        if self != Apply::ClientSide && !is_definition {
            return None;
        }
        let bytes = object.to_string().len();
        let (limit, whose, help) = match self {
            Apply::ClientSide => (
                MAX_ANNOTATION_BYTES,
                "client-side apply keeps a copy of it in an annotation of",
                "add the sync option `ServerSideApply=true`, which in a config is `sync!(server_side_apply = true)`",
            ),
            _ => (MAX_OBJECT_BYTES, "Kubernetes stores", "make it smaller"),
        };
        (bytes > limit).then(|| Fault {
            path: Vec::new(),
            sort: Sort::Invalid,
            message: format!(
                "it has {} KiB, and {whose} at most {} KiB",
                bytes >> 10,
                limit >> 10
            ),
            help: help.into(),
        })
    }
}
