//! Chart archives: downloaded once, kept under their digest, and held to the lock file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, fs};

use anyhow::{Context as _, Result, ensure};
use argosmith_plan::apps::{LOCK_FILE, RemoteChart, is_exact_version};
use argosmith_yaml::read_bytes;
use sha2::{Digest, Sha256};

use super::Context;
use crate::tools::fault;
use crate::tools::helm::Helm;

/// A chart's digest, once it is known. Its lock keeps two apps from downloading the chart at once.
type Pin = Arc<Mutex<Option<String>>>;

/// The charts of one run.
pub struct Charts<'a> {
    context: &'a Context,
    locked: BTreeMap<String, String>,
    used: Mutex<BTreeMap<String, Pin>>,
    /// A repository that does not answer is not waited for once for each app.
    failed: Mutex<BTreeMap<String, Unfetched>>,
    is_offline: bool,
}

/// A chart that `helm pull` did not bring.
#[derive(Clone, Debug)]
pub struct Unfetched {
    chart: String,
    pub said: String,
}

impl Unfetched {
    /// Its address without any login, and its version, which an `@` would make look like one.
    pub fn name(&self) -> String {
        let (address, version) = self.chart.rsplit_once('@').unwrap_or((&self.chart, ""));
        format!(
            "{} {version}",
            argosmith_model::credential::redacted(address)
        )
    }

    /// Whether the repository has answered that it lacks the chart or its version.
    pub fn is_absent(&self) -> bool {
        let said = self.said.trim_end();
        said.contains("not found in ") && said.ends_with(" repository")
            || said.ends_with(": not found")
            || said.contains("could not locate a version matching")
    }
}

impl fmt::Display for Unfetched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot download {}: {}", self.chart, self.said)
    }
}

impl std::error::Error for Unfetched {}

impl<'a> Charts<'a> {
    pub fn new(locked: BTreeMap<String, String>, context: &'a Context) -> Self {
        Charts {
            context,
            locked,
            used: Mutex::default(),
            failed: Mutex::default(),
            is_offline: false,
        }
    }

    /// The same, failing where it would download.
    pub fn offline(self) -> Self {
        Charts {
            is_offline: true,
            ..self
        }
    }

    /// The chart's digest. Only a chart that the lock file lacks is fetched for it.
    ///
    /// `vendored` is a copy of the archive in the repository, which spares the download.
    pub fn digest(&self, chart: &RemoteChart, vendored: Option<&[u8]>) -> Result<String> {
        let pin = self.pin(chart);
        let mut pin = hold(&pin);
        match &*pin {
            Some(digest) => Ok(digest.clone()),
            None => Ok(pin
                .insert(self.store(&self.fetch(chart, vendored)?)?)
                .clone()),
        }
    }

    /// The path of an archive that has the chart's digest.
    pub fn archive(&self, chart: &RemoteChart, vendored: Option<&[u8]>) -> Result<PathBuf> {
        let expected = self.digest(chart, vendored)?;
        let path = self.path(&expected);
        let pin = self.pin(chart);
        let _downloading = hold(&pin);
        if read_bytes(&path).is_ok_and(|bytes| sha256(&bytes) == expected) {
            return Ok(path);
        }
        let found = self.store(&self.fetch(chart, vendored)?)?;
        if found != expected {
            return Err(fault(format!(
                "the chart {} has changed since manifests/{LOCK_FILE} pinned it\n\
                 It was {expected} and is now {found}. If you trust the new content, run \
                 `cargo xtask generate --update-charts` and review what it renders.",
                chart.key()
            )));
        }
        Ok(path)
    }

    /// The digest and the archive of a chart that need not be pinned. One of an exact version is
    /// downloaded once, and then serves without a network.
    pub fn cached(&self, chart: &RemoteChart) -> Result<(String, PathBuf)> {
        let note = self
            .path(&sha256(chart.key().as_bytes()))
            .with_extension("digest");
        let noted = fs::read_to_string(&note)
            .ok()
            .filter(|it| self.path(it).exists());
        if let Some(digest) = noted.filter(|_| is_exact_version(&chart.version)) {
            hold(&self.pin(chart)).get_or_insert(digest);
        }
        let digest = self.digest(chart, None)?;
        if !self.path(&digest).exists() {
            self.archive(chart, None)?;
        }
        if fs::read_to_string(&note).ok().as_ref() != Some(&digest) {
            let draft = tempfile::NamedTempFile::new_in(&self.context.cache)?;
            fs::write(&draft, &digest)?;
            draft.persist(&note)?;
        }
        Ok((digest.clone(), self.path(&digest)))
    }

    /// The digests of the charts that were asked for.
    pub fn used(&self) -> BTreeMap<String, String> {
        let pinned = |(key, pin): (&String, &Pin)| Some((key.clone(), hold(pin).clone()?));
        hold(&self.used).iter().filter_map(pinned).collect()
    }

    fn pin(&self, chart: &RemoteChart) -> Pin {
        let from_lock = |key: &String| Arc::new(Mutex::new(self.locked.get(key).cloned()));
        hold(&self.used)
            .entry(chart.key())
            .or_insert_with_key(from_lock)
            .clone()
    }

    fn path(&self, digest: &str) -> PathBuf {
        self.context
            .cache
            .join(format!("{}.tgz", digest.replace(':', "-")))
    }

    fn store(&self, archive: &[u8]) -> Result<String> {
        let digest = sha256(archive);
        let cache = &self.context.cache;
        let write = || -> Result<()> {
            fs::create_dir_all(cache)?;
            let file = tempfile::NamedTempFile::new_in(cache)?;
            fs::write(&file, archive)?;
            file.persist(self.path(&digest))?;
            Ok(())
        };
        write().with_context(|| format!("cannot write to {}", cache.display()))?;
        Ok(digest)
    }

    fn fetch(&self, chart: &RemoteChart, vendored: Option<&[u8]>) -> Result<Vec<u8>> {
        if let Some(archive) = vendored {
            return Ok(archive.to_vec());
        }
        let (key, folder) = (chart.key(), tempfile::tempdir()?);
        ensure!(!self.is_offline, "{key} is not pinned");
        if let Some(failed) = hold(&self.failed).get(&key) {
            return Err(failed.clone().into());
        }
        if let Err(said) = Helm(&self.context.helm).pull(chart, folder.path())? {
            let failed = Unfetched {
                chart: key.clone(),
                said,
            };
            hold(&self.failed).insert(key, failed.clone());
            return Err(failed.into());
        }
        let entry = fs::read_dir(&folder)?.next();
        let entry = entry.with_context(|| format!("`helm pull` wrote no archive for {key}"))?;
        read_bytes(&entry?.path()).with_context(|| format!("cannot read the archive of {key}"))
    }
}

/// The digest of `bytes`, as `sha256:…`.
pub fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{:x}", Sha256::digest(bytes))
}

pub fn hold<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
