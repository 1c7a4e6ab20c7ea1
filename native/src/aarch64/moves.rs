//! The instructions for moves, constants and jumps.

use svc_codegen::{Class, Label};
use svc_ir::Operand;
use svc_isa::aarch64::{
    Access, Address, Alu, Convert, Extend, Inst, LR, Locate, Plain, Simd, Size, When, ZERO,
    constant, float_immediate,
};
use svc_isa::{Base, Memory, Place, Reg};

use super::registers::{FLOAT_SCRATCH, INT_SCRATCH, REACH, RELAY};
use super::{Aarch64, Placement, Special, Writer, jumps, merge};
use crate::emit::Callee;
use crate::target::Emit;
use crate::unit::{OFFSET_LIMIT, global};

impl Emit for Aarch64 {
    const RED_ZONE: u32 = 0;
    const LINK: Option<Reg> = Some(LR);
    const FRAME_POINTER_DEPTH: u32 = 16;
    const LEAST_ALIGNMENT: u32 = 4;
    const FUNCTION_ALIGNMENT: u32 = 8;
    const LOOP_ALIGNMENT: Option<(u8, u8)> = None;
    const SHARED_EPILOGUE_BELOW: f32 = 0.6;
    const RETURN: Inst = Inst::Plain(Plain::Return);
    const BRANCH_TARGET: Option<Inst> = Some(Inst::Plain(Plain::BranchTarget));

    fn scratch(class: Class) -> Reg {
        [INT_SCRATCH, FLOAT_SCRATCH][class as usize]
    }

    fn write(writer: &mut Writer, mut inst: Inst) {
        if let Inst::Access { op, address, .. } = &mut inst
            && let Address::Offset { base, offset } = *address
        {
            *address = writer.reach(*op, base, offset);
        }
        writer.put(inst);
    }

    fn write_special(
        writer: &mut Writer,
        special: &Special,
        placement: &mut Placement,
        successors: &[Label],
    ) {
        writer.special(special, placement, successors);
    }

    fn write_copy(writer: &mut Writer, from: Place, to: Place) {
        writer.copy(from, to, 8);
    }

    fn write_vector_copy(writer: &mut Writer, from: Place, to: Place) {
        writer.copy(from, to, 16);
    }

    fn write_constant(writer: &mut Writer, constant: Operand, to: Place) {
        match (constant, to) {
            (_, Place::Reg(dest)) if dest.is_float() => writer.float(constant, dest),
            (_, Place::Reg(dest)) => writer.integer(constant, dest),
            (Operand::Zeros(_), _) => {
                writer.float(constant, RELAY);
                writer.copy(RELAY, to, 16);
            }
            _ if constant.as_bits() == Some(0) => writer.copy(ZERO, to, 8),
            (_, Place::Memory(memory)) => {
                // A store that is out of reach needs that register itself.
                let carrier = if Access::Store64.fits(memory.offset) { REACH } else { RELAY };
                writer.integer(constant, REACH);
                writer.copy(REACH, carrier, 8);
                writer.copy(carrier, to, 8);
            }
        }
    }

    fn write_wide(writer: &mut Writer, reg: Reg, memory: Memory, is_load: bool) {
        writer.access(Access::plain(is_load, true, 16), reg, memory);
    }

    fn write_jump(writer: &mut Writer, label: u32) {
        writer.put(Inst::Jump { when: When::Always, label });
    }

    fn write_call(writer: &mut Writer, callee: Callee, is_tail: bool) {
        writer.put(match callee {
            Callee::Reg(target) => Inst::Indirect { target, is_call: !is_tail },
            Callee::Symbol(target) => Inst::Call { target, is_tail },
        });
    }

    fn write_prologue(writer: &mut Writer) {
        writer.prologue();
    }

    fn write_epilogue(writer: &mut Writer) {
        writer.epilogue();
    }

    fn revise(writer: &mut Writer) {
        merge::run(writer);
        jumps::mark_table_targets(writer);
        jumps::stretch(writer);
    }
}

impl Writer<'_> {
    fn copy(&mut self, from: impl Into<Place>, to: impl Into<Place>, bytes: u32) {
        match (from.into(), to.into()) {
            (from, to) if from == to => {}
            (from @ Place::Memory(_), to @ Place::Memory(_)) => {
                self.copy(from, RELAY, bytes);
                self.copy(RELAY, to, bytes);
            }
            (Place::Memory(memory), Place::Reg(reg)) => {
                self.access(Access::plain(true, reg.is_float(), bytes), reg, memory);
            }
            (Place::Reg(reg), Place::Memory(memory)) => {
                self.access(Access::plain(false, reg.is_float(), bytes), reg, memory);
            }
            (Place::Reg(source), Place::Reg(dest)) if bytes > 8 => {
                self.put(Inst::simd_unary(Simd::Or, 1, dest, source, 0));
            }
            (Place::Reg(source), Place::Reg(dest)) => self.put(Inst::copy_word(dest, source)),
        }
    }

    pub(super) fn copy_vector(&mut self, from: Reg, to: Reg) {
        self.copy(from, to, 16);
    }

    fn access(&mut self, op: Access, reg: Reg, Memory { base, offset, .. }: Memory) {
        let address = match base {
            Base::Reg(base) => self.reach(op, base, offset),
            Base::Symbol(symbol) => Address::Symbol { symbol, offset },
            Base::None => unreachable!("each place in the frame or the pool has a base"),
        };
        self.put(Inst::Access { op, reg, address });
    }

    /// Gives an address that the instruction can hold.
    fn reach(&mut self, op: Access, base: Reg, offset: i32) -> Address {
        if op.fits(offset) {
            return Address::at(base, offset);
        }
        let low = offset & 0xfff;
        if let Some(step) =
            Inst::add(Size::Double, REACH, base, (offset - low).into()).filter(|_| op.fits(low))
        {
            self.put(step);
            return Address::at(REACH, low);
        }
        self.number(REACH, offset as u64);
        Address::Indexed { base, index: REACH, extend: Extend::None, is_scaled: false }
    }

    pub(super) fn number(&mut self, dest: Reg, bits: u64) {
        for inst in constant(dest, bits) {
            self.put(inst);
        }
    }

    /// Gives `dest` a sum. Either register may be the stack pointer.
    pub(super) fn add(&mut self, dest: Reg, source: Reg, number: i64) {
        let size = Size::Double;
        if number == 0 && dest == source {
            return;
        }
        if let Some(inst) = Inst::add(size, dest, source, number) {
            return self.put(inst);
        }
        if source == REACH {
            // No other register is free, so the number is added a part at a time.
            let part = number.signum() * (number.abs().min(0xff_f000) & !0xfff);
            self.add(REACH, REACH, part);
            return self.add(dest, REACH, number - part);
        }
        let op = if number < 0 { Alu::Sub } else { Alu::Add };
        self.number(REACH, number.unsigned_abs());
        self.put(Inst::Extended {
            op,
            size,
            dest,
            left: source,
            right: REACH,
            extend: Extend::None,
            count: 0,
        });
    }

    fn integer(&mut self, constant: Operand, dest: Reg) {
        let near = |offset: i32| if (0..OFFSET_LIMIT).contains(&offset) { offset } else { 0 };
        match constant {
            Operand::Slot(slot, offset) => {
                let (base, start) = self.frame.slot(slot, 0);
                self.add(dest, base, i64::from(start) + i64::from(offset));
            }
            Operand::Sym(sym, offset) => {
                let (op, near) = if self.unit.is_near(sym) {
                    (Locate::Near, near(offset))
                } else {
                    (Locate::Global, 0)
                };
                self.put(Inst::Locate { op, dest, symbol: global(sym), offset: near });
                self.add(dest, dest, (offset - near).into());
            }
            _ => self.number(dest, constant.as_bits().expect("any other constant is a number")),
        }
    }

    fn float(&mut self, number: Operand, dest: Reg) {
        let size = if let Operand::F32(_) = number { Size::Word } else { Size::Double };
        let bits = number.as_bits().unwrap_or(0);
        if bits == 0 {
            self.put(Inst::simd_unary(Simd::Zero, 8, dest, dest, 0));
        } else if let Some(code) = number.as_float().and_then(float_immediate) {
            self.put(Inst::FloatConstant { size, dest, code });
        } else if constant(REACH, bits).count() == 1 {
            self.number(REACH, bits);
            self.put(Inst::Convert {
                op: Convert::BitsToFloat,
                to: size,
                from: size,
                dest,
                source: REACH,
            });
        } else {
            let pooled = self.pooled(bits);
            self.copy(pooled, dest, 8);
        }
    }
}
