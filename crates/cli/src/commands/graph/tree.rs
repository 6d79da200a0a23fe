//! A graph for the terminal.

use anstyle::Style;
use argosmith_tree::state::UnseenSet;

use super::{Kind, Node};
use crate::style::{STRONG, note, printable};

const DIM: Style = Style::new().dimmed();

pub(super) fn draw(roots: &[Node], unseen: &[UnseenSet]) -> String {
    let tree = |root| {
        let mut text = String::new();
        branch(root, "", "", &mut text);
        text
    };
    let mut text = roots.iter().map(tree).collect::<Vec<_>>().join("\n");
    if !unseen.is_empty() {
        text.push('\n');
        text.extend(unseen.iter().map(|set| note(&set.note())));
    }
    if has_folds(roots) {
        text += "\nUnfold with --cluster NAME, --app NAME or --all.\n";
    }
    text
}

fn branch(node: &Node, own_indent: &str, indent: &str, text: &mut String) {
    let wave = node
        .wave
        .map(|wave| format!("{DIM}wave {wave}{DIM:#} "))
        .unwrap_or_default();
    let kind = match node.kind {
        _ if node.folded => "… ",
        Kind::Root => "",
        Kind::Cluster => "cluster ",
        Kind::Set => "set ",
        Kind::App => "app ",
        Kind::Pool => "pool ",
    };
    *text += &format!(
        "{own_indent}{wave}{kind}{STRONG}{}{STRONG:#}",
        printable(&node.name)
    );
    let caption = node.caption().join(" · ");
    if !caption.is_empty() {
        *text += &format!("  {DIM}{}{DIM:#}", printable(&caption));
    }
    text.push('\n');
    for (at, child) in node.children.iter().enumerate() {
        let (own, below) = if at + 1 == node.children.len() {
            ("└─ ", "   ")
        } else {
            ("├─ ", "│  ")
        };
        branch(
            child,
            &format!("{indent}{own}"),
            &format!("{indent}{below}"),
            text,
        );
    }
}

fn has_folds(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| {
        node.folded
            || node.kind == Kind::Cluster && node.children.is_empty()
            || has_folds(&node.children)
    })
}
