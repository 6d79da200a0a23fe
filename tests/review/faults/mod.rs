//! Holds docs/known-faults.md to the product.

mod impossible;
mod refused;

use std::fs;
use std::path::Path;

use argosmith_cli::tree::compare::VERDICTS;
use argosmith_tests::repository;

fn sources(folder: &Path) -> String {
    let text = |entry: std::io::Result<fs::DirEntry>| match entry.unwrap().path() {
        path if path.is_dir() => sources(&path),
        path if path.extension().is_some_and(|extension| extension == "rs") => {
            fs::read_to_string(path).unwrap()
        }
        _ => String::new(),
    };
    folder.read_dir().unwrap().map(text).collect()
}

fn quoted(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

#[test]
fn every_rule_verdict_and_test_that_the_page_names_exists() {
    let page = include_str!("../../../docs/known-faults.md");
    let tests = sources(&repository().join("tests/review"));
    let mut counts = [
        ("Impossible", 0),
        ("Rule", 0),
        ("Verdict", 0),
        ("Out of reach", 0),
    ];
    for row in page.lines().filter(|line| line.starts_with("| ")) {
        let [fault, answer, test] = row
            .trim_matches(['|', ' '])
            .split(" | ")
            .collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        if fault == "Fault" || answer.parse::<usize>().is_ok() || fault == "Answer" {
            continue;
        }
        let (kind, count) = counts
            .iter_mut()
            .find(|(kind, _)| answer.starts_with(kind))
            .expect(row);
        *count += 1;
        let exists = |name: &&str| match *kind {
            "Rule" => argosmith_rules::rule(name).is_some(),
            _ => VERDICTS.iter().any(|verdict| verdict.name == *name),
        };
        if ["Rule", "Verdict"].contains(kind) {
            assert!(
                !quoted(answer).is_empty() && quoted(answer).iter().all(exists),
                "{row}"
            );
        }
        // A rule's own example is a test by itself.
        let needs_none =
            (*kind, test) == ("Rule", "its example") || (*kind, test) == ("Out of reach", "none");
        assert!(needs_none || !quoted(test).is_empty(), "{row}");
        for name in quoted(test) {
            assert!(tests.contains(&format!("#[test]\nfn {name}()")), "{row}");
        }
    }
    for (kind, count) in counts {
        assert!(
            page.contains(&format!("| {kind} | {count} |")),
            "{kind} is {count}"
        );
    }
}

#[test]
fn every_verdict_is_in_a_test() {
    let tests = sources(&repository().join("tests/review"));
    for verdict in VERDICTS {
        let name = verdict.name;
        assert!(
            tests.contains(&format!("\"{name}\"")) || tests.contains(&format!("\"{name}: ")),
            "{name}"
        );
    }
}
