//! Secrets, and who provides them.

use super::cluster::Cluster;
use crate::parts::provider::{DataKey, EncryptedFile, ExternalSecret};
use crate::{List, Map, Name, ObjectName, Ref};

kind! {
    /// A Kubernetes Secret, by name, and who provides it. Its value never enters the config.
    declared Secret = secret {
        /// Its name on the cluster.
        name: ObjectName [required],
        /// Who creates it: `Provider::Terraform`, `Provider::Person`, an `external_secret!` or an
        /// `encrypted_file!`.
        provider: Source,
        /// What it holds, which decides its keys.
        kind: SecretKind,
        /// The keys that it has, beside those of its `kind`. With neither, its keys are not checked.
        keys: List<DataKey>,
        /// The only namespaces that it is provided in. Default: every namespace that uses it.
        namespaces: List<Name>,
        /// Namespaces to provide it in although no pool there uses it: for an app, or to keep it while a
        /// removed pool is deleted. `[(clusters::ci(), ["web"])]`.
        also_in: Map<Ref<Cluster>, List<Name>>,
    }
}

choice! {
    /// Who creates a Secret.
    Provider {
        /// The generated Terraform module, from sensitive variables.
        Terraform = "terraform",
        /// Someone with `kubectl`.
        Person = "person",
    }
}

choice! {
    /// What a Secret holds.
    SecretKind {
        /// A GitHub token, under `github_token`.
        GitHubToken = "github-token",
        /// A GitHub App: `github_app_id`, `github_app_installation_id` and `github_app_private_key`.
        GitHubApp = "github-app",
        /// Logins to image registries, under `.dockerconfigjson`.
        Registry = "registry",
    }
}

impl SecretKind {
    /// The keys that such a Secret has.
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            SecretKind::GitHubToken => &["github_token"],
            SecretKind::GitHubApp => &[
                "github_app_id",
                "github_app_installation_id",
                "github_app_private_key",
            ],
            SecretKind::Registry => &[".dockerconfigjson"],
        }
    }
}

either! {
    /// Who creates a Secret.
    Source {
        Plain(Provider),
        External(ExternalSecret),
        File(EncryptedFile),
    }
}
