//! Access to the guest's memory and its stack.
//!
//! An access is checked with one compare, unless it is known to be valid: it is to static data, or
//! within the frame, or between two that went through the same unchanged local with no label or
//! call between them. Memory never shrinks, and the valid addresses are contiguous, so none of
//! these can become invalid.

use super::assembler::{at, indexed};
use super::compiler::{Compiler, Detour};
use super::locals::{FLOATS, Value};
use super::stubs::{CALLER_SAVED, move_or_fill};
use super::{CONTEXT, FUEL, XMM0, XMM1, context_at, field, slot};
use crate::engine::fast::context::{Context, NULL_PAGE, Stop};
use crate::engine::fuel::BYTES_PER_UNIT;
use crate::engine::lower::{Access, Kind, Op, Operand};
use core::mem::offset_of;
use svc_bytecode::{Index, STACK_ALIGNMENT, Type, Width};
use svc_isa::x86_64::{
    Alu, Cond, Extend, Inst, Packed, RAX, RCX, RDI, RDX, RSI, Size, Transfer, xmm,
};
use svc_isa::{Base, Memory, Place, Reg};

/// For each register that holds a local, the offsets from it that are known to be readable, and
/// writable.
#[derive(Default)]
pub struct Checked([[Option<(i64, i64)>; 2]; 16]);

impl Checked {
    pub fn forget(&mut self, reg: Reg) {
        if let Some(known) = self.0.get_mut(usize::from(reg.0)) {
            *known = [None; 2];
        }
    }

    /// Whether the offsets from `start` to `end` are known to be valid. From now on they are.
    fn learn(&mut self, reg: Reg, writes: bool, start: i64, end: i64) -> bool {
        let known = &mut self.0[usize::from(reg.0)][..=usize::from(writes)];
        let was_known =
            known[usize::from(writes)].is_some_and(|(low, high)| low <= start && end <= high);
        for span in known {
            let (low, high) = span.unwrap_or((start, end));
            *span = Some((low.min(start), high.max(end)));
        }
        was_known
    }
}

impl Compiler<'_> {
    /// The lowest valid address, the limits that count from it, and the fault for passing them.
    fn area(&self, writes: bool) -> (i32, usize, Stop) {
        match writes {
            true => (
                self.procedure.writable_start() as i32,
                offset_of!(Context, write_limits),
                Stop::WriteFault,
            ),
            false => (NULL_PAGE as i32, offset_of!(Context, read_limits), Stop::ReadFault),
        }
    }

    /// An index as 64 bits, in RCX unless it was in a register so.
    fn widened(&mut self, kind: Index, index: Value) -> Reg {
        if kind == Index::I64 {
            return self.in_a_register(index, RCX);
        }
        let place = self.in_a_place(index, RCX);
        self.asm.widen(kind == Index::S32, RCX, place);
        RCX
    }

    /// `base + index + offset` as an operand, which may use RAX.
    fn sum(&mut self, base: Value, index: Option<(Reg, u8)>, offset: i32) -> Memory {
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
        let mut index = (self.widened(kind, index), scale as u8);
        if !matches!(scale, 1 | 2 | 4 | 8) {
            let size = Size::Quad;
            if let Ok(value) = i32::try_from(scale) {
                self.asm.put(Inst::MultiplyImmediate {
                    size,
                    dest: RCX,
                    source: index.0.into(),
                    value,
                });
            } else {
                self.asm.load(RCX, index.0);
                self.asm.load_constant(RAX, scale.into());
                self.asm.put(Inst::Multiply { size, dest: RCX, source: RAX.into() });
            }
            index = (RCX, 1);
        }
        let address = self.sum(base, Some(index), 0);
        self.produce(op, Type::I64, base, &[], |this, dest| this.asm.load_address(dest, address));
    }

    /// Checks an access, and gives the operand for it, which may use RAX.
    fn checked_place(
        &mut self,
        op: &Op,
        access: Access,
        writes: bool,
        base: Value,
        index: Value,
    ) -> Memory {
        let (lowest, limits, fault) = self.area(writes);
        let (start, size) = (i64::from(access.offset), access.size());
        let end = start + size as i64;
        let mut direct = None;
        match (access.index, base) {
            (Some(_), _) => {}
            (None, Value::Const(address)) => {
                let (first, statics) = (
                    start.wrapping_add(address as i64),
                    self.procedure.module.image().module().layout,
                );
                if (lowest.into()..=i64::from(statics.static_end) - size as i64).contains(&first) {
                    return at(CONTEXT, first as i32);
                }
            }
            (None, _) if op.sources[0] == Operand::FrameAddress => {
                if start >= 0 && end <= self.procedure.body.proc.frame_size.into() {
                    self.load(RAX, base);
                    return indexed(CONTEXT, RAX, 1, access.offset);
                }
            }
            (None, Value::At(Place::Reg(reg))) => {
                let place = direct.insert(indexed(CONTEXT, reg, 1, access.offset));
                if self.register_of(op.sources[0]).is_some()
                    && self.checked.learn(reg, writes, start, end)
                {
                    return *place;
                }
            }
            (None, Value::At(_)) => {}
        }
        let index = access.index.map(|(kind, scale)| (self.widened(kind, index), scale as u8));
        let offset = self.sum(base, index, access.offset - lowest);
        self.asm.load_address(RAX, offset);
        self.asm.alu(Alu::Cmp, Size::Quad, RAX, context_at(limits + 8 * size.ilog2() as usize));
        self.fault_if(Cond::AboveOrEqual, op, fault);
        direct.unwrap_or(indexed(CONTEXT, RAX, 1, lowest))
    }

    pub(super) fn load_from_memory(&mut self, op: &Op, access: Access, base: Value, index: Value) {
        let source = self.checked_place(op, access, false, base, index).into();
        let size = Size::of_bytes(access.size() as u32);
        self.produce(op, access.ty, base, &[], |this, dest| {
            let extend = |op, size| Inst::Extend { op, size, dest, source };
            this.asm.put(match access.width {
                Width::S8 => extend(Extend::SignByte, Size::Quad),
                Width::U8 => extend(Extend::ZeroByte, Size::Long),
                Width::S16 => extend(Extend::SignWord, Size::Quad),
                Width::U16 => extend(Extend::ZeroWord, Size::Long),
                Width::S32 => extend(Extend::SignLong, Size::Quad),
                Width::U32 | Width::Full if access.ty.is_float() => {
                    Inst::ToVector { size, dest, source }
                }
                Width::U32 | Width::Full => Inst::Load { size, dest, source },
            });
        });
    }

    pub(super) fn store_to_memory(
        &mut self,
        op: &Op,
        access: Access,
        [base, index, value]: [Value; 3],
    ) {
        let dest = self.checked_place(op, access, true, base, index).into();
        let size = Size::of_bytes(access.size() as u32);
        if let Some(value) = value.immediate(size) {
            return self.asm.put(Inst::StoreImmediate { size, dest, value });
        }
        let source = self.in_a_register(value, RCX);
        self.asm.put(if source.is_float() {
            Inst::FromVector { size, dest, source }
        } else {
            Inst::Store { size, dest, source }
        });
    }

    pub(super) fn bulk(&mut self, op: &Op, [to, source, size]: [Value; 3]) {
        let fills = matches!(op.kind, Kind::Fill);
        if let Value::Const(size @ 4..BYTES_PER_UNIT) = size
            && (!fills || source.immediate(Size::Long) == Some(0))
        {
            return self.small_bulk(op, to, (!fills).then_some(source), size as i32);
        }
        let clobbered = CALLER_SAVED.iter().fold(FLOATS, |set, reg| set | reg.bit());
        self.save(clobbered);
        self.in_register &= !clobbered;
        // The operands go through scratch registers, since they may be in one another's places.
        self.load(RAX, to);
        self.load(RCX, source);
        self.load(RDX, size);
        self.asm.load(RDI, RAX);
        self.asm.load(RSI, RCX);
        self.asm.load(RCX, CONTEXT);
        self.asm.store(field!(fuel), FUEL);
        self.asm.far(
            Transfer::Call,
            RAX,
            if fills { move_or_fill::<true> } else { move_or_fill::<false> } as usize,
        );
        self.asm.load(FUEL, field!(fuel));
        self.asm.test(Size::Long, RAX);
        self.detour_if(Cond::NotEqual, Detour::Fault(None, self.site(op)));
    }

    /// Copies or zeroes up to four pieces, the last of which may overlap the one before.
    fn small_bulk(&mut self, op: &Op, to: Value, from: Option<Value>, size: i32) {
        let piece = 1 << size.min(16).ilog2();
        let piece_size = Size::of_bytes(piece as u32);
        let offsets = (0..size).step_by(piece as usize).map(|offset| offset.min(size - piece));
        let pieces = offsets.zip([XMM0, XMM1, xmm(2), xmm(3)]);
        if let Some(from) = from {
            let lowest = self.check_range(op, from, size, false);
            for (offset, dest) in pieces.clone() {
                let source = indexed(CONTEXT, RAX, 1, lowest + offset);
                self.asm.put(match piece {
                    16 => Inst::VectorLoad { dest, source },
                    _ => Inst::ToVector { size: piece_size, dest, source: source.into() },
                });
            }
        } else {
            self.asm.put(Inst::Packed { op: Packed::Xor, dest: XMM0, source: XMM0 });
        }
        let lowest = self.check_range(op, to, size, true);
        for (offset, reg) in pieces {
            let dest = indexed(CONTEXT, RAX, 1, lowest + offset);
            let source = if from.is_some() { reg } else { XMM0 };
            self.asm.put(match piece {
                16 => Inst::VectorStore { dest, source },
                _ => Inst::FromVector { size: piece_size, dest: dest.into(), source },
            });
        }
    }

    /// Leaves in RAX the distance of a valid range from the address that it gives.
    fn check_range(&mut self, op: &Op, start: Value, size: i32, writes: bool) -> i32 {
        let (lowest, limits, fault) = self.area(writes);
        let offset = self.sum(start, None, -lowest);
        for (reg, sum) in [(RAX, offset), (RCX, at(RAX, size - 1))] {
            self.asm.load_address(reg, sum);
            self.asm.alu(Alu::Cmp, Size::Quad, reg, context_at(limits));
            self.fault_if(Cond::AboveOrEqual, op, fault);
        }
        lowest
    }

    /// Takes bytes from the guest's stack, and leaves their address in RAX.
    fn allocate(&mut self, op: &Op, size: Value) {
        let size = self.in_a_place(size, RCX);
        self.asm.load(RAX, field!(stack.pointer));
        self.asm.alu(Alu::Sub, Size::Quad, RAX, size);
        self.fault_if(Cond::Below, op, Stop::StackOverflow);
        self.asm.alu_immediate(Alu::And, Size::Quad, RAX, -(STACK_ALIGNMENT as i32));
        self.move_stack_pointer(op);
    }

    fn move_stack_pointer(&mut self, op: &Op) {
        self.asm.alu(Alu::Cmp, Size::Quad, RAX, field!(stack.limit));
        self.fault_if(Cond::Below, op, Stop::StackOverflow);
        self.asm.store(field!(stack.pointer), RAX);
    }

    fn frame_address(&self) -> Memory {
        slot(self.procedure.layout.slot_of(Operand::FrameAddress))
    }

    pub(super) fn open_frame(&mut self, op: &Op) {
        self.allocate(op, Value::Const(self.procedure.body.proc.frame_size.into()));
        self.asm.store(self.frame_address(), RAX);
    }

    pub(super) fn close_frame(&mut self) {
        self.asm.load(RAX, self.frame_address());
        self.asm.alu_immediate(
            Alu::Add,
            Size::Quad,
            RAX,
            self.procedure.body.proc.frame_size as i32,
        );
        self.asm.store(field!(stack.pointer), RAX);
    }

    pub(super) fn alloca(&mut self, op: &Op, size: Value) {
        self.allocate(op, size);
        self.copy(op, Value::At(RAX.into()));
    }

    pub(super) fn set_stack_pointer(&mut self, op: &Op, address: Value) {
        self.load(RAX, address);
        self.asm.alu(Alu::Cmp, Size::Quad, RAX, field!(stack.top));
        self.fault_if(Cond::Above, op, Stop::StackOverflow);
        self.move_stack_pointer(op);
    }
}
