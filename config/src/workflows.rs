use argosmith::prelude::*;

/// A job here whose `runs-on` no pool can take fails the build.
#[declare]
pub fn gitops() -> Workflows {
    workflows!(
        path = "../.github/workflows",
        repo = "https://github.com/acme/gitops",
    )
}
