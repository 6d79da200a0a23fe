use std::collections::HashSet;

use argosmith_argocd::references::Effect;

use super::Inventory;
use super::inventory::CRD;
use super::order::{Timing, advice};
use crate::Report;

rule! {
    /// An app needs a CRD or a namespace that another app brings, and does not come after that app.
    ///
    /// On a new cluster its sync fails until the other is done. Argo CD gives up after a few tries, and
    /// does not try that commit again.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "widgets", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "widgets.acme.example" },
    ///         "spec": { "group": "acme.example", "scope": "Namespaced", "names": { "kind": "Widget", "plural": "widgets" },
    ///             "versions": [{ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": { "type": "object" } } }] } }),
    /// ]),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "acme.example/v1", "kind": "Widget", "metadata": { "name": "web" } }),
    /// ]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// app!(name = "widgets", clusters = [ci()], namespace = "shop", objects = [
    ///     values!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "widgets.acme.example" },
    ///         "spec": { "group": "acme.example", "scope": "Namespaced", "names": { "kind": "Widget", "plural": "widgets" },
    ///             "versions": [{ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": { "type": "object" } } }] } }),
    /// ]),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", after = [app!(name = "widgets")], objects = [
    ///     values!({ "apiVersion": "acme.example/v1", "kind": "Widget", "metadata": { "name": "web" } }),
    /// ]),
    /// ```
    name = "unordered-apps",
    level = Warning,
    objects = check,
}

/// With this many tries, a sync outlasts the install of an operator.
const PATIENT: i64 = 20;

fn check(inventory: &Inventory<'_>, report: &mut Report<'_>) {
    for cluster in inventory.clusters() {
        let mut said = HashSet::new();
        let needs = cluster.needs.iter();
        for need in needs.filter(|need| need.effect == Effect::Refused && cluster.holds_up(need)) {
            let user = &cluster.held[need.user];
            let own = user.application;
            let Some(late) = cluster.late(user, need) else {
                continue;
            };
            let tries = own.object["spec"]["syncPolicy"]["retry"]["limit"].as_i64();
            let gives_up =
                own.is_automated() && tries.is_none_or(|tries| (0..PATIENT).contains(&tries));
            // A namespace of the same wave is there within the first tries.
            let is_slow =
                need.kind == CRD || cluster.place(late.application).1 > cluster.place(own).1;
            let is_fault = match late.timing {
                Timing::Unordered => gives_up && is_slow,
                timing => timing == Timing::LaterApp && late.is_by_option,
            };
            let (name, other) = (own.name().text(), late.application.name().text());
            if is_fault && said.insert((name, other)) {
                let message = format!(
                    "{user} needs {need}, which comes with `{other}`, and `{name}` does not wait for that, so its first sync may fail for good"
                );
                let plain = "give this Application a `retry` with a `limit` of 20 or more";
                let help = report.advice(advice(own, late.application), plain);
                report.add(&own.owner, need.origin, message, help);
            }
        }
    }
}
