//! When a sync applies an object (`gitops-engine/pkg/sync/{hook,syncwaves,sync_phase.go}`, and
//! `controller/hook.go`).

use std::fmt;

use argosmith_model::Value;

use crate::object::written_wave;

/// The annotation that makes an object a hook.
pub const HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";

/// The phases, in their order. A sync that succeeds ends with the third.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before the app's own objects.
    PreSync,
    /// With them.
    Sync,
    /// Once they are healthy.
    PostSync,
    /// When a sync has failed.
    SyncFail,
    /// Before the app is deleted.
    PreDelete,
    /// After that.
    PostDelete,
}

/// A place in a sync. Each step waits until all of the one before it is healthy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    /// Its phase.
    pub phase: Phase,
    /// Its wave in that phase.
    pub wave: i64,
}

impl Step {
    /// The first step that applies `object`; none if it is skipped, or is a hook that Argo CD never
    /// runs, such as a chart's test.
    pub fn of(object: &Value) -> Option<Step> {
        let annotations = &object["metadata"]["annotations"];
        let words = |key: &str| annotations[key].text().split(',').map(str::trim);
        let first = |key: &str| words(key).filter_map(phase).min();
        let phase = match first(HOOK) {
            None if words(HOOK).any(|word| word == "Skip") => return None,
            None if is_hook(object) => first(HELM_HOOK)?,
            phase => phase.unwrap_or(Phase::Sync),
        };
        let waves = [written_wave(object), &annotations["helm.sh/hook-weight"]];
        let wave = waves.iter().find_map(|wave| wave.text().parse().ok());
        let wave = wave.unwrap_or(0);
        Some(Step { phase, wave })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.phase, self.wave) {
            (Phase::Sync, wave) => write!(f, "wave {wave}"),
            (phase, 0) => write!(f, "{phase:?}"),
            (phase, wave) => write!(f, "wave {wave} of {phase:?}"),
        }
    }
}

/// Whether Argo CD leaves `object` out when it compares an app with Git.
pub fn is_hook(object: &Value) -> bool {
    let annotations = &object["metadata"]["annotations"];
    let of_helm = annotations.get(HELM_HOOK);
    annotations.get(HOOK).is_some() || of_helm.is_some_and(|hook| *hook != "crd-install")
}

fn phase(word: &str) -> Option<Phase> {
    Some(match word {
        "PreSync" | "pre-install" | "pre-upgrade" => Phase::PreSync,
        "Sync" => Phase::Sync,
        "PostSync" | "post-install" | "post-upgrade" => Phase::PostSync,
        "SyncFail" => Phase::SyncFail,
        "PreDelete" | "pre-delete" => Phase::PreDelete,
        "PostDelete" | "post-delete" => Phase::PostDelete,
        _ => return None,
    })
}
