//! Who puts a Secret into each namespace that needs it.

use super::DataKey;
use crate::{Duration, Map, ObjectName, Text};

kind! {
    /// The External Secrets Operator provides the Secret. An ExternalSecret is generated for each
    /// namespace that needs it; the operator and the store must exist.
    block ExternalSecret = external_secret {
        /// The ClusterSecretStore.
        store: ObjectName [required],
        /// Makes `store` a SecretStore in each namespace.
        namespaced_store: bool,
        /// The store's entry that holds all of the keys, as JSON or as properties.
        entry: Text,
        /// The store's entry for each key of the Secret, where they are kept apart.
        entries: Map<DataKey, Text>,
        /// How often the store is read. Default: `"1h"`.
        refresh_interval: Duration,
        /// Writes `external-secrets.io/v1beta1`, for operators before 0.16.
        v1beta1: bool,
    }
}

kind! {
    /// A file that you commit provides the Secret. It is checked for its name, its namespace and its
    /// keys, and for values in clear.
    ///
    /// A SealedSecret or a SopsSecret is deployed by a generated Application. A Secret encrypted with
    /// SOPS needs a plugin to decrypt it, so one of your own apps must deploy it.
    block EncryptedFile = encrypted_file {
        /// The file, with one object in it. `{cluster}` and `{namespace}` stand for those of each use.
        path: crate::apps::SourcePath [required],
    }
}
