//! `completions`: a script that completes commands in a shell.

use std::io::Write;

use anyhow::Result;

use crate::Outcome;

pub const EXAMPLES: &str = "\
Examples:
  argosmith completions bash > ~/.local/share/bash-completion/completions/argosmith
  argosmith completions fish > ~/.config/fish/completions/argosmith.fish";

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(arguments: &Arguments, mut commands: clap::Command) -> Result<Outcome> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut commands, "argosmith", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Outcome::Clean)
}
