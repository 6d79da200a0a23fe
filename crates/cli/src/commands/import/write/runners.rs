//! Declares ARC's controller, pools, and what the `runs-on` check needs.

use argosmith_argocd::object::APPLICATION_SET;
use argosmith_model::{Origin, RepoPath, Value};

use super::app::{self, Defaults};
use super::{Writer, pool};
use crate::commands::import::proof::Form;
use crate::commands::import::read::chart::{ARC_CHARTS, Release, Wrapper};
use crate::commands::import::read::credentials;
use crate::commands::import::read::item::Pool;
use crate::commands::import::read::object::{Object, SCALE_SET};
use crate::commands::import::target::Location;
use crate::workspace::checkout::repository_id;
use crate::workspace::rust::{Block, Expr};

const WORKFLOWS: &str = ".github/workflows";

impl Writer<'_> {
    pub(super) fn controller(&mut self, item: usize, application: &Object, release: &Release) {
        let mut block = arc(release);
        let spec = &application.value["spec"];
        let names = [
            (
                "namespace",
                spec["destination"]["namespace"].text(),
                "arc-systems",
            ),
            ("release_name", &release.name, "arc"),
        ];
        for (field, name, _) in names
            .into_iter()
            .filter(|(_, name, default)| name != default)
        {
            block.take(field, &name.into());
        }
        block.take("app_name", &application.value["metadata"]["name"]);
        // By name: a project refers to its clusters, so a call would close a cycle.
        if self.project(&spec["project"]).is_some() {
            block.take("project", &spec["project"]);
        }
        pool::controller_fields(&mut self.draft.config, &mut block, release);
        app::sync(&mut block, &application.value, Defaults::Controller);
        let id = self.cluster(&application.value);
        self.block(id)
            .set_at("arc", block, application.value.origin);
        self.expect(
            id,
            Some(item),
            &application.value,
            Form::Release(release.clone().into()),
        );
    }

    pub(super) fn pools(&mut self, item: usize, object: &Object, pools: &[Pool]) {
        for pool in pools {
            let (application, release) = (&pool.application, &pool.release);
            let cluster = self.cluster(application);
            if self.block(cluster).get("arc").is_none() {
                let mut block = arc(release).with("external", true);
                let account = &release.values["controllerServiceAccount"];
                block.take_all(
                    account,
                    &[("namespace", "namespace"), ("service_account", "name")],
                );
                self.block(cluster).set_at("arc", block, account.origin);
            }

            let name = pool::name(release);
            let mut block = Block::new("runner_pool");
            block.set_at("name", name.text(), name.origin);
            self.place(&mut block, application);
            if name != release.name.as_str() {
                block.set_at("release_name", &release.name, name.origin);
            }
            match object.kind() {
                APPLICATION_SET if object.name() == "github-runners" => {}
                APPLICATION_SET => block.set("set", object.name()),
                _ => block.set("set", Expr::code("standalone")),
            }
            pool::fields(&mut self.draft.config, &mut block, pool);
            if let Some(path) = release
                .wrapper
                .as_ref()
                .and_then(|it| self.wrapper_path(it))
            {
                block.set(
                    "wrapper_chart",
                    Block::new("wrapper_chart").with("path", &path),
                );
            }
            for source in &release.further {
                let extra = app::source(source, application, name.text(), self.target, self.repo);
                block.push("extra_sources", extra, source.origin);
            }
            app::delivery(&mut block, application, Defaults::Pool);
            let id = self.declare("pools", name.text(), block, application.origin);
            self.expect(
                id,
                Some(item),
                application,
                Form::Release(release.clone().into()),
            );
        }
        if object.kind() == APPLICATION_SET {
            let id = self.cluster(&Value::NULL);
            self.expect(id, Some(item), &object.value, Form::PoolSet);
        }
    }

    /// Where the config finds a pool's wrapper chart, if it keeps one.
    ///
    /// One without templates goes: its values are now the pool's, and would come back from it when
    /// a field is removed. A workspace outside the repository gets a copy of the chart.
    fn wrapper_path(&mut self, wrapper: &Wrapper) -> Option<String> {
        if !wrapper.adds_objects {
            return None;
        }
        if self.target.location == Location::Inside {
            let root = if self.target.folder.is_empty() {
                ""
            } else {
                "/"
            };
            return Some(format!("{root}{}", wrapper.path));
        }
        if wrapper.path == "." {
            return None;
        }
        let mut copies = Vec::new();
        let dependencies = RepoPath::join([&*wrapper.path, "charts"]);
        for file in self
            .repo
            .under(&wrapper.path)
            .into_iter()
            .filter(|it| !RepoPath::is_within(it, &dependencies))
        {
            let text = self.repo.checkout.file(&file)?.text().ok()?.to_owned();
            let is_safe = credentials::find(&Value::from(&text)).is_none();
            copies.push(is_safe.then_some((file, text))?);
        }
        self.draft.config.data.extend(copies);
        Some(wrapper.path.clone())
    }

    /// Has the repository's own workflows checked against its runners.
    pub(super) fn workflows(&mut self) {
        let declarations = &self.draft.config.declarations;
        let has_runners = declarations
            .iter()
            .any(|it| ["pools", "runners"].contains(&it.module));
        let is_readable = self.target.location == Location::Inside
            && self.repo.has_folder(WORKFLOWS)
            && !self.sites.iter().any(|it| it.omits_workflows);
        let depth = self.target.folder.split_terminator('/').count() + 1;
        let mut block = Block::new("workflows").with("path", &("../".repeat(depth) + WORKFLOWS));
        let id = repository_id(&self.target.url);
        if has_runners && is_readable && block.take("repo", &format!("https://{id}").into()) {
            let id = self.declare("runners", "own_workflows", block, Origin::NONE);
            self.draft.config.declarations[id].doc =
                "Each of their jobs must have a runner that can take it.".to_owned();
        }
    }

    /// Scale sets that stay in their folders still take jobs.
    pub(super) fn scale_sets(&mut self) {
        let left = self.site().items.iter().filter(|it| !it.is_converted());
        for scale_set in left
            .map(|it| &it.object)
            .filter(|it| it.kind() == SCALE_SET)
        {
            let spec = &scale_set.value["spec"];
            let name = spec["runnerScaleSetName"].clone().or(scale_set.name());
            let labels = [&name]
                .into_iter()
                .chain(spec["runnerScaleSetLabels"].items());
            let mut block = Block::new("external_runners");
            block.take("labels", &Value::list(labels));
            block.take_all(
                spec,
                &[
                    ("github", "githubConfigUrl"),
                    ("runner_group", "runnerGroup"),
                ],
            );
            if block.is_whole() {
                let id = self.declare("runners", name.text(), block, scale_set.value.origin);
                self.draft.config.declarations[id].doc =
                    format!("The AutoscalingRunnerSet in {}.", scale_set.file());
            }
        }
    }
}

/// What both of ARC's charts say about the cluster's ARC.
fn arc(release: &Release) -> Block {
    let mut block = Block::new("arc");
    block.set_at("version", release.version.text(), release.version.origin);
    if release.repository != ARC_CHARTS {
        let scheme = if release.repository.contains("://") {
            ""
        } else {
            "oci://"
        };
        block.take(
            "chart_repo",
            &format!("{scheme}{}", release.repository).into(),
        );
    }
    block
}
