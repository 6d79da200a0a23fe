rule! {
    /// A folder, value file or kustomization resource that an Application needs is not in the repository that holds the
    /// config.
    ///
    /// Argo CD produces no manifests. Only the revision that Argo CD follows is checked, against
    /// the files on disk. A value file after `$ref/` starts at the repository's root, and any other
    /// at its chart.
    ///
    /// # Example
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/wbe"),
    /// )
    /// ```
    /// ```yaml apps/web/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: web}
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(
    ///     name = "web",
    ///     clusters = [ci()],
    ///     namespace = "web",
    ///     source = directory!(path = "apps/web"),
    /// )
    /// ```
    /// ```yaml apps/web/settings.yaml
    /// apiVersion: v1
    /// kind: ConfigMap
    /// metadata: {name: web}
    /// ```
    name = "missing-source-file",
    level = Error,
    allowable = true,
    yields_to = ["parameter-outside-set"],
}
