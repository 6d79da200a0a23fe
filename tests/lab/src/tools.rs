//! What `cargo xtask e2e` hands to the tests, and OpenTofu's providers.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

const USE_XTASK: &str = "run these tests through `cargo xtask e2e`";

/// A setting that `cargo xtask e2e` hands to the tests.
pub(crate) fn setting(name: &str) -> PathBuf {
    env::var_os(name)
        .unwrap_or_else(|| panic!("{name} is not set: {USE_XTASK}"))
        .into()
}

/// The folder of the pinned programs.
pub(crate) fn bin() -> PathBuf {
    setting("ARGOSMITH_E2E_TOOLS").join("bin")
}

/// The variables that the command under test needs to run Cargo.
pub(crate) fn cargo_variables() -> impl Iterator<Item = (&'static str, OsString)> {
    let names = [
        "CARGO",
        "CARGO_HOME",
        "CARGO_NET_OFFLINE",
        "RUSTUP_HOME",
        "RUSTUP_TOOLCHAIN",
    ];
    names
        .into_iter()
        .filter_map(|name| Some((name, env::var_os(name)?)))
}

/// Lets OpenTofu find the installed providers, and no others, under their registry addresses.
pub(crate) fn write_tofurc(home: &Path) {
    let installed = setting("ARGOSMITH_E2E_TOOLS").join("plugins/registry.terraform.io/hashicorp");
    let mirror = home.join("providers");
    for (owner, name) in [
        ("hashicorp", "helm"),
        ("hashicorp", "kubernetes"),
        ("hashicorp", "time"),
        ("alekc", "kubectl"),
    ] {
        for version in fs::read_dir(installed.join(name)).expect("a provider is not installed") {
            let version = version.unwrap();
            let folder = mirror
                .join("registry.opentofu.org")
                .join(owner)
                .join(name)
                .join(version.file_name());
            fs::create_dir_all(&folder).unwrap();
            for platform in fs::read_dir(version.path()).unwrap() {
                let platform = platform.unwrap();
                symlink(platform.path(), folder.join(platform.file_name())).unwrap();
            }
        }
    }
    let config = format!(
        "provider_installation {{\n  filesystem_mirror {{\n    path = {mirror:?}\n  }}\n}}\n"
    );
    fs::write(home.join(".tofurc"), config).unwrap();
}
