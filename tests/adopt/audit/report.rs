//! What an audit prints, what silences a finding, and what `--base` adds.

use serde_json::Value;

use super::{Repo, SETTINGS, URL, application};

#[test]
fn a_finding_has_its_file_and_line_in_every_format() {
    let repo = Repo::new();
    let ran = repo.audit(&[]).exits(0);
    assert_eq!(
        ran.stdout,
        "2 Applications and 0 sets: 0 errors, 0 warnings\n"
    );
    repo.write("apps/my db.yaml", &application("db", "nowhere"));
    assert_eq!(repo.found(&[]), ["missing-source-file apps/my db.yaml:10"]);
    (repo.audit(&[]).exits(1).says("--> apps/my db.yaml:10"))
        .says("argosmith explain missing-source-file");
    (repo.audit(&["--format", "github"]).exits(1))
        .says("::error file=apps/my db.yaml,line=10,title=missing-source-file::");
    let sarif: Value = serde_json::from_str(&repo.audit(&["--format", "sarif"]).stdout).unwrap();
    let run = &sarif["runs"][0];
    let place = &run["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "apps/my%20db.yaml");
    assert_eq!(place["region"]["startLine"], 10);
    assert_eq!(
        run["tool"]["driver"]["rules"][0]["id"],
        "missing-source-file"
    );
}

#[test]
fn only_a_comment_with_the_rule_and_a_reason_silences() {
    let (repo, text) = (Repo::new(), application("db", "nowhere"));
    let url = ["--repo", URL];
    for (comment, left) in [
        ("# argosmith: allow missing-source-file: CI adds it", 0),
        ("# argosmith: allow missing-source-file:", 1),
        ("# argosmith: allow no-manifests: CI adds it", 1),
    ] {
        let beside = text.replace("nowhere", &format!("nowhere {comment}"));
        let above = text.replace("    path", &format!("    {comment}\n    # more\n    path"));
        for text in [beside, above.replace('\n', "\r\n")] {
            let report = repo.write("apps/db.yaml", &text).json(&url);
            assert_eq!(report["findings"].as_array().unwrap().len(), left, "{text}");
            assert_eq!(report["silenced"], 1 - left);
        }
    }
}

#[test]
fn against_a_base_only_new_findings_are_reported_and_the_plan_is_added() {
    let repo = Repo::new();
    repo.write("apps/db.yaml", &application("db", "nowhere"))
        .write("lone.yaml", &application("lone", "lone"))
        .write("lone/settings.yaml", &SETTINGS.replace("settings", "lone"))
        .commit();
    let base = ["--base", "main", "--repo", URL];
    repo.write(
        "apps/db.yaml",
        &format!("# moved\n{}", application("db", "nowhere")),
    );
    repo.audit(&base)
        .exits(0)
        .says("no changes")
        .says("1 in the base too");
    repo.write("apps/web.yaml", "")
        .write("lone.yaml", "")
        .write("apps/new.yaml", &application("new", "nowhere"));
    assert_eq!(repo.found(&base), ["missing-source-file apps/new.yaml:10"]);
    let totals = &repo.json(&base)["plan"]["totals"];
    assert_eq!([&totals["additions"], &totals["destructions"]], [1, 2]);
    assert!(!repo.audit(&base).stdout.contains("#[declare]"));
    repo.audit(&["--base", "mian"])
        .exits(2)
        .says("no commit `mian`");
}

#[test]
fn a_folder_with_nothing_to_audit_is_not_called_clean() {
    let empty = Repo(tempfile::tempdir().unwrap());
    empty.audit(&[]).exits(2).says("holds no Application");
}
