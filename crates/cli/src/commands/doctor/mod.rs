//! `doctor`: reads a cluster, and names the cause and the fix of what is wrong on it.

mod applications;
mod root;
mod scale_sets;
mod settings;

use std::collections::HashSet;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use argosmith_argocd::Application;
use argosmith_plan::Finding;
use argosmith_plan::install::{Installer, Site, SitePool};

use crate::diagnosis::pool::{ARC_CRDS, SCALE_SETS};
use crate::diagnosis::{Quoting, conditions, error, objects, secrets, subject};
use crate::project::Project;
use crate::site::{APPLICATIONS, ARGOCD_CRDS, ArgoCd, Target, how_to_install};
use crate::tools::kubectl::{Kubectl, name_of};
use crate::{Outcome, findings};

const REFRESH: &str = "argocd.argoproj.io/refresh";

pub const EXAMPLES: &str = "\
Example:
  cargo xtask doctor ci --context prod-eu";

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    target: Target,
    /// First ask Argo CD for a hard refresh. This is the only thing that doctor ever writes
    #[arg(long)]
    refresh: bool,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let evaluation = Project::find()?.evaluate()?;
    let site = &flags.target.site(&evaluation)?;
    let argocd = ArgoCd::of(site, &evaluation)?;
    let kubectl = &flags.target.kubectl();
    let mut found = examine(kubectl, site, argocd.as_ref(), flags.refresh)?;
    found.sort_by_key(|finding| !finding.is_error());
    findings::print(&found, &evaluation.project.root);
    match found.is_empty() {
        true => anstream::println!("{}: nothing is wrong", site.cluster),
        false => anstream::println!("{}: {}", site.cluster, findings::totals(&found)),
    }
    Ok(findings::outcome(&found))
}

fn examine(
    kubectl: &Kubectl,
    site: &Site,
    argocd: Option<&ArgoCd>,
    refresh: bool,
) -> Result<Vec<Finding>> {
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
    if let Some(argocd) = argocd {
        let missing = missing_of(&ARGOCD_CRDS);
        if missing.is_empty() {
            live = argocd.live(kubectl)?;
            if refresh {
                live = hard_refresh(kubectl, argocd, &live)?;
            }
            found.extend(applications::examine(kubectl, site, argocd, &live));
            found.extend(examine_namespace(kubectl, site, argocd)?);
        } else {
            let fix = match argocd.installation.installer {
                Installer::External => {
                    "it is managed elsewhere, so check that this is the right context".into()
                }
                _ => how_to_install(&site.cluster, argocd.installation, kubectl),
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
        let examined: HashSet<&str> = argocd
            .iter()
            .flat_map(|argocd| {
                let (ours, strangers) = applications::ours(argocd, &live);
                ours.into_iter()
                    .chain(strangers)
                    .map(|application| application.name().text())
            })
            .collect();
        let sets = kubectl.get(&[SCALE_SETS, "--all-namespaces"])?;
        // Where the Applications can be read, they say why a scale set is absent.
        if found.is_empty() {
            let present: HashSet<String> = sets.iter().map(name_of).collect();
            found.extend(
                (site.pools.iter().map(SitePool::qualified_name))
                    .filter(|name| !present.contains(name))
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
        found.extend(scale_sets::examine(kubectl, site, &sets, &examined)?);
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
    found.extend(secrets::examine(kubectl, site, &site.secrets)?);

    Ok(found)
}

/// The command's one write. Returns the Applications as they are afterwards.
fn hard_refresh(
    kubectl: &Kubectl,
    argocd: &ArgoCd,
    live: &[Application],
) -> Result<Vec<Application>> {
    let (mut ours, _) = applications::ours(argocd, live);
    anstream::eprintln!("Asking for a hard refresh of {} Applications", ours.len());
    let namespace = |one: &Application| one.object["metadata"]["namespace"].text().to_owned();
    ours.sort_by_cached_key(|one| namespace(one));
    for group in ours.chunk_by(|a, b| namespace(a) == namespace(b)) {
        let namespace = format!("--namespace={}", namespace(group[0]));
        let mut annotate = kubectl.call(&[&namespace, "annotate", "--overwrite", APPLICATIONS]);
        (annotate.0).extend(group.iter().map(|one| one.name().text().to_owned()));
        annotate.0.push(format!("{REFRESH}=hard"));
        annotate.run()?;
    }
    let started = Instant::now();
    loop {
        thread::sleep(Duration::from_secs(2));
        let live = argocd.live(kubectl)?;
        if live
            .iter()
            .all(|application| application.object["metadata"]["annotations"][REFRESH].is_null())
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
fn examine_namespace(kubectl: &Kubectl, site: &Site, argocd: &ArgoCd) -> Result<Vec<Finding>> {
    let namespace = format!("--namespace={}", argocd.installation.namespace);
    let settings = kubectl.get(&[
        "configmap",
        "argocd-cm",
        &namespace,
        "--show-managed-fields",
    ])?;
    let mut found = settings::examine(
        kubectl,
        &site.cluster,
        argocd.installation,
        settings.first(),
    );
    for set in kubectl.get(&["applicationsets.argoproj.io", &namespace])? {
        let failure = set["status"]["conditions"]
            .items()
            .iter()
            .find(|it| it["type"] == "ErrorOccurred" && it["status"] == "True");
        let name = argocd.name_of(&set);
        let is_ours = (argocd.sets.iter()).any(|ours| argocd.name_of(&ours.object) == name);
        if let Some(failure) = failure.filter(|_| is_ours) {
            let (subject, message) = (subject(&set), failure["message"].text());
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
