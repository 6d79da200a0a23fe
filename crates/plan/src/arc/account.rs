//! The service accounts of a pool's runners and jobs, and their identity in a cloud.
//!
//! A pool that has the chart's account keeps it. ARC releases that one only when the pool is
//! deleted, so to swap it for another would replace the pool.

use argosmith_model::arc::{Identity, RunnerPool};
use argosmith_model::{Value, object};

const RBAC: &str = "rbac.authorization.k8s.io";

/// The identity of the runner's pod, which has none if no job runs in it.
pub(super) fn runner_identity(pool: &RunnerPool) -> Option<&Identity> {
    let mode = pool.kubernetes.get();
    let runs_jobs = mode.is_none_or(|mode| !mode.require_job_container.is(true));
    pool.identity.get().filter(|_| runs_jobs)
}

fn annotations(identity: &Identity) -> Value {
    match identity {
        Identity::Aws(aws) => object! { "eks.amazonaws.com/role-arn": &aws.role_arn },
        Identity::Gcp(gcp) => object! { "iam.gke.io/gcp-service-account": &gcp.service_account },
        Identity::Azure(azure) => object! {
            "azure.workload.identity/client-id": &azure.client_id,
            "azure.workload.identity/tenant-id": &azure.tenant_id,
        },
    }
}

/// The pool's `pod_labels`, with the one without which AKS leaves a pod alone.
pub(super) fn pod_labels(pool: &RunnerPool, identity: Option<&Identity>) -> Value {
    let mut labels = pool.pod_labels.value().non_empty();
    if let Some(Identity::Azure(_)) = identity {
        labels.set("azure.workload.identity/use", "true");
    }
    labels
}

/// The entry of the chart's `resourceMeta` that gives its own account the identity.
pub(super) fn chart_metadata(pool: &RunnerPool) -> Option<(&'static str, Value)> {
    let identity = runner_identity(pool).filter(|_| !pool.service_account.is_set())?;
    let key = match pool.kubernetes.is_set() {
        true => "kubernetesModeServiceAccount",
        false => "noPermissionServiceAccount",
    };
    Some((key, object! { "annotations": annotations(identity) }))
}

/// The account of a job's pod, or null for the namespace's default. It must not be the runner's,
/// which can create pods and read Secrets.
pub(super) fn of_job(pool: &RunnerPool) -> Value {
    let own = (pool.identity.is_set()).then(|| format!("{}-job", pool.name.text()));
    let mode = pool.kubernetes.get();
    Value::from(mode.map(|mode| mode.job_service_account.value().or(own)))
}

/// The accounts and the rights that the chart does not make.
pub(super) fn objects(pool: &RunnerPool) -> Vec<Value> {
    let mut objects = Vec::new();
    if let Some(identity) = pool.identity.get() {
        let (runner, job) = (pool.service_account.value(), of_job(pool));
        let runner = (runner != job).then_some((runner, runner_identity(pool)));
        for (name, identity) in runner.into_iter().chain([(job, Some(identity))]) {
            let metadata = object! { "name": &name, "namespace": &pool.namespace, "annotations": identity.map(annotations) };
            let account =
                object! { "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata };
            objects.extend((!name.is_null()).then_some(account));
        }
    }
    let mode = pool.kubernetes.get();
    if pool.service_account.is_set() && mode.is_some_and(|mode| !mode.chart_only.is(false)) {
        let name = format!("{}-container-hooks", pool.name.text());
        objects.extend(grant(
            pool,
            &name,
            &pool.service_account.value(),
            hook_rules(),
        ));
    }
    objects
}

/// The `requiredPermissions` of the container hooks, which they check before each job.
fn hook_rules() -> Vec<Value> {
    let manage = ["get", "list", "create", "delete"];
    let rules: [(_, _, &[&str]); 5] = [
        ("", "pods", &manage),
        ("", "pods/exec", &["get", "create"]),
        ("", "pods/log", &["get", "list", "watch"]),
        ("batch", "jobs", &manage),
        ("", "secrets", &manage),
    ];
    let rule = |(group, resource, verbs): (&str, &str, &[&str])| {
        object! { "apiGroups": [group], "resources": [resource], "verbs": verbs.to_vec() }
    };
    rules.map(rule).into()
}

/// A Role in the pool's namespace, and its binding to an account there.
pub(super) fn grant(
    pool: &RunnerPool,
    name: &str,
    account: &Value,
    rules: Vec<Value>,
) -> [Value; 2] {
    let api = format!("{RBAC}/v1");
    let metadata = object! { "name": name, "namespace": &pool.namespace };
    [
        object! { "apiVersion": &api, "kind": "Role", "metadata": &metadata, "rules": rules },
        object! {
            "apiVersion": api,
            "kind": "RoleBinding",
            "metadata": metadata,
            "roleRef": object! { "apiGroup": RBAC, "kind": "Role", "name": name },
            "subjects": [object! { "kind": "ServiceAccount", "name": account, "namespace": &pool.namespace }],
        },
    ]
}
