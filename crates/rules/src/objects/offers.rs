//! What will exist on a cluster: its objects, and what Kubernetes and known operators make of them.

use std::borrow::Cow;

use argosmith_argocd::Application;
use argosmith_model::Value;
use argosmith_model::credential::secret_data;

use super::inventory::{ANY, Contents, Held};

/// One way in which an object comes to exist.
#[derive(Clone)]
pub(super) struct Offer<'a> {
    pub by: Maker<'a>,
    /// The keys of a Secret or a ConfigMap, if all of them are known.
    pub keys: Option<Vec<&'a str>>,
    pub labels: &'a Value,
}

#[derive(Clone, Copy)]
pub(super) enum Maker<'a> {
    /// The object at this place in `held`, or its operator.
    Object(usize),
    /// An Application, by `CreateNamespace=true`.
    Option(&'a Application),
    /// Something outside the fleet.
    Outside,
}

const CERTIFICATE_KEYS: [&str; 3] = ["ca.crt", "tls.crt", "tls.key"];
const DATABASE_KEYS: &str =
    "dbname fqdn-jdbc-uri fqdn-uri host jdbc-uri password pgpass port uri user username";

/// The annotations that have a Secret or a ConfigMap copied to other namespaces.
const COPIED: [&str; 4] = [
    "kubed.appscode.com/sync",
    "reflector.v1.k8s.emberstack.com/reflection-auto-enabled",
    "replicator.v1.mittwald.de/replicate-to",
    "replicator.v1.mittwald.de/replicate-to-matching",
];

/// Whether Kubernetes, or a common distribution of it, comes with this object.
pub(super) fn is_built_in(kind: &str, namespace: &str, name: &str) -> bool {
    let (names, prefixes) = match kind {
        "Namespace" => ("default", "kube- openshift"),
        "ServiceAccount" => ("default", ""),
        "ConfigMap" => (
            "istio-ca-root-cert kube-root-ca.crt openshift-service-ca.crt",
            "",
        ),
        "Service" if namespace == "default" => ("kubernetes", ""),
        "ClusterRole" => ("admin cluster-admin cluster-reader edit view", "system:"),
        "PriorityClass" => ("", "system- openshift-"),
        "RuntimeClass" => ("gvisor nvidia", ""),
        "IngressClass" => ("gce gce-internal openshift-default", "webapprouting."),
        "GatewayClass" => ("istio", "gke-"),
        "StorageClass" => (
            "default do-block-storage gp2 hostpath local-path managed managed-csi \
             managed-csi-premium managed-premium premium-rwo standard standard-rwo",
            "azurefile",
        ),
        _ => return false,
    };
    names.split_whitespace().any(|known| known == name)
        || prefixes.split_whitespace().any(|it| name.starts_with(it))
}

impl<'a> Contents<'a> {
    /// Everything that makes this object.
    pub(super) fn offers_of<'s>(
        &'s self,
        kind: &'s str,
        namespace: &'s str,
        name: &'s str,
    ) -> impl Iterator<Item = &'s Offer<'s>> + Clone {
        let keys = [(namespace, name), (ANY, name), (namespace, ANY), (ANY, ANY)];
        let found = keys.map(|(namespace, name)| self.offers.get(&(kind, namespace, name.into())));
        found.into_iter().flatten().flatten()
    }

    pub(super) fn add_offers(&mut self) {
        let mut all = Vec::new();
        let mut namespace = |name: &'a str, by, labels| {
            let keys = None;
            all.push((("Namespace", "", name.into()), Offer { by, keys, labels }));
        };
        for application in &self.applications {
            let (policy, instance) = (
                &application.object["spec"]["syncPolicy"],
                &application.instance,
            );
            if creates_namespace(application) {
                let labels = &policy["managedNamespaceMetadata"]["labels"];
                namespace(application.namespace(), Maker::Option(application), labels);
            }
            if instance.name == self.name {
                namespace(&instance.namespace, Maker::Outside, &Value::NULL);
            }
        }
        for object in self.existing {
            let (metadata, by) = (&object["metadata"], Maker::Outside);
            let or_any = |key: &str| metadata[key].as_str().unwrap_or(ANY);
            let key = (
                object["kind"].text(),
                or_any("namespace"),
                or_any("name").into(),
            );
            let (keys, labels) = (data_keys(object), &metadata["labels"]);
            all.push((key, Offer { by, keys, labels }));
        }
        for (place, held) in self.held.iter().enumerate() {
            let (by, labels) = (Maker::Object(place), &held.object["metadata"]["labels"]);
            let namespace = if is_copied(held.object) {
                ANY
            } else {
                held.namespace
            };
            made_of(held, &mut |kind, name, keys| {
                all.push(((kind, namespace, name), Offer { by, keys, labels }));
            });
        }
        for (key, offer) in all {
            self.offers.entry(key).or_default().push(offer);
        }
    }
}

pub(super) fn creates_namespace(application: &Application) -> bool {
    application.option("CreateNamespace", &Value::NULL) == Some("true")
}

fn is_copied(object: &Value) -> bool {
    let spec = &object["spec"];
    let templates = [&spec["target"]["template"], &spec["template"], object];
    let mut places =
        (templates.map(|it| &it["metadata"]).into_iter()).chain([&spec["secretTemplate"]]);
    places.any(|it| (it["annotations"].entries().iter()).any(|(key, _)| COPIED.contains(&&**key)))
}

/// One that has no key is there for a controller to fill.
fn data_keys(object: &Value) -> Option<Vec<&str>> {
    let entries = secret_data(object).chain(object["binaryData"].entries());
    let keys = Vec::from_iter(entries.map(|(key, _)| key.as_str()));
    let mut annotations = object["metadata"]["annotations"].entries().iter();
    let is_filled = annotations
        .any(|(key, _)| key.contains("generate") || key.contains("replicate-from"))
        || object["type"] == "kubernetes.io/service-account-token";
    (!keys.is_empty() && !is_filled).then_some(keys)
}

type Make<'a, 'm> = &'m mut dyn FnMut(&'a str, Cow<'a, str>, Option<Vec<&'a str>>);

/// Names the object itself, and then what comes of it.
fn made_of<'a>(held: &Held<'a>, make: Make<'a, '_>) {
    let (name, spec) = (held.name, &held.object["spec"]);
    let keys_of = |map: &'a Value| map.entries().iter().map(|(key, _)| key.as_str());
    let or_own = |value: &'a Value| Cow::from(value.as_str().unwrap_or(name));
    let annotations = &held.object["metadata"]["annotations"];
    make(held.kind, name.into(), data_keys(held.object));
    match (held.group, held.kind) {
        ("external-secrets.io", "ExternalSecret") => {
            let target = &spec["target"];
            let kind = target["manifest"]["kind"].as_str().unwrap_or("Secret");
            make(kind, or_own(&target["name"]), external_keys(spec));
        }
        ("bitnami.com", "SealedSecret") => {
            let keys = keys_of(&spec["encryptedData"]).chain(keys_of(&spec["template"]["data"]));
            let is_whole = annotations["sealedsecrets.bitnami.com/patch"].is_null();
            make("Secret", name.into(), is_whole.then(|| keys.collect()));
        }
        ("cert-manager.io", "Certificate") => {
            let is_plain = spec["keystores"].is_null() && spec["additionalOutputFormats"].is_null();
            let keys = is_plain.then(|| CERTIFICATE_KEYS.into());
            make("Secret", or_own(&spec["secretName"]), keys);
        }
        ("networking.k8s.io", "Ingress") => {
            let asks =
                |key: &str| key.starts_with("cert-manager.io/") || key.ends_with("/tls-acme");
            if keys_of(annotations).any(asks) {
                for tls in spec["tls"].items() {
                    make("Secret", tls["secretName"].text().into(), None);
                }
            }
        }
        ("postgresql.cnpg.io", "Cluster") => {
            let named = |suffix: &str| Cow::from(format!("{name}-{suffix}"));
            for suffix in ["app", "superuser"] {
                make(
                    "Secret",
                    named(suffix),
                    Some(DATABASE_KEYS.split(' ').collect()),
                );
            }
            for suffix in ["ca", "replication", "server"] {
                make("Secret", named(suffix), None);
            }
            for suffix in ["any", "r", "ro", "rw"] {
                make("Service", named(suffix), None);
            }
            for service in spec["managed"]["services"]["additional"].items() {
                make(
                    "Service",
                    or_own(&service["serviceTemplate"]["metadata"]["name"]),
                    None,
                );
            }
            make("ServiceAccount", name.into(), None);
        }
        ("monitoring.coreos.com", "Prometheus" | "Alertmanager") => {
            make(
                "Service",
                format!("{}-operated", held.kind.to_lowercase()).into(),
                None,
            );
        }
        ("apps", "StatefulSet") => {
            for claim in spec["volumeClaimTemplates"].items() {
                for ordinal in 0..held.replicas().clamp(1, 100) {
                    let claim = format!("{}-{name}-{ordinal}", claim["metadata"]["name"].text());
                    make("PersistentVolumeClaim", claim.into(), None);
                }
            }
        }
        // A claim binds to a volume that names its class, whether or not the class exists.
        ("", "PersistentVolume") => {
            make("StorageClass", spec["storageClassName"].text().into(), None)
        }
        ("", "Service") => {
            let secret = &annotations["service.beta.openshift.io/serving-cert-secret-name"];
            if let Some(secret) = secret.as_str() {
                make("Secret", secret.into(), None);
            }
        }
        _ => {}
    }
}

/// The keys of an ExternalSecret's Secret, unless the store or someone else decides them.
fn external_keys(spec: &Value) -> Option<Vec<&str>> {
    let template = &spec["target"]["template"];
    let templated = template["data"].entries().iter();
    let mut keys = Vec::from_iter(templated.map(|(key, _)| key.as_str()));
    if keys.is_empty() || template["mergePolicy"] == "Merge" {
        if !spec["dataFrom"].items().is_empty() {
            return None;
        }
        keys.extend(spec["data"].items().iter().map(|it| it["secretKey"].text()));
    }
    let is_whole = template["templateFrom"].items().is_empty()
        && !matches!(spec["target"]["creationPolicy"].text(), "Merge" | "None");
    is_whole.then_some(keys)
}
