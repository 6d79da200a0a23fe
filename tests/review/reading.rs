//! A plan reads a real repository as Argo CD does: links, overrides, bases, libraries, submodules.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use argosmith::prelude::*;
use argosmith_cli::commands::plan::{human, json, markdown};
use argosmith_cli::tree::Tree;
use argosmith_cli::tree::compare::compare;
use argosmith_tests::{ci, fleet};
use tempfile::TempDir;

use crate::git::{against, commit, git, repository};
use crate::sources::{AUTOMATED, application, folder, object, version};
use crate::support::*;

const DELETED: &str = "objects-deleted: web on ci: PersistentVolumeClaim shop/data is deleted";
const MAY_GO: &str = "objects-may-be-deleted: web on ci: may delete";

fn claim() -> String {
    object("PersistentVolumeClaim", "data", "")
}

fn settings() -> String {
    object("ConfigMap", "settings", "")
}

/// A committed fleet whose root also syncs a hand-written Application, `web`.
struct Repo {
    top: TempDir,
    tree: Tree,
}

impl Repo {
    /// `source` is that of `web`. A file whose text starts with `->` is a link.
    fn new(source: &str, files: &[(&str, &str)]) -> Repo {
        Repo::following("main", source, files)
    }

    fn following(revision: &str, source: &str, files: &[(&str, &str)]) -> Repo {
        let argocd = argocd!(repo = REPO, revision = revision);
        let repo = Repo {
            top: repository(),
            tree: tree(fleet![cluster!(argocd = argocd, ..ci())]),
        };
        repo.set_source(source);
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo.commit();
        repo
    }

    fn path(&self) -> &Path {
        self.top.path()
    }

    fn set_source(&self, source: &str) {
        self.write(
            "manifests/ci/argocd/web.yaml",
            &application("web", source, AUTOMATED),
        );
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::remove_file(&path).ok();
        match text.strip_prefix("->") {
            Some(target) => symlink(target, path).unwrap(),
            None => fs::write(path, text).unwrap(),
        }
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.path().join(path)).unwrap();
    }

    fn commit(&self) {
        commit(self.path(), &self.tree);
    }

    fn plan(&self) -> Vec<String> {
        against(self.path(), "HEAD", self.tree.clone()).unwrap()
    }
}

/// `web` syncs a claim and a ConfigMap from plain manifests.
fn plain_repo() -> Repo {
    let files = [
        ("web/claim.yaml", &*claim()),
        ("web/settings.yaml", &*settings()),
    ];
    Repo::new(&folder("web"), &files)
}

fn with_block(block: &str) -> String {
    format!("{}, {block}", folder("web"))
}

#[test]
fn a_hand_written_application_among_the_generated_ones_is_no_change() {
    let repo = plain_repo();
    assert_eq!(repo.plan(), [""; 0]);
    repo.remove("manifests/ci/argocd/web.yaml");
    assert_eq!(repo.plan(), ["app-removed: web on ci: removed"]);
}

#[test]
fn a_file_that_argo_cd_stops_reading_takes_its_objects_with_it() {
    let skipped = format!("# +argocd:skip-file-rendering\n{}", claim());
    let exclude = "directory: {exclude: claim.yaml}";
    for (path, text) in [
        ("web/claim.yaml", &*skipped),
        ("web/claim.yaml", "->missing.yaml"),
        ("web/claim.yaml", "kind: ["),
        ("web/.argocd-source.yaml", exclude),
        ("web/.argocd-source-web.yaml", exclude),
    ] {
        let repo = plain_repo();
        repo.write(path, text);
        assert_eq!(repo.plan()[0], DELETED, "{path}: {text}");
    }
    let repo = plain_repo();
    repo.write("web/.argocd-source-other.yaml", exclude);
    assert_eq!(repo.plan(), [""; 0]);
    repo.remove("web/claim.yaml");
    repo.write("web/claim.YAML", &claim());
    assert_eq!(repo.plan(), [DELETED]);
}

#[test]
fn a_link_stands_for_what_it_leads_to() {
    let repo = plain_repo();
    repo.write("shared/real/claim.yaml", &claim());
    repo.write("shared/current", "->real");
    repo.write("web/claim.yaml", "->../shared/current/claim.yaml");
    assert_eq!(repo.plan(), [""; 0]);
    repo.commit();
    repo.remove("shared/real/claim.yaml");
    assert_eq!(repo.plan(), [DELETED]);
}

#[test]
fn a_link_out_of_the_repository_stops_every_sync() {
    for target in ["->/etc/hostname", "->../../elsewhere"] {
        let repo = plain_repo();
        repo.write("docs/latest", target);
        let line = "link-escapes: file docs/latest on this branch: links out of the repository";
        assert_eq!(repo.plan(), [line]);
    }
}

#[test]
fn every_spelling_of_the_followed_branch_is_that_branch() {
    let spellings = ["main", "refs/heads/main", "HEAD"];
    let spelt = |revision| {
        folder("web").replace(
            "targetRevision: main",
            &format!("targetRevision: {revision}"),
        )
    };
    let files = [
        ("web/claim.yaml", &*claim()),
        ("web/settings.yaml", &*settings()),
    ];
    for (root, own) in spellings
        .iter()
        .flat_map(|root| spellings.map(|own| (root, own)))
    {
        let repo = Repo::following(root, &spelt(own), &files);
        repo.set_source(&spelt("main"));
        assert_eq!(repo.plan(), [""; 0], "{root} and {own}");
        repo.set_source(&spelt(own));
        repo.remove("web/claim.yaml");
        assert_eq!(repo.plan(), [DELETED], "{root} and {own}");
    }
}

#[test]
fn what_git_ignores_does_not_count() {
    let repo = plain_repo();
    repo.write(".gitignore", "local.yaml\n");
    repo.remove("web/claim.yaml");
    repo.write("web/local.yaml", &claim());
    assert_eq!(repo.plan(), [DELETED]);
}

#[test]
fn a_secret_that_leaves_is_a_destruction() {
    for kind in ["Secret", "SealedSecret", "ExternalSecret"] {
        let files = [
            ("web/a.yaml", &*object(kind, "db", "")),
            ("web/b.yaml", &*settings()),
        ];
        let repo = Repo::new(&folder("web"), &files);
        repo.remove("web/a.yaml");
        let line = format!("objects-deleted: web on ci: {kind} shop/db is deleted");
        assert_eq!(repo.plan(), [line]);
    }
}

#[test]
fn a_kustomization_reads_its_bases_wherever_they_are() {
    let both = "resources: [claim.yaml, settings.yaml]";
    let kustomized = || {
        let files = [
            ("web/kustomization.yaml", "resources: [../base]"),
            ("base/kustomization.yaml", both),
            ("base/claim.yaml", &claim()),
            ("base/settings.yaml", &settings()),
        ];
        Repo::new(&folder("web"), &files)
    };
    let delete = "{$patch: delete, kind: PersistentVolumeClaim, metadata: {name: data}}";
    for (path, text) in [
        ("base/kustomization.yaml", "resources: [settings.yaml]"),
        ("base/claim.yaml", &claim().replace("data", "other")),
        (
            "web/kustomization.yaml",
            "{resources: [../base], namePrefix: a-}",
        ),
        (
            "web/kustomization.yaml",
            &format!("{{resources: [../base], patches: [{{patch: '{delete}'}}]}}"),
        ),
        ("web/.argocd-source.yaml", "kustomize: {nameSuffix: -b}"),
    ] {
        let repo = kustomized();
        repo.write(path, text);
        let line = format!("{MAY_GO} PersistentVolumeClaim shop/data (not rendered)");
        assert_eq!(repo.plan()[0], line, "{text}");
    }
    let repo = kustomized();
    repo.write("base/README.md", "Kustomize does not read this.");
    assert_eq!(repo.plan(), [""; 0]);
    repo.write("base/kustomization.yaml", "resources: [claim.yaml]");
    let changes = "base/kustomization.yaml changes, base/settings.yaml is removed";
    assert_eq!(
        repo.plan(),
        [format!("not-rendered: web on ci: {changes} (not rendered)")]
    );
}

#[test]
fn a_chart_reads_its_local_dependencies() {
    let wrapper = "{name: web, dependencies: [{name: db, repository: 'file://../db'}]}";
    let files = [
        ("web/Chart.yaml", wrapper),
        ("db/Chart.yaml", "name: db"),
        (
            "db/templates/claim.yaml",
            "kind: PersistentVolumeClaim\nmetadata: {{ .Values.x }}",
        ),
        (
            "db/templates/scaler.yaml",
            "kind: HorizontalPodAutoscaler\nref:\n  kind: Deployment",
        ),
    ];
    let repo = Repo::new(&folder("web"), &files);
    repo.remove("db/templates/scaler.yaml");
    let update = "not-rendered: web on ci: db/templates/scaler.yaml is removed (not rendered)";
    assert_eq!(repo.plan(), [update]);
    repo.remove("db/templates/claim.yaml");
    assert_eq!(
        repo.plan()[0],
        format!("{MAY_GO} a PersistentVolumeClaim (not rendered)")
    );

    let repo = Repo::new(
        &folder("web"),
        &[("web/Chart.yaml", &wrapper.replace("file:", "https:"))],
    );
    repo.write("web/Chart.yaml", "name: web");
    assert_eq!(
        repo.plan()[0],
        format!("{MAY_GO} the objects of chart db (not rendered)")
    );
}

#[test]
fn jsonnet_reads_its_libraries() {
    let objects = "[{ kind: 'ConfigMap' }, { kind: 'PersistentVolumeClaim' }]";
    for (import, block) in [
        ("web.libsonnet", "directory: {jsonnet: {libs: [lib]}}"),
        ("../lib/web.libsonnet", "directory: {}"),
    ] {
        let files = [
            ("web/main.jsonnet", &*format!("import '{import}'")),
            ("lib/web.libsonnet", "import \"objects.libsonnet\""),
            ("lib/objects.libsonnet", objects),
        ];
        let repo = Repo::new(&with_block(block), &files);
        repo.write("lib/unused.libsonnet", "{}");
        assert_eq!(repo.plan(), [""; 0]);
        repo.write("lib/objects.libsonnet", "[{ kind: 'ConfigMap' }]");
        assert_eq!(
            repo.plan()[0],
            format!("{MAY_GO} a PersistentVolumeClaim (not rendered)")
        );
    }
}

#[test]
fn a_submodule_is_read_at_its_commit_or_is_unseen() {
    let repo = Repo::new(
        &with_block("directory: {recurse: true}"),
        &[("web/a.yaml", &settings())],
    );
    let inner = repo.path().join("web/vendor");
    repo.write("web/vendor/claim.yaml", &claim());
    git(&inner, "init");
    commit(&inner, &Tree::new());
    repo.commit();
    assert_eq!(repo.plan(), [""; 0]);
    repo.remove("web/vendor/claim.yaml");
    assert_eq!(repo.plan(), [""; 0], "the submodule's commit is as it was");
    commit(&inner, &Tree::new());
    assert_eq!(repo.plan(), [DELETED]);

    repo.commit();
    fs::remove_dir_all(inner.join(".git")).unwrap();
    assert_eq!(repo.plan(), [""; 0]);
    let plan = against(repo.path(), "HEAD~1", repo.tree.clone()).unwrap();
    assert_eq!(
        plan[0],
        format!("{MAY_GO} objects of submodule web/vendor (not rendered)")
    );
}

#[test]
fn every_format_says_what_was_not_rendered() {
    let with = |replicas: u32, label: &str| {
        let web = application(
            "web",
            &folder("web"),
            &format!("{AUTOMATED}, info: [{label}]"),
        );
        let values = format!("replicas: {replicas}");
        version(
            &[&web],
            &[
                ("web/Chart.yaml", "name: web"),
                ("web/values.yaml", &values),
            ],
        )
    };
    let plan = compare(&with(1, "a"), &with(2, "a"));
    for text in [plain(&human(&plan, "HEAD")), markdown(&plan, "HEAD")] {
        assert!(text.contains("replicas 1 → 2 (not rendered)"), "{text}");
        assert!(text.contains("1 update (1 not rendered)"), "{text}");
    }
    let json: serde_json::Value = serde_json::from_str(&json(&plan, "HEAD", None)).unwrap();
    assert_eq!(json["totals"]["not_rendered"], 1);
    assert_eq!(json["changes"][0]["not_rendered"], true);
    // The Application's own settings reach no object.
    change(&compare(&with(1, "a"), &with(1, "b")), "updated");
}
