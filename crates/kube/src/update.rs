//! What the API server refuses to change in an object that exists (each kind's `Validate…Update`).

use argosmith_argocd::object::{group, is_built_in_group};
use argosmith_model::{Data, Image, Quantity, Value};

use crate::at::Faults;
use crate::cel::Cel;
use crate::cluster::version_of;
use crate::custom::defaulted;

/// Each kind's fields that keep the value that they were created with.
const IMMUTABLE: [(&str, &str); 19] = [
    ("CSIDriver", "spec.attachRequired spec.volumeLifecycleModes"),
    ("ClusterRoleBinding", "roleRef"),
    ("CustomResourceDefinition", "spec.scope spec.names.kind"),
    ("DaemonSet", "spec.selector"),
    ("Deployment", "spec.selector"),
    ("EndpointSlice", "addressType"),
    ("IngressClass", "spec.controller"),
    (
        "Job",
        "spec.selector spec.template spec.completions spec.completionMode spec.podFailurePolicy \
         spec.backoffLimitPerIndex spec.successPolicy spec.managedBy",
    ),
    (
        "PersistentVolume",
        "spec.csi spec.fc spec.hostPath spec.iscsi spec.local spec.nfs spec.volumeMode",
    ),
    (
        "PersistentVolumeClaim",
        "spec.storageClassName spec.accessModes spec.volumeMode spec.selector spec.dataSource \
         spec.dataSourceRef",
    ),
    ("PriorityClass", "value preemptionPolicy"),
    ("ReplicaSet", "spec.selector"),
    ("ResourceQuota", "spec.scopes"),
    ("RoleBinding", "roleRef"),
    ("RuntimeClass", "handler"),
    ("Secret", "type"),
    (
        "StatefulSet",
        "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
    ),
    (
        "StorageClass",
        "provisioner parameters reclaimPolicy volumeBindingMode",
    ),
    ("VolumeAttributesClass", "driverName parameters"),
];

/// Fields that the API server gives this value if they have none.
const DEFAULTS: [(&str, &str); 20] = [
    ("apiGroup", "rbac.authorization.k8s.io"),
    ("attachRequired", "true"),
    ("completionMode", "NonIndexed"),
    ("completions", "1"),
    ("defaultMode", "420"),
    ("dnsPolicy", "ClusterFirst"),
    ("hostNetwork", "false"),
    ("podManagementPolicy", "OrderedReady"),
    ("preemptionPolicy", "PreemptLowerPriority"),
    ("protocol", "TCP"),
    ("readOnly", "false"),
    ("reclaimPolicy", "Delete"),
    ("restartPolicy", "Always"),
    ("schedulerName", "default-scheduler"),
    ("terminationGracePeriodSeconds", "30"),
    ("terminationMessagePath", "/dev/termination-log"),
    ("terminationMessagePolicy", "File"),
    ("type", "Opaque"),
    ("volumeBindingMode", "Immediate"),
    ("volumeMode", "Filesystem"),
];

/// Maps whose keys are the user's, so that none has a default.
const FREE_MAPS: [&str; 8] = [
    "annotations",
    "binaryData",
    "data",
    "labels",
    "matchLabels",
    "nodeSelector",
    "parameters",
    "stringData",
];

/// A change to an object that exists.
pub struct Update<'a> {
    /// The object as it was applied.
    pub old: &'a Value,
    /// As it will be sent.
    pub new: &'a Value,
    /// The CRD of a custom resource, or the StorageClass of a claim, if that is at hand.
    pub definition: Option<&'a Value>,
    /// Whether it is sent whole, without what the cluster has filled in.
    pub is_replaced: bool,
    /// Whether it is sent by server-side apply.
    pub is_server_side: bool,
}

/// What the API server makes of an [`Update`].
#[derive(Default)]
pub struct Answer {
    /// Why it is refused: a clause that starts with a field, and holds none of the object's values.
    pub refusals: Vec<String>,
    /// Whether its CRD is not at hand, or has a rule that cannot be run here.
    pub is_incomplete: bool,
}

impl Update<'_> {
    /// Judges the change. What is wrong with the new object by itself is not repeated.
    pub fn answer(&self) -> Answer {
        if !is_built_in_group(group(self.new)) {
            let mut answer = self.custom();
            answer.refusals.extend(shrunk_database(self.old, self.new));
            return answer;
        }
        let (old, new) = (stored(self.old), stored(self.new));
        let (kind, mut refusals) = (self.new["kind"].text(), Vec::new());
        let mut fixed = Vec::from_iter(
            IMMUTABLE
                .iter()
                .filter(|it| it.0 == kind)
                .flat_map(|it| it.1.split(' ')),
        );
        let (before, after) = (&old["spec"], &new["spec"]);
        match kind {
            "ConfigMap" | "Secret" if old["immutable"] == true => {
                let keys = ["data", "binaryData", "stringData", "immutable"];
                if keys.iter().any(|key| old[*key] != new[*key]) {
                    refusals.push("data cannot change while immutable is set".into());
                }
            }
            "CustomResourceDefinition" => refusals.extend(stored_version(self.old, self.new)),
            "Deployment" | "StatefulSet" => refusals.extend(self.leftover_strategy()),
            "Job"
                if after["completionMode"] == "Indexed"
                    && after["completions"] == after["parallelism"] =>
            {
                fixed.retain(|path| *path != "spec.completions");
            }
            "PersistentVolume" if !before["nodeAffinity"].is_null() => {
                fixed.push("spec.nodeAffinity")
            }
            "PersistentVolumeClaim" => {
                fixed.extend((!before["volumeName"].is_null()).then_some("spec.volumeName"));
                refusals.extend(self.resized(before, after));
            }
            "Pod" if fixed_part_of_pod(before) != fixed_part_of_pod(after) => {
                refusals.push("spec cannot change, apart from images and tolerations".into());
            }
            "Service" => refusals.extend(service(before, after)),
            _ => {}
        }
        let changed = fixed
            .into_iter()
            .filter(|path| at(&old, path) != at(&new, path));
        refusals.extend(changed.map(|path| format!("{path} cannot change")));
        let filled = match kind {
            "Job" => Some("selector"),
            "PersistentVolumeClaim" => Some("volumeName"),
            _ => None,
        };
        if let Some(field) =
            filled.filter(|it| self.is_replaced && refusals.is_empty() && after[*it].is_null())
        {
            refusals.push(format!(
                "spec.{field} is set by the cluster, and Replace would clear it"
            ));
        }
        Answer {
            refusals,
            is_incomplete: false,
        }
    }

    /// The API server fills in `rollingUpdate`, and refuses it beside another strategy. An apply takes
    /// it out only if it was applied, or if a client-side patch says so.
    fn leftover_strategy(&self) -> Option<String> {
        let is_set = self.new["kind"] == "StatefulSet";
        let (field, other) = match is_set {
            true => ("updateStrategy", "OnDelete"),
            false => ("strategy", "Recreate"),
        };
        let (before, after) = (&self.old["spec"][field], &self.new["spec"][field]);
        let applied = before["rollingUpdate"].entries().len();
        let is_nulled = after.get("rollingUpdate").is_some();
        let stays = match is_set {
            true => applied == 0 && before["type"].is_null() && (self.is_server_side || !is_nulled),
            false => self.is_server_side && (applied == 0 || applied == 1 && is_nulled),
        };
        (stays && !self.is_replaced && before["type"] != other && after["type"] == other).then(|| {
            format!(
                "spec.{field}.rollingUpdate was filled in by the cluster and cannot stay beside {other}; \
                 Replace=true clears it"
            )
        })
    }

    fn resized(&self, before: &Value, after: &Value) -> Option<String> {
        let (from, to) = (requested(before)?, requested(after)?);
        let is_rigid = self
            .definition
            .is_some_and(|class| class["allowVolumeExpansion"] != true);
        match to < from {
            true => Some("spec.resources.requests.storage cannot shrink".into()),
            false => (to > from && is_rigid).then(|| {
                "spec.resources.requests.storage cannot grow, since its class lacks allowVolumeExpansion".into()
            }),
        }
    }

    fn custom(&self) -> Answer {
        let api = self.new["apiVersion"].text();
        let Some(version) = self.definition.and_then(|it| version_of(&it["spec"], api)) else {
            return Answer {
                refusals: Vec::new(),
                is_incomplete: true,
            };
        };
        let (schema, cel) = (&version["schema"]["openAPIV3Schema"], Cel::default());
        let (old, new) = (defaulted(schema, self.old), defaulted(schema, self.new));
        let faults = Faults::of(&new);
        cel.check(schema, &faults.root(), Some(&old));
        Answer {
            refusals: faults
                .messages()
                .iter()
                .map(|it| it.replace('`', ""))
                .collect(),
            is_incomplete: !cel.take_skipped().is_empty(),
        }
    }
}

fn at<'a>(object: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(object, |it, key| &it[key])
}

/// The size that a claim's `spec` asks for.
fn requested(spec: &Value) -> Option<f64> {
    Quantity::parse(&spec["resources"]["requests"]["storage"].scalar_text())
}

/// CloudNativePG's webhook lets no volume shrink (`validateStorageConfigurationChange`).
fn shrunk_database(old: &Value, new: &Value) -> Vec<String> {
    let size = |storage: &Value| {
        Quantity::parse(&storage["size"].scalar_text()).or(requested(&storage["pvcTemplate"]))
    };
    let shrinks = |field: &&str| {
        let sizes = size(&old["spec"][*field]).zip(size(&new["spec"][*field]));
        group(new) == "postgresql.cnpg.io" && sizes.is_some_and(|(from, to)| to < from)
    };
    let shrunk = ["storage", "walStorage"].into_iter().filter(shrinks);
    Vec::from_iter(shrunk.map(|field| format!("spec.{field}.size cannot shrink")))
}

/// The version that objects are stored in stays in `status.storedVersions`, which must all be listed.
fn stored_version(old: &Value, new: &Value) -> Option<String> {
    let mut versions = old["spec"]["versions"].items().iter();
    let name = versions.find(|it| it["storage"] == true)?["name"].text();
    let is_gone = new["spec"]["versions"].named(name).is_null();
    is_gone.then(|| format!("spec.versions loses {name}, in which its objects are stored"))
}

fn service(before: &Value, after: &Value) -> Option<String> {
    if before["type"] == "ExternalName" || after["type"] == "ExternalName" {
        return None;
    }
    let address = |spec: &Value| spec["clusterIP"].clone().or(&spec["clusterIPs"][0]);
    let (from, to) = (address(before), address(after));
    let is_exposed = matches!(after["type"].text(), "LoadBalancer" | "NodePort");
    let are_balanced = before["type"] == "LoadBalancer" && after["type"] == "LoadBalancer";
    // An address that is left out is kept, and so is `None`.
    if to.is_null() && from == "None" && is_exposed || !to.is_null() && from != to {
        return Some("spec.clusterIP cannot change".into());
    }
    (are_balanced && before["loadBalancerClass"] != after["loadBalancerClass"])
        .then(|| "spec.loadBalancerClass cannot change".into())
}

fn fixed_part_of_pod(spec: &Value) -> Value {
    let mut spec = spec.clone();
    for key in ["activeDeadlineSeconds", "schedulingGates", "tolerations"] {
        spec.remove(key);
    }
    for list in ["containers", "initContainers"] {
        for container in spec.entry(list).items_mut() {
            container.remove("image");
            container.remove("imagePullPolicy");
        }
    }
    spec
}

/// A built-in object or a part of one, in a form that two spellings of the same thing share: with
/// nothing empty, no default, and each quantity as a number.
pub fn stored(value: &Value) -> Value {
    stored_under("", value)
}

fn stored_under(parent: &str, value: &Value) -> Value {
    match &value.data {
        Data::List(items) => {
            Value::list(items.iter().map(|it| stored_under(parent, it))).non_empty()
        }
        Data::Map(_) if FREE_MAPS.contains(&parent) => value.clone().non_empty(),
        Data::Map(entries) => {
            let said = entries
                .iter()
                .filter(|(key, it)| !is_default(parent, value, key, it));
            let said = said.map(|(key, it)| (key, stored_under(key, it)));
            let map = Value::map(said.filter(|(_, it)| !it.is_null()).map(|(key, it)| {
                let is_amount = matches!(parent, "limits" | "requests");
                let amount = Quantity::parse(&it.scalar_text()).filter(|_| is_amount);
                (key, amount.map_or(it, |it| it.to_string().into()))
            }));
            // An empty volume source says which source it is.
            if parent == "emptyDir" {
                map
            } else {
                map.non_empty()
            }
        }
        _ => value.clone(),
    }
}

fn is_default(parent: &str, map: &Value, key: &str, value: &Value) -> bool {
    let text = value.scalar_text();
    match key {
        // No class is not the default class.
        "storageClassName" => false,
        "apiVersion" | "kind" | "status" if parent == "volumeClaimTemplates" => true,
        "imagePullPolicy" => {
            let (_, tag, digest) = Image::parts(map["image"].text());
            let is_latest = tag.map_or(digest.is_none(), |tag| tag == "latest");
            text == if is_latest { "Always" } else { "IfNotPresent" }
        }
        _ => *value == "" || DEFAULTS.contains(&(key, text.as_str())),
    }
}
