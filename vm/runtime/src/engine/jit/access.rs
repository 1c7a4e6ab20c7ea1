//! The addresses of loads and stores.
//!
//! Static data and the frame are always valid. Without guard pages, any other access is checked
//! with one compare. With them, only an address that is not known to be [near](super::bounds) is
//! compared, and the processor refuses the rest.

use super::bounds::Bound;
use super::compiler::Compiler;
use super::detours::Detour;
use super::host::{Cond, FIRST, MEMORY, SECOND};
use super::locals::Value;
use super::{at, context_at, indexed};
use crate::engine::fast::code::{Reference, Site};
use crate::engine::fast::context::{Context, NULL_PAGE};
use crate::engine::lower::{Access, Op, Operand};
use core::mem::offset_of;
use svc_bytecode::Index;
use svc_isa::{Base, Memory, Reg};

/// The operand of an access.
#[derive(Clone, Copy)]
pub struct Target {
    pub memory: Memory,
    /// Whether the processor may refuse it, and then whether it is a store.
    may_fault: Option<bool>,
}

impl Target {
    pub fn valid(memory: Memory) -> Target {
        Target { memory, may_fault: None }
    }
}

/// An index, with its kind and its scale.
type Scaled = ((Operand, Value), Index, u32);

/// What the last access left in the scratch registers, which the next one often needs again.
#[derive(Clone, Copy, Default)]
pub struct Scratch {
    /// SECOND holds this index, widened.
    index: Option<(Operand, Index)>,
    /// FIRST holds this base plus this scaled index, and is near.
    sum: Option<(Operand, Operand, Index, u32)>,
}

impl Scratch {
    #[inline]
    pub fn overwrite(&mut self, reg: Reg) {
        match reg {
            FIRST => self.sum = None,
            SECOND => self.index = None,
            _ => {}
        }
    }

    /// Notes that an operand gets a new value.
    #[inline]
    pub fn forget(&mut self, changed: Operand) {
        self.index.take_if(|(index, _)| *index == changed);
        self.sum.take_if(|(base, index, ..)| *base == changed || *index == changed);
    }
}

fn reference(memory: Memory, writes: bool) -> Reference {
    let (register, scale) = memory.index.map_or((0, 0), |(reg, scale)| (reg.0, scale));
    Reference { register, scale, writes, offset: memory.offset }
}

impl Compiler<'_> {
    /// Whether guard pages refuse each such access that is near but invalid.
    pub(super) fn is_guarded(&self, writes: bool) -> bool {
        let splits_page = !u64::from(self.procedure.writable_start()).is_multiple_of(NULL_PAGE);
        self.uses_guards && !(writes && splits_page)
    }

    /// The lowest valid address, and the place of the limits that count from it.
    pub(super) fn area(&self, writes: bool) -> (i32, usize) {
        if writes {
            (self.procedure.writable_start() as i32, offset_of!(Context, write_limits))
        } else {
            (NULL_PAGE as i32, offset_of!(Context, read_limits))
        }
    }

    /// An index as 64 bits, in SECOND unless it was in a register so.
    pub(super) fn widened(&mut self, (operand, index): (Operand, Value), kind: Index) -> Reg {
        let bound = self.bound_of(operand);
        let is_wide = match kind {
            Index::I64 => true,
            Index::U32 => bound.fits(32),
            Index::S32 => bound.bits() <= 31,
        };
        if is_wide {
            return self.in_a_register(index, SECOND);
        }
        if self.scratch.index != Some((operand, kind)) {
            let place = self.in_a_place(index, SECOND);
            self.asm.widen(kind == Index::S32, SECOND, place);
            self.scratch.index = Some((operand, kind));
        }
        SECOND
    }

    /// `base + index + offset` as an operand, which may use FIRST.
    pub(super) fn sum(&mut self, base: Value, index: Option<(Reg, u8)>, offset: i32) -> Memory {
        match base.small().and_then(|base| base.checked_add(offset)) {
            Some(offset) => Memory { base: Base::None, index, offset },
            None => Memory { base: Base::Reg(self.in_a_register(base, FIRST)), index, offset },
        }
    }

    /// Gives the operand for an access, which may use FIRST or SECOND, but not both.
    pub(super) fn target(
        &mut self,
        op: &Op,
        access: Access,
        writes: bool,
        base: Value,
        index: Value,
    ) -> Target {
        let (lowest, limits) = self.area(writes);
        let (start, size) = (i64::from(access.offset), access.size() as i64);
        if access.index.is_none() {
            let static_end = self.procedure.module.image().module().layout.static_end;
            if let Value::Const(address) = base
                && let first = start.wrapping_add(address as i64)
                && (lowest.into()..=i64::from(static_end) - size).contains(&first)
            {
                return Target::valid(at(MEMORY, first as i32));
            }
            let frame_size = i64::from(self.procedure.body.proc.frame_size);
            if op.sources[0] == Operand::FrameAddress && (0..=frame_size - size).contains(&start) {
                let key = Some((Operand::FrameAddress, Operand::FrameAddress, Index::I64, 0));
                if self.scratch.sum != key {
                    self.load(FIRST, base);
                    self.scratch.sum = key;
                }
                return Target::valid(indexed(MEMORY, FIRST, 1, access.offset));
            }
        }
        let index = access.index.map(|(kind, scale)| ((op.sources[1], index), kind, scale));
        if self.is_guarded(writes) {
            return self.near_target(op, (op.sources[0], base), index, access.offset, writes);
        }
        let scaled = index.map(|(index, kind, scale)| (self.widened(index, kind), scale as u8));
        let offset = self.sum(base, scaled, access.offset - lowest);
        self.scratch.overwrite(FIRST);
        self.asm.load_address(FIRST, offset);
        self.asm.compare(FIRST, context_at(limits + 8 * size.ilog2() as usize));
        let memory = indexed(MEMORY, FIRST, 1, lowest);
        self.refuse_if_above(op, memory, writes);
        Target::valid(memory)
    }

    /// Gives an operand that lies in memory or in its guards.
    pub(super) fn near_target(
        &mut self,
        op: &Op,
        (base_operand, base): (Operand, Value),
        index: Option<Scaled>,
        offset: i32,
        writes: bool,
    ) -> Target {
        let target = |reg, scale, offset| Target {
            memory: indexed(MEMORY, reg, scale, offset),
            may_fault: Some(writes),
        };
        let base_bound = self.bound_of(base_operand);
        let Some((index, kind, scale)) = index else {
            let mut target = target(self.in_a_register(base, FIRST), 1, offset);
            if !base_bound.is_near() {
                target.memory = self.make_near(op, target.memory, writes);
            }
            self.narrow(base_operand, Bound::ACCESSED);
            return target;
        };
        let key = (base_operand, index.0, kind, scale);
        if self.scratch.sum == Some(key) {
            return target(FIRST, 1, offset);
        }
        let scaled_bound = self.bound_of(index.0).widened(kind).times(scale);
        let scaled = (self.widened(index, kind), scale as u8);
        let constant = base.small().and_then(|base| base.checked_add(offset));
        let result = if let Some(offset) = constant.filter(|_| scaled_bound.is_near()) {
            target(scaled.0, scaled.1, offset)
        } else if base_bound.plus(scaled_bound).is_near() {
            let sum = self.sum(base, Some(scaled), 0);
            self.asm.load_address(FIRST, sum);
            self.scratch.sum = Some(key);
            target(FIRST, 1, offset)
        } else {
            // A small offset stays out of the sum, which the next access may then share.
            let kept = if (0..NULL_PAGE as i32).contains(&offset) { offset } else { 0 };
            let sum = self.sum(base, Some(scaled), offset - kept);
            self.asm.load_address(FIRST, sum);
            let target = target(FIRST, 1, kept);
            self.make_near(op, target.memory, writes);
            self.scratch.sum = (offset == kept).then_some(key);
            target
        };
        // If the access is valid, each part of its address is as near as the other allows.
        self.narrow(base_operand, Bound::ACCESSED.minus(scaled_bound));
        if kind == Index::I64 && (scale == 1 || scaled_bound != Bound::UNKNOWN) {
            let scaled = Bound::ACCESSED.minus(base_bound);
            if scaled != Bound::UNKNOWN {
                self.narrow(index.0, Bound::signed(scaled.bits() - scale.ilog2()));
            }
        }
        result
    }

    /// Refuses an operand of one register if no memory reaches that far, and gives one for the
    /// same address.
    fn make_near(&mut self, op: &Op, mut memory: Memory, writes: bool) -> Memory {
        let (mut reg, _) = memory.index.expect("a guest's address is the index");
        // A small offset can bring a wild base no further back than the null page.
        if !(0..NULL_PAGE as i32).contains(&memory.offset) {
            self.scratch.overwrite(FIRST);
            self.asm.load_address(FIRST, at(reg, memory.offset));
            reg = FIRST;
            memory = indexed(MEMORY, FIRST, 1, 0);
        }
        let is_beyond = self.asm.test_beyond_memory(reg);
        self.detour_if(is_beyond, Detour::Refused(self.site(op), reference(memory, writes)));
        memory
    }

    pub(super) fn refuse_if_above(&mut self, op: &Op, memory: Memory, writes: bool) {
        self.detour_if(
            Cond::AboveOrEqual,
            Detour::Refused(self.site(op), reference(memory, writes)),
        );
    }

    /// Says that the next instruction accesses a target, or some bytes after its start.
    pub(super) fn note_access(&mut self, op: &Op, target: Target) {
        if let Some(writes) = target.may_fault {
            // The signal handler reports the instruction's second byte.
            let site = self.site(op);
            self.faults.push(Site { offset: site.offset + 1, ..site });
            self.references.push(reference(target.memory, writes));
        }
    }
}
