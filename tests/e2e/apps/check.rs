//! `check --render` with the real Helm and Kustomize.

use argosmith_lab::Lab;
use argosmith_model::Value;
use argosmith_tests::{Ran, Workspace, cli};

use super::{Files, write, write_chart};

const WEB: Files = &[
    ("values-large.yaml", "size: large\n"),
    (
        "values.yaml",
        "replicaCount: 1\nworkers: 2\ndebug: false\nmonitor: {enabled: false}\nsize: 1\nhost: a\n",
    ),
    (
        "values.schema.json",
        r#"{"properties": {"size": {"type": "integer"}}}"#,
    ),
    (
        "templates/all.yaml",
        r#"apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  salt: {{ randAlpha 12 | quote }}
  host: {{ required "a host is needed" .Values.host }}
  numbers: "{{ .Values.replicaCount }} {{ int .Values.workers }}"
  level: {{ if .Values.debug }}debug{{ else }}info{{ end }}
{{- if .Values.debug }}
  format: {{ .Values.logFormat | default "text" }}
{{- end }}
{{- if not (.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget") }}{{ fail "too old" }}{{ end }}
{{- if and .Values.monitor.enabled (.Capabilities.APIVersions.Has "acme.example/v1") }}
---
{apiVersion: acme.example/v1, kind: Monitor, metadata: {name: {{ .Release.Name }}}, spec: {port: high}}
{{- end }}
"#,
    ),
];

const CRDS: Files = &[(
    "crds/monitor.yaml",
    "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: monitors.acme.example}
spec:
  group: acme.example
  scope: Namespaced
  names: {kind: Monitor, plural: monitors}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {port: {type: integer}}}}}}
",
)];

const OTHERS: Files = &[
    (
        "wrapper/Chart.yaml",
        "{apiVersion: v2, name: wrapper, version: 1.0.0, dependencies: [{name: web, version: 1.0.0, repository: 'file://../charts/web'}]}",
    ),
    ("wrapper/values.yaml", "web: {host: b}\nworkers: 3\n"),
    (
        "overlay/kustomization.yaml",
        "namePrefix: a-\nresources: [map.yaml]\n",
    ),
    (
        "overlay/map.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\ndatta: {}\n",
    ),
];

#[test]
#[ignore = "needs Helm and Kustomize: cargo xtask e2e"]
fn each_mistake_in_a_chart_is_found_at_its_place() {
    let (lab, workspace) = (Lab::kubernetes(), Workspace::new("check_render"));
    write_chart(&workspace.path("charts"), "web", WEB);
    write_chart(&workspace.path("charts"), "crds", CRDS);
    write(&workspace.path(""), OTHERS);
    lab.serve_charts("https://checked.acme.example", workspace.path("charts"));
    let published = |version: &str| {
        format!(
            r#"source = helm!(repo = "https://checked.acme.example", chart = "web", version = "{version}")"#
        )
    };
    let web = |values: &str| {
        format!(r#"source = helm!(path = "charts/web"), values = values!({values})"#)
    };
    // Each app has the line of its place in the list, from line 3 on.
    let check = |apps: &[String], code| {
        let line = |(at, fields)| {
            format!(
                r#"app!(name = "a{at}", clusters = [crate::clusters::ci()], namespace = "web", {fields}),"#
            )
        };
        let lines = Vec::from_iter(apps.iter().enumerate().map(line)).join("\n");
        workspace.only_apps(&format!(
            "#[declare] fn apps() -> Vec<App> {{ vec![\n{lines}\n] }}"
        ));
        let mut command = workspace.prepare(lab.command(cli().get_program()));
        let ran = Ran::from(
            command
                .args(["check", "--render", "--format=json"])
                .output()
                .unwrap(),
        );
        let report = Value::from_json(ran.exits(code).stdout.as_bytes()).unwrap();
        let brief = |it: &Value| {
            let place = it["data_place"].clone().or(&it["place"]);
            format!(
                "{}:{} {}",
                place["file"].text(),
                place["line"],
                it["rule"].text()
            )
        };
        (
            Vec::from_iter(report["findings"].items().iter().map(brief)),
            report.to_string(),
        )
    };

    let (found, report) = check(
        &[
            web(r#"{ "replicaCount": 2, "logFormat": "json" }"#),
            published("1.0.0"),
            published("1.0.7"),
            web(r#"{ "replicaCont": 2 }"#),
            web(r#"{ "size": "two" }"#),
            web(r#"{ "host": "" }"#),
            web(r#"{ "debug": "false" }"#),
            web(r#"{ "workers": "many" }"#),
            r#"source = helm!(path = "wrapper")"#.into(),
            r#"source = kustomize!(path = "overlay")"#.into(),
            published("1.0.0")
                .replace("version", r#"value_files = ["values-large.yaml"], version"#),
            web(r#"{ "instances": 2 }"#),
        ],
        1,
    );
    let expected = [
        "config/src/apps.rs:5 chart-not-found",
        "config/src/apps.rs:6 misspelt-value",
        "config/src/apps.rs:7 render-failed",
        "config/src/apps.rs:8 render-failed",
        "config/src/apps.rs:9 mistyped-value",
        "config/src/apps.rs:10 mistyped-value",
        "wrapper/values.yaml:2 values-not-nested",
        "overlay/map.yaml:4 unknown-field",
        "config/src/apps.rs:13 render-failed",
        "config/src/apps.rs:14 unknown-value",
    ];
    assert_eq!(found, expected, "{report}");
    assert!(report.contains("did you mean `replicaCount`?"), "{report}");

    let monitored = web(r#"{ "monitor": { "enabled": true } }"#);
    let (found, report) = check(std::slice::from_ref(&monitored), 0);
    assert_eq!(found, ["config/src/apps.rs:3 chart-needs-api"], "{report}");
    // Another chart brings the CRD, so the object is rendered, and held to it.
    let (found, report) = check(
        &[
            monitored,
            r#"source = helm!(path = "charts/crds"), wave = -1"#.into(),
        ],
        1,
    );
    assert_eq!(found, ["config/src/apps.rs:3 invalid-object"], "{report}");
}
