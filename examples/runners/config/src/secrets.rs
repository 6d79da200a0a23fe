use argosmith::prelude::*;

#[declare]
pub fn github_app() -> Secret {
    secret!(
        name = "github-app",
        kind = SecretKind::GitHubApp,
        provider = external_secret!(store = "vault", entry = "ci/github-app"),
    )
}

#[declare]
pub fn npm() -> Secret {
    secret!(
        name = "npm",
        provider = external_secret!(store = "vault", entries = [("token", "ci/npm-token")])
    )
}

#[declare]
pub fn enterprise_token() -> Secret {
    secret!(
        name = "enterprise-token",
        kind = SecretKind::GitHubToken,
        provider = Provider::Terraform
    )
}

#[declare]
pub fn release_token() -> Secret {
    secret!(
        name = "release-token",
        provider = encrypted_file!(path = "secrets/{cluster}-{namespace}.yaml")
    )
}

#[declare]
pub fn registry() -> Secret {
    secret!(
        name = "registry",
        kind = SecretKind::Registry,
        provider = Provider::Person,
        namespaces = ["arc-gpu"]
    )
}
