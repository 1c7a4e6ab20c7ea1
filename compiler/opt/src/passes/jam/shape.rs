//! Finds the nests that can be jammed, and what differs between their outer trips.

use rustc_hash::FxHashSet;
use svc_ir::flow::Loop;
use svc_ir::{Block, Exit, Func, Mode, Op, Operand, Quad, Temp};

use crate::analysis::nest::Nest;
use crate::edit::arguments;

const MOST_QUADS: usize = 48;

/// An outer loop around one block that loops by itself.
#[derive(Clone, Copy)]
pub struct SimpleNest {
    pub head: Block,
    /// The inner loop's preheader. It is the head too, unless that may skip the inner loop.
    pub entry: Block,
    pub inner: Block,
    pub tail: Block,
}

/// Whether the block loops by itself, and hands a floating-point value from trip to trip.
pub fn carries_float(func: &Func, block: Block) -> bool {
    let data = &func.blocks[block];
    data.exit.successors().any(|to| to == block)
        && data.params.iter().any(|&param| func.temps[param].is_float())
}

impl SimpleNest {
    pub fn around(func: &Func, nest: &Nest, this: Loop) -> Option<SimpleNest> {
        let targets = |block: Block| match &func.blocks[block].exit {
            Exit::Branch { edges: [one, other], .. } if one.to != other.to => {
                Some([one.to, other.to])
            }
            _ => None,
        };
        let (inner, entry) = (nest.loops.all[this].header, nest.preheader(this));
        let tail = targets(inner)?.into_iter().find(|&to| to != inner)?;
        let head = match *nest.cfg.predecessors(entry) {
            [head] if targets(head)?.contains(&tail) && func.blocks[entry].params.is_empty() => {
                head
            }
            _ => entry,
        };
        let found = SimpleNest { head, entry, inner, tail };

        let is_closed = targets(tail)?.contains(&head)
            && nest.cfg.predecessors(inner).len() == 2
            && nest.cfg.predecessors(tail).iter().all(|from| [head, inner].contains(from));
        let size: usize = found
            .advanced_blocks()
            .chain([tail])
            .map(|block| func.blocks[block].definitions().count())
            .sum();
        (carries_float(func, inner) && is_closed && size <= MOST_QUADS && found.is_plain(func))
            .then_some(found)
    }

    /// The blocks before the inner loop.
    pub fn leading_blocks(self) -> impl Iterator<Item = Block> {
        let entry = (self.entry != self.head).then_some(self.entry);
        [self.head].into_iter().chain(entry)
    }

    /// The blocks that the second trip runs ahead of the first one's tail.
    pub fn advanced_blocks(self) -> impl Iterator<Item = Block> {
        self.leading_blocks().chain([self.inner])
    }

    fn advanced(self, func: &Func) -> impl Iterator<Item = &Quad> {
        self.advanced_blocks().flat_map(|block| &func.blocks[block].quads)
    }

    /// Whether its only effects are ordinary stores in the tail.
    fn is_plain(self, func: &Func) -> bool {
        let suits_tail = |quad: &Quad| match &quad.op {
            Op::Store(access, _) => access.mode == Mode::Plain,
            op => !op.has_effect(),
        };
        let can_advance = |quad: &Quad| match &quad.op {
            Op::Load(access) => access.mode == Mode::Plain,
            op => op.is_pure(),
        };
        func.blocks[self.tail].quads.iter().all(suits_tail) && self.advanced(func).all(can_advance)
    }

    /// The temporaries before the tail that may differ from one outer trip to the next.
    pub fn varying(self, func: &Func) -> FxHashSet<Temp> {
        let mut varying: FxHashSet<Temp> = func.blocks[self.head].params.iter().copied().collect();
        loop {
            let known = varying.len();
            for from in [self.entry, self.inner] {
                let phis = &func.blocks[self.inner].params;
                for (&phi, &argument) in phis.iter().zip(arguments(func, from, self.inner)) {
                    if is_among(argument, &varying) {
                        varying.insert(phi);
                    }
                }
            }
            for quad in self.advanced(func) {
                if reads_any(quad, &varying) {
                    varying.extend(quad.dest);
                }
            }
            if varying.len() == known {
                return varying;
            }
        }
    }

    /// Gives the quads of the tail that need nothing of any trip's inner loop, and the temporaries that do.
    pub fn early_and_late(self, func: &Func) -> (Vec<Quad>, FxHashSet<Temp>) {
        let (inner, tail) = (&func.blocks[self.inner], &func.blocks[self.tail]);
        let mut late: FxHashSet<Temp> =
            inner.definitions().chain(tail.params.iter().copied()).collect();
        loop {
            let (known, mut early) = (late.len(), Vec::new());
            for quad in &tail.quads {
                if quad.op.is_pure() && !reads_any(quad, &late) {
                    early.push(quad.clone());
                } else {
                    late.extend(quad.dest);
                }
            }
            let params = &func.blocks[self.head].params;
            for (&param, &next) in params.iter().zip(arguments(func, self.tail, self.head)) {
                if is_among(next, &late) {
                    late.insert(param);
                }
            }
            if late.len() == known {
                return (early, late);
            }
        }
    }
}

pub fn is_among(operand: Operand, temps: &FxHashSet<Temp>) -> bool {
    operand.as_temp().is_some_and(|temp| temps.contains(&temp))
}

fn reads_any(quad: &Quad, temps: &FxHashSet<Temp>) -> bool {
    let mut found = false;
    quad.op.for_each_operand(|operand| found |= is_among(operand, temps));
    found
}
