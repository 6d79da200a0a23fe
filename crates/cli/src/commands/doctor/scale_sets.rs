//! Scale sets that should not be there, or that cannot take jobs.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use argosmith_model::{Value, Version};
use argosmith_plan::install::{Site, SitePool};
use argosmith_plan::{Finding, Level};

use crate::diagnosis::deletions::held;
use crate::diagnosis::pool::{Live, Path};
use crate::diagnosis::{clock, error, subject, warning};
use crate::site::tracked_by;
use crate::tools::kubectl::{Kubectl, name_of};

/// Minor releases of the runner, and the day by which each was out.
const RUNNERS: [(u32, &str); 11] = [
    (328, "2025-08-13"),
    (329, "2025-10-14"),
    (330, "2025-11-19"),
    (331, "2026-01-09"),
    (332, "2026-02-25"),
    (333, "2026-03-18"),
    (334, "2026-04-21"),
    (335, "2026-06-08"),
    (336, "2026-07-20"),
    (337, "2026-08-26"),
    (338, "2026-10-09"),
];
/// No two of those are further apart.
const LONGEST_GAP: i64 = 65 * clock::DAY;
/// How long GitHub goes on giving jobs to a runner after the next release.
const GRACE: i64 = 30 * clock::DAY;

/// `examined` are the Applications whose own objects have been looked at already.
pub fn examine(
    kubectl: &Kubectl,
    site: &Site,
    live: &[Value],
    examined: &HashSet<&str>,
) -> Result<Vec<Finding>> {
    let declared: HashMap<_, _> = site
        .pools
        .iter()
        .map(|it| (it.qualified_name(), it))
        .collect();
    let cluster = Live::new(kubectl);
    let deployers: HashSet<&str> = site.deployers.iter().map(String::as_str).collect();
    let (mut found, mut images) = (Vec::new(), BTreeSet::new());
    for set in live {
        let name = name_of(set);
        let subject = &format!("AutoscalingRunnerSet {name}");
        let has_application =
            tracked_by(set).is_some_and(|application| examined.contains(application));
        if !set["metadata"]["deletionTimestamp"].is_null() {
            found.extend(held(kubectl, subject, set).filter(|_| !has_application));
        } else if !declared.contains_key(&name)
            && !has_application
            && !tracked_by(set).is_some_and(|application| deployers.contains(application))
        {
            found.push(error(
                subject,
                "the fleet does not declare it, yet it takes jobs",
                format!(
                    "declare it as a pool, or delete it:\n{}",
                    kubectl.on(set, "delete", &[])
                ),
            ));
        } else if set["status"]["phase"] == "Outdated" {
            found.push(error(
                subject,
                "GitHub refuses its runner as too old, so it takes no jobs",
                "give the pool a newer `image`",
            ));
        } else if set["status"]["phase"] == "Pending" {
            found.push(warning(
                subject,
                "it has not registered with GitHub",
                "if this lasts, check its credentials, URL and runner group; the controller's log has GitHub's answer",
            ));
        } else {
            let image =
                set["spec"]["template"]["spec"]["containers"].named("runner")["image"].text();
            images.insert(image);
            if let Some(pool) = declared.get(&name) {
                found.extend(examine_runners(&cluster, site, pool, set)?);
            }
        }
    }
    found.extend(images.into_iter().filter_map(|image| {
        let newer = superseded(image, clock::now())?;
        Some(warning(
            &format!("Image {image}"),
            format!("{newer}, and GitHub stops giving jobs to old ones"),
            "give the pools that use it a newer `image`",
        ))
    }));
    Ok(found)
}

/// What `why` would say of a pool, short of its limits: to be drained or full is no fault.
fn examine_runners(
    cluster: &Live<'_>,
    site: &Site,
    pool: &SitePool,
    set: &Value,
) -> Result<Option<Finding>> {
    let mut path = Path::new(cluster, site, pool, set);
    if !path.is_begun()? {
        return Ok(by_counts(pool, set));
    }
    let found = path.fault()?;
    // Runners come and go, so one that is only starting is not worth a word while others run.
    let found = found.filter(|it| it.is_error() || !path.has_running);
    Ok(found.map(|it| Finding {
        level: if path.has_running {
            Level::Warning
        } else {
            it.level
        },
        ..it
    }))
}

/// For a scale set that counts runners of which the cluster has none.
fn by_counts(pool: &SitePool, set: &Value) -> Option<Finding> {
    let [running, pending, failed] = ["running", "pending", "failed"].map(|state| {
        set["status"][&*format!("{state}EphemeralRunners")]
            .as_i64()
            .unwrap_or(0)
    });
    let cause =
        format!("none of its runners runs: {pending} are pending, and {failed} have failed");
    let fix = format!("run `cargo xtask why {}` with this context", pool.name);
    (running == 0 && pending + failed > 0).then(|| error(&subject(set), cause, fix))
}

/// What is known of the release after this image's, if its grace is over.
fn superseded(image: &str, now: i64) -> Option<String> {
    let tag = image.split('@').next()?.split_once("actions-runner:")?.1;
    let (2, minor, _) = Version::parse(tag)? else {
        return None;
    };
    if let Some((_, day)) = RUNNERS.iter().find(|(newer, _)| *newer > minor) {
        let is_over = now - clock::parse(day)? > GRACE;
        return is_over.then(|| format!("a newer runner has been out since {day}"));
    }
    let (last, day) = RUNNERS.last()?;
    let due = clock::parse(day)? + i64::from(minor - last).saturating_add(1) * LONGEST_GAP;
    (now - due > GRACE)
        .then(|| "at the usual pace, a newer runner has been out for over a month".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_runner_is_old_a_month_after_the_next_release() {
        let image = "ghcr.io/actions/actions-runner:2.330.0";
        let day = |day| clock::parse(day).unwrap();
        assert_eq!(superseded(image, day("2026-02-01")), None);
        assert!(
            superseded(image, day("2026-03-01"))
                .unwrap()
                .ends_with("2026-01-09")
        );
        for unknown in ["ghcr.io/actions/actions-runner:latest", "acme/runner:2.1.0"] {
            assert_eq!(superseded(unknown, day("2030-01-01")), None);
        }
    }

    #[test]
    fn a_runner_past_the_table_ages_too() {
        let is_old = |version, day| {
            superseded(
                &format!("a/actions-runner:{version}"),
                clock::parse(day).unwrap(),
            )
            .is_some()
        };
        assert!(!is_old("2.338.2", "2026-12-31") && is_old("2.338.2", "2027-02-01"));
        assert!(!is_old("2.341.0", "2027-06-01") && is_old("2.341.0", "2028-01-01"));
    }
}
