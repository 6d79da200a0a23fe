//! One Application, and what Argo CD does with the objects that it holds.

use std::sync::Arc;

use argosmith_model::{Owner, Str, Value};

use super::{Instance, Via};
use crate::object::{self, ObjectKey};
use crate::{Source, sources};

/// One Argo CD Application.
#[derive(Clone)]
pub struct Application {
    /// The Argo CD that has it.
    pub instance: Arc<Instance>,
    /// The fleet's name for the cluster that it deploys to; empty if that is not known.
    pub cluster: Str,
    /// The whole object.
    pub object: Value,
    /// What creates it.
    pub via: Via,
    /// The declaration behind it, if a config declares it.
    pub owner: Owner,
    /// Its sources, once they have been read.
    pub sources: Vec<Source>,
}

impl Application {
    /// An Application that no config declares, and of which nothing has been read.
    pub fn new(instance: Arc<Instance>, object: Value, via: Via) -> Application {
        Application {
            instance,
            cluster: Str::default(),
            object,
            via,
            owner: Owner::default(),
            sources: Vec::new(),
        }
    }

    /// Its name, with the origin of what that was made from.
    pub fn name(&self) -> &Value {
        &self.object["metadata"]["name"]
    }

    /// Its name; `namespace/name` outside Argo CD's own namespace.
    pub fn qualified_name(&self) -> String {
        self.instance.qualified_name(&self.object)
    }

    /// It as what creates the objects that it syncs.
    pub fn as_parent(&self) -> Via {
        match self.via {
            Via::Bootstrap => Via::Root,
            _ => Via::App(self.qualified_name().into()),
        }
    }

    /// Its sources as they are written.
    pub fn written_sources(&self) -> &[Value] {
        sources(&self.object)
    }

    /// Its `destination`.
    pub fn destination(&self) -> &Value {
        &self.object["spec"]["destination"]
    }

    /// The namespace that it deploys to.
    pub fn namespace(&self) -> &str {
        self.destination()["namespace"].text()
    }

    /// The name of its project.
    pub fn project(&self) -> &str {
        match self.object["spec"]["project"].text() {
            "" => "default",
            name => name,
        }
    }

    /// The name of the Helm release that one of its sources is.
    pub fn release<'a>(&'a self, source: &'a Source) -> &'a str {
        match source.spec["helm"]["releaseName"].text() {
            "" => self.name().text(),
            name => name,
        }
    }

    /// `text` with the variables that Argo CD gives to the tool of `source` (`Env.Envsubst`). An
    /// unknown one is empty, and the commit is all zeros.
    pub fn substitute(&self, source: &Source, text: &str) -> String {
        let value = |name: &str| match name.strip_prefix("ARGOCD_APP_").unwrap_or_default() {
            "NAME" => self.qualified_name().replace('/', "_"),
            "NAMESPACE" => self.namespace().into(),
            "PROJECT_NAME" => self.project().into(),
            "REVISION" => "0".repeat(40),
            "REVISION_SHORT" => "0".repeat(7),
            "REVISION_SHORT_8" => "0".repeat(8),
            "SOURCE_PATH" => source.spec["path"].text().into(),
            "SOURCE_REPO_URL" => source.spec["repoURL"].text().into(),
            "SOURCE_TARGET_REVISION" => source.spec["targetRevision"].text().into(),
            _ => String::new(),
        };
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            done += before;
            let is_end = |c: char| !c.is_ascii_alphanumeric() && c != '_';
            let braced = after.strip_prefix('{').and_then(|it| it.split_once('}'));
            let name;
            (name, rest) =
                braced.unwrap_or(after.split_at(after.find(is_end).unwrap_or(after.len())));
            if name.is_empty() {
                done.push('$');
                rest = rest.strip_prefix('$').unwrap_or(rest);
            }
            done += &value(name);
        }
        done + rest
    }

    /// The objects that it is known to hold. Of two with one key, Argo CD takes the later.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.sources.iter().flat_map(Source::objects)
    }

    /// What tells one of its objects from all others on the cluster.
    pub fn key(&self, object: &Value) -> ObjectKey {
        ObjectKey::of(object, self.namespace())
    }

    /// Whether it syncs by itself.
    pub fn is_automated(&self) -> bool {
        let automated = &self.object["spec"]["syncPolicy"]["automated"];
        automated.is_map() && automated["enabled"] != false
    }

    /// Whether `object` is deleted when it leaves this app, now or at the next manual sync.
    pub fn prunes(&self, object: &Value) -> bool {
        let automated = &self.object["spec"]["syncPolicy"]["automated"];
        (!self.is_automated() || automated["prune"] == true)
            && self.option("Prune", object) != Some("false")
    }

    /// Whether `object` is deleted together with this Application.
    pub fn cascades_to(&self, object: &Value) -> bool {
        object::has_finalizer(&self.object)
            && self.option("Delete", object) != Some("false")
            && object["kind"] != "CustomResourceDefinition"
            && object["metadata"]["annotations"]["helm.sh/resource-policy"] != "keep"
    }

    /// A sync option as the object has it or, if that is silent, as the Application does.
    pub fn option<'a>(&'a self, option: &str, object: &'a Value) -> Option<&'a str> {
        let shared = self.object["spec"]["syncPolicy"]["syncOptions"].items();
        object::own_option(option, object)
            .or_else(|| object::option_among(option, shared.iter().map(Value::text)))
    }
}
