//! `check --render` of apps that each have their own values for the chart of `helm create`.

use anyhow::Result;

use super::measure::{Bench, Job};
use super::workspace::Workspace;

const APPS: &str = r#"
use argosmith::prelude::*;

#[declare]
fn ci() -> Cluster {
    let argocd = argocd!(repo = "https://git.example.com/acme/fleet.git", revision = "main", install = Install::External);
    cluster!(name = "ci", argocd, kubernetes_version = "1.34.1")
}

#[declare]
fn apps() -> Vec<App> {
    let app = |number: u32| app!(
        name = format!("app-{number}"),
        clusters = [ci()],
        namespace = format!("app-{number}"),
        source = helm!(path = "charts/web"),
        values = values!({ "replicaCount": number }),
    );
    (1..=200).map(app).collect()
}
"#;

const CHECK: &str = "cargo xtask check --render";
/// On as many cores as `check --render` uses.
const BARE: &str = "seq 200 | xargs -P \"$(nproc)\" -I N helm template app-N charts/web --namespace app-N \
                    --kube-version 1.34.1 --include-crds --skip-tests --set replicaCount=N > /dev/null";

pub fn jobs<'a>(bench: &'a Bench, workspace: &'a Workspace<'_>) -> Result<[Job<'a>; 3]> {
    workspace.start(&["apps".into()])?;
    workspace.write("apps", APPS)?;
    let chart = "rm -rf charts && mkdir charts && helm create charts/web";
    bench.shell(&workspace.folder, chart)?;
    let job = |tool: &str, script, before: &'static str| Job {
        label: format!("200 apps | {tool}"),
        folder: workspace.folder.clone(),
        script,
        edit: Box::new(move |_| bench.shell(&workspace.folder, before)),
        shows_in: None,
    };
    Ok([
        job("`helm template`", BARE, "true"),
        job(
            "`check --render`, cold",
            CHECK,
            "rm -rf target/argosmith/rendered",
        ),
        job("`check --render`, warm", CHECK, "true"),
    ])
}
