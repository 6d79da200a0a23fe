//! RBAC and admission webhooks (`validation` in `pkg/apis/{rbac,admissionregistration}`).

use argosmith_model::credential::Address;

use super::shared::{exactly_one, forbid, require, text_or, unique};
use crate::at::At;
use crate::forms;

pub fn role(at: &At<'_>) {
    for rule in at.key("rules").each() {
        if !rule.key("nonResourceURLs").is_set() {
            require(&rule.key("apiGroups"), "in a rule about resources");
            require(&rule.key("resources"), "in a rule about resources");
        } else if at["kind"] == "Role" {
            forbid(&rule.key("nonResourceURLs"), "in a Role");
        } else {
            for field in ["apiGroups", "resources", "resourceNames"] {
                forbid(&rule.key(field), "beside `nonResourceURLs`");
            }
        }
    }
}

pub fn binding(at: &At<'_>) {
    let is_cluster_wide = at["kind"] == "ClusterRoleBinding";
    if is_cluster_wide && at["roleRef"]["kind"] == "Role" {
        at.at("roleRef.kind")
            .refuse("must be `ClusterRole`", "bind a Role with a RoleBinding");
    }
    for subject in at.key("subjects").each() {
        let group = subject.key("apiGroup");
        if subject["kind"] == "ServiceAccount" {
            forbid(&group, "for a ServiceAccount");
            if subject.key("name").is_set() {
                forms::check("subdomain", &subject.key("name"));
            }
            if is_cluster_wide {
                require(&subject.key("namespace"), "for a ServiceAccount");
            }
        } else if text_or(&group, "rbac.authorization.k8s.io") != "rbac.authorization.k8s.io" {
            group.refuse("must be `rbac.authorization.k8s.io`", "remove it");
        }
    }
}

pub fn webhooks(at: &At<'_>) {
    unique(at.key("webhooks").each().map(|it| it.key("name")));
    for webhook in at.key("webhooks").each() {
        let (name, versions) = (webhook.key("name"), webhook.key("admissionReviewVersions"));
        if name.is_set() && name.text().split('.').count() < 3 {
            name.refuse(
                "must have at least three parts",
                "write it like `validate.example.com`",
            );
        }
        unique(versions.each());
        if versions.is_set()
            && !versions
                .each()
                .any(|it| matches!(it.text(), "v1" | "v1beta1"))
        {
            versions.refuse("has no version that the API server knows", "add `v1`");
        }
    }
}

pub fn wildcards(rule: &At<'_>) {
    for list in ["operations", "apiGroups", "apiVersions"].map(|field| rule.key(field)) {
        if list.items().len() > 1 && list.each().any(|it| *it == "*") {
            list.refuse("has `*` beside other items", "keep only `*`");
        }
    }
    for item in rule
        .key("apiVersions")
        .each()
        .chain(rule.key("resources").each())
    {
        require(&item, "");
    }
}

pub fn client(at: &At<'_>) {
    exactly_one(at, &["service", "url"]);
    let url = at.key("url");
    let address = Address::of(url.text());
    if url.is_set()
        && (address.scheme != Some("https")
            || address.login.is_some()
            || address.place.contains(['?', '#']))
    {
        url.refuse(
            "must be an `https://` URL with no login, query or fragment",
            "correct it, or use `service`",
        );
    }
}
