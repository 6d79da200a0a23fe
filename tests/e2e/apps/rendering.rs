//! What `generate` makes of real charts, and when it runs Helm again.

use std::fs;
use std::path::PathBuf;

use argosmith::prelude::*;
use argosmith_cli::repository::render::{Context, Outcome};
use argosmith_lab::Lab;
use argosmith_model::Value;
use argosmith_tests::{ci, fleet};

use super::{ECHO_CHART, Files, context, render, rendered_tree, with_files, write, write_chart};

const REPOSITORY: &str = "https://charts.acme.example";
const REGISTRY: &str = "oci://registry.acme.example/charts";

/// A workspace on disk, without Cargo.
struct Checkout {
    root: PathBuf,
    context: Context,
}

impl Checkout {
    fn new(lab: &Lab) -> Checkout {
        let root = lab.folder();
        Checkout {
            context: context(lab, &root),
            root,
        }
    }

    /// Renders `apps`, and writes the result as `generate` would if nothing failed.
    fn generate(&self, apps: &[App]) -> Outcome {
        let on_ci = |app: &App| {
            app!(
                clusters = [ci()],
                namespace = "shop",
                render = true,
                ..app.clone()
            )
        };
        let case = fleet![
            cluster!(kubernetes_version = "1.31.2", ..ci()),
            Vec::from_iter(apps.iter().map(on_ci))
        ];
        let outcome = render(&with_files(case, &self.root, "").clean(), &self.context).unwrap();
        if outcome.problems.iter().all(|problem| !problem.is_error()) {
            for (path, text) in rendered_tree(&outcome) {
                write(&self.context.manifests, &[(&path, &text)]);
            }
        }
        outcome
    }

    fn object(&self, path: &str) -> Value {
        let text =
            fs::read_to_string(self.context.manifests.join("ci/rendered/ci").join(path)).unwrap();
        argosmith_yaml::read(&text).unwrap().remove(0)
    }

    /// The one error of a chart that has this template.
    fn refusal(&self, template: &str) -> String {
        write_chart(&self.root, "odd", &[("templates/odd.yaml", template)]);
        let outcome = self.generate(&[app!(name = "odd", source = helm!(path = "odd"))]);
        assert!(
            matches!(&outcome.problems[..], [only] if only.is_error()),
            "{:?}",
            outcome.problems
        );
        outcome.problems[0].message.clone()
    }
}

#[test]
#[ignore = "needs Helm and Kustomize: cargo xtask e2e"]
fn charts_are_pinned_cached_and_checked() {
    let lab = Lab::kubernetes();
    only_what_changed_is_rendered(&lab);
    what_cannot_be_committed_is_refused(&lab);
    unknown_values_are_warnings(&lab);
    dependencies_and_bases_are_inputs(&lab);
}

#[test]
#[ignore = "needs Helm and Kustomize: cargo xtask e2e"]
fn every_checkout_renders_the_same() {
    let lab = Lab::kubernetes();
    let template = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: files\ndata:\n\
        {{- range $path, $bytes := .Files }}\n  {{ $path }}: {{ toString $bytes | b64enc }}\n{{- end }}\n\
        \x20 plain: {{ .Files.Get \"run.sh\" | toJson }}\n";
    let generator = "configMapGenerator:\n- {name: web, files: [run.sh, run.bat], envs: [.env]}\n";
    let texts = [
        (
            "chart/Chart.yaml",
            "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
        ),
        ("chart/templates/files.yaml", template),
        ("chart/run.sh", "one\ntwo\n"),
        ("site/kustomization.yaml", generator),
        ("site/run.sh", "one\ntwo\n"),
        ("site/.env", "COLOUR=blue\n"),
    ];
    let apps = [
        app!(name = "chart", source = helm!(path = "chart")),
        app!(name = "site", source = kustomize!(path = "site")),
    ];
    let clone = |line_end: &str| {
        let checkout = Checkout::new(&lab);
        let mut git = lab.command("git");
        assert!(
            git.args(["init", "--quiet"])
                .arg(&checkout.root)
                .status()
                .unwrap()
                .success()
        );
        for (path, text) in texts {
            write(&checkout.root, &[(path, &text.replace('\n', line_end))]);
        }
        let latin = [b"caf\xe9", line_end.as_bytes()].concat();
        fs::write(checkout.root.join("chart/latin.txt"), latin).unwrap();
        fs::write(checkout.root.join("chart/logo.bin"), "\0\r\n").unwrap();
        write(
            &checkout.root,
            &[
                (".gitattributes", "*.bat eol=crlf\n"),
                ("site/run.bat", "one\r\n"),
            ],
        );
        checkout
    };
    let (unix, windows) = (clone("\n"), clone("\r\n"));
    let expected = unix.generate(&apps);
    assert_eq!(expected.problems, []);
    assert_eq!(
        unix.object("chart/configmap-files.yaml")["data"]["logo.bin"],
        "AA0K"
    );
    assert!(
        expected
            .files
            .iter()
            .any(|file| file.body.contains(r#"run.bat: "one\r\n""#))
    );
    write(
        &windows.root,
        &[
            (".gitignore", "local*\n"),
            ("chart/local.env", "PASSWORD=hunter2\n"),
            (
                "chart/templates/local.yaml",
                "kind: ConfigMap\nmetadata: {name: hunter2}\n",
            ),
        ],
    );
    assert_eq!(windows.generate(&apps).files, expected.files);

    write(&windows.root, &[(".gitignore", "local*\n.env\n")]);
    let named = app!(
        name = "chart",
        source = helm!(path = "chart", value_files = ["local.env"])
    );
    let refused = windows.generate(&[named, apps[1].clone()]);
    let said = Vec::from_iter(refused.problems.iter().map(|problem| &problem.message));
    assert!(said[0].contains("Git ignores chart/local.env"), "{said:?}");
    assert!(said[1].contains("site/.env was left out"), "{said:?}");
    assert_eq!(refused.files, []);
}

fn publish(lab: &Lab, extra: Files) {
    let charts = lab.folder();
    write_chart(&charts, "echo", ECHO_CHART);
    write(&charts.join("echo"), extra);
    lab.serve_charts(REPOSITORY, &charts);
    lab.serve_charts(REGISTRY, &charts);
}

fn only_what_changed_is_rendered(lab: &Lab) {
    publish(lab, &[]);
    let mut checkout = Checkout::new(lab);
    let from = |name, repo| {
        app!(
            name = name,
            source = helm!(repo = repo, chart = "echo", version = "1.0.0")
        )
    };
    let mut apps = [from("http", REPOSITORY), from("oci", REGISTRY)];
    let first = checkout.generate(&apps);
    assert_eq!((first.rendered, &first.problems[..]), (2, &[][..]));
    assert_eq!(
        checkout.object("oci/configmap-oci.yaml")["data"]["kubernetes"],
        "31"
    );
    let lock = checkout.context.read_lock().unwrap();
    assert_eq!(
        Vec::from_iter(lock.charts.keys()),
        [
            &format!("{REPOSITORY}/echo@1.0.0"),
            &format!("{REGISTRY}/echo@1.0.0")
        ]
    );

    // A fresh clone, with CRLF line ends, no cache and no Helm.
    let clone = Checkout::new(lab);
    let clone = Checkout {
        context: Context {
            helm: "no-such-helm".into(),
            ..clone.context
        },
        ..clone
    };
    for (path, text) in rendered_tree(&first) {
        write(
            &clone.context.manifests,
            &[(&path, &text.replace('\n', "\r\n"))],
        );
    }
    assert_eq!(clone.generate(&apps).files, first.files);

    write(
        &checkout.context.manifests,
        &[("ci/rendered/ci/oci/configmap-oci.yaml", "kind: Edited\n")],
    );
    let repaired = checkout.generate(&apps);
    assert_eq!((repaired.rendered, &repaired.files), (1, &first.files));

    // The same version now holds something else. The cache still has what was pinned.
    publish(
        lab,
        &[(
            "templates/extra.yaml",
            "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: extra}\n",
        )],
    );
    apps[0] = app!(
        values = values!({ "message": "changed" }),
        ..apps[0].clone()
    );
    let changed = checkout.generate(&apps);
    assert_eq!(
        (changed.rendered, changed.files.len()),
        (1, first.files.len())
    );

    fs::remove_dir_all(&checkout.context.cache).unwrap();
    checkout.context.rerender = true;
    let refused = checkout.generate(&apps).problems;
    assert_eq!(refused.len(), 2);
    assert!(
        refused
            .iter()
            .all(|problem| problem.is_error() && problem.message.contains("has changed since")),
        "{refused:?}"
    );
    checkout.context.update_charts = true;
    assert_eq!(checkout.generate(&apps).files.len(), first.files.len() + 2);
    assert_ne!(checkout.context.read_lock().unwrap(), lock);
}

fn what_cannot_be_committed_is_refused(lab: &Lab) {
    let checkout = Checkout::new(lab);
    let config_map = |value: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: odd}}\ndata:\n  made: {value}\n"
        )
    };
    for value in [
        "{{ randAlphaNum 20 | quote }}",
        r#"{{ now | date "2006-01-02" | quote }}"#,
    ] {
        let message = checkout.refusal(&config_map(value));
        assert!(
            message.contains("changes from run to run, in `data.made` of the ConfigMap `odd`"),
            "{message}"
        );
    }
    let failed = checkout.refusal(&config_map(
        r#"{{ required "name the owner" .Values.owner }}"#,
    ));
    assert!(failed.contains("name the owner"), "{failed}");

    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: hunter2}\n";
    let message = checkout.refusal(secret);
    assert!(
        message.contains("the Secret `login` (password)") && !message.contains("hunter2"),
        "{message}"
    );
    let public = checkout.generate(&[app!(
        name = "odd",
        source = helm!(path = "odd"),
        public_secrets = ["login"]
    )]);
    assert_eq!(public.problems, []);
}

fn unknown_values_are_warnings(lab: &Lab) {
    let checkout = Checkout::new(lab);
    write_chart(&checkout.root, "echo", ECHO_CHART);
    let values = values!({
        "mesage": "misspelt",
        "image": { "tga": "misspelt", "pullPolicy": "read without a default" },
        "resources": { "limits": "under an empty default" },
        "nodeName": "shown in a comment",
        "global": { "for": "other charts" },
        "ours": "listed",
    });
    let apps = [app!(
        name = "echo",
        source = helm!(path = "echo", extra_keys = ["ours"]),
        values = values
    )];
    let first = checkout.generate(&apps).problems;
    let expected = |key, meant| {
        format!(
            "`echo` on `ci`: the chart does not know the value `{key}`, so it has no effect\nDid you mean `{meant}`?"
        )
    };
    let messages: Vec<_> = first
        .iter()
        .filter(|problem| !problem.is_error())
        .map(|problem| problem.message.clone())
        .collect();
    assert_eq!(
        messages,
        [expected("image.tga", "tag"), expected("mesage", "message")]
    );
    let again = checkout.generate(&apps);
    assert_eq!((again.rendered, again.problems), (0, first));
}

fn dependencies_and_bases_are_inputs(lab: &Lab) {
    let checkout = Checkout::new(lab);
    let account =
        |name: &str| format!("apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: {name}}}\n");
    let wrapper = format!(
        "apiVersion: v2\nname: wrapper\nversion: 1.0.0\ndependencies:\n\
         - {{name: echo, alias: inner, version: 1.0.0, repository: '{REGISTRY}'}}\n\
         - {{name: common, version: 1.0.0, repository: 'file://../common'}}\n"
    );
    write_chart(
        &checkout.root,
        "common",
        &[("templates/account.yaml", &account("first"))],
    );
    write(
        &checkout.root,
        &[
            ("wrapper/Chart.yaml", &wrapper),
            (
                "overlay/kustomization.yaml",
                "resources: [../base]\nconfigMapGenerator:\n- {name: page, files: [index.html=page.html], options: {disableNameSuffixHash: true}}\n",
            ),
            ("overlay/page.html", "<p>one</p>\n"),
            ("base/kustomization.yaml", "resources: [account.yaml]\n"),
            ("base/account.yaml", &account("first")),
        ],
    );
    let apps = [
        app!(
            name = "wrapper",
            source = helm!(path = "wrapper"),
            values = values!({ "inner": { "image": { "tag": "two", "tga": "x" } } })
        ),
        app!(name = "overlay", source = kustomize!(path = "overlay")),
    ];
    let first = checkout.generate(&apps);
    assert!(
        matches!(&first.problems[..], [only] if only.message.contains("`inner.image.tga`")),
        "{:?}",
        first.problems
    );
    let pod = &checkout.object("wrapper/deployment-wrapper.yaml")["spec"]["template"]["spec"];
    assert_eq!(pod["containers"][0]["image"], "echo:two");
    assert_eq!(
        checkout.object("overlay/configmap-page.yaml")["data"]["index.html"],
        "<p>one</p>\n"
    );
    assert!(!checkout.root.join("wrapper/charts").exists());

    write(
        &checkout.root,
        &[("base/README.md", "Kustomize does not read this.")],
    );
    assert_eq!(checkout.generate(&apps).rendered, 0);
    write(
        &checkout.root,
        &[
            ("common/templates/account.yaml", &account("second")),
            ("base/account.yaml", &account("second")),
        ],
    );
    assert_eq!(checkout.generate(&apps).rendered, 2);
    for app in ["wrapper", "overlay"] {
        assert_eq!(
            checkout.object(&format!("{app}/serviceaccount-second.yaml"))["kind"],
            "ServiceAccount"
        );
    }
}
