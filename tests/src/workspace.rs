//! A user's repository on disk.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;

/// This repository's root.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// `target/debug`, which holds the running test in `deps`.
fn profile_folder() -> PathBuf {
    env::current_exe()
        .unwrap()
        .ancestors()
        .nth(2)
        .unwrap()
        .into()
}

/// The command line, without arguments.
pub fn cli() -> Command {
    Command::new(profile_folder().join(format!("argosmith-under-test{}", env::consts::EXE_SUFFIX)))
}

/// A copy of the reference fleet's config, in a workspace of its own with no `manifests/` yet.
pub struct Workspace {
    _folder: TempDir,
    root: PathBuf,
}

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    /// Its exit status.
    pub code: i32,
    /// What it printed on stdout.
    pub stdout: String,
    /// What it printed on stderr.
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    /// Fails the test unless the status is `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    /// Fails the test unless `text` was printed, on either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\nstdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

impl Workspace {
    /// `name` must differ from every other test's: all workspaces share one target folder.
    pub fn new(name: &str) -> Workspace {
        Workspace::in_folder(name, "")
    }

    /// Like [`Workspace::new`], in `folder` of a fresh temporary one.
    pub fn in_folder(name: &str, folder: &str) -> Workspace {
        let temporary = tempfile::tempdir().unwrap();
        let workspace = Workspace {
            root: temporary.path().canonicalize().unwrap().join(folder),
            _folder: temporary,
        };
        let argosmith = format!(
            "argosmith = {{ path = {:?} }}",
            repository().join("crates/argosmith")
        );
        let version = name.replace('_', "-");
        workspace.copy("config").copy("Cargo.lock");
        workspace.write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"config\"]\n\n[profile.dev]\ndebug = false\n");
        workspace.write(
            "config/Cargo.toml",
            &format!("[package]\nname = \"config\"\nversion = \"0.0.0-{version}\"\nedition = \"2024\"\n\n[dependencies]\n{argosmith}\n\n[build-dependencies]\n{argosmith}\n"),
        );
        workspace.write(".github/workflows/ci.yml", "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: \"true\"\n");
        workspace
    }

    /// Copies a file or folder of this repository to the same path here.
    pub fn copy(&self, path: &str) -> &Self {
        let source = repository().join(path);
        if source.is_file() {
            return self.write(path, &fs::read_to_string(source).unwrap());
        }
        for entry in source.read_dir().unwrap() {
            self.copy(&format!(
                "{path}/{}",
                entry.unwrap().file_name().to_str().unwrap()
            ));
        }
        self
    }

    /// The full path of `path`.
    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// The text of a file.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Writes a file.
    pub fn write(&self, path: &str, text: &str) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// Replaces the first `from` in a file, which must hold it.
    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "no {from:?} in {path}");
        self.write(path, &text.replacen(from, to, 1))
    }

    /// Writes `config/src/NAME.rs`, whose first line imports the prelude, and makes sure of its `mod` line.
    pub fn module(&self, name: &str, source: &str) -> &Self {
        let (library, line) = (self.read("config/src/lib.rs"), format!("mod {name};\n"));
        if !library.contains(&line) {
            self.write("config/src/lib.rs", &(library + &line));
        }
        self.write(
            &format!("config/src/{name}.rs"),
            &format!("use argosmith::prelude::*;\n{source}"),
        )
    }

    /// Leaves only the cluster `ci`, with nothing of its own to render, and `source` as `apps.rs`.
    pub fn only_apps(&self, source: &str) -> &Self {
        let cluster = r#"#[declare]
pub fn ci() -> Cluster {
    let argocd = argocd!(repo = "https://github.com/acme/gitops", revision = "main", install = Install::External);
    cluster!(name = "ci", argocd, kubernetes_version = "1.34.1")
}"#;
        fs::remove_dir_all(self.path("config/src")).unwrap();
        self.write("config/src/lib.rs", "argosmith::fleet!();\n")
            .module("clusters", cluster)
            .module("apps", source)
    }

    /// `command`, set up to run here.
    pub fn prepare(&self, mut command: Command) -> Command {
        command
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", profile_folder().parent().unwrap());
        command
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TERM_COLOR", "never")
            .env("NO_COLOR", "1");
        command
    }

    /// Runs the command line.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.prepare(cli()).args(arguments).output().unwrap().into()
    }

    /// Runs Cargo.
    pub fn cargo(&self, arguments: &[&str]) -> Ran {
        self.prepare(Command::new(env!("CARGO")))
            .args(arguments)
            .output()
            .unwrap()
            .into()
    }

    /// Runs Git, which must succeed, and gives its output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.prepare(Command::new("git"));
        git.args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
            "-c",
            "init.defaultBranch=main",
        ]);
        Ran::from(git.args(arguments).output().unwrap())
            .exits(0)
            .stdout
    }
}
