//! Merges that change one object, each with its verdict. `tests/e2e` has Argo CD make them all.

use argosmith::prelude::*;
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::Action::{self, Delete, Leave, Refuse, Replace, Update};
use argosmith_tests::ci;

/// One app, in the namespace of its name, for which `NAME` stands in its objects.
pub struct Merge {
    pub name: &'static str,
    /// Its objects before and after. It is about the first.
    pub objects: [Vec<String>; 2],
    pub verdict: &'static str,
    pub action: Action,
    pub restarts: bool,
    pub sync: SyncPolicy,
}

const PODS: &str = "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, \
    spec: {containers: [{name: web, image: 'web:1', resources: {limits: {cpu: '1'}}}]}}";

pub fn object(api: &str, kind: &str, name: &str, rest: &str) -> String {
    format!("{{apiVersion: {api}, kind: {kind}, metadata: {{name: {name}}}, {rest}}}")
}

pub fn annotated(object: &str, annotation: &str) -> String {
    let annotations = format!("metadata: {{annotations: {{{annotation}}}, ");
    object.replacen("metadata: {", &annotations, 1)
}

fn with(object: &str, options: &str) -> String {
    let annotation = format!("argocd.argoproj.io/sync-options: '{options}'");
    annotated(object, &annotation)
}

pub fn deployment() -> String {
    let spec = format!("spec: {{replicas: 1, {PODS}}}");
    object("apps/v1", "Deployment", "web", &spec)
}

fn claim_spec() -> &'static str {
    "spec: {accessModes: [ReadWriteOnce], storageClassName: NAME, resources: {requests: {storage: 2Gi}}}"
}

fn class(expands: bool) -> String {
    let rest = format!("provisioner: a.example/disk, allowVolumeExpansion: {expands}");
    object("storage.k8s.io/v1", "StorageClass", "NAME", &rest)
}

pub fn definition() -> String {
    let zone = "{type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}";
    let schema = format!(
        "schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {{type: object, \
         properties: {{size: {{type: integer}}, zone: {zone}}}}}}}}}}}"
    );
    let spec = format!(
        "spec: {{group: NAME.example, scope: Namespaced, names: {{kind: Disk, plural: disks}}, \
         versions: [{{name: v1, served: true, storage: true, {schema}}}, \
         {{name: v1beta1, served: true, storage: false, {schema}}}]}}"
    );
    let (api, name) = ("apiextensions.k8s.io/v1", "disks.NAME.example");
    object(api, "CustomResourceDefinition", name, &spec)
}

pub fn disk() -> String {
    let spec = "spec: {size: 1, zone: a}";
    object("NAME.example/v1", "Disk", "data", spec)
}

impl Merge {
    fn of(name: &'static str, objects: &[&str]) -> Merge {
        let objects = Vec::from_iter(objects.iter().map(|it| (*it).to_owned()));
        Merge {
            name,
            objects: [objects.clone(), objects],
            verdict: "updated",
            action: Update,
            restarts: false,
            sync: sync!(),
        }
    }

    fn edit(mut self, from: &str, to: &str) -> Merge {
        let first = &mut self.objects[1][0];
        assert!(first.contains(from), "{}", self.name);
        *first = first.replace(from, to);
        self
    }

    fn dropped(mut self) -> Merge {
        self.objects[1].remove(0);
        self
    }

    fn sync(self, sync: SyncPolicy) -> Merge {
        Merge { sync, ..self }
    }

    fn restarts(mut self) -> Merge {
        self.restarts = true;
        self
    }

    fn is(mut self, verdict: &'static str, action: Action) -> Merge {
        (self.verdict, self.action) = (verdict, action);
        self
    }

    /// The app, which reads the folder of its name.
    pub fn app(&self, is_chart: bool) -> App {
        let (name, sync) = (self.name, self.sync.clone());
        let app = app!(name, clusters = [ci()], namespace = name, sync);
        match is_chart {
            true => app!(source = helm!(path = name), ..app),
            false => app!(source = directory!(path = name), ..app),
        }
    }

    /// That folder, before (0) or after (1).
    pub fn files(&self, version: usize, is_chart: bool) -> Tree {
        // Argo CD does not sync an app to nothing.
        let rest = [object("v1", "ConfigMap", "rest", "")];
        let (name, text) = (self.name, [&self.objects[version][..], &rest].concat());
        let text = text.join("\n---\n").replace("NAME", name);
        let chart = format!("{{apiVersion: v2, name: {name}, version: 1.0.0}}");
        match is_chart {
            true => Tree::from([
                (format!("{name}/Chart.yaml"), chart),
                (format!("{name}/templates/all.yaml"), text),
            ]),
            false => Tree::from([(format!("{name}/all.yaml"), text)]),
        }
    }
}

pub fn merges() -> Vec<Merge> {
    [workloads(), storage(), others(), removals()]
        .into_iter()
        .flatten()
        .collect()
}

fn workloads() -> Vec<Merge> {
    let web = deployment();
    let relabelled = |name, object: &str| Merge::of(name, &[object]).edit("app: web", "app: www");
    let pod = "{spec: {restartPolicy: Never, containers: [{name: job, image: 'job:1'}]}}";
    let spec = format!("spec: {{backoffLimit: 1, template: {pod}}}");
    let job = object("batch/v1", "Job", "job", &spec);
    let upgraded = |name, object: &str| Merge::of(name, &[object]).edit("job:1", "job:2");
    let recreating = |name, object: &str| {
        Merge::of(name, &[object]).edit("replicas: 1", "replicas: 1, strategy: {type: Recreate}")
    };
    let server_side = || sync!(server_side_apply = true);
    vec![
        recreating("strategy", &web),
        (recreating("strategy-server-side", &web).sync(server_side())).is("change-refused", Refuse),
        recreating("strategy-replace", &with(&web, "Replace=true")).sync(server_side()),
        relabelled("selector", &web).is("change-refused", Refuse),
        relabelled("selector-replace", &with(&web, "Replace=true")).is("change-refused", Refuse),
        (relabelled("selector-force", &with(&web, "Force=true")).restarts())
            .is("object-recreated", Replace),
        (Merge::of("image", &[&web]).edit("web:1", "web:2")).restarts(),
        Merge::of("replicas", &[&web]).edit("replicas: 1", "replicas: 2"),
        (Merge::of("spelling", &[&web]).edit("cpu: '1'", "cpu: 1000m"))
            .edit("replicas: 1", "replicas: 2"),
        upgraded("job", &job).is("change-refused", Refuse),
        upgraded("job-force", &with(&job, "Replace=true,Force=true")).is("updated", Replace),
        Merge::of("job-limit", &[&job]).edit("backoffLimit: 1", "backoffLimit: 2"),
    ]
}

fn storage() -> Vec<Merge> {
    let claim = object("v1", "PersistentVolumeClaim", "data", claim_spec());
    let claims = format!("[{{metadata: {{name: data}}, {}}}]", claim_spec());
    let spec = format!("spec: {{serviceName: db, volumeClaimTemplates: {claims}, {PODS}}}");
    let set = object("apps/v1", "StatefulSet", "db", &spec);
    let (elastic, rigid, refused) = (class(true), class(false), "volume-change-refused");
    let manual = "serviceName: db, updateStrategy: {type: OnDelete}";
    let gone = |name, object: &str| Merge::of(name, &[object, &elastic]).dropped();
    vec![
        gone("claim", &claim).is("objects-deleted", Delete),
        gone("set", &set).is("objects-deleted", Delete),
        (Merge::of("set-strategy", &[&set, &elastic]).edit("serviceName: db", manual))
            .is(refused, Refuse),
        (Merge::of("set-claims", &[&set, &elastic]).edit("2Gi", "3Gi")).is(refused, Refuse),
        (Merge::of("set-image", &[&set, &elastic]).edit("web:1", "web:2"))
            .edit("2Gi", "2048Mi")
            .restarts(),
        (Merge::of("shrunk", &[&claim, &elastic]).edit("2Gi", "1Gi")).is(refused, Refuse),
        Merge::of("grown", &[&claim, &elastic]).edit("2Gi", "3Gi"),
        (Merge::of("grown-rigid", &[&claim, &rigid]).edit("2Gi", "3Gi")).is(refused, Refuse),
        (Merge::of("claim-class", &[&claim, &elastic]).edit("NAME", "gp2")).is(refused, Refuse),
        (Merge::of("provisioner", &[&rigid]).edit("/disk", "/ssd")).is("change-refused", Refuse),
        Merge::of("expansion", &[&rigid]).edit("false", "true"),
    ]
}

fn others() -> Vec<Merge> {
    let service = |spec: &str| {
        let spec = format!("spec: {{{spec}, ports: [{{port: 80}}]}}");
        object("v1", "Service", "web", &spec)
    };
    let (inner, balancer) = (service("type: ClusterIP"), service("type: LoadBalancer"));
    let role = "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}";
    let binding = object("rbac.authorization.k8s.io/v1", "RoleBinding", "web", role);
    let rebound = |name| Merge::of(name, &[&binding]).edit("view", "edit");
    let map = |name, immutable: bool| {
        let rest = format!("immutable: {immutable}, data: {{a: one}}");
        Merge::of(name, &[&object("v1", "ConfigMap", "map", &rest)]).edit("one", "two")
    };
    let (crd, disk, refused) = (definition(), disk(), "change-refused");
    vec![
        (Merge::of("headless", &[&inner]).edit("type: ClusterIP", "clusterIP: None"))
            .is(refused, Refuse),
        Merge::of("port", &[&inner]).edit("80", "81"),
        (Merge::of("unbalanced", &[&balancer]).edit("LoadBalancer", "ClusterIP"))
            .is("load-balancer-deleted", Update),
        (Merge::of("balancer-force", &[&balancer]).edit("80", "81"))
            .edit(
                "{name: web",
                "{annotations: {argocd.argoproj.io/sync-options: 'Replace=true,Force=true'}, name: web",
            )
            .is("objects-replaced", Replace),
        rebound("role").is("object-recreated", Replace),
        (rebound("role-server-side").sync(sync!(server_side_apply = true))).is("object-recreated", Replace),
        map("immutable", true).is(refused, Refuse),
        map("mutable", false),
        (Merge::of("zone", &[&disk, &crd]).edit("zone: a", "zone: b")).is(refused, Refuse),
        Merge::of("size", &[&disk, &crd]).edit("size: 1", "size: 2"),
        (Merge::of("stored-version", &[&crd]).edit("name: v1,", "name: v2,"))
            .is("crd-change-refused", Refuse),
        Merge::of("other-version", &[&crd]).edit("v1beta1", "v2"),
    ]
}

fn removals() -> Vec<Merge> {
    let secret = object("v1", "Secret", "login", "");
    let gone = |name, objects: &[&str]| Merge::of(name, objects).dropped();
    let account = object("v1", "ServiceAccount", "robot", "");
    let user = deployment().replace("containers:", "serviceAccountName: robot, containers:");
    let kept = annotated(&secret, "helm.sh/resource-policy: keep");
    let mark = "argocd.argoproj.io/tracking-id: \
        'NAME:apiextensions.k8s.io/CustomResourceDefinition:NAME/disks.NAME.example'";
    let deleted = "objects-deleted";
    let balancer = "spec: {type: LoadBalancer, ports: [{port: 80}]}";
    let balancer = object("v1", "Service", "web", balancer);
    vec![
        gone("namespace", &[&object("v1", "Namespace", "spare", "")]).is(deleted, Delete),
        gone("balancer", &[&balancer]).is(deleted, Delete),
        gone("resource", &[&disk(), &definition()]).is(deleted, Delete),
        gone("secret", &[&secret]).is(deleted, Delete),
        // These two speak only of the Application's own deletion.
        gone("policy", &[&kept]).is(deleted, Delete),
        gone("undeleted", &[&with(&secret, "Delete=false")]).is(deleted, Delete),
        gone("unpruned", &[&with(&secret, "Prune=false")]).is("left-running", Leave),
        (gone("no-prune", &[&secret]).sync(sync!(prune = false))).is("left-running", Leave),
        gone("crd", &[&definition()]).is("crd-dropped", Leave),
        gone("crd-tracked", &[&annotated(&definition(), mark)]).is(deleted, Delete),
        gone("account", &[&account, &user]).is("object-in-use", Delete),
        gone("spare-account", &[&account, &deployment()]).is("updated", Delete),
    ]
}
