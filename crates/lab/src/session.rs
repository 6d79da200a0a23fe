//! This program, started again in isolation, and the line between the two.
//!
//! The inner one ends when the line closes, which it does however the outer one ends. That ends
//! every process in there, and then its folder is removed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::{env, thread};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::isolation;

/// Runs its arguments, and then removes the folder `$0`. A signal to it ends them.
///
/// It signals its one child, and only until that is collected: then the id may be another's.
const KEEPER: &str = r#"exec 3<&0
"$@" <&3 &
trap 'trap "" TERM HUP; kill -s KILL $!' TERM HUP
wait; wait
trap "" TERM HUP
rm -rf "$0" || { sleep 1; rm -rf "$0"; }"#;

/// The line after which the inner program outlives the outer one.
const STAY: &str = "stay";

/// The outer end. Dropping it waits until nothing is left of the inner one.
pub struct Session {
    keeper: Child,
    is_left_up: bool,
    line: BufReader<UnixStream>,
    log: PathBuf,
}

impl Session {
    /// Runs this program with `arguments` in `folder`, which it takes over, and hands it `door`.
    pub fn start(
        folder: &Path,
        bin: &Path,
        door: TcpListener,
        arguments: &[&str],
    ) -> Result<Session> {
        let (ours, theirs) = UnixStream::pair()?;
        let log = folder.join("session.log");
        let keeper = Command::new("sh")
            .args(["-c", KEEPER])
            .arg(folder)
            .args(isolation::words(bin))
            .arg(env::current_exe()?)
            .args(arguments)
            .current_dir(folder)
            .stdin(OwnedFd::from(door))
            .stdout(OwnedFd::from(theirs))
            .stderr(File::create(&log)?)
            // Ctrl-C must not reach it, or nobody would be left to remove the folder.
            .process_group(0)
            .spawn()
            .context("cannot start `sh`")?;
        Ok(Session {
            keeper,
            is_left_up: false,
            line: BufReader::new(ours),
            log,
        })
    }

    /// Sends one message.
    pub fn send(&self, message: &impl Serialize) -> Result<()> {
        send(self.line.get_ref(), message).context("the lab has ended")
    }

    /// Waits for one message.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        // Opened first, since it goes with the folder.
        let log = File::open(&self.log);
        let mut line = String::new();
        if self.line.read_line(&mut line).unwrap_or(0) == 0 {
            let said = log.and_then(io::read_to_string).unwrap_or_default();
            bail!("the lab has ended\n{}", said.trim_end());
        }
        Ok(serde_json::from_str(&line)?)
    }

    /// Lets it run on. Gives the id of the process whose end is its end.
    pub fn leave_up(mut self) -> Result<u32> {
        writeln!(self.line.get_ref(), "{STAY}")?;
        self.is_left_up = true;
        Ok(self.keeper.id())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.is_left_up {
            let _ = self.line.get_ref().shutdown(Shutdown::Both);
            let _ = self.keeper.wait();
        }
    }
}

/// The inner end.
pub struct Inside {
    line: UnixStream,
    heard: Receiver<String>,
}

impl Inside {
    /// Takes up the line, and ends this process when that closes.
    pub fn join() -> Result<Inside> {
        isolation::confirm()?;
        let line = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
        let (lines, (tell, heard)) = (BufReader::new(line.try_clone()?).lines(), mpsc::channel());
        thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                if line == STAY {
                    return;
                }
                let _ = tell.send(line);
            }
            process::exit(0);
        });
        Ok(Inside { line, heard })
    }

    /// The socket that was opened outside.
    pub fn door(&self) -> Result<TcpListener> {
        Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
    }

    /// Sends one message, if anybody still listens.
    pub fn send(&self, message: &impl Serialize) {
        let _ = send(&self.line, message);
    }

    /// Waits for one message. None once the lab has been left up.
    pub fn receive<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let line = self.heard.recv().ok();
        Ok(line.map(|it| serde_json::from_str(&it)).transpose()?)
    }
}

fn send(mut line: &UnixStream, message: &impl Serialize) -> Result<()> {
    Ok(line.write_all((serde_json::to_string(message)? + "\n").as_bytes())?)
}
