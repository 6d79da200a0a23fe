rule! {
    /// A discovered folder is missing or has no entries, or a pattern in `include` matches none.
    ///
    /// After a misspelt or moved folder, Argo CD would delete every app that it held. Allow this
    /// rule while a folder is meant to be empty.
    ///
    /// # Example
    /// ```rust
    /// discovery!(path = "app", template = app!(clusters = [ci()]))
    /// ```
    /// ```yaml apps/web.yaml
    /// repo: https://charts.example.com
    /// chart: web
    /// version: 1.2.3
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
    /// ```
    name = "empty-discovery",
    level = Error,
    allowable = true,
}
