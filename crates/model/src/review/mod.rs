//! What a team says about review: acknowledgements, levels and policies.

mod acknowledgement;
mod deployed;
mod levels;
mod policy;

pub use acknowledgement::{Acknowledgement, Reason};
pub use deployed::{Deployed, DeployedCluster, containers};
pub use levels::Levels;
pub use policy::{Check, CheckAll, Objection, Objections, Policy};

exports! {
    kinds: [Policy, Levels, Acknowledgement],
    items: [Deployed, Objections],
}
