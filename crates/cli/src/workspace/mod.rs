//! Writing a user's workspace: its Cargo files, its Rust, and where Argosmith comes from.

pub mod checkout;
pub mod rust;
pub mod scaffold;
pub mod source;

use anyhow::{Result, bail};
use argosmith_model::Checked;

/// Turns a validator's refusal into an error about `what`.
pub fn validate(what: &str, verdict: Checked) -> Result<()> {
    verdict.or_else(|invalid| bail!("{what}: {}\nhelp: {}", invalid.message, invalid.help))
}
