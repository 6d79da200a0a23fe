//! What every kind shares, and the output of a plain fleet.

mod docs;
mod imports;
mod layers;
mod limits;
mod output;
mod paths;
mod properties;
mod saved;
mod schema;

use argosmith::prelude::*;

fn chart() -> HelmSource {
    helm!(
        repo = "oci://ghcr.io/acme/charts",
        chart = "web",
        version = "1.4.0"
    )
}
