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
}
