//! Finds the Secrets that pools and controllers use, in their final values, so patches count too.

use argosmith_model::review::containers;
use argosmith_model::{Owner, Str, Value};

use super::services::mirror;
use super::{Controller, Pool};
use crate::Plan;

/// A declaration that uses Secrets in one namespace.
struct User<'a> {
    plan: &'a mut Plan,
    owner: &'a Owner,
    cluster: &'a Str,
    namespace: Value,
}

pub(super) fn of_pool(plan: &mut Plan, pool: &Pool) {
    let (placed, values) = (&pool.placed, &pool.values);
    let controller = plan
        .arc
        .controllers
        .get(&placed.cluster.name)
        .map(|controller| controller.namespace.clone());
    let namespace = pool.namespace();
    let mut user = User {
        plan,
        owner: &placed.owner,
        cluster: &placed.cluster.name,
        namespace,
    };
    // With a vault, these names are of its entries.
    if values["keyVault"].is_null() {
        let name = &values["githubConfigSecret"];
        if let Some(used) = user
            .plan
            .use_secret(user.owner, user.cluster, &user.namespace, name)
        {
            used.signs_in_to_github.get_or_insert(name.origin);
        }
        for scheme in ["http", "https"] {
            user.uses(
                &values["proxy"][scheme]["credentialSecretRef"],
                &["username", "password"],
            );
        }
    }
    user.pod(pool.pod());
    user.pod(&pool.job_pod["spec"]);
    if let Some(namespace) = controller {
        User { namespace, ..user }.pod(&values["listenerTemplate"]["spec"]);
    }
}

pub(super) fn of_controller(plan: &mut Plan, controller: &Controller) {
    let cluster = &controller.cluster;
    let mut user = User {
        plan,
        owner: &cluster.owner,
        cluster: &cluster.name,
        namespace: controller.namespace.clone(),
    };
    if !controller.arc.external.is(false) {
        // The chart takes the fields of its pod and of its container at the top level.
        user.pod(&controller.values);
        user.container(&controller.values);
    }
    user.pod(&mirror::pod(controller).unwrap_or_default());
}

impl User<'_> {
    fn uses(&mut self, name: &Value, keys: &[&str]) {
        if let Some(used) = self
            .plan
            .use_secret(self.owner, self.cluster, &self.namespace, name)
        {
            keys.iter().for_each(|key| used.need(key, name.origin));
        }
    }

    fn pod(&mut self, spec: &Value) {
        for reference in spec["imagePullSecrets"].items() {
            self.uses(&reference["name"], &[".dockerconfigjson"]);
        }
        for source in spec["volumes"]
            .items()
            .iter()
            .map(|volume| &volume["secret"])
            .filter(is_required)
        {
            self.uses(&source["secretName"], &[]);
        }
        containers(spec).for_each(|container| self.container(container));
    }

    fn container(&mut self, container: &Value) {
        let keys = container["env"]
            .items()
            .iter()
            .map(|variable| &variable["valueFrom"]["secretKeyRef"]);
        for reference in keys.filter(is_required) {
            let (name, key) = (&reference["name"], &reference["key"]);
            if let (Some(used), Some(text)) = (
                self.plan
                    .use_secret(self.owner, self.cluster, &self.namespace, name),
                key.as_str(),
            ) {
                used.need(text, key.origin.or(name.origin));
            }
        }
        for reference in container["envFrom"]
            .items()
            .iter()
            .map(|source| &source["secretRef"])
            .filter(is_required)
        {
            self.uses(&reference["name"], &[]);
        }
    }
}

fn is_required(reference: &&Value) -> bool {
    reference["optional"] != true
}
