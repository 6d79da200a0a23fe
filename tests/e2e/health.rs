//! Settings and health checks, compared with what Argo CD and its chart make of them.

mod cases;
mod chart;
mod engine;
#[path = "../health/fleets.rs"]
mod fleets;
mod oracle;
mod probes;
mod rbac;
mod strings;
