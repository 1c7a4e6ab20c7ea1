//! Comparisons whose result is a value, and the selections that they often decide.

use super::{FIRST, FLOAT_SCRATCH, SECOND};
use crate::engine::jit::compiler::Compiler;
use crate::engine::jit::locals::Value;
use crate::engine::lower::{Op, Relation, Test};
use svc_bytecode::{Condition, Type};
use svc_isa::aarch64::{Inst, Select, Size};

impl Compiler<'_> {
    pub fn compare(&mut self, op: &Op, test: Test, a: Value, b: Value) {
        let cond = self.test(test, a, b);
        if self.selection_by(op).is_some() {
            self.pending.choice = Some(cond);
            self.destination(op.dest, a);
        } else {
            self.produce_by(op, Type::I32, a, |dest| Inst::set_if(cond, dest));
        }
    }

    pub fn select(&mut self, op: &Op, ty: Type, [condition, if_true, if_false]: [Value; 3]) {
        let is_true = Test { relation: Relation::Holds(Condition::Ne), ty: Type::I32 };
        let cond = self
            .pending
            .choice
            .take()
            .unwrap_or_else(|| self.test(is_true, condition, Value::Const(0)));
        let size = Size::Double;
        let (select, then, otherwise) = if ty.is_float() {
            (
                Select::Float,
                self.in_a_register(if_true, FLOAT_SCRATCH[0]),
                self.in_a_register(if_false, FLOAT_SCRATCH[1]),
            )
        } else {
            (
                Select::Plain,
                self.operand(size, if_true, FIRST),
                self.operand(size, if_false, SECOND),
            )
        };
        self.produce_by(op, ty, if_false, |dest| Inst::Select {
            op: select,
            size,
            dest,
            then,
            otherwise,
            cond,
        });
    }
}
