//! `_Float128` on x86-64, which libgcc computes with. Here "quad" means that format, and not a
//! quadruple.

use svc_ir::{BinOp, Operand, Test};

use super::branch::condition;
use super::{Class, Lowerer};
use crate::ast::BinaryOp;
use crate::hir::Expr;
use crate::types::{Integer, Type};

impl<'a> Lowerer<'a, '_> {
    fn quad_call(&mut self, name: &str, left: Operand, right: Operand, result: Type) -> Operand {
        self.routine_call(name, &[(left, Type::FLOAT128), (right, Type::FLOAT128)], result)
    }

    pub(super) fn quad_binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let name = match op {
            BinaryOp::Add => "__addtf3",
            BinaryOp::Sub => "__subtf3",
            BinaryOp::Mul => "__multf3",
            _ => "__divtf3",
        };
        self.quad_call(name, left, right, Type::FLOAT128)
    }

    pub(super) fn quad_negation(&mut self, value: Operand) -> Operand {
        let [low, high] = self.halves_at(value);
        let high = self.binary(high, BinOp::Xor, Operand::I64(i64::MIN));
        self.join([low, high])
    }

    /// Each routine's result compares with zero as its operands do with each other.
    pub(super) fn quad_test(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Test {
        let name = match op {
            BinaryOp::Less | BinaryOp::LessEq => "__letf2",
            BinaryOp::Greater | BinaryOp::GreaterEq => "__getf2",
            _ => "__eqtf2",
        };
        Test::new(
            self.quad_call(name, left, right, Type::INT),
            condition(op, true),
            Operand::I32(0),
        )
    }

    pub(super) fn convert_to_quad(&mut self, operand: &Expr<'a>) -> Operand {
        let value = self.value(operand);
        let (name, argument) = match self.class(operand.ty) {
            Class::Int(from) => {
                let long = self.convert_integer(value, from, Integer::of_width(64, from.is_signed));
                (if from.is_signed { "__floatditf" } else { "__floatunditf" }, (long, Type::LONG))
            }
            Class::Wide(from) => (
                if from.is_signed { "__floattitf" } else { "__floatuntitf" },
                (value, Type::INT128),
            ),
            Class::Float(svc_ir::Ty::F32) => ("__extendsftf2", (value, Type::FLOAT)),
            Class::Float(_) => ("__extenddftf2", (value, Type::DOUBLE)),
            Class::LongDouble => ("__extendxftf2", (value, Type::LONG_DOUBLE)),
            _ => return value,
        };
        self.routine_call(name, &[argument], Type::FLOAT128)
    }

    pub(super) fn convert_from_quad(&mut self, operand: &Expr<'a>, ty: Type) -> Operand {
        let class = self.class(ty);
        let (name, result) = match class {
            Class::Int(to) => (if to.is_signed { "__fixtfdi" } else { "__fixunstfdi" }, Type::LONG),
            Class::Wide(to) => {
                (if to.is_signed { "__fixtfti" } else { "__fixunstfti" }, Type::INT128)
            }
            Class::Float(svc_ir::Ty::F32) => ("__trunctfsf2", Type::FLOAT),
            Class::Float(_) => ("__trunctfdf2", Type::DOUBLE),
            _ => ("__trunctfxf2", Type::LONG_DOUBLE),
        };
        let value = self.value(operand);
        let value = self.routine_call(name, &[(value, Type::FLOAT128)], result);
        if let Class::Int(to) = class {
            self.convert_integer(value, Integer::ADDRESS, to)
        } else {
            value
        }
    }
}
