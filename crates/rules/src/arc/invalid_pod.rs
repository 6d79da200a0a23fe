use std::collections::HashSet;

use argosmith_model::review::containers;
use argosmith_model::{Origin, Value, nearest};
use argosmith_plan::Plan;
use argosmith_plan::arc::{Pool, WORK, amount};

use crate::Report;

rule! {
    /// Kubernetes would refuse a runner's or a job's pod.
    ///
    /// The scale set syncs all the same, since its pods are made later, and then every runner fails. The
    /// causes: a mount without its volume, a name or a mount path used twice, a request above its limit, a
    /// variable or a volume with two sources, and a privileged container that may not escalate.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", mounts = [("/tools", "tools")], ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", volumes = [("tools", empty_dir!())], mounts = [("/tools", "tools")], ..standard())
    /// ```
    name = "invalid-pod",
    level = Error,
    yields_to = ["missing-field"],
    plain = true,
    check = check,
}

type Refuse<'a> = dyn FnMut(Origin, String, String) + 'a;

fn check(plan: &Plan, report: &mut Report<'_>) {
    for pool in &plan.arc.pools {
        let mut refuse = |origin, cause, help| {
            report.add(
                &pool.placed.owner,
                origin,
                format!("{cause}, so Kubernetes would refuse every pod"),
                help,
            )
        };
        pod(pool.pod(), &chart_volumes(pool), &mut refuse);
        pod(&pool.job_pod["spec"], &["work"], &mut refuse);
        let deadline = &pool.pod()["activeDeadlineSeconds"];
        if deadline
            .as_i64()
            .is_some_and(|it| !(1..=i32::MAX.into()).contains(&it))
        {
            let help = "give it a second or more, and less than 68 years";
            refuse(
                deadline.origin,
                "this deadline is out of range".into(),
                help.into(),
            );
        }
        let mounts = &pool.runner()["volumeMounts"];
        for (volume, path) in [("work", WORK), ("dind-sock", "/var/run")] {
            for mount in mounts.items().iter().filter(|it| it["mountPath"] == path) {
                if chart_volumes(pool).contains(&volume) && mounts.named(volume).is_null() {
                    let cause = format!("the chart mounts `{volume}` at `{path}` too");
                    refuse(mount["mountPath"].origin, cause, "use another path".into());
                }
            }
        }
    }
}

/// The volumes that the chart adds.
fn chart_volumes(pool: &Pool) -> Vec<&'static str> {
    let of_mode: &[&str] = match pool.mode() {
        "dind" => &["work", "dind-sock", "dind-externals"],
        "kubernetes" => &["work"],
        _ => &[],
    };
    let has_certificate = !pool.values["githubServerTLS"]["runnerMountPath"].is_null();
    of_mode
        .iter()
        .copied()
        .chain(has_certificate.then_some("github-server-tls-cert"))
        .collect()
}

fn pod(spec: &Value, added: &[&str], refuse: &mut Refuse<'_>) {
    let volumes = spec["volumes"].items();
    once(
        containers(spec).map(|container| &container["name"]),
        "containers are named",
        refuse,
    );
    once(
        volumes.iter().map(|volume| &volume["name"]),
        "volumes are named",
        refuse,
    );
    for volume in volumes {
        let name = volume["name"].text();
        if let [_, _, (_, last)] = volume.entries() {
            refuse(
                last.origin,
                format!("the volume `{name}` has two sources"),
                "remove the other one; in a patch, set it to `null`".into(),
            );
        }
        if name != "work" && added.contains(&name) {
            refuse(
                volume["name"].origin,
                format!("the chart adds a volume named `{name}` too"),
                "give this one another name".into(),
            );
        }
    }
    let names = || {
        volumes
            .iter()
            .map(|volume| volume["name"].text())
            .chain(added.iter().copied())
    };
    for one in containers(spec) {
        let mounts = one["volumeMounts"].items();
        once(
            mounts.iter().map(|mount| &mount["mountPath"]),
            "volumes are mounted at",
            refuse,
        );
        for name in mounts
            .iter()
            .map(|mount| &mount["name"])
            .filter(|name| !name.is_null() && names().all(|known| **name != known))
        {
            let help = nearest(name.text(), names())
                .map_or("add it to `volumes`".into(), |meant| {
                    format!("did you mean `{meant}`?")
                });
            refuse(
                name.origin,
                format!("the pod has no volume named `{}`", name.text()),
                help,
            );
        }
        container(one, refuse);
    }
}

fn container(container: &Value, refuse: &mut Refuse<'_>) {
    let (name, resources) = (container["name"].text(), &container["resources"]);
    for (resource, request) in resources["requests"].entries() {
        let limit = &resources["limits"][resource.as_str()];
        if amount(request)
            .zip(amount(limit))
            .is_some_and(|(request, limit)| request > limit * (1.0 + 1e-12))
        {
            refuse(
                request.origin,
                format!("this request for {resource} is above its limit of {limit}"),
                "lower the request, or raise the limit".into(),
            );
        }
    }
    for variable in container["env"]
        .items()
        .iter()
        .filter(|one| !one["value"].text().is_empty() && !one["valueFrom"].is_null())
    {
        let cause = format!(
            "the variable `{}` has both `value` and `valueFrom`",
            variable["name"].text()
        );
        refuse(
            variable["valueFrom"].origin.or(variable["value"].origin),
            cause,
            "remove one of them; in a patch, set it to `null`".into(),
        );
    }
    let security = &container["securityContext"];
    if security["privileged"] == true && security["allowPrivilegeEscalation"] == false {
        refuse(
            security["allowPrivilegeEscalation"].origin,
            format!("`{name}` is privileged but may not escalate"),
            "remove one of the two".into(),
        );
    }
    // The runner has a rule of its own, and a job's containers get their images from the workflow.
    if container["image"].is_null() && name != "runner" && !name.starts_with('$') {
        refuse(
            container.origin,
            format!("the container `{name}` has no image"),
            "give it one, or correct its name to that of the container to patch".into(),
        );
    }
}

fn once<'a>(texts: impl Iterator<Item = &'a Value>, what: &str, refuse: &mut Refuse<'_>) {
    let texts: Vec<_> = texts.filter(|text| !text.is_null()).collect();
    let mut seen = HashSet::new();
    for text in texts
        .iter()
        .filter(|text| texts.len() > 1 && !seen.insert(text.text()))
    {
        // One of the two may be generated, and then the other is the one to show.
        let origin = texts
            .iter()
            .filter(|other| *other == text)
            .fold(Origin::NONE, |found, other| other.origin.or(found));
        refuse(
            origin,
            format!("two {what} `{}`", text.text()),
            "change or remove one of them".into(),
        );
    }
}
