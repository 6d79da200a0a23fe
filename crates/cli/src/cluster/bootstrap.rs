//! `bootstrap`: from an empty cluster to a syncing root Application.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use argosmith_plan::install::{Installation, Installer, Site};
use argosmith_plan::secrets::Provision;
use indicatif::{ProgressBar, ProgressStyle};

use super::secrets::{self, Lack};
use super::{ARGOCD_CRDS, doctor, how_to_install};
use crate::tools::kubectl::{Call, Kubectl, name_of};

pub struct Bootstrap<'a> {
    pub kubectl: &'a Kubectl,
    pub site: &'a Site,
    pub argocd: &'a Installation,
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
        let namespace = format!("--namespace={}", self.argocd.namespace);
        let install = match &self.argocd.installer {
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
    pub fn show(&self, out: &mut dyn Write) -> Result<()> {
        if let Installer::Terraform = self.argocd.installer {
            let folder = format!("-chdir={}", self.file("terraform"));
            let context = format!("-var=kubeconfig_context={}", self.kubectl.context);
            writeln!(
                out,
                "# Terraform installs this Argo CD, so run these yourself:"
            )?;
            writeln!(out, "{}", Call::new(["tofu", &folder, "init"]))?;
            writeln!(out, "{}", Call::new(["tofu", &folder, "apply", &context]))?;
        } else {
            for call in self.install().iter().chain([&self.apply_root()]) {
                writeln!(out, "{call}")?;
            }
        }
        for secret in self
            .site
            .secrets
            .iter()
            .filter(|secret| secret.provider == Provision::Person)
        {
            writeln!(
                out,
                "# A person must create the Secret {}/{}:",
                secret.namespace, secret.name
            )?;
            for call in secrets::how_to_create(self.kubectl, secret) {
                writeln!(out, "#   {}", call.to_string().replace('\n', "\n#   "))?;
            }
        }
        Ok(())
    }

    /// Returns whether every Application became Synced and Healthy.
    pub fn run(&self, follow: bool, out: &mut dyn Write) -> Result<bool> {
        let Bootstrap {
            kubectl,
            site,
            argocd,
            ..
        } = *self;
        kubectl.check_context()?;
        let installed = kubectl.missing_crds(&ARGOCD_CRDS)?.is_empty();
        let live = if installed {
            doctor::applications(kubectl, argocd)?
        } else {
            Vec::new()
        };
        let named = |name: &str| {
            live.iter()
                .find(|application| application["metadata"]["name"] == name)
        };
        let root = named(argocd.root["metadata"]["name"].text());
        let [path, wanted] = [root.unwrap_or(&argocd.root), &argocd.root]
            .map(|root| root["spec"]["source"]["path"].text());
        if path != wanted {
            bail!(
                "the root Application in the context `{}` syncs `{path}`, not `{wanted}`. Replacing it could prune all \
                 that it runs.\nIf this is the right cluster and you mean to, run: {}",
                kubectl.context,
                self.apply_root()
            );
        }
        let mut calls = match &argocd.installer {
            Installer::Terraform if root.is_none() => {
                bail!(
                    "Terraform installs the Argo CD of {}: {}",
                    site.cluster,
                    how_to_install(&site.cluster, argocd, kubectl)
                )
            }
            Installer::External if !installed => bail!(
                "the Argo CD of {} is managed elsewhere, but the context `{}` has none",
                site.cluster,
                kubectl.context
            ),
            // Installing again would take its objects back from Argo CD, and undo newer commits.
            _ if argocd.own_application.as_deref().and_then(named).is_some() => {
                anstream::eprintln!("Argo CD is installed, and manages itself");
                Vec::new()
            }
            _ => self.install(),
        };
        calls
            .extend((!matches!(argocd.installer, Installer::Terraform)).then(|| self.apply_root()));
        for call in calls {
            anstream::eprintln!("$ {call}");
            run_step(&call)?;
        }
        // Before the wait, which may depend on them.
        self.list_secrets(out)?;
        if follow { self.follow(out) } else { Ok(true) }
    }

    fn list_secrets(&self, out: &mut dyn Write) -> Result<()> {
        let mut namespaces = Vec::new();
        for (secret, lack) in secrets::lacking(self.kubectl, &self.site.secrets)? {
            let name = format!("{}/{}", secret.namespace, secret.name);
            match (secret.provider, lack) {
                (Provision::Person, Lack::Absent) => {
                    writeln!(out, "You must still create the Secret {name}:")?;
                    if !namespaces.contains(&&secret.namespace)
                        && self
                            .kubectl
                            .get(&["namespace", &secret.namespace])?
                            .is_empty()
                    {
                        namespaces.push(&secret.namespace);
                        writeln!(
                            out,
                            "  {}",
                            self.kubectl
                                .call(&["create", "namespace", &secret.namespace])
                        )?;
                    }
                    for call in secrets::how_to_create(self.kubectl, secret) {
                        writeln!(out, "  {call}")?;
                    }
                }
                (Provision::Person, lack) => {
                    writeln!(out, "You must still correct the Secret {name}: {lack}")?
                }
                (Provision::Terraform, _) => {
                    writeln!(
                        out,
                        "You must still apply {}, which creates the Secret {name}",
                        self.file("terraform")
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn follow(&self, out: &mut dyn Write) -> Result<bool> {
        let root = name_of(&self.argocd.root);
        let automated = self
            .argocd
            .applications
            .iter()
            .filter(|application| application.automated);
        let wanted: Vec<&String> = [&root]
            .into_iter()
            .chain(automated.map(|application| &application.name))
            .collect();
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} Applications ready, {elapsed}")?;
        let bar = ProgressBar::new(wanted.len() as u64).with_style(style);
        let (started, mut states) = (Instant::now(), HashMap::new());
        loop {
            match doctor::applications(self.kubectl, self.argocd) {
                Ok(live) => {
                    for application in live {
                        let status = &application["status"];
                        let mut state = ["sync", "health"]
                            .map(|part| {
                                status[part]["status"]
                                    .as_str()
                                    .filter(|text| !text.is_empty())
                                    .unwrap_or("Unknown")
                            })
                            .join(", ");
                        if !application["operation"].is_null() {
                            state += ", syncing";
                        }
                        let name = name_of(&application);
                        if wanted.contains(&&name)
                            && states.insert(name.clone(), state.clone()).as_ref() != Some(&state)
                        {
                            bar.suspend(|| anstream::eprintln!("{name}: {state}"));
                        }
                    }
                }
                // An API server that is busy with new CRDs may drop a request.
                Err(error) => bar.suspend(|| anstream::eprintln!("{error}")),
            }
            let is_ready = |name: &String| {
                states
                    .get(name)
                    .is_some_and(|state| state == "Synced, Healthy" || state == "Synced, Suspended")
            };
            let pending: Vec<&str> = wanted
                .iter()
                .filter(|name| !is_ready(name))
                .map(|name| name.as_str())
                .collect();
            bar.set_position((wanted.len() - pending.len()) as u64);
            if pending.is_empty() {
                bar.finish_and_clear();
                writeln!(
                    out,
                    "{}: all {} Applications are Synced and Healthy",
                    self.site.cluster,
                    wanted.len()
                )?;
                return Ok(true);
            }
            if started.elapsed() >= self.timeout {
                bar.finish_and_clear();
                let context = format!("--context={}", self.kubectl.context);
                writeln!(
                    out,
                    "Not ready after {} s: {}",
                    self.timeout.as_secs(),
                    pending.join(", ")
                )?;
                writeln!(
                    out,
                    "To see why: {}",
                    Call::new(["cargo", "xtask", "doctor", &self.site.cluster, &context])
                )?;
                return Ok(false);
            }
            thread::sleep(Duration::from_secs(3));
        }
    }
}

/// `kubectl wait` fails, and does not wait, on a CRD so new that its conditions are still null.
fn run_step(call: &Call) -> Result<String> {
    for _ in 0..60 {
        match call.run() {
            Err(error) if error.to_string().contains("conditions accessor error") => {
                thread::sleep(Duration::from_secs(1));
            }
            ended => return ended,
        }
    }
    call.run()
}
