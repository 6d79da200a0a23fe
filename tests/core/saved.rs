//! A file gives the same result however an editor saved it, or a message that names the cause.

use std::fs;

use argosmith::prelude::*;
use argosmith_cli::commands::import::Arguments as Import;
use argosmith_plan::apps::Lock;
use argosmith_tests::{Case, ci, fleet, standard};

use crate::chart;

/// `text` as different editors save it.
fn savings(text: &str) -> [String; 5] {
    [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replacen('\n', "\r\n", 1),
        text.trim_end().to_owned(),
    ]
}

/// What the build makes of these bytes on disk.
fn decoded(saved: String) -> String {
    argosmith_yaml::decode(saved.into_bytes()).unwrap()
}

#[track_caller]
fn assert_same(fleet: impl Fn() -> Case, path: &str, text: &str) {
    let result = |text: &str| {
        let checked = fleet().file(path, text).clean();
        (
            checked.tree(),
            checked.plan.facts.get("workflows").map(ToString::to_string),
        )
    };
    let clean = result(text);
    for saved in savings(text) {
        assert!(result(&decoded(saved.clone())) == clean, "{saved:?}");
    }
}

#[test]
fn the_files_of_a_config() {
    assert_same(
        || {
            fleet![app!(
                name = "web",
                clusters = [ci()],
                namespace = "web",
                source = chart(),
                values = "values.yaml"
            )]
        },
        "config/values.yaml",
        "script: |\n  echo é\n  echo b\nreplicas: 2\n",
    );
    let pool = || runner_pool!(name = "linux", ..standard());
    assert_same(
        || {
            fleet![
                pool(),
                workflows!(path = "flows", repo = "https://github.com/acme/web")
            ]
        },
        "config/flows/ci.yml",
        "jobs:\n  a:\n    runs-on: linux\n",
    );
    let sealed = secret!(
        name = "github",
        provider = encrypted_file!(path = "sealed.yaml")
    );
    assert_same(
        || {
            fleet![
                runner_pool!(credentials = &sealed, ..pool()),
                sealed.clone()
            ]
        },
        "sealed.yaml",
        "kind: SealedSecret\napiVersion: bitnami.com/v1alpha1\nmetadata: {name: github}\nspec:\n  encryptedData: {github_token: AgBy}\n",
    );
    assert_same(
        || {
            fleet![health_check!(
                group = "example.com",
                kind = "Widget",
                lua = "widget.lua"
            )]
        },
        "config/widget.lua",
        "-- Always well.\nreturn { status = \"Healthy\", message = [[a\nb]] }\n",
    );
    assert_same(
        || {
            fleet![cluster!(
                name = "edge",
                managed_by = ci(),
                server = "https://edge.example.com",
                auth = Auth::Gcp,
                ca = "edge.pem"
            )]
        },
        "config/edge.pem",
        "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n",
    );
    let settings = || settings!(rbac = rbac!(policy_file = "policy.csv"));
    assert_same(
        || fleet![cluster!(argocd = argocd!(settings = settings()), ..ci())],
        "config/policy.csv",
        "p, role:dev, applications, sync, web/*, allow\ng, acme:web, role:dev\n",
    );
}

#[test]
fn the_lock_file() {
    let text =
        "# Generated.\nformat: 1\ngit:\n  repo: https://github.com/acme/gitops\n  revision: main\n";
    let clean = Lock::parse(text).unwrap();
    for saved in savings(text) {
        assert_eq!(Lock::parse(&decoded(saved)).unwrap(), clean);
    }
    let error = Lock::parse(&text.replace("  repo", "\trepo")).unwrap_err();
    assert!(error.contains("line 4"), "{error}");
}

#[test]
fn imported_yaml() {
    let text = include_str!("../adopt/fixtures/live/argocd/web.yaml");
    let folder = tempfile::tempdir().unwrap();
    let import = Import {
        source: folder.path().into(),
        into: folder.path().join("fleet"),
        roots: Vec::new(),
        repo: Some("https://github.com/acme/gitops".into()),
        branch: Some("main".into()),
        argosmith_path: None,
    };
    let draft = |text: &str| {
        fs::write(folder.path().join("web.yaml"), text).unwrap();
        import.preview().unwrap()
    };
    let clean = draft(text);
    assert!(clean.contains("pub fn web() -> App"), "{clean}");
    for saved in savings(text) {
        assert_eq!(draft(&saved), clean);
    }
}

#[test]
fn a_no_break_space_is_named() {
    let yaml = argosmith_yaml::read("# A note.\nname:\u{a0}web\nreplicas: 2\n").unwrap_err();
    assert!(
        yaml.message.contains("line 2 has a no-break space"),
        "{yaml}"
    );
    let lua = argosmith_lua::parse("local a = 1\nreturn\u{a0}{}\n").unwrap_err();
    assert!(
        lua.line == Some(2) && lua.message.contains("no-break space"),
        "{lua}"
    );
}
