//! An Argo CD, its settings and its health checks.

use argosmith_model::Value;

use super::config::{Config, Id};
use crate::commands::import::read::chart::Release;
use crate::commands::import::read::object::Object;
use crate::commands::import::read::settings::Check;
use crate::commands::import::read::site::Site;
use crate::commands::import::target::Target;
use crate::workspace::rust::{Block, Expr, identifier};

/// The keys of argocd-cm that have a field of the same form.
const TYPED_KEYS: [(&str, &str); 10] = [
    ("url", "url"),
    ("admin", "admin.enabled"),
    ("anonymous", "users.anonymous.enabled"),
    ("session_duration", "users.session.duration"),
    ("tracking", "application.resourceTrackingMethod"),
    ("instance_label", "application.instanceLabelKey"),
    ("reconciliation", "timeout.reconciliation"),
    ("reconciliation_jitter", "timeout.reconciliation.jitter"),
    ("hard_reconciliation", "timeout.hard.reconciliation"),
    ("kustomize_build_options", "kustomize.buildOptions"),
];

/// `install` is the Application that installs Argo CD, if the repository has it.
pub fn argocd(
    site: &Site,
    root: &str,
    install: Option<(&Object, &Release)>,
    target: &Target,
) -> Block {
    let mut block = Block::new("argocd")
        .with("repo", &target.url)
        .with("revision", &target.revision);
    let mut unless = |field, value: &str, default: &str| {
        if value != default {
            block.take(field, &value.into());
        }
    };
    unless("folder", &target.folder, "");
    unless("namespace", &site.namespace, "argocd");
    unless("root_name", root, "bootstrap");
    if let Some(root) = &site.root {
        unless(
            "root_project",
            root.value["spec"]["project"].text(),
            "default",
        );
    }
    let mut settings = settings(&site.settings.keys);
    let Some((application, release)) = install else {
        block.set("install", Expr::code("Install::External"));
        block.nest("settings", settings);
        return block;
    };

    unless("app_name", application.name(), "argocd");
    unless("release_name", &release.name, "argocd");
    let scheme = if release.repository.contains("://") {
        ""
    } else {
        "oci://"
    };
    let repository = format!("{scheme}{}", release.repository);
    unless(
        "chart_repo",
        &repository,
        "https://argoproj.github.io/argo-helm",
    );
    block.take("chart_version", &release.version);

    let mut values = release.values.clone();
    let configs = values.entry("configs");
    let chart_switches = ["create", "annotations"];
    let mut take_block = |name: &str| {
        let entries = configs.entry(name).entries_mut();
        let taken = entries.extract_if(.., |(key, _)| !chart_switches.contains(&key.as_str()));
        Value::map(taken.map(|(key, it)| (key, Value::from(it.scalar_text()).at(it.origin))))
    };
    take_block("cm");
    settings.take("params", &take_block("params"));
    let mut rbac = Block::new("rbac");
    for (field, key) in [("default_role", "policy.default"), ("policy", "policy.csv")] {
        if !configs["rbac"][key].text().is_empty() && rbac.take(field, &configs["rbac"][key]) {
            configs.entry("rbac").remove(key);
        }
    }
    settings.nest("rbac", rbac);
    // They would change argocd-cm, and how sync waves wait.
    settings.set("shipped_health_checks", false);
    block.nest("settings", settings);
    (configs.entries_mut()).retain(|(_, it)| !it.clone().non_empty().is_null());
    (values.entries_mut()).retain(|(key, it)| key != "configs" || !it.entries().is_empty());
    block.take("values", &values);
    block
}

fn settings(keys: &Value) -> Block {
    let mut block = Block::new("settings");
    let mut rest = keys.clone();
    for (field, key) in TYPED_KEYS {
        let value = &keys[key];
        let truth = Value::from(value.text().parse::<bool>().ok()).at(value.origin);
        if block.take(field, &truth.or(value)) {
            rest.remove(key);
        }
    }
    let first = rest.entries().first().map_or(keys, |(_, it)| it).origin;
    block.take("keys", &rest.clone().at(first));
    // The repository's value replaced the stock one, where a key here would add to it.
    let replaced = rest.entries().iter().map(|(key, _)| key.as_str());
    let replaced = replaced.filter(|key| argosmith_plan::settings::is_stock_key(key));
    block.take(
        "without",
        &Value::list(replaced).at(rest["resource.exclusions"].origin),
    );
    block
}

/// Declares a check, and writes its script to a file.
pub fn health_check(config: &mut Config, check: &Check) -> Id {
    let mut block = Block::new("health_check");
    if !check.group.is_empty() {
        block.set("group", &check.group);
    }
    block.set("kind", &check.kind);
    let full = check.id().replace('*', "any");
    let short = if check.kind.contains('*') {
        &full
    } else {
        &check.kind
    };
    let mut words = String::new();
    for (letter, next) in short.chars().zip(short.chars().skip(1).chain([' '])) {
        words.push(letter);
        if letter.is_lowercase() && next.is_uppercase() {
            words.push('_');
        }
    }
    let names = [identifier(&words), identifier(&full)];
    let id = config.declare("health", &[&names[0], &names[1]], block, check.lua.origin);
    let declaration = &mut config.declarations[id];
    let file = format!("health/{}.lua", declaration.function);
    declaration.block.set_at("lua", &file, check.lua.origin);
    if check.open_libs {
        declaration.block.set("open_libs", true);
    }
    (config.data).push((format!("config/{file}"), check.lua.text().to_owned()));
    id
}
