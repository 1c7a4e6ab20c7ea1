//! What the front end makes of a file: its tokens as a table, and its syntax tree as a drawing.

use std::fmt::Write;

use svc_front::{Lexeme, TreeNode};

use crate::dot::{Graph, Node};

/// A line for each token, and one for each change of file.
pub fn token_table(tokens: &[Lexeme]) -> String {
    let mut out = String::new();
    for run in tokens.chunk_by(|a, b| a.file == b.file) {
        _ = writeln!(out, "{}:", run[0].file);
        for token in run {
            _ = writeln!(out, "  {}", token_row(token));
        }
    }
    out
}

pub(crate) fn token_row(token: &Lexeme) -> String {
    let Lexeme { class, spelling, line, column, from_macro, .. } = token;
    let origin = from_macro.as_ref().map(|name| format!("  (from {name})"));
    let place = format!("{line}:{column}");
    format!("{place:<7} {class:<11} {spelling}{}", origin.unwrap_or_default())
}

/// The tree for Graphviz, under a root that stands for the file.
pub fn tree_graph(file: &str, nodes: &[TreeNode]) -> String {
    let node = |label: &str| Node { lines: vec![label.to_owned()], shade: None };
    let mut graph = Graph { nodes: vec![node(file)], keeps_order: true, ..Graph::default() };
    let mut ancestors = vec![0];
    for TreeNode { depth, label, .. } in nodes {
        ancestors.truncate(depth + 1);
        let parent = *ancestors.last().expect("the root stays");
        graph.edges.push((parent, graph.nodes.len(), String::new()));
        ancestors.push(graph.nodes.len());
        graph.nodes.push(node(label));
    }
    graph.print(file)
}
