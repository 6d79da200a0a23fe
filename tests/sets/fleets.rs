//! A fleet with a set of each kind, which both the offline tests and the e2e tests check.

use argosmith::prelude::*;
use argosmith_tests::{Case, Random, awkward_strings, fleet};

const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";

/// The repository holds the workspace in `platform/`, and these files beside `config/`.
pub const FILES: [(&str, &str); 6] = [
    ("addons/dns/settings.yaml", SETTINGS),
    ("addons/logs/settings.yaml", SETTINGS),
    ("addons/old/settings.yaml", SETTINGS),
    (
        "teams/shop.yaml",
        "team: shop\nsites: [{site: cart}, {site: pay}]\n",
    ),
    ("found/motd/deep/settings.yaml", SETTINGS),
    (
        "found/cache.yaml",
        "repo: https://charts.example.com\nchart: cache\nversion: 1.0.0\nvalues: {size: 2}\n",
    ),
];

/// Text that must reach an Application as it is: all but what `control-character` refuses.
pub fn awkward() -> Vec<String> {
    let mut random = Random(7);
    let signs = [
        "{", "}", "{{", "}}", "-", " ", "\"", "`", ".id", "\\", "\n", "/*",
    ];
    let braces = (0..60).map(|_| random.text(&signs, 6));
    let is_refused = |c: char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
    let accepted = awkward_strings(40)
        .into_iter()
        .filter(|text| !text.contains(is_refused));
    accepted.chain(braces).collect()
}

fn hub() -> Cluster {
    let argocd = argocd!(
        repo = "https://github.com/acme/gitops",
        revision = "main",
        folder = "platform",
        self_managed = false
    );
    cluster!(name = "ci", argocd = argocd)
}

fn edge(server: &str, name: &str, tier: &str) -> Cluster {
    cluster!(
        name = name,
        managed_by = hub(),
        server = format!("{server}/{name}"),
        auth = exec_auth!(command = "true"),
        labels = [("tier", tier), ("acme.com/zone", "a")],
    )
}

fn chart(name: String) -> App {
    app!(
        name = name,
        namespace = "sites",
        source = helm!(
            repo = "https://charts.example.com",
            chart = "site",
            version = "1.0.0"
        ),
        // The e2e test compares Applications, and none of these could be synced.
        app_annotations = [("argocd.argoproj.io/skip-reconcile", "true")],
    )
}

fn sets(eu: &Cluster) -> Vec<ApplicationSet> {
    let set = |name: &str| application_set!(name = name, managed_by = hub());
    let literal = application_set!(
        generators = [list_generator!(
            elements = [
                values!({ "id": "one", "note": "{{ as is }}", "manual": false }),
                values!({ "id": "two", "note": "", "manual": true }),
            ]
        )],
        template = app!(
            values = values!({ "alert": "{{ $labels.pod }}", "json": format!("{{{}}}", param("id")), "note": param("note") }),
            deletion = Deletion::Keep,
            ..chart(format!("list-{}", param("id")))
        ),
        template_patch = "{{ if .manual }}spec: {syncPolicy: {automated: null}}{{ end }}",
        ..set("literal")
    );
    let addons = application_set!(
        generators = [matrix_generator!(
            first = cluster_generator!(labels = [("tier", "production")]),
            second = git_generator!(directories = ["addons/*"], exclude = ["addons/old"]),
        )],
        template = app!(
            namespace = param("path.segments.2"),
            source = directory!(path = param("path.path")),
            app_labels = [("zone", param("metadata.labels.acme.com/zone"))],
            ..chart(format!("{}-{}", param("name"), param("path.basename")))
        ),
        ..set("addons")
    );
    let sites = application_set!(
        generators = [matrix_generator!(
            first = git_generator!(files = ["teams/*.yaml"]),
            second = list_generator!(
                elements = [values!({ "site": "home", "title": "{{ title }}" })],
                elements_yaml = param_expr("toJson .sites"),
            ),
        )],
        template = app!(
            clusters = [eu],
            values = values!({ "title": param_expr(r#"dig "title" "none" ."#) }),
            ..chart(format!("{}-{}", param("team"), param("site")))
        ),
        ..set("sites")
    );
    let sized = application_set!(
        generators = [merge_generator!(
            keys = ["name"],
            base = cluster_generator!(
                values = [
                    ("size", "small"),
                    ("where", format!("{{{{on}}}} {}", param("name")))
                ]
            ),
            overrides = [cluster_generator!(
                values = [("size", "large")],
                filter = [("metadata.labels.tier", "production")]
            )],
        )],
        template = app!(
            values = values!({ "size": param("values.size"), "where": param("values.where") }),
            ..chart(format!("sized-{}", param("nameNormalized")))
        ),
        ..set("sized")
    );
    let each = |list: &str| {
        (0..awkward().len())
            .map(|n| param(&format!("{list}.{n}")))
            .collect::<Vec<_>>()
    };
    let strings = application_set!(
        generators = [matrix_generator!(
            first = list_generator!(elements = [values!({ "id": "a", "element": awkward() })]),
            second = list_generator!(elements = [values!({ "inner": awkward() })]),
        )],
        template = app!(
            values = values!({
                "literal": awkward(),
                "beside": awkward().iter().map(|text| format!("{text}{}{text}", param("id"))).collect::<Vec<_>>(),
                "element": each("element"),
                "inner": each("inner"),
            }),
            ..chart("strings".into())
        ),
        ..set("strings")
    );
    vec![literal, addons, sites, sized, strings]
}

/// The remote clusters are paths of `server`.
pub fn platform(server: &str) -> Case {
    let eu = edge(server, "eu", "production");
    let clusters = vec![hub(), eu.clone(), edge(server, "test", "staging")];
    let found = discovery!(path = "found", template = app!(clusters = [hub()]));
    FILES
        .iter()
        .fold(fleet![clusters, sets(&eu), found], |case, (path, text)| {
            case.file(path, text)
        })
}
