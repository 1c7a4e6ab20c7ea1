//! `mov` and `fill`: short ones in line, and the others by a call of Rust.

use super::access::Target;
use super::assembler::{at, indexed};
use super::compiler::Compiler;
use super::detours::Detour;
use super::locals::Value;
use super::pinned::FLOATS;
use super::stubs::{CALLER_SAVED, move_or_fill};
use super::{CONTEXT, FUEL, MEMORY, XMM0, XMM1, context_at, field};
use crate::engine::fuel::BYTES_PER_UNIT;
use crate::engine::lower::{Kind, Op};
use svc_isa::Memory;
use svc_isa::x86_64::{Alu, Cond, Inst, Packed, RAX, RCX, RDI, RDX, RSI, Size, Transfer, xmm};

impl Compiler<'_> {
    pub(super) fn bulk(&mut self, op: &Op, [to, source, size]: [Value; 3]) {
        let fills = matches!(op.kind, Kind::Fill);
        if let Value::Const(size @ 4..BYTES_PER_UNIT) = size
            && (!fills || source.immediate(Size::Long) == Some(0))
        {
            return self.small_bulk(op, to, (!fills).then_some(source), size as i32);
        }
        let clobbered = CALLER_SAVED.iter().fold(FLOATS, |set, reg| set | reg.bit());
        self.save(clobbered & self.pinned.live_across(self.index));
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
        self.detour_if(Cond::NotEqual, Detour::BulkFault(self.site(op)));
    }

    /// Copies or zeroes up to four pieces, the last of which may overlap the one before.
    fn small_bulk(&mut self, op: &Op, to: Value, from: Option<Value>, size: i32) {
        let piece = 1 << size.min(16).ilog2();
        let piece_size = Size::of_bytes(piece as u32);
        let offsets = (0..size).step_by(piece as usize).map(|offset| offset.min(size - piece));
        let pieces = offsets.zip([XMM0, XMM1, xmm(2), xmm(3)]);
        let moved = |start: Memory, offset| Memory { offset: start.offset + offset, ..start };
        if let Some(from) = from {
            let start = if self.is_guarded(false) {
                self.near_target(op, (op.sources[1], from), None, 0, false)
            } else {
                self.check_range(op, from, size, false)
            };
            for (offset, dest) in pieces.clone() {
                let source = moved(start.memory, offset);
                self.access(
                    op,
                    start,
                    match piece {
                        16 => Inst::VectorLoad { dest, source },
                        _ => Inst::ToVector { size: piece_size, dest, source: source.into() },
                    },
                );
            }
        } else {
            self.asm.put(Inst::Packed { op: Packed::Xor, dest: XMM0, source: XMM0 });
        }
        // Nothing may be written unless everything can be.
        let start = if self.is_guarded(true) && piece == size {
            self.near_target(op, (op.sources[0], to), None, 0, true)
        } else {
            self.check_range(op, to, size, true)
        };
        for (offset, reg) in pieces {
            let dest = moved(start.memory, offset);
            let source = if from.is_some() { reg } else { XMM0 };
            self.access(
                op,
                start,
                match piece {
                    16 => Inst::VectorStore { dest, source },
                    _ => Inst::FromVector { size: piece_size, dest: dest.into(), source },
                },
            );
        }
    }

    /// Checks the first and the last byte.
    fn check_range(&mut self, op: &Op, start: Value, size: i32, writes: bool) -> Target {
        let (lowest, limits) = self.area(writes);
        let (offset, memory) = (self.sum(start, None, -lowest), indexed(MEMORY, RAX, 1, lowest));
        for (reg, sum) in [(RAX, offset), (RCX, at(RAX, size - 1))] {
            self.scratch.overwrite(reg);
            self.asm.load_address(reg, sum);
            self.asm.alu(Alu::Cmp, Size::Quad, reg, context_at(limits));
            self.refuse_if_above(op, memory, writes);
        }
        Target::valid(memory)
    }
}
