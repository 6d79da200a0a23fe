rule! {
    /// The template of a set or a discovery has a field that cannot apply there.
    ///
    /// Argo CD makes a set's Applications itself, so they cannot be rendered, ordered or overridden
    /// for one cluster, and it drops a `null` from their values. A discovered app takes its name and source from its entry.
    ///
    /// # Example
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///         render = true,
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// application_set!(
    ///     name = "teams",
    ///     managed_by = ci(),
    ///     generators = [list_generator!(elements = [values!({ "team": "web" })])],
    ///     template = app!(
    ///         name = param("team"),
    ///         namespace = param("team"),
    ///         source = helm!(repo = "https://charts.example.com", chart = "web", version = "1.2.3"),
    ///     ),
    /// )
    /// ```
    name = "template-field",
    level = Error,
}
