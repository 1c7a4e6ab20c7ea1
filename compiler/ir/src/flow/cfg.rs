//! The control-flow graph: successors, predecessors and reverse postorder.

use std::cell::OnceCell;

use smallvec::SmallVec;

use crate::{Block, Func, Lists, Table};

type BlockLists = Lists<Block, Block>;

/// Each list names a block once, however many edges there are. A block that the entry does not
/// reach is nobody's predecessor.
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
        let len = func.blocks.len();
        let mut successors = BlockLists::with_capacity(len, 2 * len);
        let mut last_source = Table::filled(len, UNREACHED);
        for (block, data) in func.blocks.iter() {
            let is_new = |&to: &Block| std::mem::replace(&mut last_source[to], block.0) != block.0;
            successors.push(data.exit.successors().filter(is_new));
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
        let invert =
            || BlockLists::inverting(self.block_count(), &self.order, |from| self.successors(from));
        self.predecessors.get_or_init(invert).of(block)
    }

    /// The reachable blocks in reverse postorder: each comes before its successors, except along
    /// back edges.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The block's place in [`Cfg::order`].
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.position[block]
    }
}

/// Visits the last successor first, so that the first one tends to follow its branch. It reuses the
/// table given.
fn reverse_postorder(
    successors: &BlockLists,
    mut position: Table<Block, u32>,
) -> (Vec<Block>, Table<Block, u32>) {
    let mut order = Vec::with_capacity(position.len());
    for position in position.values_mut() {
        *position = UNREACHED;
    }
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
    for (&block, at) in order.iter().zip(0..) {
        position[block] = at;
    }
    (order, position)
}
