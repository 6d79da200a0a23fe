//! What each object refers to, and which of that nothing provides.

use std::collections::HashSet;
use std::fmt;

use argosmith_argocd::object::argocd_kind;
use argosmith_model::review::containers;
use argosmith_model::{Origin, Value, nearest};

use super::inventory::{ANY, CRD, Contents, Held};
use super::offers::{Maker, is_built_in};

/// A reference from one object to another.
#[derive(Clone, Copy)]
pub(super) struct Need<'a> {
    /// The place in `held` of the object that has it.
    pub user: usize,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub origin: Origin,
    /// The key of a Secret or a ConfigMap, or the port of a Service; null for the whole.
    pub part: &'a Value,
    pub effect: Effect,
}

/// What happens to an object while what it needs is missing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Refused,
    NoPods,
    Unhealthy,
    NoTraffic,
    /// Argo CD calls it healthy all the same.
    Useless,
}

/// A need that nothing meets.
pub(super) struct Gap {
    /// Its place in `needs`.
    pub need: usize,
    /// The nearest name that does exist.
    pub meant: Option<String>,
    /// Whether that is all but the same, and nothing refers to it.
    pub is_slip: bool,
}

impl fmt::Display for Need<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} `{}`", self.kind, self.name)?;
        match self.namespace {
            "" => Ok(()),
            namespace => write!(f, " in `{namespace}`"),
        }
    }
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

impl<'a> Contents<'a> {
    pub(super) fn add_needs(&mut self) {
        let mut needs = Vec::new();
        for (user, held) in self.held.iter().enumerate() {
            let mut reader = Reader {
                user,
                held,
                needs: &mut needs,
            };
            reader.object();
            // Argo CD cannot run without its own kinds.
            if let Some(crd) = self
                .definition(held.object)
                .filter(|_| argocd_kind(held.object).is_none())
            {
                let name = crd["metadata"]["name"].text();
                reader.push(
                    (CRD, "", name),
                    held.object["kind"].origin,
                    &Value::NULL,
                    Effect::Refused,
                );
            }
        }
        self.needs = needs;
    }

    /// The needs that nothing can meet, as far as can be seen. Each Application's count once.
    pub(super) fn gaps(&self) -> &[Gap] {
        self.gaps.get_or_init(|| {
            let mut seen = HashSet::new();
            let is_unmet = |(_, need): &(usize, &Need<'a>)| {
                let Need {
                    kind,
                    namespace,
                    name,
                    ..
                } = **need;
                let user = &self.held[need.user];
                !self.is_unseen(namespace)
                    && self.offers_of(kind, namespace, name).next().is_none()
                    && !is_built_in(kind, namespace, name)
                    && seen.insert((user.application.name().text(), kind, namespace, name))
                    && !self.is_written(user, kind, name)
                    && !self.is_operators(namespace, name)
                    && !self.is_vouched_for(need)
            };
            let unmet = self.needs.iter().enumerate().filter(is_unmet);
            unmet.map(|(place, need)| self.gap(place, need)).collect()
        })
    }

    /// An `external_secret!` says that its store exists. That stands unless the fleet is what brings
    /// the operator or the stores.
    fn is_vouched_for(&self, need: &Need<'_>) -> bool {
        let user = &self.held[need.user];
        let mut secrets = self.offers_of("Secret", user.namespace, user.name);
        need.kind.ends_with("SecretStore")
            && secrets.any(|offer| matches!(offer.by, Maker::Outside))
            && self.held.iter().all(|it| it.kind != need.kind)
            && self.definition(user.object).is_none()
    }

    fn gap(&self, place: usize, need: &Need<'_>) -> Gap {
        let others = (self.offers.keys()).filter(|(kind, namespace, _)| {
            *kind == need.kind && [need.namespace, ANY].contains(namespace)
        });
        let meant = nearest(
            need.name,
            others.map(|(_, _, name)| &**name).filter(|it| *it != ANY),
        );
        let is_used = |name: &str| {
            (self.needs.iter())
                .any(|it| (it.kind, it.namespace, it.name) == (need.kind, need.namespace, name))
        };
        Gap {
            need: place,
            is_slip: meant.is_some_and(|meant| is_slip(need.name, meant) && !is_used(meant)),
            meant: meant.map(Into::into),
        }
    }
}

/// Whether one letter of a long word was lost, added or swapped. `db-1` and `db-2` are two things,
/// and so are `db-ro` and `db-rw`.
fn is_slip(written: &str, meant: &str) -> bool {
    let words = |name| Vec::from_iter(str::split(name, ['-', '.']));
    let (written, meant) = (words(written), words(meant));
    let mut differing = written
        .iter()
        .zip(&meant)
        .filter(|(one, other)| one != other);
    let (Some((one, other)), None) = (differing.next(), differing.next()) else {
        return false;
    };
    let letters = |word: &str| {
        let mut letters = Vec::from_iter(word.chars());
        letters.sort_unstable();
        letters
    };
    let (short, long) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    let lacks_one = (long.char_indices()).any(|(at, c)| {
        c.is_alphabetic() && **short == [&long[..at], &long[at + c.len_utf8()..]].concat()
    });
    let is_swap = letters(one) == letters(other) && !one.contains(|c: char| c.is_ascii_digit());
    written.len() == meant.len() && long.len() >= 5 && (lacks_one || is_swap)
}

/// Collects the needs of one object.
struct Reader<'a, 'r> {
    user: usize,
    held: &'r Held<'a>,
    needs: &'r mut Vec<Need<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn push(
        &mut self,
        (kind, namespace, name): (&'a str, &'a str, &'a str),
        origin: Origin,
        part: &'a Value,
        effect: Effect,
    ) {
        if !name.is_empty() {
            let (user, origin) = (self.user, origin.or(self.held.object.origin));
            self.needs.push(Need {
                user,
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
        let is_global =
            kind.starts_with("Cluster") || kind.ends_with("Class") || kind == "Namespace";
        let namespace = if is_global { "" } else { self.held.namespace };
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
        let namespace = reference["namespace"]
            .as_str()
            .unwrap_or(self.held.namespace);
        let name = &reference["name"];
        self.push((kind, namespace, name.text()), name.origin, part, effect);
    }

    fn object(&mut self) {
        let Held {
            object,
            application,
            ..
        } = *self.held;
        let spec = &object["spec"];
        if !self.held.namespace.is_empty() {
            let own = Some(&object["metadata"]["namespace"]).filter(|it| !it.text().is_empty());
            let name = own.unwrap_or(&application.destination()["namespace"]);
            self.whole("Namespace", name, Effect::Refused);
        }
        if let Some(pod) = self.held.pod() {
            self.pod(&pod["spec"], spec["volumeClaimTemplates"].items());
        }
        match (self.held.group, self.held.kind) {
            ("", "PersistentVolumeClaim") => self.claim(spec, Effect::Unhealthy),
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

    fn claim(&mut self, spec: &'a Value, effect: Effect) {
        if spec["volumeName"].is_null() {
            self.whole("StorageClass", &spec["storageClassName"], effect);
        }
    }

    fn ingress(&mut self, spec: &'a Value) {
        self.whole("IngressClass", &spec["ingressClassName"], Effect::Unhealthy);
        let issuer = &self.held.object["metadata"]["annotations"]["cert-manager.io/cluster-issuer"];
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
        for secret in spec["imagePullSecrets"].items() {
            self.whole("Secret", &secret["name"], Effect::Useless);
        }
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
                    (kind, self.held.namespace, name.text()),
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
