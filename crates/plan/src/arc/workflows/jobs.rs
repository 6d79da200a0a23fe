//! What the jobs of a folder of workflows ask for in `runs-on`.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::{Origin, Str, Value};

use super::expression::{Context, MORE, is_open, print};
use super::matrix::combinations;

/// GitHub's limit on reusable workflows that call each other.
const MAX_CALL_DEPTH: usize = 10;
/// The most calls and input choices that are followed in one folder. Further ones count as unknown.
const MAX_RUNS: usize = 10_000;
/// The same for jobs, of which each of those runs may have thousands.
const MAX_JOBS: usize = 100_000;

/// One thing that a job asks for. A job with a matrix makes several.
#[derive(Clone, Debug)]
pub struct Request {
    /// The job's id.
    pub job: Str,
    /// Its `runs-on` key.
    pub origin: Origin,
    /// The runner group, as text that knows its line.
    pub group: Option<Value>,
    /// The labels, which one runner must have all of.
    pub labels: Vec<Value>,
}

/// The requests of a folder.
#[derive(Clone, Debug, Default)]
pub struct Jobs {
    /// Each distinct request.
    pub requests: Vec<Request>,
    /// Each `runs-on` that, for some run, only the run can tell.
    pub unresolved: BTreeSet<Origin>,
}

/// Reads `workflows`, which are keyed by file name.
pub fn read(workflows: &BTreeMap<String, Value>) -> Jobs {
    let mut reader = Reader {
        workflows,
        jobs: Jobs::default(),
        seen: BTreeSet::new(),
        runs: 0,
        expanded: 0,
    };
    for workflow in workflows.values() {
        for trigger in ["workflow_call", "workflow_dispatch"] {
            let declared = &workflow["on"][trigger]["inputs"];
            if declared.is_map() {
                reader.with_each_choice(workflow, declared);
            }
        }
        let declares = |trigger: &str| workflow["on"][trigger]["inputs"].is_map();
        if !declares("workflow_call") && !declares("workflow_dispatch") {
            reader.workflow(workflow, &defaults(&Value::NULL), 0);
        }
    }
    reader.jobs
}

/// The inputs of a run that gives none. An input with no default is unknown.
fn defaults(declared: &Value) -> Value {
    let known = declared
        .entries()
        .iter()
        .map(|(name, input)| (name.as_str(), &input["default"]));
    let mut inputs = Value::map(known.filter(|(_, default)| !default.is_null()));
    inputs.set(MORE, true);
    inputs
}

struct Reader<'a> {
    workflows: &'a BTreeMap<String, Value>,
    jobs: Jobs,
    seen: BTreeSet<(Origin, Vec<(String, Origin)>)>,
    runs: usize,
    expanded: usize,
}

impl Reader<'_> {
    /// Reads a workflow with its defaults, then with each option of each choice in turn.
    fn with_each_choice(&mut self, workflow: &Value, declared: &Value) {
        let defaults = defaults(declared);
        self.workflow(workflow, &defaults, 0);
        for (name, input) in declared.entries() {
            for option in input["options"].items() {
                let mut inputs = defaults.clone();
                inputs.set(name, option);
                self.follow(workflow, &inputs, 0, option.origin);
            }
        }
    }

    fn follow(&mut self, workflow: &Value, inputs: &Value, depth: usize, from: Origin) {
        self.runs += 1;
        if self.runs > MAX_RUNS || depth > MAX_CALL_DEPTH {
            self.jobs.unresolved.insert(from);
        } else {
            self.workflow(workflow, inputs, depth);
        }
    }

    fn workflow(&mut self, workflow: &Value, inputs: &Value, depth: usize) {
        let outer = Context {
            matrix: &Value::NULL,
            inputs,
        };
        for (id, job) in workflow["jobs"].entries() {
            if outer.skips(&job["if"]) {
                continue;
            }
            if self.expanded > MAX_JOBS {
                self.jobs.unresolved.insert(job.origin);
                continue;
            }
            let strategy = outer.resolve(&job["strategy"]);
            let matrix = if strategy.is_map() {
                &strategy["matrix"]
            } else {
                &strategy
            };
            let combinations = combinations(matrix);
            self.expanded += combinations.len();
            for matrix in &combinations {
                let context = Context { matrix, inputs };
                match job.get("runs-on") {
                    Some(runs_on) => self.request(id, &context.resolve(runs_on), runs_on.origin),
                    None => self.call(job, context, depth),
                }
            }
        }
    }

    /// Follows a call of a workflow in the same folder, with the inputs that the caller gives.
    fn call(&mut self, job: &Value, context: Context<'_>, depth: usize) {
        let file = job["uses"].text().strip_prefix("./.github/workflows/");
        let Some(called) = file.and_then(|file| self.workflows.get(file)) else {
            return;
        };
        let mut inputs = defaults(&called["on"]["workflow_call"]["inputs"]);
        for (name, value) in job["with"].entries() {
            inputs
                .entries_mut()
                .retain(|(old, _)| !old.eq_ignore_ascii_case(name));
            // GitHub passes only scalars, and a list could grow with each call.
            let value = context.resolve(value);
            if !value.is_list() && !value.is_map() {
                inputs.set(name, value);
            }
        }
        self.follow(called, &inputs, depth + 1, job["uses"].origin);
    }

    fn request(&mut self, job: &Str, runs_on: &Value, origin: Origin) {
        let text = |value: &Value| {
            let text = print(value).filter(|text| !text.trim().is_empty() && !is_open(value))?;
            Some(Value::from(text.trim()).at(value.origin.or(runs_on.origin)))
        };
        let wanted = if runs_on.is_map() {
            &runs_on["labels"]
        } else {
            runs_on
        };
        let labels = flatten(wanted).into_iter().flat_map(flatten);
        let labels: Option<Vec<_>> = labels.map(text).collect();
        let group = runs_on.get("group").map(text);
        let (labels, group) = match (labels, group) {
            (Some(labels), Some(Some(group))) => (labels, Some(group)),
            (Some(labels), None) if !labels.is_empty() => (labels, None),
            _ => {
                self.jobs.unresolved.insert(origin);
                return;
            }
        };
        let parts = group
            .iter()
            .chain(&labels)
            .map(|part| (part.text().to_owned(), part.origin));
        if self.seen.insert((origin, parts.collect())) {
            self.jobs.requests.push(Request {
                job: job.clone(),
                origin,
                group,
                labels,
            });
        }
    }
}

/// The items of a list, or else the value alone.
fn flatten(value: &Value) -> Vec<&Value> {
    match value.is_list() || value.is_null() {
        true => value.items().iter().collect(),
        false => vec![value],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The requests as `group/label+label@line`, then a `?` for each unresolved `runs-on`.
    fn requests(files: &[&str]) -> String {
        let parse = |(index, text): (usize, &&str)| {
            let name = format!("{index}.yml");
            let mut documents = argosmith_yaml::read_workflow(text, &name, Origin::NONE).unwrap();
            (name, documents.remove(0))
        };
        let jobs = read(&files.iter().enumerate().map(parse).collect());
        let show = |request: &Request| {
            let labels: Vec<_> = request.labels.iter().map(Value::text).collect();
            let group = request
                .group
                .iter()
                .map(|group| format!("{}/", group.text()));
            let last = request.labels.last().or(request.group.as_ref()).unwrap();
            format!(
                "{}{}@{}",
                String::from_iter(group),
                labels.join("+"),
                last.origin.data().unwrap().line
            )
        };
        let unresolved = jobs.unresolved.iter().map(|_| "?".to_owned());
        Vec::from_iter(jobs.requests.iter().map(show).chain(unresolved)).join(" ")
    }

    /// One job, whose body starts on line 3.
    fn job(body: &str) -> String {
        requests(&[&format!(
            "jobs:\n  build:\n    {}",
            body.replace('\n', "\n    ")
        )])
    }

    #[test]
    fn reads_each_literal_form() {
        assert_eq!(job("runs-on: a"), "a@3");
        assert_eq!(job("runs-on:\n- a\n- b"), "a+b@5");
        assert_eq!(job("runs-on: {group: g, labels: a}"), "g/a@3");
        assert_eq!(job("runs-on: {labels: [a, b]}"), "a+b@3");
        assert_eq!(job("runs-on: {group: g}"), "g/@3");
        assert_eq!(job("if: false\nruns-on: a"), "");
    }

    #[test]
    fn expands_a_matrix_as_github_does() {
        let with = |runs_on: &str, matrix: &str| {
            job(&format!(
                "runs-on: {runs_on}\nstrategy:\n  matrix:\n{matrix}"
            ))
        };
        let os = "${{ matrix.os }}";
        assert_eq!(with(os, "    os: [a, b]\n    v: [1, 2]"), "a@6 b@6");
        assert_eq!(
            with(
                os,
                "    os: [a, b]\n    exclude: [{os: a}]\n    include: [{os: c}]"
            ),
            "b@6 c@8"
        );
        assert_eq!(
            with(os, "    include:\n    - os: a\n    - os: [b, c]"),
            "a@7 b+c@8"
        );
        assert_eq!(
            with(
                os,
                "    v: [1, 2]\n    include:\n    - os: a\n    - {v: 2, os: b}"
            ),
            "a@8 b@9"
        );
        assert_eq!(
            with("x-${{ matrix.t.v }}-y", "    t: [{v: 22.04}]"),
            "x-22.04-y@6"
        );
        assert_eq!(with("${{ matrix.os || 'a' }}", "    v: [1]"), "a@3");
        assert_eq!(
            with("${{ matrix['OS'] == 'A' && 'b' || 'c' }}", "    os: [a, z]"),
            "b@3 c@3"
        );
        assert_eq!(
            with("${{ format('p-{0}', matrix.os) }}", "    os: [a]"),
            "p-a@6"
        );
        assert_eq!(
            with(os, "    os: [a]\n    v: ${{ fromJSON(needs.x.outputs.v) }}"),
            "a@6"
        );
        assert_eq!(
            with(os, "    os: [a]\n    include: ${{ fromJSON(vars.MORE) }}"),
            "a@6 ?"
        );
        assert_eq!(with(os, "    os: [a, '${{ vars.B }}']"), "a@6 ?");
        assert_eq!(
            with("${{ matrix.os || 'a' }}", "    ${{ fromJSON(vars.ALL) }}"),
            "?"
        );
    }

    #[test]
    fn counts_what_only_the_run_can_tell() {
        for unknown in [
            "vars.R",
            "vars.R || 'a'",
            "github.ref == 'x' && 'a' || 'b'",
            "'open",
            "f(",
            "inputs.x",
        ] {
            assert_eq!(
                job(&["runs-on: ${{ ", unknown, " }}"].concat()),
                "?",
                "{unknown}"
            );
        }
        assert_eq!(
            job(&["runs-on: ${{ ", &"(".repeat(100_000), " }}"].concat()),
            "?"
        );
    }

    #[test]
    fn calls_cannot_multiply_without_bound() {
        let calling_itself = |more: &str| {
            requests(&[&format!(
                "on: {{workflow_call: {{inputs: {{x: {{default: a}}}}}}}}\n\
                 jobs:\n  again:\n    uses: ./.github/workflows/0.yml\n    {more}"
            )])
        };
        let (text, item) = ("${{ inputs.x }}", "'${{ inputs.x }}',");
        assert_eq!(
            calling_itself(&format!("with:\n      x: {}", text.repeat(99))),
            "?"
        );
        let grown = format!(
            "strategy: {{matrix: {{m: [[{}]]}}}}\n    with: {{x: '${{{{ matrix.m }}}}'}}",
            item.repeat(99)
        );
        assert_eq!(calling_itself(&grown), "?");
        let axis = "1,".repeat(16);
        let wide = format!(
            "on: {{workflow_dispatch: {{inputs: {{x: {{options: [{axis}{axis}]}}}}}}}}\n\
             jobs:\n  build:\n    runs-on: a\n    \
             strategy: {{matrix: {{a: [{axis}], b: [{axis}], c: [{axis}]}}}}"
        );
        assert_eq!(requests(&[&wide]), "a@4 ?");
    }

    #[test]
    fn follows_inputs_from_defaults_choices_and_callers() {
        let called = "on:\n  workflow_call:\n    inputs:\n      r: {default: '[\"a\"]'}\n\
            jobs:\n  build:\n    runs-on: ${{ fromJSON(inputs.r) }}";
        let caller =
            "jobs:\n  call:\n    uses: ./.github/workflows/0.yml\n\n    with: {r: '\"b\"'}";
        assert_eq!(requests(&[called, caller]), "a@4 b@5");
        let manual = "on:\n  workflow_dispatch:\n    inputs:\n      r: {options: [a, b], default: a}\n\
            jobs:\n  build:\n    runs-on: ${{ github.event.inputs.r }}";
        assert_eq!(requests(&[manual]), "a@4 b@4");
        assert_eq!(
            requests(&["jobs:\n  again:\n    uses: ./.github/workflows/0.yml"]),
            "?"
        );
    }
}
