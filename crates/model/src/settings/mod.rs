//! Argo CD's settings and health checks.

mod argocd_cm;
mod health_check;
mod rbac;
mod resources;
mod scalars;
mod sign_in;

pub use argocd_cm::{Banner, BannerPosition, Link, LinkPage, Settings, Tracking};
pub use health_check::{Conditions, Health, HealthCase, HealthCheck, Phases, ShippedCheck};
pub use rbac::{Rbac, RbacRole};
pub use resources::{IgnoredFields, ResourceActions, ResourceFilter};
pub use scalars::{
    AccountName, ApiGroup, Condition, ConfigKey, FieldPath, KindName, Line, Lua, Permission,
    Request,
};
pub use sign_in::{DexConnector, LocalAccount, Oidc};

exports! {
    kinds: [
        Settings, Oidc, DexConnector, LocalAccount, Rbac, RbacRole, ResourceFilter, IgnoredFields,
        ResourceActions, Banner, Link, HealthCheck, Phases, Conditions, HealthCase,
    ],
    items: [BannerPosition, Health, LinkPage, ShippedCheck, Tracking],
}
