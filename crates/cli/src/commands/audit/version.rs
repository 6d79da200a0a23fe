//! The audit of one version of a repository.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use argosmith_argocd::object::argocd_kind;
use argosmith_argocd::{Checkout, Deployment, File, Renderer, Repository};
use argosmith_model::{Origin, Value};
use argosmith_plan::{Finding, Loose};
use argosmith_tree::{IsOwn, Snapshot};

use super::identity::Identity;
use super::rendering::{Sure, Tools};
use super::roots::Roots;
use super::scan::{Scan, scan};
use super::unseen::{Gap, Gaps};
use super::{by_hand, joining, silence};
use crate::objects::{Id, id};
use crate::repository::is_among;
use crate::repository::render::Context;
use crate::tools::git::Remote;
use crate::workspace::checkout::repository_id;

/// One version, with its roots found.
pub struct Version {
    files: Arc<dyn Repository>,
    /// Of the URLs that are taken for its own.
    pub ids: BTreeSet<String>,
    is_own: IsOwn,
    roots: Roots,
    /// What `--root` names.
    paths: Vec<String>,
    settings: Vec<(String, Vec<Value>)>,
    broken: Vec<Arc<File>>,
    closed: Vec<(String, &'static str)>,
}

pub struct Audited {
    pub findings: Vec<Finding>,
    pub silenced: usize,
    pub applications: usize,
    pub sets: usize,
    pub gaps: Vec<Gap>,
    /// The Applications whose charts or kustomizations make objects of Argo CD's.
    pub parents: BTreeSet<Id>,
    /// Whether a source that was not rendered may make more of those.
    pub may_hide_some: bool,
}

impl Version {
    /// With `paths`, it starts only from what is in those. Only a `context` lets it start from a chart.
    pub fn of(
        files: Arc<dyn Repository>,
        identity: &Identity,
        paths: &[String],
        context: Option<&Context>,
    ) -> Result<Version> {
        let checkout = Checkout::new(files.clone());
        let mut scan = scan(&checkout).map_err(|cause| anyhow!(cause))?;
        // An Application that `paths` leave out still tells the repository's URL.
        let left_out = scan.narrow(paths);
        if let Some(context) = context {
            by_hand::add_named(&mut scan, paths, &checkout, context)?;
        }
        let tools = context.map(|it| Tools::new(it, &checkout)).transpose()?;
        let renderer = tools.as_ref().map_or(&Sure as &dyn Renderer, |it| it);
        let of_scan = |scan: &Scan| {
            let objects = || scan.objects.iter().map(|(_, it)| it);
            let ids = identity.ids(&checkout, objects().chain(&left_out));
            let is_own = identity.is_own(&ids);
            let roots = Roots::among(objects().cloned().collect(), |all| {
                Snapshot::plain(files.clone(), all, is_own.clone()).rendered_by(Some(renderer))
            });
            Version {
                files: files.clone(),
                ids,
                is_own,
                roots,
                paths: paths.to_vec(),
                settings: scan.settings.clone(),
                broken: scan.broken.clone(),
                closed: scan.closed.clone(),
            }
        };
        let version = of_scan(&scan);
        if let Some(context) = context.filter(|_| !scan.closed.is_empty()) {
            let reached = version.snapshot(version.roots.deployment());
            let reached = reached.rendered_by(Some(renderer));
            if by_hand::add_unreached(&mut scan, &reached, &checkout, context)? {
                return Ok(of_scan(&scan));
            }
        }
        Ok(version)
    }

    /// The top of the clone that `folder` is in, if the roots are about that and not about `folder`.
    pub fn misplaced_in(&self, folder: &Path) -> Option<PathBuf> {
        let folder = folder.canonicalize().ok().filter(|_| self.ids.is_empty())?;
        let top = argosmith_yaml::checkout(&folder).filter(|top| *top != folder)?;
        let id = repository_id(&Remote::of(top).ok()?.ok()?.url?);
        let roots = self.roots.deployment().applications;
        let mut sources = roots.iter().flat_map(|it| it.written_sources());
        sources
            .any(|it| repository_id(it["repoURL"].text()) == id)
            .then(|| top.to_owned())
    }

    fn snapshot(&self, roots: Deployment) -> Snapshot {
        Snapshot::plain(self.files.clone(), roots, self.is_own.clone())
    }

    /// It as one side of a plan.
    pub fn beside(&self, other: &Version) -> Snapshot {
        self.snapshot(self.roots.beside(&other.roots))
    }

    /// Runs the rules; with a `context`, on what Helm and Kustomize make too.
    pub fn audit(&self, context: Option<&Context>) -> Result<Audited> {
        let (snapshot, mut gaps) = (self.snapshot(self.roots.deployment()), Gaps::default());
        let tools = context
            .map(|it| Tools::new(it, &snapshot.checkout))
            .transpose()?;
        let renderer = tools.as_ref().map_or(&Sure as &dyn Renderer, |it| it);
        let mut deployment = snapshot.rendered_by(Some(renderer));
        let (applications, sets) = (deployment.applications.len(), deployment.sets.len());
        let remarks = tools.map(|tools| {
            tools.finish(&deployment, |one, failed, cause| {
                gaps.add(one.qualified_name(), failed, &cause);
            })
        });
        let parents = (deployment.sources())
            .filter(|(_, source)| source.rendered().iter().any(|it| argocd_kind(it).is_some()))
            .map(|(application, _)| id(application))
            .collect();
        joining::complete(&mut deployment);
        let validation = argosmith_kube::validate(&deployment);
        gaps.add_unread(&deployment, context.is_some());
        gaps.add_closed(&deployment, &self.closed);
        gaps.add_unvalidated(&deployment.applications, &validation);
        deployment.refusals = gaps.without_partial(&deployment.applications, validation.refusals);

        let may_hide_some = deployment
            .sources()
            .any(|(_, source)| source.needs_rendering());
        let own = self.own_revisions(&deployment);
        let loose = Loose {
            settings: self.settings(&deployment),
            broken: self.broken.clone(),
        };
        let (remarks, files) = (remarks.unwrap_or_default(), self.files.clone());
        let (plan, unread) = argosmith_plan::of_plain(deployment, remarks, &loose, files);
        (unread.into_iter()).for_each(|it| gaps.add(it.application, false, &it.cause));
        let mut judged = argosmith_rules::judge_plain(&plan);
        judged.retain(|it| {
            it.problem.rule != "floating-revision" || !own.contains(&it.problem.origin)
        });
        let mut findings = argosmith_rules::findings(judged, "", ".");
        (findings.iter_mut()).for_each(|finding| finding.source = finding.data.take());
        Ok(Audited {
            silenced: silence::apply(&mut findings, &snapshot.checkout),
            findings,
            applications,
            sets,
            parents,
            may_hide_some,
            gaps: gaps.list(),
        })
    }

    /// The settings in the files that the roots are among, or lead to.
    fn settings(&self, deployment: &Deployment) -> Vec<Value> {
        let mut read = HashSet::new();
        for (one, source) in deployment.sources().filter(|_| !self.paths.is_empty()) {
            let manifests = source.manifests().iter().map(|it| &it.file);
            let files = source
                .inputs()
                .chain(&source.value_files.found)
                .chain(manifests);
            read.extend(files.map(|it| it.path.as_str()));
            read.extend(one.object.origin.data().map(|at| at.file));
        }
        let is_met = |file: &str| is_among(&self.paths, file) || read.contains(file);
        let met = self.settings.iter().filter(|(file, _)| is_met(file));
        met.flat_map(|(_, found)| found).cloned().collect()
    }

    /// Where sources name a revision of this repository. An Argo CD knows it under one URL, and
    /// people write it in several ways.
    fn own_revisions(&self, deployment: &Deployment) -> HashSet<Origin> {
        let applications = deployment.applications.iter().chain(deployment.templates());
        (applications.flat_map(|one| one.written_sources()))
            .filter(|source| self.ids.contains(&repository_id(source["repoURL"].text())))
            .map(|source| source["targetRevision"].origin.or(source["repoURL"].origin))
            .collect()
    }
}
