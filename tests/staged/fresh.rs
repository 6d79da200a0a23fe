//! A command's plan is of the files as they are now, whatever their times say.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use argosmith_tests::{Ran, Workspace, cli};

use crate::generate::BETA;

/// Puts `text` at `path` as `mv` of an older file would.
fn move_older(workspace: &Workspace, path: &str, text: &str) {
    workspace.write("older", text);
    let file = File::options().write(true).open(workspace.path("older"));
    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    file.unwrap().set_modified(yesterday).unwrap();
    fs::rename(workspace.path("older"), workspace.path(path)).unwrap();
}

/// A workspace whose beta pool has the maximum that `expression` gives as text.
fn with_maximum(name: &str, expression: &str) -> Workspace {
    let workspace = Workspace::new(name);
    let range = format!("5..={expression}.trim().parse::<u32>().unwrap()");
    workspace.edit("config/src/pools.rs", "5..=25", &range);
    workspace
}

#[track_caller]
fn generates(workspace: &Workspace, maximum: u32) {
    workspace.run(&["generate"]).exits(0);
    let values = workspace.read(BETA);
    assert!(
        values.contains(&format!("maxRunners: {maximum}\n")),
        "{values}"
    );
}

#[test]
fn an_older_data_file_is_seen_however_it_is_read() {
    let sum = r#"[argosmith::read("a"), std::fs::read_to_string("b").unwrap(), include_str!("../c d").into()].concat()"#;
    let workspace = with_maximum("older_data", sum);
    for file in ["config/a", "config/b", "config/c d"] {
        workspace.write(file, "1");
    }
    generates(&workspace, 111);
    for (file, maximum) in [("config/a", 211), ("config/b", 221), ("config/c d", 222)] {
        move_older(&workspace, file, "2");
        workspace.run(&["generate", "--check"]).exits(1);
        generates(&workspace, maximum);
    }
}

#[test]
fn an_older_source_file_is_seen_by_every_command() {
    let workspace = Workspace::new("older_source");
    let pools = workspace.read("config/src/pools.rs");
    let set = |range| {
        move_older(
            &workspace,
            "config/src/pools.rs",
            &pools.replace("5..=25", range),
        )
    };
    generates(&workspace, 25);
    workspace.git(&["init"]);
    workspace.git(&["add", "."]);
    workspace.git(&["commit", "--message", "Start"]);
    set("5..=31");
    workspace.run(&["plan"]).exits(0).says("31");
    set("5..=32");
    workspace.run(&["export"]).exits(0).says("\"max\": 32");
    set("50..=25");
    workspace.run(&["check"]).exits(1).says("above the maximum");
    set("5..=33");
    generates(&workspace, 33);

    // The last build is now Cargo's alone, of a text that no command saw.
    workspace.edit("config/src/pools.rs", "5..=33", "5..=34");
    workspace.cargo(&["check"]).exits(0);
    set("5..=33");
    generates(&workspace, 33);
}

#[cfg(unix)]
#[test]
fn a_link_that_is_pointed_elsewhere_is_seen() {
    let workspace = with_maximum("relinked", r#"argosmith::read("most")"#);
    workspace.write("config/a", "30").write("config/b", "40");
    std::os::unix::fs::symlink("a", workspace.path("config/most")).unwrap();
    std::os::unix::fs::symlink("b", workspace.path("config/next")).unwrap();
    generates(&workspace, 30);
    fs::rename(workspace.path("config/next"), workspace.path("config/most")).unwrap();
    generates(&workspace, 40);
}

#[test]
fn the_environment_is_that_of_the_command() {
    let digits = r#"(std::env::var("TENS").unwrap() + env!("ONES"))"#;
    let workspace = with_maximum("environment", digits);
    for (tens, ones) in [("3", "1"), ("4", "1"), ("4", "2")] {
        let mut generate = workspace.prepare(cli());
        generate.arg("generate").env("TENS", tens).env("ONES", ones);
        Ran::from(generate.output().unwrap()).exits(0);
        assert!(
            workspace
                .read(BETA)
                .contains(&format!("maxRunners: {tens}{ones}\n"))
        );
    }
}

/// Gives the config a dependency whose `most()` is `tens`, and then what its build script reads.
fn add_dependency(workspace: &Workspace, name: &str, tens: &str) {
    let dependency =
        format!("dependencies]\nsizes = {{ path = \"../sizes\", package = \"{name}\" }}\n");
    let manifest = workspace.read("config/Cargo.toml");
    workspace
        .write("config/Cargo.toml", &manifest.replace("dependencies]\n", &dependency))
        .write("sizes/Cargo.toml", &format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n"))
        .write("sizes/src/lib.rs", &sizes(tens))
        .write("sizes/ones", "0")
        .write(
            "sizes/build.rs",
            r#"fn main() { println!("cargo::rerun-if-changed=ones\ncargo::rustc-env=ONES={}", std::fs::read_to_string("ones").unwrap()); }"#,
        );
}

fn sizes(tens: &str) -> String {
    format!("pub fn most() -> &'static str {{ concat!({tens}, env!(\"ONES\")) }}\n")
}

#[test]
fn an_older_file_of_a_dependency_is_seen() {
    let workspace = with_maximum("older_dependency", "sizes::most()");
    add_dependency(&workspace, "older-sizes", "3");
    generates(&workspace, 30);
    move_older(&workspace, "sizes/src/lib.rs", &sizes("4"));
    generates(&workspace, 40);
    move_older(&workspace, "sizes/ones", "1");
    generates(&workspace, 41);
}

#[test]
fn worktrees_that_share_a_target_folder_each_get_their_own_plan() {
    let most = r#"(sizes::most().to_owned() + &std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/last")).unwrap())"#;
    // With one name, Cargo takes them for one package.
    let trees = [("3", "1"), ("3", "2"), ("4", "1")].map(|(first, last)| {
        let workspace = with_maximum("worktrees", most);
        add_dependency(&workspace, "shared-sizes", first);
        workspace.write("config/last", last);
        (workspace, format!("{first}0{last}").parse::<u32>().unwrap())
    });
    for (workspace, maximum) in &trees {
        generates(workspace, *maximum);
    }
    std::thread::scope(|scope| {
        for (workspace, maximum) in &trees {
            scope.spawn(move || {
                let export = workspace.run(&["export"]).exits(0);
                export.says(&format!("\"max\": {maximum}"));
                generates(workspace, *maximum);
            });
        }
    });
}

#[test]
fn an_unchanged_config_is_not_compiled_again() {
    let workspace = Workspace::new("unchanged");
    let runs = "#[declare]\nfn count() -> Vec<Cluster> {\n    let program = std::env::current_exe().unwrap().metadata().unwrap();\n    std::fs::write(\"../built\", format!(\"{:?}\", program.modified())).unwrap();\n    Vec::new()\n}\n";
    generates(workspace.module("runs", runs).write("built", ""), 25);
    let built = workspace.read("built");
    generates(workspace.write("built", ""), 25);
    assert_eq!(workspace.read("built"), built);
}
