//! The control-flow graph: successors, predecessors and reverse postorder.

use crate::{Block, Func, Index, Table};

/// A list of blocks for each block, all in one vector.
pub(super) struct BlockLists {
    starts: Vec<u32>,
    items: Vec<Block>,
}

impl BlockLists {
    /// Groups `(owner, item)` pairs by owner, keeping their order.
    pub(super) fn new(len: usize, pairs: impl Iterator<Item = (Block, Block)> + Clone) -> BlockLists {
        let mut starts = vec![0; len + 2];
        pairs.clone().for_each(|(owner, _)| starts[owner.index() + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![Func::ENTRY; starts[len + 1] as usize];
        for (owner, item) in pairs {
            let next = &mut starts[owner.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        BlockLists { starts, items }
    }

    #[inline]
    pub(super) fn of(&self, block: Block) -> &[Block] {
        &self.items[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }
}

/// Each list names a block once, however many edges there are. A block that the entry does not reach is nobody's
/// predecessor.
pub struct Cfg {
    successors: BlockLists,
    predecessors: BlockLists,
    order: Vec<Block>,
    position: Table<Block, u32>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    pub fn new(func: &Func) -> Cfg {
        Cfg::from_successors(func.blocks.len(), |block| func.blocks[block].exit.successors())
    }

    /// The graph of `len` blocks whose entry is block 0.
    pub fn from_successors<I: IntoIterator<Item = Block>>(len: usize, successors_of: impl Fn(Block) -> I) -> Cfg {
        let mut successors = BlockLists { starts: Vec::with_capacity(len + 1), items: Vec::with_capacity(2 * len) };
        let mut last_source = Table::filled(len, None);
        successors.starts.push(0);
        for block in (0..len).map(Block::new) {
            let targets = successors_of(block).into_iter();
            successors.items.extend(targets.filter(|&to| last_source[to].replace(block) != Some(block)));
            successors.starts.push(successors.items.len() as u32);
        }

        let (order, position) = reverse_postorder(len, &successors);
        let backward = order.iter().flat_map(|&from| successors.of(from).iter().map(move |&to| (to, from)));
        let predecessors = BlockLists::new(len, backward);
        Cfg { successors, predecessors, order, position }
    }

    pub fn block_count(&self) -> usize {
        self.position.len()
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.of(block)
    }

    /// In reverse postorder.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.of(block)
    }

    /// The reachable blocks in reverse postorder: each comes before its successors, except along back edges.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's place in [`Cfg::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != UNREACHED
    }
}

/// Visits the last successor first, so that the first one tends to follow its branch.
fn reverse_postorder(len: usize, successors: &BlockLists) -> (Vec<Block>, Table<Block, u32>) {
    let mut order = Vec::with_capacity(len);
    let mut position = Table::filled(len, UNREACHED);
    // Any position marks a block as seen, until the true ones are known.
    position[Func::ENTRY] = 0;
    let mut path = Vec::with_capacity(len);
    path.push((Func::ENTRY, successors.of(Func::ENTRY).iter()));
    while let Some((block, remaining)) = path.last_mut() {
        match remaining.rfind(|&&next| position[next] == UNREACHED) {
            Some(&next) => {
                position[next] = 0;
                path.push((next, successors.of(next).iter()));
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order.iter().zip(0..).for_each(|(&block, at)| position[block] = at);
    (order, position)
}
