//! Who may do what in Argo CD.

use super::setting_texts::{Line, Permission, Request};
use crate::{File, List, Text};

kind! {
    /// What goes in argocd-rbac-cm. `role:readonly` and `role:admin` are built in.
    block Rbac = rbac {
        /// The role that everyone has, such as `role:readonly`. Nothing can deny what it allows.
        default_role: Line,
        /// The claims of a sign-in token that name its groups. Default: `groups`.
        scopes: List<Line>,
        /// Roles, and who has them.
        roles: List<RbacRole>,
        /// Further lines of `policy.csv`.
        policy: Text,
        /// A file of further lines.
        policy_file: File,
        /// Requests that the policy must allow, or the fleet does not compile.
        can: List<Request>,
        /// Requests that the policy must refuse, or the fleet does not compile.
        cannot: List<Request>,
    }
}

kind! {
    /// A role across all of Argo CD. Name a built-in one to give it members.
    block RbacRole = rbac_role {
        /// Its name, such as `role:developer`.
        name: Line [required],
        /// The groups, users and accounts that have it.
        members: List<Line>,
        /// The roles whose permissions it also has.
        inherits: List<Line>,
        /// What it may do: `["sync applications web/*"]`.
        grants: List<Permission>,
        /// What its members may not do, whatever other roles they have.
        denies: List<Permission>,
    }
}
