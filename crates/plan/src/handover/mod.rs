//! What passes between the build stage and the command line when objects are checked.
//!
//! Only the stage knows origins and owners, and only the command line runs tools and has the
//! schemas. So the stage gives an [`Inventory`], and is handed back what was [`Examined`].

mod inventory;
mod templates;
mod trace;

use std::mem;

use argosmith_argocd::{Deployment, Refusal, Rendering};
use argosmith_model::Value;
pub use inventory::{Inventory, Listed};
use serde::{Deserialize, Serialize};
pub use trace::{Tracer, leaves, without_secrets};

use crate::{Noted, Place, Plan};

/// The fact that some Application holds plain or committed objects.
pub const OBJECTS_FACT: &str = "objects";
/// The query for the [`Inventory`].
pub const INVENTORY: &str = "inventory";
/// The query for the findings that the [`Examined`] in the file that it names adds.
pub const JUDGE: &str = "judge";

/// The query for a [`Located`] for each [`Sought`] in the file that it names.
pub const LOCATE: &str = "locate";

/// Something that a running Argo CD has reported.
#[derive(Serialize, Deserialize)]
pub struct Sought {
    /// The cluster that it runs on.
    pub argocd: String,
    /// The qualified name of the Application or the set.
    pub subject: String,
    /// The kind of the object; empty if it is about none.
    pub kind: String,
    /// The object's name.
    pub name: String,
    /// Such as `spec.ports[0].nodePort`; empty if it is about none.
    pub field: String,
}

/// Where it is written.
#[derive(Serialize, Deserialize)]
pub struct Located {
    /// In the config.
    pub source: Option<Place>,
    /// In a file of manifests.
    pub data: Option<Place>,
}

/// What the command line has learnt of a deployment.
#[derive(Default, Serialize, Deserialize)]
pub struct Examined {
    /// Whether every source that can be rendered was.
    pub is_rendered: bool,
    /// In the order of the Applications and their sources.
    pub made: Vec<Made>,
    /// What the API servers would refuse.
    pub refusals: Vec<Refusal>,
}

/// What came of one source.
#[derive(Serialize, Deserialize)]
pub struct Made {
    /// The place of its Application in the deployment.
    pub application: usize,
    /// Its place among that Application's sources, which those that `generate` renders follow.
    pub source: usize,
    /// None if it could not be rendered.
    pub objects: Option<Vec<Value>>,
    /// What is wrong with it.
    pub remarks: Vec<Remark>,
}

/// Something that only rendering a source shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// The keys that lead to the value that it is about; none if it is about the source.
    pub path: Vec<String>,
    /// What it is.
    pub kind: RemarkKind,
}

/// The sorts of [`Remark`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RemarkKind {
    /// The repository answers that it lacks this chart, given with its version.
    NoChart(String),
    /// The tool fails with this message.
    Failed(String),
    /// No template reads the value. The chart has this similar key.
    Unread(Option<String>),
    /// No template reads the value, and this dependency would.
    NotNested(String),
    /// The chart wants the first, and takes the value for the second.
    Mistyped(String, String),
    /// The value asks for an object of this `apiVersion` and kind, which the chart leaves out.
    NeedsApi(String, String),
}

/// A remark, with what it is about.
pub struct Remarked {
    /// The place of the Application in the deployment.
    pub application: usize,
    /// Whether `generate` renders the source.
    pub is_committed: bool,
    /// The remark.
    pub remark: Remark,
}

impl Examined {
    /// Its JSON. That can be megabytes, so the writer is compiled here, where it is optimized.
    pub fn encode(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(self)
    }

    /// Reads that.
    pub fn decode(json: &[u8]) -> serde_json::Result<Examined> {
        serde_json::from_slice(json)
    }

    /// Gives each source its objects. Both sides do it here, and so count objects alike.
    pub fn add_objects(&self, deployment: &mut Deployment) {
        for of_app in self.made.chunk_by(|a, b| a.application == b.application) {
            let sources = &mut deployment.applications[of_app[0].application].sources;
            let (own, committed) =
                of_app.split_at(of_app.partition_point(|it| it.source < sources.len()));
            let own = own.chunks(1).map(|made| (made[0].source, made));
            for (index, parts) in own.chain([(0, committed)]) {
                let objects: Option<Vec<_>> = parts.iter().map(|it| it.objects.as_ref()).collect();
                if let Some(objects) = objects.filter(|parts| !parts.is_empty()) {
                    let source = &mut sources[index];
                    let all = source
                        .rendered()
                        .iter()
                        .chain(objects.into_iter().flatten());
                    source.rendering = Some(Rendering::Whole(all.cloned().collect()));
                }
            }
        }
    }
}

impl Plan {
    /// Takes in what was examined, each part with the origin of what caused it.
    pub fn take_in(&mut self, mut examined: Examined) {
        let (written, mut remarks) = (self.read_as_written(), Vec::new());
        for made in &mut examined.made {
            let application = &self.deployment.applications[made.application];
            let all = written.get(&made.application).unwrap_or(application);
            let tracer = Tracer::new(&all.sources[made.source]);
            for object in made.objects.iter_mut().flatten() {
                tracer.place(object);
            }
            for mut remark in mem::take(&mut made.remarks) {
                let origin = tracer.cause(&mut remark);
                let remarked = Remarked {
                    application: made.application,
                    is_committed: made.source >= application.sources.len(),
                    remark,
                };
                remarks.push(Noted::new(&application.owner, origin, remarked));
            }
        }
        examined.add_objects(&mut self.deployment);
        self.deployment.refusals = examined.refusals;
        self.remarks = examined.is_rendered.then_some(remarks);
    }
}
