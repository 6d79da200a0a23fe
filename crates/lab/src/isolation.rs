//! A network that holds only loopback, and a process tree that ends with its first program.
//!
//! Argo CD opens a metrics port on every interface, and etcd and Redis ask for no password. In here
//! nobody else can reach them, and they can reach nobody.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use argosmith_yaml::run_program;

const UNSHARE: [&str; 7] = [
    "unshare",
    "--map-root-user",
    "--net",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
];

/// Brings loopback up with the socat in `$0`. The shell stays, to collect orphans.
const SCRIPT: &str = r#""$0" -u /dev/null INTERFACE:lo,iff-up && "$@"; exit $?"#;

/// The words to put before a program and its arguments. `bin` holds the lab's programs.
pub fn words(bin: &Path) -> Vec<String> {
    let socat = bin.join("socat").display().to_string();
    let all = UNSHARE.into_iter().chain(["sh", "-c", SCRIPT, &socat]);
    all.map(String::from).collect()
}

/// A command that runs its arguments in isolation.
pub fn command(bin: &Path) -> Command {
    let mut command = Command::new(UNSHARE[0]);
    command.args(&words(bin)[1..]);
    command
}

/// Fails, with the system's own words, unless this machine lets a program be isolated.
pub fn check() -> Result<()> {
    let mut trial = Command::new(UNSHARE[0]);
    let said = match run_program(trial.args(&UNSHARE[1..]).args(["sh", "-c", ":"]), &[]) {
        Ok(Ok(_)) => return Ok(()),
        Ok(Err(said)) => said,
        Err(error) => error.to_string(),
    };
    bail!(
        "the control plane cannot be isolated here, so it is not started: {said}\n\
         It needs Linux, util-linux's `unshare` and unprivileged user namespaces, which most containers \
         forbid. Run it on a Linux machine or VM, or on GitHub's Ubuntu runners. On Ubuntu, first run:\n  \
         sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
    )
}

/// Fails unless this process has a network that leads nowhere.
pub(crate) fn confirm() -> Result<()> {
    let routes = fs::read_to_string("/proc/net/route").context("the lab needs Linux")?;
    let first = fs::read_to_string("/proc/1/cmdline").unwrap_or_default();
    ensure!(
        routes.lines().count() <= 1 && first.contains(SCRIPT),
        "the lab runs only in a network of its own"
    );
    Ok(())
}
