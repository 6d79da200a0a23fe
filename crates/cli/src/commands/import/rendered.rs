//! The proof's second half: the objects that each Application gives, before and after.

use std::collections::BTreeMap;

use argosmith_argocd::object::{APPLICATION, ObjectKey};
use argosmith_argocd::{Application, Rendering, Tool};
use argosmith_model::Value;
use argosmith_plan::handover::without_secrets;
use argosmith_tree::compare::ObjectChange;

use super::canonical::{self, WAVE};
use super::proof::{Expectation, Form, Generated, Verdict};
use super::read::chart;
use super::read::item::{Pool, Role};
use super::read::object::{Object, SCALE_SET};
use super::read::repo::Repo;
use super::read::site::Site;

/// How many of the fields that differ in an object are named.
const FIELDS_SHOWN: usize = 5;

/// Renders both versions of each Application of `site`, and adds what differs to its verdict.
pub fn prove<'a>(
    repo: &Repo,
    site: &Site,
    generated: &Generated,
    checks: impl Iterator<Item = (&'a Expectation, &'a mut Verdict)>,
) {
    let (mut cases, mut applications) = (Vec::new(), Vec::new());
    for (expectation, verdict) in checks.filter(|(_, it)| it.redeploys.is_empty()) {
        let old = match (&expectation.form, expectation.item) {
            (Form::Release(_), _) => Some(&expectation.object),
            (Form::Same, Some(item)) => Some(&site.items[item].object.value),
            (Form::Same, None) => site.root.as_ref().map(|it| &it.value),
            _ => None,
        };
        let old = old.filter(|it| it["kind"] == APPLICATION);
        if let Some((old, new)) = old.zip(generated.twin(&expectation.object)) {
            applications.extend([old, new]);
            cases.push((expectation, verdict));
        }
    }
    let applications = repo.render(site, &applications);
    for ((expectation, verdict), pair) in cases.into_iter().zip(applications.chunks(2)) {
        compare(site, expectation, &pair[0], &pair[1], verdict);
    }
}

fn compare(
    site: &Site,
    expectation: &Expectation,
    old: &Application,
    new: &Application,
    verdict: &mut Verdict,
) {
    if let Some(cause) = unseen(old).or_else(|| unseen(new)) {
        let is_refused = |it: &_| matches!(it, Some(Rendering::Refused(_)));
        let breaks =
            unseen(old).is_none() && new.sources.iter().any(|it| is_refused(&it.rendering));
        match breaks {
            true => (verdict.redeploys).push(format!("that it would not render: {cause}")),
            false => verdict.rendered = Some(Err(cause)),
        }
        return;
    }
    let pool = pool(site, expectation);
    let written = pool.map_or(&[][..], |it| &it.written);
    let is_install = matches!(&expectation.form, Form::Release(it) if it.chart == chart::ARGOCD);
    let keyed = |objects: &mut dyn Iterator<Item = &Value>| -> BTreeMap<ObjectKey, Value> {
        let entry = |it| (new.key(it), comparable(it, !written.is_empty(), is_install));
        let mut all: BTreeMap<_, _> = objects.map(entry).collect();
        // The report has a line of its own for each of these.
        all.retain(|key, _| match key.kind.as_str() {
            "Secret" => pool.is_none_or(|it| it.chart_secret.as_ref() != Some(&key.name)),
            "ConfigMap" => !is_install || key.name != "argocd-cm",
            _ => true,
        });
        all
    };
    let holder = site.parent(old.name().text());
    let stays = |it: &&Value| holder.is_none_or(|holder| !site.moves(holder, &Object::new(it)));
    let written_values = written.iter().map(|it| &it.value);
    let before = keyed(&mut old.objects().filter(stays).chain(written_values));
    let after = keyed(&mut new.objects());

    for (key, old) in &before {
        let object = format!("{} `{}`", key.kind, key.name);
        let Some(new) = after.get(key) else {
            verdict.redeploys.push(format!("{object}, which would go"));
            continue;
        };
        let change = ObjectChange::between(key, old, new);
        let fields = Vec::from_iter(
            change
                .fields
                .iter()
                .take(FIELDS_SHOWN)
                .map(|it| it.name.as_str()),
        );
        if !fields.is_empty() {
            (verdict.redeploys).push(format!("{object}: {}", fields.join(", ")));
        } else if change.restarts && !is_install {
            (verdict.redeploys).push(format!("{object}, whose pods would restart"));
        }
    }
    for key in after.keys().filter(|key| !before.contains_key(key)) {
        let line = format!("{} `{}`, which is new", key.kind, key.name);
        // The chart gives the controller its rights over a scale set that was written without.
        match !written.is_empty() && key.group == "rbac.authorization.k8s.io" {
            true => verdict.others.push(line),
            false => verdict.redeploys.push(line),
        }
    }
    verdict.rendered = Some(Ok(before.len()));
}

fn pool<'a>(site: &'a Site, expectation: &Expectation) -> Option<&'a Pool> {
    let Role::Pools(pools) = &site.items[expectation.item?].role else {
        return None;
    };
    pools.iter().find(|it| it.application == expectation.object)
}

/// Why not all of an Application's objects are known.
fn unseen(application: &Application) -> Option<String> {
    if !application.object["spec"]["sourceHydrator"].is_null() {
        return Some("only Argo CD's hydrator makes its objects".to_owned());
    }
    application.sources.iter().find_map(|source| {
        let problem = source.problems().next().map(|it| it.message.clone());
        let cause = problem.or_else(|| Some(source.unseen()?.to_string()))?;
        let cause = without_secrets(source, &cause);
        // A tool's own reason follows the first part, and is long.
        let line = cause.lines().next().unwrap_or_default();
        let is_download = matches!(source.rendering, Some(Rendering::Unavailable(_)));
        let short = line.split_once(": ").filter(|_| is_download);
        Some(match (short, source.tool()) {
            (Some(_), Some(Tool::Kustomize)) => format!(
                "Kustomize could not run: {}",
                line.rsplit(": ").next().unwrap_or(line)
            ),
            _ => short.map_or(line, |(start, _)| start).to_owned(),
        })
    })
}

/// `object` without what is meant to change.
fn comparable(object: &Value, was_written: bool, is_install: bool) -> Value {
    let mut object = object.clone();
    if object["kind"] == SCALE_SET {
        let annotations = object.entry("metadata").entry("annotations").entries_mut();
        annotations.retain(|(key, _)| key != WAVE && !key.starts_with("actions.github.com/"));
        let spec = object.entry("spec");
        canonical::one_spelling(spec);
        let pod = spec.entry("template").entry("spec");
        for (key, usual) in [
            ("restartPolicy", "Never"),
            ("serviceAccountName", "default"),
        ] {
            if pod[key] == usual {
                pod.remove(key);
            }
        }
    }
    if is_install && object["kind"] == "ConfigMap" {
        (object.entry("metadata").entry("annotations")).remove("argocd.argoproj.io/sync-options");
    }
    if was_written {
        object.remove("metadata");
    }
    object
}
