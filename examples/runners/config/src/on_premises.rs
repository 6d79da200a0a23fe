//! Enterprise Server behind a proxy and a private CA, on an older ARC.

use argosmith::prelude::*;

use crate::{clusters, pools, secrets};

#[declare]
pub fn factory() -> Cluster {
    cluster!(
        name = "factory",
        argocd = clusters::argocd(),
        arc = arc!(version = "0.11.0", metrics = true)
    )
}

#[declare]
pub fn proxy_login() -> Secret {
    secret!(
        name = "proxy-login",
        keys = ["username", "password"],
        provider = Provider::Terraform
    )
}

/// Container jobs run as pods, and other jobs have Docker.
#[declare]
pub fn firmware() -> RunnerPool {
    runner_pool!(
        name = "firmware",
        clusters = [factory()],
        github = "https://github.acme.example/embedded",
        credentials = secrets::enterprise_token(),
        namespace = "arc-runners",
        image = pools::RUNNER_IMAGE,
        identity = azure_identity!(client_id = "6f1c2a34-0b5d-4e7f-8a90-1b2c3d4e5f60"),
        runners = 1..=6,
        memory = "4Gi",
        docker = docker!(),
        kubernetes = kubernetes!(
            require_job_container = false,
            work = ephemeral_claim!(size = "30Gi")
        ),
        proxy = proxy!(
            https = "http://proxy.acme.example:3128",
            no_proxy = [".acme.example", "10.0.0.0/8"],
            credentials = proxy_login(),
        ),
        ca_certificate = config_map_key!(config_map = "acme-ca", key = "ca.crt"),
    )
}
