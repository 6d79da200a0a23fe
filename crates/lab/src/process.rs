//! Servers, their ports, and waiting for them.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

/// How long anything may take. It is generous because a busy machine is slow, not wrong.
pub const PATIENCE: Duration = Duration::from_secs(240);

/// A server, which ends when this is dropped.
pub(crate) struct Process {
    child: Mutex<Child>,
    log: PathBuf,
}

impl Process {
    pub(crate) fn start(command: &mut Command, log: PathBuf) -> Result<Process> {
        let file = File::create(&log).with_context(|| format!("cannot write {}", log.display()))?;
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone()?)
            .stderr(file);
        let child = (command.spawn())
            .with_context(|| format!("cannot start `{}`", command.get_program().display()))?;
        Ok(Process {
            child: Mutex::new(child),
            log,
        })
    }

    /// Fails if it has ended.
    pub(crate) fn check(&self) -> Result<()> {
        let ended = hold(&self.child).try_wait()?;
        ended.map_or(Ok(()), |status| {
            Err(self.failure(&format!("has ended ({status})")))
        })
    }

    pub(crate) fn wait_until(&self, mut ready: impl FnMut() -> bool) -> Result<()> {
        let started = Instant::now();
        while !ready() {
            self.check()?;
            if started.elapsed() > PATIENCE {
                return Err(self.failure("does not come up"));
            }
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    pub(crate) fn wait_for_log(&self, text: &str) -> Result<()> {
        self.wait_until(|| fs::read_to_string(&self.log).is_ok_and(|log| log.contains(text)))
    }

    fn failure(&self, what: &str) -> anyhow::Error {
        const SHOWN: usize = 10;
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines = Vec::from_iter(log.lines());
        let tail = lines[lines.len().saturating_sub(SHOWN)..].join("\n");
        let name = self.log.file_stem().unwrap_or_default().display();
        anyhow!("{name} {what}. Its log ends:\n{tail}")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let mut child = hold(&self.child);
        let _ = child.kill();
        let _ = child.wait();
    }
}

/// A port that nothing uses: the run has a network of its own, and the kernel hands out higher ones.
pub(crate) fn port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(20_000);
    let next = || NEXT.fetch_add(1, Ordering::Relaxed);
    // A repository on loopback has the port that its URL names. Trying to bind would hand the
    // socket to any child that is just starting, so this connects.
    let is_free = |port: &u16| std::net::TcpStream::connect(("127.0.0.1", *port)).is_err();
    std::iter::repeat_with(next)
        .find(is_free)
        .unwrap_or_default()
}

pub(crate) fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind(("127.0.0.1", port)).with_context(|| format!("cannot listen on port {port}"))
}

pub(crate) fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
