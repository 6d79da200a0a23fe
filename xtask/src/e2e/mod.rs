//! `cargo xtask e2e`: installs the pinned tools, then runs the ignored tests of `tests/e2e`.

mod upstream;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, io};

use anyhow::{Context, Result, bail};
use argosmith_lab::isolation;
use argosmith_lab::tools::{Pin, install};

const HELP: &str = "\
Runs the end-to-end tests against Kubernetes, Argo CD, Helm, Kustomize and OpenTofu

Usage: cargo xtask e2e [FILTER]... [TEST RUNNER OPTION]...

Environment:
  ARGOSMITH_E2E_TOOLS             Where the tools are installed [default: target/e2e/tools]
  ARGOSMITH_E2E_ARGOCD_CRDS       A folder of Argo CD's CRDs
  ARGOSMITH_E2E_ARC_CRDS          A folder of ARC's CRDs
  ARGOSMITH_E2E_CHARTS            A folder of upstream's packaged charts, or `stand-in`
  ARGOSMITH_E2E_INSTALL_MANIFEST  Argo CD's install.yaml, or `stand-in`

What the last four do not name is downloaded from upstream, into target/e2e.";

/// What the tests need beside the lab's own programs.
const MORE_TOOLS: [Pin; 6] = [
    ("actionlint", "1.7.12"),
    ("opentofu", "1.11.5"),
    ("terraform-provider-helm", "3.1.2"),
    ("terraform-provider-kubectl", "2.1.3"),
    ("terraform-provider-kubernetes", "3.1.0"),
    ("terraform-provider-time", "0.14.0"),
];

pub fn main(arguments: &[String]) -> ExitCode {
    if arguments
        .iter()
        .any(|argument| argument == "--help" || argument == "-h")
    {
        println!("{HELP}");
        return ExitCode::SUCCESS;
    }
    match test(arguments) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn test(arguments: &[String]) -> Result<bool> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .context("xtask has no workspace")?;
    let cache = root.join("target/e2e");
    isolation::check()?;
    let tools = setting("ARGOSMITH_E2E_TOOLS")?.unwrap_or(cache.join("tools"));
    install(&tools, &MORE_TOOLS)?;
    let inputs = upstream::locate(&cache, &tools)?;

    let mut runner = isolation::words(&tools.join("bin"));
    runner.extend(["env", "CARGO_NET_OFFLINE=true"].map(String::from));
    let mut cargo = argosmith_cli::tools::cargo::command();
    cargo
        .current_dir(root)
        .env("ARGOSMITH_E2E_TOOLS", &tools)
        .envs(inputs)
        .args([
            "test",
            "--package=argosmith-tests",
            "--test=e2e",
            "--config",
        ])
        .arg(format!("target.'cfg(unix)'.runner={runner:?}"))
        .args(["--", "--ignored"])
        .args(arguments);
    // A lab mostly waits, but each holds nearly 2 GB.
    if env::var_os("RUST_TEST_THREADS").is_none() {
        cargo.env("RUST_TEST_THREADS", "3");
    }
    Ok(cargo.status().context("cannot run Cargo")?.success())
}

/// The path in an environment variable, made absolute because the tests run in other folders.
fn setting(name: &str) -> io::Result<Option<PathBuf>> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(std::path::absolute)
        .transpose()
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot run `{program}`"))?;
    if !status.success() {
        bail!("`{program}` failed ({status})");
    }
    Ok(())
}
