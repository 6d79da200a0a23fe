//! What came of the rehearsals, for people, tools or GitHub.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anstream::{eprint, eprintln, print, println};
use anyhow::{Result, bail};
use argosmith_lab::tools::{Program, release};
use argosmith_plan::{Finding, Level};
use argosmith_tree::Snapshot;
use argosmith_tree::compare::Comparison;
use serde::Serialize;

use super::super::Flags;
use super::super::script::{Access, Ending, Help, Played};
use super::prepare::{Fleet, Prepared};
use super::supplies::Gap;
use super::{faults, planned};
use crate::Outcome;
use crate::findings::{self, Format};
use crate::objects::{self, Unchecked};
use crate::project::{Evaluation, from_top};
use crate::repository::Base;
use crate::repository::render::Context;
use crate::style::{self, count, printable};
use crate::tools::kubectl::Call;

const PLAYED: &str = "no pod ran. Workloads were reported ready, Jobs complete and claims bound, declared \
    Secrets had dummy values, no webhook was asked, and operators' resources counted as healthy";

pub struct Report<'a> {
    evaluation: &'a Evaluation,
    plan: Option<Comparison>,
    findings: Vec<Finding>,
    access: Option<(Access, String)>,
    more: More<'a>,
}

/// What the JSON has besides the findings.
#[derive(Default, Serialize)]
struct More<'a> {
    applications: Vec<Rehearsed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<planned::Outcome>>,
    unchecked: Vec<Unchecked>,
    programs: BTreeMap<&'a str, &'a str>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<Kept>,
}

#[derive(Serialize)]
struct Rehearsed {
    argocd: String,
    cluster: String,
    name: String,
    synced: bool,
}

#[derive(Serialize)]
struct Kept {
    kubeconfig: PathBuf,
    /// Of argocd-server.
    url: String,
    pid: u32,
}

impl<'a> Report<'a> {
    pub fn new(evaluation: &'a Evaluation, programs: &'a [Program]) -> Report<'a> {
        let more = More {
            programs: programs.iter().map(|it| (it.name, &*it.version)).collect(),
            notes: vec![PLAYED.into()],
            ..More::default()
        };
        Report {
            evaluation,
            plan: None,
            findings: Vec::new(),
            access: None,
            more,
        }
    }

    /// Asks `plan --render` what it expects.
    pub fn compare_with(&mut self, fleet: &Fleet<'_>, base: &Base, now: &Snapshot) -> Result<()> {
        let project = &self.evaluation.project;
        let context = Context::new(&project.root, &project.target);
        self.plan = Some(objects::compare(
            &base.snapshot,
            now,
            &fleet.clusters,
            &context,
        )?);
        self.more.changes = Some(Vec::new());
        self.more.notes.extend(base.notes.iter().cloned());
        Ok(())
    }

    pub fn add(
        &mut self,
        fleet: &Fleet<'_>,
        mut prepared: Prepared,
        mut played: Played,
    ) -> Result<()> {
        self.note_versions(fleet, &prepared);
        let Prepared {
            name,
            script,
            gaps,
            schemaless,
            ..
        } = &mut prepared;
        let (Some(ending), Some(act)) = (played.endings.pop(), script.acts.last()) else {
            bail!("nothing was played");
        };
        let cluster_of = |it: &str| {
            Some(
                &**script
                    .acts
                    .iter()
                    .rev()
                    .find_map(|act| act.applications.get(it))?,
            )
        };
        // The change may be its repair.
        for base in &played.endings {
            for finding in faults::findings(self.evaluation, name, &base.faults, cluster_of)? {
                let message = format!("in the base, {}", finding.message);
                self.findings
                    .push(Finding::new(Level::Warning, message, ""));
            }
        }
        (self.findings).extend(faults::findings(
            self.evaluation,
            name,
            &ending.faults,
            cluster_of,
        )?);
        self.note_ending(&ending);
        if !schemaless.is_empty() {
            self.note(format!(
                "these kinds had CRDs without a schema: {}",
                listed(schemaless.iter())
            ));
        }
        if script
            .acts
            .first()
            .is_some_and(|it| it.bootstrap != act.bootstrap)
        {
            self.note(format!(
                "manifests/{name}/bootstrap.yaml differs, and was applied again as a person must"
            ));
        }

        let mut note = |cause, name: &String| {
            gaps.entry(Gap::beyond(cause))
                .or_default()
                .insert(name.clone())
        };
        for name in ending.present.iter().filter(|it| cluster_of(it).is_none()) {
            note(
                "only the running Argo CD knew of it, so its sources were not at hand",
                name,
            );
        }
        for (application, cluster) in &act.applications {
            if !script.rehearsed.contains(application) {
                continue;
            }
            if ending.faults.is_empty() && !ending.present.contains(application) {
                note("Argo CD did not create it", application);
            }
            self.more.applications.push(Rehearsed {
                argocd: name.clone(),
                cluster: cluster.clone(),
                name: application.clone(),
                synced: ending.synced.contains_key(application),
            });
        }
        self.more
            .unchecked
            .extend(gaps.iter().map(|(gap, names)| Unchecked {
                applications: names.iter().cloned().collect(),
                cause: gap.cause.clone(),
                failed: gap.failed,
            }));
        if let Some((plan, all)) = self.plan.as_ref().zip(self.more.changes.as_mut()) {
            all.extend(planned::outcomes(plan, name, script, played.changes));
        }
        self.access = played.access.map(|it| (it, script.namespace.clone()));
        Ok(())
    }

    fn note(&mut self, text: String) {
        if !self.more.notes.contains(&text) {
            self.more.notes.push(text);
        }
    }

    fn note_versions(&mut self, fleet: &Fleet<'_>, prepared: &Prepared) {
        let ran = |program| self.more.programs.get(program).copied().unwrap_or_default();
        let [kubernetes, argocd, helm] = ["kube-apiserver", "argocd", "helm"].map(ran);
        for cluster in &prepared.script.clusters {
            let own = fleet.platform(cluster).kubernetes_version;
            if release(own.text()).is_some_and(|it| Some(it) != release(kubernetes)) {
                self.note(format!(
                    "{cluster} has Kubernetes {}, and {kubernetes} ran",
                    own.text()
                ));
            }
        }
        let (name, own) = (&prepared.name, &prepared.installation.version);
        if own != argocd {
            self.note(format!("{name} has Argo CD {own}, and {argocd} ran"));
        }
        let in_image = if release(own) < Some((3, 5)) { 3 } else { 4 };
        if release(helm).is_some_and(|(major, _)| major != in_image) {
            self.note(format!(
                "Argo CD {own} comes with Helm {in_image}, and {helm} ran"
            ));
        }
    }

    fn note_ending(&mut self, ending: &Ending) {
        for (help, what) in [
            (
                Help::Sync,
                "these do not sync by themselves, and were synced as by a person",
            ),
            (
                Help::SyncAgain,
                "Argo CD had given up on these, and they were synced again as by a person",
            ),
            (
                Help::Confirm,
                "these waited for a deletion to be confirmed, which was done as by a person",
            ),
        ] {
            let helped = ending
                .helped
                .iter()
                .filter(|it| it.0 == help)
                .map(|it| &it.1);
            let names = listed(helped.filter(|it| ending.synced.contains_key(*it)));
            if !names.is_empty() {
                self.note(format!("{what}: {names}"));
            }
        }
        for (name, health) in ending.synced.iter().filter(|_| ending.faults.is_empty()) {
            if !matches!(&**health, "Healthy" | "Suspended") {
                self.note(format!("{name} is Synced, and stays {health}"));
            }
        }
    }

    /// Notes that the lab stays up, as the process `pid` and behind the port `door`.
    pub fn keep(&mut self, pid: u32, door: u16) {
        self.more.kept = self.access.as_ref().map(|(access, _)| Kept {
            kubeconfig: access.kubeconfig.clone(),
            url: format!("http://127.0.0.1:{door}"),
            pid,
        });
    }

    pub fn print(&self, flags: &Flags) -> Result<Outcome> {
        let (project, more) = (&self.evaluation.project, &self.more);
        let all = Vec::from_iter(self.findings.iter().map(|it| from_top(project, it)));
        let [kubernetes, argocd, helm, kustomize] =
            ["kube-apiserver", "argocd", "helm", "kustomize"]
                .map(|name| more.programs.get(name).copied().unwrap_or_default());
        eprintln!(
            "Ran Kubernetes {kubernetes}, Argo CD {argocd}, Helm {helm} and Kustomize {kustomize}"
        );
        let (failed, beyond): (Vec<_>, Vec<_>) = more.unchecked.iter().partition(|it| it.failed);
        for note in more
            .notes
            .iter()
            .cloned()
            .chain(beyond.iter().map(|it| it.text()))
        {
            eprint!("{}", style::note(&note));
        }
        match flags.format {
            Format::Human => {
                if let Some((changes, base)) = more.changes.as_ref().zip(flags.base.as_ref()) {
                    print!("{}", planned::human(changes, base));
                }
                findings::print(&self.findings, &project.root);
                println!("{}\n{}", self.summary(), findings::totals(&all));
                print!("{}", self.how_to_reach());
            }
            Format::Github => {
                (all.iter()).for_each(|one| println!("{}", findings::annotation(one)));
                if let Some((changes, base)) = more.changes.as_ref().zip(flags.base.as_ref()) {
                    eprint!("{}", planned::human(changes, base));
                }
                eprint!("{}\n{}", self.summary(), self.how_to_reach());
            }
            Format::Json => println!("{}", findings::json(&all, more)?),
        }
        if !failed.is_empty() {
            let lines = Vec::from_iter(failed.iter().map(|one| printable(&one.text())));
            bail!("{}", lines.join("\n"));
        }
        Ok(findings::outcome(&all))
    }

    fn summary(&self) -> String {
        let all = &self.more.applications;
        let synced = all.iter().filter(|it| it.synced).count();
        let clusters = listed(BTreeSet::from_iter(all.iter().map(|it| &it.cluster)).into_iter());
        let text = format!(
            "{synced} of {} Synced, on {clusters}",
            count(all.len(), "Application")
        );
        let left_out = self.more.unchecked.iter().map(|it| it.applications.len());
        match left_out.sum::<usize>() {
            0 => text,
            more => format!("{text}; {more} more not rehearsed"),
        }
    }

    fn how_to_reach(&self) -> String {
        let (
            Some((access, namespace)),
            Some(Kept {
                kubeconfig,
                url,
                pid,
            }),
        ) = (&self.access, &self.more.kept)
        else {
            return String::new();
        };
        let (config, namespace) = (
            format!("--kubeconfig={}", kubeconfig.display()),
            format!("--namespace={namespace}"),
        );
        let kubectl = |rest: &[&str]| Call::new([&["kubectl", &config, &namespace], rest].concat());
        let password = kubectl(&[
            "get",
            "secret",
            "argocd-initial-admin-secret",
            "--output=jsonpath={.data.password}",
        ]);
        let page = match access.has_page {
            true => "Argo CD's web page",
            false => {
                "Argo CD's API (this build of `argocd` has no web page; upstream's own on PATH has)"
            }
        };
        format!(
            "\nIt is still up, with a context for each cluster:\n  {}\n\
             {page}:\n  {url}\nThe user is admin. For the password:\n  {password} | base64 --decode\n\
             To end it:\n  kill {pid}\n",
            kubectl(&["get", "applications"])
        )
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(names.map(String::as_str)).join(", ")
}
