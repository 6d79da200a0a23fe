use argosmith::prelude::*;

use crate::{clusters, environments, secrets};

fn standard() -> RunnerPool {
    runner_pool!(
        github = "https://github.com/acme",
        credentials = secrets::github(),
        namespace = "arc-runners",
        image = "ghcr.io/actions/actions-runner:latest",
        runners = 2..=20,
    )
}

/// One `runs-on` label on two clusters. Staging's environment makes its copy smaller.
#[declare]
pub fn linux() -> RunnerPool {
    runner_pool!(
        name = "linux",
        clusters = [clusters::hub(), environments::staging()],
        on = [
            (clusters::hub(), runner_pool!(runner_group = "hub")),
            (clusters::staging(), runner_pool!(runner_group = "staging")),
        ],
        ..standard()
    )
}
