use argosmith_model::Owner;

use crate::{Forgotten, Report, Stage};

rule! {
    /// A function returns a named pool, app or other declaration, has no `#[declare]`, and nothing
    /// uses it.
    ///
    /// A new one is never deployed, and one that lost its `#[declare]` is pruned. A prototype without
    /// a name, a function with arguments, and one marked `#[allow(dead_code)]` are not reported.
    ///
    /// # Example
    /// ```rust,staged
    /// pub fn gpu() -> RunnerPool {
    ///     runner_pool!(name = "gpu", ..standard())
    /// }
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// #[declare]
    /// pub fn gpu() -> RunnerPool {
    ///     runner_pool!(name = "gpu", ..standard())
    /// }
    /// ```
    name = "missing-declare",
    level = Error,
    stage = check,
}

fn check(stage: &Stage, report: &mut Report<'_>) {
    for Forgotten { name, kind, origin } in &stage.forgotten {
        let message = format!(
            "`{name}()` has no `#[declare]` and nothing uses it, so its `{kind}!` is not part of the fleet; \
             if it was, it would be removed"
        );
        let help = "put `#[declare]` above it; to leave it out on purpose, delete it or put `#[allow(dead_code)]` above it";
        report.add(&Owner::default(), *origin, message, help);
    }
}
