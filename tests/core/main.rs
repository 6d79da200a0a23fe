//! What every kind shares, and the output of a plain fleet.

mod docs;
mod layers;
mod limits;
mod output;
mod paths;
mod properties;
mod saved;
mod schema;
