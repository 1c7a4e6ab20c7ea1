//! The control-flow graph: successors, predecessors and reverse postorder.

use std::cell::OnceCell;

use smallvec::SmallVec;

use crate::{Block, Func, Index, Table};

/// A list of blocks for each block, all in one vector.
pub(super) struct BlockLists {
    starts: Vec<u32>,
    items: Vec<Block>,
}

impl BlockLists {
    /// For each of `len` blocks, those of `items` that it owns, in their order.
    pub(super) fn inverting<'a>(len: usize, items: &[Block], owners_of: impl Fn(Block) -> &'a [Block]) -> BlockLists {
        let mut starts = vec![0; len + 2];
        for &item in items {
            owners_of(item).iter().for_each(|owner| starts[owner.index() + 2] += 1);
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut grouped = vec![Func::ENTRY; total as usize];
        for &item in items {
            for owner in owners_of(item) {
                let next = &mut starts[owner.index() + 1];
                grouped[*next as usize] = item;
                *next += 1;
            }
        }
        BlockLists { starts, items: grouped }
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
    /// Many passes need only the order.
    predecessors: OnceCell<BlockLists>,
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
        let mut last_source = Table::filled(len, UNREACHED);
        successors.starts.push(0);
        for block in (0..len).map(Block::new) {
            for to in successors_of(block) {
                if std::mem::replace(&mut last_source[to], block.0) != block.0 {
                    successors.items.push(to);
                }
            }
            successors.starts.push(successors.items.len() as u32);
        }

        let (order, position) = reverse_postorder(&successors, last_source);
        Cfg { successors, predecessors: OnceCell::new(), order, position }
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
        let invert = || BlockLists::inverting(self.block_count(), &self.order, |from| self.successors(from));
        self.predecessors.get_or_init(invert).of(block)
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

/// Visits the last successor first, so that the first one tends to follow its branch. It reuses the table given.
fn reverse_postorder(successors: &BlockLists, mut position: Table<Block, u32>) -> (Vec<Block>, Table<Block, u32>) {
    let mut order = Vec::with_capacity(position.len());
    position.values_mut().for_each(|position| *position = UNREACHED);
    // Any position marks a block as seen, until the true ones are known.
    position[Func::ENTRY] = 0;
    let mut path = SmallVec::<[_; 32]>::new();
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
