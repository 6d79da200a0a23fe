//! The Secrets that Terraform provides, and their variables.

use std::collections::BTreeSet;

use argosmith_model::object;

use super::hcl::{Body, Expr, code, data};
use super::{Module, identifier};
use crate::install::{GITHUB_KEYS, SiteSecret};

/// The namespaces that Kubernetes brings, and the module therefore never creates.
pub const BUILT_IN_NAMESPACES: [&str; 3] = ["default", "kube-system", "kube-public"];

/// The variable that holds one key of a Secret.
pub(super) fn variable(secret: &str, key: &str) -> String {
    identifier(&format!("{secret}_{}", key.trim_start_matches('.')).replace('-', "_"))
}

/// The variables of a Secret, each with its key.
pub fn secret_variables(secret: &SiteSecret) -> Vec<(String, &str)> {
    let optional = GITHUB_KEYS
        .into_iter()
        .flatten()
        .copied()
        .filter(|_| secret.token_or_app);
    let keys = secret.keys.iter().map(String::as_str).chain(optional);
    keys.map(|key| (variable(&secret.name, key), key)).collect()
}

impl Module<'_> {
    pub(super) fn secret_resource(&self, cluster: &str, secret: &SiteSecret) -> String {
        self.resource(cluster, &format!("{}_{}", secret.namespace, secret.name))
    }

    pub(super) fn secrets(&self) -> Body {
        let mut file = Body::default();
        let mut declared = BTreeSet::new();
        for (cluster, secret) in &self.secrets {
            let in_argocd = (*cluster, &*secret.namespace) == (self.cluster, self.namespace);
            // Argo CD's namespace is its installer's, and Kubernetes brings the others.
            let exists = in_argocd || BUILT_IN_NAMESPACES.contains(&&*secret.namespace);
            if !exists && declared.insert((cluster, &secret.namespace)) {
                self.declare_namespace(&mut file, cluster, &secret.namespace);
            }
            file.block(
                "resource",
                &[
                    "kubernetes_secret_v1",
                    &self.secret_resource(cluster, secret),
                ],
                |resource| {
                    self.describe_secret(
                        resource,
                        cluster,
                        secret,
                        !exists || in_argocd && self.install.is_some(),
                    );
                },
            );
        }
        file
    }

    fn describe_secret(
        &self,
        resource: &mut Body,
        cluster: &str,
        secret: &SiteSecret,
        owns_namespace: bool,
    ) {
        self.choose_provider(resource, cluster);
        resource.block("metadata", &[], |metadata| {
            let fields = object! {
                "name": &secret.name,
                "namespace": &secret.namespace,
                "labels": secret.labels.clone().non_empty(),
                "annotations": secret.annotations.clone().non_empty(),
            };
            for (name, value) in fields.entries() {
                metadata.set(name, data(value));
            }
        });
        resource.gap();
        if let Some(secret_type) = &secret.secret_type {
            resource.set("type", data(secret_type));
        }
        resource.set("data", secret_data(secret));
        if owns_namespace {
            let namespace = self.namespace_address(cluster, &secret.namespace);
            resource
                .gap()
                .set("depends_on", code(format!("[{namespace}]")));
        }
        if secret.token_or_app {
            demand_token_or_app(resource, secret);
        }
    }
}

fn secret_data(secret: &SiteSecret) -> Expr {
    let literals = secret
        .literals
        .entries()
        .iter()
        .map(|(key, value)| (key.to_string(), data(value)));
    let variables = secret_variables(secret)
        .into_iter()
        .map(|(name, key)| (key.to_owned(), code(format!("var.{name}"))));
    Expr::Object(literals.chain(variables).collect())
}

/// ARC refuses a Secret with both, or with neither, and the pool then stays Pending.
fn demand_token_or_app(resource: &mut Body, secret: &SiteSecret) {
    let [token, app] = GITHUB_KEYS.map(|keys| {
        keys.iter()
            .map(|key| variable(&secret.name, key))
            .collect::<Vec<_>>()
    });
    let differs = app.iter().map(|name| {
        code(format!(
            "(var.{name} == null) != (var.{} == null)",
            token[0]
        ))
    });
    resource.block("lifecycle", &[], |lifecycle| {
        lifecycle.block("precondition", &[], |precondition| {
            precondition.set(
                "condition",
                Expr::Call("alltrue", Box::new(Expr::List(differs.collect()))),
            );
            precondition.set(
                "error_message",
                data(format!(
                    "Set either {}, or all of {}.",
                    token[0],
                    app.join(", ")
                )),
            );
        });
    });
}
