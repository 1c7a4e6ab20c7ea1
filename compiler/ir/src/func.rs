//! Functions: blocks, temporaries, stack slots and source positions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::debug::Variable;
use crate::named::named_enum;
use crate::{
    Arena, Block, BlockData, Features, Op, Operand, Quad, Signature, Slot, Switch, Table, Temp, Ty,
    index,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Func {
    pub signature: Signature,
    pub blocks: Arena<Block, BlockData>,
    pub temps: Arena<Temp, Ty>,
    /// The C variables that temporaries came from. Names need not be unique.
    pub names: FxHashMap<Temp, Arc<str>>,
    pub slots: Arena<Slot, SlotData>,
    pub scopes: Arena<Scope, ScopeData>,
    /// Empty without `-g`.
    pub variables: Vec<Variable>,
    pub attributes: Attributes,
    /// Whether the function is known to be in SSA form: each temporary is assigned once, where it
    /// dominates its uses, and each block can be reached. Otherwise a temporary read before it is
    /// assigned has no certain value.
    pub is_ssa: bool,
    pub effort: Effort,
    /// What the optimizer has to say of it. The text form leaves that out.
    pub remarks: Vec<Remark>,
}

/// Says that a loop or some stores were vectorized, or why not.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub loc: Loc,
    pub is_success: bool,
    pub text: std::borrow::Cow<'static, str>,
}

impl std::fmt::Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}vectorized: {}", if self.is_success { "" } else { "not " }, self.text)
    }
}

/// How hard code generation tries. It is a choice of one build, so the text form leaves it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Variables stay in memory, and registers are given out one block at a time.
    Quick,
    Full,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SlotData {
    pub size: u64,
    /// A power of two, which may exceed the stack's own alignment.
    pub align: u32,
    pub name: Option<Arc<str>>,
}

impl SlotData {
    /// Whether objects that never exist together should take turns in it. Smaller ones gain more from
    /// being apart, since each may then become temporaries.
    pub fn is_worth_sharing(&self) -> bool {
        self.size >= 256
    }

    pub fn make_room_for(&mut self, other: &SlotData) {
        (self.size, self.align) = (self.size.max(other.size), self.align.max(other.align));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Attributes {
    pub inlining: Inlining,
    /// No pass touches it.
    pub optnone: bool,
    /// Its `asm` statements are all its code: it has no prologue and no epilogue. It is also
    /// `optnone`.
    pub naked: bool,
    /// Rarely called.
    pub cold: bool,
    /// Its size matters more than its speed.
    pub small: bool,
    pub protector: Protector,
    /// It tells `gprof` of each call.
    pub profiled: bool,
    /// Its callers may not have aligned the stack.
    pub realigns: bool,
    pub features: Features,
    /// Its floating-point operations may be regrouped and fused, and meet no NaN.
    pub fast_math: bool,
    /// The optimizer makes no vectors of its own.
    pub no_vectorize: bool,
    /// Runs before `main`, lowest priority first. The default priority is 65535.
    pub constructor: Option<u16>,
    /// Runs at `exit`, highest priority first.
    pub destructor: Option<u16>,
    /// The alignment asked for its address.
    pub align: Option<u32>,
}

named_enum! {
    #[derive(Default)]
    Inlining {
        Never = "noinline",
        #[default]
        Allowed = "may_inline",
        /// Declared `inline`.
        Hinted = "inline",
        Always = "always_inline",
    }
}

named_enum! {
    /// When a function checks, before it returns, that nothing has overrun its frame.
    #[derive(Default)]
    Protector {
        #[default]
        Never = "unprotected",
        /// If it has a slot of eight bytes or more, or allocates on the stack.
        Buffers = "protect_buffers",
        /// If it has any slot, or allocates on the stack.
        Slots = "protect_slots",
        Always = "protect_always",
    }
}

index! {
    /// An entry of [`Func::scopes`].
    Scope,
}

/// A source position. Line 0 means that there is none, and then the scope need not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loc {
    pub scope: Scope,
    pub line: u32,
}

/// The part of one C function, or under `-g` of one of its blocks, that lies in one file.
/// Inlining brings in the callee's scopes.
#[derive(Clone, Debug, PartialEq)]
pub struct ScopeData {
    pub file: Arc<str>,
    pub function: Arc<str>,
    /// The call that was inlined, which is in an earlier scope.
    pub called_from: Option<Loc>,
    /// The earlier scope, of the same call, that this one is inside.
    pub within: Option<Scope>,
}

impl Func {
    pub const ENTRY: Block = Block(0);

    /// A function with an entry block that has the signature's parameters and no exit yet.
    pub fn new(signature: Signature) -> Func {
        let temps: Arena<Temp, Ty> = signature.params.iter().map(|param| param.ty()).collect();
        let entry = BlockData { params: temps.indices().collect(), ..BlockData::default() };
        Func {
            signature,
            blocks: vec![entry].into(),
            temps,
            names: FxHashMap::default(),
            slots: Arena::new(),
            scopes: Arena::new(),
            variables: Vec::new(),
            attributes: Attributes::default(),
            is_ssa: false,
            effort: Effort::Full,
            remarks: Vec::new(),
        }
    }

    pub fn params(&self) -> &[Temp] {
        &self.blocks[Func::ENTRY].params
    }

    #[inline]
    pub fn ty(&self, operand: Operand) -> Ty {
        operand.ty(&self.temps)
    }

    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A new temporary with the type and name of `original`.
    pub fn new_version(&mut self, original: Temp) -> Temp {
        let version = self.temps.push(self.temps[original]);
        if let Some(name) = self.names.get(&original) {
            self.names.insert(version, name.clone());
        }
        version
    }

    /// Gives `value` the name of the temporary that it replaces, unless it has its own.
    pub fn lend_name(&mut self, replaced: Temp, value: Operand) {
        if let (Some(name), Operand::Temp(temp)) = (self.names.get(&replaced).cloned(), value) {
            self.names.entry(temp).or_insert(name);
        }
    }

    /// Appends `op` to a block and gives its result, a new temporary.
    pub fn append(&mut self, block: Block, ty: Ty, op: Op, loc: Loc) -> Operand {
        let dest = self.temps.push(ty);
        self.blocks[block].quads.push(Quad { dest: Some(dest), op, loc });
        dest.into()
    }

    pub fn quads(&self) -> impl Iterator<Item = &Quad> {
        self.blocks.values().flat_map(|block| &block.quads)
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Operand)) {
        for block in self.blocks.values() {
            block.for_each_operand(&mut visit);
        }
    }

    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        for block in self.blocks.values_mut() {
            block.for_each_operand_mut(&mut visit);
        }
    }

    /// How many operands name each temporary.
    pub fn use_counts(&self) -> Table<Temp, u32> {
        let mut counts = self.temps.table(0);
        self.for_each_operand(|operand| {
            if let Operand::Temp(temp) = operand {
                counts[temp] += 1;
            }
        });
        counts
    }

    /// In SSA form, the block that assigns each temporary.
    pub fn homes(&self) -> Table<Temp, Block> {
        let mut homes = self.temps.table(Func::ENTRY);
        for (block, data) in self.blocks.iter() {
            for temp in data.definitions() {
                homes[temp] = block;
            }
        }
        homes
    }

    /// Whether a switch of this function always takes one of its cases, as that of a computed
    /// `goto` does.
    pub fn is_exhaustive(&self, switch: &Switch) -> bool {
        self.blocks[switch.edges[0].to].is_impossible()
    }

    /// Whether it may have a vector that is wider than this, or without that any at all.
    pub fn has_vector_beyond(&self, widest: Option<Ty>) -> bool {
        let is_beyond = |ty: Ty| ty.is_vector() && Some(ty) > widest;
        let mut has_any = self.temps.values().any(|&ty| is_beyond(ty));
        self.for_each_operand(|operand| {
            has_any |= matches!(operand, Operand::Zeros(ty) if is_beyond(ty));
        });
        has_any
    }

    pub fn calls_setjmp(&self) -> bool {
        self.quads().any(|quad| quad.op.as_call().is_some_and(|call| call.returns_twice))
    }

    /// Keeps the blocks of `order`, renumbered in that order. It starts at the entry, and no edge
    /// leaves it.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut renumbered = self.blocks.table(Func::ENTRY);
        let mut blocks = Arena::from(Vec::with_capacity(order.len()));
        for &block in order {
            renumbered[block] = blocks.push(std::mem::take(&mut self.blocks[block]));
        }
        for edge in blocks.values_mut().flat_map(|block: &mut BlockData| block.exit.edges_mut()) {
            edge.to = renumbered[edge.to];
        }
        self.blocks = blocks;
    }

    /// Drops the blocks that the entry does not reach, and renumbers the rest in their present
    /// order.
    pub fn remove_unreachable_blocks(&mut self) {
        let mut reached = self.blocks.table(false);
        reached[Func::ENTRY] = true;
        let mut found = Vec::with_capacity(self.blocks.len());
        found.push(Func::ENTRY);
        let mut visited = 0;
        while let Some(&block) = found.get(visited) {
            for next in self.blocks[block].exit.successors() {
                if !std::mem::replace(&mut reached[next], true) {
                    found.push(next);
                }
            }
            visited += 1;
        }
        if found.len() < self.blocks.len() {
            found.clear();
            found.extend(self.blocks.indices().filter(|&block| reached[block]));
            self.reorder_blocks(&found);
        }
    }
}
