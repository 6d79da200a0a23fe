use argosmith::prelude::*;

use crate::{clusters, environments};

/// One app for each entry of `apps/`, on every cluster of the shop.
#[declare]
pub fn found() -> Discovery {
    discovery!(
        path = "apps",
        template = app!(
            clusters = [environments::all()],
            app_labels = [("team", "platform")],
        ),
    )
}

/// Each folder of `addons/` on each production cluster. Argo CD picks a new one up by itself.
#[declare]
pub fn addons() -> ApplicationSet {
    application_set!(
        name = "addons",
        managed_by = clusters::hub(),
        generators = [matrix_generator!(
            first = cluster_generator!(labels = [("tier", "production")]),
            second = git_generator!(directories = ["addons/*"]),
        )],
        template = app!(
            name = format!("{}-{}", param("name"), param("path.basename")),
            namespace = "kube-system",
            source = directory!(path = param("path.path")),
            sync = sync!(create_namespace = false),
        ),
    )
}
