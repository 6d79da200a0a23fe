//! What runs and scales pods (`validation` in `pkg/apis/{apps,batch,autoscaling,scheduling}`).

use argosmith_argocd::Selector;
use argosmith_model::{Value, object};

use super::pod;
use super::shared::{amount, at_most_one, exactly_one, forbid, not_negative, require, text_or};
use crate::at::{At, Sort};

/// What Deployments, DaemonSets, StatefulSets and ReplicaSets share.
pub fn replicated(spec: &At<'_>, claims: &[Value]) {
    let selector = spec.key("selector");
    if selector.is_map() && Selector::new(&selector).is_ok_and(Selector::is_empty) {
        selector.refuse(
            "is empty",
            "give `matchLabels` some of the template's labels",
        );
    }
    selects_template(spec);
    let pod = template(spec, claims);
    let restart = pod.key("restartPolicy");
    if text_or(&restart, "Always") != "Always" {
        restart.refuse(
            "must be `Always`",
            "remove it, or use a Job for a pod that ends",
        );
    }
    forbid(
        &pod.key("activeDeadlineSeconds"),
        "for pods that are kept running",
    );
}

/// The `spec` of the pod template.
fn template<'a>(spec: &At<'a>, claims: &[Value]) -> At<'a> {
    let pod = spec.at("template.spec");
    if spec["template"].is_map() {
        require(&pod, "");
    }
    pod::mounts(&pod, claims);
    pod
}

fn selects_template(spec: &At<'_>) {
    let labels = &spec["template"]["metadata"]["labels"];
    let miss = |at: &At<'_>| {
        let message = format!(
            "{} does not match the labels of the pod template",
            at.named_value()
        );
        at.report(
            Sort::Invalid,
            message,
            "give the template that label, or correct the selector",
        );
    };
    for (key, wanted) in spec.at("selector.matchLabels").fields() {
        if labels.get(key).map(Value::text) != Some(wanted.text()) {
            miss(&wanted);
        }
    }
    for expression in spec.at("selector.matchExpressions").each() {
        let alone = object! { "matchExpressions": Value::list([expression.value]) };
        if Selector::new(&alone).is_ok_and(|it| !it.matches(labels)) {
            miss(&expression);
        }
    }
}

fn is_zero(count: &Value) -> bool {
    *count == 0 || *count == "0%"
}

pub fn deployment(spec: &At<'_>) {
    replicated(spec, &[]);
    let rolling = spec.at("strategy.rollingUpdate");
    if spec["strategy"]["type"] == "Recreate" {
        forbid(&rolling, "with the type `Recreate`");
    } else if is_zero(&rolling["maxSurge"]) && is_zero(&rolling["maxUnavailable"]) {
        rolling
            .key("maxUnavailable")
            .refuse("cannot be 0 while `maxSurge` is", "raise one of the two");
    }
    let deadline = spec["progressDeadlineSeconds"].as_i64().unwrap_or(600);
    if deadline <= spec["minReadySeconds"].as_i64().unwrap_or(0) {
        let at = spec.key("progressDeadlineSeconds");
        at.refuse(
            "must be more than `minReadySeconds`",
            "raise it; its default is 600",
        );
    }
    not_negative(&spec.key("revisionHistoryLimit"));
}

pub fn daemon_set(spec: &At<'_>) {
    replicated(spec, &[]);
    let rolling = spec.at("updateStrategy.rollingUpdate");
    let surges = !rolling["maxSurge"].is_null() && !is_zero(&rolling["maxSurge"]);
    if spec["updateStrategy"]["type"] != "OnDelete" && surges != is_zero(&rolling["maxUnavailable"])
    {
        let help = "set the other to 0; by default `maxUnavailable` is 1 and `maxSurge` is 0";
        rolling.refuse(
            "must have exactly one of `maxSurge` and `maxUnavailable` above 0",
            help,
        );
    }
    not_negative(&spec.key("revisionHistoryLimit"));
}

pub fn stateful_set(spec: &At<'_>) {
    replicated(spec, spec["volumeClaimTemplates"].items());
    if spec["updateStrategy"]["type"] == "OnDelete" {
        forbid(
            &spec.at("updateStrategy.rollingUpdate"),
            "with the type `OnDelete`",
        );
    }
}

pub fn job(spec: &At<'_>) {
    let restart = template(spec, &[]).key("restartPolicy");
    if spec["template"]["spec"].is_map() && text_or(&restart, "Always") == "Always" {
        restart.refuse(
            "must be `Never` or `OnFailure` in a Job",
            "set it to one of the two",
        );
    } else if spec["podFailurePolicy"].is_map() && *restart == "OnFailure" {
        restart.refuse("must be `Never` with a `podFailurePolicy`", "change it");
    }
    if spec["completionMode"] == "Indexed" {
        if spec["completions"].is_null() && !spec["parallelism"].is_null() {
            spec.key("completions").missing("for an indexed Job");
        }
    } else if !spec["backoffLimitPerIndex"].is_null() {
        spec.key("backoffLimitPerIndex")
            .refuse("needs `completionMode: Indexed`", "remove it");
    }
    for rule in spec.at("podFailurePolicy.rules").each() {
        exactly_one(&rule, &["onExitCodes", "onPodConditions"]);
    }
    if spec.object()["kind"] == "CronJob" {
        forbid(&spec.key("selector"), "in a CronJob");
        forbid(&spec.key("manualSelector"), "in a CronJob");
    } else {
        selects_template(spec);
        if spec["manualSelector"] == true {
            require(&spec.key("selector"), "with `manualSelector`");
        }
    }
}

pub fn cron_job(spec: &At<'_>, minor: u32) {
    if minor >= 29 && spec["schedule"].text().contains("TZ=") {
        spec.key("schedule")
            .refuse("has a time zone in it", "give the zone in `timeZone`");
    }
}

pub fn autoscaler(spec: &At<'_>, minor: u32) {
    let (least, most) = (spec.key("minReplicas"), spec.key("maxReplicas"));
    if *least == 0 && minor < 37 {
        least.refuse(
            "must be at least 1",
            "raise it; scaling to zero is behind a feature gate",
        );
    }
    if let Some(count) = least
        .as_i64()
        .filter(|least| most.as_i64().is_some_and(|most| most < *least))
    {
        most.refuse(
            format!("is below `minReplicas` ({count})"),
            "raise it, or lower `minReplicas`",
        );
    }
}

pub fn scaling(rules: &At<'_>) {
    if rules["policies"].is_list() {
        require(&rules.key("policies"), "");
    }
}

pub fn metric(at: &At<'_>) {
    let sources = [
        "resource",
        "containerResource",
        "pods",
        "object",
        "external",
    ];
    let kind = at["type"].text();
    let Some(name) = sources.into_iter().find(|it| it.eq_ignore_ascii_case(kind)) else {
        return;
    };
    require(&at.key(name), &format!("with the type `{kind}`"));
    at_most_one(at, &sources);
    let target = at.key(name).key("target");
    if !target.is_map() {
        return;
    }
    for value in [target.key("value"), target.key("averageValue")] {
        if amount(&value).is_some_and(|it| it <= 0.0) {
            value.refuse("must be more than 0", "raise it");
        }
    }
    match name {
        "pods" => require(&target.key("averageValue"), "for a metric of pods"),
        "object" if target["averageValue"].is_null() => {
            require(&target.key("value"), "without `averageValue`")
        }
        "object" => {}
        "external" => exactly_one(&target, &["value", "averageValue"]),
        _ => exactly_one(&target, &["averageUtilization", "averageValue"]),
    }
}

pub fn priority(at: &At<'_>) {
    let name = at.at("metadata.name");
    if matches!(
        name.text(),
        "system-node-critical" | "system-cluster-critical"
    ) {
        return;
    }
    if name.text().starts_with("system-") {
        name.refuse("starts with `system-`, which is reserved", "rename it");
    }
    if at["value"].as_i64().is_some_and(|it| it > 1_000_000_000) {
        at.key("value")
            .refuse("must be at most 1000000000", "lower it");
    }
}
