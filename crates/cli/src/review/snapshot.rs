//! One version of the repository: the generated manifests, and the files around them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Bound;
use std::rc::Rc;

use argosmith_model::Value;

use crate::tree::Tree;

/// The files of a Git repository, by their path from its top.
pub trait Files {
    /// Every path, sorted.
    fn paths(&self) -> Vec<String>;
    /// The text of one of them.
    fn read(&self, path: &str) -> anyhow::Result<String>;
}

impl Files for Tree {
    fn paths(&self) -> Vec<String> {
        self.keys().cloned().collect()
    }

    fn read(&self, path: &str) -> anyhow::Result<String> {
        Ok(self.get(path).cloned().unwrap_or_default())
    }
}

/// A file, parsed only if somebody asks: most files of a large fleet are the same on both sides.
pub(super) struct Document {
    pub path: String,
    pub text: String,
    parsed: OnceCell<Result<Vec<Value>, String>>,
}

impl Document {
    fn new(path: &str, text: anyhow::Result<String>) -> Rc<Document> {
        let (text, parsed) = match text {
            Ok(text) if text.contains('\r') => (text.replace("\r\n", "\n"), OnceCell::new()),
            Ok(text) => (text, OnceCell::new()),
            Err(error) => (String::new(), OnceCell::from(Err(format!("{error:#}")))),
        };
        let path = path.into();
        Rc::new(Document { path, text, parsed })
    }

    /// Its YAML documents; none if it is not YAML, which [`Snapshot::unreadable`] then tells.
    pub fn objects(&self) -> &[Value] {
        let parse = || argosmith_yaml::read(&self.text).map_err(|error| error.to_string());
        self.parsed.get_or_init(parse).as_deref().unwrap_or(&[])
    }

    /// Its first document, or null.
    pub fn value(&self) -> Value {
        self.objects().first().cloned().unwrap_or_default()
    }
}

impl PartialEq for Document {
    fn eq(&self, other: &Document) -> bool {
        self.text == other.text
    }
}

/// One version of the repository.
pub struct Snapshot {
    /// By their path inside `manifests/`.
    generated: BTreeMap<String, Rc<Document>>,
    others: Box<dyn Files>,
    other_paths: OnceCell<Vec<String>>,
    opened: RefCell<BTreeMap<String, Rc<Document>>>,
}

impl Snapshot {
    /// The contents of `manifests/`, and the repository that holds the sources of other apps.
    pub fn new(manifests: Tree, repository: impl Files + 'static) -> Snapshot {
        let document = |(path, text): (String, String)| {
            let document = Document::new(&format!("manifests/{path}"), Ok(text));
            (path, document)
        };
        Snapshot {
            generated: manifests.into_iter().map(document).collect(),
            others: Box::new(repository),
            other_paths: OnceCell::new(),
            opened: RefCell::default(),
        }
    }

    pub(super) fn generated(&self, path: &str) -> Option<&Rc<Document>> {
        self.generated.get(path)
    }

    /// The generated files whose path starts with `start`.
    pub(super) fn generated_under(
        &self,
        start: &str,
    ) -> impl Iterator<Item = (&str, &Rc<Document>)> {
        self.generated
            .range::<str, _>((Bound::Included(start), Bound::Unbounded))
            .take_while(move |(path, _)| path.starts_with(start))
            .map(|(path, document)| (path.as_str(), document))
    }

    pub(super) fn other_paths(&self) -> &[String] {
        self.other_paths.get_or_init(|| self.others.paths())
    }

    pub(super) fn other(&self, path: &str) -> Option<Rc<Document>> {
        let paths = self.other_paths();
        paths.binary_search_by(|other| (**other).cmp(path)).ok()?;
        let mut opened = self.opened.borrow_mut();
        let open = || Document::new(path, self.others.read(path));
        Some(opened.entry(path.into()).or_insert_with(open).clone())
    }

    /// Each file that was needed and could not be read, with the cause.
    pub(super) fn unreadable(&self) -> Vec<(String, String)> {
        let opened = self.opened.borrow();
        let fault = |document: &Rc<Document>| {
            let error = document.parsed.get()?.as_ref().err()?;
            Some((document.path.clone(), error.clone()))
        };
        let documents = self.generated.values().chain(opened.values());
        documents.filter_map(fault).collect()
    }
}

/// A snapshot as one Argo CD instance sees it: by paths from the top of the repository.
pub(super) struct Checkout<'a> {
    pub snapshot: &'a Snapshot,
    /// Where `manifests/` is, with a closing slash.
    pub manifests: String,
}

impl Checkout<'_> {
    pub fn file(&self, path: &str) -> Option<Rc<Document>> {
        match path.strip_prefix(&self.manifests) {
            Some(inside) => self.snapshot.generated(inside).cloned(),
            None => self.snapshot.other(path),
        }
    }

    /// The paths of the files below `folder`, relative to it.
    pub fn below(&self, folder: &str) -> Vec<String> {
        let start = match folder {
            "" => String::new(),
            _ => format!("{folder}/"),
        };
        if let Some(inside) = start.strip_prefix(&self.manifests) {
            let files = self.snapshot.generated_under(inside);
            return files.map(|(path, _)| path[inside.len()..].into()).collect();
        }
        let paths = self.snapshot.other_paths();
        paths[paths.partition_point(|path| *path < start)..]
            .iter()
            .map_while(|path| path.strip_prefix(&start).map(String::from))
            .collect()
    }
}
