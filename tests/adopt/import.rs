//! What `import` reads, seen through its first draft.

use std::fs;
use std::path::{Path, PathBuf};

use argosmith_cli::commands::import::Arguments as Import;
use argosmith_tests::repository;
use tempfile::TempDir;

/// A repository on disk.
struct Repo(TempDir);

impl Repo {
    fn fixture(name: &str) -> Repo {
        let repo = Repo(tempfile::tempdir().unwrap());
        repo.copy(
            &repository().join("tests/adopt/fixtures").join(name),
            Path::new(""),
        );
        repo
    }

    fn copy(&self, from: &Path, to: &Path) {
        for entry in from.read_dir().unwrap().map(Result::unwrap) {
            let to = to.join(entry.file_name());
            if entry.path().is_dir() {
                self.copy(&entry.path(), &to);
            } else {
                self.write(&to, &fs::read_to_string(entry.path()).unwrap());
            }
        }
    }

    fn write(&self, file: impl AsRef<Path>, text: &str) {
        let path = self.0.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn edit(&self, file: &str, change: impl Fn(String) -> String) {
        let old = fs::read_to_string(self.0.path().join(file)).unwrap();
        let new = change(old.clone());
        assert_ne!(old, new);
        self.write(file, &new);
    }

    fn try_preview(&self, into: &str, roots: &[&str]) -> anyhow::Result<String> {
        let import = Import {
            source: self.0.path().into(),
            into: self.0.path().join(into),
            roots: roots.iter().map(PathBuf::from).collect(),
            repo: None,
            branch: None,
            argosmith_path: None,
        };
        import.preview()
    }

    fn preview(&self, roots: &[&str]) -> String {
        self.try_preview("fleet", roots).unwrap()
    }
}

/// Fails unless `text` has each of `parts`, whatever the spacing.
#[track_caller]
fn has(text: &str, parts: &[&str]) {
    let squeeze = |text: &str| {
        text.split_whitespace()
            .collect::<String>()
            .replace(",)", ")")
    };
    for part in parts {
        assert!(
            squeeze(text).contains(&squeeze(part)),
            "no {part:?} in\n{text}"
        );
    }
}

#[test]
fn it_follows_the_root_and_lists_dead_files() {
    let text = Repo::fixture("live").preview(&[]);
    has(
        &text,
        &[
            r#"root_name = "root""#,
            "install = Install::External",
            r#"app_name = "runners-small""#,
            r#"set = "runners""#,
            "set = standalone",
            "runners = 0..=3",
            r#"name = "root-resources""#,
            "==> kept/primary/root/argocd-web.yaml",
            "attic/web.yaml:1: Application `old-web` is synced by no root",
        ],
    );
    assert!(!text.contains(r#"name = "old-web""#));
}

#[test]
fn a_file_that_is_named_is_live_and_the_rest_is_left_alone() {
    let text = Repo::fixture("live").preview(&["attic/web.yaml"]);
    has(&text, &[r#"name = "old-web""#, "primary: 1 app,"]);
    assert!(
        !text.contains("root_name") && !text.contains("Dead files"),
        "{text}"
    );
}

#[test]
fn pools_are_read_in_every_form() {
    let text = Repo::fixture("shapes").preview(&[]);
    has(
        &text,
        &[
            "primary: 3 pools",
            // A wrapper's default, and a parameter over it.
            "runners = 1..=12",
            r#"docker!(daemon = container!(name = "docker""#,
            r#"docker!(image = "docker:28-dind")"#,
            r#"work = ephemeral_claim!(size = "20Gi", storage_class = "fast")"#,
            r#"secret_key!(secret = secrets::npm(), key = "token")"#,
            r#"release_name = "pods""#,
            "pub fn standard() -> RunnerPool",
            r#"external_runners!(labels = ["gpu-runners"]"#,
            "==> config/health/backup.lua",
        ],
    );
}

#[test]
fn nothing_is_dropped_in_silence_and_no_credential_is_shown() {
    let text = Repo::fixture("shapes").preview(&[]) + &Repo::fixture("live").preview(&[]);
    has(
        &text,
        &[
            "apps/broken.yaml:",
            "apps/database.yaml:13: Application `database` is left as it is",
            "apps/pools.yml:27: `retry` is not a field here",
            "apps/pools.yml:29: Argo CD 3.1 and later cannot pull",
            "charts/teams/Chart.yaml:1: no Application syncs this chart",
            "other/apps.jsonnet:1: Argo CD objects made by Jsonnet",
            "other/main.tf:1: Argo CD objects made by Terraform",
            "platform/deploy-pool.yaml:16: the pool's GitHub credentials are inline",
        ],
    );
    assert!(!text.contains("hunter2"));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let repo = Repo::fixture("shapes");
    let clean = repo.preview(&[]);
    for file in [
        "apps/pools.yml",
        "apps/argocd.yaml",
        "apps/controller.json",
        "values/images.yaml",
    ] {
        repo.edit(file, |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
        });
    }
    assert_eq!(repo.preview(&[]), clean);
}

#[test]
fn what_kustomize_may_rename_stays_where_it_is() {
    let repo = Repo::fixture("live");
    repo.edit("platform/kustomization.yaml", |text| {
        text + "namePrefix: prod-\n"
    });
    let text = repo.preview(&[]);
    has(
        &text,
        &["platform/kustomization.yaml:6: Application `deploy` is left as it is"],
    );
    assert!(!text.contains("$patch: delete"), "{text}");
}

#[test]
fn a_secret_beside_an_application_is_not_copied() {
    let repo = Repo::fixture("live");
    let secret =
        "---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {b: hunter2}\n";
    repo.edit("argocd/web.yaml", |text| text + secret);
    let text = repo.preview(&[]);
    has(
        &text,
        &["Application `web` is left as it is: it shares its file"],
    );
    assert!(!text.contains("hunter2"));
}

#[test]
fn placeholders_are_listed_and_the_health_checks_still_read() {
    let repo = Repo::fixture("shapes");
    repo.edit("apps/argocd.yaml", |text| {
        text.replace("9.5.21", "${ARGOCD_ENV_version}")
    });
    has(
        &repo.preview(&[]),
        &[
            "apps/argocd.yaml:9: Application `argocd` is left as it is: it has `${…}` placeholders",
            "install = Install::External",
            "==> config/health/backup.lua",
        ],
    );
}

#[test]
fn a_misspelt_kind_is_listed() {
    let repo = Repo::fixture("live");
    repo.edit("attic/web.yaml", |text| {
        text.replace("kind: Application", "kind: application")
    });
    has(
        &repo.preview(&[]),
        &["attic/web.yaml:1: application `old-web` is of no kind"],
    );
}

#[test]
fn roots_are_one_argo_cd_unless_their_names_or_namespaces_differ() {
    let repo = Repo::fixture("live");
    let root = fs::read_to_string(repo.0.path().join("root.yaml")).unwrap();
    let other = root.replace("path: argocd", "path: attic");
    repo.write("other/root.yaml", &other);
    has(&repo.preview(&[]), &["argocd: 3 pools", "attic: 1 app,"]);

    let other = other.replace("name: root", "name: attic");
    repo.write("other/root.yaml", &other);
    let text = repo.preview(&[]);
    has(
        &text,
        &["primary: 3 pools", r#"name = "root""#, r#"name = "attic""#],
    );
    assert!(!text.contains("root_name"), "{text}");

    repo.write(
        "other/root.yaml",
        &other.replace("namespace: argocd", "namespace: team"),
    );
    has(&repo.preview(&[]), &["argocd: 3 pools", "attic: 1 app,"]);
}

#[test]
fn what_is_applied_with_a_root_or_syncs_itself_is_live() {
    let text = Repo::fixture("roots").preview(&[]);
    has(
        &text,
        &[
            r#"name = "vm-runners""#,
            r#"directory!(path = "/monitoring", exclude = ["self.yaml"])"#,
            "ci/retired/old.yaml:1: Application `old` is synced by no root",
        ],
    );
}

#[test]
fn what_is_kustomized_with_a_root_is_live() {
    let repo = Repo::fixture("live");
    repo.write(
        "kustomization.yaml",
        "resources: [root.yaml, attic/web.yaml]\n",
    );
    has(
        &repo.preview(&[]),
        &[r#"name = "old-web""#, r#"root_name = "root""#],
    );
}

#[test]
fn a_chart_of_applications_that_nothing_syncs_is_listed() {
    let repo = Repo::fixture("live");
    repo.write("setup/Chart.yaml", "dependencies: [{name: argocd-apps}]\n");
    has(
        &repo.preview(&[]),
        &["setup/Chart.yaml:1: no Application syncs this chart"],
    );
}

#[test]
fn a_child_that_also_syncs_itself_lets_go_of_itself() {
    has(
        &Repo::fixture("roots").preview(&[]),
        &[r#"directory!(path = "/logging", exclude = ["self.yaml"])"#],
    );
}

#[test]
fn what_has_no_field_stays_with_its_source_or_its_sync_options() {
    let repo = Repo::fixture("roots");
    repo.edit("ci/store.yaml", |text| {
        let forced = "helm: {parameters: [{name: tag, value: '1', forceString: true}], ";
        (text.replace("helm: {", forced))
            .replace("CreateNamespace=true", "Later=true, Replace=true")
    });
    has(
        &repo.preview(&[]),
        &[
            r#"directory!(path = "/store", patch = values!({ "ref": "git" }))"#,
            r#"patch = values!({ "helm": { "parameters": [{ "name": "tag", "value": "1", "forceString": true }]"#,
            r#""ignoreMissingValueFiles": true"#,
            r#"replace = true, extra_options = ["Later=true"]"#,
        ],
    );
}

#[test]
fn roots_that_install_the_same_charts_fill_two_clusters() {
    let repo = Repo(tempfile::tempdir().unwrap());
    let application = |name: &str, source: &str| {
        format!(
            "---\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\n\
             spec: {{source: {{{source}}}, destination: {{name: in-cluster, namespace: system}}}}\n"
        )
    };
    for stage in ["staging", "production"] {
        let source = format!("repoURL: 'https://github.com/acme/gitops', path: {stage}");
        repo.write(format!("roots/{stage}.yaml"), &application(stage, &source));
        let charts = ["dns", "logs", "proxy"].map(|chart| {
            let source = format!("repoURL: 'https://charts.example', chart: {chart}");
            application(&format!("{chart}-{stage}"), &source)
        });
        repo.write(format!("{stage}/apps.yaml"), &charts.concat());
    }
    has(
        &repo.preview(&[]),
        &["staging: 3 apps", "production: 3 apps"],
    );
    repo.edit("staging/apps.yaml", |text| {
        text.replace("chart: dns", "chart: other")
    });
    has(&repo.preview(&[]), &["primary: 8 apps"]);
}

#[test]
fn a_file_that_its_kustomization_omits_is_dead_even_without_a_root() {
    let repo = Repo::fixture("live");
    fs::remove_file(repo.0.path().join("root.yaml")).unwrap();
    repo.write("attic/kustomization.yaml", "resources: []\n");
    has(
        &repo.preview(&["attic", "argocd/web.yaml"]),
        &["attic/web.yaml:1: Application `old-web` is synced by no root"],
    );
}

#[test]
fn a_folder_at_another_revision_is_not_the_checkouts() {
    let repo = Repo::fixture("live");
    repo.edit("argocd/platform.yaml", |text| text.replace("HEAD", "v1"));
    has(
        &repo.preview(&[]),
        &[
            "primary: 2 pools",
            "Application `deploy` is left as it is: Application `platform` syncs it from another",
        ],
    );
}

#[test]
fn children_on_another_cluster_stay_with_its_argo_cd() {
    let repo = Repo::fixture("live");
    repo.edit("argocd/platform.yaml", |text| {
        text.replace("kubernetes.default.svc", "edge.acme.example")
    });
    has(
        &repo.preview(&[]),
        &["Application `deploy` is left as it is: it is synced to the Argo CD of another cluster"],
    );
}

#[test]
fn a_null_that_removes_a_default_of_the_controller_is_kept() {
    let repo = Repo::fixture("live");
    repo.edit("argocd/arc.yaml", |text| {
        text.replace("arc}", r#"arc, values: "flags: {logLevel: null}"}"#)
    });
    let text = repo.preview(&[]);
    has(
        &text,
        &["`arc-controller` is converted, but only as it stands: a null"],
    );
    assert!(!text.contains("inline_values"), "{text}");
}

#[test]
fn a_project_allows_the_chart_that_was_behind_a_wrapper() {
    has(
        &Repo::fixture("roots").preview(&[]),
        &[
            r#"sources = ["https://github.com/acme/gitops", "ghcr.io/actions/actions-runner-controller-charts""#,
        ],
    );
}

#[test]
fn a_scale_set_that_the_chart_would_rename_stays() {
    let repo = Repo::fixture("roots");
    has(&repo.preview(&[]), &[r#"service_account = "launcher""#]);
    repo.edit("written/hand.yaml", |text| {
        text.replace("maxRunners", "runnerScaleSetName: other\n  maxRunners")
    });
    has(
        &repo.preview(&[]),
        &[
            "AutoscalingRunnerSet `hand` is left as it is: the chart would rename it",
            r#"external_runners!(labels = ["other"]"#,
        ],
    );
}

#[test]
fn sets_are_typed_in_both_dialects() {
    has(
        &Repo::fixture("roots").preview(&[]),
        &[
            r#"name = format!("tool-{}", param("path.basename"))"#,
            r#"directory!(path = format!("/{}", param("path.path")))"#,
            r#"namespace = param_expr("index .path.segments 0")"#,
            r#"format!("{}-{}", param_expr(".site | lower"), param("name"))"#,
            "first = cluster_generator!()",
            r#"server = param("server")"#,
        ],
    );
}

#[test]
fn a_set_that_cannot_be_pools_is_typed_all_the_same() {
    let repo = Repo::fixture("live");
    repo.edit("argocd/runners/set.yaml", |text| {
        text.replace("0.14.2", "0.13.1")
    });
    has(
        &repo.preview(&[]),
        &[
            "`runners` is converted, but only as it stands",
            r#"name = format!("runners-{}", param("pool"))"#,
        ],
    );
}

#[test]
fn an_option_that_is_idle_for_a_pools_chart_is_no_obstacle() {
    let repo = Repo::fixture("live");
    repo.edit("platform/deploy-pool.yaml", |text| {
        text.replace("helm:", "helm:\n      skipCrds: true")
    });
    has(&repo.preview(&[]), &["primary: 3 pools"]);
}

#[test]
fn a_workspace_that_the_root_would_sync_is_refused() {
    let error = Repo::fixture("live")
        .try_preview("argocd/fleet", &[])
        .unwrap_err();
    has(
        &error.to_string(),
        &["root.yaml:1: Application `root` would sync the new workspace"],
    );
}
