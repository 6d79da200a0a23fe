//! `rehearse` of the fleet that `init` writes, with its programs installed and its charts cached.

use std::{env, fs};

use anyhow::Result;

use super::measure::{Bench, Job};
use super::workspace::Workspace;

/// The programs go beside the fleet, and not into the user's own cache.
const INSTALL: &str = "XDG_CACHE_HOME=\"$PWD/../cache\" cargo xtask rehearse --install";
const REHEARSE: &str = "XDG_CACHE_HOME=\"$PWD/../cache\" cargo xtask rehearse";

pub fn job<'a>(bench: &'a Bench, workspace: &'a Workspace<'_>) -> Result<Job<'a>> {
    workspace.start_as_init()?;
    if let Ok(mirror) = env::var("ARGOSMITH_BENCH_CHART_REPO") {
        let mut source = fs::read_to_string(workspace.folder.join("config/src/clusters.rs"))?;
        for start in ["argocd!(", "arc!("] {
            source = source.replace(start, &format!("{start}chart_repo = {mirror:?}, "));
        }
        workspace.write("clusters", &source)?;
    }
    bench.shell(&workspace.folder, INSTALL)?;
    Ok(Job {
        label: "a new fleet | `rehearse`".into(),
        folder: workspace.folder.clone(),
        script: REHEARSE,
        edit: Box::new(|_| Ok(())),
        shows_in: None,
    })
}
