rule! {
    /// The `clusters` of a pool or an app match no cluster.
    ///
    /// It is deployed nowhere, and where it ran before it is deleted.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", clusters = [selector!(labels = [("tier", "gpu")])], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", clusters = [ci()], ..standard())
    /// ```
    name = "clusters-match-nothing",
    level = Warning,
}
