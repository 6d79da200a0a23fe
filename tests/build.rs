//! Turns the two examples in each rule's docs into a test.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // These tests run the rules themselves, so the macros must let bad values through.
    println!(
        "cargo::rustc-env=ARGOSMITH_RUNS_RULES={}",
        env!("CARGO_PKG_NAME")
    );
    let tests: String = argosmith_rules::rules()
        .filter_map(|rule| test(rule.name, &rule.docs()))
        .collect();
    fs::write(
        Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("examples.rs"),
        tests,
    )
}

fn test(rule: &str, docs: &str) -> Option<String> {
    let (bad, good) = docs
        .split_once("\n# Example\n")?
        .1
        .split_once("\n# Fix\n")?;
    let (bad, good, name) = (case(bad)?, case(good)?, rule.replace('-', "_"));
    Some(format!(
        "#[test]\nfn {name}() {{\n    fires({rule:?}, {bad});\n    {good}.clean();\n}}\n"
    ))
}

/// The expression for one section's fleet; `None` if it has no plain `rust` block.
fn case(section: &str) -> Option<String> {
    let (mut declarations, mut files) = (None, String::new());
    for (tag, text) in section
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
    {
        match tag.split_once(' ') {
            Some((_, path)) => files += &format!(".file({path:?}, {text:?})"),
            None if tag == "rust" => declarations = Some(text),
            None => {}
        }
    }
    Some(format!("fleet![\n{}]{files}", declarations?))
}
