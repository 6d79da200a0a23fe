//! The base of a plan, from real repositories.

use std::fs;
use std::path::Path;
use std::process::Command;

use argosmith::prelude::*;
use argosmith_cli::commands::generate::warning;
use argosmith_cli::repository::GitClone;
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::compare;
use argosmith_tests::{Ran, ci, fleet};
use tempfile::TempDir;

use crate::support::*;

pub fn git(folder: &Path, arguments: &str) {
    let settings = "-c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false -c init.defaultBranch=main";
    let mut git = Command::new("git");
    git.current_dir(folder)
        .args(settings.split(' '))
        .args(arguments.split(' '));
    Ran::from(git.output().unwrap()).exits(0);
}

pub fn repository() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    git(folder.path(), "init");
    folder
}

pub fn commit(workspace: &Path, tree: &Tree) {
    for (path, text) in tree {
        let path = workspace.join("manifests").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    git(workspace, "add --all");
    git(workspace, "commit --allow-empty --message=change");
}

/// The plan's lines and notes, or its error.
pub fn against(workspace: &Path, base: &str, now: Tree) -> Result<Vec<String>, String> {
    let plan = GitClone::around(workspace).and_then(|repository| {
        let base = repository.at(base)?;
        Ok([
            lines(&compare(&base.snapshot, &repository.working(now)?)),
            base.notes,
        ]
        .concat())
    });
    plan.map_err(|error| format!("{error:#}"))
}

fn sized(most: i64) -> Tree {
    tree(fleet![runner_pool!(runners = 0..=most, ..pool("linux"))])
}

#[test]
fn the_base_is_any_commit_of_a_workspace_in_any_folder() {
    let top = repository();
    let workspace = top.path().join(":(top)infra é/fleet");
    let sized = |most: i64| {
        let argocd = argocd!(
            repo = REPO,
            revision = "main",
            folder = ":(top)infra é/fleet"
        );
        let linux = runner_pool!(runners = 0..=most, ..pool("linux"));
        tree(fleet![cluster!(argocd = argocd, ..ci()), linux])
    };
    commit(&workspace, &sized(1));
    commit(&workspace, &sized(2));
    assert_eq!(against(&workspace, "HEAD", sized(2)).unwrap(), [""; 0]);
    assert_eq!(
        against(&workspace, "HEAD~1", sized(3)).unwrap(),
        ["updated: linux on ci: max runners 1 → 3"]
    );
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let top = repository();
    let note = || {
        against(top.path(), "HEAD", sized(1))
            .unwrap()
            .pop()
            .unwrap()
    };
    assert_eq!(note(), "Nothing is committed yet, so everything is new.");
    commit(top.path(), &Tree::new());
    assert_eq!(note(), "The base has no manifests, so everything is new.");
}

#[test]
fn an_unknown_base_is_an_error_with_a_way_out() {
    let top = repository();
    commit(top.path(), &sized(1));
    assert_eq!(
        against(top.path(), "mian", sized(1)).unwrap_err(),
        "Git knows no commit `mian`: did you mean `main`?"
    );
    assert!(
        against(top.path(), "--all", sized(1))
            .unwrap_err()
            .starts_with("Git knows no commit `--all`")
    );
    assert!(
        against(tempfile::tempdir().unwrap().path(), "HEAD", sized(1))
            .unwrap_err()
            .contains("needs a Git repository")
    );
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let (origin, clone) = (repository(), tempfile::tempdir().unwrap());
    commit(origin.path(), &sized(1));
    git(origin.path(), "switch --create topic");
    commit(origin.path(), &sized(2));
    git(
        clone.path(),
        &format!("clone --depth=1 --no-local {} .", origin.path().display()),
    );

    assert_eq!(against(clone.path(), "HEAD", sized(2)).unwrap(), [""; 0]);
    assert!(
        against(clone.path(), "HEAD~1", sized(2))
            .unwrap_err()
            .contains("`git fetch --unshallow`")
    );
    let refusal = against(clone.path(), "origin/main", sized(2)).unwrap_err();
    git(
        clone.path(),
        refusal
            .split("`git ")
            .nth(1)
            .unwrap()
            .split('`')
            .next()
            .unwrap(),
    );
    assert_eq!(
        against(clone.path(), "origin/main", sized(2)).unwrap(),
        ["updated: linux on ci: max runners 1 → 2"]
    );
}

#[test]
fn a_base_that_has_moved_on_is_noted() {
    let top = repository();
    commit(top.path(), &sized(1));
    git(top.path(), "branch topic");
    commit(top.path(), &sized(2));
    git(top.path(), "switch topic");
    assert!(against(top.path(), "main", sized(1)).unwrap()[1].contains("merge or rebase"));
}

fn warned(workspace: &Path, old: &Tree, new: &Tree) -> Option<String> {
    let (unchanged, changed): (Tree, Tree) = old
        .clone()
        .into_iter()
        .chain(new.clone())
        .partition(|(path, _)| old.get(path) == new.get(path));
    let written = changed.keys().map(|path| {
        (
            &**path,
            old.get(path).map(|text| &**text),
            new.get(path).map(|text| &**text),
        )
    });
    warning(workspace, ".", written, &unchanged)
}

#[test]
fn generate_warns_only_of_destroying_what_was_committed() {
    let (top, both) = (repository(), tree(fleet![pool("linux"), pool("arm")]));
    let expected =
        "this is destructive (arm on ci: removed); see `cargo xtask plan` before you merge";
    assert_eq!(
        warned(top.path(), &both, &sized(10)).as_deref(),
        Some(expected)
    );
    commit(top.path(), &sized(10));
    assert_eq!(warned(top.path(), &both, &sized(10)), None);
    assert_eq!(warned(top.path(), &sized(10), &sized(11)), None);
    let rescoped = tree(fleet![runner_pool!(
        github = "https://github.com/other",
        ..pool("linux")
    )]);
    assert!(
        warned(top.path(), &sized(10), &rescoped)
            .unwrap()
            .contains("scope github.com/acme → github.com/other")
    );
}

#[test]
fn the_warning_names_nothing_of_an_argo_cd_that_the_run_left_alone() {
    let other = || cluster!(name = "other", ..ci());
    let there = || runner_pool!(clusters = [other()], ..pool("gpu"));
    let (top, old) = (repository(), tree(fleet![other(), there(), pool("arm")]));
    commit(top.path(), &old);
    let added = tree(fleet![other(), there(), pool("arm"), pool("linux")]);
    assert_eq!(warned(top.path(), &old, &added), None);
    let renamed = tree(fleet![other(), there(), pool("linux")]);
    assert_eq!(
        warned(top.path(), &old, &renamed).as_deref(),
        Some(
            "this is destructive (arm on ci: renamed to linux); see `cargo xtask plan` before you merge"
        )
    );
}

#[test]
fn the_sources_of_apps_are_read_from_the_commit_and_the_working_tree() {
    let (top, service) = (
        repository(),
        "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None}}",
    );
    let web = app!(
        name = "web",
        clusters = [ci()],
        namespace = "web",
        source = directory!(path = "web")
    );
    let tree = tree(fleet![web].file("web/service.yaml", service));
    fs::create_dir(top.path().join("web")).unwrap();
    fs::write(top.path().join("web/service.yaml"), service).unwrap();
    commit(top.path(), &tree);
    assert_eq!(against(top.path(), "HEAD", tree.clone()).unwrap(), [""; 0]);

    fs::remove_file(top.path().join("web/service.yaml")).unwrap();
    fs::write(
        top.path().join("web/new.yaml"),
        service.replace("name: web", "name: www"),
    )
    .unwrap();
    assert_eq!(
        against(top.path(), "HEAD", tree).unwrap(),
        [
            "objects-deleted: web on ci: Service web/web is deleted",
            "updated: web on ci: Service web/www is added"
        ]
    );
}

#[test]
fn a_file_past_the_size_limit_is_named_and_the_rest_is_still_read() {
    let top = repository();
    let with_web = |most| {
        let web = app!(source = directory!(path = "web"), ..chart("web"));
        let pool = runner_pool!(runners = 0..=most, ..pool("linux"));
        tree(fleet![web, pool].file(
            "web/a.yaml",
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
        ))
    };
    for path in ["manifests/a.bin", "web/a.yaml"] {
        let path = top.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::File::create(path)
            .unwrap()
            .set_len((64 << 20) + 1)
            .unwrap();
    }
    commit(top.path(), &with_web(1));
    assert_eq!(
        against(top.path(), "HEAD", with_web(2)).unwrap(),
        [
            "unreadable: file web/a.yaml on the base: cannot be read",
            "unreadable: file web/a.yaml on this branch: cannot be read",
            "updated: linux on ci: max runners 1 → 2",
        ]
    );
}
