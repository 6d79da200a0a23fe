//! References to Secrets. No type here can hold a secret's value.

pub use crate::declarations::secret::{Provider, Secret, SecretKind, Source};
pub use crate::parts::provider::{DataKey, EncryptedFile, ExternalSecret};

exports! {
    kinds: [Secret, ExternalSecret, EncryptedFile],
    items: [Provider, SecretKind],
}
