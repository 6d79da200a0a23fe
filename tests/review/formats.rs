//! A plan as text.

use argosmith::prelude::*;
use argosmith_cli::commands::plan::{COMMENT_LIMIT, human, json, markdown};
use argosmith_cli::tree::compare::Comparison;
use argosmith_tests::{awkward_strings, fleet};

use crate::support::*;

fn example() -> Comparison {
    let beta = |most| runner_pool!(runners = 5..=most, ..pool("arc-beta-runners"));
    plan(
        fleet![beta(25), pool("arc-legacy-runners")],
        fleet![beta(40)],
    )
}

#[test]
fn the_manual_shows_a_real_plan() {
    let (shown, manual) = (
        plain(&human(&example(), "HEAD")),
        include_str!("../../docs/plan.md"),
    );
    assert!(
        manual.contains(&format!("```text\n{shown}```")),
        "docs/plan.md should show:\n{shown}"
    );
}

#[test]
fn json_has_each_change_with_its_fields() {
    let plan: serde_json::Value =
        serde_json::from_str(&json(&example(), "main", Some("abc"))).unwrap();
    assert_eq!(plan["format"], 1);
    assert_eq!(
        plan["totals"],
        serde_json::json!({"additions": 0, "updates": 1, "disruptions": 1, "destructions": 1, "unacknowledged": 1, "not_rendered": 0})
    );
    assert_eq!(
        plan["changes"][0]["change"],
        "arc-legacy-runners on ci: removed"
    );
    assert_eq!(plan["changes"][0]["impact"], "destruction");
    assert_eq!(
        plan["changes"][2]["fields"],
        serde_json::json!([{"name": "max runners", "before": 25, "after": 40}])
    );
}

fn pools(count: usize, edit: impl Fn(usize) -> RunnerPool) -> Vec<RunnerPool> {
    let named = |index| {
        runner_pool!(
            name = format!("pool-{index:04}"),
            set = format!("set-{}", index / 100),
            ..edit(index)
        )
    };
    (0..count).map(named).collect()
}

#[test]
fn one_change_to_many_pools_is_told_once() {
    let with = |cpu: &str| fleet![pools(50, |_| runner_pool!(cpu = cpu, ..pool("")))];
    let text = plain(&human(&plan(with("1"), with("2")), "HEAD"));
    assert!(
        text.starts_with(
            "Updates\n  ~ 50 pools on ci: requested cpu 1 → 2\n      pool-0000, pool-0001,"
        ),
        "{text}"
    );
    assert_eq!(text.lines().count(), 5, "{text}");
}

#[test]
fn markdown_fits_a_comment_and_keeps_the_worst() {
    let noted = |index: usize| {
        runner_pool!(
            runner_group = format!("g{index}{}", "é".repeat(90)),
            ..pool("")
        )
    };
    let plan = plan(fleet![pools(400, |_| pool(""))], fleet![pools(399, noted)]);
    let text = markdown(&plan, "main");
    assert!(
        text.len() < COMMENT_LIMIT && text.len() > COMMENT_LIMIT / 2,
        "{}",
        text.len()
    );
    assert!(text.contains("- `pool-0399 on ci: removed`"));
    let shown = text.lines().filter(|line| line.starts_with("- ")).count();
    assert!(text.contains(&format!(
        "**{} more do not fit in a comment.**",
        plan.changes.len() - shown
    )));
    assert!(text.contains("```rust\n#[declare]"));
}

#[test]
fn users_text_stays_text() {
    let awkward = "@acme/all #1 <b>``x`` | :tada:\r\u{1b}[2J";
    let consent = acknowledgement!(changes = ["b on ci: removed"], reason = "one\n# two");
    let after = fleet![
        runner_pool!(
            patch = patch!(pod = values!({ "spec": { "priorityClassName": awkward } })),
            ..pool("a")
        ),
        consent
    ];
    let plan = plan(fleet![pool("a"), pool("b")], after);
    let text = markdown(&plan, "`main`");
    assert!(
        text.contains(
            r"- ``` a on ci: pod priorityClassName none → @acme/all #1 <b>``x`` | :tada:\r\u{1b}[2J ```"
        ),
        "{text}"
    );
    assert!(text.contains(r"**Acknowledged:** `one\n# two`"), "{text}");
    assert!(text.contains("Compared with `` `main` ``."), "{text}");
    assert!(!human(&plan, "HEAD").contains("\u{1b}[2J"));
}

/// The text of the code span that is all of `line`, by CommonMark's rules.
#[track_caller]
fn code_span(line: &str) -> &str {
    let fence = line.len() - line.trim_start_matches('`').len();
    let inside = &line[fence..line.len() - fence];
    assert!(
        fence > 0 && line.ends_with(&line[..fence]) && !inside.ends_with('`'),
        "{line}"
    );
    assert!(
        inside.split(|c| c != '`').all(|run| run.len() != fence),
        "{line}"
    );
    if fence > 1 {
        &inside[1..inside.len() - 1]
    } else {
        inside
    }
}

#[test]
fn any_string_is_one_code_span_on_one_line() {
    let mut plan = example();
    for text in awkward_strings(2000) {
        plan.changes[2].summary = format!("{text}.");
        let comment = markdown(&plan, "main");
        let updates = comment.split_once("#### Updates\n\n- ").unwrap().1;
        let (line, rest) = updates.split_once(['\n', '\r']).unwrap();
        assert!(rest.starts_with("\n<details>"), "{text:?}");
        if text
            .chars()
            .all(|c| c.is_ascii_graphic() || c.is_alphanumeric())
            && text.len() < 400
        {
            assert_eq!(code_span(line), plan.changes[2].line());
        }
        assert!(!code_span(line).contains(char::is_control), "{text:?}");
    }
}
