//! The AST and the HIR as indented text, for `--emit ast` and `--emit hir`.

mod ast;
mod hir;

use std::fmt::Display;
use std::io::Write;

use crate::context::Context;
use crate::source::Pos;
pub use ast::item;
pub use hir::{function, objects};

/// Deeper nodes are not indented further, so that the text stays linear in the size of the tree.
const DEEPEST_INDENT: usize = 60;

/// Writes a node a line, with its children indented under it.
struct Outline<'a> {
    cx: &'a Context,
    text: &'a mut Vec<u8>,
    depth: usize,
}

impl Outline<'_> {
    /// A node with a position ends in ` !LINE`.
    fn line(&mut self, label: impl Display, pos: Pos) {
        _ = write!(self.text, "{:indent$}{label}", "", indent = 2 * self.depth.min(DEEPEST_INDENT));
        if let Some((_, line)) = self.cx.sources.line_of(pos) {
            _ = write!(self.text, " !{line}");
        }
        self.text.push(b'\n');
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
