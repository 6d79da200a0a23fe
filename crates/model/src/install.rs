//! An Argo CD instance, and how it is installed.

pub use crate::declarations::argocd::{ArgoCd, Install};

exports! {
    kinds: [ArgoCd],
    items: [Install],
}
