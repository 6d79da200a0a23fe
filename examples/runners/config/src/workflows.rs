use argosmith::prelude::*;

/// One workflow for each form of `runs-on`.
#[declare]
pub fn app() -> Workflows {
    workflows!(path = "../workflows", repo = "https://github.com/acme/app")
}

#[declare]
pub fn macs() -> ExternalRunners {
    external_runners!(
        labels = ["self-hosted", "macos", "xcode-26"],
        github = "https://github.com/acme"
    )
}
