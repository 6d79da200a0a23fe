//! How people and programs sign in to Argo CD.

use super::secret::Secret;
use crate::parts::setting_texts::{AccountName, ConfigKey, Line};
use crate::{List, Map, Ref, Url, Values};

kind! {
    /// Single sign-on with an OpenID Connect provider.
    block Oidc = oidc {
        /// The provider's name on the sign-in button.
        name: Line [required],
        /// The provider's issuer URL.
        issuer: Url [required],
        /// Argo CD's client ID.
        client_id: Line [required],
        /// The Secret, in Argo CD's namespace, that holds the client secret.
        secret: Ref<Secret>,
        /// The key of `secret` that holds it. Default: `clientSecret`.
        secret_key: ConfigKey,
        /// The scopes to ask for. Default: `openid`, `profile`, `email` and `groups`.
        scopes: List<Line>,
        /// Whether to use PKCE. Default: `false`.
        pkce: bool,
        /// Any other field of `oidc.config`: `values!({ "cliClientID": "argocd-cli" })`.
        config: Values,
    }
}

kind! {
    /// One way to sign in through Dex.
    block DexConnector = dex_connector {
        /// The connector's type, such as `github`, `ldap` or `saml`.
        kind: Line [required],
        /// Its ID. Default: its kind.
        id: Line,
        /// Its name on the sign-in button. Default: its ID.
        name: Line,
        /// Its settings, as Dex documents them: `values!({ "clientID": "…", "orgs": [{ "name": "acme" }] })`.
        config: Values,
        /// The Secret, in Argo CD's namespace, that holds its secret settings.
        secret: Ref<Secret>,
        /// The settings that come from `secret`, each with its key there.
        /// Default: `[("clientSecret", "clientSecret")]`, or `bindPW` for LDAP.
        secret_keys: Map<Line, ConfigKey>,
    }
}

kind! {
    /// An account that Argo CD itself keeps. Its password or token is set with `argocd account`.
    block LocalAccount = local_account {
        /// Its name, which is also its subject in `rbac`.
        name: AccountName [required],
        /// Whether it can sign in with a password. Default: `true`.
        login: bool,
        /// Whether it can have API tokens. Default: `false`.
        api_key: bool,
        /// Whether it can be used. Default: `true`.
        enabled: bool,
    }
}
