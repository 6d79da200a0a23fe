use argosmith_model::credential::{holds_token, is_assignment, is_key, is_literal};
use argosmith_model::{Origin, Value};
use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// One of an app's `objects` seems to hold a password, a token or a private key outside a Secret.
    ///
    /// It would be committed to Git, and shown to everyone who can see the app.
    ///
    /// # Example
    /// ```rust
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [values!({
    ///     "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///     "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "env": [
    ///         { "name": "DB_PASSWORD", "value": "hunter2" },
    ///     ] }] },
    /// })]),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// secret!(name = "db", provider = Provider::Person, keys = ["password"]),
    /// app!(name = "web", clusters = [ci()], namespace = "shop", objects = [values!({
    ///     "apiVersion": "v1", "kind": "Pod", "metadata": { "name": "web" },
    ///     "spec": { "containers": [{ "name": "web", "image": "acme/web:1.0.0", "env": [
    ///         { "name": "DB_PASSWORD", "valueFrom": { "secretKeyRef": { "name": "db", "key": "password" } } },
    ///     ] }] },
    /// })]),
    /// ```
    name = "literal-credential",
    level = Warning,
    check = check,
}

fn check(plan: &Plan, report: &mut Report<'_>) {
    for app in &plan.apps.apps {
        let is_judged =
            |it: &&Value| !matches!(it["kind"].text(), "Secret" | "CustomResourceDefinition");
        for object in app.objects.iter().filter(is_judged) {
            let mut found = Vec::new();
            search(object, "", &mut found);
            if object["kind"] == "ConfigMap" {
                let data = object["data"].entries().iter();
                let set = data
                    .filter(|(key, it)| is_set(key, it) || it.text().lines().any(is_assignment));
                found.extend(set.map(|(key, value)| (key.as_str(), value.origin)));
            }
            for (key, origin) in found {
                let message = format!(
                    "`{key}` of the {} `{}` looks like a credential, and would be committed to Git",
                    object["kind"].text(),
                    object["metadata"]["name"].text()
                );
                let help = "declare a `secret!` that a provider fills, and refer to that";
                report.add(&app.placed.owner, origin, message, help);
            }
        }
    }
}

fn is_set(name: &str, value: &Value) -> bool {
    is_key(name) && is_literal(value.text())
}

/// Finds well-known tokens anywhere, and variables and options that are named like credentials.
fn search<'a>(value: &'a Value, key: &'a str, found: &mut Vec<(&'a str, Origin)>) {
    let is_option = matches!(key, "args" | "command") && is_assignment(value.text());
    if is_option || value.text().lines().any(holds_token) {
        found.push((key, value.origin));
    } else if key == "env" && is_set(value["name"].text(), &value["value"]) {
        found.push((value["name"].text(), value["value"].origin));
    } else {
        value
            .items()
            .iter()
            .for_each(|item| search(item, key, found));
        value
            .entries()
            .iter()
            .for_each(|(key, it)| search(it, key, found));
    }
}
