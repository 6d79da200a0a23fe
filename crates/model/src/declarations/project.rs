//! Projects: what their Applications may deploy, where and when, and who may do what.

use super::target::Target;
use crate::{
    Checked, Cron, Duration, LabelKey, LabelValue, List, Map, ObjectName, Origin, Patch, Ref, Seen,
    Setting, Shape, Text, TimeZone, Value, invalid,
};

kind! {
    /// An AppProject. Declare it and name it in an app's or a pool's `project`, or give it to a
    /// cluster or an environment, whose default project it then is.
    ///
    /// What a project allows never depends on the apps in it: Argo CD cannot delete the objects of
    /// an app that its project has stopped allowing.
    declared Project = project {
        /// Its name. Clusters whose default projects have the same name share one. Default, for a
        /// default project: the cluster's name.
        name: ObjectName [required],
        /// Goes before the name of a default project that has no `name`.
        name_prefix: Text,
        /// Whether a default project without a `name` is named after the cluster's environment, so
        /// that each environment has one. Default: `false`.
        per_environment: bool,
        /// Whether something else manages it. It is then neither written nor checked. Default: `false`.
        external: bool,
        /// What it is for.
        description: Text,
        /// The clusters that it may deploy to, beside those whose default project it is.
        clusters: List<Target>,
        /// Globs of the namespaces that it may deploy to; `!` denies. Default: all.
        namespaces: List<Text>,
        /// Globs of the repositories that it may deploy from. The one that holds the config is always
        /// among them. Default: all.
        sources: List<Text>,
        /// The only cluster-scoped kinds that it may deploy. Default: all.
        cluster_kinds: List<GroupKind>,
        /// Cluster-scoped kinds that it may not deploy.
        denied_cluster_kinds: List<GroupKind>,
        /// The only namespaced kinds that it may deploy. Default: all.
        namespaced_kinds: List<GroupKind>,
        /// Namespaced kinds that it may not deploy.
        denied_namespaced_kinds: List<GroupKind>,
        /// Globs of the namespaces, beside Argo CD's own, in which its Applications may be.
        source_namespaces: List<Text>,
        /// Who may do what with its Applications.
        roles: List<ProjectRole>,
        /// When its Applications may sync.
        sync_windows: List<SyncWindow>,
        /// Labels on the AppProject.
        labels: Map<LabelKey, LabelValue>,
        /// Annotations on the AppProject.
        annotations: Map<LabelKey, Text>,
        /// Changes the `project`.
        patch: Patch,
    }
}

kind! {
    /// A role in a project.
    block ProjectRole = project_role {
        /// Its name.
        name: PolicyWord [required],
        /// What it is for.
        description: Text,
        /// The identity provider's groups that have it.
        groups: List<Text>,
        /// What it may do. Any grant includes `Grant::View`.
        grants: List<Grant>,
        /// Globs of the Applications that `grants` apply to. Default: all of the project's.
        applications: List<PolicyWord>,
        /// Further policy lines, as Argo CD takes them.
        policies: List<Text>,
    }
}

choice! {
    /// What a project's role may do with an Application.
    Grant {
        /// See it.
        View = "view",
        /// Sync it.
        Sync = "sync",
        /// Create it.
        Create = "create",
        /// Change it.
        Update = "update",
        /// Delete it.
        Delete = "delete",
        /// Sync it to manifests that are not in Git.
        Override = "override",
        /// Run actions on its objects, such as a restart.
        Action = "action",
        /// Read its pods' logs.
        Logs = "logs",
        /// Open a shell in its pods.
        Exec = "exec",
    }
}

kind! {
    /// A recurring time in which syncs are allowed or denied. Without `applications`, `namespaces`
    /// or `clusters` it covers the whole project.
    block SyncWindow = sync_window {
        /// Whether it allows or denies.
        kind: WindowKind [required],
        /// When it opens.
        schedule: Cron [required],
        /// How long it stays open.
        duration: Duration [required],
        /// The zone of `schedule`. Default: UTC.
        time_zone: TimeZone,
        /// Globs of the Applications that it covers.
        applications: List<Text>,
        /// Globs of the destination namespaces that it covers.
        namespaces: List<Text>,
        /// The clusters that it covers.
        clusters: List<Target>,
        /// Whether an Application must match all of those three, and not just one. Default: `false`.
        match_all: bool,
        /// Whether a person may still sync. Default: `false`.
        manual_sync: bool,
        /// Why it is there.
        description: Text,
    }
}

choice! {
    /// What a sync window does.
    WindowKind {
        /// Syncs happen only inside such windows.
        Allow = "allow",
        /// No sync happens inside it, whatever allows it.
        Deny = "deny",
    }
}

text! {
    /// A kind with its API group, as `apps/Deployment`. A kind of the core group stands alone, as
    /// `Namespace`. Either part may be `*`.
    GroupKind => group_kind;
    /// A part of a policy line: no spaces, commas or quotes.
    PolicyWord => policy_word;
}

impl GroupKind {
    /// The group and the kind. `*` alone is every kind of every group.
    pub fn parts(&self) -> (&str, &str) {
        match self.as_str() {
            "*" => ("*", "*"),
            text => text.split_once('/').unwrap_or(("", text)),
        }
    }
}

fn group_kind(text: &str) -> Checked {
    let (group, kind) = text.split_once('/').unwrap_or(("", text));
    let is_version = group
        .strip_prefix('v')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && !rest.contains('.'));
    let is_group = group
        .chars()
        .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.*".contains(c));
    let is_kind = kind.starts_with(|c: char| c.is_ascii_uppercase() || c == '*')
        && kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '*');
    if is_group && is_kind && !is_version && group != "core" {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not a group and a kind, so it would match no object"),
        r#"write it without a version, like "apps/Deployment", or "ConfigMap" for the core group"#,
    )
}

fn policy_word(text: &str) -> Checked {
    if !text.is_empty()
        && !text.contains(|c: char| c.is_whitespace() || c.is_control() || ",\"".contains(c))
    {
        return Ok(());
    }
    invalid(
        format!(
            "{text:?} would break the policy line that it goes in, and Argo CD would refuse the project's roles"
        ),
        "leave out spaces, commas and quotes",
    )
}

/// A project, by reference or by name.
#[derive(Clone)]
pub enum ProjectName {
    /// A declared project.
    Declared(Ref<Project>),
    /// A default project, or Argo CD's own `default`.
    Named(ObjectName),
}

impl AsRef<str> for ProjectName {
    fn as_ref(&self) -> &str {
        match self {
            ProjectName::Declared(project) => project.name(),
            ProjectName::Named(name) => name,
        }
    }
}

impl Setting for ProjectName {
    fn shape() -> Shape {
        Shape::Either(vec![Ref::<Project>::shape(), ObjectName::shape()])
    }

    fn export(&self) -> Value {
        self.as_ref().into()
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        match self {
            ProjectName::Declared(project) => project.visit(origin, see),
            ProjectName::Named(name) => name.visit(origin, see),
        }
    }
}

converts!(ProjectName:
    Project => |project| ProjectName::Declared(Ref::to(&project)),
    &Project => |project| ProjectName::Declared(Ref::to(project)),
);
converts_text!(ProjectName, |name| ProjectName::Named(ObjectName::new(
    name
)));
