//! The process that the user started: it prepares each rehearsal, has it played, and reports.

mod clone;
mod faults;
mod given;
mod planned;
mod prepare;
mod report;
mod supplies;

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, iter};

use anstream::eprintln;
use anyhow::{Context, Result, anyhow, bail, ensure};
use argosmith_lab::session::Session;
use argosmith_lab::tools::{Program, choose, install};
use argosmith_lab::{door, isolation};

use self::prepare::{Fleet, Prepared};
use self::report::Report;
use super::Flags;
use super::script::{Event, Played, Script};
use crate::project::Project;
use crate::repository::GitClone;
use crate::style::{count, printable};
use crate::{Outcome, manifests, tools};

pub fn run(flags: &Flags) -> Result<Outcome> {
    if flags.install && cfg!(target_os = "linux") {
        let prefix = prefix()?;
        install(&prefix, &[])?;
        eprintln!("The programs are in {}", prefix.display());
        return Ok(Outcome::Clean);
    }
    isolation::check()?;
    let project = Project::find()?;
    // Git first: a misspelt reference should not cost a build.
    let base = flags.base.as_deref();
    let base = (base.map(|it| GitClone::around(&project.root)?.at(it))).transpose()?;
    let (mut session, room) = start()?;
    let mut evaluation = project.evaluate()?;
    let now = manifests::snapshot(&mut evaluation)?;
    let snapshots = Vec::from_iter(base.iter().map(|it| &it.snapshot).chain([&now]));

    let fleet = Fleet::of(&evaluation, flags.cluster.as_deref())?;
    let all = fleet.prepare(&snapshots, &room.folder)?;
    ensure!(!all.is_empty(), "the fleet has no Argo CD");
    ensure!(
        all.len() == 1 || !flags.keep,
        "`--keep` leaves one Argo CD up, and the fleet has {}: choose with `--cluster`",
        all.len()
    );
    let mut report = Report::new(&evaluation, &room.programs);
    if let Some(base) = &base {
        report.compare_with(&fleet, base, &now)?;
    }
    for mut prepared in all {
        let Prepared { name, script, .. } = &mut prepared;
        script.door = flags.keep.then_some(room.door);
        let clusters = count(script.clusters.len(), "API server");
        eprintln!("Starting the Argo CD of {name}, and {clusters}");
        let played = play(&mut session, script)?;
        report.add(&fleet, prepared, played)?;
    }
    match flags.keep {
        true => report.keep(session.leave_up()?, room.door),
        false => drop(session),
    }
    report.print(flags)
}

/// Where `--install` puts the programs. Every fleet shares them.
fn prefix() -> Result<PathBuf> {
    let stated = env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = (stated.filter(|it| it.is_absolute()))
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no folder for the programs: set HOME or XDG_CACHE_HOME")?;
    Ok(cache.join("argosmith/programs"))
}

/// What the two processes share.
struct Room {
    folder: PathBuf,
    programs: Vec<Program>,
    /// The one port outside the lab's own network. Only `--keep` answers on it.
    door: u16,
}

fn start() -> Result<(Session, Room)> {
    let folder = tempfile::Builder::new()
        .prefix("rehearsal-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
        .context("cannot make a temporary folder")?;
    let listener = TcpListener::bind("127.0.0.1:0").context("cannot listen on loopback")?;
    let door = listener.local_addr()?.port();
    let (bin, kubeconfig) = (folder.path().join("bin"), folder.path().join("kubeconfig"));
    fs::write(&kubeconfig, door::early_kubeconfig(door).to_string())?;
    fs::set_permissions(&kubeconfig, Permissions::from_mode(0o600))?;
    let programs = choose(&prefix()?, &bin, folder.path())?.map_err(|lacking| {
        anyhow!(
            "`rehearse` lacks programs:\n  {}\n\
             To install pinned ones from conda-forge, run: cargo xtask rehearse --install",
            lacking.join("\n  ")
        )
    })?;
    // Helm downloads with the user's logins, but has no use for the user's kubeconfig.
    tools::set_variables(vec![
        ("PATH", before_path(&bin)?),
        ("KUBECONFIG", kubeconfig.into()),
    ]);
    let session = Session::start(folder.path(), &bin, listener, &["rehearse", "--inside"])?;
    let room = Room {
        folder: folder.keep(),
        programs,
        door,
    };
    Ok((session, room))
}

fn before_path(bin: &Path) -> Result<std::ffi::OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    Ok(env::join_paths(
        iter::once(bin.into()).chain(env::split_paths(&path)),
    )?)
}

fn play(session: &mut Session, script: &Script) -> Result<Played> {
    session.send(script)?;
    loop {
        match session.receive()? {
            Event::Progress(text) => eprintln!("{}", printable(&text)),
            Event::Broke(cause) => bail!("the control plane has failed: {cause}"),
            Event::Ended(played) => return Ok(played),
        }
    }
}
