use argosmith_argocd::Deployment;
use argosmith_model::nearest;

use crate::Report;

rule! {
    /// A subscription names a service or a trigger that Argo CD's notifications do not have.
    ///
    /// Nothing is ever sent, and only the controller's log says so. A service `service.webhook.pager` is
    /// called `pager`. This is checked where the `values` of an `argocd!` hold services, or triggers.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(values = values!({ "notifications": { "notifiers": { "service.webhook.pager": "url: https://pager.acme.example" } } })),
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", app_annotations = [("notifications.argoproj.io/subscribe.on-sync-failed.webhook", "")], ..standard()),
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     argocd = argocd!(values = values!({ "notifications": { "notifiers": { "service.webhook.pager": "url: https://pager.acme.example" } } })),
    ///     ..ci()
    /// ),
    /// runner_pool!(name = "linux", app_annotations = [("notifications.argoproj.io/subscribe.on-sync-failed.pager", "")], ..standard()),
    /// ```
    name = "unknown-notification",
    level = Warning,
    deployment = check,
}

fn check(deployment: &Deployment, report: &mut Report<'_>) {
    if deployment
        .settings
        .values()
        .all(|it| it.notifications.is_null())
    {
        return;
    }
    let applications = deployment.applications.iter().chain(deployment.templates());
    let applications = applications.map(|it| (&it.instance, &it.object, &it.owner));
    let projects = deployment
        .objects_of("AppProject")
        .map(|it| (&it.instance, &it.object, &it.owner));
    for (instance, object, owner) in applications.chain(projects) {
        let (metadata, argocd) = (&object["metadata"], deployment.settings.get(&instance.name));
        // An Application in another namespace may have settings of its own there.
        let is_at_home = metadata["namespace"]
            .as_str()
            .is_none_or(|it| instance.namespace == it);
        let Some(argocd) = argocd.filter(|_| is_at_home) else {
            continue;
        };
        for (key, value) in metadata["annotations"].entries() {
            let Some(rest) = key.strip_prefix("notifications.argoproj.io/subscribe.") else {
                continue;
            };
            let (trigger, service) = rest.split_once('.').unwrap_or(("", rest));
            for (noun, name) in [("service", service), ("trigger", trigger)] {
                let keys = argocd.notifications.entries().iter();
                let of_noun =
                    keys.filter_map(|(key, _)| key.strip_prefix(noun)?.rsplit('.').next());
                let known = Vec::from_iter(of_noun);
                if name.is_empty()
                    || name.contains("{{")
                    || known.is_empty()
                    || known.contains(&name)
                {
                    continue;
                }
                let message =
                    format!("this Argo CD has no {noun} called `{name}`, so nothing would be sent");
                let help = match nearest(name, known.iter().copied()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("use one of: {}", known.join(", ")),
                };
                report.add(owner, value.origin, message, help);
            }
        }
    }
}
