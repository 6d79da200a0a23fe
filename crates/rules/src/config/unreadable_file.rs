rule! {
    /// A file that the config names is missing, is ignored by Git, is not UTF-8 text, is over 64 MiB,
    /// or is not the YAML that it should be.
    ///
    /// What it holds cannot be checked or deployed, and what an ignored file holds must not be
    /// committed. A path is relative to the config crate's folder, unless its field says that it is a
    /// path in the repository.
    ///
    /// # Example
    /// ```rust
    /// health_check!(group = "example.com", kind = "Widget", lua = "health/widget.lua")
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(group = "example.com", kind = "Widget", lua = "health/widget.lua")
    /// ```
    /// ```lua config/health/widget.lua
    /// return { status = obj.status and "Healthy" or "Progressing" }
    /// ```
    name = "unreadable-file",
    level = Error,
}
