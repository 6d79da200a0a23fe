//! Single sign-on and local accounts.

use argosmith_model::settings::{DexConnector, Oidc, Settings};
use argosmith_model::{Kind, Value, object};

use super::keys::{Keys, yaml};
use crate::Plan;
use crate::clusters::PlannedInstance;

/// Argo CD does not see a Secret without this label.
const PART_OF: (&str, &str) = ("app.kubernetes.io/part-of", "argocd");

/// A Secret, and the settings that come from it, each with its key there.
struct SecretSettings<'a> {
    name: Value,
    keys: Vec<(&'a str, Value)>,
}

impl<'a> SecretSettings<'a> {
    fn of_oidc(oidc: &'a Oidc) -> Self {
        SecretSettings {
            name: oidc.secret.value(),
            keys: vec![("clientSecret", oidc.secret_key.value().or("clientSecret"))],
        }
    }

    fn of_connector(connector: &'a DexConnector) -> Self {
        let mut keys: Vec<_> = connector
            .secret_keys
            .entries()
            .map(|(setting, key)| (setting.as_str(), key.into()))
            .collect();
        if keys.is_empty() {
            let usual = if connector.kind.text() == "ldap" {
                "bindPW"
            } else {
                "clientSecret"
            };
            keys.push((usual, usual.into()));
        }
        SecretSettings {
            name: connector.secret.value(),
            keys,
        }
    }

    /// Sets each setting to the reference that Argo CD replaces with the value.
    fn refer(&self, config: &mut Value) {
        for (setting, key) in &self.keys {
            config.set(
                setting,
                self.name
                    .as_str()
                    .map(|name| format!("${name}:{}", key.text())),
            );
        }
    }
}

pub(super) fn use_secrets(plan: &mut Plan, instance: &PlannedInstance, settings: &Settings) {
    let connectors = settings
        .dex
        .items()
        .iter()
        .map(|connector| SecretSettings::of_connector(connector));
    for secret in settings
        .oidc
        .get()
        .map(SecretSettings::of_oidc)
        .into_iter()
        .chain(connectors)
    {
        let keys: Vec<&str> = secret.keys.iter().map(|(_, key)| key.text()).collect();
        if let Some(used) = plan.use_argocd_secret(&instance.owner, instance, &secret.name, &keys) {
            used.labels.set(PART_OF.0, PART_OF.1);
        }
    }
}

pub(super) fn write(keys: &mut Keys<'_>, settings: &Settings) {
    keys.put("admin.enabled", &settings.admin);
    keys.put("users.anonymous.enabled", &settings.anonymous);
    keys.put(
        "users.session.duration",
        session_duration(&settings.session_duration.value()),
    );
    if let Some(oidc) = settings.oidc.get() {
        let mut config =
            object! { "name": &oidc.name, "issuer": &oidc.issuer, "clientID": &oidc.client_id };
        SecretSettings::of_oidc(oidc).refer(&mut config);
        config.set("requestedScopes", &oidc.scopes);
        config.set("enablePKCEAuthentication", &oidc.pkce);
        config.patch(&oidc.config.value().or(object! {}));
        keys.put("oidc.config", yaml(&config, oidc.origin()));
    }
    let connectors = Value::list(settings.dex.items().iter().map(|connector| {
        let id = connector.id.or(&connector.kind);
        let mut config = Value::NULL;
        SecretSettings::of_connector(connector).refer(&mut config);
        let mut whole = connector.config.value().or(object! {});
        whole.patch(&config.or(object! {}));
        object! { "type": &connector.kind, "id": id, "name": connector.name.or(id), "config": whole.non_empty() }
    }));
    if !connectors.items().is_empty() {
        keys.put(
            "dex.config",
            yaml(&object! { "connectors": connectors }, settings.dex.origin()),
        );
    }
    for account in settings.accounts.items() {
        let capabilities = [
            (account.api_key.is(false), "apiKey"),
            (account.login.is(true), "login"),
        ];
        let granted: Vec<&str> = capabilities
            .iter()
            .filter(|(has, _)| *has)
            .map(|(_, name)| *name)
            .collect();
        let (name, origin) = (account.name.text(), account.name.origin());
        if name == "admin" {
            // The built-in account can always sign in, and has a key of its own to disable it.
            keys.put(
                "accounts.admin",
                account
                    .api_key
                    .is(false)
                    .then(|| Value::from("apiKey").at(origin)),
            );
            keys.put("admin.enabled", &account.enabled);
        } else if !granted.is_empty() {
            keys.put(
                &format!("accounts.{name}"),
                Value::from(granted.join(", ")).at(origin),
            );
            keys.put(
                &format!("accounts.{name}.enabled"),
                (!account.enabled.is(true)).then(|| Value::from(false).at(origin)),
            );
        }
    }
}

/// Argo CD reads this duration with a parser of its own, which takes one whole number and one unit.
fn session_duration(duration: &Value) -> Option<Value> {
    let seconds = argosmith_model::Duration::seconds(duration.as_str()?)? as u64;
    let (size, unit) = [(3600, 'h'), (60, 'm')]
        .into_iter()
        .find(|(size, _)| seconds.is_multiple_of(*size))
        .unwrap_or((1, 's'));
    Some(Value::from(format!("{}{unit}", seconds / size)).at(duration.origin))
}
