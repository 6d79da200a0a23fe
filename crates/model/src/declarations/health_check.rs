//! Health checks, and the cases that test them.

use super::cluster::Cluster;
use crate::parts::setting_texts::{ApiGroup, Condition, FieldPath, KindName, Line, Lua};
use crate::{File, List, Ref, Text, Values};

kind! {
    /// Tells Argo CD when objects of one kind are healthy. Give one of `lua`, `phases`,
    /// `conditions` and `shipped`. The check is run on its cases while the fleet compiles.
    declared HealthCheck = health_check {
        /// The API group, such as `cert-manager.io` or `*.crossplane.io`. Leave it out for the core group.
        group: ApiGroup,
        /// The kind, such as `Certificate` or `*`.
        kind: KindName [required],
        /// A script, or the path of its file.
        lua: Lua,
        /// Whether `lua` may use the `string`, `math` and `os` libraries. Default: `false`.
        open_libs: bool,
        /// Judges by the value of one field.
        phases: Phases,
        /// Judges by `status.conditions`.
        conditions: Conditions,
        /// Uses a check that comes with Argosmith.
        shipped: ShippedCheck,
        /// Objects, and the health that the check must give them.
        cases: List<HealthCase>,
        /// The clusters whose Argo CD gets the check. Default: every one that runs Argo CD.
        clusters: List<Ref<Cluster>>,
    }
}

kind! {
    /// A check that reads one field. Any value that is not listed is Progressing, and so is a
    /// status whose `observedGeneration` is behind.
    block Phases = phases {
        /// The field. Default: `status.phase`.
        field: FieldPath,
        /// The values that are Healthy.
        healthy: List<Line> [required],
        /// The values that are Degraded.
        degraded: List<Line>,
        /// The values that are Suspended.
        suspended: List<Line>,
        /// The field that holds the message, without which it is the phase. Default: `status.message`.
        message: FieldPath,
    }
}

kind! {
    /// A check that reads `status.conditions`. An object is Progressing until one of the lists
    /// applies. A status or a condition whose `observedGeneration` is behind does not count.
    block Conditions = conditions {
        /// It is Healthy when all of these hold: `["Ready", "Synced"]`.
        healthy: List<Condition> [required],
        /// It is Degraded when any of these holds, whatever else does: `["Stalled", "Synced=False"]`.
        degraded: List<Condition>,
        /// It is Suspended when any of these holds, unless it is Degraded.
        suspended: List<Condition>,
    }
}

choice! {
    /// The checks that come with Argosmith and are added on request.
    ShippedCheck {
        /// For `batch` `CronJob`: always Healthy, so it never blocks a sync, and a failed run shows only in its message.
        CronJob = "cron-job",
        /// For any kind: Healthy on the condition `Ready`, Degraded on `Stalled`, else Progressing.
        Ready = "ready",
    }
}

kind! {
    /// An object, and the health that a check must give it.
    block HealthCase = health_case {
        /// What the case shows. Default: its file, or its number.
        name: Line,
        /// The object: `values!({ "status": { "phase": "Ready" } })`. `apiVersion`, `kind`,
        /// `metadata` and `spec` are filled in if absent.
        object: Values,
        /// A file that holds the object, such as the output of `kubectl get --output yaml`.
        file: File,
        /// The health.
        expect: Health [required],
        /// The exact message. Default: any.
        message: Text,
    }
}

choice! {
    /// What Argo CD shows of an object, from best to worst.
    Health {
        /// It works.
        Healthy = "Healthy",
        /// It is paused on purpose.
        Suspended = "Suspended",
        /// It is not healthy yet. A sync wave waits for it.
        Progressing = "Progressing",
        /// It does not exist.
        Missing = "Missing",
        /// It has failed. A sync that waits for it fails too.
        Degraded = "Degraded",
        /// The check cannot tell.
        Unknown = "Unknown",
    }
}
