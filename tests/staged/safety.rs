//! `generate` when things go wrong around it.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::time::Duration;

use argosmith_tests::{Ran, Workspace, cli};

use crate::generate::{BETA, files};

const BARRIER: &str = "manifests/ci/argocd/UNFINISHED.yaml";

fn many_pools(set: &str, most: u32) -> String {
    format!(
        "#[declare]\nfn many() -> Vec<RunnerPool> {{\n    (0..400).map(|n| runner_pool!(name = format!(\"p-{{n}}\"), set = {set:?}, runners = 0..={most}, ..crate::pools::standard())).collect()\n}}\n"
    )
}

#[test]
fn a_killed_run_leaves_a_tree_that_argo_cd_refuses_and_the_next_repairs_it() {
    let workspace = Workspace::new("killed");
    workspace
        .module("many", &many_pools("old", 1))
        .run(&["generate"])
        .exits(0);
    workspace.write("manifests/ci/mine.txt", "mine");
    let old = files(&workspace.path("manifests"));
    workspace
        .module("many", &many_pools("new", 2))
        .run(&["generate"])
        .exits(0);
    let new = files(&workspace.path("manifests"));
    let mut interrupted = 0;
    for moment in ["manifests/.argosmith-staging", BARRIER]
        .into_iter()
        .cycle()
        .take(40)
    {
        fs::remove_dir_all(workspace.path("manifests")).unwrap();
        for (path, text) in &old {
            workspace.write(&format!("manifests/{path}"), text);
        }
        let mut run = workspace
            .prepare(cli())
            .arg("generate")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !workspace.path(moment).exists() && run.try_wait().unwrap().is_none() {}
        run.kill().unwrap();
        run.wait().unwrap();

        let mut left = files(&workspace.path("manifests"));
        left.retain(|path, _| !path.starts_with(".argosmith-staging"));
        let barrier = left.remove("ci/argocd/UNFINISHED.yaml");
        assert!(
            left.iter()
                .all(|(path, text)| old.get(path) == Some(text) || new.get(path) == Some(text)),
            "a file is half written"
        );
        assert!(
            left == old
                || left == new
                || barrier
                    .as_ref()
                    .is_some_and(|text| argosmith_yaml::read(text).is_err())
        );
        assert_eq!(left["ci/mine.txt"], "mine");
        if barrier.is_some() {
            workspace
                .run(&["generate", "--check"])
                .exits(1)
                .says(BARRIER);
            interrupted += 1;
        }
        workspace.run(&["generate"]).exits(0);
        assert_eq!(files(&workspace.path("manifests")), new);
        if interrupted > 0 {
            return;
        }
    }
    panic!("no run was caught half way");
}

#[test]
fn a_disk_that_takes_no_more_changes_nothing() {
    let workspace = Workspace::new("full_disk");
    workspace.run(&["generate"]).exits(0);
    let before = files(&workspace.path("manifests"));
    workspace
        .edit("config/src/pools.rs", "5..=25", "5..=30")
        .run(&["check"])
        .exits(0);
    // A limit on the size of files makes writes fail part way, as a full disk does, even for root.
    let mut limited = workspace.prepare(Command::new("sh"));
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" generate"])
        .arg(cli().get_program());
    Ran::from(limited.output().unwrap())
        .exits(2)
        .says("nothing was written");
    assert_eq!(files(&workspace.path("manifests")), before);
    workspace.run(&["generate", "--check"]).exits(1);
}

/// A command that permissions bind. Root gives up its right to ignore them.
fn bound_by_permissions(workspace: &Workspace, program: &std::ffi::OsStr) -> Command {
    if workspace.path("").metadata().unwrap().uid() != 0 {
        return workspace.prepare(Command::new(program));
    }
    let mut command = workspace.prepare(Command::new("setpriv"));
    command
        .args(["--bounding-set=-dac_override", "--inh-caps=-dac_override"])
        .arg(program);
    command
}

#[test]
fn a_read_only_disk_loses_nothing_and_the_next_run_repairs_it() {
    let workspace = Workspace::new("read_only");
    workspace.run(&["generate"]).exits(0);
    workspace.write("manifests/ci/values/ci/mine.txt", "mine");
    let before = files(&workspace.path("manifests"));
    workspace.edit("config/src/pools.rs", "arc-beta-runners", "renamed");
    let generate_with_read_only = |folder: &str| {
        let chmod = |mode| {
            let mut chmod = workspace.prepare(Command::new("chmod"));
            assert!(chmod.args(["-R", mode, folder]).status().unwrap().success());
        };
        chmod("a-w");
        let mut generate = bound_by_permissions(&workspace, cli().get_program());
        let ran = Ran::from(generate.arg("generate").output().unwrap());
        chmod("u+w");
        ran.exits(2).says("Permission denied")
    };

    generate_with_read_only("manifests").says("nothing was written");
    assert_eq!(files(&workspace.path("manifests")), before);
    workspace.run(&["generate", "--check"]).exits(1);

    // This run fails half way: the set has lost the old pool, and the new one has no values.
    generate_with_read_only("manifests/ci/values").says("cannot write manifests/ci/values/ci/");
    let left = files(&workspace.path("manifests"));
    assert!(before.keys().all(|path| left.contains_key(path)));
    assert!(argosmith_yaml::read(&workspace.read(BARRIER)).is_err());
    workspace
        .run(&["generate", "--check"])
        .exits(1)
        .says(BARRIER);

    workspace.run(&["generate"]).exits(0);
    workspace.run(&["generate", "--check"]).exits(0);
    assert_eq!(workspace.read("manifests/ci/values/ci/mine.txt"), "mine");
}

#[test]
fn two_runs_at_once_take_turns() {
    let workspace = Workspace::new("two_runs");
    workspace
        .module("many", &many_pools("set", 1))
        .run(&["check"])
        .exits(0);
    let runs = [(); 3].map(|()| {
        workspace
            .prepare(cli())
            .arg("generate")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    });
    let ran = runs.map(|run| Ran::from(run.wait_with_output().unwrap()).exits(0));
    assert_eq!(
        ran.iter()
            .filter(|ran| ran.stdout.contains("is up to date"))
            .count(),
        2
    );
    workspace.run(&["generate", "--check"]).exits(0);
}

#[test]
fn links_are_never_followed() {
    let workspace = Workspace::new("links");
    workspace.run(&["generate"]).exits(0);
    fs::rename(workspace.path("manifests"), workspace.path("outside")).unwrap();
    let outside = files(&workspace.path("outside"));
    workspace.edit("config/src/pools.rs", "5..=25", "5..=30");
    for link in ["manifests", "manifests/ci/values", BETA] {
        fs::create_dir_all(workspace.path(link).parent().unwrap()).unwrap();
        symlink(
            workspace.path(&link.replacen("manifests", "outside", 1)),
            workspace.path(link),
        )
        .unwrap();
        workspace.run(&["generate"]).exits(2).says("is a link");
        fs::remove_file(workspace.path(link)).unwrap();
    }
    for link in ["manifests/old", "manifests/.argosmith-staging"] {
        symlink(workspace.path("outside"), workspace.path(link)).unwrap();
    }
    workspace.run(&["generate"]).exits(0);
    assert_eq!(files(&workspace.path("outside")), outside);
}

#[test]
fn neither_a_name_nor_a_header_reaches_outside() {
    let workspace = Workspace::new("outside");
    workspace.run(&["generate"]).exits(0);
    // Each claims, as a generated file does, to be the file outside.
    let forged = workspace.read(BETA).replace(BETA, "manifests/../mine.yaml");
    workspace
        .write("mine.yaml", &forged)
        .write("manifests/forged.yaml", &forged)
        .run(&["generate"])
        .exits(0);
    let before = files(&workspace.path("manifests"));
    assert_eq!(before["forged.yaml"], forged);

    let allowed = r#"format!("{}mine", "../".repeat(4)), allow = [("invalid-value", "try")]"#;
    workspace
        .edit("config/src/pools.rs", "\"arc-beta-runners\"", allowed)
        .run(&["generate"])
        .exits(1)
        .says("../../../../mine");
    assert_eq!(files(&workspace.path("manifests")), before);
    assert_eq!(workspace.read("mine.yaml"), forged);
}

#[test]
fn a_users_file_that_differs_only_by_case_is_kept() {
    let workspace = Workspace::new("case_twin");
    let mine = BETA.replace("beta", "Beta");
    workspace
        .write(&mine, "mine: true\n")
        .run(&["generate"])
        .exits(2)
        .says(&format!("{mine} is a file whose name differs only by case"));
    assert_eq!(files(&workspace.path("manifests")).len(), 1);
    assert_eq!(workspace.read(&mine), "mine: true\n");
}

#[test]
fn the_build_reads_no_huge_file_and_no_device() {
    let workspace = Workspace::new("huge_file");
    let script = workspace.path("config/health/build_cache.lua");
    let file = fs::File::create(&script).unwrap();
    file.set_len(argosmith_yaml::MAX_BYTES as u64 + 1).unwrap();
    workspace
        .run(&["generate"])
        .exits(1)
        .says("build_cache.lua: it is larger than the limit of 64 MiB");
    fs::remove_file(&script).unwrap();
    symlink("/dev/zero", &script).unwrap();
    workspace
        .module("touched", "")
        .run(&["generate"])
        .exits(1)
        .says("build_cache.lua: it is not a file");
}

#[test]
fn a_closed_pipe_prints_no_backtrace() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = Ran::from(
        cli()
            .args(["export", "--schema"])
            .stdout(writer)
            .output()
            .unwrap(),
    )
    .exits(0);
    assert_eq!(ran.stderr, "");
}

#[test]
fn ctrl_c_prints_no_backtrace() {
    const SIGINT: i32 = 2;
    let workspace = Workspace::new("ctrl_c");
    let slow = format!(
        "#[declare]\nfn slow() -> Vec<RunnerPool> {{\n    std::fs::write({:?}, \"\").unwrap();\n    std::thread::sleep(std::time::Duration::from_secs(60));\n    Vec::new()\n}}\n",
        workspace.path("started")
    );
    workspace.module("slow", &slow);
    for arguments in [&["generate"][..], &["generate", "--watch"]] {
        // A shell's background job inherits an ignored SIGINT, which a terminal's job does not.
        let mut command = workspace.prepare(Command::new("env"));
        let mut run = command
            .args(cfg!(target_os = "linux").then_some("--default-signal=INT"))
            .arg(cli().get_program())
            .args(arguments)
            .env("RUST_BACKTRACE", "1")
            .process_group(0)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        while fs::remove_file(workspace.path("started")).is_err() {
            assert_eq!(run.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(20));
        }
        // As a terminal does, signal the whole job: the command, Cargo and the config.
        let kill = format!("kill -INT -{}", run.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        let output = run.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(SIGINT));
        let said = Ran::from(output).stderr;
        assert!(
            !said.contains("panicked") && !said.contains("backtrace"),
            "{said}"
        );
        assert!(!workspace.path("manifests").exists());
    }
    workspace.module("slow", "").run(&["generate"]).exits(0);
}

#[test]
fn watch_runs_on_each_save_and_outlives_an_error() {
    let workspace = Workspace::new("watch");
    let mut watch = workspace
        .prepare(cli())
        .args(["generate", "--watch"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let stderr = BufReader::new(watch.stderr.take().unwrap());
    std::thread::spawn(move || {
        stderr
            .lines()
            .map_while(Result::ok)
            .try_for_each(|line| sender.send(line))
    });
    let until = |text: &str| {
        std::iter::from_fn(|| lines.recv_timeout(Duration::from_secs(900)).ok())
            .any(|line| line.contains(text))
    };
    let started = until("Watching");
    workspace.edit("config/src/pools.rs", "5..=25", "50..=25");
    let failed = started && until("above the maximum") && until("Watching");
    workspace.edit("config/src/pools.rs", "50..=25", "5..=33");
    let mut recovered = false;
    while failed && !recovered && until("Watching") {
        recovered = workspace.read(BETA).contains("maxRunners: 33");
    }
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert!(recovered, "started: {started}, failed: {failed}");
}
