//! `mov` and `fill`: short ones in line, and the others by a call of Rust.

use super::access::Target;
use super::compiler::Compiler;
use super::detours::Detour;
use super::host::stubs::CALLER_SAVED;
use super::host::{Cond, FIRST, FLOAT_SCRATCH, FUEL, MEMORY, SECOND};
use super::locals::Value;
use super::pinned::FLOATS;
use super::stubs::move_or_fill;
use super::{at, context_at, field, indexed};
use crate::engine::fuel::BYTES_PER_UNIT;
use crate::engine::lower::{Kind, Op};
use svc_isa::Memory;

impl Compiler<'_> {
    pub(super) fn bulk(&mut self, op: &Op, [to, source, size]: [Value; 3]) {
        let fills = matches!(op.kind, Kind::Fill);
        if let Value::Const(size @ 4..BYTES_PER_UNIT) = size
            && (!fills || matches!(source, Value::Const(byte) if byte as u8 == 0))
        {
            return self.small_bulk(op, to, (!fills).then_some(source), size as i32);
        }
        let clobbered = CALLER_SAVED.iter().fold(FLOATS, |set, reg| set | reg.bit());
        self.save(clobbered & self.pinned.live_across(self.index));
        self.in_register &= !clobbered;
        let function = if fills { move_or_fill::<true> } else { move_or_fill::<false> };
        self.asm.store(field!(fuel), FUEL);
        self.call_rust(function as usize, [to, source, size]);
        self.asm.load(FUEL, field!(fuel));
        self.asm.compare_low_half(FIRST, 0);
        self.detour_if(Cond::NotEqual, Detour::BulkFault(self.site(op)));
    }

    /// Copies or zeroes up to four pieces, the last of which may overlap the one before.
    fn small_bulk(&mut self, op: &Op, to: Value, from: Option<Value>, size: i32) {
        let piece = 1 << size.min(16).ilog2();

        let offsets = (0..size).step_by(piece as usize).map(|offset| offset.min(size - piece));
        let pieces = offsets.zip(FLOAT_SCRATCH);
        let moved = |start: Memory, offset| Memory { offset: start.offset + offset, ..start };
        if let Some(from) = from {
            let start = if self.is_guarded(false) {
                self.near_target(op, (op.sources[1], from), None, 0, false)
            } else {
                self.check_range(op, from, size, false)
            };
            for (offset, reg) in pieces.clone() {
                self.transfer(op, start, moved(start.memory, offset), (reg, piece as u32), true);
            }
        } else {
            self.asm.load_float_constant(FLOAT_SCRATCH[0], 0);
        }

        // Nothing may be written unless everything can be.
        let start = if self.is_guarded(true) && piece == size {
            self.near_target(op, (op.sources[0], to), None, 0, true)
        } else {
            self.check_range(op, to, size, true)
        };
        for (offset, reg) in pieces {
            let source = if from.is_some() { reg } else { FLOAT_SCRATCH[0] };
            self.transfer(op, start, moved(start.memory, offset), (source, piece as u32), false);
        }
    }

    /// Checks the first and the last byte.
    fn check_range(&mut self, op: &Op, start: Value, size: i32, writes: bool) -> Target {
        let (lowest, limits) = self.area(writes);
        let (offset, memory) = (self.sum(start, None, -lowest), indexed(MEMORY, FIRST, 1, lowest));
        for (reg, sum) in [(FIRST, offset), (SECOND, at(FIRST, size - 1))] {
            self.scratch.overwrite(reg);
            self.asm.load_address(reg, sum);
            self.asm.compare(reg, context_at(limits));
            self.refuse_if_above(op, memory, writes);
        }
        Target::valid(memory)
    }
}
