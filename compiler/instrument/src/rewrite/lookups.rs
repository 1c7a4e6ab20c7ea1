//! Looks a pointer up in the table of objects, and remembers the answer until an object may have
//! ended. A lookup cannot fault, so one that a loop would repeat is made before the loop.

use rustc_hash::FxHashMap;
use svc_check::layout::{TAG_SHIFT, entry, state};
use svc_ir::flow::{Cfg, Dominators, Loop, Loops};
use svc_ir::{AccessKind, BinOp, Block, Func, Intrinsic, Op, Operand, Table, Temp, Ty, Width};

use super::Rewriter;
use super::emit::{Address, int};
use crate::program::Program;

/// What the table says of one pointer.
#[derive(Clone, Copy)]
pub struct Lookup {
    /// How far it points into its object, as an unsigned number. It is huge for a stale pointer.
    pub inside: Operand,
    pub readable: Operand,
    pub writable: Operand,
    /// The plain addresses of what it points to, and of the shadow of that.
    pub address: Operand,
    pub shadow: Operand,
}

/// Some bytes near a pointer that a check has allowed.
#[derive(Clone, Copy)]
pub struct Proof {
    pub block: Block,
    /// The range counts from the pointer plus this.
    pub index: Operand,
    pub start: i64,
    pub end: i64,
    pub is_write: bool,
}

pub struct Known {
    block: Block,
    era: u32,
    pub lookup: Lookup,
    pub proofs: Vec<Proof>,
}

pub struct Lookups {
    loops: Loops,
    /// Whether a loop may end an object, and the one block that enters it.
    may_free: Table<Loop, bool>,
    entries: Table<Loop, Option<Block>>,
    homes: Table<Temp, Block>,
    /// No object has ended between two points of the same era.
    era: u32,
    last_era: u32,
    /// For each block that is done, its last era and the block that it ends in.
    ends: Table<Block, Option<(u32, Block)>>,
    pub known: FxHashMap<Operand, Known>,
}

pub fn may_free(op: &Op, program: &Program) -> bool {
    match op {
        Op::Call(call) => program.may_free(call),
        _ => matches!(op, Op::Intrinsic(Intrinsic::CheckEnd | Intrinsic::StackRestore, ..)),
    }
}

impl Lookups {
    pub fn new(func: &Func, cfg: &Cfg, dominators: &Dominators, program: &Program) -> Lookups {
        let loops = Loops::new(cfg, dominators);
        let (mut frees, mut entries) = (loops.all.table(false), loops.all.table(None));
        // Inner loops come first.
        for (this, data) in loops.all.iter() {
            let mut quads = data.own_blocks.iter().flat_map(|&block| &func.blocks[block].quads);
            frees[this] = data.children.iter().any(|&child| frees[child])
                || quads.any(|quad| may_free(&quad.op, program));
            let mut outside =
                cfg.predecessors(data.header).iter().filter(|&&from| !loops.contains(this, from));
            if let (Some(&only), None) = (outside.next(), outside.next()) {
                entries[this] = Some(only);
            }
        }
        let (homes, ends) = (func.homes(), func.blocks.table(None));
        Lookups {
            loops,
            may_free: frees,
            entries,
            homes,
            era: 0,
            last_era: 0,
            ends,
            known: FxHashMap::default(),
        }
    }

    pub fn forget(&mut self) {
        self.last_era += 1;
        self.era = self.last_era;
    }

    pub fn enter(&mut self, block: Block, cfg: &Cfg) {
        let calm_loop = self
            .loops
            .innermost(block)
            .filter(|&this| self.loops.is_header(block) && !self.may_free[this]);
        let ways_in = cfg
            .predecessors(block)
            .iter()
            .filter(|&&from| calm_loop.is_none_or(|this| !self.loops.contains(this, from)));
        let mut eras = ways_in.map(|&from| self.ends[from].map(|(era, _)| era));
        match eras.next().flatten().filter(|&first| eras.all(|era| era == Some(first))) {
            Some(era) => self.era = era,
            None => self.forget(),
        }
    }

    pub fn leave(&mut self, block: Block, last: Block) {
        self.ends[block] = Some((self.era, last));
    }

    /// The earliest block, outside the loops around `block`, at whose end a lookup of `pointer` gives
    /// the same. What a loop does only on some trips stays in it.
    fn earliest(&self, pointer: Operand, mut block: Block, dominators: &Dominators) -> Block {
        let Some(&home) = pointer.as_temp().and_then(|temp| self.homes.get(temp)) else {
            return block;
        };
        while let Some(this) = self.loops.innermost(block)
            && let Some(entry) = self.entries[this]
            && !self.loops.contains(this, home)
            && self.ends[entry].is_some_and(|(era, _)| era == self.era)
            && self.loops.all[this].latches.iter().any(|&latch| dominators.dominates(block, latch))
        {
            block = entry;
        }
        block
    }
}

impl Rewriter<'_> {
    /// The entry that a pointer's tag chooses, whatever that holds.
    pub(super) fn entry_of(&mut self, pointer: Operand) -> Address {
        let scaled = self.binary(pointer, BinOp::UShr, int(TAG_SHIFT - entry::SIZE.ilog2()));
        let (mask, table) =
            (self.load_field(self.state(state::MASK)), self.load_field(self.state(state::TABLE)));
        let offset = self.binary(scaled, BinOp::And, mask);
        Address::new(self.binary(table, BinOp::Add, offset), 0).holding(AccessKind::Record)
    }

    pub(super) fn look_up(&mut self, pointer: Operand) -> Lookup {
        let era = self.lookups.era;
        if let Some(known) = self.lookups.known.get(&pointer)
            && known.era == era
            && self.dominators.dominates(known.block, self.origin)
        {
            return known.lookup;
        }
        let present = self.block;
        let block = self.lookups.earliest(pointer, self.origin, &self.dominators);
        if let Some((_, last)) = self.lookups.ends[block] {
            self.block = last;
        }
        let entry = self.entry_of(pointer);
        let start = self.load(entry.plus(entry::START), Width::I64, Ty::I64);
        let inside = self.binary(pointer, BinOp::Sub, start);
        let [readable, writable, shadow] = [entry::READABLE, entry::WRITABLE, entry::SHADOW]
            .map(|field| self.load_field(entry.plus(field)));
        let shadow = self.binary(shadow, BinOp::Add, inside);
        let lookup = Lookup {
            inside,
            readable,
            writable,
            address: self.untagged(pointer),
            shadow: self.untagged(shadow),
        };
        self.block = present;
        self.lookups.known.insert(pointer, Known { block, era, lookup, proofs: Vec::new() });
        lookup
    }
}
