//! The root Application, which no commit can change.

use argosmith_argocd::Application;
use argosmith_model::{Str, Value};
use argosmith_plan::Finding;

use crate::diagnosis::{error, subject};
use crate::site::{ArgoCd, how_to_install};
use crate::tools::kubectl::Kubectl;

pub fn examine(
    kubectl: &Kubectl,
    cluster: &str,
    argocd: &ArgoCd,
    live: Option<&Application>,
) -> Option<Finding> {
    let subject = &subject(&argocd.root.object);
    let apply = how_to_install(cluster, argocd.installation, kubectl);
    let Some(live) = live else {
        return Some(error(
            subject,
            "the root Application does not exist, so nothing syncs",
            apply,
        ));
    };
    if live.object["status"]["sync"].is_null() {
        let pods = kubectl.call(&[
            &format!("--namespace={}", argocd.installation.namespace),
            "get",
            "pods",
        ]);
        return Some(error(
            subject,
            "Argo CD has never looked at it, so its application controller is not running",
            format!("see why its pod is not ready: {pods}"),
        ));
    }
    let fields = differences("spec", &argocd.root.object["spec"], &live.object["spec"]);
    let harm = match fields
        .iter()
        .any(|path| path.starts_with("spec.syncPolicy.retry"))
    {
        true => ". Until then a bad commit can keep it from taking the revert",
        false => "",
    };
    let cause = format!(
        "the root must be applied again: it is not the fleet's in {}{harm}",
        fields.join(", ")
    );
    (!fields.is_empty()).then(|| error(subject, cause, apply))
}

/// The paths of what `wanted` says and `live` does not. Argo CD drops a field that is empty or false.
fn differences(path: &str, wanted: &Value, live: &Value) -> Vec<String> {
    if wanted.is_map() {
        let inner = |(key, value): &(Str, Value)| {
            differences(&format!("{path}.{key}"), value, &live[key.as_str()])
        };
        return wanted.entries().iter().flat_map(inner).collect();
    }
    let is_same = if wanted.is_list() {
        let mut pairs = wanted.items().iter().zip(live.items());
        wanted.items().len() == live.items().len()
            && pairs.all(|(wanted, live)| differences(path, wanted, live).is_empty())
    } else {
        wanted == live || live.is_null() && (*wanted == false || *wanted == "" || *wanted == 0)
    };
    Vec::from_iter((!is_same).then(|| path.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_fleet_says_is_compared() {
        let read = |text| argosmith_yaml::read(text).unwrap().remove(0);
        let wanted =
            read("{retry: {limit: -1, refresh: true}, options: [A], prune: false, info: []}");
        let same = read("{retry: {limit: -1, refresh: true}, options: [A], more: 1}");
        assert_eq!(differences("spec", &wanted, &same), [""; 0]);
        let old = read("{retry: {limit: -1}, options: [A, B], prune: true}");
        assert_eq!(
            differences("spec", &wanted, &old),
            ["spec.retry.refresh", "spec.options", "spec.prune"]
        );
    }
}
