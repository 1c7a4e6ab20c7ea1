//! Loads and stores.
//!
//! Static data and the frame are always valid. Without guard pages, any other access is checked
//! with one compare. With them, only an address that is not known to be [near](super::bounds) is
//! compared, and the processor refuses the rest.

use super::assembler::{at, indexed};
use super::bounds::Bound;
use super::compiler::Compiler;
use super::detours::Detour;
use super::fusion::DeferredLoad;
use super::locals::Value;
use super::{MEMORY, context_at, field};
use crate::engine::fast::code::{Reference, Site};
use crate::engine::fast::context::{Context, NULL_PAGE};
use crate::engine::lower::{Access, Op, Operand};
use core::mem::offset_of;
use svc_bytecode::{Index, Type, Width};
use svc_isa::x86_64::{Alu, Cond, Extend, Inst, RAX, RCX, Size};
use svc_isa::{Base, Memory, Place, Reg};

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
    /// RCX holds this index, widened.
    index: Option<(Operand, Index)>,
    /// RAX holds this base plus this scaled index, and is near.
    sum: Option<(Operand, Operand, Index, u32)>,
}

impl Scratch {
    #[inline]
    pub fn overwrite(&mut self, reg: Reg) {
        match reg {
            RAX => self.sum = None,
            RCX => self.index = None,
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

    /// An index as 64 bits, in RCX unless it was in a register so.
    fn widened(&mut self, (operand, index): (Operand, Value), kind: Index) -> Reg {
        let bound = self.bound_of(operand);
        let is_wide = match kind {
            Index::I64 => true,
            Index::U32 => bound.fits(32),
            Index::S32 => bound.bits() <= 31,
        };
        if is_wide {
            return self.in_a_register(index, RCX);
        }
        if self.scratch.index != Some((operand, kind)) {
            let place = self.in_a_place(index, RCX);
            self.asm.widen(kind == Index::S32, RCX, place);
            self.scratch.index = Some((operand, kind));
        }
        RCX
    }

    /// `base + index + offset` as an operand, which may use RAX.
    pub(super) fn sum(&mut self, base: Value, index: Option<(Reg, u8)>, offset: i32) -> Memory {
        match base.immediate(Size::Quad).and_then(|base| base.checked_add(offset)) {
            Some(offset) => Memory { base: Base::None, index, offset },
            None => Memory { base: Base::Reg(self.in_a_register(base, RAX)), index, offset },
        }
    }

    pub(super) fn index_address(
        &mut self,
        op: &Op,
        kind: Index,
        scale: u32,
        base: Value,
        index: Value,
    ) {
        let index = self.widened((op.sources[1], index), kind);
        // An address can scale by up to 8, and the rest takes a multiplication.
        let last = 1 << scale.trailing_zeros().min(3);
        let index = match i32::try_from(scale / last) {
            Ok(1) => (index, last as u8),
            Ok(factor) => {
                self.asm.multiply_by(Size::Quad, RCX, index, factor);
                (RCX, last as u8)
            }
            Err(_) => {
                self.asm.load(RCX, index);
                self.asm.load_constant(RAX, scale.into());
                self.asm.put(Inst::Multiply { size: Size::Quad, dest: RCX, source: RAX.into() });
                (RCX, 1)
            }
        };
        let address = self.sum(base, Some(index), 0);
        self.produce(op, Type::I64, base, &[], |this, dest| this.asm.load_address(dest, address));
    }

    /// Gives the operand for an access, which may use RAX or RCX, but not both.
    fn target(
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
                self.load(RAX, base);
                return Target::valid(indexed(MEMORY, RAX, 1, access.offset));
            }
        }
        let index = access.index.map(|(kind, scale)| ((op.sources[1], index), kind, scale));
        if self.is_guarded(writes) {
            return self.near_target(op, (op.sources[0], base), index, access.offset, writes);
        }
        let scaled = index.map(|(index, kind, scale)| (self.widened(index, kind), scale as u8));
        let offset = self.sum(base, scaled, access.offset - lowest);
        self.scratch.overwrite(RAX);
        self.asm.load_address(RAX, offset);
        self.asm.alu(Alu::Cmp, Size::Quad, RAX, context_at(limits + 8 * size.ilog2() as usize));
        let memory = indexed(MEMORY, RAX, 1, lowest);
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
            let mut target = target(self.in_a_register(base, RAX), 1, offset);
            if !base_bound.is_near() {
                target.memory = self.make_near(op, target.memory, writes);
            }
            self.narrow(base_operand, Bound::ACCESSED);
            return target;
        };
        let key = (base_operand, index.0, kind, scale);
        if self.scratch.sum == Some(key) {
            return target(RAX, 1, offset);
        }
        let scaled_bound = self.bound_of(index.0).widened(kind).times(scale);
        let scaled = (self.widened(index, kind), scale as u8);
        let constant = base.immediate(Size::Quad).and_then(|base| base.checked_add(offset));
        let result = if let Some(offset) = constant.filter(|_| scaled_bound.is_near()) {
            target(scaled.0, scaled.1, offset)
        } else if base_bound.plus(scaled_bound).is_near() {
            let sum = self.sum(base, Some(scaled), 0);
            self.asm.load_address(RAX, sum);
            self.scratch.sum = Some(key);
            target(RAX, 1, offset)
        } else {
            // A small offset stays out of the sum, which the next access may then share.
            let kept = if (0..NULL_PAGE as i32).contains(&offset) { offset } else { 0 };
            let sum = self.sum(base, Some(scaled), offset - kept);
            self.asm.load_address(RAX, sum);
            let target = target(RAX, 1, kept);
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
            self.scratch.overwrite(RAX);
            self.asm.load_address(RAX, at(reg, memory.offset));
            (reg, memory) = (RAX, indexed(MEMORY, RAX, 1, 0));
        }
        self.asm.alu(Alu::Cmp, Size::Quad, reg, field!(address_limit));
        self.refuse_if_above(op, memory, writes);
        memory
    }

    pub(super) fn refuse_if_above(&mut self, op: &Op, memory: Memory, writes: bool) {
        self.detour_if(
            Cond::AboveOrEqual,
            Detour::Refused(self.site(op), reference(memory, writes)),
        );
    }

    /// Appends an instruction that accesses a target, or some bytes after its start.
    pub(super) fn access(&mut self, op: &Op, target: Target, inst: Inst) {
        if let Some(writes) = target.may_fault {
            // The signal handler reports the instruction's second byte.
            let site = self.site(op);
            self.faults.push(Site { offset: site.offset + 1, ..site });
            self.references.push(reference(target.memory, writes));
        }
        self.asm.put(inst);
    }

    pub(super) fn load_from_memory(&mut self, op: &Op, access: Access, base: Value, index: Value) {
        let target = self.target(op, access, false, base, index);
        if self.can_defer(op, access) {
            self.deferred = Some(DeferredLoad { op: *op, target });
            return;
        }
        let source = target.memory.into();
        let size = Size::of_bytes(access.size() as u32);
        self.produce(op, access.ty, base, &[], |this, dest| {
            let extend = |op, size| Inst::Extend { op, size, dest, source };
            this.access(
                op,
                target,
                match access.width {
                    Width::S8 => extend(Extend::SignByte, Size::Quad),
                    Width::U8 => extend(Extend::ZeroByte, Size::Long),
                    Width::S16 => extend(Extend::SignWord, Size::Quad),
                    Width::U16 => extend(Extend::ZeroWord, Size::Long),
                    Width::S32 => extend(Extend::SignLong, Size::Quad),
                    Width::U32 | Width::Full if access.ty.is_float() => {
                        Inst::ToVector { size, dest, source }
                    }
                    Width::U32 | Width::Full => Inst::Load { size, dest, source },
                },
            );
        });
    }

    pub(super) fn store_to_memory(
        &mut self,
        op: &Op,
        access: Access,
        [base, index, value]: [Value; 3],
    ) {
        let target = self.target(op, access, true, base, index);
        let dest: Place = target.memory.into();
        let size = Size::of_bytes(access.size() as u32);
        if let Some(value) = value.immediate(size) {
            return self.access(op, target, Inst::StoreImmediate { size, dest, value });
        }
        let source = self.in_a_register(value, if dest.depends_on(RCX) { RAX } else { RCX });
        self.access(
            op,
            target,
            if source.is_float() {
                Inst::FromVector { size, dest, source }
            } else {
                Inst::Store { size, dest, source }
            },
        );
    }
}
