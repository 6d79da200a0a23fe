rule! {
    /// A YAML file in a discovered folder is not an entry.
    ///
    /// An entry is one map with `repo`, `chart` and `version`, and optionally `name`, `namespace`,
    /// `values` and `enabled`. Manifests go in a subfolder, and other YAML files in the discovery's
    /// `exclude`.
    ///
    /// # Example
    /// ```rust
    /// discovery!(path = "apps", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
    /// namepsace: shop
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// discovery!(path = "apps", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
    /// namespace: shop
    /// ```
    name = "invalid-discovery-entry",
    level = Error,
}
