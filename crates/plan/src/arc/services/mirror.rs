//! A pull-through cache of Docker Hub.

use argosmith_model::{Kind, Value, object};

use super::{Service, with_spec};
use crate::arc::container::{self, mount, offer, variable};
use crate::arc::{Controller, placement};

const NAME: &str = "arc-registry-mirror";
pub const PORT: i64 = 5000;

/// Its host name, if the cluster has one.
pub fn host(controller: &Controller) -> Option<String> {
    let namespace = controller.namespace.text();
    (controller.arc.registry_mirror.get()).map(|_| format!("{NAME}.{namespace}.svc"))
}

pub fn url(host: &str) -> String {
    format!("http://{host}:{PORT}")
}

/// The labels of its pod.
pub fn labels() -> Value {
    object! { "app.kubernetes.io/name": NAME }
}

/// The spec of its pod, which meets the restricted Pod Security level.
pub fn pod(controller: &Controller) -> Option<Value> {
    let arc = &controller.arc;
    let mirror = arc.registry_mirror.get()?;
    let mut env = container::env(&mirror.env);
    for (name, value) in [
        ("REGISTRY_PROXY_REMOTEURL", "https://registry-1.docker.io"),
        // Without it, what has expired stays on the volume.
        ("REGISTRY_STORAGE_DELETE_ENABLED", "true"),
        ("OTEL_TRACES_EXPORTER", "none"),
    ] {
        offer(&mut env, variable(name, value));
    }
    let registry = object! {
        "name": "registry",
        "image": mirror.image.value().or("registry:3"),
        "env": env,
        "ports": [object! { "name": "registry", "containerPort": PORT }],
        "readinessProbe": object! { "httpGet": object! { "path": "/", "port": PORT } },
        "resources": container::resources(mirror),
        "securityContext": object! { "allowPrivilegeEscalation": false, "capabilities": object! { "drop": ["ALL"] } },
        "volumeMounts": [mount("cache", "/var/lib/registry")],
    };
    Some(object! {
        "automountServiceAccountToken": false,
        "imagePullSecrets": container::references(&arc.pull_secrets),
        "securityContext": object! {
            "runAsNonRoot": true,
            "runAsUser": 65534,
            "fsGroup": 65534,
            "fsGroupChangePolicy": "OnRootMismatch",
            "seccompProfile": object! { "type": "RuntimeDefault" },
        },
        "containers": [registry],
        "volumes": [object! { "name": "cache", "persistentVolumeClaim": object! { "claimName": NAME } }],
        "nodeSelector": mirror.node_selector.or(&arc.node_selector).value().non_empty(),
        "tolerations": placement::tolerations(mirror.tolerations.or(&arc.tolerations)),
    })
}

pub(super) fn service(controller: &Controller) -> Option<Service> {
    let mirror = controller.arc.registry_mirror.get()?;
    let name = Value::from(NAME).at(mirror.origin());
    let metadata = object! { "name": &name, "namespace": &controller.namespace };
    let claim = object! {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": &mirror.storage_class,
        "resources": object! { "requests": object! { "storage": &mirror.size } },
    };
    let deployment = object! {
        // Two pods could not share the volume.
        "strategy": object! { "type": "Recreate" },
        "selector": object! { "matchLabels": labels() },
        "template": object! { "metadata": object! { "labels": labels() }, "spec": pod(controller) },
    };
    let service =
        object! { "selector": labels(), "ports": [object! { "name": "registry", "port": PORT }] };
    let objects = vec![
        with_spec("v1", "PersistentVolumeClaim", &metadata, claim),
        with_spec("apps/v1", "Deployment", &metadata, deployment),
        with_spec("v1", "Service", &metadata, service),
    ];
    let service = Service::of_cluster(&controller.cluster, name, controller.namespace.clone());
    Some(service.with("registry", objects))
}
