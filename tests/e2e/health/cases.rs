//! Our runner against Argo CD, on the generated argocd-cm: every case, and variations of them.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use argosmith_lab::Lab;
use argosmith_lua::{Libraries, Script};
use argosmith_model::Value;
use argosmith_plan::settings::Check;
use argosmith_tests::Random;

use super::fleets::everything;
use super::oracle::{Oracle, differences, predicted};

const VARIATIONS: usize = 200;
/// Further variations, on which a field of the wrong type makes the script raise an error.
const FAILING: usize = 15;

const REPLACEMENTS: &str = r#"[null, true, false, 0, 1, 3, 0.5, -2, 12345678901, "", "2", "True", "False", "Running", "Failed",
    "Outdated", "Healthy", "Degraded", "Synced", "Ready", "é \"x\"", [], {}, [null], [{"type": "Ready", "status": "True"}]]"#;

/// Replaces one field or item somewhere in `value`; a null removes it, as far as Lua can tell.
fn mutate(value: &mut Value, random: &mut Random, replacements: &[Value]) {
    let count = value.entries().len() + value.items().len();
    if count == 0 || random.below(8) == 0 {
        *value = random.pick(replacements);
    } else if value.is_map() {
        mutate(
            &mut value.entries_mut()[random.below(count)].1,
            random,
            replacements,
        );
    } else {
        mutate(
            &mut value.items_mut()[random.below(count)],
            random,
            replacements,
        );
    }
}

fn vary(mut object: Value, random: &mut Random, replacements: &[Value]) -> Value {
    match random.below(20) {
        0 => object
            .entry("metadata")
            .set("deletionTimestamp", "2029-01-01T00:00:00Z"),
        1 | 2 => object.entry("metadata").set("generation", 5),
        3 => mutate(object.entry("spec"), random, replacements),
        _ => {
            (0..=random.below(2)).for_each(|_| mutate(object.entry("status"), random, replacements))
        }
    }
    object
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn argo_cd_gives_the_same_status_and_message() {
    let checked = everything().clean();
    let checks: Vec<Check> = checked.plan.settings.instances["ci"]
        .checks
        .iter()
        .map(|check| Check::clone(check))
        .collect();
    let mut objects: Vec<Value> = checks
        .iter()
        .flat_map(Check::all_cases)
        .map(|case| case.object)
        .collect();
    // Argo CD's clock cannot be set, so ours follows it. A case just before `Check::NOW` may then lie in
    // the future, and gets a twin in the past.
    let now = UNIX_EPOCH.elapsed().unwrap().as_secs().try_into().unwrap();
    let earlier = |it: &Value| serde_json::from_str(&it.to_string().replace("\"2029-", "\"2019-"));
    objects.extend(objects.clone().iter().map(|it| earlier(it).unwrap()));
    let mut seen = BTreeSet::new();
    objects.retain(|object| seen.insert(object.to_string()));

    let ours = |object: &Value| {
        let check = Check::select(&checks, object).unwrap();
        let libraries = if check.open_libs {
            Libraries::Open
        } else {
            Libraries::Closed
        };
        predicted(
            Script::new(&check.script.text, libraries)
                .unwrap()
                .assess(object, now),
        )
    };
    let (cases, mut random) = (objects.clone(), Random(6));
    let replacements: Vec<Value> = serde_json::from_str(REPLACEMENTS).unwrap();
    let variations =
        std::iter::repeat_with(|| vary(random.pick(&cases), &mut random, &replacements));
    let new = variations
        .filter(|object| seen.insert(object.to_string()))
        .take(2 * VARIATIONS);
    let (judged, failing): (Vec<_>, Vec<_>) = new.partition(|object| ours(object).is_some());
    objects.extend_from_slice(&judged[..VARIATIONS]);
    objects.extend_from_slice(&failing[..FAILING]);

    let lab = Lab::kubernetes();
    let oracle = Oracle::new(&lab, &checked.tree()["ci/install/argocd-cm.yaml"]);
    let found = differences(&objects, |object| {
        let (ours, theirs) = (ours(object), oracle.health(object));
        (ours != theirs).then(|| format!("{object}\n  ours {ours:?}\n  Argo CD {theirs:?}"))
    });
    assert!(found.is_empty(), "{}", found.join("\n"));
}
