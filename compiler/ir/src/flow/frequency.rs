//! Static estimates of how often each edge is taken and each block runs.

use smallvec::SmallVec;

use super::{Cfg, Loop, Loops};
use crate::{Block, Cond, Exit, Func, Operand, Table, Test};

/// How often a loop's header runs each time the loop is entered.
const TRIPS: f32 = 8.0;
/// The weight, against 1, of an edge that the programmer called unlikely.
const UNEXPECTED: f32 = 0.03;
/// The same for an edge after which the program can only abort.
const DOOMED: f32 = 0.001;
/// Frequencies stay within these bounds, however deep the nesting.
const RAREST: f32 = 1e-6;
const HOTTEST: f32 = 1e12;

/// For each block, the probability of each edge of its exit.
pub type Probabilities = Table<Block, SmallVec<[f32; 2]>>;

pub fn edge_probabilities(func: &Func, cfg: &Cfg, loops: &Loops) -> Probabilities {
    let mut doomed = func.blocks.table(false);
    for &block in cfg.order().iter().rev() {
        let exit = &func.blocks[block].exit;
        doomed[block] =
            !matches!(exit, Exit::Return(_)) && exit.successors().all(|next| doomed[next]);
    }
    func.blocks.iter().map(|(block, data)| of_exit(block, &data.exit, loops, &doomed)).collect()
}

/// The probability of each edge of a block's exit. A `doomed` block can only lead to an abort.
fn of_exit(
    block: Block,
    exit: &Exit,
    loops: &Loops,
    doomed: &Table<Block, bool>,
) -> SmallVec<[f32; 2]> {
    let mut weights = SmallVec::from_elem(1.0, exit.edges().len());
    let leaves =
        |to: Block| loops.innermost(block).is_some_and(|around| !loops.contains(around, to));
    match exit {
        Exit::Branch { expected: Some(outcome), .. } => weights[usize::from(*outcome)] = UNEXPECTED,
        Exit::Branch { test, edges, .. } if leaves(edges[0].to) == leaves(edges[1].to) => {
            weights[0] = odds(test);
        }
        _ => {
            for (weight, to) in weights.iter_mut().zip(exit.successors()) {
                if leaves(to) {
                    *weight = 1.0 / (TRIPS - 1.0);
                }
            }
        }
    }
    for (weight, to) in weights.iter_mut().zip(exit.successors()) {
        if doomed[to] {
            *weight *= DOOMED;
        }
    }
    let total: f32 = weights.iter().sum();
    for weight in &mut weights {
        *weight /= total;
    }
    weights
}

/// The odds that a test holds: values are seldom equal, null or negative.
fn odds(test: &Test) -> f32 {
    match (test.cond, test.right) {
        (Cond::Eq | Cond::Ne, Operand::I32(0)) => 1.0,
        (Cond::Eq, _) | (Cond::Lt | Cond::Le, Operand::I32(0) | Operand::I64(0)) => 0.5,
        (Cond::Ne, _) | (Cond::Gt | Cond::Ge, Operand::I32(0) | Operand::I64(0)) => 2.0,
        _ => 1.0,
    }
}

/// How often each block runs in one call of the function.
///
/// Flow goes forward along the edges and grows by a constant at each loop header. What leaves a
/// loop is scaled to match what entered it, so that the code after a loop is as frequent as the
/// code before.
pub fn frequencies(
    func: &Func,
    cfg: &Cfg,
    loops: &Loops,
    probabilities: &Probabilities,
) -> Table<Block, f32> {
    let share = shares(func, cfg, loops, probabilities);
    let mut frequency = func.blocks.table(RAREST);
    frequency[Func::ENTRY] = 1.0;
    for &block in &cfg.order()[1..] {
        let trip =
            region_of(loops, block).map_or(1.0, |around| frequency[loops.all[around].header]);
        let trips = if loops.is_header(block) { TRIPS } else { 1.0 };
        frequency[block] = (trip * share[block] * trips).clamp(RAREST, HOTTEST);
    }
    frequency
}

/// The innermost loop around a block. A header stands for its whole loop, in the loop outside.
fn region_of(loops: &Loops, block: Block) -> Option<Loop> {
    let around = loops.innermost(block)?;
    if loops.is_header(block) { loops.all[around].parent } else { Some(around) }
}

/// Each block's share of one trip round its region.
fn shares(
    func: &Func,
    cfg: &Cfg,
    loops: &Loops,
    probabilities: &Probabilities,
) -> Table<Block, f32> {
    let mut regions: Table<Loop, Vec<Block>> =
        loops.all.values().map(|data| vec![data.header]).collect();
    let mut outside = Vec::new();
    for &block in cfg.order() {
        match region_of(loops, block) {
            Some(around) => regions[around].push(block),
            None => outside.push(block),
        }
    }

    // These are each loop's exits, with their shares of all that leaves it. Inner loops come first
    // and count as one block.
    let mut exits: Table<Loop, Vec<(Block, f32)>> = loops.all.table(Vec::new());
    let mut share = func.blocks.table(0.0f32);
    let in_loops = regions.iter().map(|(region, blocks)| (Some(region), blocks));
    for (region, blocks) in in_loops.chain([(None, &outside)]) {
        let mut leaving = Vec::new();
        for &block in blocks {
            let weight = if block == blocks[0] { 1.0 } else { share[block] };
            let mut flow = |to: Block, probability: f32| match region {
                Some(region) if !loops.contains(region, to) => {
                    leaving.push((to, weight * probability));
                }
                _ if cfg.position(to) > cfg.position(block) => share[to] += weight * probability,
                _ => {}
            };
            if let Some(inner) = loops.innermost(block)
                && Some(inner) != region
            {
                for (to, probability) in std::mem::take(&mut exits[inner]) {
                    flow(to, probability);
                }
            } else {
                let successors = func.blocks[block].exit.successors();
                for (to, &probability) in successors.zip(&probabilities[block]) {
                    flow(to, probability);
                }
            }
        }
        if let Some(region) = region {
            let total = leaving.iter().map(|exit| exit.1).sum::<f32>().max(f32::MIN_POSITIVE);
            exits[region] = leaving.into_iter().map(|(to, flow)| (to, flow / total)).collect();
        }
    }
    share
}
