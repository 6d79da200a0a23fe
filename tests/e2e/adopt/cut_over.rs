//! A hand-written repository that is live is imported, handed over and handed back.

use std::collections::BTreeMap;

use argosmith_lab::{Lab, Repo, Run};
use serde_json::Value;

use super::{cli_in, copy_fixture, run};

const URL: &str = "https://github.com/acme/gitops";

type Identities = BTreeMap<String, (Value, Value)>;

/// Each object's UID, and what it runs or holds.
fn identities(lab: &Lab) -> Identities {
    let kinds = [
        "Application",
        "ApplicationSet",
        "AppProject",
        "AutoscalingRunnerSet",
        "ConfigMap",
        "Deployment",
        "Namespace",
        "Role",
        "RoleBinding",
        "Secret",
        "ServiceAccount",
    ];
    let mut identities = BTreeMap::new();
    for kind in kinds {
        for object in lab.list(kind) {
            let metadata = &object["metadata"];
            let name =
                format!("{kind} {}/{}", metadata["namespace"], metadata["name"]).replace('"', "");
            assert!(
                metadata["deletionTimestamp"].is_null(),
                "{name} is being deleted"
            );
            let mut spec = match kind {
                "AutoscalingRunnerSet" | "Deployment" => object["spec"].clone(),
                "ConfigMap" => object["data"].clone(),
                _ => Value::Null,
            };
            // A pool always writes its minimum, and to ARC none is zero.
            if kind == "AutoscalingRunnerSet" && spec["minRunners"].is_null() {
                spec["minRunners"] = 0.into();
            }
            // A quantity is the same with quotes and without.
            let cpu = "/template/spec/containers/0/resources/requests/cpu";
            if let Some(cpu) = spec.pointer_mut(cpu).filter(|it| it.is_number()) {
                *cpu = cpu.to_string().into();
            }
            identities.insert(name, (metadata["uid"].clone(), spec));
        }
    }
    identities
}

/// A repository whose Applications run in a lab.
struct Live<'a> {
    lab: &'a Lab,
    repo: Repo<'a>,
    applications: &'a str,
}

impl Live<'_> {
    fn settle(&self) {
        self.lab.refresh();
        for application in self.applications.split(' ') {
            (self.lab).wait_for("Application", &format!("argocd/{application}"));
            self.lab.wait_synced(application);
        }
    }

    fn spec(&self, application: &str) -> String {
        let application = self
            .lab
            .get("Application", &format!("argocd/{application}"));
        application.unwrap()["spec"].to_string()
    }

    /// Imports, and commits the workspace. Gives the report.
    fn import(&self, flags: &[&str]) -> String {
        let arguments = [&["import", ".", "--into", "fleet"], flags].concat();
        let ran = run(cli_in(self.lab), self.repo.path(), &arguments).exits(0);
        assert_eq!(self.repo.git(&["status", "--short"]), "?? fleet/\n");
        self.repo.commit("Import");
        ran.stdout
    }

    /// Runs the commands of one procedure of the report.
    fn follow(&self, report: &str, title: &str) {
        let mut sections = report.split("\n## ");
        let section = sections.find(|it| it.starts_with(title)).unwrap();
        for command in section
            .lines()
            .filter(|it| it.starts_with("       kubectl"))
        {
            (self.lab.command("sh").current_dir(self.repo.path()))
                .args(["-c", &command.replace("--timeout 10m", "--timeout 2m")])
                .run();
        }
        self.settle();
    }

    /// Cuts over and rolls back. `moved` read from the workspace meanwhile, and `new` appear. Of
    /// those, only Applications go again.
    fn there_and_back(&self, report: &str, moved: &[&str], new: &[&str]) {
        let before = identities(self.lab);
        let is_unchanged_but = |new: &[&str]| {
            let mut now = identities(self.lab);
            for name in new {
                assert!(now.remove(*name).is_some(), "there is no {name}");
            }
            let names = now.keys().chain(before.keys());
            for name in names {
                assert_eq!(now.get(name), before.get(name), "{name}");
            }
        };
        self.follow(report, "Cut over");
        for application in new
            .iter()
            .filter_map(|it| it.strip_prefix("Application argocd/"))
        {
            self.lab.wait_synced(application);
        }
        for application in moved {
            (self.lab).wait("the new source", || {
                self.spec(application).contains("fleet/")
            });
        }
        self.settle();
        is_unchanged_but(new);

        self.follow(report, "Roll back");
        for application in moved {
            (self.lab).wait("the old source", || {
                !self.spec(application).contains("fleet/")
            });
        }
        self.settle();
        let staying = new.iter().filter(|it| !it.starts_with("Application"));
        is_unchanged_but(&Vec::from_iter(staying.copied()));
    }
}

/// What `helm template` prints of a pool, as people commit it.
fn rendered_pool(lab: &Lab) -> String {
    let values = "{githubConfigUrl: 'https://github.com/acme', githubConfigSecret: github, maxRunners: 4, \
                  controllerServiceAccount: {namespace: arc-systems, name: arc-gha-rs-controller}}";
    let chart = "oci://ghcr.io/actions/actions-runner-controller-charts/gha-runner-scale-set";
    let printed = (lab.command("helm"))
        .args(["template", "rendered", chart, "--version", "0.14.2"])
        .args(["--namespace", "vm", "--values", "-"])
        .run_with(values);
    printed[printed.find("---").unwrap()..].to_owned()
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn one_root_and_its_sibling_are_handed_over_and_back() {
    let lab = Lab::argocd();
    lab.install_arc_crds();
    let live = Live {
        lab: &lab,
        repo: lab.repo(URL),
        applications: "root arc-controller platform deploy runners-small runners-large web vm-runners",
    };
    copy_fixture("live", live.repo.path());
    let siblings = include_str!("../../adopt/fixtures/roots/roots.yaml");
    let roots = live.repo.read("root.yaml") + &siblings[siblings.find("---").unwrap()..];
    live.repo.write("root.yaml", &roots);
    live.repo.write("written/pool.yaml", rendered_pool(&lab));
    live.repo.commit("Write it all by hand");
    lab.apply(&roots);
    live.settle();
    assert_eq!(lab.list("AutoscalingRunnerSet").len(), 4);
    let audit = run(cli_in(&lab), live.repo.path(), &["audit", "--render"]);
    audit.exits(0).says(": 0 errors");

    let jobs = "on: push\njobs:\n  slip: {runs-on: dpeloy}\n  far: {runs-on: on-premises}\n";
    live.repo.write(".github/workflows/ci.yml", jobs);
    live.repo.commit("Add a workflow");
    let report = live.import(&[]);
    assert!(
        report.contains("the job `slip`") && !report.contains("the job `far`"),
        "{report}"
    );
    let new = [
        "Application argocd/root-resources",
        "Application argocd/rendered",
    ];
    live.there_and_back(&report, &["deploy", "runners-small"], &new);
}

#[test]
#[ignore = "needs Kubernetes and Argo CD: cargo xtask e2e"]
fn several_roots_of_every_shape_are_handed_over_and_back() {
    let lab = Lab::argocd();
    lab.install_arc_crds();
    let live = Live {
        lab: &lab,
        repo: lab.repo(URL),
        applications: "root-ci root-teams vm-runners monitoring arc native wrapped hydrated red blue \
                       tool-editor docs-in-cluster logging media player store",
    };
    copy_fixture("roots", live.repo.path());
    live.repo.commit("Write it all by hand");
    for file in ["roots.yaml", "teams.yaml", "monitoring/self.yaml"] {
        lab.apply(&live.repo.read(file));
    }
    live.settle();
    // A null has removed the chart's `debug`.
    let settings = lab.get("ConfigMap", "red/settings").unwrap();
    assert_eq!(settings["data"], serde_json::json!({ "colour": "green" }));

    // A root that is a chart, on its own.
    let report = live.import(&["--root", "teams.yaml"]);
    let new = ["Application argocd/root-teams-resources"];
    live.there_and_back(&report, &["root-teams"], &new);
    std::fs::remove_dir_all(live.repo.path().join("fleet")).unwrap();
    live.repo.commit("Start again");

    let report = live.import(&[]);
    for line in [
        "- primary: 3 pools, 9 apps, 3 sets, 1 project,",
        "`red` has the same settings. Rendered: 1 object, unchanged",
        "`hydrated` has the same settings. Its objects were not compared",
        "## Not converted\n\n- groups/media/set.yaml:1: ApplicationSet `media` is left as it is",
        "Application `old` is synced by no root",
    ] {
        assert!(report.contains(line), "no {line} in\n{report}");
    }
    assert!(!report.contains("## Faults found"), "{report}");
    assert_eq!(report.matches("is left as it is").count(), 1, "{report}");
    assert!(!report.contains("only as it stands"), "{report}");
    // A patch would override the field.
    let pools = live.repo.read("fleet/config/src/pools.rs");
    assert!(pools.contains(r#"cpu = "16""#), "{pools}");
    assert!(
        !pools.contains("resources") && !pools.contains("minRunners"),
        "{pools}"
    );
    let sets = live.repo.read("fleet/config/src/sets.rs");
    assert!(
        !sets.contains("repoURL") && !sets.contains("destination"),
        "{sets}"
    );
    let apps = live.repo.read("fleet/config/src/apps.rs");
    assert!(!apps.contains(r#""sources""#), "{apps}");
    let new = [
        "Application argocd/bootstrap",
        "Application argocd/hand",
        "Role vm/hand-gha-rs-manager",
        "RoleBinding vm/hand-gha-rs-manager",
    ];
    let moved = ["arc", "native", "wrapped", "root-teams"];
    live.there_and_back(&report, &moved, &new);
}
