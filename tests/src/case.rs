//! A fleet that is checked in the test's own process.

use std::sync::Arc;

use argosmith::prelude::{Cluster, Secret};
use argosmith_argocd::Overlay;
use argosmith_cli::tree::{self, Snapshot, Tree};
use argosmith_model::{Declare, Fleet, Origin, Value};
use argosmith_plan::{Finding, Level, Plan};

/// Declarations, and the files that they can read.
#[derive(Default)]
pub struct Case {
    fleet: Fleet,
    files: Overlay,
}

/// A repository that holds the generated `tree` and `others`. The tree's root says where it lies.
pub fn snapshot_of(tree: Tree, others: Tree) -> Snapshot {
    let mut roots = tree
        .iter()
        .filter(|(path, _)| path.ends_with("/bootstrap.yaml"));
    let path = roots.find_map(|(_, text)| text.split_once("path: ")?.1.split_once("/manifests/"));
    let workspace = path.map_or(".", |(workspace, _)| workspace).to_owned();
    Snapshot::generating(Arc::new(Overlay::from_iter(others)), &workspace, tree)
}

/// A checked fleet.
pub struct Checked {
    /// Its plan.
    pub plan: Plan,
    /// Its findings.
    pub findings: Vec<Finding>,
}

impl Case {
    /// Adds one declaration or a `Vec` of them.
    pub fn declare(mut self, declared: impl Declare) -> Case {
        declared.declare(
            &mut self.fleet,
            Origin::new("argosmith-tests|src/fleet.rs:1:1"),
        );
        self
    }

    /// Adds a file; `path` starts at the folder that holds `config/`.
    pub fn file(mut self, path: &str, text: &str) -> Case {
        self.files.insert(path.into(), text);
        self
    }

    /// Lowers the fleet and runs every rule.
    pub fn check(mut self) -> Checked {
        if self
            .fleet
            .all::<Cluster>()
            .all(|cluster| cluster.name.text() != "ci")
        {
            self = self.declare(crate::ci());
        }
        if self
            .fleet
            .all::<Secret>()
            .all(|secret| secret.name.text() != crate::github().name.text())
        {
            self = self.declare(crate::github());
        }
        let mut plan = argosmith_plan::lower(self.fleet, "config", Arc::new(self.files));
        plan.deployment.refusals = argosmith_kube::validate(&plan.deployment).refusals;
        let findings = argosmith_rules::findings(
            argosmith_rules::judge(&plan, Default::default()),
            "argosmith-tests",
            "config",
        );
        Checked { plan, findings }
    }

    /// Like [`Case::check`], and fails the test on any finding.
    #[track_caller]
    pub fn clean(self) -> Checked {
        let checked = self.check();
        assert!(checked.findings.is_empty(), "{}", checked.report());
        checked
    }
}

impl Checked {
    /// What lowering left for the commands under `name`.
    pub fn fact<T: serde::de::DeserializeOwned>(&self, name: &str) -> T {
        serde_json::from_str(self.plan.facts[name].get()).unwrap()
    }

    /// The rule of each finding.
    pub fn rules(&self) -> Vec<&str> {
        self.findings
            .iter()
            .map(|finding| finding.rule.as_str())
            .collect()
    }

    /// The one finding that there must be, which must be of `rule`.
    #[track_caller]
    pub fn only(&self, rule: &str) -> &Finding {
        assert_eq!(self.rules(), [rule], "{}", self.report());
        &self.findings[0]
    }

    /// Every finding, as text.
    pub fn report(&self) -> String {
        self.findings
            .iter()
            .map(|finding| format!("{}: {}\n", finding.level, finding.text()))
            .collect()
    }

    /// The text of `manifests/`, read back by the second parser. There must be no error.
    #[track_caller]
    pub fn tree(&self) -> Tree {
        assert!(
            self.findings
                .iter()
                .all(|finding| finding.level == Level::Warning),
            "{}",
            self.report()
        );
        let tree = tree::render(&self.plan.outputs);
        for file in &self.plan.outputs {
            tree::read_back(file, &tree[&file.path]).unwrap();
        }
        tree
    }

    /// The last document of the file at `path` under `manifests/`.
    #[track_caller]
    pub fn yaml(&self, path: &str) -> Value {
        let tree = self.tree();
        let Some(text) = tree.get(path) else {
            panic!("no {path} among {:#?}", tree.keys())
        };
        argosmith_yaml::read(text).unwrap().pop().unwrap()
    }

    /// The Application of that name, generated or not.
    #[track_caller]
    pub fn application(&self, name: &str) -> &Value {
        let Some(found) = self
            .plan
            .deployment
            .applications
            .iter()
            .find(|one| *one.name() == name)
        else {
            panic!("no Application {name}")
        };
        &found.object
    }
}
