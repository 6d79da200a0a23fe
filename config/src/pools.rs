use argosmith::prelude::*;

use crate::{clusters, secrets};

/// What every pool shares. It has no `#[declare]`, so it deploys nothing by itself.
pub fn standard() -> RunnerPool {
    runner_pool!(
        clusters = [clusters::ci()],
        github = "https://github.com/acme",
        credentials = secrets::github(),
        namespace = "arc-runners",
        image = "ghcr.io/actions/actions-runner:latest",
        runners = 0..=10,
    )
}

#[declare]
pub fn beta() -> RunnerPool {
    runner_pool!(
        name = "arc-beta-runners",
        runners = 5..=25,
        cpu = "2",
        memory = "8Gi",
        docker = docker!(mtu = 1450),
        ..standard()
    )
}

#[declare]
pub fn frontend() -> RunnerPool {
    runner_pool!(
        name = "arc-frontend-runners",
        namespace = "arc-frontend-runners",
        env = [("NODE_OPTIONS", "--max-old-space-size=6144")],
        ..standard()
    )
}
