//! Which temporaries are live where blocks begin and end. The function need not be in SSA form.

use std::ops::Deref;

use smallvec::SmallVec;

use super::Cfg;
use crate::{Block, Func, Operand, Table, Temp};

/// Each list is in ascending order. A block's parameters are assigned inside it, and an edge's
/// arguments are read in the block that it leaves.
pub struct Liveness {
    pub live_in: Table<Block, Vec<Temp>>,
    pub live_out: Table<Block, Vec<Temp>>,
}

/// Where one temporary is assigned, and which blocks read it before they assign it.
#[derive(Default)]
pub(crate) struct Mentions {
    pub(crate) assigned: SmallVec<[Block; 4]>,
    pub(crate) read_first: SmallVec<[Block; 4]>,
}

impl Mentions {
    pub(crate) fn count(&self) -> usize {
        self.assigned.len() + self.read_first.len()
    }
}

impl Liveness {
    /// Walks back from each use, so the cost is that of the result.
    pub fn new(func: &Func, cfg: &Cfg) -> Liveness {
        let mut live = Liveness {
            live_in: func.blocks.table(Vec::new()),
            live_out: func.blocks.table(Vec::new()),
        };
        let mut assigns = func.blocks.table(None);
        for (temp, mentions) in mentions(func, |_| true).iter() {
            for &block in &mentions.assigned {
                assigns[block] = Some(temp);
            }
            let mut pending = mentions.read_first.clone();
            while let Some(block) = pending.pop() {
                if !add(&mut live.live_in[block], temp) {
                    continue;
                }
                for &from in cfg.predecessors(block) {
                    if add(&mut live.live_out[from], temp) && assigns[from] != Some(temp) {
                        pending.push(from);
                    }
                }
            }
        }
        live
    }
}

/// Adds `item` unless it was the last one added, and says whether it did.
fn add<T: PartialEq>(list: &mut (impl Deref<Target = [T]> + Extend<T>), item: T) -> bool {
    let is_new = list.last() != Some(&item);
    if is_new {
        list.extend([item]);
    }
    is_new
}

/// The mentions of each temporary that is `wanted`.
pub(crate) fn mentions(func: &Func, wanted: impl Fn(Temp) -> bool) -> Table<Temp, Mentions> {
    let mut all: Table<Temp, Mentions> =
        func.temps.indices().map(|_| Mentions::default()).collect();
    for (block, data) in func.blocks.iter() {
        let read = |all: &mut Table<Temp, Mentions>, operand: Operand| {
            if let Some(temp) = operand.as_temp().filter(|&temp| wanted(temp))
                && all[temp].assigned.last() != Some(&block)
            {
                add(&mut all[temp].read_first, block);
            }
        };
        let assign = |all: &mut Table<Temp, Mentions>, temp: Temp| {
            if wanted(temp) {
                add(&mut all[temp].assigned, block);
            }
        };
        for &param in &data.params {
            assign(&mut all, param);
        }
        for quad in &data.quads {
            quad.op.for_each_operand(|operand| read(&mut all, operand));
            if let Some(dest) = quad.dest {
                assign(&mut all, dest);
            }
        }
        data.exit.for_each_operand(|operand| read(&mut all, operand));
    }
    all
}
