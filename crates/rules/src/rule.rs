//! What a rule is, and how it reports.

use std::collections::HashSet;

use argosmith_argocd::Deployment;
use argosmith_model::{Origin, Owner, Str, doc_text};
use argosmith_plan::{Cause, Level, Plan};

use crate::{Inventory, Outcome, Stage, Survey};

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
    /// Whether `audit` runs it: whether it holds for plain YAML, which does not say all that its
    /// clusters have.
    pub plain: bool,
    /// What finds its faults.
    pub check: Check,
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
    /// Both. Without a config, the second runs alone.
    Both(fn(&Plan, &mut Report<'_>), fn(&Deployment, &mut Report<'_>)),
    /// What is deployed, with each cluster's objects in an index that these rules share.
    Objects(fn(&Inventory<'_>, &mut Report<'_>)),
    /// The plan, and that index. Without a config, the second runs alone.
    PlanAndObjects(
        fn(&Plan, &mut Report<'_>),
        fn(&Inventory<'_>, &mut Report<'_>),
    ),
    /// The plan, with what is worked out once for several rules.
    Survey(fn(&Survey<'_>, &mut Report<'_>)),
    /// The config's code, and how it ran. These rules hold where no fleet came of it too.
    Stage(fn(&Stage, &mut Report<'_>)),
    /// What the other rules have found.
    Outcome(fn(&Outcome<'_>, &mut Report<'_>)),
}

impl Rule {
    /// Its docs as Markdown: a summary, what breaks, then `# Example` and `# Fix`.
    pub fn docs(&self) -> String {
        doc_text(self.raw_docs)
    }
}

/// A fault, before `allow` and levels make a finding of it.
#[derive(Clone)]
pub struct Problem {
    /// The rule or the policy that it breaks.
    pub rule: Str,
    /// The declaration whose `allow` can silence it.
    pub owner: Owner,
    /// The offending value. If nobody wrote that, the owner's macro call stands in.
    pub origin: Origin,
    /// What would go wrong on the cluster.
    pub message: String,
    /// How to fix it.
    pub help: String,
    /// Which case of its rule it is, if that matters to a command.
    pub cause: Option<Cause>,
}

/// Where a rule puts what it finds.
pub struct Report<'a> {
    rule: &'a str,
    problems: &'a mut Vec<Problem>,
    /// The config, if there is one, and the macro calls in it that are known to lack something.
    pub(crate) config: Option<(&'a Plan, &'a HashSet<Origin>)>,
    /// Whether the repository is plain YAML, which need not hold all that its clusters have.
    pub(crate) is_plain: bool,
}

impl<'a> Report<'a> {
    /// For the rule or the policy of that name.
    pub(crate) fn new(rule: &'a str, problems: &'a mut Vec<Problem>) -> Self {
        Report {
            rule,
            problems,
            config: None,
            is_plain: false,
        }
    }

    /// Whether another rule has found that `owner` lacks something. What is then missing from its
    /// objects is the same fault.
    pub fn is_incomplete(&self, owner: &Owner) -> bool {
        self.config
            .is_some_and(|(_, calls)| calls.contains(&owner.call))
    }

    /// The help in the words of a config, or in those of plain YAML.
    pub(crate) fn advice(&self, config: impl Into<String>, yaml: impl Into<String>) -> String {
        match self.is_plain {
            true => yaml.into(),
            false => config.into(),
        }
    }

    /// Where a value was written, for messages.
    pub fn place(&self, origin: Origin) -> String {
        self.config
            .map_or_else(|| origin.to_string(), |(plan, _)| plan.place(origin))
    }

    /// Reports the value written at `origin`: what would go wrong on the cluster, and how to fix it.
    pub fn add(
        &mut self,
        owner: &Owner,
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.problems.push(Problem {
            rule: self.rule.into(),
            owner: owner.clone(),
            origin: origin.or(owner.call).or(owner.declare),
            message: message.into(),
            help: help.into(),
            cause: None,
        });
    }

    /// Says which case of the rule the last report was.
    pub fn because(&mut self, cause: Option<Cause>) {
        if let Some(problem) = self.problems.last_mut() {
            problem.cause = cause;
        }
    }
}

/// Defines this file's `RULE`. Its function is given as `check` if it reads the plan, and else by
/// the name of what it reads: see [`Check`]. Without `plain`, `audit` runs it if it reads the
/// deployment or its objects.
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
        $(plain = $plain:literal,)?
        $(check = $check:expr,)?
        $(deployment = $deployment:expr,)?
        $(objects = $objects:expr,)?
        $(survey = $survey:expr,)?
        $(stage = $stage:expr,)?
        $(outcome = $outcome:expr,)?
    ) => {
        pub(crate) static RULE: $crate::Rule = $crate::Rule {
            name: $name,
            level: argosmith_plan::Level::$level,
            allowable: matches!(argosmith_plan::Level::$level, argosmith_plan::Level::Warning) $(|| $allowable)?,
            yields_to: &[$($($other),+)?],
            plain: [$($plain,)? $(rule!(@yes $deployment),)? $(rule!(@yes $objects),)? false][0],
            check: rule!(@check
                $(Plan($check))? $(Deployment($deployment))? $(Objects($objects))?
                $(Survey($survey))? $(Stage($stage))? $(Outcome($outcome))?
            ),
            raw_docs: concat!($($doc, "\n"),+),
        };
    };
    (@yes $check:expr) => { true };
    (@check Plan($plan:expr) Deployment($deployment:expr)) => { $crate::Check::Both($plan, $deployment) };
    (@check Plan($plan:expr) Objects($objects:expr)) => { $crate::Check::PlanAndObjects($plan, $objects) };
    (@check $reads:ident($check:expr)) => { $crate::Check::$reads($check) };
}
