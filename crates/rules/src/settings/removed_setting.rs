use argosmith_plan::Plan;

use crate::Report;

rule! {
    /// A setting that Argo CD or its chart no longer reads.
    ///
    /// It is ignored without a word, so whatever it configured is gone.
    ///
    /// # Example
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         values = values!({ "server": { "config": { "exec.enabled": "true" } } }),
    ///     ),
    /// )
    /// ```
    ///
    /// # Fix
    /// ```rust
    /// cluster!(
    ///     name = "ops",
    ///     argocd = argocd!(
    ///         repo = "https://github.com/acme/gitops",
    ///         revision = "main",
    ///         settings = settings!(keys = [("exec.enabled", "true")]),
    ///     ),
    /// )
    /// ```
    name = "removed-setting",
    level = Error,
    allowable = true,
    plain = true,
    check = check,
}

/// Keys of argocd-cm, the version that dropped each, and what replaces it.
pub(super) const REMOVED: [(&str, &str, [&str; 2]); 5] = [
    (
        "configManagementPlugins",
        "2.8",
        [
            "run each plugin as a sidecar of the repo-server",
            ", with `config_management_plugin!`",
        ],
    ),
    (
        "repositories",
        "3.0",
        [
            "make each a Secret labelled `argocd.argoproj.io/secret-type: repository`",
            ", with `repository!`",
        ],
    ),
    (
        "helm.repositories",
        "3.0",
        [
            "make each a Secret labelled `argocd.argoproj.io/secret-type: repository`",
            ", with `repository!`",
        ],
    ),
    (
        "repository.credentials",
        "3.0",
        [
            "make each a Secret labelled `argocd.argoproj.io/secret-type: repo-creds`",
            ", with `repository!`",
        ],
    ),
    (
        "server.rbac.log.enforce.enable",
        "3.0",
        [
            "remove it: access to logs is always enforced, so grant `get logs`",
            " in `rbac`",
        ],
    ),
];

/// Values of the chart, and the field of `settings!` that replaces each.
const MOVED: [(&str, &str, &str); 2] = [
    ("config", "configs.cm", "keys"),
    ("rbacConfig", "configs.rbac", "rbac"),
];

fn check(plan: &Plan, report: &mut Report<'_>) {
    for settings in plan.settings.instances.values() {
        if report.is_plain && settings.instance.deployed.version < Some((3, 0)) {
            continue;
        }
        let owner = &settings.instance.owner;
        for (key, version, help) in REMOVED {
            if let Some(value) = settings.argocd_cm.get(key) {
                report.add(
                    owner,
                    settings.key_origin(key, value),
                    format!("Argo CD has ignored `{key}` since {version}"),
                    report.advice(help.concat(), help[0]),
                );
            }
        }
        for (old, new, field) in MOVED {
            if let Some(value) = settings.patched_values["server"].get(old) {
                let message = format!(
                    "the chart has ignored `server.{old}` since 6.0, so none of this would reach Argo CD"
                );
                report.add(
                    owner,
                    value.origin,
                    message,
                    report.advice(
                        format!("move it to `{field}` in `settings!`, which becomes `{new}`"),
                        format!("move it to `{new}`"),
                    ),
                );
            }
        }
    }
}
