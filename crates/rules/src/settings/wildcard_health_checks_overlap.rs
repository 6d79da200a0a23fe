use argosmith_plan::Plan;
use argosmith_plan::settings::Check;

use crate::Report;

rule! {
    /// Two health checks with wildcards match the same kind.
    ///
    /// Argo CD picks one of them at random each time, so the health of such an object can flip. A
    /// check for an exact kind always beats a wildcard.
    ///
    /// # Example
    /// ```rust
    /// health_check!(group = "*.example.com", kind = "*", shipped = ShippedCheck::Ready),
    /// health_check!(group = "db.example.com", kind = "*", phases = phases!(healthy = ["Up"])),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(group = "cache.example.com", kind = "*", shipped = ShippedCheck::Ready),
    /// health_check!(group = "db.example.com", kind = "*", phases = phases!(healthy = ["Up"])),
    /// ```
    name = "wildcard-health-checks-overlap",
    level = Warning,
    plain = true,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        let wildcards: Vec<_> = settings
            .checks
            .iter()
            .filter(|check| check.selector.is_pattern())
            .collect();
        // Patterns cannot be indexed, but the size of a ConfigMap keeps their number small.
        for (index, check) in wildcards.iter().enumerate() {
            let same_script = |other: &Check| {
                other.script.text == check.script.text && other.open_libs == check.open_libs
            };
            if let Some(other) = wildcards[..index]
                .iter()
                .find(|other| other.selector.overlaps(&check.selector) && !same_script(other))
            {
                let message = format!(
                    "`{}` and `{}` ({}) match the same kinds, and Argo CD would pick one at random each time",
                    check.selector,
                    other.selector,
                    plan.place(other.origin),
                );
                report.add(
                    &check.owner,
                    check.origin,
                    message,
                    "narrow one of them, or name exact kinds, which beat any wildcard",
                );
            }
        }
    }
}
