//! Basic blocks, and the edges between them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Loc, Operand, Quad, Temp, Test, index};

index! {
    /// A basic block of one function.
    Block,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockData {
    /// The block's phis: each edge that comes here assigns them, all at once, from its arguments.
    /// Those of the entry block, to which no edge leads, are the function's parameters.
    pub params: Vec<Temp>,
    pub quads: Vec<Quad>,
    pub exit: Exit,
    pub exit_loc: Loc,
    /// Its label in the text form, which need not be unique.
    pub name: Option<Arc<str>>,
}

/// A way from one block to another. Edges of one exit that lead to the same block have the same
/// arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: Block,
    /// One for each parameter of `to`.
    pub args: Vec<Operand>,
}

impl From<Block> for Edge {
    fn from(to: Block) -> Edge {
        Edge { to, args: Vec::new() }
    }
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Exit {
    Jump(Edge),
    /// Takes `edges[0]` if the test holds. `expected` is the outcome that the programmer called
    /// likely.
    Branch {
        test: Test,
        edges: [Edge; 2],
        expected: Option<bool>,
    },
    Switch(Switch),
    /// An aggregate is returned by its address, and the target copies it.
    Return(Option<Operand>),
    /// Control never gets here. The VM traps if it does.
    #[default]
    Unreachable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    /// An `i32` or `i64`.
    pub value: Operand,
    /// In ascending order, and disjoint.
    pub cases: Vec<Case>,
    /// The first is the default.
    pub edges: Vec<Edge>,
}

/// The values `low..=high`, read as signed numbers, take the edge with this position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: i64,
    pub high: i64,
    pub edge: u32,
}

impl Switch {
    /// The position of the edge that `value` takes.
    pub fn edge_for(&self, value: i64) -> usize {
        let candidate = self.cases.get(self.cases.partition_point(|case| case.high < value));
        candidate.filter(|case| case.low <= value).map_or(0, |case| case.edge as usize)
    }

    /// The same switch with one edge for each block, no case that takes the default, and
    /// neighbouring cases joined.
    pub fn tidied(&self) -> Switch {
        let mut tidied =
            Switch { value: self.value, cases: Vec::new(), edges: vec![self.edges[0].clone()] };
        let mut positions = FxHashMap::from_iter([(self.edges[0].to, 0)]);
        for case in &self.cases {
            let old = &self.edges[case.edge as usize];
            let edge = *positions.entry(old.to).or_insert_with(|| {
                tidied.edges.push(old.clone());
                tidied.edges.len() as u32 - 1
            });
            match tidied.cases.last_mut() {
                _ if edge == 0 => {}
                Some(last) if last.edge == edge && last.high + 1 == case.low => {
                    last.high = case.high;
                }
                _ => tidied.cases.push(Case { edge, ..*case }),
            }
        }
        tidied
    }
}

impl Exit {
    pub fn jump(to: Block) -> Exit {
        Exit::Jump(to.into())
    }

    pub fn branch(test: Test, then: Block, otherwise: Block) -> Exit {
        Exit::Branch { test, edges: [then.into(), otherwise.into()], expected: None }
    }

    #[inline]
    pub fn edges(&self) -> &[Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_ref(edge),
            Exit::Branch { edges, .. } => edges,
            Exit::Switch(switch) => &switch.edges,
            Exit::Return(_) | Exit::Unreachable => &[],
        }
    }

    #[inline]
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_mut(edge),
            Exit::Branch { edges, .. } => edges,
            Exit::Switch(switch) => &mut switch.edges,
            Exit::Return(_) | Exit::Unreachable => &mut [],
        }
    }

    /// Where each edge leads; a block may come up more than once.
    pub fn successors(&self) -> impl Iterator<Item = Block> {
        self.edges().iter().map(|edge| edge.to)
    }

    /// Visits what the exit tests or returns, but not its edges' arguments.
    #[inline]
    pub fn for_each_own_operand(&self, mut visit: impl FnMut(Operand)) {
        match self {
            Exit::Branch { test, .. } => {
                visit(test.left);
                visit(test.right);
            }
            Exit::Switch(Switch { value, .. }) | Exit::Return(Some(value)) => visit(*value),
            Exit::Jump(_) | Exit::Return(None) | Exit::Unreachable => {}
        }
    }

    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        self.for_each_own_operand(&mut visit);
        for edge in self.edges() {
            for &arg in &edge.args {
                visit(arg);
            }
        }
    }

    #[inline]
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Exit::Branch { test, .. } => {
                visit(&mut test.left);
                visit(&mut test.right);
            }
            Exit::Switch(Switch { value, .. }) | Exit::Return(Some(value)) => visit(value),
            Exit::Jump(_) | Exit::Return(None) | Exit::Unreachable => {}
        }
        for edge in self.edges_mut() {
            for arg in &mut edge.args {
                visit(arg);
            }
        }
    }
}

impl BlockData {
    #[inline]
    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        for quad in &self.quads {
            quad.op.for_each_operand(&mut visit);
        }
        self.exit.for_each_operand(visit);
    }

    #[inline]
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        for quad in &mut self.quads {
            quad.op.for_each_operand_mut(&mut visit);
        }
        self.exit.for_each_operand_mut(visit);
    }

    /// The temporaries assigned here, parameters first.
    pub fn definitions(&self) -> impl Iterator<Item = Temp> {
        self.params.iter().copied().chain(self.quads.iter().filter_map(|quad| quad.dest))
    }

    /// Whether getting here is impossible, as with the default of a computed `goto`.
    pub fn is_impossible(&self) -> bool {
        self.quads.is_empty() && matches!(self.exit, Exit::Unreachable)
    }
}
