//! What a version of the repository deploys, read the way that Argo CD reads it: from each root
//! Application, through the folders that it syncs and the sets that it creates.

mod app;
mod clusters;
mod instance;
mod pool;
mod set;
mod sources;

use std::collections::BTreeMap;

pub use app::{App, ObjectKey, Owner, has_finalizer, is_generated, sources, wave};
pub use instance::Instance;
pub use pool::Pool;
pub use set::{Set, UnseenSet, unseen_sets};

use super::snapshot::Snapshot;

/// Every Argo CD instance of a snapshot, by the name of its cluster.
pub fn instances(snapshot: &Snapshot) -> BTreeMap<String, Instance> {
    let read = |(path, bootstrap): (&str, _)| {
        let name = path.strip_suffix("/bootstrap.yaml")?;
        let instance =
            (!name.contains('/')).then(|| Instance::read(snapshot, name, bootstrap))??;
        Some((name.to_owned(), instance))
    };
    snapshot.generated_under("").filter_map(read).collect()
}
