//! The same fleet in go-jsonnet, CUE and cdk8s. Their sources are in `bench/`.

use std::fs;

use anyhow::Result;

use super::fleet::Size;
use super::measure::{Bench, Job};

pub struct Peer {
    name: &'static str,
    sources: &'static [&'static str],
    /// Installs what `bench/environment.yml` does not.
    install: &'static str,
    script: &'static str,
    data_file: &'static str,
    data: fn(String, String) -> String,
}

pub static PEERS: [Peer; 3] = [
    Peer {
        name: "go-jsonnet",
        sources: &["fleet.jsonnet", "write.py"],
        install: "python -m pip install --quiet gojsonnet==0.22.0",
        script: "python write.py fleet.jsonnet",
        data_file: "data.libsonnet",
        data: |clusters, pools| format!("{{ clusters: {clusters}, pools: {pools} }}\n"),
    },
    Peer {
        name: "CUE",
        sources: &["fleet.cue", "write.py"],
        install: "true",
        script: "cue export --expression files --force --outfile files.json && python write.py files.json",
        data_file: "data.cue",
        data: |clusters, pools| format!("package fleet\nclusters: {clusters}\npools: {pools}\n"),
    },
    Peer {
        name: "cdk8s",
        sources: &["main.ts", "package.json", "tsconfig.json"],
        install: "npm install --omit=dev --no-audit --no-fund",
        script: "node_modules/.bin/ts-node main.ts",
        data_file: "data.ts",
        data: |clusters, pools| {
            format!(
                "import type {{ Pool }} from './main';\nexport const clusters = {clusters};\nexport const pools: Pool[] = {pools};\n"
            )
        },
    },
];

pub fn install(bench: &Bench) -> Result<()> {
    for peer in &PEERS {
        let folder = bench.folder.join("peers").join(peer.name);
        fs::create_dir_all(&folder)?;
        for file in peer.sources {
            fs::copy(bench.root.join("bench").join(file), folder.join(file))?;
        }
        bench.shell(&folder, peer.install)?;
    }
    Ok(())
}

impl Peer {
    pub fn edit_to_files(&self, bench: &Bench, size: Size) -> Result<Job<'_>> {
        let folder = bench.folder.join("peers").join(self.name);
        bench.shell(&folder, "rm -rf out")?;
        let data_file = folder.join(self.data_file);
        Ok(Job {
            label: format!("{size} | {}", self.name),
            folder,
            script: self.script,
            edit: Box::new(move |number| {
                let data = (self.data)(size.clusters(), size.pools("", number));
                Ok(fs::write(&data_file, data)?)
            }),
            shows_in: Some(format!("out/{}/values/pool-000.yaml", size.last_cluster())),
        })
    }
}
