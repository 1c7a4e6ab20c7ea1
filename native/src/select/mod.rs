//! Instruction selection: the walk over a function. Each target's patterns are written with
//! [`tools`].
//!
//! The walk goes backward, so a quad is reached after all its uses. If those have all absorbed it,
//! into an address or a memory operand say, nothing reads its result and it is skipped. Costs
//! O(quads).

mod asm;
mod asm_wide;
mod binary128;
mod calls;
mod constraints;
mod direct;
mod expand;
mod facts;
mod intrinsics;
mod prepare;
mod tools;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use svc_codegen::{Effects, MachineFunction, MachineOperand, switch};
use svc_ir::debug::Variable;
use svc_ir::flow::Cfg;
use svc_ir::{
    Arena, BinOp, Block, Exit, Features, Func, Loc, Op, Operand, Quad, Slot, SlotData, Switch, Sym,
    Table, Temp, Ty,
};

pub(crate) use self::asm::{AsmLetter, has_flag_output};
pub(crate) use self::calls::Transfers;
pub(crate) use self::constraints::Constraints;
pub(crate) use self::facts::Facts;
pub(crate) use self::prepare::STACK_ALIGNMENT;
use crate::Error;
use crate::convention::Convention;
use crate::instruction::Instruction;
use crate::target::{Isa, Machine};
use crate::unit::Unit;

/// What selection learns about the frame.
pub(crate) struct FrameNeeds {
    /// Those of global register variables, which no function saves.
    pub global_registers: Vec<svc_isa::Reg>,
    pub slots: Arena<Slot, SlotData>,
    /// These three only name places: the caller's arguments on the stack, those of the next call,
    /// and what lies just above the latter.
    pub incoming: Slot,
    pub outgoing: Slot,
    pub dynamic: Slot,
    /// The slots that stand for registers, and take no memory; see [`direct`].
    direct: FxHashSet<Slot>,
    pub outgoing_bytes: u64,
    /// Bytes just below `incoming`, where registers are saved to make the variadic arguments
    /// contiguous.
    pub variadic_bytes: u32,
    pub has_frame_pointer: bool,
    /// Whether the function must have no frame at all, whatever it does to the registers.
    pub is_naked: bool,
    /// What the stack pointer has to be aligned to. More than the usual takes a frame pointer.
    pub stack_align: u32,
    /// The function's own, as they stand once it is prepared.
    pub variables: Vec<Variable>,
    /// The function's personality routine, and the slot that it is told of.
    pub on_unwind: Option<(Sym, Slot)>,
    pub features: Features,
    /// The size of the widest value of the floating-point class, which every move of that class copies.
    pub float_bytes: u32,
    /// Whether the stack pointer may be rounded down for the sake of spilled vectors.
    pub aligns_spills: bool,
    pub hands_over: WideVectors,
    /// The number of each constant vector that the code reads from memory.
    pub constants: FxHashMap<Vec<u8>, u32>,
}

/// Where a function hands vectors of over 16 bytes to other code.
#[derive(Clone, Copy)]
pub(crate) struct WideVectors {
    pub in_calls: bool,
    pub in_result: bool,
}

/// The name of an instruction that takes a float or a vector for one of another size, and so is none.
pub(crate) const SAME_REGISTER: &str = "same";

impl FrameNeeds {
    /// The place and value of an access to a slot that stands for registers.
    fn direct_word(&self, quad: &Quad) -> Option<((Slot, u32), Operand)> {
        let (access, value) = match quad.op {
            Op::Load(access) => (access, quad.dest?.into()),
            Op::Store(access, value) => (access, value),
            _ => return None,
        };
        let Operand::Slot(slot, _) = access.base else { return None };
        self.direct.contains(&slot).then_some(((slot, access.offset as u32), value))
    }

    pub fn new_slot(&mut self, size: u64, align: u32) -> Slot {
        self.slots.push(SlotData { size, align, name: None })
    }
}

pub(crate) fn select<I: Isa>(
    unit: &Unit,
    func: &Func,
) -> Result<(MachineFunction<I>, FrameNeeds), Error> {
    let convention = I::convention(&func.signature);
    let widest = unit.options.arch.widest_vector(func.attributes.features);
    prepare::check_vectors(func, widest)?;
    let (func, mut frame, homes) = prepare::prepare::<I>(func, &convention, widest);
    frame.has_frame_pointer |= unit.options.frame_pointers && !frame.is_naked;
    let mut selector = Selector::new(unit, &func, frame, convention);
    if !func.attributes.naked {
        selector.receive_parameters(&homes);
    }
    let entry = selector.take_current();
    for block in selector.machine.cfg().order().to_vec().into_iter().rev() {
        selector.select_block(block);
    }
    selector.finish(entry)
}

/// An instruction, waiting for its block to be complete.
pub(crate) struct Selected<I: Machine> {
    pub instruction: Instruction<I>,
    /// These are positions in [`Selector::operands`].
    pub operands: Range<usize>,
    pub effects: Effects,
    loc: Loc,
}

/// How a temporary is defined and used.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The block and position of its quad.
    site: Option<(Block, usize)>,
    uses: u32,
    /// The uses as the base of a load or store in that same block, or soon after it.
    address_uses: u32,
    /// Whether an instruction that has been selected reads it.
    is_read: bool,
}

pub(crate) struct Selector<'a, I: Machine> {
    pub unit: &'a Unit<'a>,
    pub frame: FrameNeeds,
    /// The function's own.
    pub convention: Convention,
    pub facts: Facts,
    /// Where the registers with variadic arguments were saved, if the target keeps them apart.
    pub variadic_area: Option<Slot>,
    /// Where an aggregate result goes, if through memory.
    result_address: Option<Operand>,
    /// The value at each offset of the slots that stand for registers.
    direct_words: FxHashMap<(Slot, u32), Operand>,
    func: &'a Func,
    machine: MachineFunction<I>,
    types: Table<Temp, Ty>,
    usage: Table<Temp, Usage>,
    /// For a quad yet to be selected, the result and operator of a later one that it has to compute too.
    companions: FxHashMap<Temp, (Temp, BinOp)>,
    block: Block,
    /// A load before this position in the block cannot move down to the current quad.
    barrier: usize,
    loc: Loc,
    /// The instructions so far. Those of each finished quad have been reversed, so that all of a
    /// block's are last first.
    selected: Vec<Selected<I>>,
    /// The position in `selected` where the current quad's instructions begin.
    current: usize,
    /// The positions in `selected` of each block's instructions.
    blocks: Table<Block, Range<usize>>,
    operands: Vec<MachineOperand>,
    error: Option<Error>,
}

impl<'a, I: Isa> Selector<'a, I> {
    fn new(unit: &'a Unit<'a>, func: &'a Func, frame: FrameNeeds, convention: Convention) -> Self {
        let mut machine = MachineFunction::new(func);
        let facts = Facts::new(func, machine.cfg());
        let mut usage: Table<Temp, Usage> =
            func.use_counts().values().map(|&uses| Usage { uses, ..Usage::default() }).collect();
        let mut direct_words = FxHashMap::default();
        for block in machine.cfg().order().to_vec() {
            for (position, quad) in func.blocks[block].quads.iter().enumerate() {
                if let Op::Load(access) | Op::Store(access, _) = quad.op
                    && let Operand::Temp(base) = access.base
                    && usage[base]
                        .site
                        .is_some_and(|site| is_shortly_before(machine.cfg(), site.0, block))
                {
                    usage[base].address_uses += 1;
                }
                direct_words.extend(frame.direct_word(quad));
                let Some(dest) = quad.dest else { continue };
                usage[dest].site = Some((block, position));
                if let Some(source) = unchanged_source::<I>(&quad.op, &facts) {
                    machine.alias(dest, source);
                }
            }
        }
        Selector {
            unit,
            frame,
            convention,
            facts,
            variadic_area: None,
            result_address: None,
            direct_words,
            func,
            machine,
            types: func.temps.clone(),
            usage,
            companions: FxHashMap::default(),
            block: Func::ENTRY,
            barrier: 0,
            loc: Loc::default(),
            selected: Vec::with_capacity(func.temps.len()),
            current: 0,
            blocks: func.blocks.table(0..0),
            operands: Vec::with_capacity(3 * func.temps.len()),
            error: None,
        }
    }

    fn select_block(&mut self, block: Block) {
        let data = &self.func.blocks[block];
        let barrier_before = |end: usize| {
            data.quads[..end].iter().rposition(|quad| quad.op.has_effect()).map_or(0, |at| at + 1)
        };
        self.block = block;
        self.barrier = barrier_before(data.quads.len());
        self.loc = data.exit_loc;
        let start = self.selected.len();
        self.machine.pass_arguments(block, &data.exit);
        for &arg in data.exit.edges().iter().flat_map(|edge| &edge.args) {
            self.reg(arg);
        }
        let ends_in_jump = data
            .quads
            .last()
            .and_then(|quad| quad.op.as_call())
            .is_some_and(|call| self.may_jump_to(call));
        if !ends_in_jump {
            self.select_exit(block);
        }
        for (position, quad) in data.quads.iter().enumerate().rev() {
            self.take_current();
            if position < self.barrier {
                self.barrier = barrier_before(position);
            }
            let dest = quad.dest.filter(|&dest| self.usage[dest].is_read);
            if (dest.is_some() || quad.op.has_effect()) && self.frame.direct_word(quad).is_none() {
                self.loc = quad.loc;
                self.select_op(dest, &quad.op);
            }
        }
        self.blocks[block] = start..self.take_current().end;
    }

    /// Ends the current quad, and gives the positions of its instructions.
    fn take_current(&mut self) -> Range<usize> {
        let positions = self.current..self.selected.len();
        self.selected[self.current..].reverse();
        self.current = positions.end;
        positions
    }

    fn select_op(&mut self, dest: Option<Temp>, op: &Op) {
        match *op {
            Op::Call(ref call) => self.select_call(dest, call),
            Op::Asm(ref asm) => self.select_asm(asm),
            Op::VaArg(ref va_arg) => I::va_arg(self, dest, va_arg),
            Op::CopyMemory { to, from, size } => self.copy_memory(to, from, size),
            Op::FillMemory { to, byte, size } => self.fill_memory(to, byte, size),
            Op::Intrinsic(intrinsic, _, ref args) => {
                if !self.select_shared_intrinsic(dest, intrinsic, args) {
                    I::select(self, dest, op);
                }
            }
            _ => I::select(self, dest, op),
        }
    }

    fn select_exit(&mut self, block: Block) {
        let data = &self.func.blocks[block];
        match &data.exit {
            Exit::Branch { test, .. } => I::select_branch(self, *test),
            Exit::Switch(switch) => self.select_switch(switch),
            // The `asm` of a naked function returns by itself.
            Exit::Return(_) if self.frame.is_naked => self.put(I::TRAP),
            Exit::Return(value) => self.select_return(*value),
            Exit::Unreachable
                if data.quads.last().is_none_or(|quad| quad.op.as_call().is_none()) =>
            {
                self.put(I::TRAP);
            }
            Exit::Jump(_) | Exit::Unreachable => {}
        }
    }

    fn select_switch(&mut self, switch: &Switch) {
        /// A table grows by this many entries if that saves a subtraction or a comparison.
        const PADDING: i64 = 16;
        let (mut lowest, mut entries) = switch::table(switch);
        if (1..=PADDING).contains(&lowest) {
            entries.splice(0..0, vec![0; lowest as usize]);
            lowest = 0;
        }
        let mut index = switch.value;
        if lowest != 0 {
            index = self.binary_constant(index, BinOp::Add, lowest.wrapping_neg());
        }
        let possible = 1usize << self.facts.bits(index).min(32);
        let is_complete = possible <= 2 * entries.len() + PADDING as usize;
        if is_complete {
            entries.resize(possible.max(entries.len()), 0);
        }
        let is_in_range = is_complete || self.func.is_exhaustive(switch);
        let index = self.widened(index);
        I::select_table(self, index, (!is_in_range).then_some(entries.len() as u32 - 1), entries);
    }

    fn finish(mut self, entry: Range<usize>) -> Result<(MachineFunction<I>, FrameNeeds), Error> {
        I::choose_registers(&self.frame, &mut self.machine, &mut self.selected, &mut self.operands);

        // The entry's instructions were selected first, and every block's are last first.
        let order = self.machine.cfg().order().to_vec();
        let body = &mut self.selected;
        let mut hand_over = |block, selected: Selected<I>| {
            let Selected { instruction, operands, effects, loc } = selected;
            self.machine.push(block, instruction, &self.operands[operands], effects, loc);
        };
        let entry_count = entry.len();
        let first: Vec<Selected<I>> = body.drain(entry).collect();
        for selected in first.into_iter().rev() {
            hand_over(Func::ENTRY, selected);
        }
        for block in order {
            let start = self.blocks[block].start - entry_count;
            for selected in body.drain(start..).rev() {
                hand_over(block, selected);
            }
        }
        self.reserve_registers();
        match self.error {
            Some(error) => Err(error),
            None => Ok((self.machine, self.frame)),
        }
    }

    /// Keeps the frame pointer, and the registers of global variables, from the allocator.
    fn reserve_registers(&mut self) {
        if self.frame.has_frame_pointer {
            self.machine.reserve(I::NUMBERING.allocated(I::FRAME_POINTER));
        }
        let is_kept = |reg| I::CALLEE_SAVED.iter().any(|it| I::NUMBERING.real(it) == reg);
        for name in &self.unit.module.reserved_registers {
            match I::register_named(name) {
                Some(reg) if reg == I::STACK_POINTER => {}
                Some(reg) if reg != I::FRAME_POINTER && is_kept(reg) => {
                    self.machine.reserve(I::NUMBERING.allocated(reg));
                    self.frame.global_registers.push(reg);
                }
                _ => self.fail(format!(
                    "'{name}' cannot be reserved: only the stack pointer, and a register that \
                     calls keep, can"
                )),
            }
        }
    }

    pub fn fail(&mut self, problem: String) {
        self.error = Some(Error::unsupported(self.func, self.loc, problem));
    }
}

/// Whether `block` is `earlier`, or one of the first few on a path from there that no other joins.
fn is_shortly_before(cfg: &Cfg, earlier: Block, mut block: Block) -> bool {
    const MOST_BLOCKS: usize = 3;
    for _ in 1..MOST_BLOCKS {
        if block == earlier {
            return true;
        }
        let [only] = *cfg.predecessors(block) else { return false };
        block = only;
    }
    block == earlier
}

/// The temporary whose register already holds the result of `op`, if one does.
fn unchanged_source<I: Isa>(op: &Op, facts: &Facts) -> Option<Operand> {
    match *op {
        Op::Unary(op, Operand::Temp(source)) if I::is_free(op, source, facts) => {
            Some(source.into())
        }
        Op::Machine(ref machine) if machine.mnemonic == SAME_REGISTER => {
            machine.args.first().copied().filter(|source| source.as_temp().is_some())
        }
        Op::Binary { op: BinOp::And, left: left @ Operand::Temp(source), right, .. } => {
            let keeps_all = right.as_uint()?.trailing_ones() >= facts.bits(left);
            (keeps_all && facts.is_zero_extended(source)).then_some(left)
        }
        _ => None,
    }
}
