//! Services, Ingresses and NetworkPolicies (`validation` in `pkg/apis/{core,networking}`).

use super::shared::{at_most_one, forbid, require, text_or, unique};
use crate::at::At;
use crate::forms;

pub fn service(spec: &At<'_>) {
    let kind = text_or(&spec["type"], "ClusterIP");
    let (address, ports) = (spec.key("clusterIP"), spec.key("ports"));
    let is_headless = *address == "None" || spec["clusterIPs"][0] == "None";
    let when = format!("with the type `{kind}`");
    if kind == "ExternalName" {
        let name = spec.key("externalName");
        require(&name, &when);
        if name.is_set()
            && !forms::is_subdomain(name.text().strip_suffix('.').unwrap_or(name.text()))
        {
            name.refuse(
                "is not a host name",
                "use a lower-case DNS name with no scheme, port or path",
            );
        }
        for field in ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"] {
            forbid(&spec.key(field), &when);
        }
    } else if !is_headless {
        require(&ports, "unless the Service is headless");
        if address.is_set() {
            forms::check("ip", &address);
        }
    } else if kind != "ClusterIP" {
        forbid(&address, &when);
    }
    if kind != "LoadBalancer" {
        for field in [
            "loadBalancerSourceRanges",
            "loadBalancerClass",
            "allocateLoadBalancerNodePorts",
        ] {
            forbid(&spec.key(field), &when);
        }
    }
    if kind != "LoadBalancer" || spec["externalTrafficPolicy"] != "Local" {
        forbid(
            &spec.key("healthCheckNodePort"),
            "without a LoadBalancer whose `externalTrafficPolicy` is `Local`",
        );
    }
    if kind == "ExternalName" || kind == "ClusterIP" && !spec.key("externalIPs").is_set() {
        forbid(&spec.key("externalTrafficPolicy"), &when);
    }
    unique(spec.key("ipFamilies").each());
    unique(ports.each().map(|port| port.key("name")));
    let mut taken = Vec::new();
    for port in ports.each() {
        if ports.items().len() > 1 {
            require(&port.key("name"), "where there are several ports");
        }
        if kind == "ClusterIP" {
            forbid(&port.key("nodePort"), &when);
        }
        for field in ["port", "nodePort"] {
            let number = port.key(field);
            let key = (
                field,
                number.as_i64(),
                text_or(&port.value["protocol"], "TCP"),
            );
            if number.is_set() && taken.contains(&key) {
                number.refuse("is there twice", "remove one of the two, or change it");
            }
            taken.push(key);
        }
    }
}

pub fn ingress(spec: &At<'_>) {
    if !spec["defaultBackend"].is_map() {
        require(&spec.key("rules"), "without a `defaultBackend`");
    }
    for host in spec.key("rules").each().map(|rule| rule.key("host")) {
        if forms::is_ip(host.text()) {
            host.refuse("is an IP address", "use a DNS name, or leave the host out");
        }
    }
    for host in spec
        .key("tls")
        .each()
        .flat_map(|tls| tls.key("hosts").each())
    {
        require(&host, "");
    }
    let annotated =
        spec.object()["metadata"]["annotations"]["kubernetes.io/ingress.class"].as_str();
    let class = spec.key("ingressClassName");
    if class.is_set() && annotated.is_some_and(|it| it != class.text()) {
        class.refuse(
            "differs from the annotation `kubernetes.io/ingress.class`",
            "remove the annotation",
        );
    }
}

pub fn path(at: &At<'_>) {
    let path = at.key("path");
    if !matches!(at["pathType"].text(), "Exact" | "Prefix") {
        return;
    }
    require(&path, "unless `pathType` is `ImplementationSpecific`");
    let text = format!("{}/", path.text().strip_suffix('/').unwrap_or(path.text()));
    if let Some(part) = ["//", "/./", "/../", "%2f", "%2F"]
        .iter()
        .find(|it| text.contains(**it) || path.text().contains(**it))
    {
        path.refuse(
            format!("has `{part}` in it"),
            "write the path in its plain form",
        );
    }
}

pub fn class(spec: &At<'_>) {
    let controller = spec.key("controller");
    let parts = controller.text().split_once('/');
    if controller.is_set()
        && !parts.is_some_and(|(domain, path)| forms::is_subdomain(domain) && !path.is_empty())
    {
        controller.refuse(
            "is not a domain with a path",
            "write it like `k8s.io/ingress-nginx`",
        );
    }
}

pub fn policy(spec: &At<'_>) {
    if spec["policyTypes"].items().len() > 2 {
        unique(spec.key("policyTypes").each());
    }
}

pub fn peer(at: &At<'_>) {
    at_most_one(at, &["podSelector", "ipBlock"]);
    at_most_one(at, &["namespaceSelector", "ipBlock"]);
    if !["podSelector", "namespaceSelector", "ipBlock"]
        .iter()
        .any(|it| at[*it].is_map())
    {
        at.refuse(
            "has no `podSelector`, `namespaceSelector` or `ipBlock`",
            "give it one, or remove it",
        );
    }
    let Some((range, bits)) = forms::cidr(at["ipBlock"]["cidr"].text()) else {
        return;
    };
    for except in at.at("ipBlock.except").each() {
        let is_outside = |(inner, inner_bits): (u128, u32)| {
            inner_bits <= bits || (inner ^ range).leading_zeros() < bits
        };
        if forms::cidr(except.text()).is_some_and(is_outside) {
            except.refuse("is not a smaller range inside `cidr`", "remove it");
        }
    }
}

pub fn port_range(at: &At<'_>) {
    let end = at.key("endPort");
    if end
        .as_i64()
        .is_some_and(|end| at["port"].as_i64().is_none_or(|first| first > end))
    {
        end.refuse(
            "needs a `port` that is a number, and no higher",
            "give the range's first number in `port`",
        );
    }
}
