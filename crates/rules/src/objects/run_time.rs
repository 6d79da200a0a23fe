//! What may appear once things run: the work of operators that are not known, and of pods that
//! write to the API. These are guesses, and only ever keep a rule silent.

use argosmith_argocd::object::is_built_in_group;
use argosmith_model::Value;
use argosmith_model::review::containers;

use super::inventory::{Contents, Held};

impl Held<'_> {
    /// Whether it is a custom resource of which an operator may make pods, Secrets and the like.
    pub(super) fn is_operated(&self) -> bool {
        let is_understood = match self.group {
            "external-secrets.io" => self.kind != "ClusterExternalSecret",
            "monitoring.coreos.com" => {
                self.kind.ends_with("Monitor") || self.kind.ends_with("Rule")
            }
            "argoproj.io" => self.kind == "Rollout" || self.kind.ends_with("AnalysisTemplate"),
            "gateway.networking.k8s.io" => self.kind != "Gateway",
            "postgresql.cnpg.io" => self.kind != "Pooler",
            "autoscaling.k8s.io" | "bitnami.com" | "cert-manager.io" | "keda.sh" => true,
            "networking.istio.io" | "security.istio.io" | "traefik.io" => true,
            group => is_built_in_group(group),
        };
        !is_understood
    }
}

impl<'a> Contents<'a> {
    /// Whether a role in the Application of `held` grants one of these verbs.
    pub(super) fn may(&self, held: &Held<'_>, verbs: &[&str], resource: &str) -> bool {
        self.grants(held, verbs, resource).next().is_some()
    }

    fn grants(
        &self,
        held: &Held<'_>,
        verbs: &[&str],
        resource: &str,
    ) -> impl Iterator<Item = &'a Value> {
        let roles = self
            .siblings(held)
            .iter()
            .filter(|it| it.kind.ends_with("Role"));
        let has =
            |list: &Value, word: &str| list.items().iter().any(|it| *it == word || *it == "*");
        roles
            .flat_map(|role| role.object["rules"].items())
            .filter(move |rule| {
                has(&rule["resources"], resource)
                    && verbs.iter().any(|verb| has(&rule["verbs"], verb))
            })
    }

    /// Whether a Job or a controller beside `user` seems to write this Secret or ConfigMap: it is
    /// allowed to, and is told the name, or the name is a certificate's.
    pub(super) fn is_written(&self, user: &Held<'_>, kind: &str, name: &str) -> bool {
        let resource = match kind {
            "Secret" => "secrets",
            "ConfigMap" => "configmaps",
            _ => return false,
        };
        let is_word_of = |text: &Value| {
            let is_gap = |c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c);
            text.text().split(is_gap).any(|word| word == name)
        };
        let is_told = |one: &Held<'_>| {
            let mut scripts = one.object["data"].entries().iter();
            let mut containers = one
                .pod()
                .into_iter()
                .flat_map(|pod| containers(&pod["spec"]));
            scripts.any(|(_, text)| one.is_core("ConfigMap") && is_word_of(text))
                || containers.any(|container| {
                    let env = container["env"].items().iter().map(|it| &it["value"]);
                    let words = container["command"]
                        .items()
                        .iter()
                        .chain(container["args"].items());
                    words.chain(env).any(is_word_of)
                })
        };
        let is_certificate = (name.split(['-', '.']))
            .any(|word| matches!(word, "ca" | "cert" | "certs" | "tls" | "webhook"));
        let mut grants = self.grants(user, &["get", "patch", "update"], resource);
        self.may(user, &["create", "patch", "update"], resource)
            && (is_certificate && user.pod().is_some()
                || grants.any(|rule| rule["resourceNames"].items().iter().any(is_word_of))
                || self.siblings(user).iter().any(is_told))
    }

    /// Whether an operator may make this object: one of its resources names it, or lends it a name.
    pub(super) fn is_operators(&self, namespace: &str, name: &str) -> bool {
        let near = self.inside(namespace).filter(|_| !namespace.is_empty());
        near.chain(self.inside(""))
            .filter(|it| it.is_operated())
            .any(|it| {
                let is_namesake = match it.namespace {
                    "" => name == it.name,
                    _ => name.contains(it.name),
                };
                is_namesake || mentions(&it.object["spec"], name)
            })
    }

    /// Whether an operator may make the pods that a Service selects.
    pub(super) fn has_operators_pods(&self, service: &Held<'_>) -> bool {
        let selector = service.object["spec"]["selector"].entries();
        let is_named = |word: &str| {
            (selector.iter()).any(|(key, value)| key.contains(word) || value.text().contains(word))
        };
        let makes = |it: &Held<'_>| match (it.group, it.kind) {
            ("postgresql.cnpg.io", "Cluster") => is_named("cnpg.io/") || is_named(it.name),
            _ => it.is_operated() && (is_named(it.name) || is_named(&it.kind.to_lowercase())),
        };
        self.siblings(service).iter().any(Held::is_operated)
            || self
                .inside(service.namespace)
                .chain(self.inside(""))
                .any(makes)
            || ["pods", "deployments", "daemonsets", "statefulsets"]
                .iter()
                .any(|resource| self.may(service, &["create"], resource))
    }
}

fn mentions(value: &Value, name: &str) -> bool {
    *value == name
        || value.items().iter().any(|item| mentions(item, name))
        || value.entries().iter().any(|(_, it)| mentions(it, name))
}
