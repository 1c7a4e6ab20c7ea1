//! Graphs in the language of Graphviz.

use std::fmt::Write;

#[derive(Default)]
pub(crate) struct Graph {
    pub is_undirected: bool,
    /// Whether a node's edges are drawn from left to right, as a tree's children must be.
    pub keeps_order: bool,
    pub nodes: Vec<Node>,
    /// Positions in `nodes`, and a label.
    pub edges: Vec<(usize, usize, String)>,
}

pub(crate) struct Node {
    pub lines: Vec<String>,
    /// Nodes with one number get one colour.
    pub shade: Option<usize>,
}

impl Graph {
    pub fn print(&self, name: &str) -> String {
        let (kind, arrow) = if self.is_undirected { ("graph", "--") } else { ("digraph", "->") };
        let name = escape(name);
        let mut out = format!(
            "{kind} \"{name}\" {{\n    label=\"{name}\";\n    node [shape=box, fontname=monospace];\n"
        );
        if self.keeps_order {
            out += "    ordering=out;\n";
        }
        for (number, node) in self.nodes.iter().enumerate() {
            let label: String = node.lines.iter().map(|line| escape(line) + "\\l").collect();
            // Steps of the golden ratio keep any number of hues apart.
            let fill = node.shade.map(|shade| {
                format!(", style=filled, fillcolor=\"{:.3} 0.3 1\"", (shade as f32 * 0.618).fract())
            });
            _ = writeln!(out, "    n{number} [label=\"{label}\"{}];", fill.unwrap_or_default());
        }
        for (from, to, label) in &self.edges {
            let label = if label.is_empty() {
                String::new()
            } else {
                format!(" [label=\"{}\"]", escape(label))
            };
            _ = writeln!(out, "    n{from} {arrow} n{to}{label};");
        }
        out + "}\n"
    }
}

/// Graphviz reads backslash escapes and character entities in a quoted string.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
        .replace(char::is_control, " ")
}
