//! The fleet in Argosmith, in a workspace that `init` made.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use super::fleet::Size;
use super::measure::{Bench, Cost, Job};

const SHARED: &str = r#"
use argosmith::prelude::*;

#[declare]
pub fn github() -> Secret {
    secret!(name = "github-app", provider = Provider::Person)
}

pub fn cluster(name: &str) -> Cluster {
    let argocd = argocd!(repo = "https://git.example.com/acme/fleet.git", revision = "main");
    cluster!(name, argocd, arc = arc!(version = "0.14.2"))
}

pub fn standard() -> RunnerPool {
    runner_pool!(github = "https://github.com/acme", credentials = github(), namespace = "arc-runners")
}
"#;

const FROM_DATA: &str = r#"
use argosmith::prelude::*;

use crate::shared::{cluster, standard};

#[allow(dead_code)]
struct Pool { name: &'static str, min: u32, max: u32, mode: &'static str, image: &'static str, cpu: &'static str, memory: &'static str, node: &'static str }

#[declare]
fn clusters() -> Vec<Cluster> {
    CLUSTERS.iter().map(|name| cluster(name)).collect()
}

#[declare]
fn pools() -> Vec<RunnerPool> {
    let (standard, mut pools) = (standard(), Vec::new());
    for (name, cluster) in CLUSTERS.iter().zip(clusters()) {
        pools.extend(POOLS.iter().map(|pool| runner_pool!(
            name = format!("{name}-{}", pool.name),
            clusters = [&cluster],
            runners = pool.min..=pool.max,
            docker = docker!(),
            image = pool.image,
            cpu = pool.cpu,
            memory = pool.memory,
            memory_limit = pool.memory,
            node_selector = [("pool", pool.node)],
            tolerations = [format!("runners={}:NoSchedule", pool.node)],
            ..standard.clone()
        )));
    }
    pools
}
"#;

const GENERATE: &str = "cargo xtask generate";

pub struct Workspace<'a> {
    bench: &'a Bench,
    pub folder: PathBuf,
}

impl Workspace<'_> {
    /// Unless it must be `fresh`, the last run's workspace serves again, with its builds.
    pub fn new(bench: &Bench, fresh: bool) -> Result<Workspace<'_>> {
        let folder = bench.folder.join("fleet");
        if fresh || !folder.exists() {
            init(bench, "fleet")?;
            bench.shell(&folder, "cargo fetch")?;
        }
        Ok(Workspace { bench, folder })
    }

    pub fn first_generate(&self) -> Result<Cost> {
        self.bench.time(&self.folder, GENERATE)
    }

    pub fn edit_to_files(&self, size: Size) -> Result<Job<'_>> {
        self.start(&["fleet".into()])?;
        let shows_in = format!(
            "manifests/{0}/values/{0}/{0}-pool-000.yaml",
            size.last_cluster()
        );
        let edit = move |edit| {
            let (clusters, pools) = (size.clusters(), size.pools("Pool ", edit));
            self.write("fleet", &format!("{FROM_DATA}\nstatic CLUSTERS: &[&str] = &{clusters};\nstatic POOLS: &[Pool] = &{pools};\n"))
        };
        Ok(Job {
            label: format!("{size} | Argosmith"),
            folder: self.folder.clone(),
            script: GENERATE,
            edit: Box::new(edit),
            shows_in: Some(shows_in),
        })
    }

    pub fn edit_to_check(&self, files: usize) -> Result<Job<'_>> {
        let pool = move |index: usize, max: usize| {
            let source = format!(
                "use argosmith::prelude::*;\n\n#[declare]\npub fn pool() -> RunnerPool {{\n    runner_pool!(name = \"pool-{index}\", \
                 clusters = [crate::ci::ci()], runners = 1..={max}, docker = docker!(), image = \"images.example.com/runner:2.330.0\", \
                 cpu = \"2\", memory = \"8Gi\", node_selector = [(\"pool\", \"nodes\")], ..crate::shared::standard())\n}}\n"
            );
            self.write(&format!("pool_{index}"), &source)
        };
        self.start(
            &(0..files)
                .map(|index| format!("pool_{index}"))
                .chain(["ci".into()])
                .collect::<Vec<_>>(),
        )?;
        self.write("ci", "use argosmith::prelude::*;\n\n#[declare]\npub fn ci() -> Cluster {\n    crate::shared::cluster(\"ci\")\n}\n")?;
        (0..files).try_for_each(|index| pool(index, 10))?;
        Ok(Job {
            label: format!("{files} files | `cargo check`"),
            folder: self.folder.clone(),
            script: "cargo check --package config",
            edit: Box::new(move |edit| pool(0, edit)),
            shows_in: None,
        })
    }

    /// Empties the config, but for what every fleet here shares.
    pub fn start(&self, modules: &[String]) -> Result<()> {
        self.bench.shell(
            &self.folder,
            "rm -rf config/src manifests && mkdir config/src",
        )?;
        let lines: String = modules
            .iter()
            .map(|module| format!("mod {module};\n"))
            .collect();
        self.write(
            "lib",
            &format!("mod shared;\n{lines}\nargosmith::fleet!();\n"),
        )?;
        self.write("shared", SHARED)
    }

    /// Puts back the config that `init` writes.
    pub fn start_as_init(&self) -> Result<()> {
        init(self.bench, "new")?;
        let script = "rm -rf config/src manifests charts && mv ../new/config/src config/src && rm -rf ../new";
        self.bench.shell(&self.folder, script)
    }

    pub fn write(&self, module: &str, source: &str) -> Result<()> {
        Ok(fs::write(
            self.folder.join(format!("config/src/{module}.rs")),
            source,
        )?)
    }
}

/// Makes the folder `name` a new repository with a new fleet.
fn init(bench: &Bench, name: &str) -> Result<()> {
    bench.shell(
        &bench.folder,
        &format!("rm -rf {name} && git init --quiet {name}"),
    )?;
    let mut init = Command::new(env::current_exe()?);
    init.args([
        "init",
        ".",
        "--repo=https://github.com/acme/gitops",
        "--argosmith-path",
    ]);
    bench.run(init.arg(&bench.root), &bench.folder.join(name))
}
