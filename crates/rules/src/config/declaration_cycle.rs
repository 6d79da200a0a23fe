rule! {
    /// `#[declare]` functions call each other in a cycle.
    ///
    /// None of them can finish, so there is no fleet to check. The message names the cycle.
    ///
    /// # Example
    /// ```rust,staged
    /// #[declare]
    /// fn production() -> Environment { environment!(name = "production", parent = europe()) }
    /// #[declare]
    /// fn europe() -> Environment { environment!(name = "europe", parent = production()) }
    /// ```
    ///
    /// # Fix
    /// ```rust,staged
    /// #[declare]
    /// fn production() -> Environment { environment!(name = "production") }
    /// #[declare]
    /// fn europe() -> Environment { environment!(name = "europe", parent = production()) }
    /// ```
    name = "declaration-cycle",
    level = Error,
}
