//! Division, remainders and the high half of a product, which all need RAX and RDX.
//!
//! Division by a constant becomes a multiplication, after Granlund and Montgomery.

use super::XMM1;
use crate::engine::fast::context::Stop;
use crate::engine::jit::at;
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::Op;
use svc_bytecode::{BinaryOp, Type};
use svc_isa::Reg;
use svc_isa::x86_64::{Alu, Cond, DoubleWidth, Inst, RAX, RCX, RDX, Shift, Size};

impl Compiler<'_> {
    pub fn divide(&mut self, op: &Op, operator: BinaryOp, size: Size, a: Value, b: Value) {
        let is_product = matches!(operator, BinaryOp::MulH | BinaryOp::MulHU);
        let divisor = b.immediate(size).filter(|&divisor| divisor >= 2 && !is_product);
        if let (BinaryOp::Div, Some(divisor)) = (operator, divisor)
            && (divisor as u32).is_power_of_two()
        {
            return self.divide_by_shifting(op, size, a, divisor);
        }
        if divisor.is_none() {
            self.load(RCX, b);
        }
        self.load(if divisor.is_some() { RCX } else { RAX }, a);
        // RDX may hold a temporary.
        let keeps_rdx = self.free_registers & RDX.bit() == 0;
        if keeps_rdx {
            self.asm.load(XMM1, RDX);
        }
        let result = match divisor {
            Some(divisor) => self.by_constant(operator, size, divisor),
            None => self.double_width(op, operator, size, b.immediate(Size::Long)),
        };
        if keeps_rdx {
            self.asm.load(RAX, result);
            self.asm.load(RDX, XMM1);
        }
        self.copy(op, Value::At(if keeps_rdx { RAX } else { result }.into()));
    }

    /// A shift rounds down, so a negative dividend first gets one less than the divisor added.
    fn divide_by_shifting(&mut self, op: &Op, size: Size, a: Value, divisor: i32) {
        let dividend = self.in_a_register(a, RCX);
        self.produce(op, Type::I64, a, &[Value::At(dividend.into())], |this, dest| {
            this.asm.put(Inst::LoadAddress { size, dest, address: at(dividend, divisor - 1) });
            this.asm.test(size, dividend);
            this.asm.move_if(Cond::NoSign, dest, dividend);
            let count = Some(divisor.ilog2() as u8);
            this.asm.put(Inst::Shift { op: Shift::Sar, size, dest: dest.into(), count });
        });
    }

    /// Divides RCX by a constant of at least 2, and gives the register of the result.
    fn by_constant(&mut self, operator: BinaryOp, size: Size, divisor: i32) -> Reg {
        let is_signed = matches!(operator, BinaryOp::Div | BinaryOp::Mod);
        if size == Size::Long {
            self.asm.widen(is_signed, RCX, RCX.into());
        }
        let quotient = if is_signed {
            self.signed_quotient(size, divisor as u32)
        } else {
            self.unsigned_quotient(size, divisor as u32)
        };
        if matches!(operator, BinaryOp::Div | BinaryOp::DivU) {
            return quotient;
        }
        self.asm.put(Inst::MultiplyImmediate {
            size,
            dest: RAX,
            source: quotient.into(),
            value: divisor,
        });
        self.asm.alu(Alu::Sub, size, RCX, RAX);
        RCX
    }

    fn unsigned_quotient(&mut self, size: Size, divisor: u32) -> Reg {
        if size == Size::Long {
            self.multiply_high(DoubleWidth::Mul, u64::MAX / u64::from(divisor) + 1);
            return RDX;
        }
        // The multiplier's 65th bit adds the dividend, which is halved first so that the sum fits.
        let bits = divisor.next_power_of_two().ilog2();
        self.multiply_high(
            DoubleWidth::Mul,
            ((1u128 << (64 + bits)) / u128::from(divisor) + 1) as u64,
        );
        self.asm.load(RAX, RCX);
        self.asm.alu(Alu::Sub, Size::Quad, RAX, RDX);
        self.shift_by(Shift::Shr, RAX, 1);
        self.asm.alu(Alu::Add, Size::Quad, RAX, RDX);
        self.shift_by(Shift::Shr, RAX, bits - 1);
        RAX
    }

    fn signed_quotient(&mut self, size: Size, divisor: u32) -> Reg {
        let bits = divisor.next_power_of_two().ilog2();
        if divisor.is_power_of_two() {
            self.asm.load_address(RDX, at(RCX, divisor as i32 - 1));
            self.asm.test(Size::Quad, RCX);
            self.asm.move_if(Cond::NoSign, RDX, RCX);
            self.shift_by(Shift::Sar, RDX, bits);
            return RDX;
        }
        if size == Size::Long {
            self.asm.load_constant(RDX, (1 << (31 + bits)) / u64::from(divisor) + 1);
            self.asm.put(Inst::Multiply { size: Size::Quad, dest: RDX, source: RCX.into() });
            self.shift_by(Shift::Sar, RDX, 31 + bits);
        } else {
            // The multiplier has its top bit set, so the instruction takes it for 2^64 less.
            self.multiply_high(
                DoubleWidth::Imul,
                ((1u128 << (63 + bits)) / u128::from(divisor) + 1) as u64,
            );
            self.asm.alu(Alu::Add, Size::Quad, RDX, RCX);
            self.shift_by(Shift::Sar, RDX, bits - 1);
        }
        // That was rounded down, so the quotient of a negative number is one too small.
        self.asm.load(RAX, RCX);
        self.shift_by(Shift::Sar, RAX, 63);
        self.asm.alu(Alu::Sub, Size::Quad, RDX, RAX);
        RDX
    }

    /// Leaves in RDX the high half of RCX times a constant.
    fn multiply_high(&mut self, op: DoubleWidth, multiplier: u64) {
        self.asm.load_constant(RAX, multiplier);
        self.asm.put(Inst::DoubleWidth { op, size: Size::Quad, source: RCX.into() });
    }

    fn shift_by(&mut self, op: Shift, reg: Reg, count: u32) {
        self.asm.put(Inst::Shift {
            op,
            size: Size::Quad,
            dest: reg.into(),
            count: Some(count as u8),
        });
    }

    /// Multiplies or divides RAX by RCX, whose low half may be known, and gives the register of the
    /// result.
    fn double_width(&mut self, op: &Op, operator: BinaryOp, size: Size, known: Option<i32>) -> Reg {
        use BinaryOp::*;
        let by_rcx = |op| Inst::DoubleWidth { op, size, source: RCX.into() };
        if let MulH | MulHU = operator {
            self.asm.put(by_rcx(if operator == MulH {
                DoubleWidth::Imul
            } else {
                DoubleWidth::Mul
            }));
            return RDX;
        }
        if known.is_none_or(|divisor| divisor == 0) {
            self.asm.test(size, RCX);
            self.fault_if(Cond::Equal, op, Stop::DivisionByZero);
        }
        if let DivU | ModU = operator {
            self.asm.alu(Alu::Xor, Size::Long, RDX, RDX);
            self.asm.put(by_rcx(DoubleWidth::Div));
        } else {
            if known.is_none_or(|divisor| divisor == -1) {
                self.asm.alu_immediate(Alu::Cmp, size, RCX, -1);
                let harmless = self.asm.jump(Cond::NotEqual);
                if operator == Div {
                    // Only the least integer overflows when one is taken from it.
                    self.asm.alu_immediate(Alu::Cmp, size, RAX, 1);
                    self.fault_if(Cond::Overflow, op, Stop::DivisionOverflow);
                } else {
                    self.asm.load_constant(RAX, 0);
                }
                self.asm.aim_here(harmless);
            }
            self.asm.put(Inst::SpreadSign(size));
            self.asm.put(by_rcx(DoubleWidth::Idiv));
        }
        if let Div | DivU = operator { RAX } else { RDX }
    }
}
