//! Who a pool's containers run as, and what they may do.

use argosmith_model::arc::{PodSecurity, RunnerPool, SecurityContext};
use argosmith_model::{Image, Origin, Value, object};

use super::{container, placement};

/// The user of GitHub's runner image, who alone may use `sudo` there.
pub(super) const RUNNER_USER: i64 = 1001;
/// The group `docker` of that image, of which that user is a member.
pub(super) const DOCKER_GROUP: i64 = 123;

/// Whether it is GitHub's own runner image, from any registry, so that its contents are known.
pub fn is_githubs_image(image: &str) -> bool {
    Image::parts(image).0.ends_with("/actions/actions-runner")
}

/// Where the pool asks for the restricted level, if it does.
fn restricted(pool: &RunnerPool) -> Option<Origin> {
    (pool.pod_security.get() == Some(&PodSecurity::Restricted)).then(|| pool.pod_security.origin())
}

fn fill(context: &mut Value, key: &str, default: Value) {
    if context[key].is_null() {
        context.set(key, default);
    }
}

/// The pod's context as written, with what the pool's level demands.
pub(super) fn of_pod(pool: &RunnerPool) -> Value {
    let mut context = Value::from(pool.pod_security_context.get().map(|given| {
        object! {
            "runAsUser": &given.run_as_user,
            "runAsGroup": &given.run_as_group,
            "runAsNonRoot": &given.run_as_non_root,
            "fsGroup": &given.fs_group,
            "supplementalGroups": &given.supplemental_groups,
            "seccompProfile": object! { "type": &given.seccomp }.non_empty(),
        }
    }));
    if let Some(origin) = restricted(pool) {
        fill(&mut context, "runAsNonRoot", Value::from(true).at(origin));
        let seccomp = (!placement::is_windows(pool)).then(|| object! { "type": "RuntimeDefault" });
        fill(&mut context, "seccompProfile", seccomp.into());
    }
    context.non_empty()
}

/// A container's context as written, with what the pool's level demands.
pub(super) fn of_container(pool: &RunnerPool, given: Option<&SecurityContext>) -> Value {
    let mut context = Value::from(given.map(container::security_context));
    if let Some(origin) = restricted(pool).filter(|_| !placement::is_windows(pool)) {
        if context["privileged"] != true {
            let never = Value::from(false).at(origin);
            fill(&mut context, "allowPrivilegeEscalation", never);
        }
        fill(context.entry("capabilities"), "drop", ["ALL"].into());
    }
    context
}

/// The runner's context. The image's user is a name, which the kubelet cannot tell from root.
pub(super) fn of_runner(pool: &RunnerPool, pod: &Value) -> Value {
    let mut context = of_container(pool, pool.security_context.get());
    if effective(&context, pod, "runAsNonRoot") == &Value::from(true)
        && pod["runAsUser"].is_null()
        && is_githubs_image(pool.image.text())
    {
        fill(&mut context, "runAsUser", RUNNER_USER.into());
    }
    context
}

/// The setting that holds for a container: its own, or else its pod's.
pub fn effective<'a>(container: &'a Value, pod: &'a Value, key: &str) -> &'a Value {
    container.get(key).unwrap_or(&pod[key])
}

/// A container's context without the powers that it grants, for other containers to take over.
pub(super) fn restrictions(context: &Value) -> Value {
    let mut context = context.clone();
    context.remove("privileged");
    let mut capabilities = context.remove("capabilities").unwrap_or_default();
    capabilities.remove("add");
    context.set("capabilities", capabilities.non_empty());
    context.non_empty()
}

/// Whether the runner can become root, and then change the image's files.
pub(super) fn can_sudo(runner: &Value, pod: &Value) -> bool {
    let user = effective(runner, pod, "runAsUser").as_i64();
    user.is_none_or(|user| user == RUNNER_USER || user == 0)
        && runner["allowPrivilegeEscalation"] != false
        && runner["readOnlyRootFilesystem"] != true
        && runner["capabilities"]["drop"].is_null()
}
