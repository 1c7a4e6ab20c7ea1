//! A function's loops, each with a preheader: a block that only jumps to the header, and is the
//! only way in.

use svc_ir::flow::{self, Cfg, Dominators, Loop, Loops};
use svc_ir::{Block, Exit, Func, Operand, Table};

use super::definitions::Definitions;
use crate::edit::{edges_to, new_block_before, redirect};

pub struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl Nest {
    pub fn new(func: &Func) -> Nest {
        Nest::of_graph(Cfg::new(func))
    }

    fn of_graph(cfg: Cfg) -> Nest {
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Nest { cfg, dominators, loops }
    }

    /// Adds the preheaders that are missing. Gives `None` if the function has no cycle.
    pub fn with_preheaders(func: &mut Func) -> Option<Nest> {
        // Most functions are seen to have none without a graph: no edge leads to an earlier block.
        if !func.blocks.iter().any(|(block, data)| data.exit.successors().any(|to| to <= block)) {
            return None;
        }
        let cfg = Cfg::new(func);
        if !cfg.order().iter().any(|&block| heads_cycle(&cfg, block)) {
            return None;
        }
        let nest = Nest::of_graph(cfg);
        for (this, data) in nest.loops.all.iter() {
            let entries: Vec<Block> = nest.entries(this).collect();
            if !matches!(entries[..], [only] if matches!(func.blocks[only].exit, Exit::Jump(_))) {
                add_preheader(func, data.header, &entries);
            }
        }
        Some(if func.blocks.len() == nest.cfg.block_count() { nest } else { Nest::new(func) })
    }

    fn entries(&self, this: Loop) -> impl Iterator<Item = Block> {
        let predecessors = self.cfg.predecessors(self.loops.all[this].header).iter().copied();
        predecessors.filter(move |&from| !self.loops.contains(this, from))
    }

    pub fn preheader(&self, this: Loop) -> Block {
        self.entries(this).next().expect("a loop can be reached")
    }

    /// Whether no block of the loop assigns the value, as far as `definitions` has seen.
    pub fn is_outside(&self, this: Loop, definitions: &Definitions, value: Operand) -> bool {
        definitions.block(value).is_none_or(|home| !self.loops.contains(this, home))
    }

    /// Whether an edge from `block` leaves the loop.
    pub fn exits_from(&self, this: Loop, block: Block) -> bool {
        self.cfg.successors(block).iter().any(|&to| !self.loops.contains(this, to))
    }

    pub fn frequencies(&self, func: &Func) -> Table<Block, f32> {
        flow::frequencies(
            func,
            &self.cfg,
            &self.loops,
            &flow::edge_probabilities(func, &self.cfg, &self.loops),
        )
    }
}

fn add_preheader(func: &mut Func, header: Block, entries: &[Block]) {
    let preheader = new_block_before(func, header);
    if let [only] = *entries {
        // One way in needs no phis, and the loop's first values stay in plain sight.
        func.blocks[preheader].params.clear();
        let mut args = Vec::new();
        for edge in edges_to(func, only, header) {
            args = std::mem::take(&mut edge.args);
        }
        func.blocks[preheader].exit.edges_mut()[0].args = args;
    }
    for &from in entries {
        redirect(func, from, header, preheader);
    }
}

/// Whether an edge comes back to `block`: it heads a loop, or a cycle with several entries.
pub fn heads_cycle(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&from| cfg.position(from) >= cfg.position(block))
}
