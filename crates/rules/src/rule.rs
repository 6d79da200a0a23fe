//! What a rule is, and how it reports.

use argosmith_argocd::Deployment;
use argosmith_model::{Origin, Owner, doc_text};
use argosmith_plan::{Level, Plan, Problem};

/// A rule.
pub struct Rule {
    /// Its stable name, which `allow` and `explain` take.
    pub name: &'static str,
    /// The level of its findings.
    pub level: Level,
    /// Whether `allow` can silence it: whether a fleet that breaks it can be right all the same.
    pub allowable: bool,
    /// Rules whose finding under the same value is the same fault, better said.
    pub yields_to: &'static [&'static str],
    /// `None` if lowering or the build stage finds its faults.
    pub check: Option<Check>,
    #[doc(hidden)]
    pub raw_docs: &'static str,
}

/// What a rule reads.
#[derive(Clone, Copy)]
pub enum Check {
    /// What a config declares, and what came of it.
    Plan(fn(&Plan, &mut Report<'_>)),
    /// Only what is deployed, so it holds for a repository that has no config too.
    Deployment(fn(&Deployment, &mut Report<'_>)),
}

impl Rule {
    /// Its docs as Markdown: a summary, what breaks, then `# Example` and `# Fix`.
    pub fn docs(&self) -> String {
        doc_text(self.raw_docs)
    }
}

/// Where a rule puts what it finds.
pub struct Report<'a> {
    pub(crate) rule: &'static Rule,
    pub(crate) problems: &'a mut Vec<Problem>,
}

impl Report<'_> {
    /// Reports the value written at `origin`: what would go wrong on the cluster, and how to fix it.
    pub fn add(
        &mut self,
        owner: &Owner,
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.problems
            .push(Problem::new(self.rule.name, owner, origin, message, help));
    }
}

/// Defines this file's `RULE`. Its function is given as `check` if it reads the plan, and as
/// `deployment` if it reads only that.
///
/// The `rust` blocks under `# Example` and `# Fix` are lists of declarations. A test compiles both,
/// and wants the rule to fire on the first and the second to be free of findings. A block tagged
/// with a path, such as `lua config/health/a.lua`, is a file that they can read.
macro_rules! rule {
    (
        $(#[doc = $doc:literal])+
        name = $name:literal,
        level = $level:ident,
        $(allowable = $allowable:literal,)?
        $(yields_to = [$($other:literal),+],)?
        $(check = $check:expr,)?
        $(deployment = $deployment:expr,)?
    ) => {
        pub(crate) static RULE: $crate::Rule = $crate::Rule {
            name: $name,
            level: argosmith_plan::Level::$level,
            allowable: matches!(argosmith_plan::Level::$level, argosmith_plan::Level::Warning) $(|| $allowable)?,
            yields_to: &[$($($other),+)?],
            check: rule!(@check $(Plan $check)? $(Deployment $deployment)?),
            raw_docs: concat!($($doc, "\n"),+),
        };
    };
    (@check) => { None };
    (@check $reads:ident $check:expr) => { Some($crate::Check::$reads($check)) };
}
