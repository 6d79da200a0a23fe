//! `doctor`: reads a cluster, and names the cause and the fix of what is wrong on it.

mod applications;
mod clock;
mod conditions;
mod deletions;
mod diagnosis;
mod failed_sync;
mod objects;
mod pruning;
mod root;
mod scale_sets;
mod settings;

use std::collections::HashSet;
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use argosmith_model::Value;
use argosmith_plan::install::{Installation, Installer, Site};
use argosmith_plan::secrets::Provision;

use self::diagnosis::{Diagnosis, error};
use super::secrets::{self, Lack};
use super::{APPLICATIONS, ARGOCD_CRDS, how_to_install};
use crate::style::count;
use crate::tools::kubectl::{Kubectl, name_of};

const SCALE_SETS: &str = "autoscalingrunnersets.actions.github.com";
const ARC_CRDS: [&str; 4] = [
    SCALE_SETS,
    "autoscalinglisteners.actions.github.com",
    "ephemeralrunnersets.actions.github.com",
    "ephemeralrunners.actions.github.com",
];
const REFRESH: &str = "argocd.argoproj.io/refresh";

/// Writes the report, and returns whether it is free of errors.
pub fn run(kubectl: &Kubectl, site: &Site, refresh: bool, out: &mut dyn Write) -> Result<bool> {
    kubectl.check_context()?;
    let missing = kubectl.missing_crds(&[&ARGOCD_CRDS[..], &ARC_CRDS].concat())?;
    let missing_of = |crds: &[&str]| {
        missing
            .iter()
            .filter(|crd| crds.contains(crd))
            .copied()
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut found = Vec::new();
    let mut live = Vec::new();
    if let Some(argocd) = &site.argocd {
        let missing = missing_of(&ARGOCD_CRDS);
        if missing.is_empty() {
            live = applications(kubectl, argocd)?;
            if refresh {
                live = hard_refresh(kubectl, argocd, &live)?;
            }
            found.extend(applications::examine(kubectl, site, argocd, &live));
            found.extend(examine_namespace(kubectl, site, argocd)?);
        } else {
            let fix = match argocd.installer {
                Installer::External => {
                    "it is managed elsewhere, so check that this is the right context".into()
                }
                _ => how_to_install(&site.cluster, argocd, kubectl),
            };
            found.push(error(
                "Argo CD",
                format!("its CRDs are missing: {missing}"),
                fix,
            ));
        }
    }
    let missing = missing_of(&ARC_CRDS);
    if missing.is_empty() {
        // A declared app may hold a scale set as a plain manifest.
        let examined: HashSet<&str> = site
            .argocd
            .iter()
            .flat_map(|argocd| {
                let (ours, strangers) = applications::ours(argocd, &live);
                ours.into_iter()
                    .chain(strangers)
                    .map(|application| application["metadata"]["name"].text())
            })
            .collect();
        let sets = kubectl.get(&[SCALE_SETS, "--all-namespaces"])?;
        // Where the Applications can be read, they say why a scale set is absent.
        if found.is_empty() {
            let present: HashSet<String> = sets.iter().map(name_of).collect();
            found.extend(
                site.scale_sets
                    .iter()
                    .filter(|name| !present.contains(*name))
                    .map(|name| {
                        let fix = format!(
                            "push manifests/, and run doctor on {}, whose Argo CD deploys it",
                            site.manager
                        );
                        error(
                            &format!("AutoscalingRunnerSet {name}"),
                            "the fleet declares it, but the cluster does not have it",
                            fix,
                        )
                    }),
            );
        }
        found.extend(scale_sets::examine(kubectl, site, &sets, &examined));
    } else if site.arc {
        let fix = format!(
            "they come with the controller's chart, so its Application on {} must sync",
            site.manager
        );
        found.push(error(
            "ARC",
            format!("its CRDs are missing: {missing}"),
            fix,
        ));
    }
    if site.argocd.is_none() {
        found.extend(objects::examine_managed(kubectl, site)?);
    }
    found.extend(examine_secrets(kubectl, site)?);

    found.sort_by_key(|diagnosis| !diagnosis.is_error);
    for diagnosis in &found {
        writeln!(out, "{diagnosis}")?;
    }
    let errors = found.iter().filter(|diagnosis| diagnosis.is_error).count();
    match found.len() {
        0 => writeln!(out, "{}: nothing is wrong", site.cluster)?,
        all => writeln!(
            out,
            "{}: {}, {}",
            site.cluster,
            count(errors, "error"),
            count(all - errors, "warning")
        )?,
    }
    Ok(errors == 0)
}

pub(super) fn applications(kubectl: &Kubectl, argocd: &Installation) -> Result<Vec<Value>> {
    let home = format!("{}/", argocd.namespace);
    let scope = match argocd
        .applications
        .iter()
        .all(|application| application.name.starts_with(&home))
    {
        true => format!("--namespace={}", argocd.namespace),
        false => "--all-namespaces".to_owned(),
    };
    kubectl.get(&[APPLICATIONS, &scope])
}

/// The command's one write. Returns the Applications as they are afterwards.
fn hard_refresh(kubectl: &Kubectl, argocd: &Installation, live: &[Value]) -> Result<Vec<Value>> {
    let (mut ours, _) = applications::ours(argocd, live);
    anstream::eprintln!("Asking for a hard refresh of {} Applications", ours.len());
    ours.sort_by_key(|application| application["metadata"]["namespace"].text());
    for group in ours.chunk_by(|a, b| a["metadata"]["namespace"] == b["metadata"]["namespace"]) {
        let namespace = format!("--namespace={}", group[0]["metadata"]["namespace"].text());
        let mut annotate = kubectl.call(&[&namespace, "annotate", "--overwrite", APPLICATIONS]);
        annotate.0.extend(
            group
                .iter()
                .map(|application| application["metadata"]["name"].text().to_owned()),
        );
        annotate.0.push(format!("{REFRESH}=hard"));
        annotate.run()?;
    }
    let started = Instant::now();
    loop {
        thread::sleep(Duration::from_secs(2));
        let live = applications(kubectl, argocd)?;
        if live
            .iter()
            .all(|application| application["metadata"]["annotations"][REFRESH].is_null())
        {
            return Ok(live);
        }
        if started.elapsed() > Duration::from_secs(120) {
            anstream::eprintln!("Argo CD has not finished refreshing; this report may be stale");
            return Ok(live);
        }
    }
}

/// argocd-cm, and ApplicationSets that cannot generate.
fn examine_namespace(
    kubectl: &Kubectl,
    site: &Site,
    argocd: &Installation,
) -> Result<Vec<Diagnosis>> {
    let namespace = format!("--namespace={}", argocd.namespace);
    let settings = kubectl.get(&[
        "configmap",
        "argocd-cm",
        &namespace,
        "--show-managed-fields",
    ])?;
    let mut found = settings::examine(kubectl, &site.cluster, argocd, settings.first());
    for set in kubectl.get(&["applicationsets.argoproj.io", &namespace])? {
        let failure = set["status"]["conditions"]
            .items()
            .iter()
            .find(|it| it["type"] == "ErrorOccurred" && it["status"] == "True");
        if let Some(failure) = failure.filter(|_| {
            argocd
                .sets
                .iter()
                .any(|name| set["metadata"]["name"] == name.as_str())
        }) {
            let (subject, message) = (
                format!("ApplicationSet {}", name_of(&set)),
                failure["message"].text(),
            );
            found.push(
                conditions::explain(&subject, &set, message).unwrap_or_else(|| {
                    error(
                        &subject,
                        "it cannot generate its Applications",
                        "correct what the message names",
                    )
                    .quoting(message)
                }),
            );
        }
    }
    Ok(found)
}

fn examine_secrets(kubectl: &Kubectl, site: &Site) -> Result<Vec<Diagnosis>> {
    let lacking = secrets::lacking(kubectl, &site.secrets)?;
    let diagnoses = lacking.into_iter().map(|(secret, lack)| {
        let lines = |calls: &[_]| {
            calls
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let fix = match (secret.provider, &lack) {
            (Provision::Terraform, _) => format!(
                "apply manifests/{}/terraform, with its variables set",
                site.manager
            ),
            (Provision::ExternalSecrets, _) => {
                "check that External Secrets runs, and read the status of the ExternalSecret".into()
            }
            (Provision::File, _) => {
                "check its committed file, and that the controller which decrypts it runs".into()
            }
            (Provision::Person, Lack::Absent) => format!(
                "create it:\n{}",
                lines(&secrets::how_to_create(kubectl, secret))
            ),
            (Provision::Person, Lack::Keys(_) | Lack::OneCredential) => {
                format!(
                    "delete it and create it again:\n{}",
                    lines(&secrets::how_to_create(kubectl, secret))
                )
            }
            (Provision::Person, Lack::Labels(labels)) => {
                secrets::how_to_label(kubectl, secret, labels).to_string()
            }
        };
        error(
            &format!("Secret {}/{}", secret.namespace, secret.name),
            lack.to_string(),
            fix,
        )
    });
    Ok(diagnoses.collect())
}
