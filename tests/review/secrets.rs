//! A plan shows no secret's value.

use argosmith::prelude::*;
use argosmith_cli::commands::plan::{human, json, markdown};
use argosmith_cli::tree::compare::{Comparison, compare};
use argosmith_tests::{ci, fleet};

use crate::sources::{AUTOMATED, application, edit, object, version};
use crate::support::*;

/// Two versions of a secret, which fit wherever a word or a number does.
const SECRETS: [&str; 2] = ["4821", "7395"];

/// Values in which `%` stands for the secret.
const FORMS: [&str; 32] = [
    "args: [--password, 'x%']",
    "args: [--pin, %]",
    "command: [sh, -c, 'curl -u admin:% host']",
    "dsn: 'Server=db;Password=x%'",
    r#"config: '{"auth": "x%"}'"#,
    r#"config: "[db]\nlogin = x%""#,
    "passphrase: x%",
    "anything: x%",
    "anything: '%'",
    "anything: %0000",
    "pin: %",
    "auth: {value: %}",
    "dbPassword: %m",
    "extraObjects: [{kind: Secret, data: {port: %}}]",
    "extraObjects: [{stringData: {image: 'a/b:%'}}]",
    "extraObjects: [{kind: SealedSecret, spec: {size: %}}]",
    "cache: 'redis://:x%@host'",
    "url: 'https://x%@host/repo'",
    "url: 'https://host/a?sig=x%'",
    "hook: 'https://hooks.example.com/T1/B2/x%'",
    "login: 'admin:x%'",
    "login: 'acme/bot:1.%'",
    "image: 'admin:x%'",
    "image: 'admin:%@registry.io/app'",
    "license: 1.2.%",
    "version: 1.2.3-x%y",
    "tag: x%",
    "env: [{name: DB, value: '%'}]",
    "podAnnotations: {note: x%}",
    "namespace: x%",
    "users: {'admin:%': true}",
    "remotes: [{name: 'https://u:%@host', enabled: true}]",
];

#[track_caller]
fn assert_silent(plan: &Comparison) {
    assert!(!plan.changes.is_empty());
    for text in [
        human(plan, "HEAD"),
        markdown(plan, "HEAD"),
        json(plan, "HEAD", None),
    ] {
        assert!(
            !SECRETS.iter().any(|secret| text.contains(secret)),
            "{text}"
        );
    }
}

/// The plan for an Application whose chart's source has these further fields.
fn source_edit(before: &str, after: &str) -> Comparison {
    let [before, after] = [before, after].map(|fields| {
        let source = format!("chart: web, targetRevision: 1.0.0, {fields}");
        version(&[&application("web", &source, AUTOMATED)], &[])
    });
    compare(&before, &after)
}

/// A change of the secret, its arrival and its removal.
fn edits(form: &str) -> [[String; 2]; 3] {
    let [old, new] = SECRETS.map(|secret| form.replace('%', secret));
    let none = String::new;
    [[old.clone(), new.clone()], [none(), new], [old, none()]]
}

#[test]
fn no_form_of_secret_is_shown_in_values_or_in_a_manifest() {
    for edit_of in FORMS.into_iter().flat_map(edits) {
        let [old, new] = edit_of
            .each_ref()
            .map(|it| format!("helm: {{valuesObject: {{{it}}}}}"));
        assert_silent(&source_edit(&old, &new));
        let [old, new] = edit_of
            .each_ref()
            .map(|it| format!("helm: {{values: {it:?}}}"));
        assert_silent(&source_edit(&old, &new));
        let [old, new] = edit_of.map(|it| object("Widget", "web", &format!("spec: {{{it}}}")));
        assert_silent(&edit(AUTOMATED, &old, &new));
    }
}

#[test]
fn no_secret_is_shown_from_a_source() {
    for form in [
        "helm: {parameters: [{name: db.login, value: '%'}]}",
        "helm: {valueFiles: ['https://host/values.yaml?token=%']}",
        "plugin: {env: [{name: LOGIN, value: x%}]}",
        "plugin: {parameters: [{name: login, string: x%}]}",
        "kustomize: {commonAnnotations: {note: x%}}",
        "kustomize: {patches: [{patch: 'login: x%'}]}",
        "directory: {jsonnet: {extVars: [{name: login, value: x%}]}}",
        "repoURL: 'https://bot:%@charts.example.com'",
        "repoURL: 'https://charts.example.com?token=%'",
        "repoURL: 'bot:%@registry.example.com/charts'",
        "repoURL: 'x%@github.com:acme/charts'",
    ] {
        for [old, new] in edits(form) {
            assert_silent(&source_edit(&old, &new));
        }
    }
}

#[test]
fn no_secret_is_shown_from_a_pool_a_server_or_a_set() {
    let fleets: [fn(&str) -> argosmith_tests::Case; 4] = [
        |secret| fleet![runner_pool!(env = [("LOGIN", secret)], ..pool("linux"))],
        |secret| fleet![app!(app_annotations = [("hook", secret)], ..chart("web"))],
        |secret| {
            let server = format!("https://edge.example.com/?token={secret}");
            fleet![cluster!(server = server, auth = Auth::Gcp, ..edge("edge"))]
        },
        |secret| fleet![unseen_set(secret)],
    ];
    for with in fleets {
        assert_silent(&plan(with(SECRETS[0]), with(SECRETS[1])));
    }
}

/// A set that only Argo CD can expand, whose one element holds `secret`.
fn unseen_set(secret: &str) -> ApplicationSet {
    let generator = values!({ "list": { "elements": [{ "login": secret }] } });
    let note = format!("{secret}{}", param_expr(".login | sha256sum"));
    application_set!(
        name = "previews",
        managed_by = ci(),
        generators = [generator],
        template = app!(
            name = "preview",
            namespace = "preview",
            source = helm!(
                repo = "https://charts.example.com",
                chart = "web",
                version = "1.0.0"
            ),
            app_annotations = [("note", note)],
        ),
    )
}

#[test]
fn an_acknowledgement_that_quotes_withheld_values_still_counts() {
    let line = "set previews on ci: generators[0].list.elements[0].login 4821 → 7395";
    let before = tree(fleet![unseen_set("4821")]);
    let consent = acknowledgement!(changes = [line], reason = "rotated");
    let after = tree(fleet![unseen_set("4821"), consent]);
    let file = after
        .keys()
        .find(|path| path.contains("previews"))
        .unwrap()
        .clone();
    let plan = plan_trees(
        before,
        edited(after, &file, "login: \"4821\"", "login: \"7395\""),
    );
    assert_eq!(
        change(&plan, "set-may-delete").acknowledged.as_deref(),
        Some("rotated")
    );
    assert_silent(&plan);
}

#[test]
fn a_parse_error_quotes_nothing() {
    for broken in [
        "login: x4821: y",
        "login: *x4821",
        "login: !!int x4821",
        "login: !!bool x4821",
        "login: !!binary x4821%",
        "login: !x4821!y z",
        "login: \"x4821",
        "{[x4821]: 1}",
        "<<: x4821",
    ] {
        let settings = object("ConfigMap", "web", "");
        let plan = edit(AUTOMATED, &settings, &format!("{settings}---\n{broken}"));
        change(&plan, "unreadable");
        assert_silent(&plan);
    }
}

#[test]
fn a_pools_credentials_are_shown_only_as_a_name() {
    let with = |credentials: &str| {
        let name = "arc-org-github-secret";
        edited(
            tree(fleet![pool("linux")]),
            "ci/values/ci/linux.yaml",
            name,
            credentials,
        )
    };
    let renamed = plan_trees(with("old"), with("new"));
    assert_eq!(change(&renamed, "updated").summary, "credentials old → new");
    let [old, new] = SECRETS.map(|secret| with(&format!("{{github_token: x{secret}}}")));
    assert_silent(&plan_trees(old, new));
}

#[test]
fn harmless_values_are_shown() {
    for (form, shown) in [
        ("replicas: %", "replicas 1 → 2"),
        ("workers: %", "workers 1 → 2"),
        ("maxBytes: %000000", "maxBytes 1000000 → 2000000"),
        ("auth: {tokenTtlSeconds: %}", "auth.tokenTtlSeconds 1 → 2"),
        ("limits: {cpu: '%'}", "limits.cpu 1 → 2"),
        ("cache: %Gi", "cache 1Gi → 2Gi"),
        ("interval: %m30s", "interval 1m30s → 2m30s"),
        (
            "appVersion: v%.0.0-rc.1",
            "appVersion v1.0.0-rc.1 → v2.0.0-rc.1",
        ),
        ("image: {tag: sha-%abc}", "image.tag sha-1abc → sha-2abc"),
        (
            "image: 'redis:%-alpine'",
            "image redis:1-alpine → redis:2-alpine",
        ),
        (
            "image: 'acme/web:main%'",
            "image acme/web:main1 → acme/web:main2",
        ),
    ] {
        let with = |digit| format!("helm: {{valuesObject: {{{}}}}}", form.replace('%', digit));
        let plan = source_edit(&with("1"), &with("2"));
        assert_eq!(
            change(&plan, "not-rendered").summary,
            format!("{shown} (not rendered)")
        );
    }
}

#[test]
fn no_secret_reaches_a_plan() {
    let with = |value: &str| {
        object("Secret", "db", &format!("stringData: {{url: {value}}}"))
            + &object(
                "Function",
                "web",
                &format!(
                    "spec: {{containers: [{{name: web, env: [{{name: API_KEY, value: {value}}}]}}]}}"
                ),
            )
    };
    let plan = edit(AUTOMATED, &with("hunter2"), &with("hunter3"));
    assert_eq!(
        change(&plan, "updated").summary,
        "Function shop/web containers[web].env API_KEY changes, Secret shop/db changes"
    );
    assert!(!json(&plan, "HEAD", None).contains("hunter"));
}

#[test]
fn a_password_in_an_argument_or_a_url_is_not_shown_either() {
    let with = |value: &str| {
        object(
            "Function",
            "web",
            &format!(
                "spec: {{args: [--db-password={value}], url: 'postgres://app:{value}@db/shop'}}"
            ),
        )
    };
    let plan = edit(AUTOMATED, &with("hunter2"), &with("hunter3"));
    assert_eq!(
        change(&plan, "updated").summary,
        "Function shop/web args changes, Function shop/web url changes"
    );
}
