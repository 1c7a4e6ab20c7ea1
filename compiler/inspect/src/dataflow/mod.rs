//! The textbook's forward data-flow problems, solved by iteration with every round kept.
//!
//! The optimizer itself works on SSA form and needs neither. `reaching` and `available` state the
//! two problems, and `variables` says what they track.

mod available;
mod reaching;
mod variables;

use std::collections::BTreeSet;

use svc_ir::flow::Cfg;
use svc_ir::{Block, Func};

use crate::Error;

/// How many members the sets of all the rounds may have together.
const MOST_MEMBERS: usize = 1 << 22;

/// A problem with its solution. A set is a list of positions in `facts`, in ascending order.
#[derive(Clone, Debug)]
pub struct Solution {
    pub facts: Vec<Fact>,
    /// The blocks that can be reached, in the order in which each round visits them.
    pub blocks: Vec<Transfer>,
    pub meet: Meet,
    /// For each round, the sets of each of `blocks`. The last round changes nothing.
    pub rounds: Vec<Vec<Ends>>,
}

/// A definition or an expression.
#[derive(Clone, Debug)]
pub struct Fact {
    /// `d1`, `e1` and so on.
    pub name: String,
    pub text: String,
    /// The label of a definition's block.
    pub label: Option<String>,
}

/// What a block does to the facts: `out = gen ∪ (in − kill)`.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub block: Block,
    pub label: String,
    pub generated: Vec<usize>,
    pub killed: Vec<usize>,
}

/// How the sets of a block's predecessors combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meet {
    /// A fact holds if it does on some path. Each `out` starts empty.
    Union,
    /// A fact holds if it does on every path. Each `out` starts full.
    Intersection,
}

/// The sets `in` and `out` of one block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ends {
    pub entry: Vec<usize>,
    pub exit: Vec<usize>,
}

impl Solution {
    /// The sets of each block, once nothing changes.
    pub fn result(&self) -> &[Ends] {
        self.rounds.last().expect("there is at least one round")
    }

    fn solve(
        cfg: &Cfg,
        facts: Vec<Fact>,
        blocks: Vec<Transfer>,
        meet: Meet,
    ) -> Result<Self, Error> {
        let start: BTreeSet<usize> = match meet {
            Meet::Union => BTreeSet::new(),
            Meet::Intersection => (0..facts.len()).collect(),
        };
        let mut exits = vec![start; blocks.len()];
        let mut rounds: Vec<Vec<Ends>> = Vec::new();
        loop {
            check_size((rounds.len() + 1) * blocks.len(), facts.len())?;
            let mut round = Vec::new();
            let mut has_changed = false;
            for (at, transfer) in blocks.iter().enumerate() {
                let sources = cfg.predecessors(transfer.block).iter();
                let entry = meet.of(sources.map(|&from| &exits[cfg.position(from) as usize]));
                let mut exit = entry.clone();
                exit.retain(|fact| transfer.killed.binary_search(fact).is_err());
                exit.extend(&transfer.generated);
                round.push(Ends {
                    entry: entry.into_iter().collect(),
                    exit: exit.iter().copied().collect(),
                });
                has_changed |= exit != exits[at];
                exits[at] = exit;
            }
            rounds.push(round);
            if !has_changed {
                return Ok(Solution { facts, blocks, meet, rounds });
            }
        }
    }
}

impl Meet {
    /// Nothing holds where the function begins, which has no predecessor.
    fn of<'a>(self, mut sets: impl Iterator<Item = &'a BTreeSet<usize>>) -> BTreeSet<usize> {
        let mut result = sets.next().cloned().unwrap_or_default();
        for set in sets {
            match self {
                Meet::Union => result.extend(set),
                Meet::Intersection => result.retain(|fact| set.contains(fact)),
            }
        }
        result
    }
}

fn check_size(sets: usize, facts: usize) -> Result<(), Error> {
    if sets.saturating_mul(facts) > MOST_MEMBERS { Err(Error::TooManySteps) } else { Ok(()) }
}

/// The reachable blocks in the order of the text, which is how facts are numbered.
fn listed_blocks(func: &Func, cfg: &Cfg) -> Vec<Block> {
    let reachable: BTreeSet<Block> = cfg.order().iter().copied().collect();
    func.blocks.indices().filter(|block| reachable.contains(block)).collect()
}
