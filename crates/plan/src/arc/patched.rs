//! Checks final values as strictly as the typed fields are checked, so that a patch hides nothing.

use argosmith_model::arc::{RunnerGroup, RunnerLabel};
use argosmith_model::{
    Checked, GitHubUrl, Image, LabelKey, LabelValue, Name, ObjectName, Origin, Owner, Url, Value,
};

use super::fields::{self, Fault, Mismatch};
use super::{Controller, Pool, Release, containers};
use crate::Plan;

pub(super) fn pool(plan: &mut Plan, pool: &Pool) {
    let (owner, values, typed) = (&pool.placed.owner, &pool.values, &pool.placed.workload);
    let mode = &values["containerMode"]["type"];
    if *mode == "kubernetes-novolume" && pool.version < Release(0, 13, 0) {
        let message = format!(
            "Kubernetes mode without a work volume needs ARC 0.13.0; {} would ignore it, and container jobs would fail",
            pool.version
        );
        plan.problem(
            "arc-too-old",
            owner,
            mode.origin,
            message,
            "add `work = ephemeral_claim!(size = \"10Gi\")`, or upgrade ARC",
        );
    }
    let ca = &values["githubServerTLS"]["certificateFrom"]["configMapKeyRef"];
    let proxies = ["http", "https"]
        .iter()
        .flat_map(|scheme| values["proxy"][*scheme].entries())
        .map(|(_, text)| text);
    let namespace = typed.namespace.value();
    let names = [
        &namespace,
        &values["githubConfigSecret"],
        &pool.pod()["serviceAccountName"],
        &ca["name"],
        &ca["key"],
    ];
    unquoted(plan, owner, names.into_iter().chain(proxies));
    if !pool.is_patched() && !typed.labels.is_set() {
        return;
    }
    let in_job = fields::check(&pool.job_pod, "PodTemplate", pool.version)
        .into_iter()
        .filter(|found| found.path != "spec.containers");
    for mismatch in fields::check(values, "PoolValues", pool.version)
        .into_iter()
        .chain(in_job)
    {
        report(plan, owner, pool.version, mismatch, typed.patch.origin());
    }
    for (key, was_set) in [
        ("githubConfigUrl", typed.github.is_set()),
        ("githubConfigSecret", typed.credentials.is_set()),
    ] {
        if was_set && (values[key].is_null() || values[key] == "" && key == "githubConfigSecret") {
            let removed = Mismatch {
                path: key.into(),
                origin: values[key].origin,
                fault: Fault::Missing,
            };
            report(plan, owner, pool.version, removed, typed.patch.origin());
        }
    }
    let mut validate = |text: Option<&str>, origin, check: fn(&str) -> Checked| {
        if let Some(Err(invalid)) = text.map(check) {
            plan.problem(
                "invalid-value",
                owner,
                origin,
                invalid.message,
                invalid.help,
            );
        }
    };
    let mut texts = vec![
        (&values["githubConfigUrl"], GitHubUrl::CHECK),
        (&values["runnerGroup"], RunnerGroup::CHECK),
        (&values["proxy"]["http"]["url"], Url::CHECK),
        (&values["proxy"]["https"]["url"], Url::CHECK),
        (&pool.pod()["serviceAccountName"], ObjectName::CHECK),
    ];
    texts.extend(
        values["scaleSetLabels"]
            .items()
            .iter()
            .map(|label| (label, RunnerLabel::CHECK)),
    );
    texts.extend(
        pool.pod()["volumes"]
            .items()
            .iter()
            .map(|volume| (&volume["name"], Name::CHECK)),
    );
    texts.extend(
        containers(pool.pod())
            .flat_map(|one| [(&one["name"], Name::CHECK), (&one["image"], Image::CHECK)]),
    );
    // The chart takes an empty group or account for none.
    let is_blank = |text: &Value| {
        *text == ""
            && [&values["runnerGroup"], &pool.pod()["serviceAccountName"]]
                .iter()
                .any(|key| std::ptr::eq(*key, text))
    };
    for (text, check) in texts.into_iter().filter(|(text, _)| !is_blank(text)) {
        validate(text.as_str(), text.origin, check);
    }
    for (key, value) in values["template"]["metadata"]["labels"]
        .entries()
        .iter()
        .chain(pool.pod()["nodeSelector"].entries())
    {
        let is_typed = typed
            .pod_labels
            .entry(key)
            .or(typed.node_selector.entry(key))
            .is_some();
        validate((!is_typed).then_some(key), value.origin, LabelKey::CHECK);
        validate(value.as_str(), value.origin, LabelValue::CHECK);
    }
}

/// Refuses names that the charts print without quotes, if YAML would read them as something else.
fn unquoted<'a>(plan: &mut Plan, owner: &Owner, texts: impl Iterator<Item = &'a Value>) {
    // A name that is invalid anyway has its own message.
    let is_word = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.:/".contains(c))
    };
    for text in texts.filter(|text| is_word(text.text())) {
        if let Err(invalid) = RunnerGroup::CHECK(text.text()) {
            plan.problem(
                "invalid-value",
                owner,
                text.origin,
                invalid.message,
                invalid.help,
            );
        }
    }
}

pub(super) fn controller(plan: &mut Plan, controller: &Controller) {
    let names = [
        &controller.namespace,
        &controller.values["serviceAccount"]["name"],
        &controller.values["flags"]["watchSingleNamespace"],
    ];
    unquoted(plan, &controller.cluster.owner, names.into_iter());
    for mismatch in fields::check(&controller.values, "ControllerValues", controller.version) {
        report(
            plan,
            &controller.cluster.owner,
            controller.version,
            mismatch,
            controller.arc.patch.origin(),
        );
    }
}

fn report(
    plan: &mut Plan,
    owner: &Owner,
    version: Release,
    Mismatch {
        path,
        origin,
        fault,
    }: Mismatch,
    patch: Origin,
) {
    let (rule, message, help) = match fault {
        // A later release may well have fields that the table lacks.
        Fault::Unknown(None) if version.is_unknown() => return,
        Fault::Unknown(None) if version >= Release::KNOWN_IN_PART => (
            "unknown-arc-version",
            format!("not every value of ARC {version} is known, so `{path}` may have no effect"),
            "look it up in the chart's values.yaml, and allow this if it is there".into(),
        ),
        Fault::Unknown(similar) => (
            "unknown-arc-field",
            format!(
                "nothing reads `{path}`, so the sync would succeed and this would have no effect"
            ),
            match similar {
                Some(similar) => format!("did you mean `{similar}`?"),
                None => misplaced(&path).unwrap_or_else(|| {
                    "remove it, or put it under the key that it belongs to".into()
                }),
            },
        ),
        Fault::Missing => (
            "mistyped-arc-field",
            format!("`{path}` is missing, so the chart or the cluster would refuse this"),
            "add it".into(),
        ),
        Fault::Type { expected, found } => (
            "mistyped-arc-field",
            format!("`{path}` is {found}, so the chart or the cluster would refuse or drop it"),
            format!("make it {expected}"),
        ),
        Fault::Since(since) => (
            "arc-too-old",
            format!(
                "`{path}` needs ARC {since}; the cluster's {version} would ignore it without a word"
            ),
            "remove this, or upgrade ARC".into(),
        ),
    };
    plan.problem(rule, owner, origin.or(patch), message, help);
}

/// Where a key belongs that is spelt right but is at the wrong level.
fn misplaced(path: &str) -> Option<String> {
    let key = path.rsplit('.').next()?;
    let homes = [
        ("PoolValues", "at the top of a pool's `values`"),
        ("PodSpec", "under the pod's `spec`"),
        ("Container", "in one of the pod's `containers`"),
        ("SecurityContext", "in a container's `securityContext`"),
        ("PodSecurityContext", "in the pod's `securityContext`"),
        ("ControllerFlags", "under the controller's `flags`"),
    ];
    let (_, home) = homes
        .iter()
        .find(|(shape, _)| fields::of(shape).iter().any(|field| field.name == key))?;
    Some(format!("`{key}` belongs {home}"))
}
