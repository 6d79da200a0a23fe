use argosmith_model::apps::Source;
use argosmith_model::arc::{RunnerGroup, RunnerLabel};
use argosmith_model::review::containers;
use argosmith_model::{
    Checked, GitHubUrl, Image, LabelKey, LabelValue, Name, ObjectName, Origin, Owner, RepoPath,
    Url, Value,
};
use argosmith_plan::Plan;
use argosmith_plan::apps::non_string;
use argosmith_plan::arc::Pool;
use argosmith_plan::sets::{Pattern, Searched};

use crate::{Report, Survey};

rule! {
    /// A name, quantity, image, URL, range or other value is not of the form that its field takes.
    ///
    /// The API server would refuse the object, a chart would fail to render, or a pod would never
    /// start. The message says which. A literal is checked as you type, and a computed value when
    /// the config builds.
    ///
    /// # Example
    /// ```rust
    /// runner_pool!(name = "linux", memory = "8GB", ..standard())
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// runner_pool!(name = "linux", memory = "8Gi", ..standard())
    /// ```
    name = "invalid-value",
    level = Error,
    survey = check,
}

fn check(survey: &Survey<'_>, report: &mut Report<'_>) {
    let plan = survey.plan;
    for (declared, origin, invalid) in &survey.fields.invalid {
        report.add(declared.owner(), *origin, &invalid.message, &invalid.help);
    }
    plan.sets
        .searched
        .iter()
        .for_each(|one| discovery(one, report));
    for cluster in plan
        .clusters
        .values()
        .filter(|cluster| cluster.project.name_prefix.is_set())
    {
        let name = &cluster.project_name;
        refuse(
            &cluster.owner,
            name.origin,
            ObjectName::CHECK(name.text()),
            report,
        );
    }
    sources(plan, report);
    for controller in plan
        .arc
        .controllers
        .values()
        .filter(|controller| !controller.arc.external.is(false))
    {
        let names = [
            &controller.namespace,
            &controller.values["serviceAccount"]["name"],
            &controller.values["flags"]["watchSingleNamespace"],
        ];
        unquoted(&controller.cluster.owner, names.into_iter(), report);
    }
    plan.arc.pools.iter().for_each(|one| pool(one, report));
}

fn refuse(owner: &Owner, origin: Origin, checked: Checked, report: &mut Report<'_>) {
    if let Err(invalid) = checked {
        report.add(owner, origin, invalid.message, invalid.help);
    }
}

fn discovery(searched: &Searched, report: &mut Report<'_>) {
    let (discovery, owner) = (&searched.discovery, &searched.discovery.owner);
    if searched.folder == "." {
        let message = "this folder holds the config and its output, which are not apps";
        let help = "keep the apps in a folder of their own, such as \"apps\"";
        report.add(owner, discovery.path.origin(), message, help);
    }
    let patterns = discovery
        .include
        .items()
        .iter()
        .chain(discovery.exclude.items());
    for pattern in patterns.filter(|text| !Pattern::new(text).is_valid()) {
        let message = format!(
            "`{}` is not a glob of an entry's name, so it would match nothing",
            pattern.value
        );
        let help = "write the name alone, with `*`, `?`, `[a-z]` or `{a,b}`";
        report.add(owner, pattern.origin, message, help);
    }
}

fn sources(plan: &Plan, report: &mut Report<'_>) {
    for path in &plan.paths_outside {
        if let Err(invalid) = RepoPath::CHECK(&path.what) {
            let help =
                "write it relative to the workspace, or to the repository's root after a `/`";
            report.add(&path.owner, path.origin, invalid.message, help);
        }
    }
    for values in &plan.apps.stray_values {
        let message = format!(
            "these values are {}, so Helm would fail to render the chart",
            values.what.type_name()
        );
        report.add(
            &values.owner,
            values.origin,
            message,
            "write a map of keys to values",
        );
    }
    for (owner, source) in plan.declared_sources() {
        let Source::Plugin(plugin) = source else {
            continue;
        };
        let parameters = plugin.parameters.value();
        for leaf in parameters
            .entries()
            .iter()
            .filter_map(|(_, value)| non_string(value))
        {
            let message = format!(
                "a plugin's parameters hold only strings, so Argo CD would refuse {} here",
                leaf.type_name()
            );
            report.add(
                owner,
                leaf.origin,
                message,
                "write it as a string, in quotes",
            );
        }
    }
}

/// Checks a pool's final values as strictly as its typed fields, so that a patch hides nothing.
fn pool(pool: &Pool, report: &mut Report<'_>) {
    let (owner, values, typed) = (&pool.placed.owner, &pool.values, &pool.placed.workload);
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
    unquoted(owner, names.into_iter().chain(proxies), report);
    if !pool.is_patched() && !typed.labels.is_set() {
        return;
    }
    let mut validate = |text: Option<&str>, origin, check: fn(&str) -> Checked| {
        refuse(owner, origin, text.map_or(Ok(()), check), report);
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
fn unquoted<'a>(owner: &Owner, texts: impl Iterator<Item = &'a Value>, report: &mut Report<'_>) {
    // A name that is invalid anyway has its own message.
    let is_word = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.:/".contains(c))
    };
    for text in texts.filter(|text| is_word(text.text())) {
        refuse(owner, text.origin, RunnerGroup::CHECK(text.text()), report);
    }
}
