//! `why`: follows a waiting job's path on a cluster, and names the first thing that blocks it.

use anstream::println;
use anyhow::{Result, bail};
use argosmith_model::Value;
use argosmith_plan::install::{Site, SitePool};
use argosmith_plan::{Finding, Level};

use crate::diagnosis::pool::{self, ARC_CRDS, Live, Path, SCALE_SETS};
use crate::diagnosis::{application, error, subject};
use crate::project::Project;
use crate::site::{self, APPLICATIONS, ArgoCd};
use crate::style::printable;
use crate::tools::kubectl::Kubectl;
use crate::{Outcome, findings};

pub const EXAMPLES: &str = "\
Example:
  cargo xtask why linux-runners --context prod-eu

It only reads. It exits with 1 if something blocks a job, and with 0 if nothing on the cluster does.";

#[derive(clap::Args)]
pub struct Flags {
    /// The pool's name
    pool: String,
    /// Its cluster's context in the kubeconfig. The current context is never assumed
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    context: String,
    /// That cluster's name in the config, for a pool on several where the context does not tell
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
}

pub fn run(flags: &Flags) -> Result<Outcome> {
    let evaluation = Project::find()?.evaluate()?;
    let copies: Vec<SitePool> = site::ask(&evaluation, &["pool", &flags.pool])?;
    let kubectl = &Kubectl {
        context: flags.context.clone(),
    };
    kubectl.check_context()?;
    let has_arc = kubectl.missing_crds(&ARC_CRDS)?.is_empty();
    let live = Live::new(kubectl);
    let find = |pool: &SitePool| {
        let all = has_arc
            .then(|| live.list(SCALE_SETS, &pool.namespace))
            .transpose()?;
        let is_it = |it: &&Value| it["metadata"]["name"] == pool.scale_set.as_str();
        Ok(all.unwrap_or_default().iter().find(is_it).cloned())
    };
    let pool = choose(flags, &copies, find)?;
    let site = site::of(&evaluation, &pool.cluster)?;
    let argocd = ArgoCd::of(&site, &evaluation)?;
    let (mut passed, mut found) = (Vec::new(), Vec::new());
    match &argocd {
        Some(argocd) => match delivery(&live, &site, argocd, pool)? {
            Ok(state) => passed.push(state),
            Err(faults) => found = faults,
        },
        None => println!("not seen: its Application, which is on {}", site.manager),
    }
    let block = match find(pool)? {
        Some(set) => {
            // What Argo CD cannot sync stops the next fix, but not the runners that there are.
            found.iter_mut().for_each(|it| it.level = Level::Warning);
            let mut path = Path::new(&live, &site, pool, &set);
            let block = path.block()?;
            passed.append(&mut path.passed);
            block
        }
        None if found.iter().any(Finding::is_error) => None,
        None => Some(absent(&site, pool, has_arc)),
    };
    passed
        .iter()
        .for_each(|step| println!("ok: {}", printable(step)));
    if !live.unseen().is_empty() {
        println!(
            "not seen: {}, which could not be read",
            live.unseen().join(", ")
        );
    }
    let is_clear = block.is_none();
    found.splice(..0, block);
    findings::print(&found, &evaluation.project.root);
    if is_clear && findings::errors(&found) == 0 {
        println!(
            "{0}: nothing that was seen on {1} blocks a job. If one waits, GitHub has not offered it to this pool: \
             check its `runs-on`, and that the runner group admits its repository",
            pool.name, pool.cluster
        );
    }
    Ok(findings::outcome(&found))
}

/// The copy of the pool that the context leads to.
fn choose<'a>(
    flags: &Flags,
    copies: &'a [SitePool],
    find: impl Fn(&SitePool) -> Result<Option<Value>>,
) -> Result<&'a SitePool> {
    let clusters = Vec::from_iter(copies.iter().map(|it| it.cluster.as_str())).join(", ");
    let mut left = Vec::from_iter(copies);
    let named = flags.cluster.as_ref().unwrap_or(&flags.context);
    if flags.cluster.is_some() || copies.iter().any(|it| it.cluster == *named) {
        left.retain(|it| it.cluster == *named);
    }
    match left[..] {
        [] => bail!(
            "`{}` does not run on `{named}`, but on {clusters}",
            flags.pool
        ),
        [only] => return Ok(only),
        _ => {}
    }
    // No two copies have the same scope and runner group.
    for copy in left {
        if let Some(set) = find(copy)?
            && set["spec"]["githubConfigUrl"].text() == copy.github.trim_end_matches('/')
            && set["spec"]["runnerGroup"].text() == copy.runner_group
        {
            return Ok(copy);
        }
    }
    bail!(
        "`{}` runs on {clusters}, and the context has no scale set that tells which it is: add --cluster",
        flags.pool
    )
}

/// The state of the pool's Application, or what is wrong with it.
fn delivery(
    live: &Live<'_>,
    site: &Site,
    argocd: &ArgoCd,
    pool: &SitePool,
) -> Result<Result<String, Vec<Finding>>> {
    let name = format!(
        "Application {}/{}",
        argocd.installation.namespace, pool.application
    );
    let doctor = format!(
        "`cargo xtask doctor {} --context {}`",
        site.cluster, live.kubectl.context
    );
    if !live.kubectl.missing_crds(&[APPLICATIONS])?.is_empty() {
        let fix = format!("check the context, or run {doctor}");
        return Ok(Err(vec![error(&name, "the cluster has no Argo CD", fix)]));
    }
    let Some(all) = live.try_list(APPLICATIONS, &argocd.installation.namespace) else {
        return Ok(Err(Vec::new()));
    };
    let Some(object) = all
        .iter()
        .find(|it| it["metadata"]["name"] == pool.application.as_str())
    else {
        let fix = format!(
            "run `cargo xtask generate`, then commit and push manifests/. If that is done, run {doctor}"
        );
        let found = error(
            &name,
            "the fleet declares it, but the cluster does not have it",
            fix,
        );
        return Ok(Err(vec![pool::at(pool, "clusters", found)]));
    };
    let status = &object["status"];
    let is_synced = status["sync"]["status"] == "Synced" && status["conditions"].items().is_empty();
    // Its health is its scale set's, of which the next steps tell more.
    Ok(match is_synced {
        true => Ok(format!("{}: Synced", subject(object))),
        false => Err(application::examine(
            live.kubectl,
            &site.checks,
            &argocd.found(object.clone()),
        )),
    })
}

fn absent(site: &Site, pool: &SitePool, has_arc: bool) -> Finding {
    let subject = format!("AutoscalingRunnerSet {}/{}", pool.namespace, pool.scale_set);
    let doctor = format!("run `doctor` on {}, whose Argo CD deploys it", site.manager);
    let (field, cause, fix) = match has_arc {
        true => (
            "clusters",
            "the fleet declares it, but the cluster does not have it",
            format!("push manifests/, and {doctor}"),
        ),
        false => (
            "arc",
            "the cluster lacks ARC's CRDs",
            format!("they come with the controller: {doctor}"),
        ),
    };
    pool::at(pool, field, error(&subject, cause, fix))
}
