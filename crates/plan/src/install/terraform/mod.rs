//! The Terraform module of one Argo CD: the install itself, and the Secrets that Terraform provides.

mod argocd;
mod hcl;
mod secrets;

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::install::Install;
use argosmith_model::{Str, Value};

use self::hcl::{Body, Expr, code, data};
use self::secrets::variable;
pub use self::secrets::{BUILT_IN_NAMESPACES, secret_variables};
use super::{ArgoCdChart, SiteSecret};
use crate::Plan;
use crate::clusters::PlannedInstance;
use crate::secrets::Provision;

/// Source and version of each provider, under its local name.
const PROVIDERS: [(&str, &str, &str); 4] = [
    ("helm", "hashicorp/helm", "3.1.2"),
    ("kubectl", "alekc/kubectl", "2.1.3"),
    ("kubernetes", "hashicorp/kubernetes", "3.1.0"),
    ("time", "hashicorp/time", "0.14.0"),
];

pub(super) struct Module<'a> {
    /// The cluster that runs Argo CD.
    cluster: &'a str,
    /// Argo CD's namespace.
    namespace: &'a str,
    /// Absent if Terraform only provides Secrets.
    install: Option<ModuleInstall<'a>>,
    /// Whether the module configures its providers, or takes its caller's.
    configures_providers: bool,
    /// Each with its cluster.
    secrets: Vec<(&'a str, &'a SiteSecret)>,
}

struct ModuleInstall<'a> {
    chart: ArgoCdChart,
    self_managed: bool,
    /// Whether the chart has the hook that gives Redis its password.
    makes_redis_secret: bool,
    crd_wait: &'a str,
    root: &'a Value,
}

/// Kubernetes names have no `_`, so different names stay different.
fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        name
    } else {
        format!("_{name}")
    }
}

/// The providers take null or an empty string as leave to use whichever cluster is current.
fn require_text(file: &mut Body, name: &str, description: String) {
    file.block("variable", &[name], |variable| {
        variable
            .set("description", data(description))
            .set("type", code("string"))
            .set("nullable", data(false));
        variable.block("validation", &[], |validation| {
            let message = format!("Set {name}. The current cluster is never assumed.");
            validation
                .set("condition", code(format!(r#"var.{name} != """#)))
                .set("error_message", data(message));
        });
    });
}

impl<'a> Module<'a> {
    pub(super) fn new(
        plan: &Plan,
        instance: &'a PlannedInstance,
        root: &'a Value,
        secrets: &'a BTreeMap<Str, Vec<SiteSecret>>,
    ) -> Self {
        let is_managed = |cluster: &Str| {
            plan.clusters
                .get(cluster)
                .is_some_and(|cluster| cluster.instance.name == instance.name)
        };
        let managed = secrets.iter().filter(|(cluster, _)| is_managed(cluster));
        let secrets = managed.flat_map(|(cluster, secrets)| {
            secrets.iter().map(move |secret| (cluster.as_str(), secret))
        });
        let values = &plan.settings.instances[&instance.name].patched_values;
        Module {
            cluster: &instance.name,
            namespace: &instance.namespace,
            install: (instance.install() == Install::Terraform).then(|| ModuleInstall {
                chart: ArgoCdChart::of(instance),
                self_managed: instance.own_application().is_some(),
                makes_redis_secret: values["redisSecretInit"]["enabled"] != false
                    && values["externalRedis"]["host"].text().is_empty(),
                crd_wait: instance.argocd.crd_wait.text_or("30s"),
                root,
            }),
            configures_providers: instance.argocd.terraform_providers.is(true),
            secrets: secrets
                .filter(|(_, secret)| secret.provider == Provision::Terraform)
                .collect(),
        }
    }

    /// By file name. A file with nothing to say is left out.
    pub(super) fn files(&self) -> Vec<(&'static str, String)> {
        if self.install.is_none() && self.secrets.is_empty() {
            return Vec::new();
        }
        let files = [
            ("versions.tf", self.versions()),
            ("variables.tf", self.variables()),
            ("providers.tf", self.providers()),
            ("main.tf", self.main()),
            ("secrets.tf", self.secrets()),
        ];
        files
            .into_iter()
            .map(|(name, body)| (name, body.text()))
            .filter(|(_, text)| !text.is_empty())
            .collect()
    }

    /// The other clusters that get Secrets.
    fn remotes(&self) -> BTreeSet<&str> {
        self.secrets
            .iter()
            .map(|(cluster, _)| *cluster)
            .filter(|cluster| *cluster != self.cluster)
            .collect()
    }

    /// The clusters that the module reaches.
    fn clusters(&self) -> impl Iterator<Item = &str> {
        let own = self.install.is_some()
            || self
                .secrets
                .iter()
                .any(|(cluster, _)| *cluster == self.cluster);
        own.then_some(self.cluster)
            .into_iter()
            .chain(self.remotes())
    }

    /// The name of a variable that each cluster has.
    fn setting(&self, cluster: &str, name: &str) -> String {
        if cluster == self.cluster {
            name.to_owned()
        } else {
            variable(cluster, name)
        }
    }

    /// The name of a resource on a cluster.
    fn resource(&self, cluster: &str, name: &str) -> String {
        identifier(&if cluster == self.cluster {
            name.to_owned()
        } else {
            format!("{cluster}__{name}")
        })
    }

    fn namespace_address(&self, cluster: &str, namespace: &str) -> String {
        format!(
            "kubernetes_namespace_v1.{}",
            self.resource(cluster, namespace)
        )
    }

    fn choose_provider(&self, body: &mut Body, cluster: &str) {
        if cluster != self.cluster {
            body.set(
                "provider",
                code(format!("kubernetes.{}", identifier(cluster))),
            );
        }
    }

    fn versions(&self) -> Body {
        let aliases: Vec<_> = self
            .remotes()
            .iter()
            .map(|cluster| format!("kubernetes.{}", identifier(cluster)))
            .collect();
        let mut file = Body::default();
        file.block("terraform", &[], |terraform| {
            terraform.set("required_version", data(">= 1.6"));
            terraform.block("required_providers", &[], |providers| {
                for (name, source, version) in PROVIDERS {
                    let mut pin = vec![
                        ("source".into(), data(source)),
                        ("version".into(), data(version)),
                    ];
                    if name == "kubernetes" && !self.configures_providers && !aliases.is_empty() {
                        pin.push((
                            "configuration_aliases".into(),
                            code(format!("[{}]", aliases.join(", "))),
                        ));
                    }
                    if name == "kubernetes" || self.install.is_some() {
                        providers.set(name, Expr::Object(pin));
                    }
                }
            });
        });
        file
    }

    fn variables(&self) -> Body {
        let mut file = Body::default();
        for cluster in self.clusters().filter(|_| self.configures_providers) {
            let path = format!("The path of a kubeconfig for the cluster {cluster}.");
            let context = format!("The context of the cluster {cluster} in that file.");
            for (name, description) in [("kubeconfig_path", path), ("kubeconfig_context", context)]
            {
                require_text(&mut file, &self.setting(cluster, name), description);
            }
        }
        let mut declare = |name: &str, description: String, kind: &str, rest: &[(&str, Value)]| {
            file.block("variable", &[name], |variable| {
                variable
                    .set("description", data(description))
                    .set("type", code(kind));
                for (name, value) in rest {
                    variable.set(name, data(value));
                }
            });
        };
        if let Some(install) = &self.install {
            let wait = "How long the API server gets to start serving Argo CD's CRDs.";
            declare(
                "crd_wait",
                wait.into(),
                "string",
                &[("default", install.crd_wait.into())],
            );
            let pods = "Whether to wait for Argo CD's pods. Turn it off if the nodes come later.";
            declare(
                "wait_for_pods",
                pods.into(),
                "bool",
                &[("default", true.into())],
            );
        }
        let mut declared = BTreeSet::new();
        for (_, secret) in &self.secrets {
            for (name, key) in secret_variables(secret)
                .into_iter()
                .filter(|(name, _)| declared.insert(name.clone()))
            {
                let optional = !secret.keys.iter().any(|required| required == key);
                let choice = if optional {
                    " Give either the token or all three App values."
                } else {
                    ""
                };
                let presence = if optional {
                    ("default", Value::NULL)
                } else {
                    ("nullable", false.into())
                };
                declare(
                    &name,
                    format!("The value of {key} in the Secret {}.{choice}", secret.name),
                    "string",
                    &[("sensitive", true.into()), presence],
                );
            }
        }
        file
    }

    fn providers(&self) -> Body {
        let access = |cluster: &str| {
            [
                ("config_path", "kubeconfig_path"),
                ("config_context", "kubeconfig_context"),
            ]
            .map(|(name, setting)| {
                (
                    name.to_owned(),
                    code(format!("var.{}", self.setting(cluster, setting))),
                )
            })
        };
        let configure = |provider: &mut Body, cluster: &str| {
            for (name, value) in access(cluster) {
                provider.set(&name, value);
            }
        };
        let mut file = Body::default();
        if !self.configures_providers {
            return file;
        }
        if self.install.is_some() {
            file.block("provider", &["helm"], |helm| {
                helm.set("kubernetes", Expr::Object(access(self.cluster).into()));
            });
            file.block("provider", &["kubectl"], |kubectl| {
                configure(kubectl, self.cluster)
            });
        }
        for cluster in self.clusters() {
            file.block("provider", &["kubernetes"], |kubernetes| {
                if cluster != self.cluster {
                    kubernetes.set("alias", data(identifier(cluster)));
                }
                configure(kubernetes, cluster);
            });
        }
        file
    }

    fn declare_namespace(&self, file: &mut Body, cluster: &str, name: &str) {
        file.block(
            "resource",
            &["kubernetes_namespace_v1", &self.resource(cluster, name)],
            |namespace| {
                self.choose_provider(namespace, cluster);
                namespace.block("metadata", &[], |metadata| {
                    metadata.set("name", data(name));
                });
                namespace.block("lifecycle", &[], |lifecycle| {
                    lifecycle.set(
                        "ignore_changes",
                        code("[metadata[0].annotations, metadata[0].labels]"),
                    );
                });
            },
        );
    }
}
