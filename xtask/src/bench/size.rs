//! `size` of four weeks of jobs with daily peaks, in one pool that needs a schedule.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;

use super::measure::Job;
use super::workspace::Workspace;

const JOBS: u64 = 1_000_000;

const POOL: &str = r#"
use argosmith::prelude::*;

#[declare]
fn ci() -> Cluster {
    crate::shared::cluster("ci")
}

#[declare]
fn linux() -> RunnerPool {
    runner_pool!(name = "linux", clusters = [ci()], runners = 20..=900, image = "images.example.com/runner:latest", ..crate::shared::standard())
}
"#;

/// So many seconds after the start of Monday, 2 March 2026.
fn time(seconds: u64) -> String {
    let (day, hour) = (2 + seconds / 86_400, seconds / 3600 % 24);
    format!(
        "2026-03-{day:02}T{hour:02}:{:02}:{:02}Z",
        seconds / 60 % 60,
        seconds % 60
    )
}

pub fn job<'a>(workspace: &Workspace<'_>) -> Result<Job<'a>> {
    workspace.start(&["pool".into()])?;
    workspace.write("pool", POOL)?;
    let mut file = BufWriter::new(File::create(workspace.folder.join("../jobs.json"))?);
    let mut state = 1_u64;
    let mut below = |bound: u64| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) % bound
    };
    for id in 1..=JOBS {
        let created = match below(5) {
            0 => below(28 * 86_400),
            _ => (below(4) * 7 + below(5)) * 86_400 + 7 * 3600 + below(6 * 3600) + below(6 * 3600),
        };
        let started = created + 5 + below(90);
        let [created, started, completed] = [created, started, started + 20 + below(600)].map(time);
        writeln!(
            file,
            r#"{{"id":{id},"name":"test ({id})","labels":["linux"],"html_url":"https://github.com/acme/app-{}/actions/runs/{id}/job/{id}","status":"completed","conclusion":"success","runner_name":"linux-x7k2p-runner-{id:05x}","created_at":"{created}","started_at":"{started}","completed_at":"{completed}"}}"#,
            id % 50
        )?;
    }
    file.flush()?;
    Ok(Job {
        label: "1,000,000 jobs | `size`".into(),
        folder: workspace.folder.clone(),
        script: "cargo xtask size --jobs ../jobs.json --startup 2m --html ../size.html > ../size.txt \
                 && grep --quiet '^1000000 jobs ran' ../size.txt && grep --quiet 'period!' ../size.txt",
        edit: Box::new(|_| Ok(())),
        shows_in: None,
    })
}
