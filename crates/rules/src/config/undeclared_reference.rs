use crate::{Report, Survey};

rule! {
    /// A field refers to a cluster, Secret or other declaration that is not part of the fleet.
    ///
    /// A reference keeps only a name. Nothing creates what it names unless a `#[declare]` function
    /// returns that.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", clusters = [cluster!(name = "edge")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", clusters = [ci()], ..standard())
    /// ```
    name = "undeclared-reference",
    level = Error,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for (declared, origin, kind, name) in &survey.fields.dangling {
        let message = format!(
            "the {} `{name}` is not declared, so nothing provides it",
            kind.type_name
        );
        let help = "put `#[declare]` on the function that returns it";
        report.add(declared.owner(), *origin, message, help);
    }
}
