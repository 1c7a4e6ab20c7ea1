//! Floating-point arithmetic, and conversions. Those to integers saturate, as the bytecode's do.

use super::{FLOAT_SCRATCH, SECOND, size_of_type};
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::{Op, Relation, Test};
use svc_bytecode::{BinaryOp, Condition, Conversion, Type, UnaryOp};
use svc_isa::aarch64::{Binary, Cond, Convert, FloatCompare, Inst, Unary};

impl Compiler<'_> {
    pub fn float_binary(&mut self, op: &Op, operator: BinaryOp, ty: Type, a: Value, b: Value) {
        let binary = match operator {
            BinaryOp::Add => Binary::FloatAdd,
            BinaryOp::Sub => Binary::FloatSub,
            BinaryOp::Mult => Binary::FloatMul,
            _ => Binary::FloatDiv,
        };
        let (left, right) =
            (self.in_a_register(a, FLOAT_SCRATCH[0]), self.in_a_register(b, FLOAT_SCRATCH[1]));
        self.produce_by(op, ty, a, |dest| Inst::Binary {
            op: binary,
            size: size_of_type(ty),
            dest,
            left,
            right,
        });
    }

    pub fn float_unary(&mut self, op: &Op, operator: UnaryOp, ty: Type, a: Value) {
        let unary = match operator {
            UnaryOp::Neg => Unary::FloatNeg,
            UnaryOp::Abs => Unary::FloatAbs,
            _ => Unary::FloatSqrt,
        };
        let source = self.in_a_register(a, FLOAT_SCRATCH[0]);
        self.produce_by(op, ty, a, |dest| Inst::Unary {
            op: unary,
            size: size_of_type(ty),
            dest,
            source,
        });
    }

    pub fn float_test(&mut self, Test { relation, ty }: Test, a: Value, b: Value) -> Cond {
        let (Relation::Holds(condition) | Relation::Fails(condition)) = relation else {
            unreachable!("floats have no bits")
        };
        let left = self.in_a_register(a, FLOAT_SCRATCH[0]);
        let right =
            if b == Value::Const(0) { None } else { Some(self.in_a_register(b, FLOAT_SCRATCH[1])) };
        self.asm.put(Inst::FloatCompare {
            op: FloatCompare::Quiet,
            size: size_of_type(ty),
            left,
            right,
        });

        // Of these, only the second holds after a NaN.
        let holds = match condition {
            Condition::Eq => Cond::Equal,
            Condition::Ne => Cond::NotEqual,
            Condition::Lt => Cond::Negative,
            Condition::Le => Cond::BelowOrEqual,
            Condition::Gt => Cond::Greater,
            _ => Cond::GreaterOrEqual,
        };
        if let Relation::Holds(_) = relation { holds } else { !holds }
    }

    pub fn convert(&mut self, op: &Op, conversion: Conversion, from: Type, to: Type, a: Value) {
        if conversion == Conversion::Bits {
            return self.copy(op, a);
        }
        let source = self.in_a_register(a, if from.is_float() { FLOAT_SCRATCH[1] } else { SECOND });
        let is_signed = conversion == Conversion::Signed;
        let convert = match (from.is_float(), to.is_float(), is_signed) {
            (false, false, _) => {
                return self.produce(op, to, a, &[], |this, dest| {
                    this.asm.widen(is_signed, dest, source.into());
                });
            }
            (true, true, _) => Convert::FloatToFloat,
            (false, true, true) => Convert::SignedToFloat,
            (false, true, false) => Convert::UnsignedToFloat,
            (true, false, true) => Convert::FloatToSigned,
            (true, false, false) => Convert::FloatToUnsigned,
        };
        self.produce_by(op, to, a, |dest| Inst::Convert {
            op: convert,
            to: size_of_type(to),
            from: size_of_type(from),
            dest,
            source,
        });
    }
}
