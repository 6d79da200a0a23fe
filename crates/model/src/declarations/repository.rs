//! Private repositories, and how Argo CD signs in to them.

use super::project::ProjectName;
use super::secret::Secret;
use crate::parts::source::ChartRepo;
use crate::{Ref, Url};

kind! {
    /// Credentials for a Git repository, a Helm repository or an OCI registry.
    ///
    /// The Secret's provider supplies the keys that `login` names, and the rest is generated.
    block Repository = repository {
        /// Its URL, as the apps write it.
        url: ChartRepo [required],
        /// The Secret, in Argo CD's namespace.
        credentials: Ref<Secret> [required],
        /// What the credentials are. Default: `Login::SshKey` for an SSH URL, else `Login::Password`.
        login: Login,
        /// Whether an `https://` URL is a Helm repository, and not Git. Default: `false`.
        helm: bool,
        /// Whether the credentials are for every repository whose URL starts with `url`. Default: `false`.
        match_prefix: bool,
        /// The only project that may use them.
        project: ProjectName,
        /// The proxy through which to reach it.
        proxy: Url,
        /// For `Login::GitHubApp` on Enterprise Server: its API, like `https://ghe.acme.com/api/v3`.
        github_api: Url,
    }
}

choice! {
    /// What a repository's credentials are.
    Login {
        /// `username` and `password`, which may be a token.
        Password = "password",
        /// `sshPrivateKey`.
        SshKey = "ssh-key",
        /// `githubAppID`, `githubAppInstallationID` and `githubAppPrivateKey`.
        GitHubApp = "github-app",
    }
}
