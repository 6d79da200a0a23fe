//! What pools and apps have in common: each becomes one Application on each of its clusters.

use super::cluster::Cluster;
use super::environment::Environment;
use crate::{
    Convert, Declaration, Field, Given, Kind, Map, Origin, Ref, Seen, Setting, Shape, Value,
};

/// Hands the fields that every workload has to the macro `$then`.
macro_rules! delivery_fields {
    ($then:ident { $($arguments:tt)* }) => {
        $then! { $($arguments)* {
            /// Where it runs: clusters, environments and `selector!`s.
            clusters: $crate::List<$crate::declarations::target::Target> [required],
            /// The namespace that it runs in.
            namespace: $crate::Name [required],
            /// `false` leaves it out, as if it were not declared. Default: `true`.
            enabled: bool,
            /// The name of its Application. Default: `name` on Argo CD's own cluster, and
            /// `<cluster>-<name>` on another.
            app_name: $crate::ObjectName,
            /// Goes before the default name of its Application.
            app_prefix: $crate::Text,
            /// Its project: a declared one, or the name of a default one or of Argo CD's `default`.
            /// Default: its cluster's.
            project: $crate::declarations::project::ProjectName,
            /// Labels on its Application.
            app_labels: $crate::Map<$crate::LabelKey, $crate::LabelValue>,
            /// Annotations on its Application.
            app_annotations: $crate::Map<$crate::LabelKey, $crate::Text>,
            /// How Argo CD syncs it.
            sync: $crate::parts::sync::SyncPolicy,
            /// What removing it from the fleet does. Default: `Deletion::Cascade`.
            deletion: $crate::parts::sync::Deletion,
            /// Fields that something else changes, which Argo CD then neither reports nor undoes.
            ignore_differences: $crate::List<$crate::parts::sync::IgnoreDifference>,
            /// How many past syncs Argo CD keeps for rollbacks. Default: Argo CD's, 10.
            history_limit: $crate::Count,
            /// Finalizers on its Application, beside the one that `deletion` writes.
            finalizers: $crate::List<$crate::parts::sync::Finalizer>,
            /// Sets what no field models.
            patch: $crate::Patch,
        } }
    };
}

macro_rules! define_delivery {
    ({ $($(#[doc = $doc:literal])+ $field:ident: $type:ty $([$required:ident])?,)* }) => {
        /// The fields that pools and apps share.
        #[derive(Clone, Default)]
        pub struct Delivery {
            $($(#[doc = $doc])+ pub $field: Field<$type>,)*
        }
    };
}

delivery_fields!(define_delivery {});

/// Defines a declared kind that also has the fields of [`Delivery`], and `on`.
macro_rules! workload {
    (@with $(#[doc = $doc:literal])+ $kind:ident = $name:ident [$($defaults:ident)?] { $($own:tt)* } {
        $($(#[doc = $field_doc:literal])+ $field:ident: $type:ty $([$required:ident])?,)*
    }) => {
        kind! {
            $(#[doc = $doc])+
            declared $kind = $name {
                $($own)*
                $($(#[doc = $field_doc])+ $field: $type $([$required])?,)*
                /// Overrides for single clusters: pairs of a cluster and a call of this same macro,
                /// with only the fields that differ there.
                on: $crate::Map<$crate::Ref<$crate::declarations::cluster::Cluster>, $crate::declarations::workload::Partial<$kind>>,
            }
        }

        impl $crate::declarations::workload::Workload for $kind {
            fn delivery(&self) -> $crate::declarations::workload::Delivery {
                $crate::declarations::workload::Delivery { $($field: self.$field.clone()),* }
            }

            fn overrides(&self) -> &$crate::Field<$crate::Map<$crate::Ref<$crate::declarations::cluster::Cluster>, $crate::declarations::workload::Partial<Self>>> {
                &self.on
            }

            fn defaults(_environment: &$crate::declarations::environment::Environment) -> Option<&Self> {
                None$(.or(_environment.$defaults.get().map(|defaults| &defaults.0)))?
            }
        }
    };
    ($(#[doc = $doc:literal])+ $kind:ident = $name:ident $(, defaults in $defaults:ident)? { $($own:tt)* }) => {
        delivery_fields!(workload { @with $(#[doc = $doc])+ $kind = $name [$($defaults)?] { $($own)* } });
    };
}

/// A pool or an app.
pub trait Workload: Declaration {
    /// The fields that all workloads share.
    fn delivery(&self) -> Delivery;
    /// Its `on` field.
    fn overrides(&self) -> &Field<Map<Ref<Cluster>, Partial<Self>>>;
    /// An environment's defaults for this kind.
    fn defaults(environment: &Environment) -> Option<&Self>;
}

/// A layer for declarations of kind `K`, which may leave required fields to the other layers.
#[derive(Clone)]
pub struct Partial<K>(pub K);

impl<K: Kind> Setting for Partial<K> {
    fn shape() -> Shape {
        K::shape()
    }

    fn export(&self) -> Value {
        self.0.export()
    }

    fn merged(&self, lower: &Self) -> Option<Self> {
        Some(Partial(self.0.over(&lower.0)))
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        self.0.visit(origin, &mut |seen| {
            if !matches!(seen, Seen::Missing(..)) {
                see(seen);
            }
        });
    }
}

#[diagnostic::do_not_recommend]
impl<K: Kind> Convert<Partial<K>> for K {
    fn convert(self, _: Origin) -> Given<Partial<K>> {
        Given::Value(Partial(self))
    }
}
