//! Scale sets that should not be there, or that cannot take jobs.

use std::collections::{BTreeSet, HashSet};

use argosmith_model::{Value, Version};
use argosmith_plan::Finding;
use argosmith_plan::install::Site;

use super::deletions::held;
use super::diagnosis::{error, warning};
use super::{Kubectl, clock, name_of};
use crate::site::tracked_by;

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
) -> Vec<Finding> {
    let declared: HashSet<&str> = site.scale_sets.iter().map(String::as_str).collect();
    let deployers: HashSet<&str> = site.deployers.iter().map(String::as_str).collect();
    let (mut found, mut images) = (Vec::new(), BTreeSet::new());
    for set in live {
        let name = name_of(set);
        let subject = &format!("AutoscalingRunnerSet {name}");
        let has_application =
            tracked_by(set).is_some_and(|application| examined.contains(application));
        if !set["metadata"]["deletionTimestamp"].is_null() {
            found.extend(held(kubectl, subject, set).filter(|_| !has_application));
        } else if !declared.contains(name.as_str())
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
    found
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
