//! The docs stay true.

use std::fs;

use argosmith_tests::repository;

#[test]
fn generated_pages_are_current() {
    for (name, text) in argosmith_cli::manual::pages() {
        let committed = fs::read_to_string(repository().join("docs").join(name)).unwrap();
        assert!(
            committed == text,
            "docs/{name} is out of date: run `cargo xtask docs`"
        );
    }
}

#[test]
fn links_lead_somewhere_and_the_readme_lists_every_page() {
    let readme = repository().join("README.md");
    let pages: Vec<_> = repository()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    for page in pages
        .iter()
        .chain([&readme])
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
    {
        let text = fs::read_to_string(page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        let targets = prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(
                page.with_file_name(target).exists(),
                "{} links to {target}",
                page.display()
            );
        }
        let link = format!("(docs/{})", page.file_name().unwrap().display());
        assert!(
            *page == readme || fs::read_to_string(&readme).unwrap().contains(&link),
            "README.md lacks {link}"
        );
    }
}
