//! Paths in the repository, which use `/` on every system.

use argosmith_model::apps::SourcePath;
use argosmith_model::{Field, Owner, RepoPath};

use crate::clusters::PlannedInstance;
use crate::{Noted, Plan};

impl Plan {
    /// Where `path`, made from `field`, is from the repository's root; none if it must not be read.
    pub(crate) fn source_path(
        &mut self,
        instance: &PlannedInstance,
        owner: &Owner,
        field: &Field<SourcePath>,
        path: &str,
    ) -> Option<String> {
        SourcePath::CHECK(field.text()).ok()?;
        let path = instance.source_path(path);
        if RepoPath::CHECK(&path).is_err() {
            self.paths_outside
                .push(Noted::new(owner, field.origin(), path));
            return None;
        }
        Some(path)
    }
}
