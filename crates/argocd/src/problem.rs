//! What is wrong with an object, or cannot be known about it.

use argosmith_model::Origin;

/// A fault that Argo CD would meet, or a limit of what can be predicted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// The offending value.
    pub origin: Origin,
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: String,
}

/// The sorts of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProblemKind {
    /// No fault: the answer depends on something that only the running controller sees.
    Unknowable,
    /// A generator fails.
    Generator,
    /// A template does not parse or fails when it runs.
    Template,
    /// A template renders, but leaves a placeholder or Go's debug text behind.
    JunkText,
    /// Both sides of a matrix give a parameter, and one value is lost.
    ShadowedParameter,
    /// A generator gives nothing, so the set deletes what it gave before.
    NoMatch,
    /// The same, because a cluster selector matches none of the clusters that are known.
    NoCluster,
    /// A `*` in a Git file pattern matches across folders.
    DeepMatch,
    /// A field that the CRD does not have.
    Shape,
    /// A field that the CRD types differently.
    Mistyped,
    /// A folder or a file that a source needs is not in the repository.
    MissingFile,
    /// A file of a source cannot be read, or holds something that is no object.
    Unreadable,
    /// A field that the CRD requires is absent.
    Missing,
    /// A field that the CRD has only from this major and minor version of Argo CD.
    Since((u32, u32)),
}

impl ProblemKind {
    /// Whether the controller stops, and leaves the set's Applications as they are.
    pub fn stops_the_set(self) -> bool {
        matches!(self, ProblemKind::Generator | ProblemKind::Template)
    }

    /// Whether an object departs from its CRD.
    pub fn is_about_a_field(self) -> bool {
        use ProblemKind::{Missing, Mistyped, Shape, Since};
        matches!(self, Shape | Mistyped | Missing | Since(_))
    }

    /// Whether a set with it may have other Applications than those that can be worked out.
    pub fn hides_applications(self) -> bool {
        self.stops_the_set() || self == ProblemKind::Unknowable
    }
}

impl Problem {
    pub(crate) fn new(
        kind: ProblemKind,
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem {
            kind,
            origin,
            message: message.into(),
            help: help.into(),
        }
    }

    pub(crate) fn unknowable(origin: Origin, message: impl Into<String>) -> Problem {
        Problem::new(ProblemKind::Unknowable, origin, message, "")
    }

    pub(crate) fn generator(
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem::new(ProblemKind::Generator, origin, message, help)
    }
}

/// Names in backticks, of which only the first few are spelt out.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 12;
    let names: Vec<_> = names.into_iter().collect();
    let shown: Vec<_> = names.iter().take(SHOWN).map(|n| format!("`{n}`")).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
