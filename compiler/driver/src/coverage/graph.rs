//! Adds the counters to a function, and gives the graph that they count the arcs of.

use svc_ir::{
    Access, BinOp, BlockData, Builder, Exit, Func, Loc, Mode, Op, Operand, Quad, Scope, Sym, Ty,
    Width,
};

/// The node after the entry's.
const EXIT: u32 = 1;

/// A stretch of a block that ends at a call or at the block's end, since a call may never return.
#[derive(Default)]
pub struct Node {
    pub lines: Vec<Loc>,
    /// Where the arcs with counters lead, in the order of those.
    pub successors: Vec<u32>,
    pub ends_in_call: bool,
}

impl Node {
    fn add_line(&mut self, loc: Loc) {
        if loc.line != 0 && self.lines.last().is_none_or(|last| last.line != loc.line) {
            self.lines.push(loc);
        }
    }
}

pub struct Counter {
    pub counters: Sym,
    pub count: u32,
    /// Whether the code really counts, as it need not for the notes alone.
    pub is_live: bool,
}

impl Counter {
    /// `line` is that of the function's name.
    pub fn instrument(&mut self, func: &mut Func, line: u32) -> Vec<Node> {
        let is_call = |quad: &Quad| matches!(quad.op, Op::Call(_));
        let mut first_nodes = func.blocks.table(0);
        let mut next = EXIT + 1;
        for (block, data) in func.blocks.iter() {
            first_nodes[block] = next;
            next += 1 + data.quads.iter().filter(|quad| is_call(quad)).count() as u32;
        }
        let mut nodes =
            vec![Node { successors: vec![EXIT + 1], ..Node::default() }, Node::default()];
        for block in first_nodes.indices() {
            let (mut node, mut quads) = (Node::default(), Vec::new());
            if block == Func::ENTRY {
                node.add_line(Loc { scope: Scope(0), line });
                self.count_into(func, &mut quads);
            }
            for quad in std::mem::take(&mut func.blocks[block].quads) {
                node.add_line(quad.loc);
                node.ends_in_call = is_call(&quad);
                quads.push(quad);
                if node.ends_in_call {
                    node.successors.push(nodes.len() as u32 + 1);
                    nodes.push(std::mem::take(&mut node));
                    self.count_into(func, &mut quads);
                }
            }
            let mut exit = std::mem::take(&mut func.blocks[block].exit);
            // A jump keeps the line of whatever came last, which may not have run.
            if !matches!(exit, Exit::Jump(_) | Exit::Unreachable) {
                node.add_line(func.blocks[block].exit_loc);
            }
            if exit.successors().next().is_none() {
                node.successors.push(EXIT);
                self.count_into(func, &mut quads);
            }
            for edge in exit.edges_mut() {
                node.successors.push(first_nodes[edge.to]);
                let mut quads = Vec::new();
                self.count_into(func, &mut quads);
                edge.to = func.blocks.push(BlockData {
                    quads,
                    exit: Exit::jump(edge.to),
                    ..BlockData::default()
                });
            }
            (func.blocks[block].quads, func.blocks[block].exit) = (quads, exit);
            nodes.push(node);
        }
        nodes
    }

    fn count_into(&mut self, func: &mut Func, quads: &mut Vec<Quad>) {
        let access = Access {
            base: self.counters.into(),
            offset: 8 * self.count as i32,
            width: Width::I64,
            mode: Mode::Plain,
            kind: None,
        };
        self.count += 1;
        if self.is_live {
            let mut builder = Builder { temps: &mut func.temps, quads, loc: Loc::default() };
            let old = builder.value(Ty::I64, Op::Load(access));
            let new = builder.binary(old, BinOp::Add, Operand::I64(1));
            builder.push(None, Op::Store(access, new));
        }
    }
}
