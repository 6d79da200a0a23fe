//! Who puts a Secret into each namespace that needs it.

use crate::{Duration, Map, ObjectName, Text, invalid};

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
        path: crate::parts::source::SourcePath [required],
    }
}

text! {
    /// A key of a Secret or a ConfigMap: letters, digits, `-`, `_` and `.`.
    DataKey => |text| {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if (1..=253).contains(&text.len()) && text.bytes().all(allowed) && text != "." && !text.starts_with("..") {
            return Ok(());
        }
        // The text is not repeated, in case a value was written in place of its key.
        invalid("no Secret or ConfigMap can have this key", "use letters, digits, `-`, `_` and `.`")
    };
}
