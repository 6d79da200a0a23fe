//! Runs a command under GNU `time`, which counts its children too.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use anyhow::{Context, Result, bail, ensure};

pub struct Bench {
    /// This repository.
    pub root: PathBuf,
    /// Where the tools and the fleets go.
    pub folder: PathBuf,
}

/// A command to time after an edit.
pub struct Job<'a> {
    /// The first two columns of its row.
    pub label: String,
    pub folder: PathBuf,
    pub script: &'static str,
    /// Puts a number in the fleet.
    pub edit: Box<dyn Fn(usize) -> Result<()> + 'a>,
    /// The file in which that number must then show.
    pub shows_in: Option<String>,
}

/// CPU seconds, wall seconds, and the largest process's peak in MiB.
pub struct Cost([f64; 3]);

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [cpu, wall, peak] = self.0;
        write!(f, "{cpu:.2} | {wall:.2} | {peak:.0}")
    }
}

impl Bench {
    pub fn new(root: &Path) -> Result<Bench> {
        let bench = Bench {
            root: root.into(),
            folder: root.join("target/bench"),
        };
        fs::create_dir_all(&bench.folder)?;
        if !bench.folder.join("tools/bin/helm").exists() {
            bench.shell(&bench.folder, "micromamba create --yes --quiet --prefix \"$PWD/tools\" --file ../../bench/environment.yml")?;
        }
        Ok(bench)
    }

    /// Runs `script` in `folder`, with the installed tools first on the path.
    pub fn shell(&self, folder: &Path, script: &str) -> Result<()> {
        self.run(Command::new("sh").args(["-c", script]), folder)
    }

    pub fn run(&self, command: &mut Command, folder: &Path) -> Result<()> {
        argosmith_cli::tools::cargo::leave(command);
        let path = format!("{}/tools/bin:{}", self.folder.display(), env::var("PATH")?);
        let output = command
            .env("PATH", path)
            .current_dir(folder)
            .stdin(Stdio::null())
            .output()
            .with_context(|| format!("cannot run {command:?}"))?;
        ensure!(
            output.status.success(),
            "{command:?} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(())
    }

    pub fn time(&self, folder: &Path, script: &str) -> Result<Cost> {
        let report = self.folder.join("time.txt");
        let mut time = Command::new(self.folder.join("tools/bin/time"));
        self.run(
            time.args(["--format=%U %S %e %M", "--output"])
                .arg(&report)
                .args(["sh", "-c", script]),
            folder,
        )?;
        let numbers: Vec<f64> = fs::read_to_string(report)?
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        let [user, system, wall, peak] = numbers[..] else {
            bail!("`time` reported {numbers:?}")
        };
        Ok(Cost([user + system, wall, peak / 1024.0]))
    }

    /// The median cost of each job. They take turns, so that a busy spell slows them all alike.
    pub fn medians(&self, jobs: &[Job<'_>], runs: usize) -> Result<Vec<Cost>> {
        let mut costs: Vec<Vec<Cost>> = jobs.iter().map(|_| Vec::new()).collect();
        for number in 7001..=7001 + runs {
            for (job, costs) in jobs.iter().zip(&mut costs) {
                (job.edit)(number)?;
                costs.push(self.time(&job.folder, job.script)?);
                if let Some(file) = &job.shows_in {
                    let text = fs::read_to_string(job.folder.join(file))?;
                    ensure!(
                        text.contains(&number.to_string()),
                        "the edit did not reach {file}"
                    );
                }
            }
        }
        Ok(costs.iter().map(|costs| median(&costs[1..])).collect())
    }
}

fn median(costs: &[Cost]) -> Cost {
    Cost([0, 1, 2].map(|column| {
        let mut values: Vec<_> = costs.iter().map(|cost| cost.0[column]).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    }))
}
