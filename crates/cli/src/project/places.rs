//! Names a finding's places as tools and GitHub want them.

use std::path::Path;

use argosmith_model::RepoPath;
use argosmith_plan::Finding;

use super::Project;
use crate::findings::COMPILER;
use crate::workspace::checkout::slashed;

/// The finding with its places named from the top of the repository.
pub fn from_top(project: &Project, finding: &Finding) -> Finding {
    let top = project.checkout().unwrap_or(&project.workspace);
    let base = match finding.rule == COMPILER {
        true => &project.workspace,
        false => &project.root,
    };
    let prefix = base.strip_prefix(top).map(slashed).unwrap_or_default();
    let mut finding = finding.clone();
    for place in finding.source.iter_mut().chain(&mut finding.data) {
        if !Path::new(&place.file).is_absolute() {
            place.file = RepoPath::join([prefix.as_str(), &place.file]);
        }
    }
    finding
}
