//! Charts from folders and archives.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use argosmith_lab::{Chart, Charts};

use crate::process::{Run, feed};

/// The chart folders and `.tgz` archives in `folder`.
pub(crate) fn read(folder: &Path) -> Charts {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    Charts::new(
        entries
            .filter_map(|entry| chart(entry.unwrap().path()))
            .collect(),
    )
}

fn chart(path: PathBuf) -> Option<Chart> {
    let parse = |text: &str| serde_yaml::from_str(text).expect("a Chart.yaml is not valid");
    if let Ok(metadata) = fs::read_to_string(path.join("Chart.yaml")) {
        return Some(Chart::new(parse(&metadata), move || pack(&path)));
    }
    path.extension().filter(|extension| *extension == "tgz")?;
    let metadata = Command::new("tar")
        .arg("-xzOf")
        .arg(&path)
        .args(["--wildcards", "--no-wildcards-match-slash", "*/Chart.yaml"])
        .run();
    Some(Chart::new(parse(&metadata), move || {
        fs::read(path).unwrap()
    }))
}

/// Archives a chart's folder, with the same digest for the same files.
pub(crate) fn pack(folder: &Path) -> Vec<u8> {
    let mut tar = Command::new("tar");
    tar.args([
        "-czf",
        "-",
        "--sort=name",
        "--mtime=@0",
        "--owner=0",
        "--group=0",
        "-C",
    ])
    .arg(folder.parent().unwrap())
    .arg(folder.file_name().unwrap());
    let output = feed(&mut tar, &[]);
    assert!(
        output.status.success(),
        "cannot archive {}",
        folder.display()
    );
    output.stdout
}
