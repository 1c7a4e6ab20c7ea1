//! The assembler's syntax: operands and their modifiers, and the instructions for moves and frames.

use svc_ir::{Operand, Width};

use super::registers::*;
use super::select::OFFSET_LIMIT;
use super::{Writer, fits};
use crate::convention::is_float;
use crate::emit::{Memory, Origin, Placed, Spot};

/// The largest frame whose saved registers all have compressed loads and stores.
const COMPRESSED_FRAME: u32 = 496;

pub(super) fn is_out_of_reach(spot: Spot) -> bool {
    matches!(spot, Spot::Memory(Memory { origin: Origin::Reg(_), offset, .. }) if !fits(offset))
}

impl Writer<'_> {
    /// Tells whether the modifier suits the operand. `i` and `z` are gcc's; the others are our own.
    pub(super) fn operand(
        &mut self,
        Placed { spot, width }: Placed,
        modifier: Option<char>,
    ) -> bool {
        let text = match (modifier, spot) {
            (Some('z'), Spot::Immediate(0)) => "zero",
            (None | Some('z'), Spot::Reg(reg)) => name(reg),
            (
                None | Some('z' | 'a'),
                Spot::Memory(Memory { origin: Origin::Reg(base), offset, .. }),
            ) => {
                match modifier {
                    Some('a') => self.write(format_args!("{},{offset}", name(base))),
                    _ => self.write(format_args!("{offset}({})", name(base))),
                }
                ""
            }
            (None, Spot::Memory(Memory { origin: Origin::Data(number), .. })) => {
                return self.write_expression(Spot::Data(number));
            }
            (None | Some('z' | 'c'), _) => return self.write_expression(spot),
            (Some('i'), Spot::Reg(_)) => "",
            (Some('i'), _) => "i",
            // The suffix of an integer operation, the size of an access, and the format of a
            // conversion.
            (Some('w'), _) => ["w", ""][usize::from(width == Width::I64)],
            (Some('s'), _) => ["b", "h", "w", "d"][width.bytes().ilog2() as usize],
            (Some('f'), _) => [["w", "l"], ["s", "d"]][usize::from(width.is_float())]
                [usize::from(width.bytes() == 8)],
            _ => return false,
        };
        self.out.push_str(text);
        true
    }

    /// Gives the same memory with an offset that fits.
    pub(super) fn reach(&mut self, spot: Spot) -> Spot {
        match spot {
            Spot::Memory(Memory { origin: Origin::Reg(base), offset, .. }) if !fits(offset) => {
                let low = offset << 52 >> 52;
                self.put(
                    "li t6,%0; add t6,t6,%1",
                    &[Spot::Immediate(offset - low).word(), Spot::Reg(base).word()],
                );
                Spot::Memory(Memory::at(Origin::Reg(REACH), low))
            }
            _ => spot,
        }
    }

    pub(super) fn copy(&mut self, from: Spot, to: Spot) {
        let is_float = |spot| matches!(spot, Spot::Reg(reg) if is_float(reg));
        let template = match (from, to) {
            _ if from == to => return,
            (Spot::Memory(_), Spot::Memory(_)) => {
                self.copy(from, Spot::Reg(RELAY));
                return self.copy(Spot::Reg(RELAY), to);
            }
            (Spot::Memory(_), _) if is_float(to) => "fld %1,%0",
            (Spot::Memory(_), _) => "ld %1,%0",
            (_, Spot::Memory(_)) if is_float(from) => "fsd %0,%1",
            (_, Spot::Memory(_)) => "sd %0,%1",
            _ if is_float(from) => "fmv.d %1,%0",
            _ if is_float(to) => "fmv.d.x %1,%0",
            _ => "mv %1,%0",
        };
        self.put(template, &[from.word(), to.word()]);
    }

    pub(super) fn constant(&mut self, constant: Operand, to: Spot) {
        match (constant, to) {
            (Operand::I32(0) | Operand::I64(0) | Operand::F64(0), _) => {
                self.copy(Spot::Reg(ZERO), to)
            }
            (Operand::F32(bits), Spot::Reg(_)) => {
                self.put(
                    "li t6,%1; fmv.w.x %0,t6",
                    &[to.word(), Spot::Immediate((bits as i32).into()).word()],
                );
            }
            (Operand::F64(bits), Spot::Reg(_)) => {
                let pooled = self.pooled(bits);
                self.put("fld %0,%1,t6", &[to.word(), pooled.word()]);
            }
            (_, Spot::Reg(_)) => self.integer(constant, to),
            // A slot is read whole, and a `float` has to come out of it boxed. The store may need
            // `t6` itself.
            (Operand::F32(_) | Operand::F64(_), _) => {
                self.constant(constant, Spot::Reg(RELAY));
                self.copy(Spot::Reg(RELAY), to);
            }
            _ => {
                let carrier = Spot::Reg(if is_out_of_reach(to) { RELAY } else { REACH });
                self.integer(constant, Spot::Reg(REACH));
                self.copy(Spot::Reg(REACH), carrier);
                self.copy(carrier, to);
            }
        }
    }

    fn integer(&mut self, constant: Operand, to: Spot) {
        let (template, source) = match constant {
            Operand::Slot(slot, offset) => {
                ("addi %0,%a1", Spot::Memory(self.frame.slot(slot, offset)))
            }
            Operand::Sym(sym, offset @ 0..OFFSET_LIMIT) if self.unit.is_near(sym) => {
                ("lla %0,%1", Spot::Symbol(sym, offset.into()))
            }
            Operand::Sym(sym, offset) => {
                self.put(
                    if self.unit.is_near(sym) { "lla %0,%1" } else { "la %0,%1" },
                    &[to.word(), Spot::Symbol(sym, 0).word()],
                );
                return self.add(to, offset.into());
            }
            _ => match constant.as_int().unwrap_or_default() {
                // `li` would take more than three instructions.
                number
                    if [number, !number].iter().all(|&bits| {
                        i32::try_from(bits >> (bits.trailing_zeros() % 64)).is_err()
                    }) =>
                {
                    ("ld %0,%1", self.pooled(number as u64))
                }
                number => ("li %0,%1", Spot::Immediate(number)),
            },
        };
        self.put(template, &[to.word(), source.word()]);
    }

    /// Adds to a register. If that is `t6`, a large number borrows the other scratch register.
    fn add(&mut self, reg: Spot, number: i64) {
        let template = match reg {
            _ if number == 0 => return,
            _ if fits(number) => "addi %0,%0,%1",
            Spot::Reg(REACH) => "fmv.d.x ft10,t5; li t5,%1; add %0,%0,t5; fmv.x.d t5,ft10",
            _ => "li t6,%1; add %0,%0,t6",
        };
        self.put(template, &[reg.word(), Spot::Immediate(number).word()]);
    }

    /// How far the stack pointer is below the caller's while registers are saved and restored.
    fn first_step(&self) -> u32 {
        if self.frame.size <= COMPRESSED_FRAME {
            self.frame.size
        } else {
            self.frame.saved_bytes.next_multiple_of(16)
        }
    }

    fn saved_at(&self, depth: u32) -> Spot {
        Spot::Memory(Memory::at(Origin::Reg(SP), (self.first_step() - depth).into()))
    }

    pub(super) fn prologue(&mut self) {
        let (frame, first_step) = (self.frame, self.first_step());
        self.add(Spot::Reg(SP), -i64::from(first_step));
        self.describe_top(SP, first_step);
        frame
            .saved
            .iter()
            .for_each(|&(reg, depth)| self.copy(Spot::Reg(reg), self.saved_at(depth)));
        if let Some((pointer, depth)) = frame.pointer {
            self.describe_saved_registers();
            self.put("addi %0,%a1", &[Spot::Reg(pointer).word(), self.saved_at(depth).word()]);
            self.describe_top(pointer, depth);
        }
        self.add(Spot::Reg(SP), -i64::from(frame.size - first_step));
        if frame.pointer.is_none() && frame.size > first_step {
            self.describe_top(SP, frame.size);
        }
    }

    pub(super) fn epilogue(&mut self) {
        let (frame, first_step) = (self.frame, self.first_step());
        match frame.pointer {
            Some((_, depth)) => {
                self.put("addi sp,s0,%0", &[Spot::Immediate(-i64::from(first_step - depth)).word()])
            }
            None => self.add(Spot::Reg(SP), (frame.size - first_step).into()),
        }
        if frame.pointer.is_some() || frame.size > first_step {
            self.describe_top(SP, first_step);
        }
        frame
            .saved
            .iter()
            .for_each(|&(reg, depth)| self.copy(self.saved_at(depth), Spot::Reg(reg)));
        self.add(Spot::Reg(SP), first_step.into());
        self.describe_top(SP, 0);
        self.describe_restored_registers();
    }
}
