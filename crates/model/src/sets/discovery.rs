//! A folder whose entries are apps.

use crate::declarations::app::App;
use crate::declarations::workload::Partial;
use crate::{List, Text, WorkspacePath};

kind! {
    /// One app for each entry of a folder, so that adding an app is adding a file.
    ///
    /// An entry is a subfolder with manifests, a kustomization or a chart, or a YAML file with the
    /// keys `name`, `namespace`, `repo`, `chart`, `version`, `values` and `enabled`.
    declared Discovery = discovery {
        /// The folder.
        path: WorkspacePath [required],
        /// Globs of the only entries to take, such as `team-*`. Default: all.
        include: List<Text>,
        /// Globs of entries to leave out.
        exclude: List<Text>,
        /// What the apps share: an `app!` with `clusters`, and any policy, labels and annotations.
        /// An app is named after its entry, and so is its namespace unless one is given.
        template: Partial<App> [required],
    }
}
