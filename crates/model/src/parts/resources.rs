//! How Argo CD treats the objects of some kinds.

use super::setting_texts::{ApiGroup, KindName, Line, Lua};
use crate::{List, Map};

kind! {
    /// A set of kinds, for `exclusions` and `inclusions`.
    block ResourceFilter = resource_filter {
        /// API groups. Default: all.
        groups: List<ApiGroup>,
        /// Kinds. Argo CD takes `*` here only by itself. Default: all.
        kinds: List<KindName>,
        /// The URLs of API servers, which may hold `*`. Default: all.
        servers: List<Line>,
    }
}

kind! {
    /// Fields of one kind, for `ignore_differences` and `ignore_updates`.
    block IgnoredFields = ignored_fields {
        /// The API group. Leave it out for the core group.
        group: ApiGroup,
        /// The kind. With `*` for both the group and the kind, it is every object.
        kind: KindName [required],
        /// Fields as JSON pointers: `["/spec/replicas"]`.
        json_pointers: List<Line>,
        /// Fields as jq paths: `[".webhooks[]?.clientConfig.caBundle"]`.
        jq_paths: List<Line>,
        /// All fields that these managers own: `["kube-controller-manager"]`.
        managers: List<Line>,
    }
}

kind! {
    /// The actions that Argo CD offers on objects of one kind.
    block ResourceActions = resource_actions {
        /// The API group. Leave it out for the core group.
        group: ApiGroup,
        /// The kind.
        kind: KindName [required],
        /// Each action's name and script, which returns the changed `obj`: `[("pause", "actions/pause.lua")]`.
        scripts: Map<Line, Lua> [required],
        /// A script that returns the actions to offer on an object. Default: all of them, always.
        discovery: Lua,
        /// Whether Argo CD's own actions for the kind stay. Default: `true`.
        keep_built_in: bool,
    }
}
