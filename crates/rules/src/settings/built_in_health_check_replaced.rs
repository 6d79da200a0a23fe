use argosmith_plan::Plan;
use argosmith_plan::settings::{Selector, Source};

use super::known_keys::listed;
use crate::Report;

rule! {
    /// A health check replaces one that Argo CD has built in.
    ///
    /// The built-in check is no longer run, and its later fixes never reach the cluster. A wildcard
    /// beats every built-in check that it matches.
    ///
    /// # Example
    /// ```rust
    /// health_check!(group = "cert-manager.io", kind = "*", shipped = ShippedCheck::Ready)
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// health_check!(group = "cert-manager.io", kind = "CertificateRequest", shipped = ShippedCheck::Ready)
    /// ```
    name = "built-in-health-check-replaced",
    level = Warning,
    check = check,
}

const BUILT_IN: &str = include_str!("built_in_checks.txt");

fn built_in(has_3_5: bool) -> Vec<Selector> {
    let groups = listed(BUILT_IN, has_3_5).filter_map(|line| line.split_once(": "));
    groups
        .flat_map(|(group, kinds)| kinds.split(' ').map(move |kind| Selector::new(group, kind)))
        .collect()
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    let [older, newer] = [false, true].map(built_in);
    for check in &plan.settings.checks {
        let has_3_5 = plan.settings.instances.values().any(|settings| {
            settings.instance.is_at_least(3, 5)
                && settings
                    .checks
                    .iter()
                    .any(|own| own.selector == check.selector)
        });
        let built_in = if has_3_5 { &newer } else { &older };
        // Replacing the built-in one is what that check is for.
        if check.source == Source::Shipped && check.selector == Selector::new("batch", "CronJob") {
            continue;
        }
        let hidden: Vec<_> = built_in
            .iter()
            .filter(|kind| kind.overlaps(&check.selector))
            .collect();
        let which = match hidden[..] {
            [] => continue,
            [only] => format!("check for `{only}`"),
            [first, ref others @ ..] => format!("checks for `{first}` and {} more", others.len()),
        };
        let help = "remove or narrow this check, or say why you replace Argo CD's: `allow = [(\"built-in-health-check-replaced\", \"…\")]`";
        report.add(
            &check.owner,
            check.origin,
            format!("Argo CD would no longer run its own {which}"),
            help,
        );
    }
}
