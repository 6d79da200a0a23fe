//! Secrets that the fleet needs and a cluster lacks.

use anyhow::Result;
use argosmith_plan::Finding;
use argosmith_plan::install::{Site, SiteSecret};
use argosmith_plan::secrets::Provision;

use super::error;
use crate::site::secrets::{self, Lack};
use crate::tools::kubectl::Kubectl;

pub fn examine(kubectl: &Kubectl, site: &Site, wanted: &[SiteSecret]) -> Result<Vec<Finding>> {
    let lacking = secrets::lacking(kubectl, wanted)?;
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
