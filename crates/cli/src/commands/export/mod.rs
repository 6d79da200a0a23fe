//! `export`, and the JSON Schema of what it prints.

mod schema;

use anstream::println;
use anyhow::Result;
pub use schema::schema;

use crate::Outcome;
use crate::project::Project;

/// The flags of `export`.
#[derive(clap::Args)]
pub struct Flags {
    /// Print the JSON Schema of the export instead; this needs no fleet
    #[arg(long)]
    schema: bool,
}

pub(crate) fn run(flags: &Flags) -> Result<Outcome> {
    let json = if flags.schema {
        serde_json::to_string_pretty(&schema())?
    } else {
        serde_json::to_string_pretty(&Project::find()?.evaluate()?.query(&["export"])?)?
    };
    println!("{json}");
    Ok(Outcome::Clean)
}
