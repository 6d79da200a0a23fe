//! The rules about Argo CD's settings and health checks, wherever people keep those.

use super::{Repo, application, release};

const HEALTH: &str = "resource.customizations.health";

fn config_map(name: &str, data: &str) -> String {
    let data = data.replace('\n', "\n  ");
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  {data}\n")
}

/// With an Argo CD that manages itself.
fn with_argocd(version: &str, values: &str) -> Repo {
    let repo = Repo::new();
    repo.write(
        "apps/argocd.yaml",
        &release("argocd", "argo-cd", version, "argocd"),
    )
    .write("values/argocd.yaml", values);
    repo
}

#[test]
fn a_fault_in_a_config_map_that_nothing_syncs_is_at_its_line() {
    let repo = Repo::new();
    let script = |body: &str| {
        format!("{HEALTH}.acme.io_Db: |\n  local health = {{}}\n  {body}\n  return health")
    };
    let combined = "resource.customizations: |\n  acme.io/Db:\n    health.lua: |\n      local a = 1\n      return a a";
    let policy = |line: &str| {
        format!("policy.csv: |\n  p, role:deployer, applications, sync, */*, allow\n  {line}")
    };
    for (name, data, found) in [
        (
            "cm",
            "timeout.reconcilation: 60s",
            "unknown-setting: timeout.reconcilation: 60s",
        ),
        (
            "cm",
            "timeout.reconciliation: '60'",
            "invalid-setting: timeout.reconciliation: '60'",
        ),
        ("cm", &script("if then"), "lua-syntax: if then"),
        ("cm", combined, "lua-syntax: return a a"),
        (
            "cm",
            &script("health.status = obj.status.phase or 'Unknown'"),
            "lua-error: health.status = obj.status.phase or 'Unknown'",
        ),
        (
            "cm",
            &script("health.status = 'Ready'"),
            "health-result: return health",
        ),
        (
            "cmd-params-cm",
            "server.insecur: 'true'",
            "unknown-setting: server.insecur: 'true'",
        ),
        (
            "rbac-cm",
            &policy("p, role:a, applications"),
            "rbac-syntax: p, role:a, applications",
        ),
        (
            "rbac-cm",
            &policy("g, devs, role:deploer"),
            "rbac-undefined-role: g, devs, role:deploer",
        ),
    ] {
        repo.write(
            "setup/settings.yaml",
            &config_map(&format!("argocd-{name}"), data),
        );
        assert_eq!(repo.quoted(), [found], "{data}");
    }
}

#[test]
fn what_another_file_or_the_version_may_settle_is_no_finding() {
    let repo = Repo::new();
    // A CRD may require the fields of a spec.
    let of_spec = format!(
        "{HEALTH}.acme.io_Db: |\n  return {{status = 'Progressing', message = obj.spec.engine.name}}"
    );
    for (name, data) in [
        (
            "cm",
            "oidc.config: |\n  name: Acme\n  clientSecret: <path:kv/sso#secret>",
        ),
        ("cm", "repositories: |\n  - url: https://git.example.com/a"),
        ("cm", "admin.enabled: ${ADMIN}"),
        ("cm", &of_spec),
        ("rbac-cm", "policy.csv: g, devs, role:made-elsewhere"),
    ] {
        repo.write(
            "setup/settings.yaml",
            &config_map(&format!("argocd-{name}"), data),
        );
        assert_eq!(repo.quoted(), [""; 0], "{data}");
    }
}

#[test]
fn settings_are_found_in_values_in_patches_and_in_generators() {
    let patch = config_map("argocd-cm", "exec.enable: 'true'").replace('\n', "\n      ");
    let kustomization = format!(
        "configMapGenerator: [{{name: argocd-rbac-cm, files: [policy.csv]}}]\npatches:\n  - patch: |\n      {patch}"
    );
    let repo = Repo::new();
    repo.write("argocd/kustomization.yaml", &kustomization)
        .write(
            "argocd/policy.csv",
            "# Developers\np, devs, apps, get, */*, allow\n",
        )
        .write(
            "argocd/values.yaml",
            "argo-cd:\n  configs:\n    cm: {scopes: '[groups]'}\n",
        );
    let found = [
        "unknown-setting: exec.enable: 'true'",
        "rbac-no-effect: p, devs, apps, get, */*, allow",
        "unknown-setting: cm: {scopes: '[groups]'}",
    ];
    assert_eq!(repo.quoted(), found);
    assert_eq!(repo.found(&["--root", "root.yaml"]), [""; 0]);
}

#[test]
fn an_argocd_that_manages_itself_is_judged_whole_and_with_its_apps() {
    let values = "configs:\n  cm:\n    oidc.config: 'name: Acme'\n    repositories: '[]'\n";
    let endpoints = "apiVersion: v1\nkind: Endpoints\nmetadata: {name: db}\n";
    let charts = "helmCharts: [{name: db, repo: 'https://charts.example.com', version: 1.0.0}]\n";
    let early = application("db", "db").replace(
        "spec:",
        "  annotations: {argocd.argoproj.io/sync-wave: '-1'}\nspec:",
    );
    let found = |version| {
        let repo = with_argocd(version, values);
        repo.write("web/endpoints.yaml", endpoints)
            .write("apps/db.yaml", &early)
            .write("db/kustomization.yaml", charts);
        repo.found(&[])
    };
    let all = [
        "kustomize-helm-disabled db/kustomization.yaml:1",
        "waves-without-health values/argocd.yaml:2",
        "sso-without-url values/argocd.yaml:3",
        "removed-setting values/argocd.yaml:4",
        "kind-excluded web/endpoints.yaml:2",
    ];
    assert_eq!(found("9.5.20"), all);
    // That chart installs Argo CD 2, whose stock settings are not known.
    assert_eq!(found("7.7.0"), [""; 0]);
}

#[test]
fn a_comment_of_lua_silences_a_finding_in_a_script() {
    let script =
        "return {status = obj.status.phase} -- argosmith: allow lua-error: a webhook sets it";
    let (repo, data) = (Repo::new(), format!("{HEALTH}.acme.io_Db: |\n  {script}"));
    let report = repo
        .write("cm.yaml", &config_map("argocd-cm", &data))
        .json(&[]);
    assert_eq!(report["silenced"], 1);
}

#[test]
fn no_format_shows_a_secret_on_the_line_of_a_finding() {
    let repo = Repo::new();
    for data in [
        "webhook.github.secret: hunter22",
        "oidc.config: '{name: Acme, clientSecret: hunter22}'",
        "dex.config: |\n  connectors: [{config: {bindPW: hunter22}}]",
        "admin.password: hunter22: [",
        "oidc.config: {clientSecret: hunter22}",
    ] {
        repo.write("setup/cm.yaml", &config_map("argocd-cm", data));
        assert_eq!(repo.found(&[]).len(), 1, "{data}");
        for format in ["human", "json", "github", "sarif"] {
            let shown = repo.audit(&["--format", format]).stdout;
            assert!(!shown.contains("hunter22"), "{shown}");
        }
    }
}
