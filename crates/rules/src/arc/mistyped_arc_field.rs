use argosmith_plan::arc::fields::Fault;

use crate::{Report, Survey};

rule! {
    /// A patch gives a field of ARC's values or of a pod the wrong type, or leaves out a required one.
    ///
    /// The chart fails to render, or the API server refuses the scale set.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(pod = values!({ "spec": { "securityContext": { "fsGroup": "123" } } })), ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", patch = patch!(pod = values!({ "spec": { "securityContext": { "fsGroup": 123 } } })), ..standard())
    /// ```
    name = "mistyped-arc-field",
    level = Error,
    yields_to = ["runner-counts", "missing-field", "scale-set-name-differs"],
    plain = true,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    for one in &survey.mismatches {
        let path = &one.path;
        let (message, help) = match &one.fault {
            Fault::Missing => (
                format!("`{path}` is missing, so the chart or the cluster would refuse this"),
                "add it".into(),
            ),
            Fault::Type { expected, found } => (
                format!("`{path}` is {found}, so the chart or the cluster would refuse or drop it"),
                format!("make it {expected}"),
            ),
            Fault::Unknown(_) | Fault::Since(_) => continue,
        };
        report.add(one.owner, one.origin, message, help);
    }
}
