rule! {
    /// Apps come `after` each other in a cycle.
    ///
    /// No sync wave can put each of them last.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "shop", after = [app!(name = "web")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", after = [app!(name = "cache")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.4.0")),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "cache", clusters = [ci()], namespace = "shop", source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "cache", version = "2.1.0")),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", after = [app!(name = "cache")], source = helm!(repo = "oci://ghcr.io/acme/charts", chart = "web", version = "1.4.0")),
    /// ```
    name = "order-cycle",
    level = Error,
}
