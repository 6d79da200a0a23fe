//! The lab's programs: which fit, how pinned ones are installed, and what they see when they run.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use argosmith_yaml::run_program;

/// A package of conda-forge, and its version.
pub type Pin = (&'static str, &'static str);

struct Need {
    program: &'static str,
    pin: Pin,
    /// The arguments with which it prints its version.
    asked: &'static str,
    /// The oldest major and minor version that fits.
    least: (u32, u32),
}

const fn need(program: &'static str, pin: Pin, asked: &'static str, least: (u32, u32)) -> Need {
    Need {
        program,
        pin,
        asked,
        least,
    }
}

const SERVER: Pin = ("kubernetes-server", "1.34.3");

#[rustfmt::skip]
const NEEDS: [Need; 10] = [
    need("kube-apiserver", SERVER, "--version", (1, 30)),
    need("kube-controller-manager", SERVER, "--version", (1, 30)),
    need("kubectl", ("kubernetes-client", "1.34.3"), "version --client", (1, 30)),
    need("argocd", ("argocd-cli", "3.4.3"), "version --client --short", (3, 0)),
    need("helm", ("kubernetes-helm", "4.2.0"), "version --short", (3, 14)),
    need("kustomize", ("kustomize", "5.8.1"), "version", (5, 0)),
    need("etcd", ("etcd", "3.4.16"), "--version", (3, 4)),
    need("redis-server", ("redis-server", "8.8.0"), "--version", (6, 0)),
    need("openssl", ("openssl", "3.6.5"), "version", (3, 0)),
    need("socat", ("socat", "1.8.1.3"), "-V", (1, 8)),
];

/// Installs the lab's pinned programs, and `more`, in `prefix`. Returns whether any was lacking.
pub fn install(prefix: &Path, more: &[Pin]) -> Result<bool> {
    let records = prefix.join("conda-meta");
    let entries = fs::read_dir(&records).into_iter().flatten().flatten();
    let installed = Vec::from_iter(entries.map(|it| it.file_name().to_string_lossy().into_owned()));
    let mut pins = Vec::from_iter(NEEDS.iter().map(|need| &need.pin).chain(more));
    pins.dedup();
    let is_there = |(name, version): &&Pin| {
        let start = format!("{name}-{version}-");
        installed.iter().any(|record| record.starts_with(&start))
    };
    if pins.iter().all(is_there) {
        return Ok(false);
    }
    eprintln!("Installing the pinned programs in {}", prefix.display());
    let status = Command::new("micromamba")
        .arg(if records.exists() {
            "install"
        } else {
            "create"
        })
        .args([
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel=conda-forge",
        ])
        .arg("--prefix")
        .arg(prefix)
        .args(
            pins.iter()
                .map(|(name, version)| format!("{name}={version}")),
        )
        .status()
        .context(
            "the programs are installed with micromamba, which must be on PATH; see \
             https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html",
        )?;
    ensure!(status.success(), "`micromamba` failed ({status})");
    Ok(true)
}

/// A program that will run.
pub struct Program {
    /// Its name.
    pub name: &'static str,
    /// Its version, such as `1.34.3`.
    pub version: String,
    path: PathBuf,
}

/// The major and minor number of a version such as `v1.34.3`.
pub fn release(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.trim_start_matches('v').split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// The first word of `printed` that is a version with at least three parts.
fn version_in(printed: &str) -> Option<&str> {
    let mut words = printed.split(|c: char| !c.is_ascii_digit() && c != '.');
    words.find(|word| word.matches('.').count() >= 2 && release(word).is_some())
}

/// Takes each program from `PATH` if it fits, and else from `prefix`, and links it in `bin`. They
/// are asked with `home` as theirs. The inner error says what is wrong with each that is lacking.
pub fn choose(prefix: &Path, bin: &Path, home: &Path) -> Result<Result<Vec<Program>, Vec<String>>> {
    let tools = Tools::new(bin, home);
    let on_path = env::var_os("PATH").unwrap_or_default();
    let find = |need: &Need, server: Option<(u32, u32)>| {
        let mut all = env::split_paths(&on_path).map(|folder| folder.join(need.program));
        let pinned = Some(prefix.join("bin").join(need.program)).filter(|it| it.is_file());
        let mut lack = "is not on PATH".to_owned();
        for path in all.find(|it| it.is_file()).into_iter().chain(pinned) {
            match need.judge(&tools, &path, server) {
                Ok(program) => return Ok(program),
                Err(why) => lack = why,
            }
        }
        Err(format!("`{}` {lack}", need.program))
    };
    let server = find(&NEEDS[0], None);
    let server_release = server.as_ref().ok().and_then(|it| release(&it.version));
    let others = thread::scope(|scope| {
        let find = &find;
        let asking = NEEDS[1..]
            .iter()
            .map(|need| scope.spawn(move || find(need, server_release)));
        Vec::from_iter(Vec::from_iter(asking).into_iter().flat_map(|it| it.join()))
    });
    let (mut programs, mut lacking) = (Vec::new(), Vec::new());
    for found in [server].into_iter().chain(others) {
        match found {
            Ok(program) => programs.push(program),
            Err(lack) => lacking.push(lack),
        }
    }
    if !lacking.is_empty() {
        return Ok(Err(lacking));
    }
    fs::create_dir_all(bin)?;
    for program in &programs {
        symlink(path::absolute(&program.path)?, bin.join(program.name))?;
    }
    Ok(Ok(programs))
}

impl Need {
    /// The program at `path`, or why it does not fit beside an API server of the release `server`.
    fn judge(
        &self,
        tools: &Tools,
        path: &Path,
        server: Option<(u32, u32)>,
    ) -> Result<Program, String> {
        let printed = run(tools.command(path).args(self.asked.split(' ')), &[]).unwrap_or_default();
        let printed = String::from_utf8_lossy(&printed);
        let place = path.display();
        let version =
            version_in(&printed).ok_or(format!("at {place} does not tell its version"))?;
        let found = release(version).unwrap_or_default();
        if found < self.least {
            let (major, minor) = self.least;
            return Err(format!(
                "at {place} is {version}, and {major}.{minor} is the oldest that fits"
            ));
        }
        let is_skewed = |(_, minor): &(u32, u32)| minor.abs_diff(found.1) > 1;
        if let Some((major, minor)) = server.filter(is_skewed)
            && self.program.starts_with("kube")
        {
            return Err(format!(
                "at {place} is {version}, too far from the API server's {major}.{minor}"
            ));
        }
        Ok(Program {
            name: self.program,
            version: version.into(),
            path: path.into(),
        })
    }
}

/// Makes commands that find the lab's programs first, and see none of the user's own settings.
#[derive(Clone)]
pub struct Tools {
    bin: PathBuf,
    pub(crate) home: PathBuf,
}

impl Tools {
    /// With the programs in `bin`, and `home` for all that they read and write.
    pub fn new(bin: &Path, home: &Path) -> Tools {
        Tools {
            bin: bin.into(),
            home: home.into(),
        }
    }

    pub(crate) fn at(&self, home: &Path) -> Tools {
        Tools::new(&self.bin, home)
    }

    /// A command that runs `program`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut path = OsString::from(&self.bin);
        path.push(":");
        path.push(env::var_os("PATH").unwrap_or_default());
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", path)
            .envs([("HOME", &self.home), ("TMPDIR", &self.home)])
            .env("KUBECONFIG", self.home.join("kubeconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            // Go programs start much faster when they collect garbage less often.
            .envs([("GOGC", "400"), ("GOMEMLIMIT", "1800MiB")]);
        command
    }
}

/// What the command prints for `input`. Its own message is an error.
pub fn run(command: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    run_program(command, input)?
        .map_err(|said| anyhow::anyhow!("`{}` failed: {said}", command.get_program().display()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_version_is_found_in_what_each_program_prints() {
        for (printed, version) in [
            ("argocd: v3.4.3+unknown", Some("3.4.3")),
            ("Redis server v=8.8.0 sha=46690297:0", Some("8.8.0")),
            (
                "see www.dest-unreach.org\nsocat version 1.8.1.3 on",
                Some("1.8.1.3"),
            ),
            ("(devel)", None),
        ] {
            assert_eq!(version_in(printed), version);
        }
    }

    #[test]
    fn a_program_fits_if_it_is_new_enough_and_near_the_api_server() {
        let folder = tempfile::tempdir().unwrap();
        let (tools, kubectl) = (Tools::new(folder.path(), folder.path()), &NEEDS[2]);
        let judge = |version: &str| {
            let path = folder.path().join(version);
            fs::write(
                &path,
                format!("#!/bin/sh\necho Client Version: {version}\n"),
            )
            .unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
            kubectl
                .judge(&tools, &path, Some((1, 34)))
                .map(|it| it.version)
        };
        assert_eq!(judge("v1.33.2").unwrap(), "1.33.2");
        assert!(judge("v1.31.0").unwrap_err().contains("too far"));
        assert!(judge("v1.22.0").unwrap_err().contains("oldest"));
    }
}
