use argosmith_model::{Origin, Owner};

use crate::{Report, Stage, Unreached};

rule! {
    /// A source file of the config is reached by no `mod` line.
    ///
    /// Rust ignores such a file, so what it declares is never deployed, and whatever was moved into
    /// it is pruned.
    ///
    /// # Example
    /// ```rust,staged
    /// // config/src/lib.rs, with config/src/gpu.rs beside it
    /// mod pools;
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// mod gpu;
    /// mod pools;
    /// ```
    name = "unreached-file",
    level = Error,
    stage = check,
}

fn check(stage: &Stage, report: &mut Report<'_>) {
    let source = &stage.source;
    for Unreached {
        path,
        folder,
        module: name,
    } in &stage.unreached
    {
        let place = if folder == source {
            format!("{source}/lib.rs")
        } else {
            format!("the module of {folder}/")
        };
        let rename = if name.contains(['-', ' ', '.']) {
            "rename it with `_` between its words, and "
        } else {
            ""
        };
        let message =
            "no `mod` line reaches this file, so nothing that it declares would be deployed";
        let help = format!(
            "{rename}add `mod {};` to {place}; or delete the file",
            name.replace(['-', ' ', '.'], "_")
        );
        report.add(
            &Owner::default(),
            Origin::NONE.in_file(path, 0),
            message,
            help,
        );
    }
}
