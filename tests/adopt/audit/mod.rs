//! `audit`, on small repositories of plain YAML.

#[cfg(unix)]
mod action;
mod findings;
mod pools;
#[cfg(unix)]
mod render;
mod report;
mod roots;
mod settings;

use std::fs;
use std::process::Command;

use argosmith_tests::{Ran, cli};
use serde_json::Value;
use tempfile::TempDir;

const URL: &str = "https://git.example.com/acme/gitops";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n";

/// Its `path` is on line 10.
fn application(name: &str, path: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {name}\n  \
         finalizers: [resources-finalizer.argocd.argoproj.io]\nspec:\n  project: default\n  source:\n    \
         repoURL: {URL}\n    path: {path}\n  destination: {{name: in-cluster, namespace: argocd}}\n  \
         syncPolicy: {{automated: {{prune: true}}}}\n"
    )
}

/// An Application of a published chart, whose values are in `values/NAME.yaml`.
fn release(name: &str, chart: &str, version: &str, namespace: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: {name}}}\nspec:\n  \
         project: default\n  sources:\n    - repoURL: charts.example.com/acme\n      chart: {chart}\n      \
         targetRevision: {version}\n      helm: {{valueFiles: [$own/values/{name}.yaml]}}\n    \
         - {{repoURL: '{URL}', ref: own}}\n  destination: {{name: in-cluster, namespace: {namespace}}}\n  \
         syncPolicy: {{syncOptions: [ServerSideApply=true]}}\n"
    )
}

struct Repo(TempDir);

impl Repo {
    /// A root that syncs the Application `web`.
    fn new() -> Repo {
        let repo = Repo(tempfile::tempdir().unwrap());
        repo.write("root.yaml", &application("root", "apps"))
            .write("apps/web.yaml", &application("web", "web"))
            .write("web/settings.yaml", SETTINGS);
        repo
    }

    fn write(&self, path: &str, text: &str) -> &Repo {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    fn commit(&self) {
        let commit = "-c user.name=test -c user.email=test@example.com commit --message=base";
        for line in ["init --initial-branch=main", "add --all", commit] {
            let mut git = Command::new("git");
            let output = git.current_dir(&self.0).args(line.split(' ')).output();
            Ran::from(output.unwrap()).exits(0);
        }
    }

    fn audit(&self, flags: &[&str]) -> Ran {
        let output = cli().arg("audit").arg(self.0.path()).args(flags).output();
        output.unwrap().into()
    }

    /// With the programs in `tools` in the place of the real ones.
    #[cfg(unix)]
    fn with_tools(&self, tools: &Repo, flags: &[&str]) -> Ran {
        let path = format!(
            "{}:{}",
            tools.0.path().display(),
            std::env::var("PATH").unwrap()
        );
        let mut audit = cli();
        audit.current_dir(&self.0).env("PATH", path).arg("audit");
        audit.args(flags).output().unwrap().into()
    }

    fn json(&self, flags: &[&str]) -> Value {
        let ran = self.audit(&[flags, &["--format", "json"]].concat());
        serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
    }

    /// Each finding as `rule file:line`.
    fn found(&self, flags: &[&str]) -> Vec<String> {
        let line = |it: &Value| {
            let place = &it["place"];
            format!("{} {}:{}", it["rule"], place["file"], place["line"]).replace('"', "")
        };
        let report = self.json(flags);
        let findings = report["findings"].as_array().unwrap();
        for text in findings.iter().flat_map(|it| [&it["message"], &it["help"]]) {
            let words = ["!(", "!`", "fleet", "xtask", "`allow =", "unset"];
            let text = text.as_str().unwrap();
            assert!(
                !words.iter().any(|it| text.contains(it)),
                "a config's word in: {text}"
            );
        }
        Vec::from_iter(findings.iter().map(line))
    }

    /// Each finding as `rule: the line that it is at`.
    fn quoted(&self) -> Vec<String> {
        let quote = |found: String| {
            let (rule, place) = found.split_once(' ').unwrap();
            let (file, line) = place.rsplit_once(':').unwrap();
            let text = fs::read_to_string(self.0.path().join(file)).unwrap();
            let line = text.lines().nth(line.parse::<usize>().unwrap() - 1);
            format!("{rule}: {}", line.unwrap().trim())
        };
        self.found(&["--repo", URL])
            .into_iter()
            .map(quote)
            .collect()
    }

    fn unchecked(&self) -> String {
        self.json(&["--repo", URL])["unchecked"].to_string()
    }
}
