//! Floating-point arithmetic, and conversions.
//!
//! An instruction that writes only part of a register gets one that holds its operand or zero, so
//! that nothing of the host's ever shows in the unused half of an `f32`.

use super::compiler::{Compiler, Detour};
use super::locals::Value;
use super::x64::opcode::*;
use super::x64::{Alu, Cc, RAX, RCX, Reg, Rm, XMM0, XMM1};
use crate::engine::lower::{Op, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Conversion, Type, UnaryOp};

/// The conversions of values that the machine's own instruction gets wrong, on their bits.
macro_rules! slowly {
    ($from:ty => $to:ty) => {{
        extern "sysv64" fn convert(bits: u64) -> u64 {
            crate::GuestValue::to_word(<$from as crate::GuestValue>::from_word(bits) as $to)
        }
        convert
    }};
}

impl Compiler<'_> {
    pub(super) fn float_binary(
        &mut self,
        op: &Op,
        operator: BinaryOp,
        ty: Type,
        mut a: Value,
        mut b: Value,
    ) {
        let (code, commutes) = match operator {
            BinaryOp::Add => (ADD, true),
            BinaryOp::Mult => (MUL, true),
            BinaryOp::Sub => (SUB, false),
            _ => (DIV, false),
        };
        if commutes && op.dest == op.sources[1] {
            (a, b) = (b, a);
        }
        let right = self.in_a_place(b, XMM1);
        self.produce(
            op,
            ty,
            a,
            if a == b { &[] } else { core::slice::from_ref(&b) },
            |this, dest| {
                this.load(dest, a);
                this.asm.op(scalar(code, ty == Type::F64), false, dest, right);
            },
        );
    }

    pub(super) fn float_unary(&mut self, op: &Op, operator: UnaryOp, ty: Type, a: Value) {
        let sign = if ty == Type::F64 { 1 << 63 } else { 1 << 31 };
        self.produce(op, ty, a, &[], |this, dest| {
            this.load(dest, a);
            let (code, mask) = match operator {
                UnaryOp::Neg => (XORPS, sign),
                UnaryOp::Abs => (ANDPS, sign - 1),
                _ => return this.asm.op(scalar(SQRT, ty == Type::F64), false, dest, dest),
            };
            this.load(XMM1, Value::Const(mask));
            this.asm.op(code, false, dest, XMM1);
        });
    }

    pub(super) fn float_test(&mut self, Test { relation, ty }: Test, a: Value, b: Value) -> Cc {
        use Condition::*;
        let (Relation::Holds(condition) | Relation::Fails(condition)) = relation else {
            unreachable!("floats have no bits")
        };
        let (a, b) = if matches!(condition, Lt | Le) { (b, a) } else { (a, b) };
        let b = self.in_a_place(b, XMM1);
        if let Eq | Ne = condition {
            const PREDICATE_EQUAL: u8 = 0;
            self.load(XMM0, a);
            self.asm.op(scalar(COMPARE, ty == Type::F64), false, XMM0, b);
            self.asm.bytes.push(PREDICATE_EQUAL);
            self.asm.load(RAX, XMM0);
            self.asm.op(TEST, false, RAX, RAX);
            return if condition == Ne { Cc::EQUAL } else { !Cc::EQUAL };
        }
        // A NaN sets the flags as "below" does.
        let a = self.in_a_register(a, XMM0);
        self.asm.op(if ty == Type::F64 { UCOMISD } else { UCOMISS }, false, a, b);
        let holds = if matches!(condition, Lt | Gt) { Cc::ABOVE } else { !Cc::BELOW };
        if let Relation::Holds(_) = relation { holds } else { !holds }
    }

    pub(super) fn convert(
        &mut self,
        op: &Op,
        conversion: Conversion,
        from: Type,
        to: Type,
        a: Value,
    ) {
        let signed = conversion == Conversion::Signed;
        self.produce(op, to, a, &[], |this, dest| {
            let source = this.in_a_place(a, if from.is_float() { XMM1 } else { RCX });
            match (from.is_float(), to.is_float()) {
                _ if conversion == Conversion::Bits => this.asm.load(dest, source),
                (false, false) => {
                    this.asm.op(if signed { MOVSX32 } else { LOAD }, signed, dest, source)
                }
                (true, true) => {
                    this.asm.load(dest, source);
                    this.asm.op(scalar(OTHER_PRECISION, from == Type::F64), false, dest, dest);
                }
                (false, true) => this.integer_to_float(dest, source, from, to, signed),
                (true, false) => {
                    this.float_to_integer(source, from, to, signed);
                    this.asm.load(dest, RAX);
                }
            }
        });
    }

    fn integer_to_float(&mut self, dest: Reg, mut source: Rm, from: Type, to: Type, signed: bool) {
        if !signed {
            self.asm.op(LOAD, from == Type::I64, RAX, source);
            source = RAX.into();
        }
        let is_huge = (!signed && from == Type::I64).then(|| {
            self.asm.op(TEST, true, RAX, RAX);
            self.asm.jump(Cc::SIGN)
        });
        self.asm.op(XORPS, false, dest, dest);
        self.asm.op(
            scalar(FROM_INTEGER, to == Type::F64),
            from == Type::I64 || !signed,
            dest,
            source,
        );
        if let Some(patch) = is_huge {
            let done = self.asm.jump(None);
            let function = if to == Type::F64 { slowly!(u64 => f64) } else { slowly!(u64 => f32) };
            self.detours.push((patch, Detour::Compute(function, source, self.asm.here())));
            self.asm.load(dest, RAX);
            self.asm.aim_here(done);
        }
    }

    /// Leaves the result in RAX. The instruction gives the least integer for whatever does not fit.
    fn float_to_integer(&mut self, source: Rm, from: Type, to: Type, signed: bool) {
        let wide = to == Type::I64;
        self.asm.op(scalar(TO_INTEGER, from == Type::F64), wide || !signed, RAX, source);
        let doubtful = if signed {
            self.asm.alu_immediate(Alu::Cmp, wide, RAX, 1);
            Cc::OVERFLOW
        } else {
            self.asm.load_constant(RCX, if wide { i64::MAX as u64 } else { u32::MAX.into() });
            self.asm.alu(Alu::Cmp, true, RAX, RCX);
            Cc::ABOVE
        };
        let function = match (from == Type::F64, wide, signed) {
            (false, false, false) => slowly!(f32 => u32),
            (false, false, true) => slowly!(f32 => i32),
            (false, true, false) => slowly!(f32 => u64),
            (false, true, true) => slowly!(f32 => i64),
            (true, false, false) => slowly!(f64 => u32),
            (true, false, true) => slowly!(f64 => i32),
            (true, true, false) => slowly!(f64 => u64),
            (true, true, true) => slowly!(f64 => i64),
        };
        let patch = self.asm.jump(doubtful);
        self.detours.push((patch, Detour::Compute(function, source, self.asm.here())));
    }
}
