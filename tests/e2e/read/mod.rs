//! `read` against the real Argo CD, on seeded repositories.

mod generator;

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};
use std::{fs, thread};

use argosmith_argocd::{Application, Checkout, Deployment, Instance, Rendering, Via, read};
use argosmith_cli::repository::committable;
use argosmith_cli::repository::render::{Capabilities, Context, ToolRenderer};
use argosmith_lab::Lab;

use self::generator::Case;
use crate::sets::controller::create;

const CASES: u64 = 200;
/// Argo CD asks each repository again every few seconds, so it is given some at a time.
const BATCH: u64 = 25;
/// How long a difference must last unchanged to count.
const PATIENCE: Duration = Duration::from_secs(90);

/// What is made of one Application.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Verdict {
    /// It holds these, as `Kind namespace/name`.
    Objects(BTreeSet<String>),
    /// Argo CD gets no manifests from it.
    Refused,
    /// We do not claim to know.
    Unseen,
}

type Verdicts = BTreeMap<String, Verdict>;

#[test]
#[ignore = "run by `cargo xtask e2e`"]
fn seeded_repositories_are_read_as_argo_cd_reads_them() {
    let lab = Lab::argocd();
    let context = crate::apps::context(&lab, &lab.folder());
    let (mut tally, mut faults) = (BTreeMap::new(), String::new());
    for first in (0..CASES).step_by(BATCH as usize) {
        let cases = Vec::from_iter((first..first + BATCH).map(generator::case));
        let ours: Verdicts = cases
            .iter()
            .flat_map(|case| publish(&lab, &context, case))
            .collect();
        create(&lab, cases.iter().map(|case| case.root.clone()).collect());
        faults += &report(&cases, &settled_differences(&lab, &ours));
        for verdict in ours.values() {
            let (kind, count) = match verdict {
                Verdict::Objects(objects) => ("seen", objects.len()),
                Verdict::Refused => ("refused", 0),
                Verdict::Unseen => ("unseen", 0),
            };
            *tally.entry(kind).or_insert(0) += 1;
            *tally.entry("objects").or_insert(0) += count;
        }
        lab.kubectl(&[
            "delete",
            "applicationsets,applications",
            "--all",
            "--namespace=argocd",
        ]);
    }
    println!("{tally:?}");
    assert!(faults.is_empty(), "{faults}");
    // Saying "unseen" of everything would agree with anything.
    assert!(
        tally["unseen"] * 10 < tally["seen"] && tally["refused"] > 10,
        "{tally:?}"
    );
}

/// Waits until Argo CD agrees, or has stopped coming closer.
fn settled_differences(lab: &Lab, ours: &Verdicts) -> Vec<String> {
    let (mut last, mut since) = (None, Instant::now());
    loop {
        thread::sleep(Duration::from_secs(1));
        let now = differences(ours, &theirs(lab));
        if last.as_ref() != Some(&now) {
            (last, since) = (Some(now), Instant::now());
        // An agreement must hold twice, so that an Application which we missed has time to appear.
        } else if now.is_empty() || since.elapsed() > PATIENCE {
            return now;
        }
    }
}

/// Serves the case's repository, and says what `read` makes of it.
fn publish(lab: &Lab, context: &Context, case: &Case) -> Verdicts {
    let repo = lab.repo(&case.url);
    for (path, text) in &case.files {
        match text.strip_prefix("->") {
            Some(target) => {
                let path = repo.path().join(path);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                symlink(target, path).unwrap();
            }
            None => drop(repo.write(path, text)),
        }
    }
    repo.git(&["add", "--all"]);
    repo.git(&["commit", "--message=Add the case"]);

    let checkout = Checkout::new(committable(repo.path()).unwrap());
    let instance = Instance {
        namespace: "argocd".into(),
        repo: case.url.as_str().into(),
        revision: "main".into(),
        ..Instance::default()
    };
    let roots = Deployment {
        applications: vec![Application::new(
            instance.into(),
            case.root.clone(),
            Via::Bootstrap,
        )],
        ..Deployment::default()
    };
    let capabilities = |_: &Application| Capabilities::default();
    let renderer = ToolRenderer::new(context, &checkout, &capabilities).unwrap();
    let deployment = read(roots, &checkout, Some(&renderer));
    assert!(
        deployment.sets.iter().all(|set| set.unseen().is_none()),
        "{}",
        case.url
    );
    if checkout.escaping_link().is_some() {
        return Verdicts::from([(
            deployment.applications[0].qualified_name(),
            Verdict::Refused,
        )]);
    }
    let applications = deployment.applications.iter();
    applications
        .map(|one| (one.qualified_name(), verdict(one)))
        .collect()
}

fn verdict(application: &Application) -> Verdict {
    let mut sources = application.sources.iter();
    let is_refused = sources.clone().any(|source| {
        source.problems().next().is_some()
            || matches!(source.rendering, Some(Rendering::Refused(_)))
    });
    if is_refused {
        return Verdict::Refused;
    }
    if sources.any(|source| source.unseen().is_some()) {
        return Verdict::Unseen;
    }
    Verdict::Objects(
        application
            .objects()
            .map(|it| application.key(it).to_string())
            .collect(),
    )
}

/// Each Application that Argo CD has, with its verdict and its messages once it has one.
fn theirs(lab: &Lab) -> BTreeMap<String, (Option<Verdict>, String)> {
    let judge = |live: serde_json::Value| {
        let (status, text) = (&live["status"], |it: &serde_json::Value| {
            it.as_str().unwrap_or("").to_owned()
        });
        let list = |key: &str| status[key].as_array().cloned().unwrap_or_default();
        let is_error = |it: &serde_json::Value| {
            ["ComparisonError", "InvalidSpecError"].contains(&&*text(&it["type"]))
        };
        let key = |it: &serde_json::Value| {
            format!(
                "{} {}/{}",
                text(&it["kind"]),
                text(&it["namespace"]),
                text(&it["name"])
            )
        };
        let verdict = match list("conditions").iter().any(is_error) {
            true => Some(Verdict::Refused),
            false => (status.get("reconciledAt"))
                .map(|_| Verdict::Objects(list("resources").iter().map(key).collect())),
        };
        (
            text(&live["metadata"]["name"]),
            (verdict, status["conditions"].to_string()),
        )
    };
    lab.list("Application").into_iter().map(judge).collect()
}

fn differences(
    ours: &Verdicts,
    theirs: &BTreeMap<String, (Option<Verdict>, String)>,
) -> Vec<String> {
    let names: BTreeSet<_> = ours.keys().chain(theirs.keys()).collect();
    let differs = |name: &String| {
        let (ours, theirs) = (ours.get(name), theirs.get(name));
        let agrees = match (ours, theirs.and_then(|(verdict, _)| verdict.as_ref())) {
            (Some(ours), Some(theirs)) => ours == theirs || *ours == Verdict::Unseen,
            _ => false,
        };
        (!agrees).then(|| format!("{name}\n  we: {ours:?}\n  Argo CD: {theirs:?}"))
    };
    names.into_iter().filter_map(differs).collect()
}

fn report(cases: &[Case], differences: &[String]) -> String {
    let describe = |case: &Case| {
        let own = differences.iter().filter(|it| it.starts_with(&case.prefix));
        let own = Vec::from_iter(own.cloned()).join("\n");
        (!own.is_empty()).then(|| {
            format!(
                "{own}\n  root: {}\n  files: {:?}\n",
                case.root["spec"], case.files
            )
        })
    };
    cases.iter().filter_map(describe).collect()
}
