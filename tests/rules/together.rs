//! Objects for the tests that judge a cluster's together, and how to judge them.

use argosmith::prelude::*;
use argosmith_tests::{Case, Checked, ci, fleet};

/// An app in `shop` whose folder has its name.
pub fn folder(name: &str) -> App {
    app!(
        name,
        clusters = [ci()],
        namespace = "shop",
        source = directory!(path = name)
    )
}

/// `head` is an API version, a kind and a name, then any more of `metadata`.
pub fn object(head: &str, rest: &str) -> String {
    let [api, kind, name] = head.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{head}")
    };
    format!("---\n{{apiVersion: {api}, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

/// The Deployment `web`, with more of its pod's spec and of its container.
pub fn web(pod: &str, container: &str) -> String {
    let containers = format!("containers: [{{name: web, image: 'web:1', {container}}}]");
    let template = format!("{{metadata: {{labels: {{app: web}}}}, spec: {{{containers}, {pod}}}}}");
    let spec = format!("spec: {{selector: {{matchLabels: {{app: web}}}}, template: {template}}}");
    object("apps/v1 Deployment web", &spec)
}

/// `web`, reading one key of a Secret.
pub fn reads(secret: &str, key: &str) -> String {
    let reference = format!("{{secretKeyRef: {{name: {secret}, key: {key}}}}}");
    web("", &format!("env: [{{name: A, valueFrom: {reference}}}]"))
}

pub fn crd(scope: &str) -> String {
    let names = "names: {kind: Widget, plural: widgets}";
    let versions = "versions: [{name: v1, served: true, storage: true}]";
    let spec = format!("spec: {{group: acme.example, scope: {scope}, {names}, {versions}}}");
    object(
        "apiextensions.k8s.io/v1 CustomResourceDefinition widgets.acme.example",
        &spec,
    )
}

pub fn shop(objects: &[&str]) -> Case {
    fleet![folder("shop")].file("shop/all.yaml", &objects.concat())
}

/// These objects have only the fields that matter here, so what else they lack does not count.
pub trait Together {
    fn together(self) -> Checked;
    fn fits(self);
}

impl Together for Case {
    fn together(self) -> Checked {
        let mut checked = self.check();
        checked.findings.retain(|it| it.rule != "invalid-object");
        checked
    }

    #[track_caller]
    fn fits(self) {
        let checked = self.together();
        assert!(checked.findings.is_empty(), "{}", checked.report());
    }
}

#[track_caller]
pub fn says(case: Case, rule: &str, words: &str) {
    let checked = case.together();
    assert!(
        checked.only(rule).text().contains(words),
        "{}",
        checked.report()
    );
}
