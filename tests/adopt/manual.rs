//! What the README and the manual show is what the product does.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use argosmith_tests::{Workspace, repository};

fn page(path: &str) -> String {
    let text = fs::read_to_string(repository().join(path)).unwrap();
    text.replace("\r\n", "\n")
}

/// What is outside a page's code blocks.
fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// The anchor that GitHub gives each heading.
fn anchors(page: &Path) -> HashSet<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let is_dropped = |c: char| !c.is_alphanumeric() && !"-_ ".contains(c);
        title.replace(is_dropped, "").replace(' ', "-")
    };
    let prose = prose(&fs::read_to_string(page).unwrap());
    let headings = prose.lines().filter(|line| line.starts_with('#'));
    headings.map(anchor).collect()
}

#[test]
fn each_link_to_a_section_finds_its_heading() {
    let docs = repository().join("docs").read_dir().unwrap();
    let pages = docs.map(|entry| entry.unwrap().path());
    let mut broken = Vec::new();
    for page in pages.chain([repository().join("README.md")]) {
        let prose = prose(&fs::read_to_string(&page).unwrap());
        let targets = prose.split("](").skip(1);
        let targets: HashSet<_> = targets
            .filter_map(|rest| rest.split(')').next()?.split_once('#'))
            .filter(|(file, _)| !file.contains("://"))
            .collect();
        for (file, anchor) in targets {
            let target = match file {
                "" => page.clone(),
                file => page.with_file_name(file),
            };
            if !target.exists() || !anchors(&target).contains(anchor) {
                broken.push(format!("{}: {file}#{anchor}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_graphs_are_those_of_the_reference_fleet() {
    let workspace = Workspace::new("manual-graphs");
    for (path, format, language) in [
        ("README.md", "mermaid", "mermaid"),
        ("docs/inspecting.md", "tree", "text"),
    ] {
        let drawn = workspace.run(&["graph", "--format", format]).exits(0);
        let block = format!("```{language}\n{}```", drawn.stdout);
        assert!(page(path).contains(&block), "{path} should show\n{block}");
    }
}

#[test]
fn the_readmes_pool_is_the_reference_fleets() {
    let readme = page("README.md");
    let (_, rest) = readme.split_once("```rust\n").unwrap();
    let (pool, _) = rest.split_once("```").unwrap();
    assert!(page("config/src/pools.rs").contains(pool), "{pool}");
}
