//! A graph as a Mermaid flowchart. It sets no colours, so that it follows the reader's theme.

use argosmith_tree::state::UnseenSet;

use super::{Kind, Node};
use crate::style::{count, printable};

pub(super) fn draw(roots: &[Node], unseen: &[UnseenSet]) -> String {
    let mut chart = Chart::default();
    roots.iter().for_each(|root| chart.node(root, None, "  "));
    if !unseen.is_empty() {
        let sets = match unseen {
            [one] => format!("set {}", one.name),
            many => count(many.len(), "set"),
        };
        chart.nodes += &format!(
            "  unseen>\"Cannot see the Applications of {}\"]\n",
            escape(&sets)
        );
    }
    format!("flowchart LR\n{}{}", chart.nodes, chart.edges)
}

#[derive(Default)]
struct Chart {
    nodes: String,
    edges: String,
    count: usize,
}

impl Chart {
    fn node(&mut self, node: &Node, parent: Option<usize>, indent: &str) {
        // Ids are numbers, since a name such as `end` is a keyword.
        self.count += 1;
        let (id, name) = (self.count, escape(&node.name));
        let caption: Vec<String> = node.caption().iter().map(|fact| escape(fact)).collect();
        if node.kind == Kind::Cluster && !node.children.is_empty() {
            let title = [vec![format!("cluster <b>{name}</b>")], caption]
                .concat()
                .join(" · ");
            self.nodes += &format!("{indent}subgraph n{id}[\"{title}\"]\n");
            node.children
                .iter()
                .for_each(|child| self.node(child, parent, &format!("{indent}  ")));
            self.nodes += &format!("{indent}end\n");
            return;
        }

        let label = [vec![format!("<b>{name}</b>")], caption]
            .concat()
            .join("<br>");
        let (open, close) = match node.kind {
            Kind::Root => ("{{", "}}"),
            Kind::Set => ("[[", "]]"),
            Kind::Pool => ("([", "])"),
            Kind::App | Kind::Cluster => ("[", "]"),
        };
        self.nodes += &format!("{indent}n{id}{open}\"{label}\"{close}\n");
        if let Some(parent) = parent {
            let arrow = if node.folded { "-.->" } else { "-->" };
            let wave = node
                .wave
                .map(|wave| format!("|\"wave {wave}\"|"))
                .unwrap_or_default();
            self.edges += &format!("  n{parent} {arrow}{wave} n{id}\n");
        }
        node.children
            .iter()
            .for_each(|child| self.node(child, Some(id), indent));
    }
}

/// Mermaid reads HTML, Markdown and its own syntax in a label, but not in an entity.
fn escape(text: &str) -> String {
    let escaped = |c: char| match c.is_alphanumeric() || " -.,/".contains(c) {
        true => c.to_string(),
        false => format!("#{};", u32::from(c)),
    };
    printable(text).chars().map(escaped).collect()
}
