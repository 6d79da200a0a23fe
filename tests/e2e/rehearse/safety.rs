//! What it leaves, what it reads, and when it refuses.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Stdio;

use argosmith_lab::{Lab, Run};
use argosmith_tests::{Ran, cli};

use super::Fleet;

/// How many processes work in `folder` or below it.
fn processes_in(folder: &Path) -> usize {
    let all = fs::read_dir("/proc").unwrap().flatten();
    let places = all.filter_map(|it| fs::read_link(it.path().join("cwd")).ok());
    places.filter(|it| it.starts_with(folder)).count()
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn nothing_is_left_after_a_kill_or_ctrl_c_and_the_users_kubeconfig_is_never_read() {
    let lab = Lab::kubernetes();
    let fleet = Fleet::new(&lab, "rehearse-safety", "");
    // Whoever opened this would wait for ever.
    let kubeconfig = lab.folder().join("kubeconfig");
    lab.command("mkfifo").arg(&kubeconfig).run();
    for (signal, moment) in [("KILL", "Syncing"), ("INT", "Starting")] {
        // A socket's path must be short.
        let temporary = tempfile::tempdir().unwrap();
        // A shell's background job ignores Ctrl-C, and so would all that it starts.
        let mut command = fleet.workspace.prepare(lab.command("env"));
        command.arg("--default-signal=INT").arg(cli().get_program());
        command.arg("rehearse").env("TMPDIR", temporary.path());
        command.env("KUBECONFIG", &kubeconfig).process_group(0);
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(said.any(|line| line.unwrap().starts_with(moment)));
        let folders = || Vec::from_iter(fs::read_dir(&temporary).unwrap().flatten());
        assert_eq!(
            folders()[0].metadata().unwrap().permissions().mode() & 0o077,
            0
        );
        assert!(processes_in(temporary.path()) > 0);

        // As a terminal does, to the whole group, which is the child's own.
        let end = format!("kill -s {signal} -- -{}", child.id());
        lab.command("sh").args(["-c", &end]).run();
        assert!(!child.wait().unwrap().success());
        lab.wait("its folder to go", || folders().is_empty());
        assert_eq!(processes_in(temporary.path()), 0);
    }
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn it_says_what_it_lacks() {
    let lab = Lab::kubernetes();
    let fleet = Fleet::new(&lab, "rehearse-lacks", "");
    let with_only = |programs: &[&str]| {
        let bin = lab.folder();
        for program in programs {
            let which = format!("command -v {program}");
            let path = lab.command("sh").args(["-c", &which]).run();
            symlink(path.trim(), bin.join(program)).unwrap();
        }
        let mut command = fleet.command();
        Ran::from(command.arg("rehearse").env("PATH", bin).output().unwrap()).exits(2)
    };
    with_only(&[])
        .says("cannot be isolated here")
        .says("GitHub's Ubuntu runners");
    with_only(&["unshare", "sh", "git", "cargo", "rustc"])
        .says("`etcd` is not on PATH")
        .says("cargo xtask rehearse --install");
    (fleet.run(&["rehearse", "--cluster=prd"]).exits(2)).says("did you mean `prod`?");
}
