//! The tokens, the AST and the HIR in a form to look at, for `--emit`.

mod ast;
mod hir;
mod tokens;

use std::fmt::Display;
use std::io::Write;

use crate::context::Context;
use crate::source::Pos;
pub use ast::item;
pub use hir::{function, objects};
pub use tokens::{Lexeme, lexemes};

/// Deeper nodes are not indented further, so that the text stays linear in the size of the tree.
const DEEPEST_INDENT: usize = 60;

/// One node of a tree that is listed with each node before its children.
#[derive(Clone, Debug)]
pub struct TreeNode {
    /// A root has 0. A node's parent is the last one before it that is less deep.
    pub depth: usize,
    pub label: String,
    pub line: Option<u32>,
}

/// Writes a node a line, with its children indented under it. A node with a position ends in
/// ` !LINE`.
pub fn write_tree(nodes: impl IntoIterator<Item = TreeNode>, text: &mut Vec<u8>) {
    for TreeNode { depth, label, line } in nodes {
        _ = write!(text, "{:indent$}{label}", "", indent = 2 * depth.min(DEEPEST_INDENT));
        if let Some(line) = line {
            _ = write!(text, " !{line}");
        }
        text.push(b'\n');
    }
}

/// Collects the nodes of a tree.
struct Outline<'a> {
    cx: &'a Context,
    nodes: &'a mut Vec<TreeNode>,
    depth: usize,
}

impl Outline<'_> {
    fn line(&mut self, label: impl Display, pos: Pos) {
        let line = self.cx.sources.line_of(pos).map(|(_, line)| line);
        self.nodes.push(TreeNode { depth: self.depth, label: label.to_string(), line });
    }
}

trait Printer<'a>: Sized {
    fn outline(&mut self) -> &mut Outline<'a>;

    fn leaf(&mut self, label: impl Display) {
        self.outline().line(label, Pos::NONE);
    }

    fn node_at(&mut self, label: impl Display, pos: Pos, children: impl FnOnce(&mut Self)) {
        self.outline().line(label, pos);
        self.outline().depth += 1;
        children(self);
        self.outline().depth -= 1;
    }

    fn node(&mut self, label: impl Display, children: impl FnOnce(&mut Self)) {
        self.node_at(label, Pos::NONE, children);
    }
}
