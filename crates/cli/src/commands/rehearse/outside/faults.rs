//! Words each fault as a finding, at its place in the config.

use std::fs;

use anyhow::{Context, Result};
use argosmith_model::credential::redacted;
use argosmith_plan::handover::{LOCATE, Located, Sought};
use argosmith_plan::{Finding, Level};

use super::super::script::{Fault, FaultKind};
use crate::findings::Quoting;
use crate::project::Evaluation;

/// `cluster_of` gives an Application's cluster.
pub fn findings<'a>(
    evaluation: &Evaluation,
    argocd: &str,
    faults: &[Fault],
    cluster_of: impl Fn(&str) -> Option<&'a str>,
) -> Result<Vec<Finding>> {
    if faults.is_empty() {
        return Ok(Vec::new());
    }
    let sought = |fault: &Fault| {
        let object = fault.object.clone().unwrap_or_default();
        Sought {
            argocd: argocd.into(),
            subject: fault.subject.clone(),
            kind: object.kind,
            name: object.name,
            field: field(&fault.said).into(),
        }
    };
    let file = tempfile::NamedTempFile::new()?;
    fs::write(
        &file,
        serde_json::to_vec(&Vec::from_iter(faults.iter().map(sought)))?,
    )?;
    let path = (file.path().to_str()).context("the temporary folder's path is not UTF-8")?;
    let places: Vec<Located> = serde_json::from_slice(&evaluation.ask(&[LOCATE, path])?)?;
    let placed = |(fault, Located { source, data }): (&Fault, _)| Finding {
        source,
        data,
        ..finding(fault, cluster_of(&fault.subject).unwrap_or(argocd))
    };
    Ok(faults.iter().zip(places).map(placed).collect())
}

fn finding(fault: &Fault, cluster: &str) -> Finding {
    let object = fault.object.as_ref().map(|it| it.object_key().to_string());
    let (is_about_one, object) = (object.is_some(), object.unwrap_or_default());
    let (what, help) = match &fault.kind {
        FaultKind::Refused if fault.said.contains("immutable") => (
            format!("{object} is refused"),
            "give the changed object a new name, or have Argo CD delete it first with the sync \
             options `Force=true,Replace=true`",
        ),
        FaultKind::Refused => (
            format!("{object} is refused"),
            "correct what the message names",
        ),
        FaultKind::Failed if is_about_one => (
            format!("its sync fails on {object}"),
            "correct what the message names",
        ),
        FaultKind::Failed => ("it cannot sync".into(), "correct what the message names"),
        FaultKind::Waits => (
            format!("its sync cannot finish: it waits for {object}"),
            "a wave ends only when its objects are Healthy. Make this one so, or move it to the last wave",
        ),
        FaultKind::Drifts => (
            format!("{object} is OutOfSync again straight after each sync"),
            "the API server or a controller changes what Git holds. Write it as it is stored, or add \
             the field to `ignore_differences`. With `--keep`, kubectl shows what is stored",
        ),
        FaultKind::Fights(other) => (
            format!("it fights with {other} over {object}"),
            "leave the object to one of them",
        ),
        FaultKind::Hangs(finalizers) => (
            format!("the deletion of {object} hangs on the finalizer {finalizers}"),
            "nothing that runs then would take it off. Remove the finalizer in an earlier change, or \
             the object while its operator still runs",
        ),
        FaultKind::Set => (
            "the set has failed".into(),
            "correct what the message names",
        ),
        FaultKind::Stalls(seconds) => (
            format!("it has not come to rest, and nothing has moved for {seconds} s"),
            "run this again with `--keep`, and look at it",
        ),
    };
    let witness = match fault.kind {
        FaultKind::Refused if fault.said.contains(" is invalid: ") => "the API server",
        _ => "Argo CD",
    };
    let message = format!("{} on {cluster}: {what}", fault.subject);
    Finding::new(Level::Error, redacted(&message), help).quoting_from(witness, &tidy(fault))
}

/// The field that the API server names first: `… is invalid: spec.selector: Invalid value…`.
fn field(said: &str) -> &str {
    let rest = said.split_once(" is invalid: ").map_or("", |it| it.1);
    rest.trim_start_matches('[')
        .split(':')
        .next()
        .unwrap_or_default()
}

/// Its words without kubectl's, which name a temporary file and may quote the whole object.
fn tidy(fault: &Fault) -> String {
    let said = match fault.said.rsplit_once("\"/dev/shm/") {
        Some((_, rest)) => rest.split_once("\": ").map_or(rest, |it| it.1),
        None => &fault.said,
    };
    let is_secret = fault.object.as_ref().is_some_and(|it| it.kind == "Secret");
    match said
        .find("Invalid value: ")
        .or(said.find('{'))
        .or(said.find("map["))
    {
        Some(at) if is_secret => format!("{}… (it may quote a secret)", redacted(&said[..at])),
        _ => redacted(said).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::super::script::Key;
    use super::*;

    fn message(kind: &str, said: &str) -> String {
        let object = Key {
            kind: kind.into(),
            name: "a".into(),
            ..Key::default()
        };
        let fault = Fault {
            subject: "web".into(),
            kind: FaultKind::Refused,
            object: Some(object),
            said: said.into(),
        };
        finding(&fault, "ci").message
    }

    #[test]
    fn a_refusal_has_the_api_servers_words_alone() {
        let own = r#"Service "a" is invalid: spec.ports[0].nodePort: Invalid value: 1"#;
        let said = format!(
            "error when applying patch: {{}} for: \"/dev/shm/1\": error when patching \"/dev/shm/1\": {own}"
        );
        assert_eq!(
            message("Service", &said),
            format!("web on ci: Service a is refused\nthe API server says: {own}")
        );
        assert_eq!(field(&said), "spec.ports[0].nodePort");
    }

    #[test]
    fn nothing_of_a_secret_is_quoted() {
        for said in [
            r#"Secret "a" is invalid: data[k]: Invalid value: "hunter2": too odd"#,
            r#"error when applying patch: {"stringData":{"k":"hunter2"}}"#,
            "expected string, got map[k:hunter2]",
        ] {
            assert!(!message("Secret", said).contains("hunter2"), "{said}");
        }
    }
}
