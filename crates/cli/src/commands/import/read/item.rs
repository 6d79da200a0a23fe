//! Decides what one live object becomes.

use argosmith_argocd::object::{APPLICATION_SET, PROJECT};
use argosmith_argocd::sources;
use argosmith_model::{Origin, Value};

use super::chart::{self, Release};
use super::object::{Object, SCALE_SET};
use super::repo::Repo;
use super::{credentials, template};
use crate::commands::import::note::Note;

/// An Application, ApplicationSet or AppProject.
pub struct Item {
    pub object: Object,
    /// The name of the Application that syncs it.
    pub parent: Option<String>,
    pub role: Role,
    /// Why it has a plainer role than its chart would give it, or none.
    pub reason: Option<Note>,
    /// Faults that its role takes care of.
    pub faults: Vec<Note>,
    /// If it is a set of pools, its typed form as a set of any Applications.
    pub as_set: Option<Value>,
}

pub enum Role {
    /// An app, set or project, by its kind.
    Plain,
    /// A set whose template is typed: the object, with parameters for its placeholders.
    Set(Value),
    /// A standalone pool, or a set that generates only pools.
    Pools(Vec<Pool>),
    Controller(Release),
    Argocd(Release),
    /// It is not converted, and whatever syncs it goes on doing so.
    Left,
}

pub struct Pool {
    pub application: Value,
    pub release: Release,
    /// The Secret that the chart makes from inline credentials.
    pub chart_secret: Option<String>,
    /// Whether its Docker daemon is known to differ from the chart's documented one.
    pub has_own_docker: bool,
    /// If it had no chart, the objects that its new Application takes over.
    pub written: Vec<Object>,
}

impl Item {
    pub fn new(repo: &Repo, object: Object, parent: Option<String>) -> Item {
        let credential = credentials::find(&object.value).map(inline_credential);
        let mut faults = Vec::new();
        let is_set = object.kind() == APPLICATION_SET;
        let mut as_set = is_set
            .then(|| template::parameterized(repo, &object.value))
            .flatten();
        let (role, reason) = match (obstacle(&object), special_role(repo, &object, &mut faults)) {
            (Some(obstacle), _) => (Role::Left, Some(obstacle)),
            (None, Ok(Some(role))) => (role, None),
            (None, _) if credential.is_some() => (Role::Left, credential),
            (None, special) => (as_set.take().map_or(Role::Plain, Role::Set), special.err()),
        };
        if reason.is_some() {
            faults.clear();
        }
        Item {
            faults,
            object,
            parent,
            role,
            reason,
            as_set,
        }
    }

    pub fn is_converted(&self) -> bool {
        !matches!(self.role, Role::Left)
    }

    /// Its pools.
    pub fn pools(&self) -> &[Pool] {
        match &self.role {
            Role::Pools(pools) => pools,
            _ => &[],
        }
    }

    /// The pool that it becomes, if it is a scale set.
    pub fn written_pool(&self) -> Option<&Pool> {
        self.pools().iter().find(|it| !it.written.is_empty())
    }

    /// Each release of a known chart that it becomes, with its Application.
    pub fn releases(&self) -> Vec<(&Value, &Release)> {
        match &self.role {
            Role::Controller(it) | Role::Argocd(it) => vec![(&self.object.value, it)],
            _ => Vec::from_iter(self.pools().iter().map(|it| (&it.application, &it.release))),
        }
    }

    /// The objects that leave their old files with it.
    pub fn moving(&self) -> &[Object] {
        match self.written_pool() {
            Some(pool) => &pool.written,
            None if self.is_converted() => std::slice::from_ref(&self.object),
            None => &[],
        }
    }

    /// Leaves it unconverted.
    pub fn leave(&mut self, reason: Note) {
        self.faults.clear();
        (self.role, self.reason) = (Role::Left, Some(reason));
    }

    /// Gives it the next plainer role.
    pub fn demote(&mut self, reason: Note) {
        if self.object.kind() == SCALE_SET {
            return self.leave(reason);
        }
        self.faults.clear();
        let credential = credentials::find(&self.object.value);
        (self.role, self.reason) = match (&self.role, credential) {
            (Role::Plain | Role::Left, _) => (Role::Left, Some(reason)),
            (_, Some(at)) => (Role::Left, Some(inline_credential(at))),
            (_, None) => (
                self.as_set.take().map_or(Role::Plain, Role::Set),
                Some(reason),
            ),
        };
    }
}

/// The cluster that an Application deploys to, by its name or server; none for Argo CD's own.
pub fn remote(application: &Value) -> Option<&str> {
    let destination = &application["spec"]["destination"];
    let address = (destination["name"].as_str().filter(|it| !it.is_empty()))
        .or(destination["server"].as_str())?;
    let is_own = ["in-cluster", "https://kubernetes.default.svc"].contains(&address);
    (!is_own).then_some(address)
}

/// The role that its chart gives it, or why it cannot have that role.
fn special_role(
    repo: &Repo,
    object: &Object,
    faults: &mut Vec<Note>,
) -> Result<Option<Role>, Note> {
    let applications = match object.kind() {
        PROJECT => return Ok(None),
        APPLICATION_SET => repo.generated_by(&object.value),
        _ => vec![object.value.clone()],
    };
    let mut pools = Vec::new();
    for application in &applications {
        let Some(mut release) = chart::release(repo, application) else {
            continue;
        };
        if object.kind() == APPLICATION_SET && release.chart != chart::POOL {
            continue;
        }
        if let Some(obstacle) = release.obstacle.take() {
            return Err(obstacle);
        }
        let chart_secret = take_credentials(&mut release, faults);
        let mut rest = application.clone();
        (rest.entry("spec").entries_mut()).retain(|(key, _)| !key.starts_with("source"));
        let urls = sources(application).iter().map(|it| &it["repoURL"]);
        let urls = urls.chain(&release.further);
        let found = [&release.values, &rest]
            .into_iter()
            .chain(urls)
            .find_map(credentials::find);
        if let Some(at) = found {
            return Err(inline_credential(at));
        }
        if let Some(at) = release.misspelt {
            let fault = "Argo CD 3.1 and later cannot pull an `oci://` URL together with \
                             `chart`; the generated Application leaves the scheme out";
            faults.push(Note::new(at, fault));
        }
        let at = application.origin;
        match (release.chart, &release.wrapper) {
            (chart::POOL, _) => pools.push(Pool {
                application: application.clone(),
                release,
                chart_secret,
                has_own_docker: false,
                written: Vec::new(),
            }),
            (_, Some(wrapper)) if wrapper.adds_objects => {
                return Err(Note::new(at, "its wrapper chart has templates of its own"));
            }
            (chart::CONTROLLER, _) => return Ok(Some(Role::Controller(release))),
            _ if remote(application).is_some() => return Ok(None),
            _ => return Ok(Some(Role::Argocd(release))),
        }
    }
    let is_spread = |pool: &Pool| remote(&pool.application) != remote(&applications[0]);
    match pools.len() {
        0 => Ok(None),
        count if count < applications.len() => Err(Note::new(
            object.value.origin,
            "it generates other Applications beside pools",
        )),
        _ if pools.iter().any(is_spread) => Err(Note::new(
            object.value.origin,
            "it generates pools for several clusters",
        )),
        _ => Ok(Some(Role::Pools(pools))),
    }
}

/// Replaces a pool's inline credentials with the name of the Secret that the chart made.
fn take_credentials(release: &mut Release, faults: &mut Vec<Note>) -> Option<String> {
    let inline = &release.values["githubConfigSecret"];
    if release.chart != chart::POOL || inline.as_str().is_some() {
        return None;
    }
    let name = release.values["runnerScaleSetName"].as_str();
    let name = name.filter(|it| !it.is_empty()).unwrap_or(&release.name);
    let secret = format!("{}-gha-rs-github-secret", name.replace('_', "-"));
    let given = inline.entries().iter().rfind(|(_, value)| *value != "");
    let at = given
        .map_or(inline, |(_, value)| value)
        .origin
        .or(release.values.origin);
    let fault = format!(
        "the pool's GitHub credentials are inline. They were not copied: the pool keeps the \
             live Secret `{secret}`, which you now provide. Revoke any that was committed"
    );
    faults.push(Note::new(at, fault));
    (release.values).set("githubConfigSecret", Value::from(&secret).at(at));
    Some(secret)
}

pub const PLACEHOLDER: &str = "it has `${…}` placeholders that a plugin or script fills in; fill them \
                           in a copy, and import that";

pub fn has_placeholder(text: &str) -> bool {
    text.contains("${")
}

pub fn inline_credential(at: Origin) -> Note {
    let reason = "what looks like a credential is written inline; move it to a Secret";
    Note::new(at, reason)
}

/// Why an object's file does not say what reaches the cluster.
pub fn obstacle(object: &Object) -> Option<Note> {
    let (metadata, spec) = (&object.value["metadata"], &object.value["spec"]);
    let places = (sources(&object.value).iter())
        .flat_map(|source| ["repoURL", "targetRevision", "path"].map(|key| &source[key]));
    let mut identity = [&metadata["name"], &metadata["namespace"], &spec["project"]]
        .into_iter()
        .chain(spec["destination"].entries().iter().map(|(_, it)| it))
        .chain(places);
    let is_unfilled = |it: &&Value| has_placeholder(it.text()) || it.text().contains("{{");
    if let Some(value) = identity.find(is_unfilled) {
        return Some(Note::new(value.origin, PLACEHOLDER));
    }
    let is_whole = !object.name().is_empty()
        && (!object.is_application()
            || !sources(&object.value).is_empty()
            || spec["sourceHydrator"].is_map());
    let partial = || Note::new(object.value.origin, "it has no name or no source");
    (object.obstacle.clone()).or_else(|| (!is_whole).then(partial))
}
