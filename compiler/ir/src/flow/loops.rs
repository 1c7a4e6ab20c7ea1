//! Natural loops and their nesting. A cycle with several entries is not a loop.

use super::{Cfg, Dominators};
use crate::{Arena, Block, Table, index};

index! {
    /// An inner loop has a lower number than the loops around it.
    Loop,
}

pub struct LoopData {
    pub header: Block,
    /// The blocks that jump back to the header.
    pub latches: Vec<Block>,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The blocks that are in no inner loop, in reverse postorder: the header is first.
    pub own_blocks: Vec<Block>,
    pub children: Vec<Loop>,
    /// The range of preorder numbers of this loop and those inside it.
    span: (u32, u32),
}

/// The default has no loops.
#[derive(Default)]
pub struct Loops {
    pub all: Arena<Loop, LoopData>,
    innermost: Table<Block, Option<Loop>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops =
            Loops { all: Arena::new(), innermost: Table::filled(cfg.block_count(), None) };
        // The outermost loop found so far around each loop, as a union-find forest.
        let mut outermost = Table::new();
        for &header in cfg.order().iter().rev() {
            let latches = cfg
                .predecessors(header)
                .iter()
                .copied()
                .filter(|&from| dominators.dominates(header, from));
            if latches.clone().next().is_some() {
                loops.discover(cfg, header, latches.collect(), &mut outermost);
            }
        }
        for &block in cfg.order() {
            if let Some(innermost) = loops.innermost[block] {
                loops.all[innermost].own_blocks.push(block);
            }
        }
        loops.number();
        loops
    }

    /// Walks back from the latches, claiming free blocks and adopting the loops that it meets.
    fn discover(
        &mut self,
        cfg: &Cfg,
        header: Block,
        latches: Vec<Block>,
        outermost: &mut Table<Loop, Loop>,
    ) {
        let mut pending = latches.clone();
        let this = self.all.push(LoopData {
            header,
            latches,
            parent: None,
            depth: 1,
            own_blocks: Vec::new(),
            children: Vec::new(),
            span: (0, 1),
        });
        outermost.push(this);
        self.innermost[header] = Some(this);
        while let Some(block) = pending.pop() {
            let Some(mut inner) = self.innermost[block] else {
                self.innermost[block] = Some(this);
                pending.extend(cfg.predecessors(block));
                continue;
            };
            while outermost[inner] != inner {
                outermost[inner] = outermost[outermost[inner]];
                inner = outermost[inner];
            }
            if inner != this {
                outermost[inner] = this;
                self.all[inner].parent = Some(this);
                self.all[this].children.push(inner);
                self.all[this].span.1 += self.all[inner].span.1;
                pending.extend(cfg.predecessors(self.all[inner].header));
            }
        }
    }

    /// Sets the depths, and moves each span, which so far starts at 0, to its place.
    fn number(&mut self) {
        let mut next_inside = self.all.table(0);
        let mut next_outermost = 0;
        for this in self.all.indices().rev() {
            let LoopData { parent, span: (_, size), .. } = self.all[this];
            let next = parent.map_or(&mut next_outermost, |parent| &mut next_inside[parent]);
            let start = std::mem::replace(next, *next + size);
            next_inside[this] = start + 1;
            self.all[this].span = (start, start + size);
            self.all[this].depth = parent.map_or(1, |parent| self.all[parent].depth + 1);
        }
    }

    /// A block made after the analysis is in no loop.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        *self.innermost.get(block)?
    }

    /// How many loops hold the block.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |innermost| self.all[innermost].depth)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.innermost(block).is_some_and(|innermost| self.all[innermost].header == block)
    }

    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let (start, end) = self.all[outer].span;
        self.innermost(block)
            .is_some_and(|innermost| (start..end).contains(&self.all[innermost].span.0))
    }

    /// All of a loop's blocks, those of inner loops included. The header is first.
    pub fn blocks(&self, outer: Loop) -> impl Iterator<Item = Block> {
        let mut pending = vec![outer];
        std::iter::from_fn(move || {
            let data = &self.all[pending.pop()?];
            pending.extend(&data.children);
            Some(data.own_blocks.iter().copied())
        })
        .flatten()
    }
}
