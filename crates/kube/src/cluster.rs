//! Which kinds a cluster serves: its version's own, and those of its CRDs.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use argosmith_argocd::object::{argocd_kind, group};
use argosmith_argocd::{Application, Deployment, Platform, Source};
use argosmith_model::{Value, Version, nearest};

use crate::at::{Fault, Sort, either};
use crate::builtin;

/// What a cluster makes of an object's `apiVersion` and `kind`.
#[derive(PartialEq)]
pub enum Served<'a> {
    /// It is this type, in one of these minor versions of Kubernetes.
    Builtin {
        name: &'static str,
        minors: RangeInclusive<u32>,
        /// Whether the cluster's version is past the data.
        is_newer: bool,
    },
    /// It is one of these `versions` of a CRD: several apps may hold the CRD.
    Custom(Vec<&'a Value>),
    /// It may be served, with a schema that is not at hand.
    Unknown,
    Not(Fault),
}

/// The APIs that are added to one cluster.
#[derive(Default)]
struct Added<'a> {
    /// The `spec` of each CRD, by its group.
    definitions: HashMap<&'a str, Vec<&'a Value>>,
    /// Groups that something else serves, or makes CRDs for.
    groups: HashSet<&'a str>,
    /// Whether a source that was not seen may add more.
    is_open: bool,
}

impl<'a> Added<'a> {
    fn add(&mut self, object: &'a Value) {
        let spec = &object["spec"];
        match object["kind"].text() {
            "CustomResourceDefinition" if spec["versions"].is_list() => {
                let of_group = self.definitions.entry(spec["group"].text());
                of_group.or_default().push(spec);
            }
            "CustomResourceDefinition" => {
                let name = object["metadata"]["name"].text().split_once('.');
                self.groups.extend(name.map(|(_, group)| group));
            }
            "APIService" | "CompositeResourceDefinition" => {
                self.groups.extend(spec["group"].as_str())
            }
            "ConstraintTemplate" => self.groups.extend(["constraints.gatekeeper.sh"]),
            // These install CRDs that only the running operator knows.
            _ => {
                self.is_open |= matches!(
                    group(object),
                    "pkg.crossplane.io"
                        | "operators.coreos.com"
                        | "helm.toolkit.fluxcd.io"
                        | "helm.cattle.io"
                        | "kro.run"
                )
            }
        }
    }
}

/// The clusters that a [`Deployment`] deploys to.
pub struct Clusters<'a> {
    deployment: &'a Deployment,
    added: HashMap<&'a str, Added<'a>>,
}

impl<'a> Clusters<'a> {
    pub fn of(deployment: &'a Deployment) -> Self {
        let mut added = HashMap::<_, Added<'_>>::new();
        let hiding = deployment.hiding_applications();
        for (cluster, platform) in &deployment.platforms {
            let added = added.entry(cluster.as_str()).or_default();
            platform
                .existing
                .iter()
                .for_each(|object| added.add(object));
        }
        for application in &deployment.applications {
            let added = added.entry(application.cluster.as_str()).or_default();
            let is_unread =
                |it: &Source| it.unseen().is_some() || it.problems_met().next().is_some();
            added.is_open |= application.sources.iter().any(is_unread);
            added.is_open |= hiding.contains(application.instance.name.as_str());
            application.objects().for_each(|object| added.add(object));
        }
        Clusters { deployment, added }
    }

    pub fn serve(&self, application: &Application, object: &Value) -> Served<'a> {
        let (api, kind) = (object["apiVersion"].text(), object["kind"].text());
        if api.is_empty() || kind.is_empty() {
            let field = if api.is_empty() { "apiVersion" } else { "kind" };
            return not(
                field,
                format!("it has no `{field}`"),
                "give it one, as a string".into(),
            );
        }
        let platform = self.deployment.platforms.get(&application.cluster);
        let added = &self.added[application.cluster.as_str()];
        let is_declared = platform.is_some_and(|platform| declares(platform, object));
        let definitions = added
            .definitions
            .get(group(object))
            .map_or(&[][..], |it| it);
        let mut defined = definitions
            .iter()
            .rev()
            .filter(|it| it["names"]["kind"] == kind)
            .peekable();
        // Applications of an unknown cluster may be on different ones.
        if let Some(last) = defined
            .peek()
            .copied()
            .filter(|_| !application.cluster.is_empty())
        {
            let versions = Vec::from_iter(defined.filter_map(|spec| version_of(spec, api)));
            return match versions.is_empty() {
                true => unserved(last, api, kind),
                false => Served::Custom(versions),
            };
        }
        if builtin::has_group(group(object)) {
            let version = platform.and_then(|it| Version::parse(it.kubernetes_version.text()));
            return own_kind(object, version.map(|it| it.1), is_declared);
        }
        let runs_argocd = self.deployment.clusters.contains_key(&application.cluster)
            || application.instance.name == application.cluster;
        let is_promised = application.option("SkipDryRunOnMissingResource", object) == Some("true");
        if is_declared
            || is_promised
            || added.is_open
            || added.groups.contains(group(object))
            || platform.is_none()
            || runs_argocd && argocd_kind(object).is_some() && api == "argoproj.io/v1alpha1"
        {
            return Served::Unknown;
        }
        let message = format!(
            "no app on {} installs a CRD for {kind} in `{api}`",
            application.cluster
        );
        let kinds = definitions.iter().map(|spec| spec["names"]["kind"].text());
        let groups = added.definitions.keys().copied().chain(builtin::groups());
        match (nearest(kind, kinds), nearest(group(object), groups)) {
            (Some(meant), _) => not("kind", message, format!("did you mean `{meant}`?")),
            (_, Some(meant)) if meant != group(object) && !meant.is_empty() => not(
                "apiVersion",
                message,
                format!("did you mean the group `{meant}`?"),
            ),
            _ => {
                let help = format!(
                    "add the app that installs it or, if the cluster has it already, add \"{api}\" to the cluster's `api_versions`"
                );
                not("kind", message, help)
            }
        }
    }
}

/// For an object in one of Kubernetes' own groups, on a cluster of the version 1.`minor`.
fn own_kind(object: &Value, minor: Option<u32>, is_declared: bool) -> Served<'static> {
    let (api, kind) = (object["apiVersion"].text(), object["kind"].text());
    let (oldest, newest) = (builtin::OLDEST, builtin::newest());
    let range = minor.map_or(oldest..=newest, |it| {
        it.clamp(oldest, newest)..=it.clamp(oldest, newest)
    });
    let shared = |it: &builtin::Kind| {
        *range.start().max(it.minors.start())..=*range.end().min(it.minors.end())
    };
    let alike = || builtin::kinds().iter().filter(|it| it.kind == kind);
    let found = alike().find(|it| it.api == api);
    let is_there = |it: &&builtin::Kind| !shared(it).is_empty();
    if let Some(found) = found
        .filter(is_there)
        .filter(|it| is_declared || it.is_on_by_default())
    {
        return Served::Builtin {
            name: found.name,
            minors: shared(found),
            is_newer: minor.is_some_and(|it| it > newest),
        };
    }
    let is_removed = found.is_some_and(|it| it.minors.end() < range.start());
    let in_api = builtin::kinds().iter().filter(|it| it.api == api);
    let meant = nearest(kind, in_api.map(|it| it.kind)).filter(|_| alike().next().is_none());
    // Of a version beyond the data, only what is surely gone or misspelt can be told.
    let is_beyond = minor
        .is_some_and(|it| it < oldest || it > newest && !is_removed && !builtin::is_retired(api));
    if meant.is_none() && (is_beyond || is_declared && found.is_none()) {
        return Served::Unknown;
    }
    let cluster = minor.map_or("Kubernetes".into(), |minor| format!("Kubernetes 1.{minor}"));
    let message = match found {
        Some(it) if is_removed => format!(
            "`{api}` lost {kind} in Kubernetes 1.{}",
            it.minors.end() + 1
        ),
        Some(it) if !is_there(&it) => format!(
            "{kind} came to `{api}` in Kubernetes 1.{}, and the cluster has {cluster}",
            it.minors.start()
        ),
        Some(_) => format!("{cluster} serves `{api}` only if it is switched on"),
        None => format!("{cluster} has no {kind} in `{api}`"),
    };
    let others = alike().filter(is_there).filter(|it| it.is_on_by_default());
    let others = others.max_by_key(|it| {
        (
            it.minors.end(),
            it.api.split('/').next() == api.split('/').next(),
            it.api,
        )
    });
    let declare =
        format!("if the cluster does serve it, add \"{api}\" to the cluster's `api_versions`");
    match (others, meant) {
        (Some(other), _) => not("apiVersion", message, format!("use `{}`", other.api)),
        (_, Some(meant)) => not("kind", message, format!("did you mean `{meant}`?")),
        _ if found.is_some_and(|it| is_there(&it)) => not("apiVersion", message, declare),
        _ => not(
            "kind",
            message,
            "leave the object out, or correct its `apiVersion` and `kind`".into(),
        ),
    }
}

/// Whether the cluster is said to serve the object's kind.
fn declares(platform: &Platform, object: &Value) -> bool {
    let (api, kind) = (object["apiVersion"].text(), object["kind"].text());
    let names_it = |said: &str| {
        let rest = said.strip_prefix(api);
        rest.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('/') == Some(kind))
    };
    let is_alike = |other: &Value| {
        let said = other["apiVersion"].text();
        other["kind"] == kind
            && (said == api || said.is_empty() && !builtin::has_group(group(object)))
    };
    platform.api_versions.iter().any(|said| names_it(said))
        || platform.existing.iter().any(is_alike)
}

fn served_versions(spec: &Value) -> impl Iterator<Item = &Value> {
    (spec["versions"].items().iter()).filter(|version| version["served"] != false)
}

pub fn version_of<'a>(spec: &'a Value, api: &str) -> Option<&'a Value> {
    let name = api.split_once('/')?.1;
    served_versions(spec).find(|version| version["name"] == name)
}

fn unserved<'a>(spec: &Value, api: &str, kind: &str) -> Served<'a> {
    let full = |version: &Value| format!("{}/{}", spec["group"].text(), version["name"].text());
    let help = match either(served_versions(spec).map(full)) {
        served if served.is_empty() => "have the CRD serve that version".into(),
        served => format!("use {served}"),
    };
    not(
        "apiVersion",
        format!("the CRD for {kind} does not serve `{api}`"),
        help,
    )
}

fn not(field: &str, message: String, help: String) -> Served<'static> {
    Served::Not(Fault {
        path: vec![field.into()],
        sort: Sort::UnknownKind,
        message,
        help,
    })
}
