//! The NetworkPolicies that keep a pool's jobs from the cluster.

use std::net::IpAddr;

use argosmith_model::arc::{Identity, NetworkPolicy, RunnerPool};
use argosmith_model::{Value, object};

use super::services::mirror;
use super::{Controller, Pool, SCALE_SET_LABEL};

/// Private and shared ranges; the link-local one, which has the clouds' metadata address; Azure's
/// host agent; and the reserved range from which GKE can number pods.
const CLOSED: [&str; 7] = [
    "10.0.0.0/8",
    "100.64.0.0/10",
    "168.63.129.16/32",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "240.0.0.0/4",
];
/// Where GKE's own metadata server hands a pod its identity, with and without Dataplane V2.
const GKE_IDENTITY: [(&str, i64); 2] = [("169.254.169.254/32", 80), ("169.254.169.252/32", 988)];
const COMPONENT: &str = "app.kubernetes.io/component";

/// Where an address leads, as far as its text tells.
pub enum Host<'a> {
    /// To this IP address.
    Address(IpAddr),
    /// To a Service in this namespace.
    Service(&'a str),
    /// To whatever DNS says of this name.
    Named(&'a str),
}

impl<'a> Host<'a> {
    /// The host of a URL that is used in `namespace`.
    fn of(url: &'a str, namespace: &'a str) -> Host<'a> {
        let place = url.split('/').nth(2).unwrap_or_default();
        let host = match place.strip_prefix('[') {
            Some(rest) => rest.split(']').next(),
            None => place.split(':').next(),
        };
        let host = host.unwrap_or_default();
        match (host.parse(), &Vec::from_iter(host.split('.'))[..]) {
            (Ok(address), _) => Host::Address(address),
            (_, [_]) => Host::Service(namespace),
            (_, [_, namespace, "svc", ..]) => Host::Service(namespace),
            _ => Host::Named(host),
        }
    }
}

/// What a runner cannot take a job without: its proxies, and then GitHub.
pub fn gateways(pool: &RunnerPool) -> Vec<Host<'_>> {
    let proxies = (pool.proxy.get().into_iter()).flat_map(|it| [it.https.get(), it.http.get()]);
    let urls = proxies
        .flatten()
        .map(|url| url.as_str())
        .chain([pool.github.text()]);
    urls.map(|url| Host::of(url, pool.namespace.text()))
        .collect()
}

pub(super) fn policies(
    pool: &Pool,
    policy: &NetworkPolicy,
    controller: Option<&Controller>,
) -> Vec<Value> {
    let typed = &pool.placed.workload;
    // A patch can rename the scale set, but not the label of the job's pod.
    let mut names = vec![typed.name.value(), pool.scale_set.clone()];
    names.dedup();
    let selector = |operator: &str, component: &str| {
        object! {
            "matchExpressions": [
                object! { "key": SCALE_SET_LABEL, "operator": "In", "values": names.clone() },
                object! { "key": COMPONENT, "operator": operator, "values": [component] },
            ],
        }
    };
    let object = |suffix: &str, spec: Value| {
        let metadata = object! { "name": format!("{}-{suffix}", typed.name.text()), "namespace": &typed.namespace };
        object! { "apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": spec }
    };
    let isolation = object! {
        "podSelector": selector("NotIn", "runner-scale-set-listener"),
        "policyTypes": ["Ingress", "Egress"],
        "egress": egress(typed, policy, controller),
    };
    // The hook calls the API server, whose address is not known, and which Cilium matches by no range.
    let hook = typed.kubernetes.is_set().then(|| {
        object! {
            "podSelector": selector("In", "runner"),
            "policyTypes": ["Egress"],
            "egress": [object! { "ports": [port("TCP", 443), port("TCP", 6443)] }],
        }
    });
    let hook = hook.map(|spec| object("api-server", spec));
    [object("isolation", isolation)]
        .into_iter()
        .chain(hook)
        .collect()
}

fn egress(
    pool: &RunnerPool,
    policy: &NetworkPolicy,
    controller: Option<&Controller>,
) -> Vec<Value> {
    let denied = policy.deny.items().iter().map(Value::from);
    let closed = Value::list(CLOSED.map(Value::from).into_iter().chain(denied));
    let public = object! { "ipBlock": object! { "cidr": "0.0.0.0/0", "except": closed } };
    // A cluster's DNS may be a pod, a cache on the node or the cloud's resolver.
    let mut rules = vec![
        object! { "ports": [port("UDP", 53), port("TCP", 53)] },
        object! { "to": [public] },
    ];
    let ranges = policy.allow.items().iter().map(|it| range(it.into()));
    let namespaces = policy.allow_namespaces.items().iter();
    let mut peers = Vec::from_iter(ranges.chain(namespaces.map(|it| namespace(it.into()))));
    let of_docker = pool.docker.get().map(|it| &it.registry_mirrors);
    let of_buildkit = pool.buildkit.get().map(|it| &it.registry_mirrors);
    let mirrors = of_docker.into_iter().chain(of_buildkit);
    let mirrors = (mirrors.flat_map(|it| it.items())).map(|it| Host::of(it, pool.namespace.text()));
    for host in gateways(pool).into_iter().chain(mirrors) {
        let peer = match host {
            Host::Address(IpAddr::V4(address)) => range(format!("{address}/32").into()),
            Host::Address(IpAddr::V6(address)) => range(format!("{address}/128").into()),
            // To open the pool's own namespace would let jobs reach each other.
            Host::Service(name) if name != pool.namespace.text() => namespace(name.into()),
            Host::Service(_) | Host::Named(_) => continue,
        };
        if !peers.contains(&peer) {
            peers.push(peer);
        }
    }
    rules.extend((!peers.is_empty()).then(|| object! { "to": peers }));
    if let Some(controller) = controller.filter(|it| it.arc.registry_mirror.is_set())
        && (of_docker.is_some() || of_buildkit.is_some())
    {
        let mut peer = namespace(controller.namespace.clone());
        peer.set("podSelector", object! { "matchLabels": mirror::labels() });
        rules.push(object! { "to": [peer], "ports": [port("TCP", mirror::PORT)] });
    }
    if let Some(Identity::Gcp(_)) = pool.identity.get() {
        let rule = |(cidr, number): (&str, i64)| {
            object! { "to": [range(cidr.into())], "ports": [port("TCP", number)] }
        };
        rules.extend(GKE_IDENTITY.map(rule));
    }
    rules
}

fn port(protocol: &str, number: i64) -> Value {
    object! { "protocol": protocol, "port": number }
}

fn range(cidr: Value) -> Value {
    object! { "ipBlock": object! { "cidr": cidr } }
}

fn namespace(name: Value) -> Value {
    let labels = object! { "kubernetes.io/metadata.name": name };
    object! { "namespaceSelector": object! { "matchLabels": labels } }
}
