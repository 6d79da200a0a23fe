//! What really happened to each object, beside what `plan --render` says.

use std::collections::BTreeMap;

use argosmith_model::credential::redacted;
use argosmith_tree::compare::{Action, Comparison};
use serde::Serialize;

use super::super::script::{Change, Key, Script};
use crate::style::{STRONG, WARNING, printable};

/// One object that changed, or that was planned to.
#[derive(Serialize)]
pub struct Outcome {
    cluster: String,
    application: String,
    #[serde(flatten)]
    object: Key,
    /// None if nothing did.
    happened: Option<String>,
    /// None if `plan` does not list it.
    planned: Option<String>,
    /// Whether the two differ. `plan` has its own lines for Applications, sets and projects.
    unexpected: bool,
}

/// The changes to the rehearsed Applications of `argocd`, by cluster and Application.
pub fn outcomes(
    plan: &Comparison,
    argocd: &str,
    script: &Script,
    changes: Vec<Change>,
) -> Vec<Outcome> {
    let mut planned = BTreeMap::new();
    let apps = plan.objects.iter();
    for app in apps.filter(|it| it.argocd == argocd && script.rehearsed.contains(&it.application)) {
        for change in &app.changes {
            let action = serde_json::to_value(change.action).unwrap_or_default();
            let action = action.as_str().map(String::from);
            // Nothing that the API server holds need differ after these.
            let may_not_show = change.is_noise() || change.action == Action::Refuse;
            let id = (app.application.clone(), Key::from(change.key.clone()));
            planned.insert(id, (action, may_not_show));
        }
    }
    let mut all = Vec::new();
    for Change {
        cluster,
        application,
        mut object,
        action,
    } in changes
    {
        object.name = redacted(&object.name).into();
        // Only its CRD tells that a custom kind has no namespaces. An object may also change apps.
        let same_cluster = |name: &String| cluster_of(script, name) == cluster;
        let is_it = |(name, key): &&(String, Key)| {
            (&key.kind, &key.group, &key.name) == (&object.kind, &object.group, &object.name)
                && (object.namespace.is_empty() || key.namespace == object.namespace)
                && same_cluster(name)
        };
        let ids = Vec::from_iter(planned.keys().filter(is_it).cloned());
        let said = Vec::from_iter(ids.iter().filter_map(|id| planned.remove(id)?.0));
        let said = said
            .iter()
            .find(|it| **it == action)
            .or(said.first())
            .cloned();
        all.push(Outcome {
            unexpected: said.as_ref() != Some(&action) && !object.object_key().is_argo_cd(),
            cluster,
            application,
            object,
            happened: Some(action),
            planned: said,
        });
    }
    for ((application, object), (planned, may_not_show)) in planned {
        if !may_not_show || planned.as_deref() == Some("refuse") {
            all.push(Outcome {
                cluster: cluster_of(script, &application).into(),
                application,
                object,
                happened: None,
                planned,
                unexpected: !may_not_show,
            });
        }
    }
    all.sort_by_cached_key(|it| {
        (
            it.cluster.clone(),
            it.application.clone(),
            it.object.clone(),
        )
    });
    all
}

fn cluster_of<'a>(script: &'a Script, application: &str) -> &'a str {
    let mut acts = script.acts.iter().rev();
    (acts.find_map(|act| act.applications.get(application))).map_or("", String::as_str)
}

pub fn human(outcomes: &[Outcome], base: &str) -> String {
    let base = printable(base);
    if outcomes.is_empty() {
        return format!("From {base} to the work tree, no object changed.\n\n");
    }
    let mut text = format!("From {base} to the work tree:\n");
    for of_app in
        outcomes.chunk_by(|a, b| (&a.cluster, &a.application) == (&b.cluster, &b.application))
    {
        let title = printable(&format!(
            "{} on {}",
            of_app[0].application, of_app[0].cluster
        ));
        text += &format!(
            "  {STRONG}{title}{STRONG:#}\n    {:9} {:9}\n",
            "happened", "planned"
        )
        .replace(" \n", "\n");
        for one in of_app {
            let is_ours = one.object.object_key().is_argo_cd();
            let happened = one.happened.as_deref().unwrap_or("nothing");
            let planned = (one.planned.as_deref()).unwrap_or(if is_ours { "" } else { "nothing" });
            let object = printable(&one.object.object_key().to_string());
            let mark = match one.unexpected {
                true => format!("  {WARNING}(not as planned){WARNING:#}"),
                false => String::new(),
            };
            text += &format!("    {happened:9} {planned:9} {object}{mark}\n");
        }
    }
    text + "\n"
}
