//! The objects that an object names, and cannot do without.

use std::collections::HashSet;
use std::fmt;

use argosmith_model::review::containers;
use argosmith_model::{Origin, Value};

use crate::object::group;

/// One object's mention of another.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The other's kind.
    pub kind: &'a str,
    /// Its namespace; empty if its kind has none.
    pub namespace: &'a str,
    /// Its name.
    pub name: &'a str,
    /// Where that was written.
    pub origin: Origin,
    /// The key of a Secret or a ConfigMap, or the port of a Service; null for the whole.
    pub part: &'a Value,
    /// What happens without it.
    pub effect: Effect,
}

/// What happens to an object while what it needs is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The API server does not take it.
    Refused,
    /// Its pods do not start.
    NoPods,
    /// It never becomes healthy.
    Unhealthy,
    /// Requests to it fail.
    NoTraffic,
    /// Argo CD calls it healthy all the same.
    Useless,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Effect::Refused => "the sync would fail",
            Effect::NoPods => "its pods would not start",
            Effect::Unhealthy => "it would never be healthy",
            Effect::NoTraffic => "its requests would fail",
            Effect::Useless => "it would not work as written",
        })
    }
}

/// What `object`, which is in `namespace`, refers to.
pub fn references<'a>(object: &'a Value, namespace: &'a str) -> Vec<Reference<'a>> {
    let mut reader = Reader {
        object,
        namespace,
        found: Vec::new(),
    };
    reader.object();
    reader.found
}

/// The `metadata` and `spec` of the pods of `object`, if it is a workload.
pub fn pod_template(object: &Value) -> Option<&Value> {
    let spec = &object["spec"];
    let template = match (group(object), object["kind"].text()) {
        ("", "Pod") => object,
        ("batch", "CronJob") => &spec["jobTemplate"]["spec"]["template"],
        ("keda.sh", "ScaledJob") => &spec["jobTargetRef"]["template"],
        ("apps" | "batch", _) | ("", "ReplicationController") | ("argoproj.io", "Rollout") => {
            &spec["template"]
        }
        _ => return None,
    };
    template.is_map().then_some(template)
}

/// Collects the references of one object.
struct Reader<'a> {
    object: &'a Value,
    namespace: &'a str,
    found: Vec<Reference<'a>>,
}

impl<'a> Reader<'a> {
    fn push(
        &mut self,
        (kind, namespace, name): (&'a str, &'a str, &'a str),
        origin: Origin,
        part: &'a Value,
        effect: Effect,
    ) {
        if !name.is_empty() {
            self.found.push(Reference {
                kind,
                namespace,
                name,
                origin,
                part,
                effect,
            });
        }
    }

    /// An object in the user's namespace, or of a kind that has none.
    fn whole(&mut self, kind: &'a str, name: &'a Value, effect: Effect) {
        let is_global = kind.starts_with("Cluster") || kind.ends_with("Class");
        let namespace = if is_global { "" } else { self.namespace };
        self.push(
            (kind, namespace, name.text()),
            name.origin,
            &Value::NULL,
            effect,
        );
    }

    /// What `{name, kind}` refers to.
    fn typed(&mut self, reference: &'a Value, default: &'a str, effect: Effect) {
        let kind = reference["kind"].as_str().filter(|kind| !kind.is_empty());
        self.whole(kind.unwrap_or(default), &reference["name"], effect);
    }

    /// What `{name, namespace}` refers to.
    fn placed(&mut self, kind: &'a str, reference: &'a Value, part: &'a Value, effect: Effect) {
        let namespace = reference["namespace"].as_str().unwrap_or(self.namespace);
        let name = &reference["name"];
        self.push((kind, namespace, name.text()), name.origin, part, effect);
    }

    fn object(&mut self) {
        let (object, spec) = (self.object, &self.object["spec"]);
        if let Some(pod) = pod_template(object) {
            self.pod(&pod["spec"], spec["volumeClaimTemplates"].items());
        }
        match (group(object), object["kind"].text()) {
            ("", "PersistentVolumeClaim") => self.claim(spec, Effect::Unhealthy),
            ("", "ServiceAccount") => self.pull_secrets(object),
            ("networking.k8s.io", "Ingress") => self.ingress(spec),
            ("gateway.networking.k8s.io", "Gateway") => {
                self.whole("GatewayClass", &spec["gatewayClassName"], Effect::Unhealthy);
            }
            ("gateway.networking.k8s.io", _) => {
                let is_a = |it: &Value, kind: &str| it["kind"].as_str().is_none_or(|it| it == kind);
                for parent in spec["parentRefs"]
                    .items()
                    .iter()
                    .filter(|it| is_a(it, "Gateway"))
                {
                    self.placed("Gateway", parent, &Value::NULL, Effect::NoTraffic);
                }
                let backends = each(&spec["rules"], "backendRefs");
                for backend in
                    backends.filter(|it| is_a(it, "Service") && it["group"].text().is_empty())
                {
                    self.placed("Service", backend, &backend["port"], Effect::NoTraffic);
                }
            }
            ("traefik.io", _) => {
                for backend in each(&spec["routes"], "services") {
                    if backend["kind"] != "TraefikService" && !backend["name"].text().contains('@')
                    {
                        self.placed("Service", backend, &backend["port"], Effect::NoTraffic);
                    }
                }
            }
            ("route.openshift.io", "Route") => {
                self.typed(&spec["to"], "Service", Effect::NoTraffic)
            }
            ("admissionregistration.k8s.io", _) => {
                for webhook in object["webhooks"].items() {
                    let service = &webhook["clientConfig"]["service"];
                    self.placed("Service", service, &service["port"], Effect::NoTraffic);
                }
            }
            ("apiregistration.k8s.io", _) => {
                self.placed(
                    "Service",
                    &spec["service"],
                    &spec["service"]["port"],
                    Effect::Unhealthy,
                );
            }
            ("autoscaling", "HorizontalPodAutoscaler") | ("keda.sh", "ScaledObject") => {
                self.typed(&spec["scaleTargetRef"], "Deployment", Effect::Unhealthy);
                for trigger in spec["triggers"].items() {
                    self.typed(
                        &trigger["authenticationRef"],
                        "TriggerAuthentication",
                        Effect::Useless,
                    );
                }
            }
            ("external-secrets.io", "ExternalSecret") => {
                self.typed(&spec["secretStoreRef"], "SecretStore", Effect::Unhealthy);
            }
            ("cert-manager.io", "Certificate") => {
                if matches!(spec["issuerRef"]["group"].text(), "" | "cert-manager.io") {
                    self.typed(&spec["issuerRef"], "Issuer", Effect::Unhealthy);
                }
            }
            ("postgresql.cnpg.io", "Cluster") => {
                self.whole(
                    "StorageClass",
                    &spec["storage"]["storageClass"],
                    Effect::Unhealthy,
                );
            }
            ("rbac.authorization.k8s.io", _) => {
                self.typed(&object["roleRef"], "Role", Effect::Useless)
            }
            _ => {}
        }
    }

    fn pull_secrets(&mut self, holder: &'a Value) {
        for secret in holder["imagePullSecrets"].items() {
            self.whole("Secret", &secret["name"], Effect::Useless);
        }
    }

    fn claim(&mut self, spec: &'a Value, effect: Effect) {
        if spec["volumeName"].is_null() {
            self.whole("StorageClass", &spec["storageClassName"], effect);
        }
    }

    fn ingress(&mut self, spec: &'a Value) {
        self.whole("IngressClass", &spec["ingressClassName"], Effect::Unhealthy);
        let issuer = &self.object["metadata"]["annotations"]["cert-manager.io/cluster-issuer"];
        self.whole("ClusterIssuer", issuer, Effect::Useless);
        for tls in spec["tls"].items() {
            self.whole("Secret", &tls["secretName"], Effect::Useless);
        }
        let paths = spec["rules"]
            .items()
            .iter()
            .flat_map(|rule| rule["http"]["paths"].items());
        for backend in paths
            .map(|path| &path["backend"])
            .chain([&spec["defaultBackend"]])
        {
            let (service, port) = (&backend["service"], &backend["service"]["port"]);
            // AWS's controller takes this for an action in an annotation.
            if port["name"] != "use-annotation" {
                let port = port.get("number").unwrap_or(&port["name"]);
                self.placed("Service", service, port, Effect::NoTraffic);
            }
        }
    }

    fn pod(&mut self, spec: &'a Value, claims: &'a [Value]) {
        let account = spec
            .get("serviceAccountName")
            .unwrap_or(&spec["serviceAccount"]);
        self.whole("ServiceAccount", account, Effect::NoPods);
        self.whole("PriorityClass", &spec["priorityClassName"], Effect::NoPods);
        self.whole("RuntimeClass", &spec["runtimeClassName"], Effect::NoPods);
        self.pull_secrets(spec);
        let mut mounted = HashSet::new();
        for container in containers(spec) {
            for source in container["envFrom"].items() {
                self.data("ConfigMap", &source["configMapRef"], "name");
                self.data("Secret", &source["secretRef"], "name");
            }
            for variable in container["env"].items() {
                self.data(
                    "ConfigMap",
                    &variable["valueFrom"]["configMapKeyRef"],
                    "name",
                );
                self.data("Secret", &variable["valueFrom"]["secretKeyRef"], "name");
            }
            let mounts = container["volumeMounts"]
                .items()
                .iter()
                .chain(container["volumeDevices"].items());
            mounted.extend(mounts.map(|mount| mount["name"].text()));
        }
        for claim in claims {
            self.claim(&claim["spec"], Effect::NoPods);
        }
        for volume in spec["volumes"].items() {
            if claims
                .iter()
                .any(|claim| claim["metadata"]["name"] == volume["name"])
            {
                continue;
            }
            let claim = &volume["persistentVolumeClaim"]["claimName"];
            self.whole("PersistentVolumeClaim", claim, Effect::NoPods);
            self.claim(
                &volume["ephemeral"]["volumeClaimTemplate"]["spec"],
                Effect::NoPods,
            );
            // The kubelet sets up only the volumes that a container uses.
            if mounted.contains(volume["name"].text()) {
                self.data("ConfigMap", &volume["configMap"], "name");
                self.data("Secret", &volume["secret"], "secretName");
                for source in volume["projected"]["sources"].items() {
                    self.data("ConfigMap", &source["configMap"], "name");
                    self.data("Secret", &source["secret"], "name");
                }
            }
        }
    }

    /// A pod's reference to a Secret or a ConfigMap, with its `key` or its `items`.
    fn data(&mut self, kind: &'a str, reference: &'a Value, field: &str) {
        if reference["optional"] != true {
            let name = &reference[field];
            let keys = reference["items"].items().iter().map(|item| &item["key"]);
            for key in [&reference["key"]].into_iter().chain(keys) {
                self.push(
                    (kind, self.namespace, name.text()),
                    name.origin,
                    key,
                    Effect::NoPods,
                );
            }
        }
    }
}

/// The items of one list in each item of another.
fn each<'a>(list: &'a Value, key: &'a str) -> impl Iterator<Item = &'a Value> {
    list.items().iter().flat_map(move |item| item[key].items())
}
