//! The commands that start a fleet: `init`, `new` and `import`.

pub(crate) mod checkout;
mod import;
mod init;
mod new;
mod rust;
mod scaffold;
mod source;

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

pub use self::import::Arguments as Import;
pub(crate) use self::source::check_version;
use crate::Outcome;

/// The commands.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a fleet in a folder
    #[command(after_help = init::EXAMPLES)]
    Init(init::Arguments),
    /// Add a pool, an app, a cluster or a health check to the config
    #[command(after_help = new::EXAMPLES)]
    New(new::Arguments),
    /// Convert an existing GitOps repository to a fleet, without redeploying anything
    #[command(after_help = import::EXAMPLES)]
    Import(Import),
    /// Print a script that completes commands in a shell
    #[command(after_help = "\
Examples:
  argosmith completions bash > ~/.local/share/bash-completion/completions/argosmith
  argosmith completions fish > ~/.config/fish/completions/argosmith.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs one of them.
pub fn run(command: Command) -> Result<Outcome> {
    match command {
        Command::Init(arguments) => init::run(arguments)?,
        Command::New(arguments) => new::run(&arguments)?,
        Command::Import(arguments) => return import::run(&arguments),
        Command::Completions { shell } => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut crate::Cli::command(), "argosmith", &mut script);
            std::io::stdout().write_all(&script)?;
        }
    }
    Ok(Outcome::Clean)
}
