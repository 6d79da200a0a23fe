rule! {
    /// Two declarations set one key of argocd-cm, or give one kind a health check.
    ///
    /// The ConfigMap holds one value for each key, so the other would be lost.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(admin = false, keys = [("admin.enabled", "true")]),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(admin = false),
    ///     ),
    /// )
    /// ```
    name = "duplicate-setting",
    level = Error,
}
