//! The two ways to install, each outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use argosmith_tests::repository;

use super::{cargo, run, target_folder, unoptimized};

const REPO: &str = "https://github.com/acme/gitops";

fn shell(folder: &Path, script: &str) -> String {
    run(Command::new("sh"), folder, &["-ec", script])
        .exits(0)
        .stdout
}

/// Installs into `folder`, then starts a fleet and generates. Gives the fleet's `Cargo.toml`.
fn install_and_start(folder: &Path, from: &[&str]) -> String {
    let arguments = [
        &["install", "--offline", "--debug", "--root", "installed"],
        from,
    ]
    .concat();
    // A package has no profiles, and with other settings every dependency would be built again.
    let mut installer = cargo();
    installer.env("CARGO_PROFILE_DEV_DEBUG", "false");
    // Cargo copies the binary from one place in the target folder, whichever source it is of.
    static INSTALLING: Mutex<()> = Mutex::new(());
    let turn = INSTALLING.lock().unwrap_or_else(PoisonError::into_inner);
    run(installer, folder, &arguments).exits(0);
    drop(turn);
    let argosmith = || unoptimized(Command::new(folder.join("installed/bin/argosmith")));
    run(argosmith(), folder, &["--version"]).says(env!("CARGO_PKG_VERSION"));
    run(argosmith(), folder, &["init", "fleet", "--repo", REPO]).exits(0);
    let fleet = folder.join("fleet");
    let manifest = fs::read_to_string(fleet.join("Cargo.toml")).unwrap();
    // This builds nothing, and has Cargo judge the profile before the next command drops it.
    let checked = run(cargo(), &fleet, &["check", "--package=config", "--bins"]).exits(0);
    assert!(
        !checked.stderr.contains("package spec"),
        "{}",
        checked.stderr
    );
    let generated = run(argosmith(), &fleet, &["generate"]).exits(0);
    assert!(
        !generated.stderr.contains("warning"),
        "{}",
        generated.stderr
    );
    assert!(fleet.join("manifests/ci/bootstrap.yaml").is_file());

    let lock = fs::read_to_string(fleet.join("Cargo.lock")).unwrap();
    let ours = lock
        .split("[[package]]")
        .filter(|it| it.starts_with("\nname = \"argosmith"));
    assert!(
        ours.clone().count() > 2 && ours.clone().all(|it| !it.contains("registry+")),
        "{lock}"
    );
    manifest
}

#[test]
#[ignore = "builds the whole tool again: cargo xtask e2e"]
fn from_a_git_url() {
    let folder = tempfile::tempdir().unwrap();
    // At a fixed path, so that Cargo keeps one copy of it and not one for each run.
    let source: PathBuf = target_folder().join("install-source");
    fs::create_dir_all(&source).unwrap();
    let commit = shell(&source, &format!(
        "git init --quiet
         git --work-tree '{}' add --all
         git -c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message Snapshot
         git rev-parse HEAD",
        repository().display()
    ));
    let url = format!("file://{}", source.display());
    // Offline, Cargo fetches not even a local Git URL; online, it waits for the registry. So it is
    // first asked for a package that is not there, which makes it fetch and stop.
    let mut fetcher = cargo();
    fetcher.env_remove("CARGO_NET_OFFLINE");
    run(
        fetcher,
        folder.path(),
        &["install", "--git", &url, "absent"],
    )
    .says("could not find");
    // Cargo takes its checkout for this workspace, and would install the binary that is already in
    // the target folder. A setting that is new with each commit makes it build its own.
    let units = 257 + u32::from_str_radix(&commit[..4], 16).unwrap();
    let rebuild = format!("profile.dev.package.argosmith-cli.codegen-units={units}");
    let from = [
        "--config",
        &rebuild,
        "--locked",
        "--git",
        &url,
        "argosmith-cli",
    ];
    let manifest = install_and_start(folder.path(), &from);
    let expected = format!(
        "argosmith = {{ git = \"{url}\", rev = \"{}\" }}",
        commit.trim()
    );
    assert!(manifest.contains(&expected), "{manifest}");
}

#[test]
#[ignore = "builds the whole tool again: cargo xtask e2e"]
fn from_the_packages() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().canonicalize().unwrap();
    let package = ["package", "--workspace", "--no-verify", "--allow-dirty"];
    run(cargo(), repository(), &package).exits(0);
    // The commands of docs/tutorial.md.
    shell(
        &folder,
        &format!(
            r#"for package in '{}'/package/argosmith*.crate; do tar -xzf "$package"; done
           {{ echo '[patch.crates-io]'
             for folder in argosmith-*/; do echo "${{folder%-*}} = {{ path = '$PWD/$folder' }}"; done
           }} > patches.toml"#,
            target_folder().display()
        ),
    );
    let version = env!("CARGO_PKG_VERSION");
    let cli = format!("argosmith-cli-{version}");
    let manifest = install_and_start(&folder, &["--config", "patches.toml", "--path", &cli]);
    let library = folder.join(format!("argosmith-{version}"));
    assert!(
        manifest.contains(&format!("argosmith = {{ path = {library:?} }}")),
        "{manifest}"
    );
}
