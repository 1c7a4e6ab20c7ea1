//! Floating-point arithmetic, and conversions.
//!
//! An instruction that writes only part of a register gets one that holds its operand or zero, so
//! that nothing of the host's ever shows in the unused half of an `f32`.

use super::assembler::{precision_of, size_of_type};
use super::{XMM0, XMM1};
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::detours::Detour;
use crate::engine::jit::locals::Value;
use crate::engine::jit::stubs::Shared;
use crate::engine::lower::{Op, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Conversion, Type, UnaryOp};
use svc_isa::x86_64::{Alu, Cond, FloatCompare, Inst, Packed, RAX, RCX, Scalar, Size};
use svc_isa::{Place, Reg};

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
    /// Has a function turn the bits of a value into RAX, and goes back to an offset.
    pub fn compute_slowly(
        &mut self,
        function: extern "sysv64" fn(u64) -> u64,
        value: Place,
        back: usize,
    ) {
        self.asm.load(RAX, value);
        self.asm.load_constant(RCX, function as usize as u64);
        self.asm.load(XMM0, RCX);
        self.asm.call_far(RCX, Shared::get().call_preserving);
        self.asm.jump_to(None, back);
    }

    pub fn float_binary(
        &mut self,
        op: &Op,
        operator: BinaryOp,
        ty: Type,
        mut a: Value,
        mut b: Value,
    ) {
        let (scalar, commutes) = match operator {
            BinaryOp::Add => (Scalar::Add, true),
            BinaryOp::Mult => (Scalar::Mul, true),
            BinaryOp::Sub => (Scalar::Sub, false),
            _ => (Scalar::Div, false),
        };
        if commutes && self.prefers_second(op, b) {
            (a, b) = (b, a);
        }
        self.scalar(op, scalar, ty, [a, b], commutes);
    }

    pub fn scalar(&mut self, op: &Op, scalar: Scalar, ty: Type, pair: [Value; 2], commutes: bool) {
        let precision = precision_of(ty);
        self.produce_from_pair(op, ty, pair, commutes, |this, dest, a, b| {
            this.load(dest, a);
            let inst = |source| Inst::Scalar { op: scalar, precision, dest, source };
            match b {
                Value::At(source) => this.asm.put(inst(source)),
                Value::Const(bits) => this.asm.with_literal(bits, inst),
            }
        });
    }

    /// Changes a register by an operation that has no other operand.
    fn in_place(&mut self, op: Scalar, ty: Type, dest: Reg) {
        self.asm.put(Inst::Scalar { op, precision: precision_of(ty), dest, source: dest.into() });
    }

    pub fn float_unary(&mut self, op: &Op, operator: UnaryOp, ty: Type, a: Value) {
        let sign = if ty == Type::F64 { 1 << 63 } else { 1 << 31 };
        self.produce(op, ty, a, &[], |this, dest| {
            this.load(dest, a);
            let (op, mask) = match operator {
                UnaryOp::Neg => (Packed::Xor, sign),
                UnaryOp::Abs => (Packed::And, sign - 1),
                _ => return this.in_place(Scalar::Sqrt, ty, dest),
            };
            this.load(XMM1, Value::Const(mask));
            this.asm.put(Inst::Packed { op, dest, source: XMM1 });
        });
    }

    pub fn float_test(&mut self, Test { relation, ty }: Test, a: Value, b: Value) -> Cond {
        use Condition::*;
        let (Relation::Holds(condition) | Relation::Fails(condition)) = relation else {
            unreachable!("floats have no bits")
        };
        let (a, b) = if matches!(condition, Lt | Le) { (b, a) } else { (a, b) };
        let (precision, b) = (precision_of(ty), self.in_a_place(b, XMM1));
        if let Eq | Ne = condition {
            self.load(XMM0, a);
            self.asm.put(Inst::MaskIfEqual { precision, dest: XMM0, source: b });
            self.asm.load(RAX, XMM0);
            self.asm.test(Size::Long, RAX);
            return if condition == Ne { Cond::Equal } else { Cond::NotEqual };
        }
        // A NaN sets the flags as "below" does.
        let a = self.in_a_register(a, XMM0);
        self.asm.put(Inst::FloatCompare { op: FloatCompare::Quiet, precision, left: a, right: b });
        let holds = if matches!(condition, Lt | Gt) { Cond::Above } else { Cond::AboveOrEqual };
        if let Relation::Holds(_) = relation { holds } else { !holds }
    }

    pub fn convert(&mut self, op: &Op, conversion: Conversion, from: Type, to: Type, a: Value) {
        let signed = conversion == Conversion::Signed;
        self.produce(op, to, a, &[], |this, dest| {
            let source = this.in_a_place(a, if from.is_float() { XMM1 } else { RCX });
            match (from.is_float(), to.is_float()) {
                _ if conversion == Conversion::Bits => this.asm.load(dest, source),
                (false, false) => this.asm.widen(signed, dest, source),
                (true, true) => {
                    this.asm.load(dest, source);
                    this.in_place(Scalar::Convert, from, dest);
                }
                (false, true) => this.integer_to_float(dest, source, from, to, signed),
                (true, false) => {
                    this.float_to_integer(source, from, to, signed);
                    this.asm.load(dest, RAX);
                }
            }
        });
    }

    fn integer_to_float(
        &mut self,
        dest: Reg,
        mut source: Place,
        from: Type,
        to: Type,
        signed: bool,
    ) {
        if !signed {
            self.asm.put(Inst::Load { size: size_of_type(from), dest: RAX, source });
            source = RAX.into();
        }
        let mut jump_if_huge = None;
        if !signed && from == Type::I64 {
            self.asm.test(Size::Quad, RAX);
            jump_if_huge = Some(self.asm.jump(Cond::Sign));
        }
        self.asm.put(Inst::Packed { op: Packed::Xor, dest, source: dest });
        let size = if signed { size_of_type(from) } else { Size::Quad };
        self.asm.put(Inst::IntegerToFloat { precision: precision_of(to), size, dest, source });
        if let Some(patch) = jump_if_huge {
            let done = self.asm.jump(None);
            let function = if to == Type::F64 { slowly!(u64 => f64) } else { slowly!(u64 => f32) };
            self.detours.push((patch, Detour::Compute(function, source, self.asm.here())));
            self.asm.load(dest, RAX);
            self.asm.aim_here(done);
        }
    }

    /// Leaves the result in RAX. The instruction gives the least integer for whatever does not fit.
    fn float_to_integer(&mut self, source: Place, from: Type, to: Type, signed: bool) {
        let wide = to == Type::I64;
        let size = if signed { size_of_type(to) } else { Size::Quad };
        self.asm.put(Inst::FloatToInteger {
            precision: precision_of(from),
            size,
            dest: RAX,
            source,
        });
        let doubtful = if signed {
            self.asm.alu_immediate(Alu::Cmp, size, RAX, 1);
            Cond::Overflow
        } else {
            self.asm.load_constant(RCX, if wide { i64::MAX as u64 } else { u32::MAX.into() });
            self.asm.alu(Alu::Cmp, Size::Quad, RAX, RCX);
            Cond::Above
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
