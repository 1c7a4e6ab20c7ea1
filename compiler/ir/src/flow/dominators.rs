//! The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy.

use super::Cfg;
use crate::{Block, Func, Lists, Table};

/// Only reachable blocks are in the tree.
pub struct Dominators {
    parent: Table<Block, Option<Block>>,
    children: Lists<Block, Block>,
    /// Each subtree's range of preorder numbers, which answers `dominates` in constant time.
    span: Table<Block, (u32, u32)>,
}

/// A step of a depth-first walk over the tree.
#[derive(Clone, Copy)]
pub enum Visit {
    Enter(Block),
    Leave(Block),
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let parent = immediate_dominators(cfg);
        let children =
            Lists::inverting(cfg.block_count(), cfg.order(), |block| parent[block].as_slice());

        let mut size = parent.table(1);
        for &block in cfg.order().iter().rev() {
            if let Some(parent) = parent[block] {
                size[parent] += size[block];
            }
        }
        let mut span = parent.table((u32::MAX, u32::MAX));
        span[Func::ENTRY] = (0, size[Func::ENTRY]);
        for &block in cfg.order() {
            let mut next = span[block].0 + 1;
            for &child in children.of(block) {
                span[child] = (next, next + size[child]);
                next += size[child];
            }
        }
        Dominators { parent, children, span }
    }

    /// The immediate dominator.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// In reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        self.children.of(block)
    }

    /// Whether every path to `block` passes through `ancestor`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, ancestor: Block, block: Block) -> bool {
        let (start, end) = self.span[ancestor];
        (start..end).contains(&self.span[block].0)
    }

    /// Walks the tree depth first. A block is entered after all its predecessors, except along back
    /// edges.
    pub fn walk(&self) -> impl Iterator<Item = Visit> {
        let mut pending = vec![Visit::Enter(Func::ENTRY)];
        std::iter::from_fn(move || {
            let visit = pending.pop()?;
            if let Visit::Enter(block) = visit {
                pending.push(Visit::Leave(block));
                pending.extend(self.children(block).iter().rev().map(|&child| Visit::Enter(child)));
            }
            Some(visit)
        })
    }

    /// For each block, the joins at which its dominance ends.
    pub fn frontiers(&self, cfg: &Cfg) -> Lists<Block, Block> {
        let mut frontiers = Vec::with_capacity(self.parent.len());
        let mut last_join = self.parent.table(None);
        for &join in cfg.order() {
            for &predecessor in cfg.predecessors(join) {
                let mut runner = Some(predecessor);
                while runner != self.parent[join]
                    && let Some(block) = runner
                    && last_join[block].replace(join) != Some(join)
                {
                    frontiers.push((block, join));
                    runner = self.parent[block];
                }
            }
        }
        Lists::grouped(self.parent.len(), &frontiers)
    }
}

/// The work is done on positions in reverse postorder, where an ancestor has the lower number.
const UNKNOWN: u32 = u32::MAX;

fn immediate_dominators(cfg: &Cfg) -> Table<Block, Option<Block>> {
    let mut tree =
        Tree { nodes: vec![Node { parent: UNKNOWN, climb: 0 }; cfg.order().len()], climb: 0 };
    tree.nodes[0].parent = 0;
    loop {
        let (mut changed, mut has_cycle) = (false, false);
        for (at, &block) in cfg.order().iter().enumerate().skip(1) {
            let predecessors = cfg.predecessors(block);
            has_cycle |= predecessors.last().is_some_and(|&from| cfg.position(from) as usize >= at);
            let parent = tree.common_ancestor(predecessors.iter().map(|&from| cfg.position(from)));
            changed |= tree.nodes[at].parent != parent;
            tree.nodes[at].parent = parent;
        }
        // Without a cycle, the first pass knows all that it needs.
        if !changed || !has_cycle {
            break;
        }
    }
    let mut blocks = Table::filled(cfg.block_count(), None);
    for (&block, node) in cfg.order().iter().zip(&tree.nodes).skip(1) {
        blocks[block] = Some(cfg.order()[node.parent as usize]);
    }
    blocks
}

/// The dominator tree as far as it is known.
struct Tree {
    nodes: Vec<Node>,
    /// Counts the searches for a common ancestor.
    climb: u32,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    /// The last search that passed it.
    climb: u32,
}

impl Tree {
    /// The nearest common ancestor of those of `positions` that are in the tree yet. It passes each
    /// node once, so a label with many jumps to it costs no more than the code that holds them.
    fn common_ancestor(&mut self, positions: impl Iterator<Item = u32>) -> u32 {
        self.climb += 1;
        let mut common = UNKNOWN;
        for mut position in positions {
            if self.nodes[position as usize].parent == UNKNOWN {
                continue;
            }
            if common == UNKNOWN {
                common = position;
            }
            // A node that this search has passed is known to lie below `common`.
            while position != common && self.nodes[position as usize].climb != self.climb {
                let later = if position > common { &mut position } else { &mut common };
                let node = &mut self.nodes[*later as usize];
                node.climb = self.climb;
                *later = node.parent;
            }
        }
        common
    }
}
