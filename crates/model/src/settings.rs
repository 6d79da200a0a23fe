//! Argo CD's settings and health checks.

pub use crate::declarations::argocd_cm::{
    Banner, BannerPosition, Link, LinkPage, Settings, Tracking,
};
pub use crate::declarations::health_check::{
    Conditions, Health, HealthCase, HealthCheck, Phases, ShippedCheck,
};
pub use crate::declarations::sign_in::{DexConnector, LocalAccount, Oidc};
pub use crate::parts::rbac::{Rbac, RbacRole};
pub use crate::parts::resources::{IgnoredFields, ResourceActions, ResourceFilter};
pub use crate::parts::setting_texts::{
    AccountName, ApiGroup, Condition, ConfigKey, FieldPath, KindName, Line, Lua, Permission,
    Request,
};

exports! {
    kinds: [
        Settings, Oidc, DexConnector, LocalAccount, Rbac, RbacRole, ResourceFilter, IgnoredFields,
        ResourceActions, Banner, Link, HealthCheck, Phases, Conditions, HealthCase,
    ],
    items: [BannerPosition, Health, LinkPage, ShippedCheck, Tracking],
}
