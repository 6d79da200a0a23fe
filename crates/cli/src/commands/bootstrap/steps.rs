//! The steps from an empty cluster to an applied root Application.

use std::path::Path;
use std::time::Duration;

use anstream::println;
use anyhow::{Result, bail};
use argosmith_argocd::Application;
use argosmith_plan::install::{Installer, Site};
use argosmith_plan::secrets::Provision;

use crate::site::secrets::{self, Lack};
use crate::site::{ARGOCD_CRDS, ArgoCd, how_to_install};
use crate::tools::kubectl::{Call, Kubectl};

pub struct Bootstrap<'a> {
    pub kubectl: &'a Kubectl,
    pub site: &'a Site,
    pub argocd: &'a ArgoCd<'a>,
    /// The instance's folder under `manifests/`.
    pub folder: &'a Path,
    pub timeout: Duration,
}

impl Bootstrap<'_> {
    fn file(&self, name: &str) -> String {
        self.folder.join(name).display().to_string()
    }

    fn apply_root(&self) -> Call {
        self.kubectl.call(&[
            "apply",
            &format!("--filename={}", self.file("bootstrap.yaml")),
        ])
    }

    fn install(&self) -> Vec<Call> {
        let timeout = format!("--timeout={}s", self.timeout.as_secs().max(60));
        let namespace = format!("--namespace={}", self.argocd.installation.namespace);
        let install = match &self.argocd.installation.installer {
            Installer::Terraform | Installer::External => return Vec::new(),
            Installer::Helm(chart) => {
                let mut helm = Call::new(["helm", "upgrade", "--install", &chart.release]);
                helm.0.extend(match chart.repository.starts_with("oci://") {
                    true => vec![format!("{}/argo-cd", chart.repository)],
                    false => vec!["argo-cd".into(), format!("--repo={}", chart.repository)],
                });
                helm.0.extend([
                    format!("--version={}", chart.version),
                    format!("--kube-context={}", self.kubectl.context),
                    namespace,
                    "--create-namespace".into(),
                    format!("--values={}", self.file("install/values.yaml")),
                    timeout.clone(),
                ]);
                helm
            }
            Installer::Kustomize => {
                let folder = format!("--kustomize={}", self.file("install"));
                // Under Argo CD's own name, so that it can later remove a field that this sets.
                let manager = "--field-manager=argocd-controller";
                self.kubectl.call(&[
                    "apply",
                    "--server-side",
                    "--force-conflicts",
                    manager,
                    &folder,
                ])
            }
        };
        let wait = [
            &[
                "wait",
                "--for=condition=Established",
                &timeout,
                "customresourcedefinitions",
            ],
            &ARGOCD_CRDS[..],
        ]
        .concat();
        vec![install, self.kubectl.call(&wait)]
    }

    /// Prints what a first run would do. It reaches no cluster.
    pub fn show(&self) {
        if let Installer::Terraform = self.argocd.installation.installer {
            let folder = format!("-chdir={}", self.file("terraform"));
            let context = format!("-var=kubeconfig_context={}", self.kubectl.context);
            println!("# Terraform installs this Argo CD, so run these yourself:");
            println!("{}", Call::new(["tofu", &folder, "init"]));
            println!("{}", Call::new(["tofu", &folder, "apply", &context]));
        } else {
            for call in self.install().iter().chain([&self.apply_root()]) {
                println!("{call}");
            }
        }
        for secret in self
            .site
            .secrets
            .iter()
            .filter(|secret| secret.provider == Provision::Person)
        {
            println!(
                "# A person must create the Secret {}/{}:",
                secret.namespace, secret.name
            );
            for call in secrets::how_to_create(self.kubectl, secret) {
                println!("#   {}", call.to_string().replace('\n', "\n#   "));
            }
        }
    }

    /// Installs Argo CD unless it is there, and applies the root.
    pub fn run(&self) -> Result<()> {
        let Bootstrap {
            kubectl,
            site,
            argocd,
            ..
        } = *self;
        kubectl.check_context()?;
        let installed = kubectl.missing_crds(&ARGOCD_CRDS)?.is_empty();
        let live = if installed {
            argocd.live(kubectl)?
        } else {
            Vec::new()
        };
        let named = |name: &str| live.iter().find(|one| one.qualified_name() == name);
        let root = named(&argocd.root.qualified_name());
        let [path, wanted] = [root.unwrap_or(&argocd.root), &argocd.root].map(synced_path);
        if path != wanted {
            bail!(
                "the root Application in the context `{}` syncs `{path}`, not `{wanted}`. Replacing it could prune all \
                 that it runs.\nIf this is the right cluster and you mean to, run: {}",
                kubectl.context,
                self.apply_root()
            );
        }
        let mut calls = match &argocd.installation.installer {
            Installer::Terraform if root.is_none() => {
                bail!(
                    "Terraform installs the Argo CD of {}: {}",
                    site.cluster,
                    how_to_install(&site.cluster, argocd.installation, kubectl)
                )
            }
            Installer::External if !installed => bail!(
                "the Argo CD of {} is managed elsewhere, but the context `{}` has none",
                site.cluster,
                kubectl.context
            ),
            // Installing again would take its objects back from Argo CD, and undo newer commits.
            _ if argocd
                .installation
                .own_application
                .as_deref()
                .and_then(named)
                .is_some() =>
            {
                anstream::eprintln!("Argo CD is installed, and manages itself");
                Vec::new()
            }
            _ => self.install(),
        };
        calls.extend(
            (!matches!(argocd.installation.installer, Installer::Terraform))
                .then(|| self.apply_root()),
        );
        for call in calls {
            anstream::eprintln!("$ {call}");
            call.run_patiently()?;
        }
        // Before the wait, which may depend on them.
        self.list_secrets()
    }

    fn list_secrets(&self) -> Result<()> {
        let mut namespaces = Vec::new();
        for (secret, lack) in secrets::lacking(self.kubectl, &self.site.secrets)? {
            let name = format!("{}/{}", secret.namespace, secret.name);
            match (secret.provider, lack) {
                (Provision::Person, Lack::Absent) => {
                    println!("You must still create the Secret {name}:");
                    if !namespaces.contains(&&secret.namespace)
                        && self
                            .kubectl
                            .get(&["namespace", &secret.namespace])?
                            .is_empty()
                    {
                        namespaces.push(&secret.namespace);
                        println!(
                            "  {}",
                            self.kubectl
                                .call(&["create", "namespace", &secret.namespace])
                        );
                    }
                    for call in secrets::how_to_create(self.kubectl, secret) {
                        println!("  {call}");
                    }
                }
                (Provision::Person, lack) => {
                    println!("You must still correct the Secret {name}: {lack}")
                }
                (Provision::Terraform, _) => {
                    println!(
                        "You must still apply {}, which creates the Secret {name}",
                        self.file("terraform")
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn synced_path(root: &Application) -> &str {
    (root.written_sources().first()).map_or("", |source| source["path"].text())
}
